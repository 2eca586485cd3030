"""How well a lens images, field by field."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Literal

import numpy as np

from dvr_widget.base.record import Record
from dvr_widget.base.wording import mm, numbered
from dvr_widget.checks.performance import Performance, measure_performance, probe_of
from dvr_widget.checks.probe import Probe
from dvr_widget.lens.cells import Numbers
from dvr_widget.lens.model import FieldKind, Lens
from dvr_widget.rays.beam import Beam, find_beam
from dvr_widget.rays.imaging import Imaging, Kind

_COLUMNS = ("rms_spot", "distortion", "lateral_colour", "chief_ray_angle", "illumination", "light")
# Past this `unevenness` of a pupil, its MTF is given with a caution.
_UNEVEN = 0.12


class Modulation(Record):
    """The polychromatic diffraction MTF at one frequency. Tangential lines run along the image's x."""

    frequency: float
    tangential: float | None = None
    sagittal: float | None = None


class FieldQuality(Record):
    """One field, which the file puts at `x` and `y`. What was not measured is None.

    `rms_spot` is the radius about the centroid, and `lateral_colour` the distance between the chief rays of
    the shortest and the longest wavelength. `distortion` is in percent, and negative for barrel.
    `chief_ray_angle` is in degrees from the image's normal. `illumination` is a share of the brightest
    field's, and `light` the share of the pupil that gets through.
    """

    field: int
    x: float
    y: float
    rms_spot: float | None
    distortion: float | None
    lateral_colour: float | None
    chief_ray_angle: float | None
    illumination: float | None
    light: float | None
    mtf: tuple[Modulation, ...]


class ImageQuality(Record):
    """What `performance` returns, for one configuration.

    Spots and colour are in `spot_unit`, and frequencies in `frequency_unit`: angles if the lens is afocal.
    `magnification` is that of a near object, or of an afocal lens's beam. `flags` say why anything was not
    measured, and `imaging` is None if no ray could be traced.
    """

    config: int
    n_configs: int
    imaging: Kind | None
    efl: float | None
    working_f_number: float | None
    magnification: float | None
    angular_magnification: float | None
    field_kind: FieldKind
    wavelengths: tuple[float, ...]
    wavelength_weights: tuple[float, ...]
    spot_unit: Literal["mm", "mrad"]
    frequency_unit: str
    fields: tuple[FieldQuality, ...]
    flags: tuple[str, ...]


def measure_image_quality(lens: Lens, frequencies: Sequence[float] | None = None) -> ImageQuality:
    """Without `frequencies`, take one at which the MTF is about a half, and half and twice that."""
    beam = find_beam(lens)
    performance = measure_performance(lens, beam)
    probe, imaging = probe_of(performance), beam.imaging if isinstance(beam, Beam) else None
    is_imaged, is_afocal = (
        bool(imaging and imaging.kind in kinds) for kinds in (("focus", "afocal"), ("afocal",))
    )
    if frequencies is None:
        middle = probe.transfer.telling_frequency if is_imaged else None
        frequencies = [middle / 2, middle, 2 * middle] if middle else []
    columns = _columns(probe) if imaging else {}
    mtfs = [probe.mtf(each)[0] for each in frequencies]
    fields = tuple(
        FieldQuality(
            field=at + 1,
            x=field.x,
            y=field.y,
            mtf=tuple(
                Modulation(frequency=frequency, tangential=_known(mtf[at, 0]), sagittal=_known(mtf[at, 1]))
                for frequency, mtf in zip(frequencies, mtfs, strict=True)
            ),
            **{name: _known(columns[name][at]) if name in columns else None for name in _COLUMNS},
        )
        for at, field in enumerate(lens.fields)
    )
    notes = [f"No ray was traced, since {beam}."] if isinstance(beam, str) else _notes(probe, fields)
    return ImageQuality(
        config=lens.config,
        n_configs=lens.n_configs,
        imaging=imaging.kind if imaging else None,
        efl=performance.efl if not imaging or imaging.holds_focal_length else None,
        working_f_number=None if is_afocal else performance.working_f_number,
        magnification=performance.magnification,
        angular_magnification=_angular_magnification(probe, performance) if is_afocal else None,
        field_kind=lens.field_kind,
        wavelengths=lens.wavelengths,
        wavelength_weights=lens.wavelength_weights,
        spot_unit="mrad" if is_afocal else "mm",
        frequency_unit=(imaging or Imaging("focus")).frequency_unit,
        fields=fields,
        flags=(*notes, *lens.flags),
    )


def _known(value: float) -> float | None:
    return float(value) + 0.0 if isfinite(value) else None


def _columns(probe: Probe) -> dict[str, Numbers]:
    beam = probe.beam
    columns = {"chief_ray_angle": probe.chief_ray_angles, "light": beam.pupil.light}
    if beam.imaging.kind == "no_focus":
        return columns
    # The axial field is where distortion is measured from.
    is_axial = [not (field.x or field.y) for field in probe.lens.fields] & np.isfinite(beam.blurs)
    return columns | {
        "rms_spot": beam.blurs,
        "distortion": np.where(is_axial, 0.0, probe.distortions),
        "lateral_colour": probe.lateral_colours(beam.imaging),
        "illumination": probe.transfer.illumination,
    }


def _angular_magnification(probe: Probe, performance: Performance) -> float | None:
    """It is the ratio of the paraxial chief ray's slopes, as OpticStudio has it."""
    if performance.magnification is None:
        return None
    return _known(probe.model.principal.angles[-2] / abs(probe.model.indices[-2]))


def has_no_focus(beam: Beam | str) -> bool:
    return not isinstance(beam, str) and beam.imaging.kind == "no_focus"


def out_of_focus(beam: Beam | str) -> list[str]:
    """The back focus is measured to the image surface, so it must be told if that is not at the focus."""
    is_out = not isinstance(beam, str) and (beam.imaging.kind == "no_focus" or beam.imaging.is_defocused)
    return [f"The image surface is out of focus: {said}." for said in best_focus(beam)] if is_out else []


def best_focus(beam: Beam | str) -> list[str]:
    if isinstance(beam, str):
        return []
    imaging = beam.imaging
    away = imaging.focus_distance if imaging.kind == "no_focus" else imaging.best_focus
    if not away or not np.isfinite(away):
        return []
    whose = f" for field {imaging.focused_field}" * (imaging.kind == "focus" and len(beam.lit) > 1)
    return [f"the best focus{whose} is {mm(abs(away))} {'beyond' if away > 0 else 'before'} it"]


def _notes(probe: Probe, fields: Sequence[FieldQuality]) -> Iterator[str]:
    beam, imaging, lens = probe.beam, probe.beam.imaging, probe.lens
    if imaging.kind == "no_focus":
        yield f"No spot or MTF is given, since {imaging.why}."
        return
    if imaging.kind == "afocal":
        yield f"The lens is measured in angle, since {imaging.why}."
    yield from out_of_focus(beam)
    if beam.cut_to:
        yield (
            f"Fixed apertures cut the beam on the axis to f/{beam.cut_to:.3g}. The f-numbers are those of "
            "the beam that the file states, and all else is of what gets through."
        )
    if beam.launcher.aimed and lens.aiming == "off":
        yield "Rays were aimed at the stop, since with ray aiming off, as in the file, a field gets no light."
    if len(set(lens.wavelengths)) == 1:
        yield "The file has one wavelength, so there is no lateral colour to measure."
    lit = [each for each in fields if each.rms_spot is not None]
    cautions = {
        "The wavelengths land well apart at {}, so the spot and the MTF there tell mostly of that.": [
            each
            for each in lit
            if not (each.x or each.y)
            and (each.lateral_colour or 0.0) > max(each.rms_spot or 0.0, imaging.least_blur)
        ],
        "No light reaches {}.": [each for each in fields if each not in lit],
        "No chief ray was traced for {}.": [each for each in lit if each.chief_ray_angle is None],
        "Distortion has no meaning for {}, whose undistorted image would lie at infinity or on the axis.": [
            each for each in lit if each.distortion is None and each.chief_ray_angle is not None
        ],
        "Too many rays of {} fail or stray wildly to give an MTF or an illumination.": [
            each for each in lit if each.illumination is None
        ],
        "The pupil of {} is so distorted that the MTF may be out by more than 0.02.": [
            fields[each.field] for each in probe.transfer.wavefronts if each.unevenness > _UNEVEN
        ],
    }
    for sentence, own in cautions.items():
        if own:
            yield sentence.format(numbered("field", [each.field for each in own]))
