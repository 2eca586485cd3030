"""The table of finding classes: for each one, its words, its measures, its tests and its levers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.limits import Medium
from dvr_widget.checks.sites import places
from dvr_widget.findings import evidence, intent_tests, remedies
from dvr_widget.findings import shape_tests as tests
from dvr_widget.findings.atlas_tests import WAFER, InAtlas, away_from_the_stop, of_elements
from dvr_widget.findings.evidence import Measurement
from dvr_widget.findings.readings import Brief, Reading, Subject, Test
from dvr_widget.findings.remedies import Case, Remedy

# This is the order in which the prompt lists them.
Direction = Literal[
    "looks_tight",
    "looks_generous",
    "too_thin",
    "too_thick",
    "asymmetric",
    "steep_bend",
    "wrong_sign_suspected",
    "not_the_expected_form",
    "wrong_kind_element",
]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
PlaceKind = Literal["glass", "air", "cement", "surface", "system"]


@dataclass(frozen=True, kw_only=True)
class FindingClass:
    """`places` are the kinds of place that it can be raised on.

    A class with a `medium` is about the thickness of a space, and `wants_more` of it or less. One that
    `is_about_proportion` is never settled by a limit that is met. `answer` is the measurement that a decline
    carries, and `context` are measurements that are shown but answer nothing.

    The geometry screen runs its `tests` on each place of the kind that it `screens`. A second opinion runs
    `further_tests` too, which take longer or are never grounds for a finding by themselves.
    """

    name: Direction
    title: str
    places: tuple[PlaceKind, ...]
    remedy: Callable[[Case], Remedy]
    medium: Medium | None = None
    wants_more: bool = False
    is_about_proportion: bool = False
    answer: Measurement | None = None
    context: Measurement | None = None
    shows_first_order: bool = False
    shows_sensitivity: bool = False
    screens: Literal["space", "element", "face", "lens"] | None = None
    tests: tuple[Test, ...] = ()
    further_tests: tuple[Test, ...] = ()

    def read(self, subject: Subject) -> list[Reading]:
        chosen = self.tests if subject.is_screened else (*self.tests, *self.further_tests)
        return [reading for test in chosen for reading in test(subject)]

    def alarms(self, audit: Audit, place: tuple[int, ...], brief: Brief) -> list[Reading]:
        """Return the readings for which the geometry screen raises this class at a place."""
        spaces = [
            s
            for s in audit.clearance.spaces
            if place and s.surfaces[0] <= place[0] and place[-1] <= s.surfaces[1]
        ]
        spaces = [space for space in spaces if self.medium in (None, space.kind)]
        subject = Subject(audit, place, spaces, brief, is_screened=True)
        return [each for each in self.read(subject) if each.alarm]

    def screened_places(self, audit: Audit) -> list[tuple[int, ...]]:
        if self.screens == "space":
            return [space.surfaces for space in audit.clearance.spaces if space.kind == self.medium]
        return places(self.screens, audit.anatomy) if self.screens else []


_OF_A_FACE: tuple[PlaceKind, ...] = ("glass", "cement", "surface")
_BESIDE_ITS_FELLOWS = InAtlas("thickness_against_fellows", "high", tail=1.0)
_BESIDE_OTHER_GAPS = InAtlas("gap_against_others", "high", tail=1.0)
_STRAIN = of_elements(InAtlas("seidel_share", "high", tail=1.0))
_TURNED = InAtlas("bending", "high", tail=2.0, rare=1.0, alarm="The meniscus has its back to the stop.")
# This is the order in which a menu lists them. The tails of one class add up to under 5%, which is how often
# its second opinion may support a finding on an ordinary place.
_CLASSES = (
    FindingClass(
        name="too_thin",
        title="Too thin",
        places=("glass",),
        medium="glass",
        wants_more=True,
        is_about_proportion=True,
        answer=evidence.proportions,
        shows_sensitivity=True,
        screens="space",
        tests=(
            tests.against_the_floor,
            WAFER,
            tests.own_rule("aspect", "Diameter over centre", "", "The element is too thin for the shop."),
            tests.own_rule(
                "blank_edge",
                "Edge on a blank",
                "mm",
                "The edge leaves too little glass on an oversize blank.",
            ),
        ),
        further_tests=(InAtlas("thickness_against_fellows", "low", 0.5), InAtlas("least_glass", "low", 1.0)),
        remedy=remedies.more_room,
    ),
    FindingClass(
        name="too_thick",
        title="Too thick",
        places=("glass",),
        medium="glass",
        answer=evidence.proportions,
        screens="space",
        tests=(
            tests.against_the_ceiling,
            InAtlas(
                "diameter_over_thickness",
                "low",
                2.0,
                "The element is a slab for its diameter.",
                backed_by=_BESIDE_ITS_FELLOWS,
            ),
        ),
        further_tests=(_BESIDE_ITS_FELLOWS,),
        remedy=remedies.less_room,
    ),
    FindingClass(
        name="looks_tight",
        title="Air looks tight",
        places=("air",),
        medium="air",
        wants_more=True,
        answer=evidence.proportions,
        screens="space",
        tests=(tests.against_the_floor,),
        further_tests=(
            InAtlas("gap_centre", "low", 1.0),
            InAtlas("gap_edge", "low", 1.0),
            InAtlas("room_against_neighbours", "low", 1.0),
            InAtlas("room_over_length", "low", 1.0),
        ),
        remedy=remedies.more_room,
    ),
    FindingClass(
        name="looks_generous",
        title="Air looks generous",
        places=("air",),
        medium="air",
        answer=evidence.proportions,
        screens="space",
        tests=(
            tests.against_the_ceiling,
            InAtlas(
                "gap_over_length",
                "high",
                2.5,
                "The air gap dwarfs the rest of the lens.",
                1.0,
                _BESIDE_OTHER_GAPS,
            ),
        ),
        further_tests=(away_from_the_stop(_BESIDE_OTHER_GAPS),),
        remedy=remedies.less_room,
    ),
    FindingClass(
        name="not_the_expected_form",
        title="Not the expected form",
        places=("system",),
        answer=evidence.what_was_meant,
        shows_first_order=True,
        screens="lens",
        tests=(intent_tests.against_the_intent,),
        further_tests=(intent_tests.length_if_asked,),
        remedy=remedies.to_the_intent,
    ),
    # Radii restate what was seen and do not say whether it was meant, so they answer only a steep bend.
    FindingClass(
        name="wrong_kind_element",
        title="Wrong kind of element",
        places=("glass", "system"),
        context=evidence.bends,
        further_tests=(
            tests.sign_in_its_form,
            of_elements(InAtlas("power", "high", 1.0)),
            of_elements(InAtlas("bending", "high", 1.5)),
            _STRAIN,
        ),
        remedy=remedies.other_kind,
    ),
    FindingClass(
        name="steep_bend",
        title="Steep bend",
        places=_OF_A_FACE,
        answer=evidence.bends,
        screens="face",
        tests=(
            InAtlas("slope", "high", 2.0, "The surface is close to a hemisphere.", 1.0, between=(60, 69)),
            tests.against_the_slope_limit,
            tests.own_rule("steepness", "Radius over diameter", "", "The surface is too steep for the shop."),
        ),
        further_tests=(InAtlas("incidence", "high", 1.5),),
        remedy=remedies.less_bend,
    ),
    FindingClass(
        name="wrong_sign_suspected",
        title="Wrong sign suspected",
        places=_OF_A_FACE,
        context=evidence.bends,
        screens="element",
        tests=(of_elements(_TURNED),),
        further_tests=(tests.sign_in_its_form, of_elements(InAtlas("power", "high", 0.5)), _STRAIN),
        remedy=remedies.other_sign,
    ),
    FindingClass(
        name="asymmetric",
        title="Asymmetric",
        places=(*_OF_A_FACE, "air"),
        context=evidence.bends,
        further_tests=(tests.tilts_and_decentres, tests.halves_about_the_stop),
        remedy=remedies.more_symmetry,
    ),
)
CLASSES: dict[Direction, FindingClass] = {each.name: each for each in _CLASSES}


def classes_for(place: PlaceKind) -> list[FindingClass]:
    return [each for each in CLASSES.values() if place in each.places]
