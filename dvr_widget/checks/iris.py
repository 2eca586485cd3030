"""Whether the iris can be built where it is, and whether the stated aperture gets through the lens."""

from collections.abc import Iterable, Sequence

import numpy as np

from dvr_widget.base.wording import mm
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.shoulders import SLIGHT
from dvr_widget.checks.targets import Target
from dvr_widget.rays.beam import Beam
from dvr_widget.rays.pupil import launch

# Rounded semi-diameters trim most beams a little. One that keeps less of its width than this is cut.
_CUT = 0.95
_MOST_NAMED = 4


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


def f_number_passed(audit: Audit) -> float | None:
    """Return the working f-number of the beam on the axis, if apertures cut it to less than was stated.

    A variable-aperture zoom is often saved with one f-number, and a fixed stop that makes the rest.
    """
    beam, lens = audit.beam, audit.lens
    axial = next((at for at, each in enumerate(lens.fields) if not (each.x or each.y)), None)
    if not isinstance(beam, Beam) or axial is None or not lens.is_centred or not beam.pupil.light[axial]:
        return None
    # A central obstruction leaves the f-number as it is, so only the outer edge counts.
    if beam.pupil.outer[axial].max() > _CUT or beam.imaging.kind == "afocal":
        return None
    rim = launch(beam.launcher, beam.pupil.rim[:, :, :1])[:, axial : axial + 1]
    sine = abs(float(beam.launcher.trace(rim).way[1][0] * beam.launcher.model.indices[-1]))
    return 0.5 / sine if sine > 0 else None


def beam_is_cut(audits: Sequence[Audit]) -> list[str]:
    cut = [
        f"f/{passed:.3g}" + f" in configuration {each.lens.config}" * (each.lens.n_configs > 1)
        for each in audits
        if (passed := f_number_passed(each))
    ]
    listed = ", ".join(cut[:_MOST_NAMED]) + " and others" * (len(cut) > _MOST_NAMED)
    lead = "Fixed apertures cut the beam on the axis, so the lens is slower than its file states"
    return [f"{lead}: it works at {listed}. Spots and MTF are of that beam."] if cut else []


def as_delivered(target: Target, audit: Audit) -> tuple[float | None, float | None]:
    """Return by how much a target is missed, and the value. A speed counts only if its light gets through."""
    is_speed = target.quantity in ("f_number", "working_f_number") and target.source == "designer"
    if is_speed and (passed := f_number_passed(audit)) and passed > target.value:
        return passed - target.value, passed
    return target.miss(audit.performance), target.found(audit.performance)
