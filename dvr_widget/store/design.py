"""One design's entries, read and added within a transaction."""

import json
import os
import sqlite3
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

from pydantic import ValidationError

from dvr_widget.base.errors import DvrError, first_fault
from dvr_widget.base.inputs import checked_text
from dvr_widget.base.record import Record
from dvr_widget.base.wording import span
from dvr_widget.store import indexes, lineage
from dvr_widget.store.database import FILE_NAME, Damage, damaged, format_of, transaction
from dvr_widget.store.entries import COLUMNS, Entry, Kind, add_entry, design_names, entries_after, last_number
from dvr_widget.store.migration import as_format_2
from dvr_widget.store.places import clear_saving_mark, unrecorded_files
from dvr_widget.store.schemas import (
    HeadMove,
    Review,
    Stamping,
    StoredCandidate,
    StoredEnvelope,
    StoredFinding,
    StoredJudgment,
    StoredPromotion,
    has_looked,
    is_silence,
    now,
)
from dvr_widget.store.seal import sealed
from dvr_widget.store.standing import State

R = TypeVar("R", bound=Record)

KINDS: dict[type[Record], Kind] = {
    StoredCandidate: "candidate",
    HeadMove: "head",
    Stamping: "stamping",
    StoredFinding: "finding",
    StoredJudgment: "judgment",
    Review: "review",
    StoredPromotion: "promotion",
}
_LARGEST_SEQ = 2**62
# A save must not grow slower with the design's history.
_MOST_SEARCHED = 200
# A left join, so that an entry which is gone is noticed and not just left out.
_STANDING = (
    "standing s LEFT JOIN entries e ON e.design = s.design AND e.number = s.finding WHERE s.design = ?"
)


def checked_name(name: object) -> str:
    # macOS spells accents in file names differently from the way they are typed.
    text = unicodedata.normalize("NFC", checked_text(name, "design name")).strip()
    if not text or any(unicodedata.category(c) == "Cc" for c in text):
        raise DvrError("bad_argument", "A design name is one line of text, and not blank; choose another.")
    return text


def design_unknown(
    folder: Path, name: str, others: list[str], first: str = "save a candidate first"
) -> DvrError:
    known = ", ".join(map(repr, others[-8:]))
    remedy = f"name one of its designs ({known})" if others else "check the workspace's folder"
    return DvrError("design_unknown", f"{folder} has no design {name!r}; {first}, or {remedy}.")


def _place(finding: StoredFinding) -> str:
    return span(finding.surfaces) or finding.where


def read_record(kind: type[R], text: str) -> R:
    """Parse a stored record. This is the only place where a failed validation means damage."""
    try:
        return kind.model_validate_json(text)
    except ValidationError as error:
        raise Damage(f"a {KINDS.get(kind, 'setting')} record is not valid") from error


_read_once = lru_cache(maxsize=2048)(read_record)


@dataclass(frozen=True)
class Design:
    """One design, open within a transaction.

    With `shares_records`, parsed records are cached and shared between readings. That is faster, but their
    lists must then never be changed, so they are never handed to a user.
    A design that `is_borrowed` has OptiVibe's candidates, and `unopened` says why any is not on record.
    """

    db: sqlite3.Connection
    root: Path
    name: str
    shares_records: bool = False
    is_borrowed: bool = False
    unopened: Mapping[int, DvrError] = field(default_factory=dict)
    # One judgment may answer a thousand findings, so a transaction parses each only once.
    _judgments: dict[int, StoredJudgment] = field(default_factory=dict)
    # A candidate's entry is long, and one piece of work asks for the same one again and again.
    _last_read: dict[int, list[StoredCandidate]] = field(default_factory=dict)

    def path(self, stored: str) -> str:
        return os.path.normpath(self.root / stored)

    def _absolute(self, record: R) -> R:
        paths = {key: self.path(value) for key, value in record if key.endswith("_path") and value}
        replies = {key: list(map(self.path, value)) for key, value in record if key == "reply_paths"}
        return record.model_copy(update=paths | replies)

    def _entries(self, source: str, *values: object) -> list[Entry]:
        rows = self.db.execute(f"SELECT {COLUMNS} FROM {source}", (self.name, *values))
        return [Entry._make(row).proved() for row in rows]

    def _select(self, kind: type[R], source: str, *values: object) -> list[R]:
        found = {entry.number: self._parse(kind, entry.record) for entry in self._entries(source, *values)}
        if kind is StoredJudgment:
            self._judgments.update(cast(dict[int, StoredJudgment], found))
        return list(found.values())

    def _parse(self, kind: type[R], text: str) -> R:
        record = cast(R, _read_once(kind, text)) if self.shares_records else read_record(kind, text)
        return self._absolute(record) if kind in (Review, StoredPromotion) else record

    def _all(self, kind: type[R], seq: int | None = None, last: int = -1) -> list[R]:
        """Return one candidate's records or the whole design's, oldest first; all, or the `last` few."""
        where, values = ("", ()) if seq is None else ("AND seq = ?", (seq,))
        source = f"entries e WHERE design = ? AND kind = ? {where} ORDER BY number DESC LIMIT ?"
        return self._select(kind, source, KINDS[kind], *values, last)[::-1]

    def _add(self, record: Record, seq: int, key: str | None = None, place: str | None = None) -> None:
        kind, text = KINDS[type(record)], record.model_dump_json()
        try:
            # JSON has no infinity, for one. What could not be read again must never be committed.
            type(record).model_validate_json(text)
        except ValidationError as error:
            raise DvrError(
                "bad_argument",
                f"The {kind} holds a value that the record cannot keep ({first_fault(error)}), "
                "so it was not recorded; correct that value in the lens or in the call.",
            ) from None
        indexes.index(self.db, add_entry(self.db, self.name, kind, text, seq, key, place))

    def append(self, record: StoredJudgment | Review | StoredPromotion | Stamping) -> None:
        self._add(
            record, record.seq, "waiver" if isinstance(record, StoredJudgment) and record.waivers else None
        )

    def add_finding(self, finding: StoredFinding) -> None:
        self._add(finding, finding.seq, place=None if finding.status == "DROPPED" else _place(finding))

    def add_saved(self, saved: StoredCandidate, identity: str | None) -> None:
        """A lens that is not yet on record becomes the head, and the head before it is its parent."""
        seq = saved.envelope.seq
        revision, parent = lineage.next_descent(self.db, self.name, seq, saved.envelope.artifact_sha256)
        envelope = saved.envelope.model_copy(update={"revision": revision, "parent_seq": parent})
        self._add(saved.model_copy(update={"envelope": envelope}), seq, identity)

    def head_seq(self) -> int:
        if head := lineage.head_of(self.db, self.name):
            return head.seq
        self.last_seq(required=True)
        raise Damage("the index of revisions has lost its rows")

    def n_revisions(self) -> int:
        return lineage.n_revisions(self.db, self.name)

    def head_lens(self) -> str | None:
        """Return the digest of the head's lens, or None if the design has no candidate yet."""
        head = lineage.head_of(self.db, self.name)
        return head.lens if head else None

    def move_head(self, seq: int, by: str) -> None:
        if seq != self.head_seq():
            self._add(HeadMove(seq=seq, moved_at=now(), moved_by=by), seq)

    def seqs_with(self, lens: str, most: int = _MOST_SEARCHED) -> list[int]:
        """Return the latest candidates of the revision with that digest, newest first."""
        return lineage.seqs_with(self.db, self.name, lens, most)

    def judgments(self, seq: int | None = None, last: int = -1) -> list[StoredJudgment]:
        return self._all(StoredJudgment, seq, last)

    def waiving(self) -> list[StoredJudgment]:
        """Return the judgments that made or repeated a waiver, oldest first."""
        source = (
            "entries e INDEXED BY entries_by_key WHERE design = ? AND kind = 'judgment' AND key = 'waiver' "
            "ORDER BY number"
        )
        return self._select(StoredJudgment, source)

    def reviews(self, seq: int | None = None, last: int = -1) -> list[Review]:
        return self._all(Review, seq, last)

    def promotions(self, last: int = -1) -> list[StoredPromotion]:
        return self._all(StoredPromotion, None, last)

    def findings(self, seq: int | None = None) -> list[StoredFinding]:
        """A finding that was dropped and later raised on a readable stamp is no longer dropped."""
        found: dict[tuple[int, str], StoredFinding] = {}
        for finding in self._all(StoredFinding, seq):
            if finding.status != "DROPPED" or (finding.seq, finding.finding_id) not in found:
                found[finding.seq, finding.finding_id] = finding
        return list(found.values())

    def first_findings(self) -> list[StoredFinding]:
        """Return the first finding that was raised on each set of surface numbers, oldest first."""
        source = (
            "entries e WHERE design = ?1 AND number IN (SELECT min(number) FROM entries "
            "WHERE design = ?1 AND place IS NOT NULL GROUP BY place) ORDER BY number"
        )
        return self._select(StoredFinding, source)

    def lens_of(self, seq: int) -> str | None:
        """Return the digest of a candidate's lens, or None if the candidate is not on record."""
        descent = lineage.descent_of(self.db, self.name, seq)
        return descent.lens if descent else None

    def _standings(self, finding_id: str, lens: str | None) -> list[tuple[int, int | None]]:
        """Return the entry numbers of a finding and its answer: on that lens, or else on each that has it."""
        query = (
            "SELECT finding, judgment, lens FROM standing WHERE design = ? AND finding_id = ? "
            "ORDER BY judgment IS NULL DESC, judgment DESC, finding DESC"
        )
        rows = self.db.execute(query, (self.name, finding_id)).fetchall()
        return [row[:2] for row in rows if row[2] == lens] or [row[:2] for row in rows]

    def _numbered(self, kind: type[R], number: int) -> R:
        if found := self._select(kind, "entries e WHERE design = ? AND number = ?", number):
            return found[0]
        raise Damage("an entry that a finding's standing names is gone")

    def findings_named(self, finding_id: str, lens: str | None) -> list[StoredFinding]:
        """Return what a judgment on that lens would answer by naming the id, with any open finding first."""
        return [self._numbered(StoredFinding, number) for number, _ in self._standings(finding_id, lens)]

    def finding(self, finding_id: str, lens: str | None = None) -> StoredFinding | None:
        return next(iter(self.findings_named(finding_id, lens)), None)

    def standing(self, state: State, last: int = -1) -> list[StoredFinding]:
        """Return the findings, on any candidate, that are in this state; all, or the `last` few."""
        source = f"{_STANDING} AND s.state = ? ORDER BY s.seq DESC, s.finding DESC LIMIT ?"
        return self._select(StoredFinding, source, state, last)[::-1]

    def ids(self, state: State) -> list[str]:
        query = "SELECT finding_id FROM standing WHERE design = ? AND state = ? ORDER BY seq, finding"
        return list(dict.fromkeys(row[0] for row in self.db.execute(query, (self.name, state))))

    def count(self, state: State, seq: int | None = None) -> int:
        where, values = ("", ()) if seq is None else ("AND seq = ?", (seq,))
        query = f"SELECT count(*) FROM standing WHERE design = ? AND state = ? {where}"
        return int(self.db.execute(query, (self.name, state, *values)).fetchone()[0])

    def answer(self, finding_id: str, lens: str | None) -> StoredJudgment | None:
        """Return the judgment in view on a finding, as seen from the lens with that digest."""
        number = next((judgment for _, judgment in self._standings(finding_id, lens)), None)
        if number is None:
            return None
        return self._judgments.get(number) or self._numbered(StoredJudgment, number)

    def answer_to(self, finding: StoredFinding) -> StoredJudgment | None:
        return self.answer(finding.finding_id, self.lens_of(finding.seq))

    def is_reviewed(self, seq: int) -> bool:
        """Whether a candidate has been looked at: in a review of ours, or by an agent's own reviewer."""
        return (
            any(map(has_looked, self.reviews(seq)))
            or any(finding.source == "vision" for finding in self._all(StoredFinding, seq))
            or any(map(is_silence, self.judgments(seq)))
        )

    def answered_from(self, seq: int) -> list[StoredFinding]:
        """Return the findings of other candidates whose answer in view was given on this one."""
        source = (
            "entries j CROSS JOIN standing s ON s.design = j.design AND s.judgment = j.number "
            "CROSS JOIN entries e ON e.design = s.design AND e.number = s.finding "
            "WHERE j.design = ? AND j.kind = 'judgment' AND j.seq = ? AND s.seq != j.seq ORDER BY s.finding"
        )
        return self._select(StoredFinding, source, seq)

    def decided(self, last: int = -1, apart_from: int = 0) -> list[StoredFinding]:
        """Return the findings that someone has answered, the last answered first, but for one candidate's."""
        source = (
            f"{_STANDING} AND s.judgment > 0 AND s.state != 'dropped' AND s.seq != ? "
            "ORDER BY s.judgment DESC, s.seq DESC, s.finding DESC LIMIT ?"
        )
        return self._select(StoredFinding, source, apart_from, last)

    def _envelope(self, saved: StoredCandidate) -> StoredEnvelope:
        envelope = self._absolute(saved.envelope)
        if not envelope.revision and (found := lineage.descent_of(self.db, self.name, envelope.seq)):
            # An entry of format 1 says nothing of revisions, and is never rewritten.
            envelope = envelope.model_copy(
                update={"revision": found.revision, "parent_seq": found.parent_seq}
            )
        stampings = self._all(Stamping, envelope.seq, last=1) if self.is_borrowed else []
        return envelope.model_copy(update=dict(stampings[0])) if stampings else envelope

    def candidates(self) -> list[StoredEnvelope]:
        self.last_seq(required=True)
        return sorted(map(self._envelope, self._all(StoredCandidate)), key=lambda envelope: envelope.seq)

    def candidates_like(self, identity: str) -> list[StoredEnvelope]:
        source = "entries e WHERE design = ? AND kind = 'candidate' AND key = ? ORDER BY number DESC"
        return list(map(self._envelope, self._select(StoredCandidate, source, identity)))

    def saved_with(self, lens: str, identity: str) -> list[StoredCandidate]:
        """Return the candidates with that identity, and those of the latest that hold that lens."""
        seqs = {*self.seqs_with(lens), *(envelope.seq for envelope in self.candidates_like(identity))}
        return list(map(self.saved, sorted(seqs)))

    def candidate(self, seq: int) -> StoredEnvelope:
        return self.saved(seq).envelope

    def saved(self, seq: int) -> StoredCandidate:
        if not self._last_read.get(seq):
            self._last_read.clear()
            self._last_read[seq] = self._all(StoredCandidate, seq) if abs(seq) < _LARGEST_SEQ else []
        if found := self._last_read[seq]:
            descent = lineage.descent_of(self.db, self.name, seq)
            numbered_as = descent.numbered_as if descent else seq
            return found[0].model_copy(
                update={"envelope": self._envelope(found[0]), "numbered_as": numbered_as}
            )
        if seq in self.unopened:
            raise self.unopened[seq]
        last = self.last_seq(required=True)
        raise DvrError(
            "candidate_unknown",
            f"Design {self.name!r} has no candidate {seq}; choose a seq from {self.seqs(0, 1)[0]} to {last}.",
        )

    def seqs(self, start: int, most: int) -> list[int]:
        """Return up to `most` seqs from `start` on, or if `most` is negative from `start` back."""
        way = ">= ? ORDER BY seq" if most > 0 else "<= ? ORDER BY seq DESC"
        query = f"SELECT seq FROM entries WHERE design = ? AND kind = 'candidate' AND seq {way} LIMIT ?"
        return [row[0] for row in self.db.execute(query, (self.name, start, abs(most)))]

    def has(self, seq: int) -> bool:
        return self.seqs(seq, 1) == [seq]

    def last_seq(self, required: bool = False) -> int:
        last = self.seqs(_LARGEST_SEQ, -1)
        if required and not last:
            raise next(
                iter(self.unopened.values()), design_unknown(self.root, self.name, design_names(self.db))
            )
        return last[0] if last else 0

    def cautions(self) -> list[str]:
        return [f"Candidate {seq} is left out. {error}" for seq, error in self.unopened.items()]

    def settings(self, name: str, most: int) -> list[str]:
        """Return the first `most` values that a setting has had, or if `most` is negative the last."""
        source = "entries e WHERE design = ? AND kind = 'setting' AND key = ? ORDER BY number {} LIMIT ?"
        found = self._entries(source.format("ASC" if most > 0 else "DESC"), name, abs(most))
        return [str(json.loads(entry.record)) for entry in found]

    def setting(self, name: str) -> str | None:
        return next(iter(self.settings(name, -1)), None)

    def set(self, name: str, value: str) -> None:
        if self.setting(name) != value:
            add_entry(self.db, self.name, "setting", json.dumps(value), key=name)

    def settings_like(self, pattern: str) -> dict[str, str]:
        """Return the settings whose names fit a pattern such as ``limits *``, the last set at the end."""
        source = (
            "entries e WHERE design = ?1 AND number IN (SELECT max(number) FROM entries "
            "INDEXED BY entries_by_key WHERE design = ?1 AND kind = 'setting' AND key IS NOT NULL "
            "AND key GLOB ?2 GROUP BY key) ORDER BY number"
        )
        return {str(entry.key): json.loads(entry.record) for entry in self._entries(source, pattern)}

    def n_entries(self) -> int:
        return last_number(self.db, self.name)

    def recorded_after(self, n_entries: int) -> list[StoredFinding | StoredJudgment]:
        """Return the findings and judgments that were added since the design had that many entries."""
        return [
            read_record(StoredJudgment, entry.record)
            if entry.kind == "judgment"
            else read_record(StoredFinding, entry.record)
            for entry in entries_after(self.db, self.name, n_entries)
            if entry.kind in ("finding", "judgment")
        ]

    def manifest_rows(self) -> dict[str, str]:
        """Return each row taken from or written to OptiVibe's manifest: its name in JSON, by fingerprint."""
        query = "SELECT key, record FROM entries WHERE design = ? AND kind = 'manifest'"
        return dict(self.db.execute(query, (self.name,)))

    def note_manifest_row(self, fingerprint: str, name: str, seq: int) -> None:
        add_entry(self.db, self.name, "manifest", json.dumps(name), seq, fingerprint)


@contextmanager
def open_design(root: Path, name: str, *, write: bool = False, create: bool = False) -> Iterator[Design]:
    """Open a design for one piece of work, once its seal shows that it can be trusted."""
    with (
        transaction(root, write=write, create=create) as db,
        as_format_2(db, root / FILE_NAME, name) if format_of(db) == 1 else sealed(db, name, write or create),
    ):
        design = Design(db, root, name)
        last = design.last_seq()
        clear_saving_mark(root, name, last)
        # Files at the next seq may be those of a save that an earlier release left unfinished. Files of the
        # seq after that can only mean that the record has been put back from an older copy.
        if strays := unrecorded_files(root, name, last + 2):
            raise damaged(
                root / FILE_NAME,
                f"it is older than its files, and knows nothing of {strays[0].name}",
                f"restore the newer record, or move the files after seq {last} out of {strays[0].parent}",
            )
        yield design
        last = design.last_seq()
    clear_saving_mark(root, name, last)
