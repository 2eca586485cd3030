"""The least change that obeys a lever: spacings first, then glass thicknesses, then the fewest radii.

A linear forecast chooses what to change. A few rays check it, and the audit has the last word.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.checks.bounds import Bound
from dvr_widget.checks.measures import SYSTEM_MEASURES
from dvr_widget.checks.targets import Target
from dvr_widget.repair.changes import changes_of, needs_new_cam, remade_by
from dvr_widget.repair.config_variables import ConfigVariables
from dvr_widget.repair.costs import table, target_costs
from dvr_widget.repair.guards import with_rims_let_go
from dvr_widget.repair.holds import Holds
from dvr_widget.repair.repairer import NO_PLACES, Config, Places, Repairer, Result
from dvr_widget.repair.search import Search
from dvr_widget.repair.state import State
from dvr_widget.repair.variables import Variables

# A target on one of these is pursued. To improve the image is to design the lens again.
_CHASED = [name for name, measure in SYSTEM_MEASURES.items() if measure.needs != "real rays"]
_MOST_AUDITS = 4
# A loss of this many allowances is no small error of the preview, so nothing can be learnt from it.
_FAR_OFF = 8.0
# A rim that has used this share of its allowance has met its guard.
_PRESSED = 0.7
# A cost that grows by no more than this factor is the same cost.
_NO_WORSE = 1.05


class Faults(NamedTuple):
    """What is wrong with a result, the gravest first. `worst` is the greatest cost, in allowances."""

    n_broken: int
    n_lost: int
    worst: float
    is_close: bool


class LeastChange(Repairer):
    """It keeps each ray's error as it is, so it makes no field better at another's expense."""

    scope = "least"

    def run(
        self,
        bounds: Sequence[Bound],
        places: Places = NO_PLACES,
        progress: Callable[[int], None] = lambda _: None,
    ) -> Result:
        variables = self.variables(bounds, places)
        chased, settled = ([each.held(names) for each in self.configs] for names in (_CHASED, ()))
        attempt = partial(self._run, bounds, places, variables, progress=progress)
        least, faults = attempt(settled)
        if faults.worst and self._is_held_by_a_rim(least):
            # A thinner rim is a cost too, but it may be far less of one than a spoilt image.
            loose = [replace(c, guards=with_rims_let_go(c.start, c.guards)) for c in self.configs]
            least = min((least, faults), attempt(settled, configs=loose), key=lambda each: each[1])[0]
        if chased != settled:
            further, faults = attempt(chased)
            # Whatever the target spoils or has made anew, the lever would get the blame.
            if not any(faults[:-1]) and self._parts(further) <= self._parts(least):
                control = self.without_bounds(further, places, progress)
                if not any(row.is_cost for row in table(self.start, control, further.state)):
                    return further
        return least

    def _is_held_by_a_rim(self, run: Result) -> bool:
        rows = table(self.start, None, run.state)
        return any(row.measure == "rim_edge" and row.loss > _PRESSED for row in rows)

    def _parts(self, run: Result) -> set[object]:
        """Return what would have to be made anew: elements, and a zoom's cam."""
        changes = changes_of(self.start, run.state)
        return {*remade_by(changes), *["cam"] * needs_new_cam(changes, len(self.configs))}

    def without_bounds(self, run: Result, places: Places, progress: Callable[[int], None]) -> State:
        """With nothing to mend and no target to reach, the least change is none."""
        progress(1)
        if run.held == [each.held(()) for each in self.configs]:
            return self.start
        return self._run([], places.unmended, run.variables, run.held, progress)[0].state

    def _run(
        self,
        bounds: Sequence[Bound],
        places: Places,
        variables: Variables,
        held: Sequence[Sequence[Target]],
        progress: Callable[[int], None],
        configs: Sequence[Config] = (),
    ) -> tuple[Result, Faults]:
        start, first = self.start, self.start.design.prescription
        holds = [
            Holds(
                each,
                ConfigVariables(first, each.start, each.sizes.beam.launcher, variables),
                asked,
                places,
                own,
            )
            for each, asked, own in zip(
                configs or self.configs, self.spread(bounds, places), held, strict=True
            )
        ]

        def judged(state: State) -> tuple[Faults, list[Acceptance]]:
            rows = table(start, None, state)
            missed = sum(
                bool(target.miss(audit.performance))
                for audit, was, targets in zip(state.audits, start.audits, held, strict=True)
                for target in targets
                if target.miss(was.performance)
            )
            lost = missed + len(target_costs(start, state))
            worst = max((row.loss for row in rows if row.is_cost), default=0.0)
            is_close = any(each.is_close(rows) for each in holds)
            return Faults(self.n_broken(state, bounds, places), lost, worst, is_close), rows

        search, tried = Search(start, holds, variables.each, self.cancel), []
        for number in range(1, _MOST_AUDITS + 1):
            progress(number)
            is_hopeful = search.settle()
            faults, rows = judged(state := search.state())
            tried.append((faults, state, search.spared()))
            if not any(faults) or faults.worst > (_FAR_OFF if is_hopeful else 2 * (number < 3)):
                break
            for each, audit, seen in zip(holds, state.audits, search.at.seen, strict=True):
                each.learn(audit, rows, seen)
        faults, best, spared = min(tried, key=lambda each: each[0])
        # Nobody would make an element anew for a change that is less than its tolerance.
        if spared and (own := judged(spared)[0]) <= faults._replace(worst=faults.worst * _NO_WORSE):
            faults, best = own, spared
        return Result(best.read_back(), variables, held), faults
