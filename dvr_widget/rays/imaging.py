"""What a lens does with its beam at the file's image surface: focus it, collimate it, or neither."""

from dataclasses import dataclass, replace
from math import isinf
from typing import Literal

import numpy as np

from dvr_widget.base.wording import mm
from dvr_widget.lens.model import Lens
from dvr_widget.lens.shapes import Array
from dvr_widget.rays.aiming import Launcher
from dvr_widget.rays.tracer import Rays

Kind = Literal["focus", "afocal", "no_focus"]

MRAD = 1000.0
# A blur that is over this share of the beam's greatest width is the beam itself, and no image.
_BLURRED = 0.15
# So is one over this share, if a shift of focus would make it so many times sharper.
_DEFOCUSED, _SHARPER = 0.05, 4.0
# A defocused beam's RMS width times its RMS slope is its sag in the pupil. It is named past this many waves.
_WAVES = 3.0
# It is named only if the best focus, with its colour and its aberrations, is this many times sharper.
_SHARPER_AT_BEST = 2.0
# A beam is collimated if its RMS slope is under this, and it would come to no focus within this many mm.
_SLOPE, _FAR = 0.01, 150.0
# A relay whose focal length is over this many times its own length has none to speak of.
_POWERLESS = 50.0
_RADIUS_OVER_RMS = 2**0.5


@dataclass(frozen=True)
class Imaging:
    """`why` tells the designer what was found, where that is not a focus.

    `focus_distance` is how far past the image surface the beam is narrowest, in mm along the light. At a
    focus, `best_focus` is the same for the field numbered `focused_field`, over all its wavelengths. That
    `is_defocused` if most of its blur is defocus, and that is well over what diffraction gives.
    `least_blur` is the smallest change of blur that matters, in the unit of `landing`.
    """

    kind: Kind
    why: str | None = None
    focus_distance: float = 0.0
    least_blur: float = 0.001
    holds_focal_length: bool = True
    is_defocused: bool = False
    best_focus: float | None = None
    focused_field: int = 1

    @property
    def frequency_unit(self) -> str:
        return "cycles/mrad" if self.kind == "afocal" else "cycles/mm"

    def landing(self, traced: Rays) -> tuple[Array, Array]:
        """Return where rays land: in mm at a focus, and otherwise in mrad.

        With no focus at the image surface, that is the angle by which they miss the beam's own focus.
        """
        x, y, _ = traced.path[-1]
        if self.kind == "focus":
            return x, y
        dx, dy, dz = traced.arriving
        if self.kind == "afocal":
            return MRAD * np.arcsin(dx), MRAD * np.arctan(dy / dz) * np.sign(dz)
        run = self.focus_distance
        return MRAD * (dx / np.abs(dz) + x / run), MRAD * (dy / np.abs(dz) + y / run)


def imaging_of(launcher: Launcher, traced: Rays, weights: Array, is_half: bool) -> Imaging:
    """Judge by the real rays of one field at one wavelength, since a file need not say that it is afocal."""
    lens = launcher.lens
    is_lit = weights > 0
    weights = weights[is_lit] / weights.sum()

    def about_centre(values: Array) -> Array:
        values = values[..., is_lit]
        centre = values @ weights
        centre[..., 0] *= not is_half
        spread: Array = values - centre[..., None]
        return spread

    places, ways = about_centre(traced.points[1:, :2]), about_centre(np.array(traced.arriving[:2]))
    widths, slope = np.sqrt((places**2).sum(1) @ weights), float(np.sqrt((ways**2).sum(0) @ weights))
    width = float(widths[-1])
    leaving = float(widths[last_with_power(lens) - 1])
    # An angle matters once it is a third of the radius of the Airy disc, as a micrometre does at f/4.
    least = 0.2 * lens.wavelength / max(leaving * _RADIUS_OVER_RMS, 1e-3)
    is_collimated = slope < _SLOPE and width > _FAR * slope and width > _BLURRED * leaving
    is_near, length = (
        not isinf(lens.surfaces[0].thickness),
        sum(abs(s.thickness) for s in lens.surfaces[1:-1]),
    )
    has_power = not is_near or abs(launcher.model.efl or np.inf) < _POWERLESS * max(length, 1.0)
    if lens.is_afocal or is_collimated:
        why = "the file says that it is afocal" if lens.is_afocal else "the light leaves it collimated"
        return Imaging("afocal", why, np.inf, least, is_near and has_power)
    closing = float((places[-1] * ways).sum(0) @ weights) / slope**2 if slope else np.inf
    is_defocused = width > _SHARPER * np.sqrt(max(width**2 - (closing * slope) ** 2, 0.0))
    if not width > (_DEFOCUSED if is_defocused else _BLURRED) * widths.max():
        return Imaging("focus", holds_focal_length=has_power)
    # A line focus has no one place where the beam is narrow.
    distance = -closing if abs(closing) > 1e-3 * width else np.inf
    why = f"its image surface is no focus: the beam is {mm(2 * _RADIUS_OVER_RMS * width)} wide there"
    if not isinf(distance):
        why += f", and narrowest {mm(abs(distance))} {'beyond' if distance > 0 else 'before'} it"
    return Imaging("no_focus", why, distance, least, has_power)


def with_best_focus(
    imaging: Imaging, traced: Rays, weights: Array, is_half: bool, field: int, wavelength: float
) -> Imaging:
    """Find the plane of the least RMS spot, from one field's rays at every wavelength."""
    is_lit = weights > 0
    weights = weights[is_lit] / weights.sum()
    both = np.array([traced.path[-1][:2], np.array(traced.arriving[:2]) / np.abs(traced.arriving[2])])[
        ..., is_lit
    ]
    centre = both @ weights
    centre[:, 0] *= not is_half
    places, slopes = both - centre[..., None]
    spread, closing = ((slopes * each).sum(0) @ weights for each in (slopes, places))
    if not spread > 0:
        return imaging
    now, best = ((((places + shift * slopes) ** 2).sum(0) @ weights) for shift in (0.0, -closing / spread))
    is_defocused = bool(now > _SHARPER_AT_BEST**2 * best and abs(closing) > _WAVES * wavelength / 1000)
    return replace(
        imaging, best_focus=float(-closing / spread), is_defocused=is_defocused, focused_field=field
    )


def last_with_power(lens: Lens) -> int:
    """Return the number of the last surface that bends a beam, or 1 if none does."""
    bending = (
        s.number
        for s in lens.surfaces[1:-1]
        if s.focal_length or (lens.is_face(s.number) and s.shape and s.shape.vertex_curvature)
    )
    return max(bending, default=1)
