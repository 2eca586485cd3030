"""Naming and writing the workspace's plain files."""

import errno
import hashlib
import os
import re
import shutil
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dvr_widget.base.errors import DvrError

# On Windows a virus scanner or an indexer holds each new file for a moment.
_PAUSES = (0.02, 0.1, 0.4, 1.0) if sys.platform == "win32" else ()


def absolute(path: str | os.PathLike[str]) -> Path:
    """Anchor a path now, since a notebook may change folder later."""
    try:
        # Windows would take a file named ~old.zmx for the home folder of a user named old.zmx.
        is_plain = sys.platform == "win32" and Path(path).parts[:1] != ("~",)
        found = Path(os.path.abspath(path if is_plain else os.path.expanduser(path)))
    except (TypeError, ValueError, OSError) as error:
        raise DvrError(
            "bad_argument", f"That path cannot be used ({error}); give a full path, as text."
        ) from None
    # What is written to a device is lost, and a colon would hide it inside a file that looks empty.
    drive, rest = os.path.splitdrive(found)
    if sys.platform == "win32" and (drive.startswith("\\\\.\\") or re.search(r'[<>:"|?*]', rest)):
        raise DvrError(
            "bad_argument",
            f"{path} cannot be a file or folder on Windows; give a name that has none of "
            '< > : " | ? *, and is no device such as CON or NUL.',
        )
    return found


def require_nameable(path: Path) -> None:
    """Raise an OSError for a name that no file can have, where Python itself would raise a ValueError."""
    # Windows reports a name that is too long as one that is merely absent.
    if any(len(part) > 255 for part in path.parts):
        raise OSError(errno.ENAMETOOLONG, "its name is too long", str(path))
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(path):
            return
    raise OSError(errno.EINVAL, "its name holds a character that no path may", ascii(str(path)))


def require_reachable(
    paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None, token: str
) -> None:
    """Refuse a path, or any of several, that the system will not look up. One that is only absent passes."""
    for path in map(absolute, [paths] if isinstance(paths, str | os.PathLike) else paths or ()):
        try:
            require_nameable(path)
            path.exists()
        except OSError as error:
            raise DvrError(token, f"{path} cannot be read ({error.strerror}); check the path.") from None


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_stem(name: str, identity: str | None = None, longest: int = 32) -> str:
    """Return a stem that is safe on every file system, and differs in more than case for each name."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode("ascii")
    words = re.sub(r"[^a-z0-9]+", "-", plain.lower())[:longest].strip("-")
    return f"{words or 'design'}-{sha256((identity or name).encode('utf-8', 'replace'))[:8]}"


def candidate_place(design_name: str, seq: int) -> str:
    """Return where a candidate's files lie in the workspace, without their suffix."""
    stem = file_stem(design_name)
    return f"candidates/{stem}/{stem}_{seq:03d}"


def read_proved(path: str | Path, digest: str | None) -> bytes | str:
    """Return a file's bytes if they match the digest, and else what is wrong with it."""
    try:
        data = Path(path).read_bytes()
    except (OSError, ValueError):
        return "is missing or cannot be read"
    return data if sha256(data) == digest else "has changed since it was saved"


def write_whole(path: Path, data: bytes | Iterable[bytes], *, is_locked: bool = False) -> None:
    """Write a file so that it is either all there or as it was, even after a power cut.

    A writer that `is_locked` has no rival, so it reuses whatever a killed one left behind.
    """
    make_folder(path.parent)
    # A name that only just fits the file system leaves no room for a longer one beside it.
    partial = path.with_name(f"{path.name if is_locked else f'{path.name[:40]}.{os.urandom(4).hex()}'}.part")
    try:
        with partial.open("wb") as file:
            if not is_locked:
                # A file that was private stays private.
                with suppress(OSError):
                    shutil.copymode(path, partial)
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _replace(source: Path, target: Path) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            os.replace(source, target)
            return
        time.sleep(pause)
    os.replace(source, target)


def make_folder(folder: Path) -> None:
    missing = [each for each in (folder, *folder.parents) if not each.is_dir()]
    if missing:
        folder.mkdir(parents=True, exist_ok=True)
    for each in missing:
        _sync_folder(each.parent)


def sync_file(path: Path) -> None:
    """Force onto the disk a file that another program wrote."""
    # Windows flushes only a file that is open for writing.
    with path.open("r+b" if sys.platform == "win32" else "rb") as file:
        os.fsync(file.fileno())
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some network mounts cannot sync one.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def disk_faults(root: Path, verb: str = "written") -> Iterator[None]:
    try:
        require_nameable(root)
        yield
    except OSError as error:
        raise DvrError(
            "store_unavailable",
            f"{error.filename2 or error.filename or root} cannot be {verb} ({error.strerror or error}), "
            "so nothing was recorded; check that the workspace is a readable, writable folder "
            "with free space, and that no other program holds the file.",
        ) from error
