"""Rays at one surface: where they cross it, and how it turns them. A ray that fails becomes NaN."""

import numpy as np

from dvr_widget.lens.cells import Numbers
from dvr_widget.lens.model import Surface
from dvr_widget.lens.shapes import FLAT, Array, Revolved, Shape

Vector = tuple[Array, Array, Array]

_NEWTON_STEPS = 25
# What is left after a Newton step is about the square of that step.
_CONVERGED = 1e-9
# Past a fixed rim an asphere's terms mean nothing, and would throw the search off the face.
_PAST_RIM = 1.02


def _advance(at: Vector, way: Vector, distance: Array) -> Vector:
    return at[0] + distance * way[0], at[1] + distance * way[1], at[2] + distance * way[2]


def through_sphere(
    shape: Shape | None, at: Vector, way: Vector, ratio: Numbers
) -> tuple[Vector, Vector] | None:
    """Do what `meet` and `deflect` do, in fewer steps, for the commonest case; or else return None."""
    if not isinstance(shape, Revolved) or shape.terms or _is_conic(shape.conic):
        return None
    (x, y, z), (dx, dy, dz), c = at, way, shape.curvature
    offset = c * (x * x + y * y + z * z) - 2 * z
    closing = dz - c * (x * dx + y * dy + z * dz)
    square = closing * closing - c * offset
    # At a sphere this root is also the cosine of the angle of incidence.
    cosine = np.sqrt(square)
    distance = offset / (closing + cosine)
    x, y, z = x + distance * dx, y + distance * dy, z + distance * dz
    nz = 1 - c * z
    if np.count_nonzero(np.fmin(closing, nz) <= 0):
        return None
    push = np.sqrt(1 - ratio * ratio * (1 - square)) - ratio * cosine
    inward = push * c
    return (x, y, z), (ratio * dx - inward * x, ratio * dy - inward * y, ratio * dz + push * nz)


def meet(
    surface: Surface, shape: Shape | None, at: Vector, way: Vector, sense: Array | float
) -> tuple[Vector, Vector | None]:
    """Return where rays cross a surface that has this shape, and its unit normal there (None for a plane)."""
    if shape is None:
        raise ValueError(f"surface {surface.number} has no known shape")
    if shape == FLAT:
        return _advance(at, way, -at[2] / way[2]), None
    if not isinstance(shape, Revolved):
        return _search(shape, _advance(at, way, -at[2] / way[2]), way, np.inf)
    c, k = shape.curvature, shape.conic
    distance = _conic_distance(c, k, at, way, sense)
    if shape.terms:
        distance = np.where(np.isfinite(distance), distance, -at[2] / way[2])
        rim = (surface.semi_diameter or np.inf) * _PAST_RIM if surface.is_fixed else np.inf
        return _search(shape, _advance(at, way, distance), way, min(rim, shape.widest * (1 - 1e-9)))
    x, y, z = _advance(at, way, distance)
    nx, ny, nz = -c * x, -c * y, 1 - c * (1 + k) * z
    # The far half of a sphere, and the other sheet of a hyperboloid, are no part of the face.
    if np.count_nonzero(is_off := nz <= 0):
        x, y, nx, ny, nz = (np.where(is_off, np.nan, each) for each in (x, y, nx, ny, nz))
    if _is_conic(k):
        unit = 1 / np.sqrt(nx * nx + ny * ny + nz * nz)
        nx, ny, nz = nx * unit, ny * unit, nz * unit
    return (x, y, z), (nx, ny, nz)


def _is_conic(k: Array | float) -> bool:
    # Variants may each have a conic constant of their own.
    return isinstance(k, np.ndarray) or k != 0


def _conic_distance(c: float, k: float, at: Vector, way: Vector, sense: Array | float) -> Array:
    (x, y, z), (dx, dy, dz) = at, way
    stretched = (1 + k) * z if _is_conic(k) else z
    offset = c * (x * x + y * y + stretched * z) - 2 * z
    closing = dz - c * (x * dx + y * dy + stretched * dz)
    bend = c * (1 + k * dz * dz) if _is_conic(k) else c
    root = sense * np.sqrt(closing * closing - bend * offset)
    # The two forms are equal; each loses its digits where the other keeps them.
    return np.where(closing * root >= 0, offset / (closing + root), (closing - root) / bend)


def _search(shape: Shape, at: Vector, way: Vector, rim: float) -> tuple[Vector, Vector]:
    """Find the crossing by Newton's method. Past `rim` the face goes on along its tangent."""
    for _ in range(_NEWTON_STEPS):
        x, y, z = at
        if isinstance(shape, Revolved):
            r = np.sqrt(x * x + y * y)
            inside = np.minimum(r, rim)
            sag, slope = shape.profile(inside)
            sag = sag + slope * (r - inside)
            slope = slope / np.maximum(r, 1e-300)
            slope_x, slope_y = slope * x, slope * y
        else:
            sag, slope_x, slope_y = shape.relief(x, y)
        step = (sag - z) / (way[2] - slope_x * way[0] - slope_y * way[1])
        at = _advance(at, way, step)
        unsettled = np.abs(step) > _CONVERGED
        if not np.count_nonzero(unsettled):
            break
    found = np.where(unsettled, np.nan, 1.0)
    if isinstance(shape, Revolved) and np.isfinite(shape.widest):
        found = np.where(at[0] * at[0] + at[1] * at[1] > shape.widest**2, np.nan, found)
    unit = found / np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
    return (at[0] * found, at[1] * found, at[2]), (-slope_x * unit, -slope_y * unit, unit)


def roughened(
    surface: Surface, shape: Shape, error: Numbers, at: Vector, way: Vector
) -> tuple[Vector, Vector]:
    """Move rays onto a face whose rim is off by `error`, half of it spherical and half astigmatic.

    That face is less than a wavelength away, so one Newton step finds it.
    """
    half, square = error / 2, (surface.semi_diameter or np.nan) ** 2
    x, y, _ = at
    zone = (x * x + y * y) / square
    _, slope_x, slope_y = shape.relief(x, y)
    step = half * (zone * zone + y * y / square) / (way[2] - slope_x * way[0] - slope_y * way[1])
    x, y, z = _advance(at, way, step)
    _, slope_x, slope_y = shape.relief(x, y)
    slope_x, slope_y = slope_x + half * 4 * zone * x / square, slope_y + half * (4 * zone + 2) * y / square
    unit = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
    return (x, y, z), (-slope_x * unit, -slope_y * unit, unit)


def deflect(
    surface: Surface,
    at: Vector,
    way: Vector,
    normal: Vector | None,
    before: Array | float,
    after: Array | float,
    wavelength: Array | float,
) -> Vector:
    """Return the rays' directions after the surface. Indices may differ from ray to ray."""
    dx, dy, dz = way
    if surface.focal_length:
        sense = np.sign(dz)
        slope_x = (before * dx / dz - at[0] / surface.focal_length * sense) / after
        slope_y = (before * dy / dz - at[1] / surface.focal_length * sense) / after
        dz = sense / np.sqrt(1 + slope_x * slope_x + slope_y * slope_y)
        return slope_x * dz, slope_y * dz, dz
    is_same = before is after if isinstance(before, np.ndarray) else before == after
    if is_same and not surface.is_mirror and not surface.grating:
        return way
    nx, ny, nz = normal or (np.zeros_like(dx), np.zeros_like(dx), np.ones_like(dx))
    ratio = before / after
    incidence = dx * nx + dy * ny + dz * nz
    sense = np.copysign(1.0, -incidence if surface.is_mirror else incidence)
    dx, dy, dz, along = ratio * dx, ratio * dy, ratio * dz, ratio * incidence
    length_squared: Array | float = ratio * ratio
    if surface.grating:
        # The rulings are evenly spaced in y, so they add a fixed step to the ray in that direction.
        step = surface.grating * wavelength / after * np.copysign(1.0, incidence)
        dy, along = dy + step, along + step * ny
        length_squared = dx * dx + dy * dy + dz * dz
    push = sense * np.sqrt(1 - length_squared + along * along) - along
    return dx + push * nx, dy + push * ny, dz + push * nz
