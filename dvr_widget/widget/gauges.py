"""A finding's numbers, made ready to be drawn."""

from collections.abc import Collection

from dvr_widget.base.wording import mm
from dvr_widget.checks.atlas import PERCENTILES, published
from dvr_widget.checks.spaces import PINCH_WORDS, Space
from dvr_widget.checks.zoom import is_fixed
from dvr_widget.findings.evidence import Evidence
from dvr_widget.findings.readings import Reading, written
from dvr_widget.widget.lens_view import config_name
from dvr_widget.widget.views import Bar, Gauge
from dvr_widget.workspace.candidates import Candidate

# These fit a cell of the table.
_SHORT = {
    "diameter_over_thickness": "D/mean t", "thickness_against_fellows": "t/fellows", "least_glass": "least",
    "gap_centre": "centre", "gap_edge": "edge",
    "ceiling": "centre", "gap_over_length": "gap/length", "max_slope": "slope",
    "gap_against_others": "gap/next", "room_over_length": "gap/length", "room_against_neighbours": "gap/next",
    "power": "D/f", "seidel_share": "strain", "track_over_focal_length": "track/f", "focal_length": "f",
    "total_track": "track", "max_aspect": "D/t", "min_steepness": "R/D", "min_blank_edge": "blank",
    "sign_in_form": "power", "n_elements": "elements", "f_number": "",
}  # fmt: skip
_PARTS = {f"Thickness {words}": part.replace("between", "least") for part, words in PINCH_WORDS.items()}


def gauges_of(evidence: Evidence, candidate: Candidate, raised_for: Collection[str]) -> list[Gauge]:
    """The first is the headline: a broken limit, else a test that supports the finding, else a proportion.

    The tests that it was `raised_for` come before the rest, so that a mended edge still shows its edge.
    """

    def rank(reading: Reading) -> tuple[bool, ...]:
        return (
            not reading.alarm,
            reading.name not in raised_for,
            not reading.supports,
            reading.name == "floor",
        )

    return [_gauge(each, candidate) for each in sorted(evidence.tests, key=rank)]


def centre_gauge(space: Space | None, candidate: Candidate) -> list[Gauge]:
    """A place that no test applies to, such as a window, still has a thickness to show."""
    if space is None or space.center is None:
        return []
    title, text = (
        f"Thickness {PINCH_WORDS['centre']}",
        "No limit applies, and there is nothing to compare it with.",
    )
    reading = Reading(
        name="centre",
        title=title,
        surfaces=space.surfaces,
        value=space.center,
        unit="mm",
        expected="",
        text=text,
        supports=False,
    )
    return [_gauge(reading, candidate)]


def _gauge(reading: Reading, candidate: Candidate) -> Gauge:
    value = written(reading.value, reading.unit)
    if reading.unit == "mm":
        value = mm(reading.value, reading.high if reading.low is None else reading.low)
    elif reading.unit == "yes or no":
        value = "As expected" if reading.value else "Not as expected"
    elif reading.name == "f_number":
        value = f"f/{value}"
    short = _PARTS.get(reading.title) or _SHORT.get(reading.name, reading.name.replace("_", " "))
    atlases = filter(None, (candidate.rules.atlas, published()))
    tables = (
        (f"{atlas.name} {kind}", table)
        for atlas in atlases
        for kind, table in atlas.tables.get(reading.name, {}).items()
    )
    kind, spread = next(
        ((kind, table.values) for kind, table in tables if table.count == reading.n_compared), ("", ())
    )
    value = value.replace("-", "\u2212")
    return Gauge(
        reading=reading,
        value=value,
        caption=reading.title.removeprefix("Thickness ")
        if reading.title in _PARTS
        else reading.title[0].lower() + reading.title[1:],
        among=f"{reading.title}, among {kind}",
        short=f"{'not a' if reading.supports else 'a'} {short}"
        if reading.unit == "yes or no"
        else f"{short} {value}".strip(),
        spread=spread,
        percentiles=PERCENTILES if spread else (),
    )


def sensitivity_bars(evidence: Evidence) -> list[Bar]:
    return [
        Bar(
            label=each.error.capitalize() + ("" if each.error == "thickness" else f" of {each.surface}"),
            value=max(each.growth, 0.0),
            text=f"{1000 * each.growth:+.2g} µm",
        )
        for run in evidence.sensitivity[:1]
        for each in run.perturbations
        if each.growth is not None
    ]


def travel_bars(space: Space | None, wants_more: bool, candidate: Candidate) -> list[Bar]:
    """Return a moving gap in each configuration: where it has least to spare, or else on the axis."""
    design = candidate.design_audit
    if space is None or len(design.limits) == 1 or is_fixed(design, space.surfaces):
        return []
    spaces = {config: design[config].space(space.surfaces) for config in design.limits}
    sizes = {
        config: each.pinch.value if wants_more and each.pinch else each.center
        for config, each in spaces.items()
        if each
    }
    return [
        Bar(label=config_name(candidate, config), value=size, text=mm(size))
        for config, size in sizes.items()
        if size is not None
    ]
