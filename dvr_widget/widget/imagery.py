"""The spots and the MTF of two lenses, to be drawn side by side."""

from collections.abc import Sequence

import numpy as np

from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.rays.beam import Beam
from dvr_widget.rays.transfer import transfer_of
from dvr_widget.widget.views import Bar, Curve, Imagery, Spot

# The curves run a little past the frequency at which the two were judged.
_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5)
_FINE_SHARES = (0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
_MOST_CURVES = 4


def imagery_of(rows: Sequence[Acceptance], before: Beam | str, after: Beam | str, is_fine: bool) -> Imagery:
    """`rows` are the acceptance table of the two, in one configuration. `is_fine` curves run further."""
    judged_at = min((each.frequency for each in rows if each.frequency), default=None)
    frequencies = [share * judged_at for share in (_FINE_SHARES if is_fine else _SHARES)] if judged_at else []
    spots = [
        Spot(field=row.field, before=_bar(row, row.now), after=_bar(row, row.with_lever))
        for row in rows
        if row.measure == "rms_spot" and row.field
    ]
    return Imagery(
        spots=sorted(spots, key=lambda each: each.field),
        curves=_curves(before, after, frequencies, {each.field for each in rows}),
        frequencies=frequencies,
        frequency_unit="" if isinstance(before, str) else before.imaging.frequency_unit,
    )


def _bar(row: Acceptance, value: float | None) -> Bar:
    return Bar(label=f"Field {row.field}", value=value or 0.0, text=row.written(value))


def _curves(
    before: Beam | str, after: Beam | str, frequencies: list[float], shared: set[int | None]
) -> list[Curve]:
    if not frequencies or isinstance(before, str) or isinstance(after, str):
        return []
    if before.imaging.kind != after.imaging.kind:
        return []
    old, new = (
        np.array([transfer_of(beam).mtf(each).min(1) for each in frequencies[1:]]) for beam in (before, after)
    )
    lit = [at for at in before.lit if at + 1 in shared]
    chosen = np.linspace(0, len(lit) - 1, _MOST_CURVES if lit else 0).round().astype(int)

    def curve(values: np.ndarray) -> list[float | None]:
        return [1.0, *(float(each) if np.isfinite(each) else None for each in values)]

    fields = dict.fromkeys(lit[at] for at in chosen)
    return [Curve(field=at + 1, before=curve(old[:, at]), after=curve(new[:, at])) for at in fields]
