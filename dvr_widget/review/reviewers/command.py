"""Any program as the reviewer."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from dvr_widget.errors import DvrError
from dvr_widget.review.reviewers.base import REPLY_FILE, Answer, Request, VisionReviewer, cancelled, failed

MOST_OUTPUT = 4 * 2**20
_POLL = 0.05


class CommandReviewer(VisionReviewer):
    """Run a program, with no shell, in a fresh folder that holds the panels.

    It gets the prompt on standard input, writes ``reply_raw.json`` in that folder, and prints the same bytes.

    Parameters
    ----------
    command
        The program and its arguments, as a list or as one line with quotes.
    timeout
        Seconds allowed for each round.
    """

    name = "command"

    def __init__(self, command: str | Sequence[str | os.PathLike[str]], *, timeout: float = 900.0) -> None:
        words = split_command(command) if isinstance(command, str) else [os.fspath(word) for word in command]
        if not words:
            raise DvrError("bad_argument", "The reviewer's command is empty; give a program to run.")
        # The program runs in another folder, so files named from this one are anchored now.
        program = shutil.which(os.path.expanduser(words[0]))
        self._words = [os.path.abspath(program) if program else words[0], *map(_anchored, words[1:])]
        self._timeout = timeout

    @property
    def destination(self) -> str:
        return f"the program {Path(self._words[0]).name}"

    def ask(self, request: Request) -> Answer:
        # Files, not pipes: a program that never reads, or never stops writing, cannot block us.
        with (
            tempfile.TemporaryFile() as prompt,
            tempfile.TemporaryFile() as out,
            tempfile.TemporaryFile() as err,
        ):
            prompt.write(request.prompt.encode("utf-8"))
            prompt.seek(0)
            request.report(f"waiting for {self.destination}")
            try:
                process = subprocess.Popen(
                    self._words,
                    stdin=prompt,
                    stdout=out,
                    stderr=err,
                    cwd=request.folder,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                raise failed(
                    f"The program {self._words[0]} could not be started ({cause})", "check its name and path"
                ) from None
            try:
                self._wait(process, request, out, err)
            finally:
                _end(process)
            if process.returncode:
                err.seek(max(0, _size(err) - 300))
                said = " ".join(err.read().decode("utf-8", "replace").split()) or "it gave no reason"
                raise failed(
                    f"The reviewer's program exited with code {process.returncode} ({said})",
                    "mend it and run the review again",
                )
            out.seek(0)
            return Answer(out.read(MOST_OUTPUT))

    def _wait(
        self, process: "subprocess.Popen[bytes]", request: Request, out: IO[bytes], err: IO[bytes]
    ) -> None:
        deadline = time.monotonic() + self._timeout
        while True:
            is_done = process.poll() is not None
            if _size(out) > MOST_OUTPUT or _size(err) > 16 * MOST_OUTPUT:
                raise failed(
                    "The reviewer's program flooded its output",
                    f"have it print only what it wrote to {REPLY_FILE}",
                )
            if is_done:
                return
            if request.cancel.wait(_POLL):
                raise cancelled()
            if time.monotonic() > deadline:
                raise failed(
                    f"The reviewer's program did not finish in {self._timeout:g} s",
                    "check that it waits for no input, or allow it longer",
                )


def split_command(line: str, windows: bool = os.name == "nt") -> list[str]:
    """Split at spaces outside quotes. On Windows a backslash is part of a path, not an escape."""
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    try:
        return list(words)
    except ValueError:
        raise DvrError(
            "bad_argument", "The reviewer's command has a quote that is never closed; close it."
        ) from None


def _anchored(word: str) -> str:
    is_ours = word == REPLY_FILE or word.endswith(".png")
    return (
        os.path.abspath(word) if os.path.splitext(word)[1] and not is_ours and os.path.isfile(word) else word
    )


def _size(file: IO[bytes]) -> int:
    return os.fstat(file.fileno()).st_size


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Stop the program and whatever it started."""
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(
                ["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False
            )
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
