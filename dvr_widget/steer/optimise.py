"""Re-optimising a lens file in rounds. Each round is written out, read back and measured afresh."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dvr_widget.checks.clearance import Audit, audit
from dvr_widget.checks.performance import Beam, Performance, find_beam, measure_performance
from dvr_widget.checks.targets import NAMES, TOLERANCE, Target, written
from dvr_widget.lens.family import Family, why_no_family
from dvr_widget.lens.source import LensFile
from dvr_widget.lens.zmx import build_lens
from dvr_widget.lens.zmx_patch import Patch
from dvr_widget.steer.bounds import Bound, Gauge, floors, guards
from dvr_widget.steer.merit import Emphasis, Merit
from dvr_widget.steer.sizes import Sizes
from dvr_widget.steer.variables import Freedom, Variable, cannot_optimise, check_solves, choose_variables
from dvr_widget.wording import count, numbered

# Past these a loss is material: the worst spot's growth, and the light that a field loses.
SPOT_ALLOWANCE, LIGHT_ALLOWANCE = 0.05, 0.02
_LEAST_SPOT_GROWTH = 1e-6
_MOST_ROUNDS = 6
# The share of its floor by which a space that is left alone may get thinner still.
_SLIP = 0.02


@dataclass(frozen=True)
class State:
    """A lens file, and what the ordinary reader, audit and tracer make of it."""

    file: LensFile
    audit: Audit

    @cached_property
    def beam(self) -> Beam | str:
        return find_beam(self.audit.lens)

    @cached_property
    def performance(self) -> Performance:
        return measure_performance(self.audit.lens, self.beam)

    def becoming(self, data: bytes) -> "State":
        file = replace(self.file, data=data, path=None)
        return State(
            file, audit(file.lens(self.audit.lens.config), self.audit.clearance.limits, self.audit.rules)
        )


def costs(before: Performance, after: Performance, targets: Sequence[Target]) -> list[str]:
    """Name, with numbers, each stated target that suffers and each material loss."""
    found = []
    for target in targets:
        was, now = target.miss(before), target.miss(after)
        # A target that was already missed suffers only if it is missed by more.
        slack = TOLERANCE * abs(target.value) if was else 0.0
        if was is not None and (now is None or now > was + slack):
            old, new = (written(target.quantity, getattr(p, target.quantity)) for p in (before, after))
            found.append(f"{NAMES[target.quantity]} goes from {old} to {new}, against the target {target}")
    stated = {target.quantity for target in targets}
    if before.efl and "efl" not in stated and not abs((after.efl or 0.0) / before.efl - 1) <= TOLERANCE:
        found.append(f"focal length goes from {written('efl', before.efl)} to {written('efl', after.efl)}")
    is_spot_met = any(
        t.quantity == "rms_spot" and t.source == "designer" and t.miss(after) == 0 for t in targets
    )
    if before.rms_spot is not None and not is_spot_met and "RMS spot" not in "".join(found):
        limit = before.rms_spot * (1 + SPOT_ALLOWANCE) + _LEAST_SPOT_GROWTH
        if after.rms_spot is None or after.rms_spot > limit:
            found.append(
                f"RMS spot goes from {written('rms_spot', before.rms_spot)} "
                f"to {written('rms_spot', after.rms_spot)}"
            )
    for field, (was, now) in enumerate(
        zip(before.light, after.light or [0.0] * len(before.light), strict=True), 1
    ):
        if now < was * (1 - LIGHT_ALLOWANCE):
            found.append(f"field {field} passes {now:.1%} of its pupil, where it passed {was:.1%}")
    return found


class Optimiser:
    """One lens made ready for any number of runs. It refuses a lens that it could not treat faithfully."""

    def __init__(self, start: State, targets: Sequence[Target], cancel: threading.Event) -> None:
        lens, zmx = start.audit.lens, start.file.records
        if lens.n_configs > 1:
            raise cannot_optimise(
                f"it has {count(lens.n_configs, 'configuration')}, "
                "and a change to one would go unchecked in the others"
            )
        beam = why_no_family(lens) or start.beam
        if isinstance(beam, str):
            raise cannot_optimise(beam)
        check_solves(zmx)
        self.start, self.targets, self._cancel = start, targets, cancel
        self._sizes, self._guards = Sizes(zmx, beam), guards(zmx, start.audit)
        self._held = self._held_targets()

    def _held_targets(self) -> list[Target]:
        """A merit row that the saved lens misses is a compromise already made, so it only gets no worse."""
        before, held = self.start.performance, []
        for target in self.targets:
            now = getattr(before, target.quantity)
            if now is not None:
                is_settled = target.source == "merit function" and target.miss(before)
                held.append(target.model_copy(update={"value": now}) if is_settled else target)
        if before.efl and not any(t.quantity == "efl" and (t.sign == "=" or t.miss(before)) for t in held):
            held.append(Target(quantity="efl", sign="=", value=before.efl, source="designer"))
        return held

    def variables(self, bounds: Sequence[Bound]) -> tuple[list[Variable], bool]:
        moved = {bound.first for bound in bounds if bound.last > bound.first}
        return choose_variables(self.start.file.records, self.start.audit, moved)

    def describe(self, bounds: Sequence[Bound]) -> str:
        variables, is_flagged = self.variables(bounds)
        kinds = dict.fromkeys(variable.kind for variable in variables)
        parts = "; ".join(
            f"{'aspheric terms' if kind == 'term' else kind} of "
            f"{numbered('surface', dict.fromkeys(v.surface for v in variables if v.kind == kind))}"
            for kind in kinds
        )
        if is_flagged:
            return f"The file's own variables were used: {parts}."
        return f"The file flags no variable, so these were freed: {parts}."

    def run(
        self,
        bounds: Sequence[Bound],
        left_alone: Collection[tuple[int, int]] = (),
        progress: Callable[[int], None] = lambda _: None,
        least_rounds: int = 1,
        freed_by: Sequence[Bound] = (),
    ) -> tuple[State, int]:
        """Return the best lens found with the floors, the targets and `bounds`, and the rounds that it took.

        Spaces `left_alone` stay under their floors.
        `freed_by` are bounds whose variables are wanted, but not their pull.
        """
        variables, is_flagged = self.variables([*bounds, *freed_by])
        everything = [*bounds, *floors(self.start.audit, left_alone), *self._guards]
        state, emphasis, rounds = self.start, Emphasis(), 0
        tried: list[tuple[tuple[int, int, float], State]] = []
        while rounds < _MOST_ROUNDS and isinstance(beam := state.beam, Beam):
            progress(rounds := rounds + 1)
            freedom = Freedom(state.file.records, state.audit, beam.launcher, variables)
            merit = Merit(
                freedom, beam, state.performance, self._sizes, everything, self._held, emphasis, is_flagged
            )
            step = merit.minimise(self._cancel)
            if step is None:
                break
            state = self._written(freedom.family(step[:, None]))
            broken = self._broken(state, bounds, left_alone)
            lost = len(costs(self.start.performance, state.performance, self.targets))
            tried.append(((broken, lost, state.performance.rms_spot or np.inf), state))
            missed = any(t.miss(state.performance) for t in self._held if t.source == "designer")
            if not (broken or lost or missed) and rounds >= least_rounds:
                break
            emphasis = Emphasis(
                emphasis.bounds * (2.5 if broken else 1.5 if lost else 1),
                emphasis.spots * (1.5 if lost or missed else 1),
            )
        if not tried:
            raise cannot_optimise("rays fail in it as soon as its solves are worked out")
        return min(tried, key=lambda each: each[0])[1], rounds

    def _broken(self, state: State, bounds: Sequence[Bound], left_alone: Collection[tuple[int, int]]) -> int:
        found = Gauge(bounds).read(Family.of(state.audit.lens))[:, 0]
        unmet = sum(not bound.holds(value) for bound, value in zip(bounds, found, strict=True))
        was, now = ({v.surfaces: v for v in each.audit.clearance.violations} for each in (self.start, state))
        unmet += sum(now[s].value < was[s].value - _SLIP * was[s].floor for s in left_alone if s in now)
        return unmet + len(faults(self.start.audit, state.audit, left_alone))

    def _written(self, family: Family) -> State:
        """Patch the first file, so that no round's rounding or resizing piles up on another's."""
        file, scale = self.start.file, family.lens.mm_per_unit
        patch, was = Patch(file.data, file.records), Family.of(self.start.audit.lens)
        for keyword, old, new, unit in (
            ("CURV", was.curvature, family.curvature, 1 / scale),
            ("DISZ", was.thickness, family.thickness, scale),
            ("CONI", was.conic, family.conic, 1.0),
        ):
            for number in np.flatnonzero(~np.isclose(old, new, rtol=1e-12, atol=0)):
                patch.set_cell(int(number), keyword, float(new[number, 0]) / unit)
        for surface, terms in family.terms.items():
            for parameter, value in enumerate(terms[:, 0], 1):
                patch.set_parameter(surface, parameter, float(value) / scale)
        self._sizes.write(patch, build_lens(replace(file, data=patch.to_bytes()).records, shelf=file.shelf))
        return self.start.becoming(patch.to_bytes())


def faults(
    before: Audit, after: Audit, left_alone: Collection[tuple[int, int]] = ()
) -> list[tuple[int, int]]:
    """Return the spaces that are under a floor, or that can no longer be shown to be above it."""
    was = {space.surfaces: space for space in before.clearance.spaces}
    now = {space.surfaces: space for space in after.clearance.spaces}
    return [
        surfaces
        for surfaces, old in was.items()
        if surfaces not in left_alone
        and (
            (new := now.get(surfaces)) is None
            or new.kind != old.kind
            or new.verdict == "under_floor"
            or (new.verdict == "unmeasured" and old.verdict != "unmeasured")
        )
    ]
