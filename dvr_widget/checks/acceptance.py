"""What a repair costs: every measure of every field and configuration, now, without the lever and with it."""

from collections.abc import Collection, Iterator, Sequence
from math import isfinite
from typing import NamedTuple

import numpy as np
from pydantic import Field

from dvr_widget.base.record import Record
from dvr_widget.base.wording import span
from dvr_widget.checks import units
from dvr_widget.checks.allowances import ALLOWANCES, Allowance, least_rim_edge
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.measures import SYSTEM_MEASURES
from dvr_widget.checks.performance import probe_of
from dvr_widget.lens.cells import Numbers
from dvr_widget.lens.model import Lens, Place
from dvr_widget.rays.beam import Beam
from dvr_widget.rays.imaging import Imaging

# This is the loss of a measure that can no longer be taken. Where a wavefront is lost, the row of its
# field's spot says more, and so comes first.
_LOST, _LOST_WITH_THE_WAVEFRONT = 1000.0, 2.0
# These are multiples of a table's frequency, and the least MTF whose loss counts there.
_FINER, _CONTRAST = (2, 4), 0.4
_UNITS = {"mm": units.LENGTH, "mrad": units.ANGULAR_BLUR, "%": units.PERCENT, "°": units.DEGREES}


class Acceptance(Record):
    """One measure in one configuration: of the system, of one `field`, or of the element at `place`.

    `loss` says how much worse it is with the lever than now or than without the lever, whichever is more, in
    units of what is material. So it is a cost above 1. `frequency` is an MTF's, in cycles/mm, or for an
    afocal lens in cycles/mrad.
    """

    measure: str
    name: str
    config: int
    field: int | None = None
    place: Place | None = None
    frequency: float | None = None
    unit: str
    now: float | None
    without_lever: float | None
    with_lever: float | None
    loss: float
    is_cost: bool
    is_against_now: bool = Field(default=True, exclude=True, repr=False)
    is_of_a_zoom: bool = Field(default=False, exclude=True, repr=False)

    def written(self, value: float | None) -> str:
        if self.unit == "mm" and self.field:
            return units.BLUR.written(value)
        return _UNITS.get(self.unit, units.SHARE if self.field else units.RATIO).written(value)

    @property
    def label(self) -> str:
        """Name the measure and say where it is, but for the configuration."""
        where = f" of field {self.field}" if self.field else f" of {span(self.place)}" if self.place else ""
        return self.name + where

    def __str__(self) -> str:
        now, without, after = map(self.written, (self.now, self.without_lever, self.with_lever))
        change = (
            f"goes from {now} to {after}"
            if self.is_against_now
            else f"is {after}, and {without} without the lever"
        )
        return f"{f'in configuration {self.config}, ' if self.is_of_a_zoom else ''}{self.label} {change}"


class _Key(NamedTuple):
    measure: str
    field: int | None = None
    place: Place | None = None
    frequency: float | None = None


def acceptance(
    now: Sequence[Audit],
    without_lever: Sequence[Audit] | None,
    with_lever: Sequence[Audit],
    frequencies: Sequence[float] | None = None,
    excused: Collection[str] = (),
) -> list[Acceptance]:
    """Return the table, worst loss first. The three lenses list the same configurations in the same order.

    The MTF is taken at `frequencies`, by default at one that suits each configuration as it is now. The
    measures named in `excused` were meant to change, or are judged by a target, so they are never a cost.
    """
    controls = [None] * len(now) if without_lever is None else without_lever
    rows = [
        row
        for audits in zip(now, controls, with_lever, strict=True)
        for row in _rows(*audits, frequencies, excused)
    ]
    return sorted(rows, key=lambda row: (not row.is_cost, -row.loss))


def in_finer_detail(now: Audit, after: Audit, rows: Sequence[Acceptance]) -> list[Acceptance]:
    """Return the material losses of MTF past the frequency of `rows`, where a field still has contrast.

    That frequency suits the whole lens, and a sharp field hardly changes there.
    """
    own = next((each.frequency for each in rows if each.frequency and each.config == now.lens.config), None)
    finer = acceptance([now], None, [after], [times * own for times in _FINER]) if own else []
    return [each for each in finer if each.frequency and each.is_cost and (each.now or 0.0) >= _CONTRAST]


def _rows(
    now: Audit,
    control: Audit | None,
    after: Audit,
    frequencies: Sequence[float] | None,
    excused: Collection[str],
) -> Iterator[Acceptance]:
    # All three are measured as the lens now is, even if one of them has lost its focus.
    imaging = now.beam.imaging if isinstance(now.beam, Beam) else Imaging("focus")
    if frequencies is None:
        is_imaged = isinstance(now.beam, Beam) and imaging.kind != "no_focus"
        frequency = probe_of(now.performance).transfer.telling_frequency if is_imaged else None
        frequencies = [frequency] if frequency else []
    was, without, found = (
        _values(each, imaging, frequencies) if each else {} for each in (now, control, after)
    )
    if isinstance(now.beam, Beam) and now.beam.cut_to:
        # The stated marginal ray never gets through, so the speed is that of the one that does.
        for values, each in ((was, now), (without, control), (found, after)):
            values.pop(_Key("working_f_number"), None)
            if each and isinstance(each.beam, Beam) and (passed := each.beam.f_number_passed):
                values[_Key("working_f_number")] = passed
    for key in was | found:
        allowance, old, other, new = ALLOWANCES[key.measure], was.get(key), without.get(key), found.get(key)
        least = allowance.least_for(imaging, was.get(_Key("rms_spot", key.field), 0.0))
        floor = (
            getattr(now.space(key.place), "edge_floor", None)
            if key.measure == "rim_edge" and key.place
            else None
        )
        losses = [_loss(allowance, each, new, least, floor) for each in (old, other)]
        loss = max((each for each in losses if each is not None), default=0.0)
        is_angle = allowance.unit is units.BLUR and imaging.kind != "focus"
        at = f" at {key.frequency:g} {imaging.frequency_unit}" if key.frequency else ""
        yield Acceptance(
            **key._asdict(),
            name=allowance.words + at,
            config=now.lens.config,
            unit="mrad" if is_angle else allowance.unit.symbol,
            now=old,
            without_lever=other,
            with_lever=new,
            loss=loss,
            is_cost=loss > 1 and key.measure not in excused,
            is_against_now=losses[0] == loss or (losses[0] or 0.0) > 1 or other is None,
            is_of_a_zoom=now.lens.n_configs > 1,
        )


def _loss(
    allowance: Allowance, old: float | None, new: float | None, least: float, floor: float | None
) -> float | None:
    if old is None or new is None:
        return None if old is None else _LOST_WITH_THE_WAVEFRONT if allowance.unit is units.SHARE else _LOST
    if allowance.is_signed:
        old, new = abs(old), abs(new)
    worse = {"higher": new - old, "lower": old - new, "either": abs(new - old)}[allowance.worse]
    room = max(allowance.share * abs(old), least) if floor is None else old - least_rim_edge(old, floor)
    return min(worse / max(room, 1e-9), _LOST)


def meaningless(lens: Lens, imaging: Imaging) -> set[str]:
    """Name the measures of the system that say nothing of such a lens."""
    names = set() if imaging.holds_focal_length else {"efl", "f_number"}
    names |= {"f_number"} if has_nominal_f_number(lens) else set()
    return names | ({"working_f_number"} if imaging.kind == "afocal" else set())


def _values(audit: Audit, imaging: Imaging, frequencies: Sequence[float]) -> dict[_Key, float]:
    """Return all that can be measured on one lens."""
    skipped = meaningless(audit.lens, imaging)
    found: dict[_Key, float | None] = {
        _Key(name): getattr(audit.performance, name)
        for name, allowance in ALLOWANCES.items()
        if name in SYSTEM_MEASURES and allowance.is_of_the_system and name not in skipped
    }
    for element in audit.clearance.elements:
        space = audit.space(element.surfaces)
        found[_Key("diameter", place=element.surfaces)] = element.diameter
        # The smaller face goes on as a flat ring, so each face counts at its own edge.
        found[_Key("rim_edge", place=element.surfaces)] = space.edge_own if space else None
    if isinstance(audit.beam, Beam):
        for (name, frequency), values in _of_fields(audit, audit.beam, imaging, frequencies):
            for number, value in enumerate(np.ravel(values).tolist(), 1):
                found[_Key(name, number, None, frequency)] = value
    return {key: value for key, value in found.items() if value is not None and isfinite(value)}


def _of_fields(
    audit: Audit, beam: Beam, imaging: Imaging, frequencies: Sequence[float]
) -> Iterator[tuple[tuple[str, float | None], Numbers]]:
    probe = probe_of(audit.performance)
    yield ("rms_spot", None), beam.blurs_as(imaging)
    yield ("lateral_colour", None), probe.lateral_colours(imaging)
    yield ("chief_ray_angle", None), probe.chief_ray_angles
    yield ("light", None), beam.pupil.light
    if imaging.kind == beam.imaging.kind != "no_focus":
        yield ("distortion", None), probe.distortions
        yield ("illumination", None), probe.transfer.illumination
        for frequency in frequencies:
            for name, values in zip(
                ("mtf_tangential", "mtf_sagittal"), probe.transfer.mtf(frequency).T, strict=True
            ):
                yield (name, frequency), values
