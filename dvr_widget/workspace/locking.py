"""A design's locks, carried to the head from whichever revision they were set on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dvr_widget.base.errors import DvrError
from dvr_widget.base.inputs import plain
from dvr_widget.base.record import Record
from dvr_widget.repair.locks import Lock, bad_lock, lock_name, read_name, stated_lock
from dvr_widget.repair.mechanics import found_locks, groups_of
from dvr_widget.store.design import Design
from dvr_widget.store.locks import StoredLock, store_locks, stored_locks
from dvr_widget.store.schemas import StoredCandidate
from dvr_widget.workspace.candidates import Candidate, open_head
from dvr_widget.workspace.folder import Folder

Names = str | Sequence[str] | None

_MOST_NAMES = 1000


class Locks(Record):
    """A design's locks, with the surface numbers of the head, which is candidate `seq`.

    `groups` are the first and last surfaces of the parts that move as one between configurations, and no
    repair takes one apart. `lost` tells of each lock of yours that has no sure match on the head.
    """

    design_name: str
    seq: int
    locks: list[Lock]
    groups: list[tuple[int, int]]
    lost: list[str]


@dataclass(frozen=True)
class Locking:
    """`stored` are as they would be recorded, and `on_record` as they were read. It needs no transaction."""

    head: Candidate
    stored: list[StoredLock]
    on_record: list[StoredLock]
    sources: dict[int, StoredCandidate]

    @classmethod
    def read(cls, design: Design, head: Candidate) -> "Locking":
        stored = stored_locks(design)
        seqs = {head.envelope.seq, *(each.seq for each in stored)}
        return cls(head, stored, stored, {seq: design.saved(seq) for seq in seqs})

    @cached_property
    def _found(self) -> dict[str, Lock]:
        return {
            each.name: each
            for each in found_locks(self.head.file.prescription, self.head.design_audit.audits)
        }

    def _on_head(self, stored: StoredLock) -> Lock | None:
        """A distance needs only its two ends, whatever has come or gone between them."""
        source, carry = self.sources[stored.seq], self.head.carrier.place
        parts = (
            [(each,) for each in stored.surfaces]
            if stored.kind in ("distance", "link")
            else [stored.surfaces]
        )
        carried = [carry(source, part) for part in parts]
        surfaces = tuple(number for part in carried for number in part or ())
        if len(surfaces) < len(stored.surfaces):
            return None
        if stored.is_lifted:
            found = self._found.get(lock_name(stored.kind, surfaces))
            return found and found.model_copy(update={"is_lifted": True})
        try:
            return stated_lock(stored.kind, surfaces, self.head.audit.lens)
        except DvrError:
            return None

    @cached_property
    def _carried(self) -> list[tuple[StoredLock, Lock | None]]:
        return [(each, self._on_head(each)) for each in self.stored]

    @property
    def every(self) -> list[Lock]:
        own = {lock.name: lock for _, lock in self._carried if lock}
        return sorted((self._found | own).values(), key=lambda lock: (lock.source, lock.surfaces))

    @property
    def in_force(self) -> tuple[Lock, ...]:
        return tuple(each for each in self.every if not each.is_lifted)

    @property
    def lost(self) -> list[str]:
        return [
            f"The lock {lock_name(each.kind, each.surfaces)} of seq {each.seq} has no sure match on the "
            "head, so it holds nothing; set it again, or take it off with --unlock (unlock=)."
            for each, lock in self._carried
            if lock is None and not each.is_lifted
        ]

    def changed(self, lock: Names = None, unlock: Names = None) -> "Locking":
        """Set and take off locks by name. All that can be are numbered afresh, as on the head.

        So small edits never add up to a doubtful match. One with no match stays as it was recorded.
        """
        lens, own = self.head.audit.lens, {each.name: each for _, each in self._carried if each}
        astray = [each for each, carried in self._carried if carried is None]
        for asked in _listed(unlock):
            gone = [
                each for each in astray if not each.is_lifted and lock_name(each.kind, each.surfaces) == asked
            ]
            if gone and asked not in own:
                astray = [each for each in astray if each not in gone]
            elif (name := self._name(asked)) in self._found:
                own[name] = self._found[name].model_copy(update={"is_lifted": True})
            elif not own.pop(name, None):
                held = ", ".join(each.name for each in self.in_force[:12]) or "none"
                raise bad_lock(asked, f"is not locked, so it cannot be unlocked; the locks are {held}")
        for asked in _listed(lock):
            if (name := self._name(asked)) in self._found:
                own.pop(name, None)
            else:
                own[name] = stated_lock(*read_name(asked, lens), lens)
                astray = [each for each in astray if lock_name(each.kind, each.surfaces) != name]
        fresh = [
            StoredLock(
                seq=self.head.envelope.seq, kind=each.kind, surfaces=each.surfaces, is_lifted=each.is_lifted
            )
            for each in own.values()
        ]
        return replace(self, stored=[*astray, *fresh])

    def _name(self, asked: object) -> str:
        lens = self.head.audit.lens
        return lock_name("iris", [lens.stop]) if asked == "iris" else lock_name(*read_name(asked, lens))

    def with_asked(self, lock: Names, unlock: Names) -> "Locking":
        return self.changed(lock, unlock) if _listed(lock) or _listed(unlock) else self

    def keep(self, design: Design) -> None:
        if self.stored != self.on_record:
            store_locks(design, self.stored)

    @property
    def shown(self) -> Locks:
        head, lenses = self.head.envelope, [each.lens for each in self.head.design_audit.audits]
        last = lenses[0].image - 1
        groups = [(a, min(b, last)) for a, b in groups_of(self.head.file.prescription, lenses) if a <= last]
        return Locks(
            design_name=head.design_name,
            seq=head.seq,
            locks=self.every,
            groups=groups if len(lenses) > 1 else [],
            lost=self.lost,
        )


def _listed(names: object) -> list[object]:
    names = plain(names)
    names = [] if names is None else [names] if isinstance(names, str) else names
    if not isinstance(names, list | tuple | set | frozenset) or len(names) > _MOST_NAMES:
        raise bad_lock(names, f"is no list of at most {_MOST_NAMES} locks; give names such as element:3-4")
    return [name for each in names for name in (each.split(",") if isinstance(each, str) else [each])]


def locks(folder: Folder, design_name: str, lock: Names = None, unlock: Names = None) -> Locks:
    with folder.design(design_name, write=bool(_listed(lock) or _listed(unlock))) as design:
        locking = Locking.read(design, open_head(design)).with_asked(lock, unlock)
        locking.keep(design)
        return locking.shown


def own_locks(design: Design, head: Candidate) -> list[str]:
    """Name the designer's locks. Finding a zoom's mechanics takes time, so that waits until there is one."""
    is_any = any(not each.is_lifted for each in stored_locks(design))
    return (
        [each.name for each in Locking.read(design, head).in_force if each.source == "designer"]
        if is_any
        else []
    )


def renumber_locks(design: Design) -> None:
    """Bring the locks to a head that has just been saved."""
    if stored_locks(design):
        Locking.read(design, open_head(design)).changed().keep(design)
