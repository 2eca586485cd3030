"""The light that gets through a lens, and the rays that sample it."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dvr_widget.lens.model import Lens
from dvr_widget.lens.shapes import Array
from dvr_widget.rays.aiming import Launcher
from dvr_widget.rays.apertures import passes
from dvr_widget.rays.bundle import Bundle
from dvr_widget.rays.imaging import Imaging, imaging_of, with_best_focus
from dvr_widget.rays.pupil import RINGS_PAST_A_RING, Pupil, clipping, find_pupil, launch
from dvr_widget.rays.tracer import Rays

_RINGS, _ARMS, _ARMS_CLIPPED = 10, 8, 40
_RAYS_AT_ONCE = 20_000
# Rounded semi-diameters trim most beams a little. One that keeps less of its width than this is cut.
_CUT = 0.95
# This launches the ray from the axis to the top of the pupil.
_MARGINAL = np.array([[0.0], [0.0], [0.0], [1.0]])


@dataclass(frozen=True)
class SpotRays:
    """Rays over the lit fields. `weights[field, ray]` sum to 1 in each field."""

    launch: Array
    wavelength: Array
    weights: Array
    is_half: bool

    def about_centroid(self, x: Array, y: Array) -> Array:
        """Take `[..., ray]` values to `[..., field, ray]` errors, whose squares sum to each spot's square."""
        x, y = (
            each[..., : self.weights.size].reshape(*each.shape[:-1], *self.weights.shape) for each in (x, y)
        )
        if not self.is_half:
            x = x - (x * self.weights).sum(-1, keepdims=True)
        y = y - (y * self.weights).sum(-1, keepdims=True)
        root = np.sqrt(self.weights)
        return np.concatenate([x * root, y * root], axis=-1)


@dataclass(frozen=True)
class Sample:
    """Points of each lit field's pupil, traced at each wavelength that has a weight.

    `points[axis, field, point]` are in the pupil, and have these `shares` of its light. The rays are in the
    order of `is_clear[field, wavelength, point]`, which says whether they get through. Of their paths
    only the ends are kept.
    """

    points: Array
    shares: Array
    launch: Array
    wavelength: Array
    traced: Rays
    is_clear: NDArray[np.bool_]

    def of_field(self, place: int) -> slice:
        return slice(place * self.is_clear[0].size, (place + 1) * self.is_clear[0].size)


@dataclass(frozen=True)
class Beam:
    """A lens with the light that gets through it. `kept` holds what is costly to work out from that."""

    launcher: Launcher
    pupil: Pupil
    kept: dict[object, Any] = dataclasses.field(default_factory=dict, repr=False, compare=False)

    @cached_property
    def lit(self) -> list[int]:
        return [int(field) for field in np.flatnonzero(self.pupil.light)]

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        """The wavelengths that have a weight, and their shares of the light."""
        lens = self.launcher.lens
        weights = np.array(lens.wavelength_weights)
        weights = np.maximum(weights, 0) if weights.max() > 0 else np.ones_like(weights)
        return np.array(lens.wavelengths)[weights > 0], weights[weights > 0] / weights.sum()

    @cached_property
    def main_wave(self) -> int:
        """The place in the `spectrum` of the primary wavelength, or of the one nearest to it."""
        return int(np.abs(self.spectrum[0] - self.launcher.lens.wavelength).argmin())

    def sample(self, rings: int, arms: int) -> Sample:
        launcher, waves = self.launcher, self.spectrum[0]
        points, shares = self.pupil.sample(rings, arms)
        aimed = launch(launcher, points).reshape(4, len(shares), 1, -1)[:, self.lit]
        shape = len(self.lit), len(waves), shares.shape[1]
        launches = np.broadcast_to(aimed, (4, *shape)).reshape(4, -1)
        wavelength = np.broadcast_to(waves[:, None], shape).ravel()
        solid, ends, clear = clipping(launcher.lens), [], []
        for start in range(0, len(wavelength), _RAYS_AT_ONCE):
            some = slice(start, start + _RAYS_AT_ONCE)
            traced = launcher.trace(launches[:, some], launcher.tracer.light(wavelength[some]))
            ends.append([traced.path[-1], traced.incoming, traced.arriving, traced.way])
            # The pupil was found at one wavelength. A ray of another may fall off a rim, and go anywhere.
            clear.append(passes(solid, traced.path)[-1])
        landed, *ways = (tuple(each) for each in np.concatenate(ends, axis=-1))
        traced, is_clear = Rays([landed], *ways), np.concatenate(clear).reshape(shape)
        shares = np.array(
            [shares[field] * launcher.amplitudes(field, points[:, field]) ** 2 for field in self.lit]
        )
        return Sample(points[:, self.lit], shares, launches, wavelength, traced, is_clear)

    @cached_property
    def fine_sample(self) -> Sample:
        """One trace serves the spots, the kind of image, the wavefronts and the illumination."""
        rings = _RINGS if self.pupil.unblocked is None else RINGS_PAST_A_RING
        return self.sample(rings, _ARMS if self.pupil.is_whole else _ARMS_CLIPPED)

    @cached_property
    def imaging(self) -> Imaging:
        sample, fields = self.fine_sample, self.launcher.lens.fields
        weights = sample.shares * sample.is_clear[:, self.main_wave]
        usable = np.flatnonzero(weights.sum(1)).tolist()
        if not usable:
            return Imaging("no_focus", "no light gets through it", np.inf)
        inmost = min(usable, key=lambda at: hypot(fields[self.lit[at]].x, fields[self.lit[at]].y))
        launches = sample.launch[:, sample.of_field(inmost)][:, : weights.shape[1]]
        rays = self.launcher.trace(launches, float(self.spectrum[0][self.main_wave]))
        found = imaging_of(self.launcher, rays, weights[inmost], self.pupil.is_half)
        if found.kind != "focus":
            return found
        shares = (sample.shares[inmost] * self.spectrum[1][:, None] * sample.is_clear[inmost]).ravel()
        own = np.zeros(sample.is_clear.size)
        own[sample.of_field(inmost)] = shares
        return with_best_focus(
            found, sample.traced, own, self.pupil.is_half, self.lit[inmost] + 1, self.launcher.lens.wavelength
        )

    @cached_property
    def cut_to(self) -> float | None:
        """The working f-number of the beam on the axis, if apertures cut it to less than was stated.

        A variable-aperture zoom is often saved with one f-number, and a fixed stop that makes the rest.
        """
        # A central obstruction leaves the f-number as it is, so only the outer edge counts.
        is_cut = self._axial is not None and self.pupil.outer[self._axial].max() < _CUT
        return self.f_number_passed if is_cut else None

    @property
    def f_number_passed(self) -> float | None:
        """The working f-number of the outermost ray from the axis that gets through."""
        if (axial := self._axial) is None or self.imaging.kind == "afocal":
            return None
        rim = launch(self.launcher, self.pupil.rim[:, :, :1])[:, axial : axial + 1]
        sine = abs(float(self.launcher.trace(rim).way[1][0] * self.launcher.model.indices[-1]))
        return 0.5 / sine if sine > 0 else None

    @property
    def _axial(self) -> int | None:
        lens = self.launcher.lens
        on_axis = (at for at in self.lit if not (lens.fields[at].x or lens.fields[at].y))
        return next(on_axis, None) if lens.is_centred else None

    def spot_rays(self, rings: int, arms: int) -> tuple[SpotRays, Array]:
        """Return the rays, and where they land in the lens itself, as `[axis, ray]`."""
        return self._weighed(self.sample(rings, arms), self.imaging)

    def _weighed(self, sample: Sample, imaging: Imaging) -> tuple[SpotRays, Array]:
        weights = sample.shares[:, None] * self.spectrum[1][:, None] * sample.is_clear
        weights = weights.reshape(len(self.lit), -1)
        # A ray that fails is given no weight, and the place of one that does not.
        chosen = np.where(weights > 0, np.arange(weights.shape[1]), weights.argmax(1)[:, None])
        chosen = (chosen + weights.shape[1] * np.arange(len(self.lit))[:, None]).ravel()
        weights /= np.maximum(weights.sum(1, keepdims=True), 1e-300)
        rays = SpotRays(sample.launch[:, chosen], sample.wavelength[chosen], weights, self.pupil.is_half)
        with np.errstate(all="ignore"):
            return rays, np.array(imaging.landing(sample.traced))[:, chosen]

    def bundle(self, rays: SpotRays, more: Array | None = None) -> Bundle:
        """`more` are further launches, which follow the spot rays at the primary wavelength."""
        more = np.empty((4, 0)) if more is None else more
        primary = np.full(more.shape[1], self.launcher.lens.wavelength)
        return Bundle(self.launcher, np.hstack([rays.launch, more]), np.hstack([rays.wavelength, primary]))

    @cached_property
    def key_rays(self) -> Array:
        """The launches of the marginal ray, and then of each lit field's chief ray."""
        return np.hstack([_MARGINAL, self.launcher.chiefs.launch[:, self.lit]])

    @cached_property
    def coloured_chiefs(self) -> dict[float, Array]:
        """The launches of the chief rays at each of the lens's wavelengths, as `[coordinate, field]`."""
        waves = self.launcher.lens.wavelengths
        return dict(zip(waves, np.split(self.launcher.chiefs_at(waves), len(waves), axis=1), strict=True))

    @cached_property
    def central_rays(self) -> Rays:
        """The ray through the centre of each field's pupil, as the vignetting factors leave that."""
        launcher = self.launcher
        is_shifted = any(any(field.shift) for field in launcher.lens.fields)
        return launcher.trace((launcher.aim(np.zeros((2, 1))) if is_shifted else launcher.chiefs).found)

    @property
    def blurs(self) -> Array:
        """Each field's RMS radius about its centroid, in the `imaging`'s unit; NaN if it is dark."""
        return self.blurs_as(self.imaging)

    def blurs_as(self, imaging: Imaging) -> Array:
        """Return the `blurs` as they are measured for another lens, which this one is to be compared with."""
        if (key := (imaging.kind, imaging.focus_distance)) not in self.kept:
            rays, landed = self._weighed(self.fine_sample, imaging)
            blurs = self.kept[key] = np.full(len(self.launcher.lens.fields), np.nan)
            radii = np.linalg.norm(rays.about_centroid(*landed), axis=-1)
            blurs[self.lit] = np.where(rays.weights.any(1), radii, np.nan)
        found: Array = self.kept[key]
        return found

    @property
    def spots(self) -> Array:
        """Each field's RMS radius in mm on the image surface, in focus or not. An afocal lens has none."""
        if self.imaging.kind == "afocal":
            return np.full_like(self.blurs, np.nan)
        return self.blurs_as(Imaging("focus"))


def find_beam(lens: Lens) -> Beam | str:
    """Return the beam, or why no ray can be traced."""
    found = find_pupil(lens)
    if found is None:
        unknown = (
            s.glass for s in lens.surfaces if s.glass and not all(map(s.glass.index, lens.wavelengths))
        )
        if glass := next(unknown, None):
            return f"the index of glass {glass.name[:40]} is not known"
        odd = next((s for s in lens.surfaces[1:] if s.shape is None), None)
        return (
            f"surface {odd.number} is of type {odd.type[:30]}" if odd else "the size of its beam is not known"
        )
    beam = Beam(*found)
    return beam if beam.lit else "no light gets through it"


def find_imaging_beam(lens: Lens) -> Beam | str:
    """Return the beam, or why no spot can be measured."""
    beam = find_beam(lens)
    if isinstance(beam, Beam) and beam.imaging.kind == "afocal":
        return "it forms no image, so it has no spot size"
    return beam
