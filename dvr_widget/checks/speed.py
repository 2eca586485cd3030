"""The speed that a lens really has, where fixed apertures cut the beam that its file states."""

from collections.abc import Sequence

from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.targets import Target
from dvr_widget.rays.beam import Beam

_MOST_NAMED = 4


def f_number_passed(audit: Audit) -> float | None:
    return audit.beam.cut_to if isinstance(audit.beam, Beam) else None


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
    is_speed = target.quantity == "f_number" and target.source == "designer"
    if is_speed and (passed := f_number_passed(audit)) and passed > target.value:
        return passed - target.value, passed
    return target.miss(audit.performance), target.found(audit.performance)
