"""What changed from one design to another, in every configuration."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from math import fsum, isclose

from dvr_widget.base.record import Record
from dvr_widget.checks.change import Change, Difference
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.contents import Entry, glass_name, of_cells, of_row, of_system, plain, shown, words
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.merit_changes import merit_changes
from dvr_widget.checks.spaces import Space
from dvr_widget.lens.editor import Editor
from dvr_widget.lens.glass import Glass
from dvr_widget.lens.matching import Matching, Pair, match_surfaces
from dvr_widget.lens.model import Lens
from dvr_widget.lens.passes import Passes, find_passes
from dvr_widget.lens.prescription import Prescription, Row

# A number that was worked out, and not read, differs by this fraction through arithmetic alone.
_ARITHMETIC = 1e-9
# The system's settings already give these.
# These come with a shop, whose name says that they have changed.
_OF_THE_SHOP = ("from_shop", "glass_per_diameter", "edge_per_diameter", "min_window", "margin")
_STATED = {"field", "field_kind", "wavelength_um"}
_NOT_MEASURED = "not measured"


class Unsure(Record):
    """The surfaces of each design that may or may not be in the other."""

    before: tuple[int, ...]
    after: tuple[int, ...]


class Comparison(Record):
    """`surfaces` pairs each surface's two numbers, with None for one that is gone, new or `unsure`.

    `changes` is empty only if nothing that was read differs.
    """

    surfaces: tuple[Pair, ...]
    unsure: Unsure
    changes: tuple[Change, ...]


def compare(before: DesignAudit, after: DesignAudit, is_numbered_alike: bool = False) -> Comparison:
    """Compare two designs, configuration by configuration of the same number.

    Limits, floors and first-order numbers are compared in the configurations that both audits cover.
    """
    old, new = before.prescription, after.prescription
    pair = _Pair(old, new, match_surfaces(old, new, is_numbered_alike))
    shared = range(1, min(old.n_configs, new.n_configs) + 1)
    audits = {config: (before[config], after[config]) for config in before.limits if config in after.limits}
    read = _gathered({config: pair.read(config) for config in shared})
    read += [each.written(None) for each in merit_changes(old.merit, new.merit, pair.matching.kept)]
    sizes = [each.written(None) for each in pair.automatic_sizes()]
    if not read and not sizes:
        read = [each.written(None) for each in _overlooked(old, new)]
    rules = _differing(_entries(before.rules, "shop rule "), _entries(after.rules, "shop rule "))
    return Comparison(
        surfaces=pair.matching.pairs,
        unsure=Unsure(before=pair.matching.unsure_before, after=pair.matching.unsure_after),
        changes=(
            *read,
            *_gathered({config: pair.measured(*both) for config, both in audits.items()}, len(shared)),
            *(each.written(None) for each in rules),
            *sizes,
        ),
    )


def _gathered(found: Mapping[int, Iterable[Difference]], n_configs: int = 0) -> list[Change]:
    """List once what is the same in every configuration."""
    configs: dict[Difference, list[int]] = {}
    for config, differences in found.items():
        for each in differences:
            configs.setdefault(each, []).append(config)
    return [
        each.written(config)
        for each, where in configs.items()
        for config in ([None] if len(where) == (n_configs or len(found)) else where)
    ]


def _differing(before: Iterable[Entry], after: Iterable[Entry], within: float = 0.0) -> Iterator[Difference]:
    then, now = ({entry.what: entry for entry in entries} for entries in (before, after))
    for what, entry in (then | now).items():
        old, new = (side.get(what) or Entry(what, entry.default, entry.unit) for side in (then, now))
        if old.meaning is not None and new.meaning is not None:
            is_same = old.meaning == new.meaning
        elif isinstance(old.value, float) and isinstance(new.value, float):
            is_same = isclose(old.value, new.value, rel_tol=within, abs_tol=0.0)
        else:
            is_same = old.value == new.value
        if is_same:
            continue
        if old.unit != new.unit:
            # The kind of the aperture or of the fields has changed, so one unit cannot serve both values.
            yield Difference(what, f"{old.value} {old.unit}".strip(), f"{new.value} {new.unit}".strip())
        elif old.value == new.value:
            yield Difference(what, f"{old.value}, as numbered then", f"{new.value}, as numbered now")
        else:
            yield Difference(what, old.value, new.value, entry.unit)


def _entries(record: Record, prefix: str = "", unit: str = "") -> list[Entry]:
    return [
        Entry(
            prefix + words(name), plain(value), "" if name in ("f_number", "magnification", "shop") else unit
        )
        for name, value in record
        if name not in (*_STATED, *_OF_THE_SHOP)
    ]


def _overlooked(before: Prescription, after: Prescription) -> Iterator[Difference]:
    """Name what differs though it changes no configuration, such as a value that every one overrides."""
    for name in (each.name for each in fields(before) if each.name not in ("name", "shelf")):
        then, now = getattr(before, name), getattr(after, name)
        if then != now:
            if isinstance(then, tuple) and len(then) == len(now):
                then, now = next(both for both in zip(then, now, strict=True) if both[0] != both[1])
            yield Difference(f"detail of the file's {words(name)}", str(then), str(now))


def _followers(old: Row, new: Row) -> list[str]:
    """Name the sizes of a row that follow the rays in both designs."""
    follows = {
        "semi_diameter": old.sizing == new.sizing == "automatic",
        "mechanical": old.is_mechanical_automatic and new.is_mechanical_automatic,
        "floating": bool(old.floating and new.floating) and not (old.floats_apart or new.floats_apart),
    }
    return [name for name, does in follows.items() if does]


def _whole(row: Row) -> str:
    radius = f"radius {1 / row.curvature:.6g} mm" if row.curvature else "flat"
    kind = "" if row.type == "STANDARD" else f"{row.type}, "
    return f"{kind}{radius}, thickness {row.thickness:.6g} mm, {glass_name(row.material)}"


def _glass_data(glass: Glass) -> str:
    terms = plain(glass.coefficients)
    known = (
        f"formula {glass.formula}, {glass.shortest} to {glass.longest} µm: {terms}" if terms else "unknown"
    )
    return f"{glass.catalogue or 'no catalogue'}, {known}"


def _glass_changes(before: Lens, after: Lens) -> Iterator[Difference]:
    """A glass of one name may come from another catalogue, or from a corrected one."""
    then, now = (
        {s.glass.name: s.glass for s in lens.surfaces if s.glass and not s.glass.name.startswith("model ")}
        for lens in (before, after)
    )
    for name, glass in now.items():
        if then.get(name, glass) != glass:
            yield Difference(f"catalogue data of {name}", _glass_data(then[name]), _glass_data(glass))


@dataclass(frozen=True)
class _Pair:
    """Two prescriptions whose surfaces have been matched."""

    before: Prescription
    after: Prescription
    matching: Matching

    @cached_property
    def _passes(self) -> tuple[Passes, Passes]:
        return find_passes(self.matching.before), find_passes(self.matching.after)

    @cached_property
    def _within(self) -> float:
        """Values are held to the last digit, unless a change of unit, itself listed, has rounded them."""
        return 0.0 if self.before.unit == self.after.unit else _ARITHMETIC

    def _renumber(self, number: int) -> object:
        return self.matching.kept.get(number, f"{number} of the earlier lens")

    def read(self, config: int) -> Iterator[Difference]:
        old, new = shown(self.before, config), shown(self.after, config)
        then, now = of_cells(old, self._renumber), of_cells(new, str)
        yield from _differing(
            [*of_system(self.before, old.system, self._renumber), *then.get(None, ())],
            [*of_system(self.after, new.system, str), *now.get(None, ())],
            self._within,
        )
        found: list[Difference] = []
        distances = self._distances(old, new)
        for a, b in self.matching.pairs:
            if a is None or b is None:
                found.append(self._unmatched(old, new, a, b, distances))
                continue
            apart = {words(name) for name in _followers(old.rows[a], new.rows[b])}
            apart |= {"thickness"} if a in distances else set()
            differences = _differing(
                [*of_row(old.rows[a], self._renumber), *then.get(a, ())],
                [*of_row(new.rows[b], str), *now.get(b, ())],
                self._within,
            )
            own = [*(each for each in differences if each.what not in apart), *distances.get(a, ())]
            found += [replace(each, surfaces_before=(a,), surfaces=(b,)) for each in own]
        yield from self._once_for_each_piece(found)
        yield from _glass_changes(old.lens(), new.lens())

    def _distances(self, old: Editor, new: Editor) -> dict[int, list[Difference]]:
        """Where only dummies came or went, compare the whole distance across them and not its parts."""
        found = {}
        for (a, b), (next_a, next_b) in pairwise(self.matching.kept.items()):
            if (next_a - a, next_b - b) != (1, 1) and self.matching.place((a, next_a)):
                then, now = (
                    [Entry(f"distance to surface {next_b}", plain(fsum(row.thickness for row in rows)), "mm")]
                    for rows in (old.rows[a:next_a], new.rows[b:next_b])
                )
                found[a] = list(_differing(then, now, _ARITHMETIC))
        return found

    def _unmatched(
        self,
        old: Editor,
        new: Editor,
        a: int | None,
        b: int | None,
        distances: Mapping[int, list[Difference]],
    ) -> Difference:
        # A dummy's thickness would read as length that was added or taken away.
        ahead = [x for x, y in self.matching.kept.items() if (x < a if a is not None else y < (b or 0))]
        within = "; the whole distance across it is the same" * (distances.get(max(ahead, default=-1)) == [])
        if a is not None:
            what = "is not surely in the later lens" if a in self.matching.unsure_before else "is gone"
            return Difference(what, _whole(old.rows[a]) + within, None, surfaces_before=(a,))
        assert b is not None
        what = "is not surely in the earlier lens" if b in self.matching.unsure_after else "is new"
        return Difference(what, None, _whole(new.rows[b]) + within, surfaces=(b,))

    def _once_for_each_piece(self, found: Iterable[Difference]) -> list[Difference]:
        """Join the same change to two passes through one face, or through one piece of glass."""
        joined: dict[object, Difference] = {}
        for each in found:
            is_behind = each.what in ("thickness", "glass")
            places: list[object] = []
            for passes, rows in zip(self._passes, (each.surfaces_before, each.surfaces), strict=True):
                ends = (rows[0], min(rows[0] + 1, len(passes.first) - 1)) if is_behind else rows
                places.append(passes.piece((ends[0], ends[-1])) if ends else None)
            # A thickness changes sign at a mirror, so the passes are compared by size.
            values = [abs(v) if is_behind and isinstance(v, float) else v for v in (each.before, each.after)]
            key = (each.what, *places, *(values if all(places) else ()))
            if (first := joined.setdefault(key, each)) is not each and not each.is_space:
                joined[key] = replace(
                    first,
                    surfaces_before=first.surfaces_before + each.surfaces_before,
                    surfaces=first.surfaces + each.surfaces,
                )
        return list(joined.values())

    def automatic_sizes(self) -> Iterator[Difference]:
        """Give the sizes that followed the rays as one change, with the values of the one that moved most."""
        if self.before.current_config != self.after.current_config:
            return
        moved = [
            (abs(now - then), a, b, then, now)
            for a, b in self.matching.kept.items()
            for rows in [(self.before.rows[a], self.after.rows[b])]
            for then, now in ([getattr(row, name) for row in rows] for name in _followers(*rows))
            if not isclose(then, now, rel_tol=self._within)
        ]
        if moved:
            *_, then, now = max(moved)
            old, new = (tuple(dict.fromkeys(each[side] for each in moved)) for side in (1, 2))
            yield Difference("automatic size that moved most", then, now, "mm", old, new)

    def measured(self, before: Audit, after: Audit) -> Iterator[Difference]:
        numbers = (_entries(each.clearance.first_order, unit="mm") for each in (before, after))
        for each in _differing(next(numbers), next(numbers), _ARITHMETIC):
            yield replace(each, absent=_NOT_MEASURED)
        then, now = (_entries(each.clearance.limits, unit="mm") for each in (before, after))
        yield from _differing(then, now)
        yield from self._once_for_each_piece(self._floors(before, after))

    def _floors(self, before: Audit, after: Audit) -> Iterator[Difference]:
        """Follow each space that is under its floor in either design."""
        # An audit leaves out the faces that its configuration ignores, so spaces are carried between audits.
        matching = replace(self.matching, before=before.lens, after=after.lens)
        later = {space.surfaces: space for space in after.clearance.spaces}
        for old in before.clearance.spaces:
            place = matching.place(old.surfaces)
            yield from _floor_change(old, later.pop((place[0], place[1]), None) if place else None)
        for new in later.values():
            yield from _floor_change(None, new)


def _floor_change(old: Space | None, new: Space | None) -> Iterator[Difference]:
    was, is_now = (each is not None and each.verdict == "under_floor" for each in (old, new))
    then, now = (each.least if each else None for each in (old, new))
    if not (was or is_now) or (was and is_now and isclose(then or 0.0, now or 0.0, abs_tol=_ARITHMETIC)):
        return
    if is_now:
        what = "stays under its floor" if was else "goes under its floor"
    elif new is None:
        what = "was under its floor, and cannot be followed"
    else:
        what = (
            "comes off its floor"
            if new.verdict == "meets_floor"
            else "was under its floor, and is not judged"
        )
    ends = (each.surfaces if each else () for each in (old, new))
    absent = _NOT_MEASURED if old and new else "none"
    yield Difference(what, then, now, "mm", next(ends), next(ends), is_space=True, absent=absent)
