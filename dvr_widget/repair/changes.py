"""What a repair moved, and which elements would have to be made anew."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import isclose

from dvr_widget.base.wording import count, numbered, span
from dvr_widget.checks.allowances import ALLOWANCES
from dvr_widget.checks.change import Change, Difference
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.shop_rules import radius_of
from dvr_widget.lens.cells import Cell
from dvr_widget.lens.model import Lens, Place
from dvr_widget.lens.shapes import FLAT
from dvr_widget.rays.variants import ASPHERIC_TERMS, Variants
from dvr_widget.repair.locks import SLACK
from dvr_widget.repair.state import State

_PLURALS = {"radius": "radii", "thickness": "thicknesses"}
FAR_FROM_LEAST = (
    " That is nearly a new design, and the search may have missed a smaller change. "
    "Try fewer places, or lock what must stay."
)
# A small lens may need a new radius on most of its few faces.
_FEW_RADII = 4


class RepairChange(Change):
    """`what` is a spacing, thickness, radius, conic, aspheric term, diameter or stop diameter.

    `remade` are the elements that would have to be made anew for it.
    """

    remade: tuple[Place, ...]


def changes_of(before: State, after: State) -> list[RepairChange]:
    """List the changes in the order of the surfaces. One that all configurations share stands once."""
    then, now = (each.design.audits for each in (before, after))
    found: dict[tuple[tuple[int, ...], str], dict[int, Difference]] = {}
    for was, audit in zip(then, now, strict=True):
        for each in _differences(was.lens, audit.lens):
            found.setdefault((each.surfaces, each.what), {})[was.lens.config] = each
    changes = []
    for (surfaces, what), own in sorted(found.items()):
        is_shared = len(own) == len(then) and len(set(own.values())) == 1
        remade = _remade(then[0], surfaces) if what != "spacing" else ()
        for config, each in list(own.items())[: 1 if is_shared else None]:
            changes.append(RepairChange(**dict(each.written(None if is_shared else config)), remade=remade))
    return changes + list(_followed_sizes(then, now))


def _differences(before: Lens, after: Lens) -> Iterator[Difference]:
    cells = Variants(before), Variants(after)
    for old, new in zip(before.surfaces[1:-1], after.surfaces[1:-1], strict=True):
        face, space = (old.number,), (old.number, old.number + 1)
        size = "stop diameter" if old.number == before.stop and not before.is_face(old.number) else "diameter"
        pairs: list[tuple[str, str, float | None, float | None]] = [
            ("radius", "mm", radius_of(old), radius_of(new)),
            ("conic", "", (old.revolved or FLAT).conic, (new.revolved or FLAT).conic),
            *(
                (f"aspheric term {term}", "", cells[0][cell], cells[1][cell])
                for term in range(1, ASPHERIC_TERMS + 1)
                for cell in [Cell("parameter", old.number, term)]
                if old.shape != new.shape
            ),
            ("thickness" if old.glass else "spacing", "mm", old.thickness, new.thickness),
            *(
                [(size, "mm", 2 * old.semi_diameter, 2 * new.semi_diameter)]
                if old.is_fixed and old.semi_diameter and new.semi_diameter
                else []
            ),
        ]
        for what, unit, was, now in pairs:
            if was != now and (was is None or now is None or not isclose(was, now, rel_tol=1e-7)):
                is_space = what in ("thickness", "spacing")
                where = space if is_space else face
                yield Difference(what, was, now, unit, where, where, is_space, absent="flat")


def _followed_sizes(then: Sequence[Audit], now: Sequence[Audit]) -> Iterator[RepairChange]:
    """An automatic size moves with every ray, so it is told only where it has changed by enough to matter."""
    allowance = ALLOWANCES["diameter"]
    for face in (each for each in then[0].lens.faces if not then[0].lens.surfaces[each].is_fixed):
        was, size = (
            2 * max(a.lens.surfaces[face].semi_diameter or 0.0 for a in each) for each in (then, now)
        )
        if abs(size - was) > max(allowance.share * was, allowance.least):
            change = Difference("diameter", was, size, "mm", (face,), (face,)).written(None)
            yield RepairChange(**dict(change), remade=_remade(then[0], (face,)))


def _remade(audit: Audit, surfaces: tuple[int, ...]) -> tuple[Place, ...]:
    """Two cemented elements share a face. A stop in air belongs to none."""
    solid = [each.surfaces for each in audit.clearance.spaces if each.role in ("element", "resin_skin")]
    return tuple(place for place in solid if place[0] <= surfaces[0] and surfaces[-1] <= place[1])


def remade_by(changes: Sequence[RepairChange]) -> list[Place]:
    return sorted({place for change in changes for place in change.remade})


def counted(changes: Sequence[RepairChange]) -> Counter[str]:
    """Count each cell once, however many configurations it changes in."""
    cells = {(each.what.split(" term")[0], each.surfaces) for each in changes}
    return Counter(
        "asphere" if what in ("aspheric", "conic") else what for what, _ in sorted(cells, reverse=True)
    )


def is_redesign(changes: Sequence[RepairChange], lens: Lens) -> bool:
    return counted(changes)["radius"] > max(_FEW_RADII, len(lens.faces) / 2)


def shift_of(change: RepairChange) -> float:
    before, after = change.before, change.after
    return after - before if isinstance(before, float) and isinstance(after, float) else 0.0


def needs_new_cam(changes: Sequence[RepairChange], n_configs: int) -> bool:
    """A gap that grows by the same amount in every configuration only needs another spacer."""
    moves: dict[tuple[int, ...], list[float]] = defaultdict(list)
    for each in changes:
        if each.what == "spacing" and each.config:
            moves[each.surfaces].append(shift_of(each))
    return any(len(own) < n_configs or max(own) - min(own) > SLACK for own in moves.values())


def in_brief(changes: Sequence[RepairChange], n_configs: int) -> str:
    parts = [
        f"{number} {_PLURALS[what]}" if number > 1 and what in _PLURALS else count(number, what)
        for what, number in counted(changes).items()
    ]
    if not parts:
        return "nothing changed"
    remade = remade_by(changes)
    anew = numbered("element", map(span, remade), most=3) if remade else "no element"
    cam = "; it needs a new cam" * needs_new_cam(changes, n_configs)
    return f"{', '.join(parts)} changed; {anew} to be made anew{cam}"
