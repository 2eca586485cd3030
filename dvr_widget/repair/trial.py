"""Trying a lever: the same optimisation with it and without it."""

import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from pydantic import Field

from dvr_widget.base.errors import DvrError
from dvr_widget.base.inputs import plain
from dvr_widget.base.record import Record
from dvr_widget.base.wording import span
from dvr_widget.checks.acceptance import Acceptance, in_finer_detail
from dvr_widget.checks.bounds import merit_bounds
from dvr_widget.checks.performance import Performance
from dvr_widget.figure.layout import Outline, outline_lens
from dvr_widget.levers.export import with_levers
from dvr_widget.levers.lever import Lever
from dvr_widget.levers.recipes import bound_of, cannot_try, is_obeyed
from dvr_widget.rays.beam import Beam
from dvr_widget.repair.changes import (
    FAR_FROM_LEAST,
    RepairChange,
    changes_of,
    in_brief,
    is_redesign,
    remade_by,
)
from dvr_widget.repair.costs import costs, harm, over_ceilings, still_over, table, unmended
from dvr_widget.repair.least_change import LeastChange
from dvr_widget.repair.locks import Lock, holding
from dvr_widget.repair.optimiser import Optimiser
from dvr_widget.repair.readings import Reading, States, of_lever, of_other_configs, of_place, of_system
from dvr_widget.repair.reasons import first_of, moved, once_for_all, reached, verdict
from dvr_widget.repair.repairer import Places, Repairer, Result
from dvr_widget.repair.state import Place, State
from dvr_widget.repair.variables import Scope

REPAIRERS: dict[Scope, type[Repairer]] = {"least": LeastChange, "free": Optimiser}


class Trial(Record):
    """What a lever did. Nothing is saved or recorded until `Workspace.keep_trial`.

    `without_lever` is the same repair with the lever left out. `is_fixed` says that every lever is obeyed,
    that its places meet their floors, and that no other floor, no ceiling of yours and no lock was broken.
    `not_met` names each bound, floor and target that the result misses. `costs` names each target that
    suffered, and each row of `acceptance` that is a cost. That table covers every field and configuration,
    worst loss first, while `before`, `after` and `readings` are of the candidate's configuration.
    `changes` are what moved, `remade` the elements to be made anew, and `locks` those that were in force.
    `with_earlier_repairs` names what is no cost in this step, but is one since the designer's last own lens.
    `in_finer_detail` names losses of MTF at higher frequencies than the table's, which are no costs.
    `reached` names each of your targets that the lens missed and the result meets.
    `summary` is the reason that keeping records, and `decline_reason` one to decline with.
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
    with_earlier_repairs: list[str] = Field(default_factory=list)
    in_finer_detail: list[str] = Field(default_factory=list)
    reached: list[str] = Field(default_factory=list)
    summary: str
    decline_reason: str
    scope: Scope
    locks: list[Lock]
    changes: list[RepairChange]
    remade: list[tuple[int, int]]
    acceptance: list[Acceptance]
    zmx: bytes = Field(exclude=True)
    layouts: tuple[list[Outline], list[Outline]] = Field(exclude=True)

    def __repr__(self) -> str:
        return f"<Trial of {self.levers[0]}: {'met' if self.is_fixed else 'not met'}>"


def checked_scope(scope: object) -> Scope:
    for each in REPAIRERS:
        if isinstance(scope, str) and plain(scope) == each:
            return each
    choices = " or ".join(get_args(Scope))
    raise DvrError("bad_argument", f"{str(scope)[:30]!r} is not a scope; choose {choices}.")


def authored(state: State, levers: Sequence[Lever]) -> State:
    """Leave the levers in the merit function, so that the next optimisation in OpticStudio keeps to them.

    One that the lens does not obey is left out, since it would pull on every later optimisation.
    """
    lens = state.audit.lens
    there = set(merit_bounds(lens))
    new = [lever for lever in levers if is_obeyed(lever, lens) and bound_of(lever, lens) not in there]
    return state.with_file(with_levers(state.file, new, lens.config)) if new else state


def _blind_spots(start: State) -> str:
    lens, beam = start.audit.lens, start.audit.beam
    lacks = [
        *(["one wavelength, so colour was not held"] if len(set(lens.wavelengths)) == 1 else []),
        *([] if any(f.x or f.y for f in lens.fields) else ["no field off the axis, so none was held"]),
    ]
    said = f" The file has {', and '.join(lacks)}." if lacks else ""
    if isinstance(beam, Beam) and beam.imaging.why:
        said += f" Its rays were judged in angle, since {beam.imaging.why}."
    return said


def _what_moved(run: Result, scope: Scope, changes: Sequence[RepairChange]) -> str:
    if scope == "free":
        return str(run.variables)
    among = " among the file's own variables" if run.variables.flagged == "these" else ""
    said = f"The least change{among}: {in_brief(changes, len(run.state.audits))}.{run.variables.note}"
    return said + FAR_FROM_LEAST * is_redesign(changes, run.state.audit.lens)


def why_held(start: State, place: Place) -> Iterator[str]:
    """Name each lock and solve that keeps a place from moving freely."""
    rows = set(range(place[0], place[-1])) if place else set()
    for lock in start.locks:
        is_fixed_length = lock.kind == "distance" and rows and set(lock.rows) <= rows
        if is_fixed_length or holding([lock], place):
            yield f"{span(place)} is held by the lock {lock.name}, which --unlock (unlock=) lifts"
    for solve in start.design.prescription.solves:
        column, number, _ = solve.cell
        if (column == "thickness" and number in rows) or (column == "curvature" and place == (number,)):
            yield f"the {column} of surface {number} is set by a solve, so it moves only with what that reads"


def freeing(start: State, levers: Sequence[Lever]) -> State:
    """To pick a lever on a window is to say that it may change."""
    about = {lever.place for lever in levers}
    kept = (each for each in start.locks if not (each.kind == "window" and each.surfaces in about))
    return replace(start, locks=tuple(kept))


def _gathered(origin: State, result: State, rows: Sequence[Acceptance]) -> list[str]:
    """Each repair has its own allowance, so several can add up to a loss that none of them shows."""
    told = {(row.measure, row.config, row.field, row.place) for row in rows if row.is_cost}
    return [
        str(row)
        for row in table(origin, None, result)
        if row.is_cost and (row.measure, row.config, row.field, row.place) not in told
    ]


def run_trial(
    start: State,
    levers: Sequence[Lever],
    scope: Scope,
    left_out: Collection[Place],
    cancel: threading.Event,
    progress: Callable[[str], None],
    origin: State | None = None,
    **identity: object,
) -> Trial:
    """The spaces `left_out` stay under their floors. `identity` names the candidate and the findings.

    If repairs made the lens that it starts from, `origin` is the lens before the first of them.
    """
    if why := cannot_try(levers[0]):
        raise DvrError("cannot_optimise", why)
    progress("Finding the rays that get through")
    lens, about = start.audit.lens, list(dict.fromkeys(lever.place for lever in levers))
    start = freeing(start, levers)
    movable = [lever for lever in levers if not holding(start.locks, lever.place)]
    held = {place for place in start.violated if holding(start.locks, place)}
    others = start.violated - set(about) if scope == "least" else set(left_out)
    places = Places(about, others | held, [lever.place for lever in levers if lever.is_own])
    repairer = REPAIRERS[scope](start, cancel)
    bounds = [bound_of(lever, lens) for lever in movable]
    run = repairer.run(bounds, places, lambda n: progress(f"With the lever, round {n}"))
    control = repairer.without_bounds(run, places, lambda n: progress(f"Without the lever, round {n}"))
    result = run.state
    rows, changes = table(start, control, result), changes_of(start, result)
    lost, harmed = costs(start, result, rows), [*harm(start, result), *over_ceilings(start, result)]

    states: States = (start, control, result)
    obeyed = [of_lever(lever, states) for lever in levers]
    under = {v.surfaces for each in (start, result) for v in each.audit.clearance.violations}
    own = [*obeyed, *(reading for place in about for reading in of_place(place, states))]
    rest = [of_place(place, states)[0] for place in sorted(under) if place not in about]
    system = of_system(states)
    misses = [f"{r.name} is {r.written(r.after)}, not {r.limit}" for r in own if r.is_met is False]
    elsewhere = unmended(result, result.violated - set(about))
    misses += elsewhere[sum(v.surfaces in about for v in result.audit.clearance.violations) :]
    if all(is_obeyed(lever, lens) for lever in levers) and not start.violated.intersection(about):
        misses.append(f"the lens obeyed {levers[0]} already, so that target answers nothing")
    stuck = [lever.place for lever, each in zip(levers, obeyed, strict=True) if not each.is_met]
    stuck += [place for place in about if place in result.violated]
    faults = [*dict.fromkeys(why for place in stuck for why in why_held(start, place)), *misses, *harmed]
    remaining = [
        f"{r.name} is {r.written(r.after)}, not {r.limit}" for r in (*rest, *system) if r.is_met is False
    ]
    # The readings are of one configuration, and a moving gap may be under its floor only in another.
    remaining += unmended(result, {*about, *(v.surfaces for v in result.audit.clearance.violations)})
    remaining += still_over(result)
    gathered = _gathered(origin, result, rows) if origin else []
    done = f"{first_of(levers)}: {moved(about[0], start, result)}; {in_brief(changes, lens.n_configs)}"
    judged = verdict(start, result, rows, faults, [each for each in lost if each not in faults])
    judged += f" With the repairs kept before it, {first_of(once_for_all(gathered))}." if gathered else ""
    finer = [
        row for pair in zip(start.audits, result.audits, strict=True) for row in in_finer_detail(*pair, rows)
    ]
    lost_finer = once_for_all(map(str, sorted(finer, key=lambda row: -row.loss)))
    judged += f" In finer detail, {first_of(lost_finer)}." if lost_finer else ""
    met = reached(start, result)
    also = "".join(f" It also reaches your target {each}." for each in met)
    return Trial.model_validate(
        {
            **identity,
            "levers": list(levers),
            "variables": _what_moved(run, scope, changes) + also + _blind_spots(start),
            "before": start.performance,
            "without_lever": control.performance,
            "after": result.performance,
            "readings": [*own, *rest, *system, *of_other_configs(states)],
            "is_fixed": not faults,
            "not_met": [*faults, *remaining],
            "costs": lost,
            "with_earlier_repairs": gathered,
            "in_finer_detail": lost_finer,
            "reached": met,
            "summary": f"{'Repaired' if scope == 'least' else 'Re-optimised'} with {done}.\n{judged}",
            "decline_reason": f"Tried and discarded {done}.\n{judged}",
            "scope": scope,
            "locks": list(start.locks),
            "changes": changes,
            "remade": remade_by(changes),
            "acceptance": rows,
            "zmx": authored(result, levers).file.data,
            "layouts": (outline_lens(start.audit.lens), outline_lens(result.audit.lens)),
        }
    )
