"""The part of each field's pupil that the apertures let through, and rays that sample it."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import NDArray

from dvr_widget.lens.model import Lens
from dvr_widget.lens.shapes import Array
from dvr_widget.rays.aiming import Launcher
from dvr_widget.rays.apertures import passes
from dvr_widget.rays.pupil_map import map_of, ray_by_ray

# Arms in half a turn. A clipped pupil has corners, and the worst rays are in them.
_HALF_TURN, _HALF_TURN_CLIPPED = 16, 96
# Rays that fall on a blocked ring are simply dropped, so it takes many to find its edges.
RINGS_PAST_A_RING = 200
_GRID = 21
# Each arm is scanned at so many points. Its edge is then narrowed down, with so many between two of them.
_SCAN, _NARROWINGS, _BETWEEN = 11, 3, 4


@dataclass(frozen=True)
class Pupil:
    """Each field's open pupil, as distances `[field, angle]` from its `centre[axis, field]`.

    Angles run from +y. Where the lens and its fields are symmetric in x they cover only that half.
    A field that no light reaches has no area. Where a ring is blocked between those two edges, `unblocked` is
    the share of each field's area that it leaves.
    """

    centre: Array
    angles: Array
    inner: Array
    outer: Array
    is_aimed: bool
    unblocked: Array | None = None

    @property
    def is_half(self) -> bool:
        return bool(self.angles[-1] < 4)

    @property
    def is_whole(self) -> bool:
        return bool((self.light > 0.99).all())

    @property
    def light(self) -> Array:
        """The share of each field's pupil that gets through."""
        share: Array = np.trapezoid(self.outer**2 - self.inner**2, self.angles) / self.angles[-1]
        return share if self.unblocked is None else share * self.unblocked

    @property
    def rim(self) -> Array:
        """Points `[axis, field, angle]` on the edge; NaN for a dark field."""
        outer = np.where(self.light[:, None] > 0, self.outer, np.nan)
        return _points(self.centre, self.angles, outer[:, :, None])

    def outline(self, field: int) -> Array:
        """Return the edge of one field's pupil as a closed polygon, `[axis, corner]`."""
        around = np.linspace(0, 2 * np.pi, 2 * _HALF_TURN_CLIPPED + 1)
        folded = np.minimum(around, 2 * np.pi - around) if self.is_half else around
        radii = np.interp(folded, self.angles, self.outer[field])
        corners: Array = self.centre[:, field, None] + radii * np.array([np.sin(around), np.cos(around)])
        return corners

    def sample(self, rings: int, arms: int) -> tuple[Array, Array]:
        """Return Gaussian-quadrature points `[axis, field, ray]`, and weights that sum to 1 if lit."""
        arms *= 1 if self.is_half else 2
        # Arms split the open area evenly, so that they crowd towards the far ends of a slit.
        open_ = self.outer**2 - self.inner**2
        swept = np.cumsum(np.pad(open_[:, 1:] + open_[:, :-1], ((0, 0), (1, 0))), axis=1)
        angles = np.array(
            [np.interp((np.arange(arms) + 0.5) / arms * row[-1], row, self.angles) for row in swept]
        )
        inner, outer = (
            np.array([np.interp(at, self.angles, row) for at, row in zip(angles, edge, strict=True)])[
                :, :, None
            ]
            ** 2
            for edge in (self.inner, self.outer)
        )
        nodes, shares = _legendre(rings)
        weights = np.outer(np.sign(self.light), np.tile(shares / 2 / arms, arms))
        return _points(self.centre, angles, np.sqrt(inner + (outer - inner) * (nodes + 1) / 2)), weights


_legendre = cache(leggauss)


def _points(centre: Array, angles: Array, radii: Array) -> Array:
    way = np.array([np.sin(angles), np.cos(angles)]).reshape(2, -1, angles.shape[-1], 1)
    return np.reshape(centre[:, :, None, None] + way * radii, (2, len(radii), -1))


def launch(launcher: Launcher, points: Array) -> Array:
    """Aim rays at pupil points; one that cannot be aimed is NaN."""
    return map_of(launcher).launch(points)


def find_pupil(lens: Lens) -> tuple[Launcher, Pupil] | None:
    """Return None where no ray can be launched at all."""
    launcher = Launcher.of(lens)
    if launcher is None or any(launcher.tracer.indices(wave) is None for wave in lens.wavelengths):
        return None
    pupil = _find(launcher)
    if not launcher.aimed and not pupil.light.all():
        # A wide field misses the paraxial pupil altogether, and converted files leave aiming off.
        aimed = Launcher(launcher.model, launcher.beam, aimed=True)
        if np.count_nonzero((other := _find(aimed)).light) > np.count_nonzero(pupil.light):
            return aimed, other
    return launcher, pupil


def clipping(lens: Lens) -> Lens:
    """Return the lens with only the sizes that can stop a ray: an automatic one follows the rays."""
    sizes = (s if s.is_fixed else replace(s, semi_diameter=None) for s in lens.surfaces)
    return replace(lens, surfaces=tuple(sizes))


def _find(launcher: Launcher) -> Pupil:
    pupil, lens = _edges(launcher), launcher.lens
    if not any(surface.opening and surface.opening.ring for surface in lens.surfaces):
        return pupil
    points, weights = pupil.sample(RINGS_PAST_A_RING, _HALF_TURN)
    clear = passes(clipping(lens), launcher.trace(launch(launcher, points)).path)[-1]
    return replace(pupil, unblocked=(weights * clear.reshape(weights.shape)).sum(1))


def _edges(launcher: Launcher) -> Pupil:
    lens, count = launcher.lens, len(launcher.lens.fields)
    solid = clipping(lens)
    is_half = launcher.is_symmetric
    turns = 1 if is_half else 2
    angles = np.linspace(0, np.pi * turns, _HALF_TURN * turns + 1)

    def clear(points: Array) -> NDArray[np.bool_]:
        return map_of(launcher).pass_through(solid, *ray_by_ray(np.arange(count), points)).reshape(count, -1)

    steps = np.linspace(-1, 1, _GRID)
    grid = np.array(np.meshgrid([0.0, 0.3, 0.6] if is_half else steps, steps)).reshape(2, -1)
    grid = grid[:, np.hypot(*grid) <= 1]
    # A few more rays cost far less than another trace, so the rim goes with the grid.
    through, at_the_rim = np.split(
        clear(np.hstack([grid, [np.sin(angles), np.cos(angles)]])), [grid.shape[1]], 1
    )
    if at_the_rim.all() and through[:, np.hypot(*grid).argmin()].all():
        whole = np.ones((count, len(angles)))
        return Pupil(np.zeros((2, count)), angles, 0 * whole, whole, launcher.aimed)

    angles = np.linspace(0, np.pi * turns, _HALF_TURN_CLIPPED * turns + 1)
    centre = 0.999 * (grid @ through.T) / np.maximum(through.sum(1), 1)
    centre[0] *= not is_half
    along = centre.T @ np.array([np.sin(angles), np.cos(angles)])
    reach = np.sqrt(along**2 + 1 - (centre**2).sum(0)[:, None]) - along

    def edge(is_outer: bool) -> Array:
        """Close in on the farthest, or the nearest, open point of each arm."""
        start, step = (reach, -reach / (_SCAN - 1)) if is_outer else (0 * reach, reach / (_SCAN - 1))
        radii = np.clip(start[:, :, None] + step[:, :, None] * np.arange(_SCAN), 0, None)
        is_open = clear(_points(centre, angles, radii)).reshape(radii.shape)
        found: Array = np.where(is_open.any(2), start + step * is_open.argmax(2), 0.0)
        # On these arms the edge lies between the open point that was found and the blocked one before it.
        fields, arms = np.nonzero(is_open.argmax(2))
        step, way = step[fields, arms], np.array([np.sin(angles[arms]), np.cos(angles[arms])])
        for _ in range(_NARROWINGS if fields.size else 0):
            step = step / (_BETWEEN + 1)
            back = np.arange(1, _BETWEEN + 1)
            radii = found[fields, arms, None] - step[:, None] * back
            points = (centre[:, fields, None] + way[:, :, None] * radii).reshape(2, -1)
            is_open = map_of(launcher).pass_through(solid, fields.repeat(_BETWEEN), points)
            found[fields, arms] -= step * (is_open.reshape(radii.shape) * back).max(1)
        return np.maximum(found, 0)

    outer = edge(True)
    is_holed = any(s.opening and s.opening.hole for s in lens.surfaces)
    return Pupil(
        centre, angles, np.minimum(edge(False), outer) if is_holed else 0 * outer, outer, launcher.aimed
    )
