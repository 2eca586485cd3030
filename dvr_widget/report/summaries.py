"""The record in plain words, the same in the widget and on the command line."""

from collections.abc import Sequence

from dvr_widget.base.wording import count, mm, numbered, span
from dvr_widget.checks.clearance import Audit, Violation
from dvr_widget.checks.image_quality import out_of_focus
from dvr_widget.checks.iris import iris_in_glass
from dvr_widget.checks.limits import ROUNDING, Limits, Medium, edge_floor
from dvr_widget.checks.shoulders import overlaps
from dvr_widget.checks.speed import beam_is_cut
from dvr_widget.findings.classes import CLASSES
from dvr_widget.findings.evidence import describe_system
from dvr_widget.findings.finding import Source
from dvr_widget.findings.readings import Opinion
from dvr_widget.findings.routing import Route, Status
from dvr_widget.lens.model import Lens
from dvr_widget.levers.lever import Lever
from dvr_widget.repair.reasons import first_of
from dvr_widget.review.loop import Stop
from dvr_widget.store.gate import Checked
from dvr_widget.store.measurements import StoredLever
from dvr_widget.store.schemas import EnvelopeFacts, HeldWaiver, JudgmentFacts, StoredRoute, Waiver
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.losses import Losses
from dvr_widget.workspace.results import Envelope, Promotion

SOURCES: dict[Source, str] = {"vision": "vision review", "screen": "geometry screen", "designer": "designer"}
STATUSES: dict[Status, str] = {
    "CONFIRMED": "The tool measured it, and it is under its floor.",
    "UNCONFIRMED": "No floor is broken that the tool can see, which does not settle whether it is too thin.",
    "REPORTED": "It is over its ceiling. Whether the excess matters is your call.",
    "CONTRADICTED": "It is within the limits that were declared.",
    "NO_ORACLE": "There is no limit to hold it against.",
    "UNMEASURED": "The tool could not measure it, so there is no verdict either way.",
    "SUGGESTION": "A matter of form, which no tool decides.",
    "SYSTEM": "About the lens as a whole.",
    "DROPPED": "Its stamp was unreadable or is not on the figure, so it points nowhere.",
}
OPINIONS: dict[Opinion | None, str] = {
    "supports": "The tests support it",
    "does_not_support": "The tests do not support it",
    None: "No test applies",
}
STOPS: dict[Stop, tuple[str, str]] = {
    "STOP_FINDINGS": ("Findings to judge", "The review raised findings, and each needs an answer."),
    "STOP_CLEAN": ("Silence", "Nothing was raised. That does not show that the lens is sound."),
    "STOP_ESCALATE": (
        "The review cannot be used",
        "The reply was broken, or too many stamps were unreadable.",
    ),
    "STOP_VOID": ("Nothing to review", "The candidate has no picture."),
    "STOP_BUDGET": ("Out of rounds", "The review ended with no answer."),
}


def about(envelope: Envelope) -> str:
    config, total = envelope.config_evaluated, envelope.n_configs
    is_named_after_file = envelope.source_name.rpartition(".")[0] == envelope.design_name
    parts = [
        envelope.label != "candidate" and envelope.label,
        not is_named_after_file and envelope.source_name,
        total > 1 and f"configuration {config} of {total}",
        describe_system(envelope.first_order),
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def audit_of(envelope: Envelope) -> str:
    """Sum up the one configuration that was saved, under the limits of its day."""
    summary, config = envelope.clearance_summary, envelope.config_evaluated
    scope = f" in configuration {config}" * (envelope.n_configs > 1)
    return audit(summary.violations, summary.unmeasured, envelope.limits, scope)


def audit_now(candidate: Candidate) -> str:
    """Sum up all of a candidate's configurations, under the limits now in force."""
    design, scope = candidate.design_audit, " over all configurations" * (candidate.envelope.n_configs > 1)
    violations = list({each.surfaces: each for each in design.violations}.values())
    unmeasured = list({place for places in design.unmeasured.values() for place in places})
    return audit(violations, unmeasured, candidate.audit.clearance.limits, f"{scope} under today's limits")


def descent(envelope: EnvelopeFacts) -> str:
    return f"{envelope.revision}" + (f", from seq {envelope.parent_seq}" if envelope.parent_seq else "")


def behind(file_name: str, revision: int, head: EnvelopeFacts) -> str:
    return (
        f"{file_name} is behind the head: it holds revision {revision}, and the head is revision "
        f"{head.revision} (seq {head.seq}). To go on from the head, take it out with dvr write-head "
        "(write_head in Python); to go on from your file, use dvr go-back (go_back)."
    )


def accepted(waived: Waiver, surfaces: Sequence[int] | None = None) -> str:
    """Name a waiver's place, and for a space the worst thickness that it accepts in any configuration."""
    kind = CLASSES[waived.direction]
    sizes = [each[0] for each in waived.sizes.values() if each and each[0] is not None]
    is_space = (
        kind.medium and len(waived.surfaces) == 2 and all(len(each) == 3 for each in waived.sizes.values())
    )
    size = f" ({mm((min if kind.wants_more else max)(sizes))})" if is_space and sizes else ""
    return f"{kind.title.lower()} at {span(surfaces or waived.surfaces) or 'the whole lens'}{size}"


def waiver_state(held: HeldWaiver) -> str:
    cause = (
        "its place has no sure match" if held.surfaces_now is None else "its place is worse or has changed"
    )
    return (
        "Waived, and since improved"
        if held.is_better
        else "Waived"
        if held.holds
        else f"No longer waived, since {cause}"
    )


def waiver(held: HeldWaiver) -> str:
    place = accepted(held, held.surfaces_now)
    return f"{waiver_state(held)}: {place}, accepted on seq {held.seq} by {held.judge}: {held.reason}"


def decision(judgment: JudgmentFacts) -> str:
    return "dropped" if judgment.automatic and judgment.finding_ids else judgment.disposition or "remark"


def title(route: Route | StoredRoute) -> str:
    return CLASSES[route.direction].title


def opinion(route: Route | StoredRoute) -> str:
    return f"Second opinion: {OPINIONS[route.second_opinion].lower()}."


def place(route: Route | StoredRoute) -> str:
    return span(route.stamps) or "the whole lens"


def is_quarantined(route: Route | StoredRoute) -> bool:
    """The designer may well have measured what they wrote, so their own note is never branded."""
    return route.quarantined and route.source != "designer"


def note(route: Route | StoredRoute) -> str:
    return route.note + " [Quarantined: a number in a note is not evidence.]" * is_quarantined(route)


def lever(offered: Lever | StoredLever) -> str:
    return str(convert(offered, Lever)) + (
        " (suggested)" if offered.ask else " (holds it as it is)" * (offered.basis == "hold")
    )


def floors(limits: Limits) -> str:
    def of(medium: Medium) -> str:
        centre, edge = limits.floor(medium), limits.edge_floor(medium)
        said = f"{medium} {mm(centre)}{' (default)' * limits.is_default(medium)}"
        if medium == "glass" and limits.glass_per_diameter:
            said += f" or 1/{1 / limits.glass_per_diameter:.3g} of its diameter"
        return said if edge == centre and " or " not in said else f"{said} ({edge_floor(edge)})"

    by = f", by {'the designer and ' * limits.has_own_floor}the shop {limits.shop}"
    return f"{of('glass')}, {of('air')}" + (by if limits.from_shop else "")


def audit(
    violations: Sequence[Violation], unmeasured: Sequence[object], limits: Limits, scope: str = ""
) -> str:
    ceilings = [
        f"{medium} {mm(limit)}"
        for medium in ("glass", "air")
        if (limit := limits.ceiling(medium)) is not None
    ]
    found = (
        f"{count(len(violations), 'space')} under a floor"
        if violations
        else "no measured space is under a floor"
    )
    found += f"; {len(unmeasured)} not measured" if unmeasured else ""
    return f"Clearance{scope}: {found}. Floors: {floors(limits)}." + (
        f" Ceilings: {', '.join(ceilings)}." if ceilings else ""
    )


def image_in_glass(lens: Lens) -> list[str]:
    if not lens.surfaces[-2].glass:
        return []
    return ["The last space is not air, so the back focus is a thickness of glass or liquid."]


def _thin_rims(audits: Sequence[Audit]) -> list[str]:
    rims = {
        space.surfaces: f"{span(space.surfaces)} ({mm(rim)})"
        for each in audits
        for space in each.clearance.spaces
        if space.verdict == "meets_floor" and space.has_thinner_rim
        if (rim := space.edge_own or 0.0) < (space.edge_floor or 0.0) - ROUNDING
    }
    lead = "Past its smaller face, where no floor holds, the rim is under the edge floor on"
    return [f"{lead} {numbered('element', rims.values(), 4)}."] if rims else []


def misfits(audits: Sequence[Audit]) -> list[str]:
    """Name what is amiss though it breaks no limit: glass in the way, a thin rim, a cut beam, or no focus."""
    blurred = [(each.lens, text) for each in audits for text in out_of_focus(each.beam)]
    said = [*iris_in_glass(audits), *overlaps(audits).values(), *_thin_rims(audits), *beam_is_cut(audits)]
    if blurred and blurred[0][0].n_configs > 1:
        lens, text = blurred[0]
        others = [each.config for each, _ in blurred[1:]]
        also = f" It is out of focus in {numbered('configuration', others, 6)} too." if others else ""
        return [*said, f"{text.removesuffix('.')}, in configuration {lens.config}.{also}"]
    return said + [text for _, text in blurred]


def lost_to_repairs(losses: Losses | None) -> list[str]:
    said = (
        [f"Worse now than revision {losses.since} was: {first_of(losses.costs)}."]
        if losses and losses.costs
        else []
    )
    return said + not_compared(losses)


def not_compared(losses: Losses | None) -> list[str]:
    if not losses or not losses.unlike:
        return []
    named = numbered("field", losses.unlike)
    return [f"Not compared with revision {losses.since}, which has other fields: {named}."]


def cautions(envelope: Envelope) -> list[str]:
    return list(dict.fromkeys([*(envelope.figure_disclosures or ()), *envelope.flags]))


def unreviewed(configs: Sequence[int], n_configs: int) -> list[str]:
    if len(configs) == n_configs:
        return ["Nobody has reviewed this revision."]
    return [f"Nobody has reviewed {numbered('configuration', configs)} of this revision."] if configs else []


def promotion(promoted: Promotion) -> list[str]:
    said = [f"Promoted {promoted.design_name}, seq {promoted.seq}."]
    if promoted.forced:
        # One space is one violation to the designer, in however many configurations it stands.
        places = {each.surfaces for each in promoted.violations}
        said.append(f"Forced past {count(len(places), 'floor violation')}: {promoted.reason}")
    if promoted.is_head is False:
        said.append("It was not the design's head.")
    if not promoted.reviewed:
        said.append("This candidate had not been reviewed.")
    if (configs := promoted.unreviewed_configs) and (promoted.reviewed or len(configs) > 1):
        said.append(f"Nobody had reviewed {numbered('configuration', configs)} of this revision.")
    said += [*map(waiver, promoted.waivers), *promotion_leaves(promoted, configs)]
    return said + still_referred(promoted.referred_finding_ids)


def still_referred(ids: Sequence[str]) -> list[str]:
    return [f"Still referred to someone else: {count(len(ids), 'finding')}."] if ids else []


def promotion_leaves(promoted: Promotion | Checked, configs: Sequence[int] | None) -> list[str]:
    """Name the targets that it misses, the ceilings that it breaks and the spaces that were not measured.

    `configs` are any that the lens is known to have.
    """
    missed = [(f"Target not met: {each.text}", each.config) for each in promoted.missed_targets or ()]
    over = [
        (
            f"Over its ceiling of {mm(c.ceiling)}: {c.kind} {span(c.surfaces)} is {mm(c.value, c.ceiling)}",
            c.config,
        )
        for c in promoted.over_ceilings or ()
    ]
    is_zoom = any(config > 1 for config in (*(configs or ()), *(config for _, config in (*missed, *over))))
    said = [
        f"{text}, in configuration {config}." if is_zoom else f"{text}." for text, config in (*missed, *over)
    ]
    if unmeasured := {surfaces for spaces in promoted.unmeasured.values() for surfaces in spaces}:
        said.append(f"Not measured, so not vouched for: {', '.join(map(span, sorted(unmeasured)))}.")
    return said
