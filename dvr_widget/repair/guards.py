"""What a repair must keep to besides its lever: the floors, the ceilings, and the file's own bounds."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from math import asin, copysign, radians, tan

import numpy as np

from dvr_widget.checks.allowances import least_rim_edge
from dvr_widget.checks.bounds import Bound, measured, merit_bounds
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.limits import ROUNDING
from dvr_widget.checks.measures import CENTRE, EDGE, LEAST, PROPORTION, SLOPE, STEEPEST
from dvr_widget.checks.shoulders import SHOULDER, shoulders
from dvr_widget.checks.spaces import has_virtual_image
from dvr_widget.lens.shapes import FLAT, Array
from dvr_widget.rays.variants import Variants

# The file's bounds are soft too, so a miss smaller than this share of one is no cost.
_GRACE = 0.02
# A space that stays under its floor may get this many mm thinner still.
LEAST_SLIP = 0.001
# A rim may lose this share of what it could lose at no cost.
_RIM_SHARE = 0.8


def _at_smaller_rim(variants: Variants, first: list[int], last: list[int]) -> Array:
    heights, vertices = np.minimum(variants.rims[first], variants.rims[last]), variants.vertices
    across = vertices[last] - vertices[first] + variants.sags(last, heights) - variants.sags(first, heights)
    edge: Array = across * np.array(variants.lens.directions)[first, None, None]
    return edge


# This is what an edge floor is held against.
SHARED_EDGE = replace(LEAST, name="shared_edge", words="edge", compute=_at_smaller_rim)
# No audit tightens a guard on this, as it would one on the edge.
_LAST_RIM = replace(EDGE, name="last_rim")


def aim_with(audit: Audit, floor: float, margin: float) -> float:
    """Return what a repair aims at with that share of the shop's margin."""
    full = audit.clearance.limits.aim(floor)
    return full - (1 - margin) * (full - max(floor, 0.0))


def floors(
    audit: Audit,
    left_alone: Collection[tuple[int, ...]],
    to_the_floor: Collection[tuple[int, ...]] = (),
    margin: float = 1.0,
) -> list[Bound]:
    """Take each part of a space that is under its floor past it by the margin, and let no other lose its own.

    A space that is `left_alone` only gets no thinner. One that is taken `to_the_floor` needs no margin,
    and any other gets the share of the shop's that `margin` says.
    """
    bounds, lens = [], audit.lens
    for space in audit.clearance.spaces:
        if space.least is None or space.floor is None or space.center is None:
            continue
        at_edge = space.floor if space.edge_floor is None else space.edge_floor
        parts = [(CENTRE, space.center, space.floor)]
        parts += [] if space.edge is None else [(SHARED_EDGE, space.edge, at_edge)]
        shapes = [lens.surfaces[face].revolved or FLAT for face in space.surfaces]
        # Only between aspheres can the thinnest place lie between the axis and the rim.
        if space.edge is None or any(shape.terms or shape.conic for shape in shapes):
            parts.append((LEAST, space.least, min(space.floor, at_edge)))
        for measure, now, floor in parts:
            aim = floor if space.surfaces in to_the_floor else aim_with(audit, floor, margin)
            if now >= floor - ROUNDING:
                aim = min(now, aim)
            elif space.surfaces in left_alone:
                aim = now - LEAST_SLIP / 2
            sign = lens.directions[space.surfaces[0]] if measure is CENTRE else 1
            bounds.append(Bound(measure, *space.surfaces, sign > 0, sign * aim))
    return bounds


def guards(audit: Audit) -> list[Bound]:
    """Keep a repair from making new faults. A guard that is already broken only gets no worse."""
    wanted = [*_shop_guards(audit), *_rims(audit), *_shoulders(audit), *_declared(audit)]
    return [
        bound if bound.holds(now) else replace(bound, value=now)
        for bound, now in zip(wanted, measured(wanted, audit.lens), strict=True)
        if np.isfinite(now)
    ]


def with_rims_let_go(audit: Audit, standing: Iterable[Bound]) -> list[Bound]:
    """Let each rim thin as far as its floor, though that is a cost."""
    least = {
        bound: replace(bound, measure=_LAST_RIM, value=copysign(min(floor, abs(bound.value)), bound.value))
        for bound in _rims(audit)
        if (floor := getattr(audit.space((bound.first, bound.last)), "edge_floor", None))
    }
    return [least.get(each, each) for each in standing]


def overstepped(before: Audit, after: Audit, only_ceilings: bool = False) -> Iterator[str]:
    """Name each ceiling, and each bound of the merit function, that a change has broken or broken further."""
    own = list(ceilings(before))
    bounds = own if only_ceilings else list(dict.fromkeys(_declared(before)))
    for bound, was, now in zip(
        bounds, measured(bounds, before.lens), measured(bounds, after.lens), strict=True
    ):
        allowed = bound.value if bound.holds(was) else was
        grace = _GRACE * max(abs(allowed), abs(was)) * (bound not in own or not bound.holds(was)) + 1e-6
        if (allowed - now if bound.at_least else now - allowed) > grace:
            written = bound.measure.unit.written
            limit = f"{'>=' if bound.at_least else '<='} {written(bound.value)}"
            yield f"{bound} goes from {written(was)} to {written(now)}, against the bound {limit}"


def _declared(audit: Audit) -> Iterator[Bound]:
    yield from merit_bounds(audit.lens)
    yield from ceilings(audit)


def ceilings(audit: Audit) -> Iterator[Bound]:
    """Yield the designer's own."""
    for space in audit.clearance.spaces:
        if space.ceiling and space.ceiling.source == "designer":
            sign = audit.lens.directions[space.surfaces[0]]
            yield Bound(CENTRE, *space.surfaces, sign < 0, sign * space.ceiling.limit)


def _rims(audit: Audit) -> Iterator[Bound]:
    """A knife edge must not move out to the real rim, which is that of an element's wider face."""
    for space in audit.clearance.spaces:
        if space.role == "element" and space.edge_own is not None and space.edge_floor is not None:
            sign, spare = audit.lens.directions[space.surfaces[0]], space.edge_own
            spare -= least_rim_edge(space.edge_own, space.edge_floor)
            yield Bound(EDGE, *space.surfaces, sign > 0, sign * (space.edge_own - _RIM_SHARE * spare))


def _shoulders(audit: Audit) -> Iterator[Bound]:
    """Where a gap's two elements end at its edge, the edge floor holds them apart already."""
    for place, room in shoulders(audit).items():
        if abs(room - (getattr(audit.space(place), "edge", None) or 0.0)) > ROUNDING:
            yield Bound(SHOULDER, *place, True, 0.0)


def _shop_guards(audit: Audit) -> Iterator[Bound]:
    lens, rules = audit.lens, audit.rules
    sine = min(0.5 / max(rules.min_steepness, 1e-9), 0.95)
    for space in audit.clearance.spaces:
        (first, last), sign = space.surfaces, lens.directions[space.surfaces[0]]
        if space.kind == "cement":
            continue
        if (shape := lens.surfaces[first].revolved) and (shape.terms or shape.conic):
            yield Bound(
                STEEPEST,
                first,
                first,
                False,
                tan(radians(rules.max_slope) if rules.max_slope else asin(sine)),
            )
        yield Bound(SLOPE, first, first, False, sine)
        if space.role == "element":
            yield Bound(PROPORTION, first, last, sign > 0, sign / rules.max_aspect)
    for row in range(1, lens.faces[-1] if has_virtual_image(lens) else lens.image):
        # The iris must not end up inside glass, nor a dummy behind the face that follows it.
        if not (lens.is_face(row) and lens.is_face(row + 1)) or lens.is_folded:
            is_iris = lens.stop in (row, row + 1)
            yield (
                Bound(LEAST, row, row + 1, True, 0.0)
                if is_iris
                else Bound(CENTRE, row, row + 1, lens.directions[row] > 0, 0.0)
            )
