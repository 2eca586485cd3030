"""What would answer a finding: its levers, and advice where no operand can do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import asin, degrees

from dvr_widget.base.wording import numbered, span
from dvr_widget.checks.forms import FORMS
from dvr_widget.checks.sites import by_depth
from dvr_widget.checks.spaces import Space
from dvr_widget.findings.atlas_tests import WAFER, InAtlas
from dvr_widget.findings.intent_tests import says_too_long
from dvr_widget.findings.readings import Reading, Subject
from dvr_widget.levers import forming, making
from dvr_widget.levers.lever import Lever
from dvr_widget.levers.offers import offered

# A rare proportion is taken back to where this percentage of the atlas is still further out.
_ORDINARY = 5.0
# Where no limit decides, the target is a step large enough to see.
_STEP = 0.9
_PAST_LIMIT = 0.98


@dataclass(frozen=True)
class Case:
    """A subject with its `readings`. `is_raised` says whether the screen raises its class at a place."""

    subject: Subject
    readings: Sequence[Reading]
    is_raised: Callable[[tuple[int, ...]], bool]

    def failed(self, *names: str) -> Reading | None:
        return next((each for each in self.readings if each.supports and each.name in names), None)


@dataclass(frozen=True)
class Remedy:
    levers: list[Lever] = field(default_factory=list)
    advice: str | None = None


def _alike(case: Case, space: Space, breaks_its_limit: Callable[[Space], bool]) -> list[Space]:
    """Return the other spaces that have the same defect: the same limit broken, or as rare a proportion."""
    others = [s for s in case.subject.audit.clearance.spaces if s.kind == space.kind and s is not space]
    if breaks_its_limit(space):
        return list(filter(breaks_its_limit, others))
    is_rare = case.is_raised(space.surfaces)
    return [s for s in others if is_rare and not breaks_its_limit(s) and case.is_raised(s.surfaces)]


def _centre_of_no_wafer(subject: Subject, space: Space) -> float | None:
    """Return the centre that brings an element within the proportion that its finding is held against."""
    anatomy = subject.audit.anatomy
    if space not in anatomy.elements:
        return None
    ratio = WAFER.limit(subject.site(space.surfaces), WAFER.tail)
    mean, diameter = anatomy.mean_thickness(space), anatomy.diameter(*space.surfaces)
    if not (ratio and mean and diameter) or diameter / mean <= ratio:
        return None
    return (space.center or 0.0) - mean + diameter / (_PAST_LIMIT * ratio)


def more_room(case: Case) -> Remedy:
    subject, levers = case.subject, []

    def thicken(space: Space) -> list[Lever]:
        return making.thicken(subject.audit, space, _centre_of_no_wafer(subject, space))

    for space in subject.spaces:
        alike = map(thicken, _alike(case, space, lambda s: s.verdict == "under_floor"))
        levers += offered(subject.audit, thicken(space), space, list(alike))
    return Remedy(levers)


def _ordinary_centre(subject: Subject, space: Space) -> float | None:
    """Return the centre at which a slab or a long gap would no longer be rare."""
    site, anatomy, centre = subject.site(space.surfaces), subject.audit.anatomy, space.center or 0.0
    if space in anatomy.elements:
        ratio = InAtlas("diameter_over_thickness", "low", _ORDINARY).limit(site, _ORDINARY)
        mean, diameter = anatomy.mean_thickness(space), anatomy.diameter(*space.surfaces)
        return centre - mean + diameter / ratio if ratio and mean and diameter else None
    share = InAtlas("gap_over_length", "high", _ORDINARY).limit(site, _ORDINARY)
    if share and share < 1 and space in anatomy.gaps and len(anatomy.gaps) > 1:
        return (anatomy.distance(*anatomy.span) - centre) * share / (1 - share)
    return None


def less_room(case: Case) -> Remedy:
    subject, levers = case.subject, []

    def trim(space: Space) -> list[Lever]:
        return making.thin(subject.audit, space, _ordinary_centre(subject, space))

    for space in subject.spaces:
        alike = map(trim, _alike(case, space, lambda s: bool(s.ceiling and s.ceiling.is_exceeded)))
        levers += offered(subject.audit, trim(space), space, list(alike))
    return Remedy(levers)


def _flatten(subject: Subject, number: int) -> list[Lever]:
    audit, rules = subject.audit, subject.audit.rules
    shape, slope = audit.lens.surfaces[number].revolved, audit.anatomy.slope(number)
    if not (shape and (shape.terms or shape.conic)):
        return making.relax(audit.lens, number, rules.min_steepness)
    usual = degrees(asin(min(0.5 / max(rules.min_steepness, 1e-9), 1.0)))
    limit = _PAST_LIMIT * (rules.max_slope or usual)
    return (
        forming.ease_slope(audit, number, limit if slope.angle > limit else _STEP * slope.angle)
        if slope
        else []
    )


def less_bend(case: Case) -> Remedy:
    subject, levers = case.subject, []
    for number in subject.stamps:
        others = [n for n in subject.audit.lens.faces if n not in subject.stamps and case.is_raised((n,))]
        levers += offered(
            subject.audit, _flatten(subject, number), None, [_flatten(subject, n) for n in others]
        )
    is_steep = case.failed("slope", "incidence", "max_slope", "min_steepness")
    advice = "If flattening it costs too much, split the element in two, or use a glass of higher index."
    return Remedy(levers, advice + _steeper_elsewhere(case) if is_steep else None)


def _steeper_elsewhere(case: Case) -> str:
    """A face that is as steep and has no finding would look like an oversight."""
    subject, own = case.subject, case.failed("slope")
    if not own:
        return ""
    steeper = {
        number: slope.angle
        for number in subject.audit.anatomy.curved_faces
        if number not in subject.stamps and (slope := subject.audit.anatomy.slope(number))
        if slope.angle >= own.value and not case.is_raised((number,))
        if by_depth(subject.site((number,))) != by_depth(subject.site(own.surfaces))
    }
    if not steeper:
        return ""
    named = numbered("surface", (f"{number} ({angle:.1f}°)" for number, angle in steeper.items()), 4)
    return f" The screen does not raise {named}, since a very wide lens has deep front faces by nature."


def other_sign(case: Case) -> Remedy:
    subject = case.subject
    levers = [lever for number in subject.stamps for lever in making.reverse(subject.audit.lens, number)]
    turned = case.failed("bending")
    advice = turned and (
        f"An optimiser seldom bends an element through flat. Turn {span(turned.surfaces)} round "
        "(Reverse Elements, in the Lens Data Editor), and optimise again."
    )
    return Remedy(offered(subject.audit, levers), advice or None)


def other_kind(case: Case) -> Remedy:
    subject = case.subject
    failed = case.failed("sign_in_form")
    own = (space.surfaces for space in subject.spaces if space.kind == "glass")
    strained = (each.surfaces for each in case.readings if each.name == "seidel_share")
    place = failed.surfaces if failed else next(chain(own, strained), subject.stamps)
    advice = (
        "No operand turns one kind of element into another. Split it, turn it round or replace it in the "
        "lens editor, and optimise again. The lever only keeps it from getting worse."
    )
    return Remedy(offered(subject.audit, forming.hold_bend(subject.audit, place)), advice)


def more_symmetry(case: Case) -> Remedy:
    audit, stamps, lopsided = case.subject.audit, case.subject.stamps, case.failed("halves")
    levers = forming.straighten(audit, stamps[-1]) if case.failed("tilt", "decentre") else []
    levers += forming.balance(audit, _PAST_LIMIT * lopsided.high if lopsided and lopsided.high else None)
    advice = (
        "To make the halves mirror each other, tie the rear radii and thicknesses to the front ones with "
        "pickups."
    )
    return Remedy(offered(audit, levers or forming.hold_bend(audit, stamps)), advice if lopsided else None)


def to_the_intent(case: Case) -> Remedy:
    """A lens that is too long has its lever first, since that is the one that the steer acts on."""
    subject, audit = case.subject, case.subject.audit
    track, efl, levers, advice = audit.clearance.total_track, abs(audit.clearance.efl or 0.0), [], []
    if stated := case.failed("total_track"):
        levers += forming.shorten(audit, min(_PAST_LIMIT * (stated.high or track), _PAST_LIMIT * track))
    elif says_too_long(subject.note):
        levers += forming.shorten(audit, _STEP * track)
    if wrong := case.failed("focal_length"):
        wanted = ((wrong.low or 0.0) * (wrong.high or 0.0)) ** 0.5
        advice.append(f"Scale the lens by {wanted / wrong.value:.3g} (Scale Lens), or correct the intent.")
        # In a zoom the wrong focal length may be that of another configuration.
        levers += forming.refocus(audit, wanted * efl / wrong.value)
    if case.failed("f_number"):
        advice.append(
            "The f-number is set by the system aperture, which no operand changes; set it, or correct "
            "the intent."
        )
    if case.failed("field"):
        advice.append(
            "The field is set in the field editor, which no operand changes; set it, or correct the intent."
        )
    if telephoto := case.failed("telephoto"):
        levers += forming.shorten(audit, track - (telephoto.value - _PAST_LIMIT) * efl)
    if case.failed("retrofocus"):
        levers += forming.lengthen_back_focus(audit, efl / _PAST_LIMIT)
    if case.failed("n_elements", *FORMS):
        advice.append(
            "An optimiser does not change a lens's form. Start from a lens of that form, or add, split or "
            "turn round elements by hand."
        )
    return Remedy(offered(audit, levers or forming.shorten(audit, track, "hold")), " ".join(advice) or None)
