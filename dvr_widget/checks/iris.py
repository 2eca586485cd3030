"""Whether the iris can be built where it is."""

from collections.abc import Iterable

import numpy as np

from dvr_widget.base.wording import mm
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.shoulders import SLIGHT


def _depth_in_glass(audit: Audit) -> tuple[float, int] | None:
    """Return how far the edge of the iris lies past a face beside it, and that face.

    A vertex may reach through the opening, so only the edge counts.
    """
    lens, stop = audit.lens, audit.lens.stop
    height = lens.surfaces[stop].semi_diameter
    if lens.is_folded or not lens.is_centred or lens.is_face(stop) or lens.surfaces[stop].glass or not height:
        return None
    found = []
    before, after = ([each for each in lens.faces if (each > stop) == side] for side in (False, True))
    for face in before[-1:] + after[:1]:
        shape, rim = lens.surfaces[face].revolved, lens.surfaces[face].semi_diameter
        if shape and rim:
            sag = float(shape.profile(np.array([min(height, rim)]))[0][0])
            apart = sum(each.thickness for each in lens.surfaces[min(face, stop) : max(face, stop)])
            found.append((sag - apart if face < stop else -sag - apart, face))
    return max((each for each in found if each[0] > SLIGHT), default=None)


def iris_in_glass(audits: Iterable[Audit]) -> list[str]:
    found = [(*own, each.lens) for each in audits if (own := _depth_in_glass(each))]
    if not found:
        return []
    depth, face, lens = max(found, key=lambda each: each[0])
    where = f" in configuration {lens.config}" * (lens.n_configs > 1)
    return [
        f"The edge of the stop is {mm(depth)} inside the glass at surface {face}{where}, so no iris fits."
    ]
