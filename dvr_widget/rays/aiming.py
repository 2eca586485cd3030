"""Launching rays so that they come from the right field and fill the pupil."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isinf

import numpy as np

from dvr_widget.lens.cells import Numbers
from dvr_widget.lens.model import Lens
from dvr_widget.lens.shapes import Array
from dvr_widget.rays.crossing import Vector
from dvr_widget.rays.follow import Rows, follow
from dvr_widget.rays.paraxial import Paraxial, paraxial
from dvr_widget.rays.tracer import Light, Rays, Tracer

# A beam that fades faster than this would fall between the rays that sample it.
_STEEPEST_GAUSSIAN = 20.0
# A wide field's chief ray is followed out from the axis in stages of this many radians.
_STAGE = 0.5


@dataclass(frozen=True)
class Aim:
    """Rays as `launch[4, ray]`: field x and y, then pupil x and y.

    `reached` is 1 for a ray that was found. For any other it is the fraction of the way to its
    field, or to its place in the pupil, at which `launch` stopped.
    """

    launch: Array
    reached: Array

    @property
    def found(self) -> Array:
        """The `launch`, with NaN for a ray that was not found."""
        return np.where(self.reached == 1, self.launch, np.nan)


class Launcher:
    """Turns field and pupil coordinates into rays in object space, and aims them at the stop."""

    def __init__(self, model: Paraxial, beam: float, aimed: bool) -> None:
        self.lens, self.model, self.beam, self.aimed = model.lens, model, beam, aimed
        self.tracer = Tracer(model.lens)
        self._distance = self.lens.surfaces[0].thickness
        self._by_angle = isinf(self._distance) or self.lens.field_kind == "angle"

    @classmethod
    def of(cls, lens: Lens, aimed: bool | None = None) -> "Launcher | None":
        """Return None where a glass, a surface or the size of the beam is not known."""
        model = paraxial(lens)
        if model is None or model.beam is None:
            return None
        return cls(model, model.beam, lens.aiming != "off" if aimed is None else aimed)

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether the lens and its fields are the same on both sides of the y-z plane."""
        return self.lens.is_centred and not any(field.x or field.shift[0] for field in self.lens.fields)

    def trace(self, launch: Array, wavelength: float | Light | None = None, last: int | None = None) -> Rays:
        with np.errstate(all="ignore"):
            origin, direction = (self._from_infinity if isinf(self._distance) else self._from_object)(launch)
        return self.tracer.trace(origin, direction, wavelength or self.lens.wavelength, last)

    def _from_infinity(self, launch: Array) -> tuple[Array, Array]:
        u, v = launch[2:]
        (sin_x, sin_y), (cos_x, cos_y) = np.sin(launch[:2]), np.cos(launch[:2])
        direction = np.array([sin_x * cos_y, sin_y * cos_x, cos_x * cos_y])
        direction /= np.sqrt((direction * direction).sum(0))
        # Measured square to the beam, an aimed pupil keeps a meaning at 90 degrees and beyond.
        origin = self.beam * np.array(
            [u * cos_x, v * cos_y, -u * sin_x - v * sin_y] if self.aimed else [u, v, 0 * u]
        )
        origin[2] += self.model.entrance_pupil
        return origin, direction

    def _from_object(self, launch: Array) -> tuple[Array, Array]:
        lever = self._distance + self.model.entrance_pupil
        x, y = -lever * np.tan(launch[:2]) if self._by_angle else launch[:2] * self._field_scale
        shape = self.lens.surfaces[0].shape
        z = shape.relief(x, y)[0] if shape else np.zeros_like(x)
        direction = np.array(
            [launch[2] * self.beam - x / lever, launch[3] * self.beam - y / lever, 1 - z / lever]
        )
        direction /= np.linalg.norm(direction, axis=0)
        origin = np.array([x, y, z - self._distance])
        # Starting beside the lens keeps the digits that a far object would cost.
        return origin - direction * origin[2] / direction[2], direction

    @cached_property
    def _field_values(self) -> Array:
        return np.array([[field.x, field.y] for field in self.lens.fields]).T

    @cached_property
    def _object_per_image(self) -> float:
        """The object height, or the tangent of the field angle, for 1 mm of paraxial image."""
        if not self.lens.field_kind.endswith("image_height"):
            return 1.0
        angle = float(self.model.axial.angles[-1])
        return angle / self.model.indices[0] * (-1 if isinf(self._distance) else 1)

    @cached_property
    def _field_scale(self) -> float:
        return float(np.abs(self._field_values * self._object_per_image).max()) or 1.0

    @cached_property
    def stop_radius(self) -> Array:
        """The x and y at the stop that aimed rays take for the edge of the pupil, as a signed column."""
        lens = self.lens
        radius = np.full((2, 1), self.beam * self.model.axial.heights[lens.stop])
        if lens.aiming == "paraxial" or lens.aperture_kind == "stop":
            return radius
        rim = np.array([[0.0] * 4, [0.0] * 4, [1, -1, 0, 0], [0, 0, 1, -1]])
        x, y, _ = self.trace(rim, last=lens.stop).points[-1]
        real = np.array([[x[0] - x[1]], [y[2] - y[3]]]) / 2
        return np.where(np.isfinite(real), real, radius)

    @cached_property
    def chiefs(self) -> Aim:
        """The chief ray of each field, at the primary wavelength."""
        lens, values = self.lens, self._field_values
        by_real_height = lens.field_kind == "real_image_height"
        if lens.field_kind == "angle":
            field = np.radians(values)
        elif not self._by_angle:
            field = values * self._object_per_image / self._field_scale
        elif lens.field_kind == "object_height":
            field = np.where(values == 0, 0.0, np.nan)
        else:
            field = np.arctan(values * self._object_per_image)
        rate = np.vstack([field, np.zeros_like(field)])
        if not (self.aimed or by_real_height):
            return Aim(rate, np.isfinite(field).all(axis=0).astype(float))

        def miss(launch: Array, s: Array, rows: Rows) -> Array:
            path = self.trace(launch, last=None if by_real_height else lens.stop).path
            found, wanted = (np.array(path[-1][:2]), values) if by_real_height else (launch[:2], field)
            return np.vstack([found - wanted[:, rows] * s, path[lens.stop][:2] if self.aimed else launch[2:]])

        widest = np.nanmax(np.abs(field), initial=0) if self._by_angle else 0.0
        stages = 1 if widest <= _STAGE else 2 if widest <= 2 * _STAGE else 4
        return Aim(*follow(miss, np.zeros_like(rate), rate, 1 / stages, 1 / 256))

    def aim(self, pupil: Array, wavelength: float | None = None, least_step: float = 1 / 64) -> Aim:
        """Aim each field at each point of `pupil`, shaped (2, n), vignetting applied; field by field.

        A `pupil` shaped (2, fields, n) gives each field points of its own.
        """
        count, fields = pupil.shape[-1], np.arange(len(self.lens.fields))
        pupil = np.tile(pupil, len(fields)) if pupil.ndim == 2 else pupil.reshape(2, -1)
        return self.aim_fields(fields.repeat(count), pupil, wavelength, least_step)

    def aim_fields(
        self, fields: Rows, pupil: Array, wavelength: Numbers | None = None, least_step: float = 1 / 4
    ) -> Aim:
        """Aim each ray at its own point of the pupil, from the field that has its place in `fields`.

        There may be a `wavelength` for each ray.
        """
        return self._aim_at(fields, self._vignetted(fields, pupil), wavelength, least_step)

    def _vignetted(self, fields: Rows, pupil: Array) -> Array:
        shift, squeeze = self._vignetting[:, :, fields]
        vignetted: Array = shift + pupil * (1 - squeeze)
        return vignetted

    def in_pupil(self, fields: Rows, path: Sequence[Vector]) -> Array:
        """Return the points of the pupil that aimed rays of these fields turn out to pass through."""
        shift, squeeze = self._vignetting[:, :, fields]
        at_stop = np.array(path[self.lens.stop][:2])
        with np.errstate(all="ignore"):
            points: Array = (at_stop / self.stop_radius - shift) / (1 - squeeze)
        return points

    def amplitudes(self, field: int, pupil: Array) -> Array:
        """Return the light's amplitude at points `[axis, ...]` of one field's pupil, with 1 at its centre."""
        lens = self.lens
        if lens.apodisation == "uniform":
            return np.ones(pupil.shape[1:])
        square: Array = (
            (self._vignetted(np.array([field]), pupil.reshape(2, -1)) ** 2).sum(0).reshape(pupil.shape[1:])
        )
        if lens.apodisation == "gaussian":
            return np.exp(-min(max(lens.apodisation_factor, 0.0), _STEEPEST_GAUSSIAN) * square)
        return (1 + square * (0.0 if isinf(self._distance) else self.beam**2)) ** -0.75

    @cached_property
    def _vignetting(self) -> Array:
        return np.array([[field.shift, field.compression] for field in self.lens.fields]).transpose(1, 2, 0)

    def chiefs_at(self, waves: Sequence[float]) -> Array:
        """Return the chief rays' launches, wavelength by wavelength; NaN for one that cannot be aimed."""
        fields = np.tile(np.arange(len(self.lens.fields)), len(waves))
        each = np.repeat(waves, len(self.lens.fields))
        return self._aim_at(fields, np.zeros((2, len(fields))), each, 1 / 4).found

    def _aim_at(self, fields: Rows, target: Array, wavelength: Numbers | None, least_step: float) -> Aim:
        lens, chiefs = self.lens, self.chiefs.found[:, fields]
        if not self.aimed:
            return Aim(np.vstack([chiefs[:2], target]), np.isfinite(chiefs[0]).astype(float))

        def miss(place: Array, s: Array, rows: Rows) -> Array:
            light = self.tracer.light(wavelength[rows]) if isinstance(wavelength, np.ndarray) else wavelength
            at_stop = self.trace(np.vstack([chiefs[:2, rows], place]), light, lens.stop).path[-1]
            missed: Array = np.array(at_stop[:2]) - self.stop_radius * target[:, rows] * s
            return missed

        place, reached = follow(miss, chiefs[2:], target, 1.0, least_step)
        return Aim(np.vstack([chiefs[:2], place]), reached)
