"""What a change to a design has cost or broken."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from dvr_widget.base.wording import mm, span
from dvr_widget.checks.acceptance import Acceptance, acceptance
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.measures import ON_TARGET, SYSTEM_MEASURES
from dvr_widget.checks.performance import Performance
from dvr_widget.checks.shoulders import SLIGHT, shoulders
from dvr_widget.checks.targets import Target, written
from dvr_widget.repair.guards import LEAST_SLIP, overstepped
from dvr_widget.repair.locks import broken_locks
from dvr_widget.repair.state import Place, State

# A space that stays under its floor may get thinner still by this share of the floor.
_SLIP = 0.02
# A face that is too steep already may get this many degrees steeper still.
_SLOPE_SLIP = 0.25
# A new focal length scales the lens, so these go with it.
_WITH_FOCAL_LENGTH = ("magnification", "f_number", "working_f_number", "total_track", "back_focus")


def _named(audit: Audit, texts: Iterable[str]) -> list[str]:
    lens = audit.lens
    return [f"in configuration {lens.config}, {text}" if lens.n_configs > 1 else text for text in texts]


def excused(before: Performance, targets: Iterable[Target]) -> set[str]:
    """Name the measures that the designer has put a number on, which are judged by that number alone."""
    names: set[str] = set()
    for target in targets:
        if target.source == "designer" and target.miss(before) is not None:
            names.update(
                ("mtf_tangential", "mtf_sagittal") if target.quantity == "mtf" else [target.quantity]
            )
            names.update(_WITH_FOCAL_LENGTH if target.quantity == "efl" and target.miss(before) else ())
    return names


def _comes_to_miss(row: Acceptance, target: Target) -> bool:
    """Where one field misses a target already, another that met it must go on doing so."""
    if not (row.field and row.measure.startswith(target.quantity) and row.now and row.with_lever):
        return False
    then, now = (
        (abs(each) - target.value) * (1 if target.sign == "<=" else -1) for each in (row.now, row.with_lever)
    )
    return then <= 0 and now > ON_TARGET * target.value


def table(before: State, control: State | None, after: State) -> list[Acceptance]:
    """Return the acceptance table. `control` is the same repair without the lever."""
    rows = []
    for at, (was, now, targets) in enumerate(zip(before.audits, after.audits, before.targets, strict=True)):
        # A target that is missed before and after says nothing of what may be given up.
        judging = [
            each for each in targets if not (each.miss(was.performance) and each.miss(now.performance))
        ]
        without = [control.audits[at]] if control else None
        frequencies = [each.frequency for each in targets if each.frequency and each.source == "designer"]
        own = acceptance([was], without, [now], frequencies or None, excused(was.performance, judging))
        missed = [each for each in targets if each not in judging and each.source == "designer"]
        rows += [
            row.model_copy(update={"is_cost": True, "is_against_now": True})
            if any(_comes_to_miss(row, each) for each in missed)
            else row
            for row in own
        ]
    return sorted(rows, key=lambda row: (not row.is_cost, -row.loss))


def costs(before: State, after: State, rows: Sequence[Acceptance]) -> list[str]:
    """Name, with numbers, each target and declared bound that suffers, and then each material loss."""
    return [*target_costs(before, after), *(str(row) for row in rows if row.is_cost)]


def target_costs(before: State, after: State) -> list[str]:
    found = []
    for was, now, targets in zip(before.audits, after.audits, before.targets, strict=True):
        found += _named(
            was,
            [
                *_suffering(was.performance, now.performance, targets),
                *overstepped(was, now),
                *_steeper(was, now),
                *_colliding(was, now),
            ],
        )
    return found


def _steeper(before: Audit, after: Audit) -> Iterator[str]:
    """Name each face that passes the shop's limit on slope, or passes it by more than it did."""
    limit = before.rules.max_slope
    for face in before.lens.faces if limit else ():
        was, now = (each.anatomy.slope(face) for each in (before, after))
        if limit and was and now and now.angle > max(limit, was.angle + _SLOPE_SLIP * (was.angle > limit)):
            change = f"from {was.angle:.1f}° to {now.angle:.1f}°"
            yield f"greatest slope of surface {face} goes {change}, against the shop's {limit:g}°"


def _colliding(before: Audit, after: Audit) -> Iterator[str]:
    """Name each shoulder that comes to run into its neighbour, or runs further in."""
    was = shoulders(before)
    for place, now in shoulders(after).items():
        if place in was and now < min(was[place], 0.0) - SLIGHT:
            change = f"from {mm(was[place])} to {mm(now)}"
            yield f"room at the shoulder of air {span(place)} goes {change}, so an element needs a bevel"


def still_over(state: State) -> list[str]:
    """Name each space that is over its ceiling, in any configuration."""
    return [
        text
        for audit in state.audits
        for each in audit.clearance.spaces
        if (ceiling := each.ceiling) and ceiling.is_exceeded
        for text in _named(
            audit, [f"{each.kind} {span(each.surfaces)} is {mm(ceiling.value)} (ceiling {mm(ceiling.limit)})"]
        )
    ]


def _suffering(before: Performance, after: Performance, targets: Sequence[Target]) -> Iterator[str]:
    for target in targets:
        if suffers(target, before, after):
            old, new = (written(target.quantity, target.found(each)) for each in (before, after))
            words = SYSTEM_MEASURES[target.quantity].words
            yield f"{words} goes from {old} to {new}, against the target {target}"


def suffers(target: Target, before: Performance, after: Performance) -> bool:
    was, now = target.miss(before), target.miss(after)
    if was is None:
        return False
    # A target that was already missed suffers only if it is missed by more.
    return now is None or now > (was + ON_TARGET * (abs(target.value) + was) if was else 0.0)


def harm(before: State, after: State) -> list[str]:
    """Name each lock that is broken, and each space that has gone under its floor or further under."""
    found = list(broken_locks(before.locks, before.audits, after.audits))
    for was, now in zip(before.audits, after.audits, strict=True):
        found += _named(was, _harm(was, now))
    return found


def over_ceilings(before: State, after: State) -> list[str]:
    pairs = zip(before.audits, after.audits, strict=True)
    return [text for was, now in pairs for text in _named(was, overstepped(was, now, only_ceilings=True))]


def _harm(before: Audit, after: Audit) -> Iterator[str]:
    for old in before.clearance.spaces:
        new, name = after.space(old.surfaces), f"{old.kind} {span(old.surfaces)}"
        if new is None or new.kind != old.kind or new.verdict == "unmeasured" != old.verdict:
            yield f"{name} can no longer be measured"
        elif new.role != old.role and old.role == "element":
            yield f"{name} has become too thin to be taken for an element"
        elif new.verdict == "under_floor" and (now := new.pinch) and (was := old.pinch):
            slip = max(_SLIP * was.floor, LEAST_SLIP)
            if old.verdict != "under_floor" or now.spare < was.spare - slip:
                then = {"centre": old.center, "edge": old.edge, "between": old.least}[now.where]
                change = f"from {mm(then)} to {mm(now.value, now.floor)}"
                yield f"{name} goes {change}, under its floor of {mm(now.floor)}"


def unmended(state: State, left_alone: Collection[Place] = ()) -> list[str]:
    """Name each space that is under its floor, in any configuration."""
    return [
        text
        for each in state.audits
        for text in _named(each, (str(v) for v in each.clearance.violations if v.surfaces not in left_alone))
    ]
