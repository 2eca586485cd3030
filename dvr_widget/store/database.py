"""The workspace's SQLite file: its format, its version and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pydantic import ValidationError

from dvr_widget.errors import DvrError
from dvr_widget.store.files import disk_faults

FORMAT_VERSION = 1
FILE_NAME = "record.sqlite"
_APPLICATION_ID = int.from_bytes(b"DVRW")
_PATIENCE = 30.0

# Each `record` column is the JSON of one class in store/records.py. Rows are added, never changed,
# except in `standing`: an index of each finding's answer, which the other tables determine.
_TABLES = """
CREATE TABLE candidates (
    design TEXT NOT NULL, seq INTEGER NOT NULL, identity TEXT NOT NULL,
    record TEXT NOT NULL, glass TEXT NOT NULL, shop_rules TEXT NOT NULL,
    PRIMARY KEY (design, seq));
CREATE INDEX candidates_by_identity ON candidates (design, identity);
CREATE TABLE settings (
    id INTEGER PRIMARY KEY, design TEXT NOT NULL, name TEXT NOT NULL, value TEXT NOT NULL);
CREATE INDEX settings_by_name ON settings (design, name);
CREATE TABLE findings (
    id INTEGER PRIMARY KEY, design TEXT NOT NULL, seq INTEGER NOT NULL,
    finding_id TEXT NOT NULL, dropped INTEGER NOT NULL, place TEXT NOT NULL, record TEXT NOT NULL,
    UNIQUE (design, finding_id, seq, dropped));
CREATE INDEX findings_by_seq ON findings (design, seq);
CREATE INDEX findings_by_place ON findings (design, place, seq);
CREATE TABLE standing (
    design TEXT NOT NULL, finding_id TEXT NOT NULL, seq INTEGER NOT NULL,
    finding INTEGER NOT NULL, judgment INTEGER, state TEXT NOT NULL,
    PRIMARY KEY (design, finding_id));
CREATE INDEX standing_by_state ON standing (design, state, seq);
CREATE INDEX standing_by_judgment ON standing (judgment);
CREATE TABLE judgments (
    id INTEGER PRIMARY KEY, design TEXT NOT NULL, seq INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX judgments_by_seq ON judgments (design, seq);
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY, design TEXT NOT NULL, seq INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX reviews_by_seq ON reviews (design, seq);
CREATE TABLE promotions (
    id INTEGER PRIMARY KEY, design TEXT NOT NULL, seq INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX promotions_by_design ON promotions (design)
"""


@contextmanager
def transaction(root: Path, *, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the store for one piece of work, all of which happens or none.

    Each use has its own connection, since widgets call from several threads. The journal is
    SQLite's default rollback journal: home folders are often network mounts, where WAL is unsafe.
    A workspace that does not exist yet reads as empty, and is made only with `create`.
    """
    path = root / FILE_NAME
    try:
        with disk_faults(root):
            if create:
                root.mkdir(parents=True, exist_ok=True)
            # Checked first: a save makes this folder only after it has made the tables.
            has_files = (root / "candidates").exists()
            if has_files and not (path.exists() and path.stat().st_size):
                raise _damaged(path, "it is missing or empty")
            is_real = create or (path.exists() and path.stat().st_size > 0)
            with closing(
                sqlite3.connect(path if is_real else ":memory:", _PATIENCE, isolation_level=None)
            ) as db:
                _prepare(db, path)
                db.execute("BEGIN IMMEDIATE" if write or create else "BEGIN")
                yield db
                db.execute("COMMIT")
    except sqlite3.OperationalError as error:
        if str(error).startswith("no such"):
            raise _damaged(path, str(error)) from error
        raise DvrError(
            "store_unavailable",
            f"{path} cannot be used ({error}), so nothing was recorded; "
            "check that the folder is writable and has free space, then try again.",
        ) from error
    except sqlite3.DatabaseError as error:
        raise _damaged(path, str(error)) from error
    except ValidationError as error:
        raise _damaged(path, f"a {error.title} record is not valid") from error


def _damaged(path: Path, cause: str) -> DvrError:
    return DvrError(
        "store_damaged",
        f"The workspace's record, {path}, is damaged ({cause}); "
        "restore it from a backup, or start a new workspace.",
    )


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(db.execute("PRAGMA user_version").fetchone()[0])

    if version() == 0:
        db.execute("BEGIN IMMEDIATE")
        if version() == 0 and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in _TABLES.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        db.execute("COMMIT")
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise _damaged(path, "it is another program's database")
    if version() > FORMAT_VERSION:
        raise DvrError(
            "store_too_new",
            f"{path} is in format {version()}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade dvr-widget.",
        )
