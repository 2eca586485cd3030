"""A workspace's folder, and the way into its record."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from dvr_widget.lens.source import absolute
from dvr_widget.review.binding import require_seq
from dvr_widget.store.candidates import Candidate, open_candidate
from dvr_widget.store.database import transaction
from dvr_widget.store.design import Design, checked_name
from dvr_widget.store.overview import Overview, overview

DEFAULT_FOLDER = "dvr-workspace"


class Folder:
    def __init__(self, folder: str | os.PathLike[str] = DEFAULT_FOLDER) -> None:
        self.folder = absolute(folder)

    def __repr__(self) -> str:
        return f"Workspace({str(self.folder)!r})"

    @contextmanager
    def _design(self, name: str, *, write: bool = False, create: bool = False) -> Iterator[Design]:
        name = checked_name(name)
        with transaction(self.folder, write=write, create=create) as db:
            yield Design(db, self.folder, name)

    def _candidate(self, design_name: str, seq: int | None) -> Candidate:
        seq = require_seq(seq)
        with self._design(design_name) as design:
            return open_candidate(design, seq)

    def _overview(self, design_name: str, seq: int) -> Overview:
        with self._design(design_name) as design:
            return overview(replace(design, shares_records=True), seq)

    def _marker(self) -> object:
        """Return a value that changes whenever anything is recorded. It is cheap enough to poll."""
        tables = ("candidates", "settings", "findings", "judgments", "reviews", "promotions")
        query = "SELECT " + ", ".join(f"(SELECT max(rowid) FROM {table})" for table in tables)
        with transaction(self.folder) as db:
            return db.execute(query).fetchone()
