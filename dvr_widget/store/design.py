"""One design's rows, read and added within a transaction."""

import sqlite3
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeVar, cast

from dvr_widget.checks.limits import Limits
from dvr_widget.errors import DvrError
from dvr_widget.records import Record
from dvr_widget.store.records import Disposition, Envelope, Judgment, Promotion, RecordedFinding, Review
from dvr_widget.wording import span

R = TypeVar("R", bound=Record)
Table = Literal["judgments", "reviews", "promotions"]
State = Disposition | Literal["open", "dropped"]

_LONGEST_NAME = 200
_FINDINGS = "standing s JOIN findings f ON f.id = s.finding"


def checked_text(text: object, what: str) -> str:
    """Refuse anything that is not text, or that UTF-8 cannot hold."""
    if not isinstance(text, str) or any(unicodedata.category(c) == "Cs" for c in text):
        raise DvrError(
            "bad_argument", f"The {what} must be text, and {str(text)[:40]!r} is not; type it again."
        )
    return text


def checked_name(name: object) -> str:
    # macOS spells accents in file names differently from the way they are typed.
    text = unicodedata.normalize("NFC", checked_text(name, "design name")).strip()
    if not text or len(text) > _LONGEST_NAME or any(unicodedata.category(c) == "Cc" for c in text):
        raise DvrError(
            "bad_argument", f"A design name is one line of 1 to {_LONGEST_NAME} characters; choose another."
        )
    return text


def _place(finding: RecordedFinding) -> str:
    return span(finding.surfaces) or finding.where


@lru_cache(maxsize=2048)
def _parsed(kind: type[Record], text: str) -> Record:
    return kind.model_validate_json(text)


@dataclass(frozen=True)
class Design:
    """With `shares_records` a row is parsed once, so what is read must never reach a caller's hands."""

    db: sqlite3.Connection
    root: Path
    name: str
    shares_records: bool = False

    def _absolute(self, record: R) -> R:
        paths = {key: str(self.root / value) for key, value in record if key.endswith("_path") and value}
        replies = {
            key: [str(self.root / path) for path in value] for key, value in record if key == "reply_paths"
        }
        return record.model_copy(update=paths | replies)

    def _select(self, kind: type[R], query: str, *values: object) -> list[R]:
        rows = self.db.execute(query, (self.name, *values))
        return [self._parse(kind, row[0]) for row in rows]

    def _parse(self, kind: type[R], text: str) -> R:
        record = cast(R, _parsed(kind, text)) if self.shares_records else kind.model_validate_json(text)
        return record if kind in (RecordedFinding, Judgment) else self._absolute(record)

    def append(self, table: Table, record: Judgment | Review | Promotion) -> None:
        row = self.db.execute(
            f"INSERT INTO {table} (design, seq, record) VALUES (?, ?, ?)",
            (self.name, record.seq, record.model_dump_json()),
        ).lastrowid
        if isinstance(record, Judgment):
            state = "dropped" if record.automatic else record.disposition
            # A drop answers only a finding that is dropped and has no other answer.
            only = "AND state = 'open' AND (SELECT dropped FROM findings WHERE id = finding)"
            self.db.executemany(
                "UPDATE standing SET judgment = ?, state = ? WHERE design = ? AND finding_id = ? "
                + (only if record.automatic else ""),
                [(row, state, self.name, finding_id) for finding_id in record.finding_ids],
            )

    def judgments(self, seq: int | None = None, last: int = -1) -> list[Judgment]:
        return self._of_candidate(Judgment, "judgments", seq, last)

    def reviews(self, seq: int | None = None, last: int = -1) -> list[Review]:
        return self._of_candidate(Review, "reviews", seq, last)

    def promotions(self, last: int = -1) -> list[Promotion]:
        return self._of_candidate(Promotion, "promotions", None, last)

    def _of_candidate(self, kind: type[R], table: str, seq: int | None, last: int = -1) -> list[R]:
        """Return one candidate's rows or the whole design's, oldest first; all, or the `last` few."""
        where, values = ("", ()) if seq is None else ("AND seq = ?", (seq,))
        query = f"SELECT record FROM {table} WHERE design = ? {where} ORDER BY id DESC LIMIT ?"
        return self._select(kind, query, *values, last)[::-1]

    def findings(self, seq: int | None = None) -> list[RecordedFinding]:
        """A finding that was dropped and later raised on a readable stamp is no longer dropped."""
        found: dict[tuple[int, str], RecordedFinding] = {}
        for finding in self._of_candidate(RecordedFinding, "findings", seq):
            if finding.status != "DROPPED" or (finding.seq, finding.finding_id) not in found:
                found[finding.seq, finding.finding_id] = finding
        return list(found.values())

    def finding(self, finding_id: str) -> RecordedFinding | None:
        query = f"SELECT record FROM {_FINDINGS} WHERE s.design = ? AND s.finding_id = ?"
        return next(iter(self._select(RecordedFinding, query, finding_id)), None)

    def standing(self, state: State, last: int = -1) -> list[RecordedFinding]:
        """Return the findings, on any candidate, that are in this state; all, or the `last` few."""
        query = (
            f"SELECT record FROM {_FINDINGS} WHERE s.design = ? AND state = ? "
            "ORDER BY s.seq DESC, s.rowid DESC LIMIT ?"
        )
        return self._select(RecordedFinding, query, state, last)[::-1]

    def count(self, state: State, seq: int | None = None) -> int:
        where, values = ("", ()) if seq is None else ("AND seq = ?", (seq,))
        query = f"SELECT count(*) FROM standing WHERE design = ? AND state = ? {where}"
        return int(self.db.execute(query, (self.name, state, *values)).fetchone()[0])

    def answer(self, finding_id: str) -> Judgment | None:
        """Return the judgment in view on a finding."""
        query = (
            "SELECT record FROM standing s JOIN judgments j ON j.id = s.judgment "
            "WHERE s.design = ? AND finding_id = ?"
        )
        return next(iter(self._select(Judgment, query, finding_id)), None)

    def answered_from(self, seq: int) -> list[RecordedFinding]:
        """Return the findings of other candidates whose answer in view was given on this one."""
        query = (
            "SELECT f.record FROM judgments j CROSS JOIN standing s ON s.judgment = j.id "
            "CROSS JOIN findings f ON f.id = s.finding "
            "WHERE j.design = ? AND j.seq = ? AND s.seq != j.seq ORDER BY f.id"
        )
        return self._select(RecordedFinding, query, seq)

    def earlier_at(self, finding: RecordedFinding, last: int) -> list[RecordedFinding]:
        """Return the `last` findings at the same place on earlier candidates, newest first."""
        query = (
            "SELECT record FROM findings WHERE design = ? AND place = ? AND seq < ? AND NOT dropped "
            "ORDER BY seq DESC, id DESC LIMIT ?"
        )
        return self._select(RecordedFinding, query, _place(finding), finding.seq, last)

    def add_finding(self, finding: RecordedFinding) -> None:
        is_dropped = finding.status == "DROPPED"
        row = self.db.execute(
            "INSERT INTO findings (design, seq, finding_id, dropped, place, record) "
            "VALUES (?, ?, ?, ?, ?, ?)",
            (
                self.name,
                finding.seq,
                finding.finding_id,
                is_dropped,
                _place(finding),
                finding.model_dump_json(),
            ),
        ).lastrowid
        revived = (
            "UPDATE SET seq = excluded.seq, finding = excluded.finding, "
            "judgment = CASE state WHEN 'dropped' THEN NULL ELSE judgment END, "
            "state = CASE state WHEN 'dropped' THEN 'open' ELSE state END"
        )
        self.db.execute(
            "INSERT INTO standing (design, finding_id, seq, finding, state) VALUES (?, ?, ?, ?, 'open') "
            f"ON CONFLICT (design, finding_id) DO {'NOTHING' if is_dropped else revived}",
            (self.name, finding.finding_id, finding.seq, row),
        )

    def candidates(self) -> list[Envelope]:
        self.last_seq(required=True)
        return self._select(Envelope, "SELECT record FROM candidates WHERE design = ? ORDER BY seq")

    def candidates_like(self, identity: str) -> list[Envelope]:
        return self._select(
            Envelope,
            "SELECT record FROM candidates WHERE design = ? AND identity = ? ORDER BY seq DESC",
            identity,
        )

    def candidate(self, seq: int) -> Envelope:
        last = self.last_seq(required=True)
        if not 1 <= seq <= last:
            raise DvrError(
                "candidate_unknown",
                f"Design {self.name!r} has no candidate {seq}; choose a seq from 1 to {last}.",
            )
        found = self._select(Envelope, "SELECT record FROM candidates WHERE design = ? AND seq = ?", seq)
        if not found:
            raise sqlite3.DatabaseError(f"candidate {seq} is gone")
        return found[0]

    def last_seq(self, required: bool = False) -> int:
        last = self.db.execute("SELECT max(seq) FROM candidates WHERE design = ?", (self.name,)).fetchone()[0]
        if last is None and required:
            others = [
                repr(row[0]) for row in self.db.execute("SELECT DISTINCT design FROM candidates LIMIT 8")
            ]
            remedy = (
                f"name one of its designs ({', '.join(others)})" if others else "check the workspace's folder"
            )
            raise DvrError(
                "design_unknown",
                f"{self.root} has no design {self.name!r}; save a candidate first, or {remedy}.",
            )
        return int(last or 0)

    def setting(self, name: str) -> str | None:
        query = "SELECT value FROM settings WHERE design = ? AND name = ? ORDER BY id DESC LIMIT 1"
        row = self.db.execute(query, (self.name, name)).fetchone()
        return str(row[0]) if row else None

    def set(self, name: str, value: str) -> None:
        if self.setting(name) != value:
            self.db.execute(
                "INSERT INTO settings (design, name, value) VALUES (?, ?, ?)", (self.name, name, value)
            )

    def limits(self, config: int) -> Limits | None:
        """Return the limits last used for a configuration of this design."""
        text = self.setting(f"limits {config}")
        return Limits.model_validate_json(text) if text else None

    def set_limits(self, config: int, limits: Limits) -> None:
        self.set(f"limits {config}", limits.model_dump_json())
