"""NO HUMAN: what to do about each finding when nobody is there to steer. It touches no disk."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dvr_widget.checks.targets import Target
from dvr_widget.errors import DvrError
from dvr_widget.routing.levers import PAST_FLOOR, Lever
from dvr_widget.routing.table import Route
from dvr_widget.steer.bounds import bound_of, merit_bounds
from dvr_widget.steer.optimise import Optimiser, State, costs, faults
from dvr_widget.steer.readings import is_obeyed, of_place, of_system, space_in
from dvr_widget.steer.trial import authored, changes, newly_broken
from dvr_widget.wording import mm, span

Place = tuple[int, ...]


@dataclass(frozen=True)
class Answer:
    finding: Route
    disposition: Literal["acted", "declined", "referred"]
    reason: str


@dataclass(frozen=True)
class _Attempt:
    """One optimisation, for some of the findings.

    `levers` is None at a place that a floor operand restores.
    """

    findings: Sequence[Route]
    levers: dict[Place, Lever | None]
    result: State
    fixed: list[Route]
    objections: list[str]


def steer(
    start: State,
    targets: Sequence[Target],
    findings: Sequence[Route],
    cancel: threading.Event,
    progress: Callable[[str], None],
) -> tuple[State, list[Answer]]:
    """Return the resulting lens, which is `start` if nothing was mended, and each finding's answer."""
    wanted = [finding for finding in findings if _is_actionable(start, finding)]
    answers = {f.finding_id: _without_acting(f) for f in findings if f not in wanted}
    attempts: list[_Attempt] = []
    try:
        if wanted:
            optimiser = Optimiser(start, targets, cancel)
        for some in _groups(wanted):
            progress(f"Re-optimising, attempt {len(attempts) + 1}")
            attempts.append(_attempt(optimiser, some, is_all=not attempts))
            if len(attempts[-1].fixed) == len(some):
                break
    except DvrError as error:
        if error.token != "cannot_optimise":
            raise
        answers |= {f.finding_id: Answer(f, "referred", f"{f.summary} {error.message}") for f in wanted}
        return start, [answers[finding.finding_id] for finding in findings]
    best = max(attempts, key=lambda attempt: len(attempt.fixed), default=None)
    for finding in wanted:
        is_fixed = best is not None and finding in best.fixed
        attempt = (
            best
            if best and is_fixed
            else next(a for a in attempts if finding in a.findings and finding not in a.fixed)
        )
        answers[finding.finding_id] = _after_trying(start, targets, finding, attempt, is_fixed)
    result = start
    if best and best.fixed:
        # A row that the lens does not obey would pull on every later optimisation.
        result = authored(
            best.result, [each for each in best.levers.values() if each and is_obeyed(each, best.result)]
        )
    return result, [answers[finding.finding_id] for finding in findings]


def _is_actionable(start: State, finding: Route) -> bool:
    if finding.status == "UNCONFIRMED":
        spaces = [space_in(start, lever.place) for lever in finding.levers]
        return bool(spaces) and all(space and space.kind == "glass" for space in spaces)
    return finding.status == "CONFIRMED" and bool(finding.levers)


def _without_acting(finding: Route) -> Answer:
    if finding.status == "CONTRADICTED" and finding.evidence.answer:
        return Answer(finding, "declined", f"{finding.summary} {finding.evidence.answer}")
    return Answer(
        finding,
        "referred",
        f"{finding.status}, which the unattended steer leaves to a person. {finding.summary}",
    )


def _groups(findings: list[Route]) -> Iterator[list[Route]]:
    """Try everything first; then fall back, giving up proportion before floors."""
    confirmed = [finding for finding in findings if finding.status == "CONFIRMED"]
    groups = [
        findings,
        confirmed,
        *([f for f in confirmed if f.direction == direction] for direction in ("too_thin", "looks_tight")),
        [finding for finding in findings if finding not in confirmed],
    ]
    return (group for at, group in enumerate(groups) if group and group not in groups[:at])


def _own_levers(start: State, finding: Route) -> dict[Place, Lever]:
    """Choose one lever for each place that a finding names: its ratio if it is thin for its diameter."""
    chosen: dict[Place, Lever] = {}
    skinny = {
        e.surfaces for e in finding.evidence.elements if (e.aspect or 0.0) > start.audit.rules.max_aspect
    }
    for lever in finding.levers:
        is_apt = lever.operand == "MXDT" and lever.place in skinny and finding.status == "UNCONFIRMED"
        if is_apt or lever.place not in chosen:
            chosen[lever.place] = lever
    return chosen


def _is_being_restored(start: State, place: Place) -> bool:
    """Whether the file's own merit function already pulls this space up to its floor."""
    space = space_in(start, place)
    if space is None or space.verdict != "under_floor" or space.floor is None:
        return False
    needs = {"centre": space.center, "edge": space.edge}
    short = {measure for measure, value in needs.items() if value is not None and value < space.floor}
    pulled = {
        bound.measure
        for bound in merit_bounds(start.file.records, start.audit)
        if bound.at_least
        and place[0] <= bound.first
        and bound.last <= place[1]
        and bound.value >= space.floor - 1e-9
    }
    return bool(short) and short <= pulled


def _attempt(optimiser: Optimiser, findings: list[Route], is_all: bool) -> _Attempt:
    start = optimiser.start
    own = {place: lever for finding in findings for place, lever in _own_levers(start, finding).items()}
    every = {other.place: other for lever in own.values() for other in lever.also} | own
    levers = {
        place: None if _is_being_restored(start, place) else lever for place, lever in sorted(every.items())
    }
    left_alone = (
        [] if is_all else [v.surfaces for v in start.audit.clearance.violations if v.surfaces not in levers]
    )
    bounds = [bound_of(lever, start.audit.lens) for lever in levers.values() if lever]
    result, _ = optimiser.run(bounds, left_alone)
    objections = costs(start.performance, result.performance, optimiser.targets)
    objections += [
        f"the space {span(surfaces)} no longer meets its floor" for surfaces in newly_broken(start, result)
    ]
    unmended = set(faults(start.audit, result.audit))

    def is_fixed(finding: Route) -> bool:
        return all(
            place not in unmended and _is_enough(result, finding, lever)
            for place, lever in _own_levers(start, finding).items()
        )

    return _Attempt(
        findings, levers, result, [] if objections else list(filter(is_fixed, findings)), objections
    )


def _is_enough(result: State, finding: Route, lever: Lever) -> bool:
    if finding.status == "CONFIRMED":
        return getattr(space_in(result, lever.place), "verdict", None) == "meets_floor"
    return is_obeyed(lever, result)


def _after_trying(
    start: State, targets: Sequence[Target], finding: Route, attempt: _Attempt, is_fixed: bool
) -> Answer:
    states, places = (start, None, attempt.result), list(_own_levers(start, finding))
    moved = ", ".join(str(reading) for place in places for reading in of_place(place, states))
    numbers = f"{moved}; {changes(of_system(targets, states))}."
    limits = " ".join(_limit(start, place, attempt, is_fixed) for place in places)
    if is_fixed:
        return Answer(finding, "acted", f"{limits} Re-optimised: {numbers}")
    why = (
        f"It costs too much: {'; '.join(attempt.objections)}."
        if attempt.objections
        else "The limit was not met."
    )
    return Answer(finding, "declined", f"Tried and not kept. {why} {limits} The trial gave: {numbers}")


def _limit(start: State, place: Place, attempt: _Attempt, is_kept: bool) -> str:
    lever, space, limits = attempt.levers[place], space_in(start, place), start.audit.clearance.limits
    if space and space.kind != "cement" and space.verdict == "under_floor":
        whose = "default" if limits.is_default(space.kind) else "stated"
        limit = (
            f"Limit: the {whose} floor of {mm(space.floor)}, "
            f"aiming at {mm(limits.floor(space.kind) * PAST_FLOOR)}"
        )
    elif lever and lever.operand == "MXDT":
        limit = (
            "Limit chosen, none being stated: "
            f"the shop rule of {start.audit.rules.max_aspect:g} diameters to the thickness"
        )
    else:
        limit = "Limit chosen, none being stated: a quarter thicker at its thinnest"
    if lever is None:
        return (
            f"{limit}. Nothing was authored, since a floor operand in the merit function already restores it."
        )
    if is_kept and not is_obeyed(lever, attempt.result):
        return f"{limit}. The floor is met, but not {lever}, which is left out of the merit function."
    return f"{limit}, with {lever}."
