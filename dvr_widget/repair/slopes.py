"""How each hold changes with each variable, and the forecast that follows from that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dvr_widget.lens.shapes import Array
from dvr_widget.repair.forecast import Chosen, Forecast, Squares
from dvr_widget.repair.holds import Holds
from dvr_widget.repair.preview import Seen

_NUDGE = 1e-6


@dataclass(frozen=True)
class Slopes:
    """Those of one configuration: of its `values[hold, variable]`, and its `errors[blur, ray, variable]`."""

    holds: Holds
    values: Array
    errors: Array

    @classmethod
    def of(cls, holds: Holds, steps: Array, wanted: Chosen) -> "Slopes":
        """The slopes of the variables that are not `wanted` are left at zero."""
        own = np.array(holds.preview.variables.places, dtype=int)
        places = own[wanted[own]]
        # The first variant is the point itself, and each of the others nudges one variable.
        seen = holds.preview.read(steps[own] + _NUDGE * (np.append(-1, places)[:, None] == own))
        parts = []
        for found in (holds.values(seen), seen.errors.reshape(len(places) + 1, -1, seen.errors.shape[-1])):
            rates = np.moveaxis(found[1:] - found[0], 0, -1) / _NUDGE
            parts.append(np.zeros((*rates.shape[:-1], len(steps))))
            parts[-1][..., places] = np.where(np.isfinite(rates), rates, 0.0)
        return cls(holds, *parts)

    @cached_property
    def curves(self) -> Array:
        curves: Array = self.errors.transpose(0, 2, 1) @ self.errors
        return curves

    def carried(self, seen: Seen, move: Array) -> tuple[Array, Array]:
        """Return the values and the errors after a move from where they were `seen`."""
        errors = seen.errors.reshape(self.errors.shape[:2])
        return self.holds.values(seen)[0] + self.values @ move, errors + self.errors @ move

    def foreseen(self, seen: Seen, move: Array) -> Array:
        values, errors = self.carried(seen, move)
        excess: Array = (
            np.concatenate([values, np.linalg.norm(errors, axis=1)]) - self.holds.aims
        ) / self.holds.rooms
        return excess


def forecast_of(slopes: Sequence[Slopes], seen: Sequence[Seen], steps: Array) -> Forecast:
    """Join all configurations. The forecast is in steps from the first lens, and is exact at `steps`."""
    count = len(steps)
    constant, slope, curve = 0.0, np.zeros(count), np.zeros((count, count))
    excess, rates, aims, blurs = [], [], [], []
    for own, there in zip(slopes, seen, strict=True):
        holds = own.holds
        values, errors = own.carried(there, -steps)
        first_values, first_errors = own.carried(holds.start, 0 * steps)
        (scale, blur_scale), (aim, blur_aim), (pull, blur_pull) = (
            np.split(each, [holds.n_linear])
            for each in (holds.weights / holds.rooms, holds.aims, holds.drifts / holds.rooms**2 / len(slopes))
        )
        excess.append((values - aim) * scale)
        rates.append(own.values * scale[:, None])
        square = blur_scale**2
        leaning = (errors[:, None] @ own.errors)[:, 0]
        blurs.append(
            ((errors**2).sum(1) * square, leaning * square[:, None], own.curves * square[:, None, None])
        )
        aims.append(blur_aim * blur_scale)

        off, astray = values - first_values, errors - first_errors
        constant += pull @ off**2 + blur_pull @ (astray**2).sum(1)
        slope += (pull * off) @ own.values + blur_pull @ (astray[:, None] @ own.errors)[:, 0]
        curve += (own.values.T * pull) @ own.values + np.tensordot(blur_pull, own.curves, 1)
    return Forecast(
        Squares(np.array([constant]), slope[None], curve[None]),
        np.concatenate(excess),
        np.vstack(rates),
        Squares(*map(np.concatenate, zip(*blurs, strict=True))),
        np.concatenate(aims),
    )
