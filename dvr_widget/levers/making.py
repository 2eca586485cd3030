"""Working out the levers for one place: which operands, with which sign and target."""

from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import Literal

from dvr_widget.base.wording import mm, span
from dvr_widget.checks.bounds import Bound, measured
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.measures import (
    CENTRE,
    CURVATURE,
    EDGE,
    FRONT_PROPORTION,
    PROPORTION,
    Measure,
    ShapeMeasure,
)
from dvr_widget.checks.shop_rules import steepness_of
from dvr_widget.checks.spaces import Pinch, Space
from dvr_widget.lens.model import Lens, Surface
from dvr_widget.lens.roles import FILMS
from dvr_widget.levers.lever import Basis, Lever
from dvr_widget.levers.recipes import RATIO, SUMS, lever_weight

# An optimiser parks a soft bound just short of its target, so targets lie past the limit.
_PAST_FLOOR, _PAST_CEILING = 1.1, 0.95
# Where no limit decides, the target is a step large enough to see.
_THICKER, _THINNER, _FLATTER = 1.25, 0.8, 0.9
_LEAST_AIM = 0.05


@dataclass(frozen=True)
class Maker:
    lens: Lens
    basis: Basis
    place: tuple[int, ...]

    def lever(
        self,
        measure: Measure,
        surface: int,
        at_least: bool,
        value: float,
        text: str,
        last: int | None = None,
        operand: str | None = None,
    ) -> Lever:
        """`value` is in the measure's unit. Rounding tightens a bound, but loosens one that only holds."""
        value /= self.lens.mm_per_unit**measure.unit.power
        digits = 3 - floor(log10(abs(value))) if value else 0
        target = (ceil if at_least != (self.basis == "hold") else floor)(
            round(value * 10**digits, 6)
        ) / 10**digits
        sign: Literal[">=", "<="] = ">=" if at_least else "<="
        return Lever(
            operand=operand or next(each.name for each in measure.operands if each.sign == sign),
            surface=surface,
            last_surface=last,
            sign=sign,
            target=target,
            unit=measure.unit.symbol_in(self.lens.unit),
            basis=self.basis,
            text=text,
            place=self.place,
            weight=lever_weight(self.lens),
        )

    def length(
        self, measure: ShapeMeasure, surfaces: tuple[int, int], thicker: bool, value: float, text: str
    ) -> Lever:
        first, last = surfaces
        # After a mirror, thicker means more negative.
        direction = self.lens.directions[first]
        at_least = thicker == (direction > 0)
        if last > first + 1:
            text += ": TTHI sums the rows across the stop or dummy; bound it with "
            text += "OPGT" if at_least else "OPLT"
            return self.lever(measure, first, at_least, direction * value, text, last - 1, SUMS[at_least])
        return self.lever(measure, first, at_least, direction * value, text)

    def flatter(self, face: Surface, curvature: float, text: str) -> Lever:
        """Bound a curvature on the side nearer to flat: from above if positive, from below if negative."""
        is_negative = curvature < 0
        text = f"Flatten surface {face.number} to a radius of {mm(1 / curvature)} or longer{text}"
        return self.lever(CURVATURE, face.number, is_negative, curvature, text)


def thicken(audit: Audit, space: Space, ordinary: float | None = None) -> list[Lever]:
    """Levers for glass that is too thin or air that is too tight. An `ordinary` centre is no longer rare."""
    if space.center is None or space.least is None or (pinch := space.pinch) is None:
        return []
    is_under = space.verdict == "under_floor"
    if space.role in FILMS and not is_under:
        return []
    make = Maker(audit.lens, "floor" if is_under else "suggestion", space.surfaces)
    limits = audit.clearance.limits
    if not is_under:
        # Rims that are meant to touch say nothing of how tight the gap is, so its centre is opened.
        is_seated = (space.edge_floor or 0.0) < (space.floor or 0.0) and space.kind == "air"
        height = 0.0 if is_seated and space.least > _LEAST_AIM else space.least_height or 0.0
        pinch = pinch._replace(value=space.least if height else space.center, height=height)
    aim = limits.aim(pinch.floor) if is_under else max(pinch.value * _THICKER, 0.0) or _LEAST_AIM
    edge_aim = limits.aim(space.edge_floor or 0.0) if is_under else min(aim, max(space.least, 0.0) * _THICKER)
    element = audit.element(space)
    diameter = element.diameter if element else None
    outliers = {each.rule: each for each in element.outliers} if element and not is_under else {}
    if blank := outliers.get("blank_edge"):
        aim = max(aim, (space.edge or 0.0) + blank.limit * _PAST_FLOOR - blank.value)
    edge_aim = edge_aim if is_under or space.kind == "air" else aim
    center = space.center + aim - pinch.value
    if is_wafer := bool(ordinary and not is_under):
        center = max(center, ordinary or 0.0)
    if diameter and "aspect" in outliers:
        center = max(center, diameter / audit.rules.max_aspect * _PAST_FLOOR)
    name, (first, last) = f"{space.kind} {span(space.surfaces)}", space.surfaces
    levers = [
        make.length(
            CENTRE,
            space.surfaces,
            True,
            center,
            f"Take the centre of {name} from {mm(space.center)} to {mm(center)}",
        )
    ]
    if last == first + 1 and diameter:
        direction = audit.lens.directions[first]
        wider = max(space.surfaces, key=lambda number: audit.lens.surfaces[number].semi_diameter or 0.0)
        text = (
            f"Hold thickness against diameter: divide CTVA {first} by DMVA {wider} (Mode 1) with DIVI, "
            f"all at weight 0, and bound that row with {'OPGT' if direction > 0 else 'OPLT'}"
        )
        ratio = make.lever(
            PROPORTION, first, direction > 0, direction * center / diameter, text, operand=RATIO
        )
        levers.append(ratio.model_copy(update={"diameter_surface": wider}))
        if direction > 0:
            text = (
                f"The same in one row: hold the clear diameter of surface {first}, with Mode at 1, "
                f"to this many times the centre thickness of {name}"
            )
            clear = 2 * (audit.lens.surfaces[first].semi_diameter or 0.0)
            levers.append(make.lever(FRONT_PROPORTION, first, False, clear / center, text, first))
    levers += _ease(make, space, pinch, aim)
    if last == first + 1 and space.edge is not None and space.edge_own is not None:
        # ETGT reads each face at its own rim, so it must make up the audit's shortfall from its own reading.
        own = audit.lens.directions[first] * measured([Bound(EDGE, first, last, True, 0.0)], audit.lens)[0]
        is_short = space.edge < edge_aim
        edge = own + edge_aim - space.edge if is_short else min(edge_aim, own)
        # On glass that reading is the real rim, which needs the margin too. In air it is no place at all.
        edge = max(edge, edge_aim) if is_short and space.kind == "glass" else edge
        text = (
            f"Keep the edge of {name}; this operand reads each face at its own semi-diameter, "
            f"where the edge is now {mm(own)}, while the audit reads both "
            f"at a height of {mm(space.edge_height)} and finds {mm(space.edge)}"
        )
        if edge > 0 and is_short:
            at = 0 if pinch.height and space.edge < space.center and not is_wafer else len(levers)
            levers.insert(at, make.length(EDGE, space.surfaces, True, edge, text))
        elif edge > 0 and space.kind == "glass":
            text += ". The edge is not the thin place, so this only guards it"
            levers.append(replace(make, basis="suggestion").length(EDGE, space.surfaces, True, edge, text))
    return levers


def _ease(make: Maker, space: Space, pinch: Pinch, aim: float) -> list[Lever]:
    """Flatten the face that pinches the space. On a meniscus that is not always the steeper one."""
    lens, height = make.lens, pinch.height
    front, back = (lens.surfaces[number] for number in space.surfaces)
    if not height:
        steepest = max(front, back, key=lambda face: abs(face.revolved.curvature) if face.revolved else 0.0)
        eased_face = relax(lens, steepest.number) if space.kind == "glass" else []
        return [lever.model_copy(update={"place": space.surfaces}) for lever in eased_face]
    direction = lens.directions[front.number]
    pinches = [
        (side * face.revolved.sag_at(height), face, face.revolved.curvature)
        for face, side in ((front, direction), (back, -direction))
        if face.revolved and side * face.revolved.curvature > 0 and face.number != lens.image
    ]
    sag, face, curvature = max(pinches, key=lambda each: each[0], default=(0.0, front, 0.0))
    if sag <= 0:
        return []
    less = sag - (aim - pinch.value)
    eased = abs(curvature) - 2 * sag / (height**2 + sag**2) + 2 * less / (height**2 + less**2)
    if not 0 < eased < abs(curvature) or (space.center or 0.0) < min(aim, space.floor or 0.0):
        return [
            Maker(lens, "suggestion", space.surfaces).flatter(
                face, curvature / 2, "; this alone will not make the room"
            )
        ]
    return [
        make.flatter(face, eased * curvature / abs(curvature), f", to leave {mm(aim)} at the narrowest place")
    ]


def thin(audit: Audit, space: Space, ordinary: float | None = None) -> list[Lever]:
    """Levers for thick glass or generous air, which would be `ordinary` at that centre."""
    if space.center is None or space.center <= 0 or space.role in FILMS:
        return []
    ceiling, surfaces, now = space.ceiling, space.surfaces, space.center
    if ceiling and ceiling.is_exceeded:
        surfaces, now = ceiling.surfaces, ceiling.value
        make, aim = Maker(audit.lens, "ceiling", space.surfaces), ceiling.limit * _PAST_CEILING
        aim = max(aim, min(ceiling.limit, space.floor or 0.0)) if surfaces == space.surfaces else aim
    else:
        make = Maker(audit.lens, "suggestion", space.surfaces)
        # No suggestion takes a centre under its floor.
        if (
            aim := max(min(now * _THINNER, ordinary or now), audit.clearance.limits.aim(space.floor or 0.0))
        ) >= now:
            return []
    text = f"Take the centre of {space.kind} {span(surfaces)} from {mm(now)} to {mm(aim)}"
    if (pinch := space.pinch) and pinch.spare < now - aim:
        text += ", with new curves, or it will break its floor"
    return [make.length(CENTRE, surfaces, False, aim, text)]


def relax(lens: Lens, number: int, least_steepness: float = 0.0) -> list[Lever]:
    """The lever for a surface that bends too steeply."""
    face = lens.surfaces[number]
    if face.revolved is None or not face.revolved.curvature:
        return []
    steepness = steepness_of(face)
    share = (
        min(_FLATTER, steepness / (least_steepness * _PAST_FLOOR))
        if steepness and least_steepness
        else _FLATTER
    )
    return [Maker(lens, "suggestion", (number,)).flatter(face, face.revolved.curvature * share, "")]


def reverse(lens: Lens, number: int) -> list[Lever]:
    """The lever for a surface that may bend the wrong way."""
    shape = lens.surfaces[number].revolved
    if shape is None or not shape.curvature or not lens.is_face(number):
        return []
    text = f"Take surface {number}, of radius {mm(1 / shape.curvature)}, through flat to the other sign"
    is_negative = shape.curvature < 0
    make = Maker(lens, "suggestion", (number,))
    return [make.lever(CURVATURE, number, is_negative, -shape.curvature / 10, text)]
