"""Stepping towards a least change: the forecast proposes, and the preview checks."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import floor, log10

import numpy as np

from dvr_widget.lens.shapes import Array
from dvr_widget.repair.edits import edits_for
from dvr_widget.repair.forecast import Chosen, Forecast, Plan, fewest_steps
from dvr_widget.repair.holds import FIRM, IMAGE, Holds
from dvr_widget.repair.preview import Seen
from dvr_widget.repair.residuals import stopped
from dvr_widget.repair.slopes import Slopes, forecast_of
from dvr_widget.repair.state import State
from dvr_widget.repair.variables import Tier, Variable, usual_size

_MOST_PASSES, _MOST_RETHINKS, _MOST_TRIES = 12, 2, 6
# A step of this size counts for as much as a drift that matters.
_STEP = 0.05
# No spacing moves by more than this share of the usual semi-diameter, or this many times all that is lacking.
_AIR_REACH, _REACH_OF_NEED = 0.08, 3.0
# Glass changes by this share of it, or by the most that one place lacks. That place gets this much more.
_GLASS_REACH, _MORE_IF_NAMED = 0.04, 0.5
# A face that no lever names bends by this many radians, and by this many more for a need of its own size.
_BEND, _BEND_OF_NEED = 0.04, 1.0
# These are errors of the forecast, in rooms: one that is none, one that calls for new slopes, and one that
# shows it to be no guide to which variables will do.
_MET, _FORESEEN, _ASTRAY = 0.15, 0.5, 5.0
# An overrun under the first leaves every measure within its allowance. One over the second is past mending.
_TOLERABLE, _HOPELESS = 9.0, 1000.0
# A thickness that changes by no more than this many of a drawing's last digit has hardly changed.
_SLIGHT = 10.5
# It is this much better to change an element that must be made anew in any case.
_FAVOUR = 4.0
# These are the most rounds of paring that each tier is worth.
_PARINGS = {Tier.ASPHERE: 2, Tier.RADIUS: 6, Tier.DIAMETER: 3, Tier.GLASS: 3}


@dataclass(frozen=True)
class Point:
    """Steps in some `chosen` variables, and what each configuration's preview has `seen` there."""

    holds: Sequence[Holds]
    steps: Array
    chosen: Chosen
    seen: Sequence[Seen]
    _slopes: dict[bytes, list[Slopes]] = field(default_factory=dict)

    @property
    def excess(self) -> list[Array]:
        return list(map(Holds.excess, self.holds, self.seen))

    @property
    def overrun(self) -> float:
        parts = (
            np.maximum(excess, 0) * each.weights for each, excess in zip(self.holds, self.excess, strict=True)
        )
        return float(np.nan_to_num(sum(part @ part for part in parts), nan=np.inf))

    def slopes(self, wanted: Chosen) -> list[Slopes]:
        if (key := wanted.tobytes()) not in self._slopes:
            self._slopes[key] = [Slopes.of(each, self.steps, wanted) for each in self.holds]
        return self._slopes[key]


class Search:
    """It stands `at` a point, and goes on from there whenever the aims have been tightened."""

    def __init__(
        self, start: State, holds: Sequence[Holds], variables: Sequence[Variable], cancel: threading.Event
    ) -> None:
        self._start, self._holds, self._variables, self._cancel = start, holds, variables, cancel
        count, lens = len(variables), start.audit.lens
        self.at = Point(holds, np.zeros(count), np.zeros(count, dtype=bool), [each.start for each in holds])
        # The slopes of a nearby point will do for as long as they foresee well.
        self._near = self.at
        self._damping = 0.0
        size, self._tiers = usual_size(lens), np.array([each.tier for each in variables])
        # Most repairs change no curve, so the slopes of the curves are not traced until they are needed.
        self._sloped = self._tiers < Tier.RADIUS
        leads = [each.changes[0] for each in variables]
        sizes = np.array([abs(each.per_step) for each in leads])
        is_length = np.array([each.cell.column in ("thickness", "semi_diameter") for each in leads])
        # A drawing gives lengths to about four figures of the lens's size.
        digit = 10.0 ** floor(log10(size / lens.mm_per_unit * 2e-4)) * lens.mm_per_unit
        self._grain = np.where(is_length, digit / sizes, 1e-12)
        need, most = (max(how([0.0, *each.needs]) for each in holds) for how in (sum, max))
        self._pull = 1 / max(_STEP, 2 * need / size) ** 2
        reach = np.where(
            [lens.surfaces[each.cell.surface].glass is not None for each in leads],
            max(_GLASS_REACH * size, most) + _MORE_IF_NAMED * most * (self._tiers == Tier.SPACING),
            max(_AIR_REACH * size, _REACH_OF_NEED * need),
        )
        reach = np.where(is_length, reach / sizes, _BEND + _BEND_OF_NEED * most / size)
        reaching = (np.eye(count) / reach * IMAGE)[is_length | (self._tiers != Tier.SPACING)]
        # An aperture is only ever opened.
        opening = -np.eye(count)[self._tiers == Tier.DIAMETER] * FIRM / 1e-3
        self._walls = (
            np.repeat([-IMAGE, 0.0], [2 * len(reaching), len(opening)]),
            np.vstack([reaching, -reaching, opening]),
        )

    def settle(self) -> bool:
        """Step until the preview meets its aims, and say whether it nearly does."""
        first = self.at
        if not self._converge(is_choosing=True, is_wary=True):
            # The change is large. So it is first made with everything free, and chosen from there.
            self.at = Point(self._holds, first.steps, np.ones_like(first.chosen), first.seen)
            self._near, self._sloped = first, np.ones_like(self._sloped)
            self._converge(is_choosing=False)
            best, self._near = self.at, self.at
            self._converge(is_choosing=True)
            if self.at.overrun > max(2 * best.overrun, _TOLERABLE):
                self.at = self._near = best
                self._pare()
        return self.at.overrun <= _TOLERABLE

    def _pare(self) -> None:
        """Hold the variables that do least, a share at a time, while the rest can make up for them."""
        for tier, rounds in _PARINGS.items():
            share = 0.5
            for _ in range(rounds if self.at.overrun <= _TOLERABLE else 0):
                good = self.at
                plan = Plan(self._forecast(good), good.chosen, good.steps)
                if not (count := round(share * (good.chosen & (self._tiers == tier)).sum())):
                    break
                for _ in range(count):
                    plan = plan.toggling(int(np.where(self._tiers == tier, plan.losses(), np.inf).argmin()))
                if plan.overrun <= _TOLERABLE:
                    self.at = self._near = self._try(good, plan.steps, plan.chosen)[0]
                    if np.isfinite(self.at.overrun):
                        self._converge(is_choosing=False)
                if self.at is good or self.at.overrun > _TOLERABLE:
                    self.at, share = good, share / 2
                self._near = self.at

    def _converge(self, is_choosing: bool, is_wary: bool = False) -> bool:
        """Return False if one that `is_wary` has found the forecast to be far out."""
        self._damping = 0.0
        for number in range(_MOST_PASSES):
            if self._cancel.is_set():
                raise stopped()
            if not is_choosing and self.at.overrun < 1:
                break
            was, plan = self.at, self._plan(is_choosing, number >= _MOST_RETHINKS)
            tried, foreseen, error = self._try(was, plan.steps, plan.chosen)
            if error > _ASTRAY and is_wary:
                return False
            if error > _FORESEEN:
                tried = self._safely(plan, tried)
                share = 0.5 if plan.overrun > _HOPELESS else 0.9
                is_stalled = (tried.chosen == was.chosen).all() and tried.overrun > share * was.overrun
                self.at = self._near = tried
                if not is_stalled:
                    continue
                foreseen = tried.excess
            self.at = tried
            is_passed = list(map(Holds.settle, self._holds, tried.seen, foreseen))
            if not any(is_passed) and (
                error <= _MET or error > _FORESEEN or (tried.steps == was.steps).all()
            ):
                break
        return True

    def _plan(self, is_choosing: bool, do_choices_stand: bool) -> Plan:
        chosen = self.at.chosen
        plan = Plan(self._forecast(self.at), chosen, self.at.steps).using(chosen)
        if not is_choosing or (plan.meets_aims and 0 < chosen.sum() < chosen.size):
            return plan
        if not self._sloped.all() and not plan.using(self._sloped).meets_aims:
            self._sloped = np.ones_like(self._sloped)
            return self._plan(is_choosing, do_choices_stand)
        # A further radius may spare some glass. Later on all choices stand, so that this ends.
        kept = chosen & ((self._tiers >= Tier.RADIUS) | do_choices_stand)
        kept &= do_choices_stand or not chosen.all()
        return fewest_steps(plan.using(kept), self._tiers, Tier.RADIUS, self._favour)

    def _try(self, point: Point, steps: Array, chosen: Chosen) -> tuple[Point, list[Array], float]:
        """Return the new point, its excesses as foreseen from `point`, and the most that one is worse."""
        foreseen = [
            slopes.foreseen(seen, steps - point.steps)
            for slopes, seen in zip(self._near.slopes(self._sloped), point.seen, strict=True)
        ]
        steps = np.where(self._tiers == Tier.DIAMETER, np.maximum(steps, 0), steps)
        steps = np.round(steps / self._grain) * self._grain
        seen = [each.preview.read(steps[None, each.preview.variables.places]) for each in self._holds]
        tried = Point(self._holds, steps, chosen, seen)
        errors = np.maximum(np.concatenate(tried.excess), 0) - np.maximum(np.concatenate(foreseen), 0)
        return tried, foreseen, float(np.nan_to_num(errors.max(), nan=np.inf))

    def _safely(self, plan: Plan, tried: Point) -> Point:
        """Correct a step for its own error, and shorten it until it does some good."""
        was = self.at
        # To hold a variable again may well make things worse at first.
        bar = np.inf if (was.chosen & ~plan.chosen).any() else was.overrun
        for _ in range(_MOST_TRIES):
            if np.isfinite(tried.overrun):
                corrected = (
                    self._forecast(tried).damped(tried.steps, self._damping).best(tried.steps, plan.chosen)
                )
                tried = min(tried, self._try(tried, corrected, plan.chosen)[0], key=lambda each: each.overrun)
            if tried.overrun < bar:
                self._damping /= 4
                return tried
            move = float(np.sum((tried.steps - was.steps) ** 2))
            self._damping = max(8 * self._damping, 0.1 * min(was.overrun, 1e4) / max(move, 1e-12), self._pull)
            shorter = plan.forecast.damped(was.steps, self._damping).best(was.steps, plan.chosen)
            tried = self._try(
                was, shorter if np.isfinite(tried.overrun) else (tried.steps + was.steps) / 2, plan.chosen
            )[0]
        return was

    def _forecast(self, point: Point) -> Forecast:
        forecast = forecast_of(self._near.slopes(self._sloped), point.seen, point.steps)
        return forecast.damped(np.zeros_like(point.steps), self._pull).walled(*self._walls)

    def _favour(self, chosen: Chosen) -> Array:
        """Favour the faces and the thickness of each element that the `chosen` variables change."""
        surfaces, faces = self._start.audit.lens.surfaces, set[int]()
        for at in np.flatnonzero(chosen).tolist():
            column, number, _ = self._variables[at].changes[0].cell
            if surfaces[number].glass:
                faces |= {number, number + 1}
            if column != "thickness" and surfaces[number - 1].glass:
                faces |= {number - 1, number}
        leads = (each.changes[0].cell for each in self._variables)
        is_near = [
            each.surface in faces and (each.column != "thickness" or each.surface + 1 in faces)
            for each in leads
        ]
        return np.where(is_near, _FAVOUR, 1.0)

    def state(self) -> State:
        return self._state(self.at.steps)

    def spared(self) -> State | None:
        """Return the lens with each glass that has hardly changed left as it was, if there is any."""
        steps = self.at.steps
        is_slight = (self._tiers == Tier.GLASS) & (abs(steps) <= _SLIGHT * self._grain)
        return self._state(steps * ~is_slight) if steps[is_slight].any() else None

    def _state(self, steps: Array) -> State:
        start = self._start
        if not steps.any():
            return start
        results = [
            each.preview.variables.variants(steps[None, each.preview.variables.places])
            for each in self._holds
        ]
        sizes = [each.config.sizes for each in self._holds]
        return start.with_edits(edits_for(start.design.prescription, sizes, results))
