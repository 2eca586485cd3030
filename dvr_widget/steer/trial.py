"""Trying a lever: the same optimisation with it and without it."""

import threading
from collections.abc import Callable, Sequence

from pydantic import Field

from dvr_widget.checks.performance import Performance
from dvr_widget.checks.targets import Target
from dvr_widget.records import Record
from dvr_widget.routing.export import with_levers
from dvr_widget.routing.levers import Lever
from dvr_widget.steer.bounds import bound_of, merit_bounds
from dvr_widget.steer.layouts import Outline, outlines
from dvr_widget.steer.optimise import Optimiser, State, costs, faults
from dvr_widget.steer.readings import Reading, States, of_lever, of_place, of_system, space_in
from dvr_widget.wording import span

_ALWAYS_TOLD = ("focal length", "total track", "RMS spot", "distortion")


class Trial(Record):
    """What a lever did. Nothing is saved or recorded until `Workspace.keep_trial`.

    `without_lever` is the same optimisation with the lever left out. `is_fixed` says that every lever is
    obeyed, that its places meet their floors, and that no other floor was broken on the way.
    `not_met` names each bound, floor and target that the result misses; `costs`, each target that
    suffered and each material loss. `summary` is the reason that keeping records, and `decline_reason`
    one to decline with.
    """

    design_name: str
    seq: int
    artifact_sha256: str
    finding_ids: list[str]
    levers: list[Lever]
    variables: str
    before: Performance
    without_lever: Performance
    after: Performance
    readings: list[Reading]
    is_fixed: bool
    not_met: list[str]
    costs: list[str]
    summary: str
    decline_reason: str
    zmx: bytes = Field(exclude=True)
    layouts: tuple[list[Outline], list[Outline]] = Field(exclude=True)

    def __repr__(self) -> str:
        return f"<Trial of {self.levers[0]}: {'met' if self.is_fixed else 'not met'}>"


def changes(readings: Sequence[Reading]) -> str:
    """Tell the system's numbers before and after: the main ones, and any that has a target."""
    return ", ".join(str(each) for each in readings if each.limit or each.name in _ALWAYS_TOLD)


def authored(state: State, levers: Sequence[Lever]) -> State:
    """Leave the levers in the merit function, so that the next optimisation in OpticStudio keeps to them."""
    lens = state.audit.lens
    there = set(merit_bounds(state.file.records, state.audit))
    new = [lever for lever in levers if bound_of(lever, lens) not in there]
    return state.becoming(with_levers(state.file, new, lens.config)) if new else state


def newly_broken(start: State, result: State) -> list[tuple[int, int]]:
    return faults(start.audit, result.audit, [v.surfaces for v in start.audit.clearance.violations])


def run_trial(
    start: State,
    targets: Sequence[Target],
    levers: Sequence[Lever],
    cancel: threading.Event,
    progress: Callable[[str], None],
    **identity: object,
) -> Trial:
    """`identity` holds the fields that say which candidate and findings this is about."""
    progress("Finding the rays that get through")
    optimiser = Optimiser(start, targets, cancel)
    bounds = [bound_of(lever, start.audit.lens) for lever in levers]
    places = list(dict.fromkeys(lever.place for lever in levers))
    result, rounds = optimiser.run(bounds, progress=lambda n: progress(f"With the lever, round {n}"))
    # Were their floors to mend the lever's places anyway, its cost would hide in this run too.
    broken = [v.surfaces for v in start.audit.clearance.violations if v.surfaces in places]
    control, _ = optimiser.run(
        [], broken, lambda n: progress(f"Without the lever, round {n}"), rounds, bounds
    )
    result = authored(result, levers)

    states: States = (start, control, result)
    about = [reading for place in places for reading in of_place(place, states)]
    obeyed, system = [of_lever(lever, states) for lever in levers], of_system(targets, states)
    astray = [surfaces for surfaces in faults(start.audit, result.audit) if surfaces not in places]
    others = [of_place(surfaces, states)[0] for surfaces in astray]
    readings = [*obeyed, *about, *others, *system]
    not_met = [f"{r.name} is {r.written(r.after)}, not {r.limit}" for r in readings if r.is_met is False]
    not_met += [
        f"the space {span(s)} can no longer be measured"
        for s in newly_broken(start, result)
        if getattr(space_in(result, s), "verdict", None) != "under_floor"
    ]
    is_mended = not any(surfaces in places for surfaces in faults(start.audit, result.audit))
    is_fixed = all(each.is_met for each in obeyed) and is_mended and not newly_broken(start, result)
    lost = costs(start.performance, result.performance, targets)
    spot = next(each for each in system if each.name == "RMS spot")
    tried = ", ".join(map(str, levers))
    numbers = (
        f"{', '.join(map(str, about))}; {changes(system)}. "
        f"Without the lever the same optimisation gives an RMS spot of {spot.written(spot.without_lever)}."
        + (f" Not met: {'; '.join(not_met)}." if not_met else "")
        + (f" Cost: {'; '.join(lost)}." if lost else "")
    )
    return Trial.model_validate(
        {
            **identity,
            "levers": list(levers),
            "variables": optimiser.describe(bounds),
            "before": start.performance,
            "without_lever": control.performance,
            "after": result.performance,
            "readings": readings,
            "is_fixed": is_fixed,
            "not_met": not_met,
            "costs": lost,
            "summary": f"Re-optimised with {tried}: {numbers}",
            "decline_reason": f"Tried {tried} and discarded it: {numbers}",
            "zmx": result.file.data,
            "layouts": (outlines(start.audit), outlines(result.audit)),
        }
    )
