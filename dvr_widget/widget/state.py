"""What the widget shows, kept in step with the record. The actions in `actions.py` work on this."""

import contextlib
import contextvars
import html
import json
import threading
import traceback
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display
from pydantic_core import to_json

from dvr_widget.base.errors import DvrError
from dvr_widget.repair.trial import Trial
from dvr_widget.review.reviewers.choice import Reviewer
from dvr_widget.store.origin import Origin
from dvr_widget.widget.buttons import buttons_for
from dvr_widget.widget.lens_view import lens_view
from dvr_widget.widget.record_view import record_view
from dvr_widget.widget.rows import answers_view, rows_view
from dvr_widget.widget.still import Still, still_table
from dvr_widget.widget.views import Activity, Refusal, Shown
from dvr_widget.widget.watching import SourceFiles, Watch
from dvr_widget.widget.wording import plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower
from dvr_widget.workspace.left_behind import is_left_behind
from dvr_widget.workspace.overview import Overview, change_marker, read_overview, revision_with
from dvr_widget.workspace.results import Envelope

Job = Callable[[Callable[[str], None], threading.Event], object]

_ON_SCREEN: "weakref.WeakSet[ReviewState]" = weakref.WeakSet()
OPENED: "weakref.WeakSet[ReviewState]" = weakref.WeakSet()
_WATCH = Watch()


def as_json(view: object) -> Any:
    """One NaN in a message would stop the browser reading any of it, so that becomes null."""
    return json.loads(to_json(view, inf_nan_mode="null"))


class ReviewState(anywidget.AnyWidget):
    """Each trait is sent to the front end. Its underscore keeps it out of the widget's public names."""

    _picture = traitlets.Bytes().tag(sync=True)
    # These are the fields of `Shown`.
    _lens = traitlets.Any().tag(sync=True)
    _rows = traitlets.Any().tag(sync=True)
    _answers = traitlets.Any().tag(sync=True)
    _record = traitlets.Any().tag(sync=True)
    _trial = traitlets.Any().tag(sync=True)
    _activity = traitlets.Any().tag(sync=True)

    envelope: Envelope
    _refusal = ""
    _folder: Folder
    _overview: Overview
    _reviewer: Reviewer = "screen"
    # A resumed review falls back on the geometry screen, unless the reviewer was left to us.
    _resumes_with: str | None = "screen"
    _own_file: Path | None = None
    _edited: Origin | None = None
    _files_for: object = None
    _tried: Trial | None = None
    _n_trials = 0
    _n_views = 0
    _marker: object = None
    _still_for: object = None

    def __init__(self, **traits: object) -> None:
        self._cancel = threading.Event()
        # Reading the store and showing it are one step, so an older reading never overwrites a newer.
        self._showing = threading.RLock()
        self._source, self._still = SourceFiles(), Still()
        self._shown = Shown.model_construct(rows=[], trial=None, activity=Activity())
        super().__init__(**traits)

    def __repr__(self) -> str:
        return self._refusal or f"<Review of {self.envelope.design_name!r}, seq {self.envelope.seq}>"

    def _ipython_display_(self) -> None:
        if self._refusal:
            # A widget would be an error in a reopened notebook, and these words need no kernel.
            said = {
                "text/html": f'<div class="dvr-unopened">{html.escape(self._refusal)}</div>',
                "text/plain": self._refusal,
            }
            display(said, raw=True)  # type: ignore[no-untyped-call]
            return
        # The still is an output of its own. In the widget's bundle it would never be seen, because a
        # reopened notebook prefers the widget's entry even when no kernel is behind it.
        data, metadata = self._repr_mimebundle_() or ({}, {})
        words = f"The review of {self.envelope.design_name}."
        display(data | {"text/plain": words}, metadata=metadata, raw=True)  # type: ignore[no-untyped-call]
        self._follow()
        with self._showing:
            self._still.display(
                self._overview.candidate, self._still_table(), self._folder.path, self._resumes_with
            )

    def _still_table(self) -> str:
        return still_table(self._shown.lens, self._shown.rows, self._shown.answers, self._shown.record)

    def close(self) -> None:
        self._count_views(-self._n_views)
        super().close()

    def _show(self, **parts: object) -> None:
        """Change some fields of what is `Shown`, in one message."""
        with self._showing, self.hold_sync():
            self._shown = self._shown.model_copy(update=parts)
            for name, view in parts.items():
                setattr(self, f"_{name}", as_json(view))

    def _tell(self, **changes: object) -> None:
        with self._showing:
            self._show(activity=self._shown.activity.model_copy(update=changes))

    def _follow_everywhere(self) -> None:
        """Bring this widget up to date, and every other that is on screen."""
        for widget in dict.fromkeys([self, *_ON_SCREEN]):
            widget._follow()

    def _count_views(self, more: int) -> None:
        """Only a widget that someone can see is kept up to date."""
        self._n_views = max(self._n_views + more, 0)
        (_ON_SCREEN.add if self._n_views else _ON_SCREEN.discard)(self)
        (_WATCH.add if self._n_views else _WATCH.discard)(self._look)

    def _look(self) -> None:
        self._follow()
        # Nothing may end the one thread that watches for every widget.
        with contextlib.suppress(Exception), self._showing:
            if self._still.is_shown and self._still_for is not self._overview:
                self._still.update(self._overview.candidate, self._still_table())
                self._still_for = self._overview

    def _follow(self) -> None:
        def follow() -> None:
            with self._showing:
                if self._shown.activity.unreadable or change_marker(self._folder) != self._marker:
                    self._refresh()
                self._look_at_files()

        fault = self._attempt(follow)
        self._tell(unreadable=fault and fault.message)

    def _look_at_files(self) -> None:
        """Offer to save a file that holds a new lens, and say so if the designer's own is behind the head."""
        overview = self._overview
        files = [(each, self._source.digest(each)) for each in overview.origins]
        if self._files_for == (key := (files, overview.head.seq, overview.n_revisions)):
            return
        files = sorted(files, key=lambda each: each[0].path != self._own_file)
        found = [
            (origin, revision_with(self._folder, self.envelope.design_name, digest), digest != origin.sha256)
            for origin, digest in files
            if digest
        ]
        self._edited = next(
            (origin for origin, revision, is_changed in found if is_changed and not revision), None
        )
        behind = [each for each in found[:1] if each[1] not in (None, overview.head.revision)]
        held, name = None, self.envelope.design_name
        # OpticStudio may be writing the file again, and then this is asked afresh.
        with contextlib.suppress(DvrError):
            if self._edited and is_left_behind(self._folder, name, self._edited):
                held = revision_with(self._folder, name, self._edited.sha256)
        self._files_for = key
        self._tell(
            changed_file=self._edited and self._edited.path.name,
            changed_from=held,
            behind_file=behind[0][0].path.name if behind else None,
            behind_at=behind[0][1] if behind else None,
        )

    def _refresh(self, candidate: Candidate | None = None) -> None:
        """Read the record again, for the candidate on show or for another."""
        with self._showing, self.hold_sync():
            was = getattr(self, "_overview", None)
            envelope = candidate.envelope if candidate else self.envelope
            known = [*(was.followers if was else ()), *([Follower(candidate)] if candidate else [])]
            marker = change_marker(self._folder)
            overview = read_overview(self._folder, envelope.design_name, envelope.seq, known)
            parts: dict[str, object] = {"answers": answers_view(overview)}
            rows = self._shown.rows
            # It is also opened afresh when its limits change, or when OptiVibe's envelope is handed over.
            if is_other := not was or overview.candidate is not was.candidate:
                parts["lens"] = lens_view(overview.candidate, overview.revision_of)
            if is_other or not was or _rows_of(was) != _rows_of(overview):
                parts["rows"] = rows = rows_view(overview)
            parts["record"] = record_view(overview, marker, rows)
            self._picture, self.envelope = overview.candidate.png or b"", overview.candidate.envelope
            self._overview, self._marker = overview, marker
            self._show(**parts)
            if is_other:
                self._use(self._reviewer)

    def _use(self, reviewer: Reviewer) -> None:
        self._tell(buttons=list(buttons_for(reviewer, self._overview.candidate)))
        self._reviewer = reviewer

    def _go(self, seq: int) -> None:
        self._refresh(self._folder.candidate(self.envelope.design_name, seq))

    def _start(self, job: Job) -> None:
        """Run a review or a trial on a thread, so that the kernel stays free."""
        with self._showing:
            if self._shown.activity.job:
                raise DvrError("busy", "A review or a trial is still running; wait for it, or cancel it.")
            self._cancel.clear()
            self._tell(job="Starting", failure=None)

        def work() -> None:
            failure = self._attempt(lambda: job(lambda doing: self._tell(job=plain(doing)), self._cancel))
            self._follow()
            # The designer who cancelled needs no word that it was cancelled.
            self._tell(job=None, failure=None if failure and failure.token == "cancelled" else failure)

        # The copied context lets a Cancel reach us at once where the kernel uses subshells.
        threading.Thread(
            target=contextvars.copy_context().run, args=(work,), name="dvr-job", daemon=True
        ).start()

    def _attempt(self, action: Callable[[], object]) -> Refusal | None:
        """Return why an action failed. An exception in a callback or a thread would appear in no cell."""
        try:
            action()
        except DvrError as error:
            return Refusal(token=error.token, message=plain(error.message, self._overview.revision_of))
        except Exception:
            message = (
                "Something went wrong inside this tool. Check the record, try again, and please report it."
            )
            return Refusal(token="internal", message=message, detail=traceback.format_exc(limit=-3))
        return None


def _rows_of(overview: Overview) -> object:
    """Findings of several pictures share a row only while they share an answer."""
    answers = overview.answers if len({each.seq for each in overview.findings}) > 1 else None
    return (
        overview.findings,
        overview.precedents,
        overview.updates,
        overview.here,
        overview.is_at_head,
        overview.lapses,
        answers,
    )
