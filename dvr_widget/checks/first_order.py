"""First-order numbers, at the primary wavelength."""

from math import hypot, isfinite

from dvr_widget.base.record import Record
from dvr_widget.checks.measures import SYSTEM_MEASURES, largest
from dvr_widget.checks.probe import Probe
from dvr_widget.lens.model import FieldKind, Lens
from dvr_widget.rays.paraxial import paraxial
from dvr_widget.rays.variants import Variants


class FirstOrder(Record):
    """Lengths in mm. `f_number` is for an object at infinity; `field` is in degrees or mm."""

    efl: float | None
    total_track: float
    back_focus: float | None
    entrance_pupil_diameter: float | None
    f_number: float | None
    magnification: float | None
    field: float
    field_kind: FieldKind
    wavelength_um: float


def has_nominal_f_number(lens: Lens) -> bool:
    """A cone of light from the object may have its entrance pupil at any distance, and so of any size."""
    return lens.aperture_kind != "f_number" and isfinite(lens.surfaces[0].thickness)


def first_order(lens: Lens) -> FirstOrder:
    model = paraxial(lens)
    probe = Probe(Variants(lens), model)
    return FirstOrder.model_validate(
        {
            name: largest(measure.samples(probe))
            for name, measure in SYSTEM_MEASURES.items()
            if name in FirstOrder.model_fields
        }
        | {
            "entrance_pupil_diameter": model and model.pupil_diameter,
            "magnification": model and model.magnification,
            "field": max(hypot(field.x, field.y) for field in lens.fields),
            "field_kind": lens.field_kind,
            "wavelength_um": lens.wavelength,
        }
    )
