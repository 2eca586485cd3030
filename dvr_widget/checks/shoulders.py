"""The air beyond the smaller face of a gap, where that face goes on as a flat ring to its element's rim.

No floor is held there, since a bevel can make room. But a repair must not make one needed without saying so.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from dvr_widget.base.wording import mm, span
from dvr_widget.checks.bounds import Bound, measured
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.measures import LEAST
from dvr_widget.lens.model import Place
from dvr_widget.lens.shapes import Array
from dvr_widget.rays.variants import Variants, why_not_centred

# Semi-diameters are rounded, so an overlap of less than this many mm says nothing.
SLIGHT = 0.02
_ZONES = np.array([0.25, 0.5, 0.75, 1.0])


def _least_beyond(variants: Variants, first: list[int], last: list[int]) -> Array:
    rims = variants.rims
    ground = np.array([each.mechanical or 0.0 for each in variants.lens.surfaces])[:, None, None]
    outer, front, back = np.maximum(rims, ground), np.array(first), np.array(last)
    shared = np.minimum(np.maximum(outer[front - 1], outer[front]), np.maximum(outer[back], outer[back + 1]))
    inner = np.minimum(rims[front], rims[back])
    heights = inner + (np.minimum(shared, np.maximum(rims[front], rims[back])) - inner) * _ZONES
    before, after = (variants.sags(faces, np.minimum(heights, rims[faces])) for faces in (first, last))
    least: Array = (variants.vertices[back] - variants.vertices[front] + after - before).min(2, keepdims=True)
    return least


SHOULDER = replace(LEAST, name="shoulder", words="room at the shoulder", compute=_least_beyond)


def shoulders(audit: Audit) -> dict[Place, float]:
    """Return the room in each air gap between two elements. It is negative where the glass overlaps."""
    lens = audit.lens
    if lens.is_folded or why_not_centred(lens):
        return {}
    places = [
        each.surfaces
        for each in audit.clearance.spaces
        if each.kind == "air" and each.edge is not None and each.surfaces[1] != lens.image
        if lens.surfaces[each.surfaces[0] - 1].glass and lens.surfaces[each.surfaces[1]].glass
    ]
    found = measured([Bound(SHOULDER, *place, True, 0.0) for place in places], lens)
    return {place: room for place, room in zip(places, found, strict=True) if np.isfinite(room)}


def overlaps(audits: Iterable[Audit]) -> dict[Place, str]:
    """Name, at its worst, each gap whose faces are apart but whose elements overlap further out."""
    found = [
        (room, place)
        for audit in audits
        for place, room in shoulders(audit).items()
        if room < -SLIGHT < (getattr(audit.space(place), "edge", None) or 0.0)
    ]
    return {
        place: f"Beyond the edge of air {span(place)}, an element's shoulder runs {mm(-room)} into its "
        "neighbour, so it needs a bevel or more room."
        for room, place in sorted(found, reverse=True)
    }
