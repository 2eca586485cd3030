"""One design's rows, read and added within a transaction."""

import sqlite3
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from dvr_widget.checks.limits import Limits
from dvr_widget.errors import DvrError
from dvr_widget.records import Record
from dvr_widget.store.records import Envelope, Judgment, Promotion, RecordedFinding, Review

R = TypeVar("R", bound=Record)
Table = Literal["judgments", "reviews", "promotions"]

_LONGEST_NAME = 200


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


@dataclass(frozen=True)
class Design:
    db: sqlite3.Connection
    root: Path
    name: str

    def _absolute(self, record: R) -> R:
        paths = {key: str(self.root / value) for key, value in record if key.endswith("_path") and value}
        replies = {
            key: [str(self.root / path) for path in value] for key, value in record if key == "reply_paths"
        }
        return record.model_copy(update=paths | replies)

    def _select(self, kind: type[R], query: str, *values: object) -> list[R]:
        rows = self.db.execute(query, (self.name, *values))
        return [self._absolute(kind.model_validate_json(row[0])) for row in rows]

    def append(self, table: Table, record: Judgment | Review | Promotion) -> None:
        self.db.execute(
            f"INSERT INTO {table} (design, seq, record) VALUES (?, ?, ?)",
            (self.name, record.seq, record.model_dump_json()),
        )

    def judgments(self) -> list[Judgment]:
        return self._select(Judgment, "SELECT record FROM judgments WHERE design = ? ORDER BY id")

    def reviews(self) -> list[Review]:
        return self._select(Review, "SELECT record FROM reviews WHERE design = ? ORDER BY id")

    def promotions(self) -> list[Promotion]:
        return self._select(Promotion, "SELECT record FROM promotions WHERE design = ? ORDER BY id")

    def findings(self) -> list[RecordedFinding]:
        """A finding that was dropped and later raised on a readable stamp is no longer dropped."""
        found: dict[tuple[int, str], RecordedFinding] = {}
        for finding in self._select(
            RecordedFinding, "SELECT record FROM findings WHERE design = ? ORDER BY id"
        ):
            if finding.status != "DROPPED" or (finding.seq, finding.finding_id) not in found:
                found[finding.seq, finding.finding_id] = finding
        return list(found.values())

    def add_finding(self, finding: RecordedFinding) -> None:
        self.db.execute(
            "INSERT INTO findings (design, seq, finding_id, dropped, record) VALUES (?, ?, ?, ?, ?)",
            (
                self.name,
                finding.seq,
                finding.finding_id,
                finding.status == "DROPPED",
                finding.model_dump_json(),
            ),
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
