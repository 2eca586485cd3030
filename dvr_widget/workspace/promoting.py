"""Promoting a candidate to be its design's best, and stating what that leaves."""

from collections.abc import Iterator
from typing import NamedTuple

from dvr_widget.base.inputs import checked_text, plain
from dvr_widget.checks.speed import as_delivered
from dvr_widget.checks.targets import written
from dvr_widget.repair.state import State
from dvr_widget.store.best import settle_best
from dvr_widget.store.gate import Checked, add_promotion, require_answers, unreviewed_configs
from dvr_widget.store.measurements import StoredViolation
from dvr_widget.store.schemas import MissedTarget, OverCeiling
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.conversion import convert, convert_all
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower
from dvr_widget.workspace.judging import named_judge
from dvr_widget.workspace.results import Promotion
from dvr_widget.workspace.terms import Terms
from dvr_widget.workspace.waiving import Waived, lifted_floors, read_waivers, waivers_on


class Left(NamedTuple):
    """What stands against a lens. `referred` are findings, and `unreviewed` are configurations."""

    checked: Checked
    referred: list[str]
    unreviewed: list[int]
    n_configs: int


def promote_best(
    folder: Folder, design_name: str, seq: int, force: bool, reason: str | None, judge: str | None = None
) -> Promotion:
    reason, by = (
        None if reason is None else checked_text(reason, "reason").strip() or None,
        named_judge(judge),
    )
    # The lens is measured with no lock. If a limit or a waiver changes meanwhile, it is measured again.
    while True:
        candidate = folder.candidate(design_name, seq)
        with folder.design(design_name) as design:
            # Open findings refuse here too, so that nobody waits for audits that cannot help.
            require_answers(design)
            waived = read_waivers(design)
        checked = _check(candidate, waived)
        try:
            with folder.design(design_name, write=True) as design:
                if (Terms.read(design), read_waivers(design)) == (candidate.terms, waived):
                    made = add_promotion(
                        design, candidate.envelope.seq, checked, plain(force) is True, reason, by
                    )
                    return convert(made, Promotion)
        finally:
            settle_best(folder.root, candidate.envelope.design_name)


def foresee(folder: Folder, design_name: str, seq: int) -> Left:
    """Return what promoting a candidate would leave. Nothing is recorded."""
    candidate = folder.candidate(design_name, seq)
    with folder.design(design_name) as design:
        waived, referred = read_waivers(design), design.ids("referred")
        unreviewed = unreviewed_configs(design, design.candidate(seq))
    return Left(_check(candidate, waived), referred, unreviewed, candidate.envelope.n_configs)


def _check(candidate: Candidate, waived: list[Waived]) -> Checked:
    audit, waivers = candidate.design_audit, waivers_on(Follower(candidate), waived)
    lifted = lifted_floors(waivers)
    lapsed = {each.surfaces_now: each.seq for each in waivers if not each.holds}
    violations = [each for each in audit.violations if each.surfaces not in lifted]
    return Checked(
        violations=convert_all(violations, StoredViolation),
        descriptions=[
            f"{each}, worse than when it was accepted on seq {lapsed[each.surfaces]}"
            if each.surfaces in lapsed
            else str(each)
            for each in violations
        ],
        unmeasured=audit.unmeasured,
        waivers=[each for each in waivers if each.holds],
        missed_targets=list(_missed_targets(candidate)),
        over_ceilings=[
            OverCeiling(
                config=each.lens.config,
                kind="glass" if space.kind == "glass" else "air",
                surfaces=space.ceiling.surfaces,
                value=space.ceiling.value,
                ceiling=space.ceiling.limit,
            )
            for each in audit.audits
            for space in each.clearance.spaces
            if space.ceiling and space.ceiling.is_exceeded
        ],
    )


def _missed_targets(candidate: Candidate) -> Iterator[MissedTarget]:
    """A target that could not be measured is not met either."""
    state = State(
        candidate.file, candidate.design_audit, candidate.envelope.config_evaluated, candidate.terms.targets
    )
    for audit, targets in zip(state.audits, state.targets, strict=True):
        for target in targets:
            miss, found = as_delivered(target, audit)
            if miss != 0:
                yield MissedTarget(
                    config=audit.lens.config,
                    quantity=target.quantity,
                    target=target.value,
                    value=found,
                    text=f"{target}, against {written(target.quantity, found)}",
                )
