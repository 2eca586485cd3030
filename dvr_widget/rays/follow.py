"""Solving many small systems at once, by following each from an easy case to the real one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dvr_widget.lens.shapes import Array

Rows = NDArray[np.intp]
Miss = Callable[[Array, Array, Rows], Array]

_NUDGE = 1e-7
# Newton's method squares the error, so these last steps leave next to none.
_SETTLED, _SETTLED_ON_THE_WAY = 1e-6, 3e-3
_NEWTON_STEPS = 8
_MOST_PASSES = 150


def follow(
    miss: Miss, start: Array, rate: Array, first_step: float, least_step: float
) -> tuple[Array, Array]:
    """Solve ``miss(x, s, rows) = 0`` for each column of x, taking s from 0 towards 1.

    Newton's method alone fails on a fisheye, or settles on a ray that goes round the lens. Small
    steps in s keep it on the branch that `start` lies on. The unknowns are of order 1, and `rate`
    is a guess at dx/ds. Returns x, and the s that each column reached.
    """
    size, count = start.shape
    good, rate = start.copy(), rate.copy()
    reached, step = np.zeros(count), np.full(count, first_step)
    x = good + rate * step
    tries, last_move = np.zeros(count, dtype=int), np.full(count, np.inf)
    nudges = np.hstack([np.zeros((size, 1)), _NUDGE * np.eye(size)])
    for _ in range(_MOST_PASSES):
        rows = np.flatnonzero((reached < 1) & (step >= least_step))
        if not rows.size:
            break
        goal = np.minimum(reached[rows] + step[rows], 1.0)
        probes = (x[:, None, rows] + nudges[:, :, None]).reshape(size, -1)
        misses = miss(probes, np.tile(goal, size + 1), np.tile(rows, size + 1)).reshape(size, size + 1, -1)
        change = _newton(misses)
        move = np.abs(change).max(axis=0)
        x[:, rows] += change
        tries[rows] += 1
        settled = move < np.where(goal < 1, _SETTLED_ON_THE_WAY, _SETTLED)
        lost = ~settled & (~(move < last_move[rows]) | (tries[rows] >= _NEWTON_STEPS))
        last_move[rows] = move

        done = rows[settled]
        rate[:, done] = (x[:, done] - good[:, done]) / (goal[settled] - reached[done])
        good[:, done], reached[done] = x[:, done], goal[settled]
        step[rows[lost]] = (goal[lost] - reached[rows[lost]]) / 2
        fresh = rows[settled | lost]
        ahead = np.minimum(step[fresh], 1 - reached[fresh])
        x[:, fresh] = good[:, fresh] + rate[:, fresh] * ahead
        tries[fresh], last_move[fresh] = 0, np.inf
    return good, reached


def _newton(misses: Array) -> Array:
    """Return each column's Newton step; NaN where a ray failed or the step has no solution."""
    with np.errstate(all="ignore"):
        if len(misses) == 2:
            # Nearly all the work has two unknowns, for which Cramer's rule is many times quicker.
            (x, y), ((a, b), (c, d)) = misses[:, 0], (misses[:, 1:] - misses[:, :1]) / _NUDGE
            determinant = a * d - b * c
            determinant[~(np.abs(determinant) > 1e-200)] = np.nan
            return np.array([(b * y - d * x) / determinant, (c * x - a * y) / determinant])
        slopes = ((misses[:, 1:] - misses[:, :1]) / _NUDGE).transpose(2, 0, 1)
        determinant = np.abs(np.linalg.det(slopes))
    usable = np.isfinite(determinant) & (determinant > 1e-200)
    change = np.full(misses[:, 0].shape, np.nan)
    change[:, usable] = -np.linalg.solve(slopes[usable], misses[:, 0, usable].T[:, :, None])[:, :, 0].T
    return change
