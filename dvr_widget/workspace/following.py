"""Following a finding from the candidate that it was raised on to another, under the terms now in force."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from dvr_widget.base.errors import DvrError
from dvr_widget.base.wording import mm, span
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.limits import Limits
from dvr_widget.checks.spaces import PINCH_WORDS, Space
from dvr_widget.findings.classes import CLASSES
from dvr_widget.findings.finding import Finding
from dvr_widget.findings.routing import Route, route
from dvr_widget.levers.lever import Lever
from dvr_widget.store.design import Design
from dvr_widget.store.schemas import EnvelopeFacts, StoredCandidate, StoredFinding, StoredJudgment
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.carrying import reopened
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.places import (
    Change,
    Place,
    aspheric_slope,
    breaks_limit,
    change_since,
    is_sound,
    places_of,
    sizes_by_config,
    sizes_of,
    weightiest,
)

Fate = Change | Literal["mended", "gone"]


@dataclass(frozen=True)
class Raised:
    """A finding with its candidate, and its answer with the candidate that was judged.

    In OptiVibe's workspace, a candidate that could not be opened is None.
    """

    finding: StoredFinding
    source: StoredCandidate | None
    answer: StoredJudgment | None
    judged: StoredCandidate | None

    @property
    def key(self) -> tuple[int, str]:
        return self.finding.seq, self.finding.finding_id

    @property
    def lens(self) -> str | None:
        return self.source.envelope.artifact_sha256 if self.source else None

    @property
    def config(self) -> int | None:
        return config_of(self.finding, self.source.envelope) if self.source else None


def config_of(finding: StoredFinding, envelope: EnvelopeFacts) -> int:
    """Return the configuration that a finding was measured in. Only the screen sees past its picture's."""
    named = finding.config if finding.source == "screen" else None
    return named if named and 0 < named <= envelope.n_configs else envelope.config_evaluated


def entries_of(design: Design) -> Callable[[int], StoredCandidate | None]:
    return cache(lambda seq: design.saved(seq) if design.has(seq) else None)


def read_raised(design: Design, findings: Iterable[StoredFinding]) -> list[Raised]:
    """Read all that following needs, so that the measuring can be done with no lock."""
    entry, answered = entries_of(design), [(each, design.answer_to(each)) for each in findings]
    return [
        Raised(finding, entry(finding.seq), answer, entry(answer.seq) if answer else None)
        for finding, answer in answered
    ]


def first_raised(design: Design) -> list[Raised]:
    entry = entries_of(design)
    return [Raised(each, entry(each.seq), None, None) for each in design.first_findings()]


@dataclass(frozen=True)
class Follower:
    """Sees findings from one `candidate`. It remembers what it has worked out."""

    candidate: Candidate
    _audits: dict[str, DesignAudit | None] = field(default_factory=dict)
    _routes: dict[tuple[int, str], Route | None] = field(default_factory=dict)
    _levers: dict[tuple[int, str], tuple[Lever, ...]] = field(default_factory=dict)
    _fates: dict[tuple[int, str], Fate] = field(default_factory=dict)

    @property
    def lens(self) -> str:
        return self.candidate.envelope.artifact_sha256

    def config(self, raised: Raised) -> int:
        """Return the configuration a finding was seen in, unless only others now break its floor."""
        seen, own = raised.config, self.candidate.envelope
        seen = seen if seen and seen <= own.n_configs else own.config_evaluated
        if raised.lens == self.lens or own.n_configs == 1 or not CLASSES[raised.finding.direction].wants_more:
            return seen
        places = self.places(raised)
        under = [each for each in self.candidate.design_audit.violations if each.surfaces in places]
        if not under or any(each.config == seen for each in under):
            return seen
        return min(under, key=lambda each: each.value - each.floor).config

    def audit(self, raised: Raised) -> Audit:
        return self.candidate.design_audit[self.config(raised)]

    def carry(self, source: StoredCandidate | None, place: Place, backwards: bool = False) -> Place | None:
        """The whole lens, which has no surfaces, is the same place on every revision."""
        return self.candidate.carrier.place(source, place, backwards) if place or not source else place

    def places(self, raised: Raised) -> list[Place]:
        """Return a finding's places as they are numbered here; none if any is gone or unsure."""
        if raised.finding.status == "DROPPED":
            return []
        carried = [self.carry(raised.source, place) for place in places_of(raised.finding)]
        return [] if None in carried else [place for place in carried if place is not None]

    def audit_of(self, source: StoredCandidate | None) -> DesignAudit | None:
        """Measure another candidate's lens. Only its sizes are of use, since it has no limits here."""
        if source is None:
            return None
        if (lens := source.envelope.artifact_sha256) == self.lens:
            return self.candidate.design_audit
        if lens not in self._audits:
            file = reopened(source)
            self._audits[lens] = DesignAudit.under(file.prescription, Limits()) if file else None
        return self._audits[lens]

    def route(self, raised: Raised) -> Route | None:
        """Route a finding afresh on this lens. It keeps its id, though its key may now be other numbers."""
        if raised.key not in self._routes:
            self._routes[raised.key] = self._route(raised) if self.places(raised) else None
        return self._routes[raised.key]

    def levers(self, raised: Raised) -> tuple[Lever, ...]:
        """Return a finding's levers on this lens. It has none if its place is gone or unsure."""
        if raised.key not in self._levers:
            self._levers[raised.key] = self._route(raised, True).levers if self.places(raised) else ()
        return self._levers[raised.key]

    def _route(self, raised: Raised, is_for_levers: bool = False) -> Route:
        was, audit, places = raised.finding, self.audit(raised), self.places(raised)
        # One stamp may adjoin two spaces, and the other may since have become the worse of them.
        is_whole = len(places) > 1 or raised.lens == self.lens
        key = (is_whole and self.carry(raised.source, was.stamps)) or places[0] or None
        facts = {"where": was.where, "direction": was.direction, "note": was.note}
        finding = Finding.model_validate(facts | {"config": audit.lens.config, "key": key})
        routed = route(
            finding,
            audit,
            was.png_sha256,
            was.source,
            range(len(audit.lens.surfaces)),
            (),
            self.candidate.brief,
            is_for_levers,
        )
        return routed.model_copy(update={"finding_id": was.finding_id, "quarantined": was.quarantined})

    def require_route(self, raised: Raised) -> Route:
        if routed := self.route(raised):
            return routed
        raise DvrError(
            "place_unmatched",
            f"{self.describe(raised)} Review seq {self.candidate.envelope.seq} and use its findings, "
            f"or go back to seq {raised.finding.seq}.",
            finding_ids=[raised.finding.finding_id],
        )

    def is_broken(self, raised: Raised) -> bool:
        """Whether a finding's place breaks its limit on this lens, in any configuration."""
        audits, direction = self.candidate.design_audit.audits, raised.finding.direction
        return any(breaks_limit(direction, place, each) for place in self.places(raised) for each in audits)

    def is_sound(self, raised: Raised) -> bool:
        places, design = self.places(raised), self.candidate.design_audit
        return bool(places) and all(is_sound(raised.finding.direction, place, design) for place in places)

    def fate(self, raised: Raised) -> Fate:
        if raised.key not in self._fates:
            self._fates[raised.key] = self._fate(raised)
        return self._fates[raised.key]

    def _fate(self, raised: Raised) -> Fate:
        was, places, then = raised.finding, self.places(raised), self.audit_of(raised.source)
        if not places or then is None:
            ends = {number for place in places_of(was) for number in place}
            is_sure = was.status != "DROPPED" and self.candidate.carrier.is_sure_of(raised.source, ends)
            return "gone" if is_sure else "unsure"
        now = self.candidate.design_audit
        change = weightiest(
            change_since(sizes_by_config(was.direction, old, then), was.direction, new, now)
            for old, new in zip(places_of(was), places, strict=True)
        )
        if was.status in ("CONFIRMED", "REPORTED"):
            # A floor that was lowered has mended nothing.
            return "mended" if change == "better" and self.is_sound(raised) else change
        is_silent = was.source == "screen" and not self._is_screened(raised, self.audit(raised))
        if is_silent and not was.stamps:
            # An intent that was corrected has mended nothing.
            is_silent = self._is_screened(raised, then[raised.config or 1])
        is_mended = change in ("better", "changed") and is_silent and not self._is_still_rare(raised)
        return "mended" if is_mended else change

    def _is_still_rare(self, raised: Raised) -> bool:
        """The screen falls silent short of the limit that a finding shows, and that is the one to be met."""
        alarmed, routed = (
            {each.name for each in raised.finding.evidence.tests if each.alarm},
            self.route(raised),
        )
        return any(
            each.supports and each.name in alarmed for each in (routed.evidence.tests if routed else ())
        )

    def _is_screened(self, raised: Raised, audit: Audit) -> bool:
        """Whether the geometry screen would still raise this class at this place."""
        kind = CLASSES[raised.finding.direction]
        return any(kind.alarms(audit, place, self.candidate.brief) for place in self.places(raised))

    def numbers(self, raised: Raised) -> tuple[float | None, float | None]:
        """Return a finding's number then and now: a thickness in mm, or a radius over its diameter."""
        was, places, then = raised.finding, self.places(raised), self.audit_of(raised.source)
        if not (raised.config and then and (CLASSES[was.direction].medium or was.direction == "steep_bend")):
            return None, None
        seen, place = then[raised.config], places_of(was)[0]
        if was.status == "DROPPED" or (was.direction != "steep_bend" and not seen.space(place)):
            return None, None
        now = sizes_of(was.direction, places[0], self.audit(raised))[0] if places else None
        return sizes_of(was.direction, place, seen)[0], now

    def pinched(self, raised: Raised) -> tuple[str, float | None, float | None]:
        """Name the part of a space that was under its floor, or else its least, with its two numbers."""
        was, places = raised.finding, self.places(raised)
        space = next((each for each in was.evidence.spaces if each.surfaces == places_of(was)[0]), None)
        if not CLASSES[was.direction].wants_more:
            return PINCH_WORDS["centre"], *self.numbers(raised)
        pinch = convert(space, Space).pinch if space and was.status == "CONFIRMED" else None
        now = self.audit(raised).space(places[0]) if places else None
        if not (pinch and now) or pinch.where == "between":
            return "where it is least", *self.numbers(raised)
        return PINCH_WORDS[pinch.where], pinch.value, now.center if pinch.where == "centre" else now.edge

    def describe(self, raised: Raised) -> str:
        """Say in one sentence what has become of a finding."""
        was, fate, places = raised.finding, self.fate(raised), self.places(raised)
        here, old = f"seq {self.candidate.envelope.seq}", span(places_of(was)[0])
        if not places:
            cause = f"is gone from {here}" if fate == "gone" else f"has no sure match in {here}"
            return f"Place {old} of seq {was.seq} {cause}."
        is_space = CLASSES[was.direction].medium
        part, then, now = self.pinched(raised) if is_space else ("", *self.numbers(raised))
        written = mm if is_space else lambda ratio: f"R/D {ratio:.2f}"
        if was.direction == "steep_bend" and raised.config and (old_lens := self.audit_of(raised.source)):
            slopes = (
                aspheric_slope(places_of(was)[0], old_lens[raised.config]),
                aspheric_slope(places[0], self.audit(raised)),
            )
            if all(slopes):
                (then, now), written = slopes, lambda slope: f"a slope of {slope:.1f}°"
        where = f" at {span(places[0])}" if span(places[0]) != old else ""
        how = f"{'Not measured' if fate == 'unsure' else fate.capitalize()} on {here}{where}"
        if then is None or now is None:
            return f"{how}."
        how += f", {part}" if part else ""
        if written(then) != written(now):
            how = how.replace("Unchanged", "Much the same")
            moved = f" in configuration {self.config(raised)}" * (self.config(raised) != raised.config)
            belies = fate == "worse" and is_space and (now > then) == CLASSES[was.direction].wants_more
            though = "; another of its sizes is the worse" if belies else ""
            return f"{how}: {written(then)} then, {written(now)} now{moved}{though}."
        though = " as before, though another of its sizes has changed" * (fate != "unchanged")
        return f"{how}: {written(now)}{though}."
