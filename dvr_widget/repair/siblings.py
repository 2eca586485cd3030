"""A lever with its siblings: the other places that have the same defect, each with a target of its own."""

from collections.abc import Collection, Mapping, Sequence
from math import isfinite, nan
from typing import Any

from dvr_widget.base.errors import DvrError
from dvr_widget.base.record import Record
from dvr_widget.base.wording import mm, span
from dvr_widget.checks.limits import ROUNDING
from dvr_widget.levers.lever import Lever
from dvr_widget.levers.offers import pick
from dvr_widget.levers.recipes import bound_of, cannot_try, operand_value
from dvr_widget.repair.guards import ceilings
from dvr_widget.repair.locks import holding
from dvr_widget.repair.state import Place, State

# A place is named as "5-6", (5, 6) or, for a face, 5. Its target is a number, or None to leave it out.
Siblings = Mapping[Any, float | None] | None


class PlaceTarget(Record):
    """One place's `lever`, whose operand reads `now` on the head. `name` is its key in `siblings`.

    One that is not `is_included` is neither tried nor exported, for the reason in `why_left_out`.
    `export_only` says why a lever cannot be tried, if that is so.
    """

    name: str
    lever: Lever
    now: float | None
    is_included: bool
    why_left_out: str | None = None
    warning: str | None = None
    export_only: str | None = None


def _place_of(key: object) -> str:
    return span(key) if isinstance(key, tuple | list) else str(key).strip().lower()


def place_targets(
    start: State, picked: Sequence[Lever], siblings: Siblings, waived: Collection[Place]
) -> list[PlaceTarget]:
    """`picked` are the finding's own lever and then its siblings. The key "all" leaves out all not named."""
    if siblings is not None and not isinstance(siblings, Mapping):
        raise DvrError(
            "bad_target", 'siblings maps places to targets; give one such as {"5-6": 1.2, "9-10": None}.'
        )
    asked = {_place_of(key): value for key, value in (siblings or {}).items()}
    names = [span(each.place) for each in picked[1:]]
    if unknown := [key for key, value in asked.items() if key not in names and (key, value) != ("all", None)]:
        raise DvrError(
            "bad_target",
            f"This lever has no sibling at {unknown[0][:30]}; "
            + (f"choose from {', '.join(names)}" if names else "it is on one place alone")
            + ", and give the finding's own place its target with --target (target=).",
        )
    targets = [_shown(start, picked[0], None)]
    for name, lever in zip(names, picked[1:], strict=True):
        lock, why = holding(start.locks, lever.place), None
        if asked.get(name) is not None:
            lever = pick([lever], 0, asked[name])[0]
        elif name in asked or "all" in asked:
            why = "you left it out"
        elif lever.place in waived:
            why = "it was accepted as it is"
        elif lock:
            why = f"it is held by the lock {lock.name}"
        targets.append(_shown(start, lever, why))
    return targets


def _over_ceiling(start: State, lever: Lever) -> str | None:
    bound = bound_of(lever, start.audit.lens)
    for ceiling in ceilings(start.audit):
        is_alike = (ceiling.measure, ceiling.first, ceiling.last) == (bound.measure, bound.first, bound.last)
        if is_alike and ceiling.at_least != bound.at_least and not ceiling.holds(bound.value):
            return f"The target of {lever} is over your ceiling of {mm(abs(ceiling.value))}."
    return None


def _under_floor(start: State, lever: Lever) -> str | None:
    space = start.audit.space(lever.place)
    floor = space.floor if space and lever.is_own and lever.operand == "CTGT" else None
    is_under = floor and 0 < lever.target < floor - ROUNDING
    return f"The target of {lever} is under the floor of {mm(floor)}." if is_under else None


def _shown(start: State, lever: Lever, why_left_out: str | None) -> PlaceTarget:
    export_only = cannot_try(lever)
    now = nan if export_only else operand_value(lever, start.audit.lens)
    return PlaceTarget(
        name=span(lever.place),
        lever=lever.model_copy(update={"also": ()}),
        now=now if isfinite(now) else None,
        is_included=why_left_out is None,
        why_left_out=why_left_out,
        warning=None if export_only else _over_ceiling(start, lever) or _under_floor(start, lever),
        export_only=export_only,
    )


def included(targets: Sequence[PlaceTarget]) -> list[Lever]:
    """Return the levers to try or to export. The first lists the others, just as they are given."""
    first, *others = (each.lever for each in targets if each.is_included)
    return [first.model_copy(update={"also": tuple(others)}), *others]
