"""A lever's places and its trial, as the screen shows them."""

from collections.abc import Sequence
from dataclasses import replace

from dvr_widget.base.wording import mm, numbered, span
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.image_quality import out_of_focus
from dvr_widget.figure.layout import outline_lens
from dvr_widget.levers.lever import Lever
from dvr_widget.rays.beam import find_beam
from dvr_widget.repair.changes import FAR_FROM_LEAST, RepairChange, is_redesign, needs_new_cam, shift_of
from dvr_widget.repair.readings import Reading
from dvr_widget.repair.reasons import once_for_all, within_targets
from dvr_widget.repair.trial import Trial
from dvr_widget.report import words
from dvr_widget.store.schemas import HeldWaiver
from dvr_widget.widget.imagery import imagery_of
from dvr_widget.widget.lever_view import as_shown
from dvr_widget.widget.views import Loss, TrialView
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate

# Lengths that differ by less than this, in mm, read alike.
_SAME = 0.005
_NEARLY_TOUCHING = 0.3
# A lens that grows by more than this share of its track is said to.
_LONGER = 0.002


def trial_view(
    trial: Trial,
    number: int,
    head: Candidate,
    config: int,
    waivers: Sequence[HeldWaiver],
    revision_of: words.RevisionOf,
) -> TrialView:
    lever, others = trial.levers[0], len(trial.levers) - 1
    file = replace(head.file, data=trial.zmx)
    now, tried = head.design_audit[config], file.lens(config)
    outlines, is_far = outline_lens(now.lens), trial.scope == "least" and is_redesign(trial.changes, tried)
    beam, within = find_beam(tried), f"'s configuration {config}" * (head.envelope.n_configs > 1)
    # The lever's own place comes first, then what must be made anew, and then what moves most.
    changes = sorted(
        trial.changes,
        key=lambda each: (
            tuple(each.surfaces) != lever.place,
            not each.remade,
            0.0 if each.remade else -abs(shift_of(each)),
        ),
    )
    return TrialView(
        number=number,
        seq=trial.seq,
        revision=head.envelope.revision,
        config=config,
        ids=trial.finding_ids,
        title=words.lever_action(lever)
        + (f", {span(lever.place)}" if len(lever.place) > 1 else "")
        + (f" and {others} more" if others else ""),
        is_met=trial.is_fixed,
        moved=plain(trial.variables, revision_of),
        is_redesign=is_far,
        is_of_a_limit=any(_breaks_a_limit(head, each.place) for each in trial.levers),
        remade=_remade(trial, head.envelope.n_configs) + FAR_FROM_LEAST * is_far,
        costs=[capital(plain(each)) for each in once_for_all(trial.costs)],
        spent=[str(each) for each in within_targets(trial.acceptance)],
        reached=list(map(plain, trial.reached)),
        gathered=once_for_all(trial.with_earlier_repairs),
        finer=trial.in_finer_detail,
        not_met=[capital(plain(each)) for each in once_for_all(trial.not_met)],
        places=[_place(each, trial) for each in trial.levers],
        changes=[_change(each) for each in changes if each.config in (None, config)],
        all_changes=[(capital(plain(each.row[0])), *each.row[1:]) for each in trial.changes],
        losses=list(map(_loss, trial.acceptance)),
        cautions=[
            *(
                f"{each[:-1]}, in the trial{within}. Its numbers are taken at the image surface."
                for each in out_of_focus(beam)
            ),
            *_past_its_target(trial, head),
            *_longer(trial),
            *_accepted_but_moved(trial, waivers),
            *_closing_rims(head.design_audit, head.design_audit.of(file.prescription)),
        ],
        imagery=imagery_of(
            [each for each in trial.acceptance if each.config == config],
            now.beam,
            beam,
            bool(trial.in_finer_detail),
        ),
        n_locks=len(trial.locks),
        outlines=[each for each in outline_lens(tried) if each not in outlines],
    )


def _remade(trial: Trial, n_configs: int) -> str:
    elements = (
        f"To be made anew: {numbered('element', map(span, trial.remade))}."
        if trial.remade
        else "No element changes."
    )
    return elements + " The groups move differently, so it needs a new cam." * needs_new_cam(
        trial.changes, n_configs
    )


def _breaks_a_limit(head: Candidate, place: tuple[int, ...]) -> bool:
    spaces = filter(None, (each.space(place) for each in head.design_audit.audits))
    return any(
        each.verdict == "under_floor" or (each.ceiling and each.ceiling.is_exceeded) for each in spaces
    )


def _longer(trial: Trial) -> list[str]:
    """A length that is within its allowance may still need another barrel."""
    grown = [
        (row.with_lever - row.now, row)
        for row in trial.acceptance
        if row.measure == "total_track" and row.now and row.with_lever and not row.is_cost
    ]
    more, row = max(grown, key=lambda each: each[0], default=(0.0, None))
    return [f"The lens gets {mm(more)} longer."] if row and more > _LONGER * (row.now or 0.0) else []


def _accepted_but_moved(trial: Trial, waivers: Sequence[HeldWaiver]) -> list[str]:
    """A place may have been accepted for a spacer that fits it, so even more room needs saying."""
    accepted = {each.surfaces_now for each in waivers if each.holds}
    moved = (span(each.surfaces) for each in trial.changes if tuple(each.surfaces) in accepted)
    return [f"It changes {place}, which you accepted as it was." for place in dict.fromkeys(moved)]


def _closing_rims(before: DesignAudit, after: DesignAudit) -> list[str]:
    """Where rims may touch, a repair can use up the air between them at no cost."""

    def edges(design: DesignAudit) -> dict[tuple[int, int], float]:
        spaces = (each for audit in design.audits for each in audit.clearance.spaces if each.kind == "air")
        # The least of all the configurations comes last, and so is the one kept.
        return dict(sorted(((s.surfaces, s.edge) for s in spaces if s.edge is not None), reverse=True))

    then = edges(before)
    closing = [
        f"{span(place)} ({mm(then[place])} to {mm(edge)})"
        for place, edge in sorted(edges(after).items())
        if edge < min(then.get(place, 0.0) / 2 - _SAME, _NEARLY_TOUCHING)
    ]
    return [f"The air at the edge gets tight in {numbered('gap', closing, 4)}."] if closing else []


def _past_its_target(trial: Trial, head: Candidate) -> list[str]:
    """Say why a place has gone further than the designer's own target asks."""
    said = []
    for lever in trial.levers:
        space = head.audit.space(lever.place)
        floor = {"CTGT": space.floor, "ETGT": space.edge_floor}.get(lever.operand) if space else None
        reached = _reading(lever, trial).after or 0.0
        if lever.is_own and floor and lever.target < min(floor, reached) - _SAME:
            said.append(
                f"Your target for {span(lever.place)} is under its floor, so the trial keeps to the floor of "
                f"{mm(floor)}. Its merit row has your target. To go thinner, lower the floor."
            )
    return said


def _reading(lever: Lever, trial: Trial) -> Reading:
    return next(each for each in trial.readings if each.name == f"{lever.operand} {lever.surface}")


def _place(lever: Lever, trial: Trial) -> tuple[str, str, str, str]:
    read = _reading(lever, trial)
    name = f"{words.lever_action(lever)}{f', {span(lever.place)}' * (len(lever.place) > 1)}"
    before, after = (
        _brief(None if each is None else as_shown(lever, each)) for each in (read.before, read.after)
    )
    return f"{name} ({lever.operand})", before, after, "✓ met" if read.is_met else "✕ not met"


def _change(change: RepairChange) -> tuple[str, str, str]:
    noun = {"spacing": "Air", "thickness": "Glass"}.get(change.what) or f"{capital(change.what)} of"
    before, after = (
        f"{value:.3f}" if isinstance(value, float) and change.unit == "mm" else cell
        for value, cell in zip((change.before, change.after), change.row[1:], strict=True)
    )
    return f"{noun} {span(change.surfaces)}", before, after


def _brief(value: float | None) -> str:
    return "unknown" if value is None else f"{round(value, 3):g}" if abs(value) >= 0.1 else f"{value:.3g}"


def _loss(row: Acceptance) -> Loss:
    now, without, after = map(row.written, (row.now, row.without_lever, row.with_lever))
    # A unit that they share goes in the label, so that the numbers fit a narrow table.
    unit = (
        now.partition(" ")[2]
        if row.now is not None and after.partition(" ")[2] == now.partition(" ")[2]
        else ""
    )
    now, without, after = (each.removesuffix(f" {unit}") for each in (now, without, after))
    return Loss(
        row=row, label=capital(row.label) + f", {unit}" * bool(unit), unit=unit, cells=(now, without, after)
    )
