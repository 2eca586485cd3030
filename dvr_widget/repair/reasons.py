"""A repair in two lines: what was done, and what it cost. The acceptance table holds the rest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from dvr_widget.base.wording import mm, numbered, span
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.checks.shop_rules import radius_of
from dvr_widget.checks.targets import written
from dvr_widget.lens.shapes import FLAT
from dvr_widget.repair.locks import distance
from dvr_widget.repair.state import Place, State


def moved(place: Place, before: State, after: State) -> str:
    """Tell what became of a lever's place: of a space's tightest part, of a face, or of the whole length."""
    if not place:
        return "total track {} to {}".format(*(mm(each.performance.total_track) for each in (before, after)))
    old, new = before.audit.space(place), after.audit.space(place)
    if len(place) == 2 and (old is None or new is None):
        lengths = (distance(each.audit.lens, place) for each in (before, after))
        return "distance {} {} to {}".format(span(place), *map(mm, lengths))
    if old is None or new is None:
        slopes = [slope.angle for each in (before, after) if (slope := each.audit.anatomy.slope(place[0]))]
        if len(slopes) == 2 and (before.audit.lens.surfaces[place[0]].revolved or FLAT).terms:
            return "greatest slope of surface {} {:.1f}° to {:.1f}°".format(place[0], *slopes)
        radii = (radius_of(each.audit.lens.surfaces[place[0]]) for each in (before, after))
        return "radius of surface {} {} to {}".format(
            place[0], *(mm(each) if each else "flat" for each in radii)
        )
    where = old.pinch.where if old.pinch and old.verdict == "under_floor" else "centre"
    words, name = {"centre": ("centre", "center"), "edge": ("edge", "edge"), "between": ("least", "least")}[
        where
    ]
    return f"{words} of {old.kind} {span(place)} {mm(getattr(old, name))} to {mm(getattr(new, name))}"


def first_of(texts: Sequence[object]) -> str:
    return f"{texts[0]}" + (f" (and {len(texts) - 1} more)" if len(texts) > 1 else "")


def once_for_all(lines: Iterable[str]) -> list[str]:
    """Join the lines that say the same of several configurations."""
    configs: dict[str, list[int]] = defaultdict(list)
    for line in lines:
        found = re.fullmatch(r"in configuration (\d+), (.*)", line)
        configs[found[2] if found else line] += [int(found[1])] if found else []
    return [
        f"in {numbered('configuration', sorted(own))}, {text}" if own else text
        for text, own in configs.items()
    ]


def within_targets(rows: Sequence[Acceptance]) -> list[Acceptance]:
    """Return what a field has lost that would be a cost, had the designer's target not allowed it."""
    return [row for row in rows if row.field and row.loss > 1 and not row.is_cost]


def reached(before: State, after: State) -> list[str]:
    """Name each target of the designer's that was missed and is now met, since it explains some changes."""
    pairs = zip(before.audits, after.audits, before.targets, strict=True)
    found = (
        str(each)
        for was, now, targets in pairs
        for each in targets
        if each.source == "designer" and each.miss(was.performance) and each.miss(now.performance) == 0
    )
    return list(dict.fromkeys(found))


def verdict(
    before: State, after: State, rows: Sequence[Acceptance], not_met: Sequence[str], costs: Sequence[str]
) -> str:
    """Return the second line. It names the worst of what went wrong, and then the two main numbers."""
    everywhere = "any field or configuration" if before.audit.lens.n_configs > 1 else "any field"
    faults = [f"Not met: {first_of(not_met)}."] if not_met else []
    faults += [f"Cost: {first_of(once_for_all(costs))}."] if costs else []
    numbers = _main_numbers(before, after, rows)
    if faults:
        return " ".join([*faults, f"Overall, {numbers}."])
    if spent := within_targets(rows):
        return f"No cost beyond your targets, but {first_of(spent)}. Overall, {numbers}."
    return f"No loss past its allowance in {everywhere}: {numbers}."


def _main_numbers(before: State, after: State, rows: Sequence[Acceptance]) -> str:
    own = [row for row in rows if row.config == before.config]
    scale = next((row for name in ("efl", "magnification") for row in own if row.measure == name), None)
    where = f" in configuration {before.config}" * (before.audit.lens.n_configs > 1)
    told = (
        [f"{scale.name} {scale.written(scale.now)} to {scale.written(scale.with_lever)}{where}"]
        if scale
        else []
    )
    spots = [row for row in rows if row.measure == "rms_spot"]
    # A blur in angle cannot be held against one in mm.
    if spots := [row for row in spots if row.unit == spots[0].unit]:
        pair = (
            max((v for row in spots if (v := getattr(row, side)) is not None), default=None)
            for side in ("now", "with_lever")
        )
        told.append(
            "worst RMS spot {} to {}".format(*map(spots[0].written, pair))
            + " over all" * bool(where and scale)
        )
    return ", ".join(told) or f"total track {written('total_track', after.performance.total_track)}"
