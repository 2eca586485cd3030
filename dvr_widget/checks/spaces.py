"""The real spaces of a lens, each measured and held against its limits."""

from typing import Literal, NamedTuple

from dvr_widget.base.record import Record
from dvr_widget.checks.limits import ROUNDING, Limits, Medium
from dvr_widget.checks.measures import CENTRE
from dvr_widget.checks.operands import Pull, pulls
from dvr_widget.checks.thickness import measure_between
from dvr_widget.lens.frames import Frame
from dvr_widget.lens.model import Lens, Place, Role
from dvr_widget.lens.roles import FILMS, roles
from dvr_widget.rays.paraxial import paraxial

Kind = Literal["glass", "air", "cement"]

PINCH_WORDS = {"centre": "on the axis", "edge": "at the edge", "between": "between axis and edge"}
_CEILINGS = {each.medium: each.name for each in CENTRE.operands if each.medium and each.sign == "<="}


class Ceiling(Record):
    """A declared ceiling and the centre thickness held against it.

    A merit row bounds each surface's own thickness, so across a stop `surfaces` is a part of the space.
    """

    limit: float
    source: Literal["designer", "merit function"]
    surfaces: tuple[int, int]
    value: float

    @property
    def is_exceeded(self) -> bool:
        return self.value > self.limit + ROUNDING


class Pinch(NamedTuple):
    """A thickness at one `height`, with the floor that holds there."""

    value: float
    floor: float
    height: float
    where: Literal["centre", "edge", "between"]

    @property
    def spare(self) -> float:
        return self.value - self.floor


class Space(Record):
    """A piece of glass, or the air from one face to the next or to the image. Lengths in mm.

    `kind` is the medium, and `role` what the space is for. A resin skin, an immersion liquid and a cover
    slip have a floor of 0, so that only faces that cross are a fault. `floor` holds on the axis, `edge_floor`
    at the edge, and the lower of the two between them. Older records have no role, and one floor for all.
    """

    surfaces: tuple[int, int]
    kind: Kind
    material: str | None
    verdict: Literal["under_floor", "meets_floor", "unmeasured", "join"]
    center: float | None = None
    edge: float | None = None
    edge_height: float | None = None
    edge_own: float | None = None
    least: float | None = None
    least_height: float | None = None
    floor: float | None = None
    ceiling: Ceiling | None = None
    limitation: str | None = None
    role: Role | None = None
    edge_floor: float | None = None

    @property
    def has_thinner_rim(self) -> bool:
        """Whether an element goes on thinning past its smaller face, where its edge is read."""
        if self.role != "element" or self.edge is None or self.edge_own is None:
            return False
        return self.edge >= 0 and self.edge_own < self.edge - 1e-3

    @property
    def pinch(self) -> Pinch | None:
        """The part that has the least to spare over its floor, or is furthest under it."""
        if self.least is None or self.center is None or self.floor is None:
            return None
        at_edge = self.floor if self.edge_floor is None else self.edge_floor
        parts = [Pinch(self.center, self.floor, 0.0, "centre")]
        if self.edge is not None:
            parts.append(Pinch(self.edge, at_edge, self.edge_height or 0.0, "edge"))
        if self.least < min(part.value for part in parts) - ROUNDING:
            parts.append(Pinch(self.least, min(self.floor, at_edge), self.least_height or 0.0, "between"))
        return min(parts, key=lambda part: part.spare)


def kind_of(role: Role) -> Kind:
    return "cement" if role == "cement" else "air" if role in ("air", "vacuum") else "glass"


def has_virtual_image(lens: Lens) -> bool:
    """Whether the image lies before the last face because the light leaves it diverging.

    A converging lens whose focus has sunk into its own glass does not count, since that is a fault to report.
    """
    if not lens.faces or lens.is_tilted or lens.surfaces[lens.faces[-1]].glass:
        return False
    first, last = lens.faces[0], lens.faces[-1]
    back_focus = lens.directions[last] * sum(surface.thickness for surface in lens.surfaces[last:])
    if back_focus >= 0:
        return False
    is_inside = -back_focus < sum(abs(surface.thickness) for surface in lens.surfaces[first:last])
    if (model := paraxial(lens)) is None:
        return not is_inside
    diverges = model.axial.heights[last] * model.axial.angles[last] >= 0 or model.efl is None
    return diverges and not (is_inside and (model.efl or 0) > 0)


def measure_spaces(lens: Lens, placed: list[Frame], limits: Limits) -> list[Space]:
    """The object space is not audited, and nor is the way back to a virtual image."""
    spaces = list(roles(lens).items())[: -1 if has_virtual_image(lens) else None]
    ceilings = [pull for pull in pulls(lens) if pull.row.operand in _CEILINGS.values()]
    return [_measure(lens, placed, limits, ceilings, *space) for space in spaces]


def _measure(
    lens: Lens, placed: list[Frame], limits: Limits, ceilings: list[Pull], place: Place, role: Role
) -> Space:
    (first, last), kind = place, kind_of(role)
    glass = lens.surfaces[first].glass
    space = Space(
        surfaces=place, kind=kind, role=role, material=glass.name if glass else None, verdict="unmeasured"
    )
    floors = dict(zip(("floor", "edge_floor"), _floors(lens, limits, place, role), strict=True))
    if doubt := next((doubt for doubt in lens.doubts if doubt.bears_on(first, last)), None):
        limitation = doubt.cause[0].lower() + doubt.cause[1:]
        return space.model_copy(update={"limitation": limitation} | floors)
    if kind == "cement":
        center = measure_between(lens, placed, first, last).center
        return space.model_copy(update={"verdict": "join", "center": center})
    inside = next((s for s in lens.surfaces[first + 1 : last] if s.shape is None), None)
    if kind == "air" and lens.is_folded:
        limitation = "air gaps are not judged in a folded system"
    elif inside:
        limitation = f"it holds surface {inside.number}, of type {inside.type[:30]}"
    else:
        found = measure_between(lens, placed, first, last)
        space = space.model_copy(update=vars(found) | floors)
        is_under = (pinch := space.pinch) is not None and pinch.spare < -ROUNDING
        verdict = "under_floor" if is_under else "unmeasured" if found.limitation else "meets_floor"
        ceiling = (
            None
            if found.center is None
            else _ceiling(lens, limits, ceilings, kind, first, last, found.center)
        )
        return space.model_copy(update={"verdict": verdict, "ceiling": ceiling})
    return space.model_copy(update={"limitation": limitation} | floors)


def is_window(lens: Lens, place: Place) -> bool:
    """Whether a piece of glass is a plate with two flat faces, such as a filter or a cover glass."""
    return all((shape := lens.surfaces[number].revolved) and shape.is_flat for number in place)


def _floors(lens: Lens, limits: Limits, place: Place, role: Role) -> tuple[float | None, float | None]:
    """Return the floors at the centre and at the edge."""
    kind, window = kind_of(role), limits.min_window
    if kind == "cement":
        return None, None
    if role in FILMS:
        return 0.0, 0.0
    if window is not None and kind == "glass" and is_window(lens, place):
        return (min(window, limits.min_glass),) * 2
    # A cover glass may lie right on the sensor.
    if window is not None and place[1] == lens.image and len(lens.faces) > 1:
        before = lens.faces[-2]
        if lens.surfaces[before].glass and is_window(lens, (before, place[0])):
            return 0.0, min(0.0, limits.edge_floor(kind))
    diameter = 2 * max(lens.surfaces[number].semi_diameter or 0.0 for number in place)
    return limits.floor(kind, diameter), limits.edge_floor(kind, diameter)


def _ceiling(
    lens: Lens, limits: Limits, ceilings: list[Pull], medium: Medium, first: int, last: int, center: float
) -> Ceiling | None:
    if (limit := limits.ceiling(medium)) is not None:
        return Ceiling(limit=limit, source="designer", surfaces=(first, last), value=center)
    declared = [
        Ceiling(
            limit=abs(pull.target) * lens.mm_per_unit,
            source="merit function",
            surfaces=(number, number + 1),
            value=lens.surfaces[number].thickness * lens.directions[number],
        )
        for pull in ceilings
        if pull.row.operand == _CEILINGS[medium] and pull.sign in (None, "<=")
        for number in range(max(first, pull.row.int1), min(last, pull.row.int2 + 1))
    ]
    return max(declared, key=lambda ceiling: ceiling.value - ceiling.limit, default=None)
