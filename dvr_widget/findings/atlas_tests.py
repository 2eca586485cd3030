"""The named tests of whether a proportion is rare among the lenses of an atlas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import floor
from typing import Literal

from dvr_widget.base.wording import span
from dvr_widget.checks.proportions import PROPORTIONS, Shelf, seidel_shares
from dvr_widget.checks.sites import Site
from dvr_widget.findings.readings import Reading, Subject, Test, written
from dvr_widget.rays.seidel import SUMS

# Where a table is too small to hold a tail, a value is in that tail once it is this far past all the others.
_PAST_THE_LAST = 1.2
# A value this far out, in percent, is rare enough to raise if another test supports it.
_AGREEING = 2.0
# In a lens made all of rods, no one of them is a slab.
_NOT_DENYING = 15.0
_MOST_IN_A_CLASSIC = 8


@dataclass(frozen=True)
class InAtlas:
    """A test of whether a proportion is rare, on the `side` that the finding complains of.

    It supports a finding in the last `tail` percent. The screen says `alarm` in the last `rare` percent, or
    where the proportion that it is `backed_by` is far out too. Whatever the atlas says, it is silent up to
    the first value of `between`, and never past the second.
    """

    proportion: str
    side: Literal["high", "low"]
    tail: float
    alarm: str | None = None
    rare: float = 0.5
    backed_by: "InAtlas | None" = None
    between: tuple[float, float] | None = None

    def __call__(self, subject: Subject) -> Iterator[Reading]:
        of = PROPORTIONS[self.proportion].of
        spaces = [space.surfaces for space in subject.spaces]
        places = (
            [()] if of == "lens" else [(number,) for number in subject.stamps] if of == "face" else spaces
        )
        for site in map(subject.site, places):
            value = PROPORTIONS[self.proportion].value(site)
            if value is not None and (shelves := PROPORTIONS[self.proportion].tables(site)):
                is_alarming = self._is_alarming(site, value, shelves)
                # Nearly every place is ordinary, and putting that into words is most of the work.
                if is_alarming or not subject.is_screened:
                    yield self._reading(site, value, shelves, is_alarming)

    def limit(self, site: Site, tail: float) -> float | None:
        """Return the value at which the last `tail` percent begin."""
        shelves = PROPORTIONS[self.proportion].tables(site)
        return self._limit(shelves, tail) if shelves else None

    def _limit(self, shelves: Sequence[Shelf], tail: float) -> float:
        """A table that is too small to hold the tail can only move the limit of the next one further out."""
        limits, is_high = [], self.side == "high"
        for _, _, table in shelves:
            if table.count * tail >= 100:
                limits.append(table.at(100 - tail if is_high else tail))
                break
            last = table.values[-1 if is_high else 0]
            limits.append(last + abs(last) * (_PAST_THE_LAST - 1 if is_high else 1 / _PAST_THE_LAST - 1))
        return (max if is_high else min)(limits)

    def _is_past(self, value: float, shelves: Sequence[Shelf], tail: float) -> bool:
        limit = self._limit(shelves, tail)
        return value > limit if self.side == "high" else value < limit

    def _is_alarming(self, site: Site, value: float, shelves: Sequence[Shelf]) -> bool:
        if self.between and not self.between[0] < value <= self.between[1]:
            return value > self.between[1]
        if not self.alarm or not self._is_past(value, shelves, max(self.rare, _AGREEING)):
            return False
        other, is_rare = self.backed_by, self._is_past(value, shelves, self.rare)
        if other is None or (backing := PROPORTIONS[other.proportion].value(site)) is None:
            return is_rare
        its_shelves = PROPORTIONS[other.proportion].tables(site)
        return bool(its_shelves) and other._is_past(
            backing, its_shelves, _NOT_DENYING if is_rare else other.tail
        )

    def _reading(self, site: Site, value: float, shelves: Sequence[Shelf], is_alarming: bool) -> Reading:
        proportion, is_high = PROPORTIONS[self.proportion], self.side == "high"
        (atlas, kind, table), limit = shelves[0], self._limit(shelves, self.tail)
        percentile = table.percentile(value)
        part = _part(percentile if is_high else 100 - percentile)
        where = f", {'surface ' * (len(site.surfaces) == 1)}{span(site.surfaces)}" if site.surfaces else ""
        return Reading(
            name=proportion.name,
            title=proportion.title,
            surfaces=site.surfaces,
            value=value,
            unit=proportion.unit,
            expected=f"{'at most' if is_high else 'at least'} {written(limit, proportion.unit)}",
            low=None if is_high else limit,
            high=limit if is_high else None,
            percentile=percentile,
            n_compared=table.count,
            supports=is_alarming or self._is_past(value, shelves, self.tail),
            alarm=self.alarm if is_alarming else None,
            text=f"{proportion.title}{where}: {written(value, proportion.unit)}, which is "
            f"{proportion.more if is_high else proportion.less} than {part} {table.count:,} "
            f"{atlas.name} {kind}.",
        )


WAFER = InAtlas("diameter_over_thickness", "high", 1.5, "The element is very thin for its diameter.")


def _part(share: float) -> str:
    """A share is rounded down, so that it never claims more than was counted."""
    if share == 100:
        return "all"
    return f"{floor(share * 10) / 10:g}% of" if share > 99 else f"{floor(share)}% of"


def away_from_the_stop(test: InAtlas) -> Test:
    """The stop's gap is the longest by design, as in a double Gauss, so there the test only informs."""

    def run(subject: Subject) -> Iterator[Reading]:
        for reading in test(subject):
            is_excused = (
                reading.supports and reading.surfaces[0] < subject.audit.lens.stop < reading.surfaces[1]
            )
            yield reading.model_copy(update={"supports": None}) if is_excused else reading

    return run


def of_elements(test: InAtlas) -> Test:
    """Run a test on the elements that a finding names, or on the worst if it names none.

    Only a meniscus can be the wrong way round, so only that keeps an alarm.
    """

    def run(subject: Subject) -> Iterator[Reading]:
        anatomy = subject.audit.anatomy
        readings = list(test(subject if subject.stamps else replace(subject, spaces=anatomy.elements)))
        if not subject.stamps and readings:
            # Of many elements one is always far out, so that alone supports nothing.
            worst = max(readings, key=lambda each: each.percentile or 0.0)
            readings = [worst.model_copy(update={"supports": None})]
        for reading in readings:
            front, back = map(anatomy.curvature, reading.surfaces)
            # Deep in a lens of many elements a meniscus may face either way, as its group requires.
            is_plain = (
                len(anatomy.elements) <= _MOST_IN_A_CLASSIC
                or reading.surfaces[0] <= anatomy.elements[1].surfaces[0]
            )
            if reading.alarm and not (front * back > 0 and is_plain):
                reading = reading.model_copy(update={"alarm": None})
            if reading.name == "seidel_share" and (shares := seidel_shares(subject.site(reading.surfaces))):
                most = f" That term is {SUMS[shares.index(max(shares))]}."
                reading = reading.model_copy(update={"text": reading.text + most})
            yield reading

    return run
