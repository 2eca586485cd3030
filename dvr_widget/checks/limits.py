"""Floors and ceilings on thickness, and where each came from."""

from math import inf, isfinite
from numbers import Real
from typing import Literal, get_args

from dvr_widget.base.errors import DvrError
from dvr_widget.base.record import Record
from dvr_widget.base.wording import mm
from dvr_widget.checks.shop import Shop

Medium = Literal["glass", "air"]
Asked = dict[str, float | None]

FLOORS = ("min_air", "min_glass", "min_air_edge", "min_glass_edge")
# Arithmetic must not push a thickness that sits on its limit past it.
ROUNDING = 1e-9
# An optimiser parks a soft bound just short of its target, so with no shop we aim this far past it.
_PAST_FLOOR, _PAST_ZERO = 1.1, 0.05
_SCALED = {"min_glass": "glass_per_diameter", "min_glass_edge": "edge_per_diameter"}


class Limits(Record):
    """Thickness limits in mm. An edge floor of None is the centre's, and one under zero lets rims touch.

    `defaults` names the floors that nobody has set, and `from_shop` those that the `shop` gave. The rest are
    the designer's own. A shop's glass floors rise to a share of the diameter, and give way to `min_window`
    on a flat window.
    """

    min_air: float = 0.5
    min_glass: float = 1.0
    max_air: float | None = None
    max_glass: float | None = None
    defaults: tuple[str, ...] = ("min_air", "min_glass")
    min_air_edge: float | None = None
    min_glass_edge: float | None = None
    shop: str | None = None
    from_shop: tuple[str, ...] = ()
    glass_per_diameter: float = 0.0
    edge_per_diameter: float = 0.0
    min_window: float | None = None
    margin: float | None = None

    @classmethod
    def of(cls, shop: Shop) -> "Limits":
        given = shop.model_dump(
            include={*FLOORS, *_SCALED.values(), "min_window", "margin"}, exclude_defaults=True
        )
        return cls(
            **given,
            defaults=tuple(name for name in cls().defaults if name not in given),
            shop=shop.name if given else None,
            from_shop=tuple(name for name in FLOORS if name in given),
        )

    def floor(self, medium: Medium, diameter: float = 0.0) -> float:
        """Return the floor on the axis."""
        if medium == "air":
            return self.min_air
        return max(self.min_glass, round(self.glass_per_diameter * diameter, 2))

    def edge_floor(self, medium: Medium, diameter: float = 0.0) -> float:
        own = self.min_glass_edge if medium == "glass" else self.min_air_edge
        if own is None:
            return self.floor(medium, diameter)
        return max(own, round(self.edge_per_diameter * diameter, 2)) if medium == "glass" else own

    def aim(self, floor: float) -> float:
        """Return the thickness that a repair aims at. A floor of zero needs a margin too."""
        floor = max(floor, 0.0)
        return (floor * _PAST_FLOOR or _PAST_ZERO) if self.margin is None else floor + self.margin

    def ceiling(self, medium: Medium) -> float | None:
        return self.max_glass if medium == "glass" else self.max_air

    def source(self, medium: Medium, at_edge: bool = False) -> Literal["default", "shop", "designer"]:
        name = f"min_{medium}"
        name += "_edge" * (at_edge and getattr(self, f"{name}_edge") is not None)
        return "default" if name in self.defaults else "shop" if name in self.from_shop else "designer"

    @property
    def has_own_floor(self) -> bool:
        return any(
            self.source(each, edge) == "designer" for each in get_args(Medium) for edge in (False, True)
        )

    def is_default(self, medium: Medium) -> bool:
        return self.source(medium) == "default"

    def overridden(self, asked: Asked) -> "Limits":
        """Apply what the designer asked for. None leaves a limit as it is; inf removes a ceiling."""
        given = {name: value for name, value in asked.items() if value is not None}
        for name, value in given.items():
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not is_number or not value >= 0 or (name.startswith("min") and not isfinite(value)):
                raise DvrError("bad_limit", f"{name} cannot be {value!r}; give a length in mm, zero or more.")
        limits = self.model_copy(
            update={name: None if value == inf else float(value) for name, value in given.items()}
            # The designer's own number holds at every diameter.
            | {scaled: 0.0 for name, scaled in _SCALED.items() if name in given}
            | {
                kind: tuple(name for name in getattr(self, kind) if name not in given)
                for kind in ("defaults", "from_shop")
            }
        )
        for medium in ("air", "glass"):
            floor, ceiling = limits.floor(medium), limits.ceiling(medium)
            if ceiling is not None and ceiling < floor:
                raise DvrError(
                    "bad_limit",
                    f"max_{medium} ({ceiling:g} mm) is under min_{medium} ({floor:g} mm); "
                    "raise one or lower the other.",
                )
        return limits


def edge_floor(floor: float) -> str:
    return f"edge {mm(floor)}" if floor > 0 else "rims may touch"
