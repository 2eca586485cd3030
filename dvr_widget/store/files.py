"""Naming and writing the workspace's plain files."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvr_widget.errors import DvrError


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_stem(name: str, identity: str | None = None) -> str:
    """Return a stem that is safe on every file system, and differs in more than case for each name."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode("ascii")
    words = re.sub(r"[^a-z0-9]+", "-", plain.lower())[:32].strip("-")
    return f"{words or 'design'}-{sha256((identity or name).encode('utf-8', 'replace'))[:8]}"


def write_whole(path: Path, data: bytes) -> None:
    """Write a file so that it is either all there or as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def disk_faults(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DvrError(
            "store_unavailable",
            f"{error.filename or root} cannot be written ({error.strerror or error}), "
            "so nothing was recorded; "
            "check that the workspace is a folder with free space, and that no other program holds the file.",
        ) from error
