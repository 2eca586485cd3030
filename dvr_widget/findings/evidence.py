"""The tool's numbers for a finding, as values and in words."""

from collections.abc import Callable, Sequence

from dvr_widget.base.record import Record
from dvr_widget.base.wording import mm, span
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import FirstOrder
from dvr_widget.checks.limits import edge_floor
from dvr_widget.checks.sensitivity import Sensitivity
from dvr_widget.checks.shop_rules import Element, radius_of, steepness_of
from dvr_widget.checks.shoulders import overlaps
from dvr_widget.checks.spaces import Space
from dvr_widget.findings.intent_tests import answering, says_too_long
from dvr_widget.findings.readings import Reading, Subject
from dvr_widget.lens.roles import FILMS, ROLE_WORDS

_FIELDS = {
    "angle": "half field {:.4g}°",
    "object_height": "object height {:.4g} mm",
    "paraxial_image_height": "image height {:.4g} mm",
    "real_image_height": "image height {:.4g} mm",
}


class Evidence(Record):
    """`answer` is the measurement that a decline of this finding carries; None if the tool has none.

    `tests` are the named tests behind the second opinion, and `advice` says what no lever can do.
    """

    lines: tuple[str, ...] = ()
    answer: str | None = None
    spaces: tuple[Space, ...] = ()
    elements: tuple[Element, ...] = ()
    first_order: FirstOrder | None = None
    sensitivity: tuple[Sensitivity, ...] = ()
    tests: tuple[Reading, ...] = ()
    advice: str | None = None


# It gives a sentence for each part of the subject, or None for a part that it cannot measure.
Measurement = Callable[[Subject, Sequence[Reading]], list[str | None]]


def describe_system(numbers: FirstOrder) -> str:
    at_infinity = " for an object at infinity" if numbers.magnification else ""
    parts = [
        f"focal length {mm(numbers.efl)}",
        f"f/{numbers.f_number:.3g}{at_infinity}" if numbers.f_number else None,
        _FIELDS[numbers.field_kind].format(numbers.field),
        f"magnification {numbers.magnification:.4g}" if numbers.magnification else None,
        f"total track {mm(numbers.total_track)}",
        f"back focus {mm(numbers.back_focus)}" if numbers.back_focus is not None else None,
    ]
    return ", ".join(filter(None, parts))


def space_name(space: Space) -> str:
    """Name a space by its role, as in "Glass 1-2" or "Resin skin 2-3"."""
    words = space.kind if space.role in (None, "element") else ROLE_WORDS[space.role]
    return f"{words.capitalize()} {span(space.surfaces)}"


def describe_space(audit: Audit, space: Space) -> str:
    name = space_name(space)
    if space.verdict == "join":
        return f"{name} is a join, which has no floor."
    if space.center is None:
        return f"{name} was not measured: {space.limitation}."
    parts = [f"centre {mm(space.center, space.floor)}"]
    if space.edge is None:
        parts.append(f"edge not measured ({space.limitation})")
    else:
        parts.append(f"edge {mm(space.edge, space.edge_floor)} at height {mm(space.edge_height)}")
    if (
        space.least is not None
        and space.least < min(space.center, space.center if space.edge is None else space.edge) - 1e-6
    ):
        parts.append(f"least {mm(space.least, space.floor)} at height {mm(space.least_height)}")
    held = audit.clearance.limits
    whose = {"default": " (default)", "shop": f" ({held.shop})", "designer": ""}
    limits = f"floor {mm(space.floor)}{whose[held.source('glass' if space.kind == 'glass' else 'air')]}"
    if space.edge_floor not in (None, space.floor):
        limits += f", {edge_floor(space.edge_floor)}"
    limits = "no floor, though its faces may not cross" if space.role in FILMS else limits
    if space.ceiling:
        limits += f", ceiling {mm(space.ceiling.limit)} ({space.ceiling.source})"
    overlap = overlaps([audit]).get(space.surfaces) if space.kind == "air" else None
    return " ".join(filter(None, [f"{name}: {', '.join(parts)}; {limits}.", overlap]))


def proportions(subject: Subject, _: Sequence[Reading]) -> list[str | None]:
    return [_proportion(subject.audit, space) for space in subject.spaces]


def _proportion(audit: Audit, space: Space) -> str | None:
    """Set glass against its diameter, and air against the air gaps next to it."""
    if space.center is None or space.kind == "cement":
        return None
    if space.role in FILMS:
        return f"{space_name(space)} is {mm(space.center)} thick, and is not an element."
    if space.kind == "glass":
        element = audit.element(space)
        if element is None or element.diameter is None:
            return None
        ratio = f" (1:{element.aspect:.1f})" if element.aspect else ""
        edge = "" if space.edge is None else f", with an edge of {mm(space.edge, space.edge_floor)}"
        return (
            f"Glass {span(space.surfaces)} is {mm(space.center)} thick on a "
            f"diameter of {mm(element.diameter)}{ratio}{edge}."
        )
    airs = [other for other in audit.clearance.spaces if other.kind == "air"]
    at = airs.index(space)
    beside = [f"{mm(o.center)} ({span(o.surfaces)})" for o in airs[max(at - 1, 0) : at + 2] if o != space]
    against = (
        f"the air gaps beside it are {' and '.join(beside)}"
        if beside
        else f"the total track is {mm(audit.clearance.total_track)}"
    )
    least = "" if space.least == space.center else f" and {mm(space.least, space.floor)} at its narrowest"
    said = f"Air {span(space.surfaces)} is {mm(space.center)} on the axis{least}; {against}."
    return " ".join(filter(None, [said, overlaps([audit]).get(space.surfaces)]))


def bends(subject: Subject, _: Sequence[Reading]) -> list[str | None]:
    return [_bend(subject.audit, number) for number in subject.stamps]


def what_was_meant(subject: Subject, readings: Sequence[Reading]) -> list[str | None]:
    return [*_length(subject), *(each.text for each in answering(subject, readings))]


def _length(subject: Subject) -> list[str]:
    numbers = subject.audit.clearance.first_order
    if not numbers.efl or not says_too_long(subject.note):
        return []
    ratio = numbers.total_track / abs(numbers.efl)
    return [
        f"The total track of {mm(numbers.total_track)} is {ratio:.2f} times the focal length of "
        f"{mm(numbers.efl)}."
    ]


def _bend(audit: Audit, number: int) -> str | None:
    surface = audit.lens.surfaces[number]
    if surface.revolved is None:
        return None
    radius, steepness = radius_of(surface), steepness_of(surface)
    if steepness is None or surface.semi_diameter is None:
        return f"Surface {number} is flat." if surface.revolved.is_flat else None
    if (surface.revolved.terms or surface.revolved.conic) and (slope := audit.anatomy.slope(number)):
        return (
            f"Surface {number} is an asphere on a diameter of {mm(2 * surface.semi_diameter)}; its "
            f"greatest slope "
            f"is {slope.angle:.1f}°, at a height of {mm(slope.height)}."
        )
    size = f"has a radius of {mm(radius)}" if radius else "is flat at its vertex"
    return (
        f"Surface {number} {size} on a diameter of {mm(2 * surface.semi_diameter)}; "
        f"its radius over diameter is {steepness:.2f}, where a hemisphere's is 0.5."
    )
