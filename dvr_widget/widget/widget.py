"""The widget: it shows the store, and passes what the designer asks for to the workspace."""

import contextvars
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import anywidget
import traitlets

from dvr_widget.errors import DvrError
from dvr_widget.review.reviewers.choice import Choice, Reviewer, choose_reviewer
from dvr_widget.store.candidates import Candidate
from dvr_widget.store.records import Envelope
from dvr_widget.widget.view import Json, candidate_view, record_view

if TYPE_CHECKING:
    from dvr_widget.workspace import Workspace

_STATIC = Path(__file__).with_name("static")
_LIVE: "weakref.WeakSet[ReviewWidget]" = weakref.WeakSet()
# Reading the store and showing it are one step, so an older reading never overwrites a newer.
_REFRESHING = threading.RLock()


class ReviewWidget(anywidget.AnyWidget):
    """A candidate under review. Get one from `dvr_widget.show` or `Workspace.show`.

    Attributes
    ----------
    workspace : Workspace
    envelope : Envelope
        The candidate on show. Neither exists if the lens could not be opened.
    """

    _esm = _STATIC / "widget.js"
    _css = _STATIC / "widget.css"

    _refusal = traitlets.Unicode().tag(sync=True)
    _picture = traitlets.Bytes().tag(sync=True)
    _candidate = traitlets.Dict().tag(sync=True)
    _record = traitlets.Dict().tag(sync=True)
    _buttons = traitlets.List(traitlets.Unicode()).tag(sync=True)
    _progress = traitlets.Unicode().tag(sync=True)
    _notice = traitlets.Unicode().tag(sync=True)

    workspace: "Workspace"
    envelope: Envelope
    _reviewers: list[Reviewer]
    _cancel: threading.Event
    _reviewing: threading.Lock

    @classmethod
    def _refusing(cls, error: DvrError) -> "ReviewWidget":
        return cls(_refusal=error.message)

    @classmethod
    def _on(cls, workspace: "Workspace", candidate: Candidate, choice: Choice) -> "ReviewWidget":
        notice, envelope, png = "", candidate.envelope, candidate.png
        try:
            reviewers = list(dict.fromkeys((choose_reviewer(choice), choose_reviewer("screen"))))
            buttons = [_button(reviewer) for reviewer in reviewers]
        except DvrError as error:
            if error.token != "reviewer_failed":
                raise
            reviewers, buttons, notice = ["screen"], [_button("screen")], error.message
        widget = cls(
            _picture=png or b"",
            _candidate=candidate_view(envelope),
            _record=record_view(workspace.status(envelope.design_name), envelope.seq),
            _buttons=buttons,
            _notice=notice,
        )
        widget.workspace, widget.envelope, widget._reviewers = workspace, envelope, reviewers
        widget._cancel, widget._reviewing = threading.Event(), threading.Lock()
        widget.on_msg(widget._receive)
        _LIVE.add(widget)
        return widget

    def __repr__(self) -> str:
        return self._refusal or f"<Review of {self.envelope.design_name!r}, seq {self.envelope.seq}>"

    def _receive(self, _: object, message: Json, buffers: object) -> None:
        actions: dict[str, Callable[[Json], None]] = {
            "refresh": lambda _: None,
            "review": self._start_review,
            "cancel": lambda _: self._cancel.set(),
            "judge": self._judge,
            "promote": self._promote,
        }
        refusal = _attempt(lambda: actions[message["action"]](message))
        stale = _attempt(self._refresh)
        if stale:
            self._notice = stale["message"]
        self.send({"id": message.get("id"), "refusal": refusal})

    def _refresh(self) -> None:
        """Bring every widget on this design up to date."""
        with _REFRESHING:
            status = self.workspace.status(self.envelope.design_name)
            for other in list(_LIVE):
                if (other.workspace.folder, other.envelope.design_name) == (
                    self.workspace.folder,
                    status.design_name,
                ):
                    other._record = record_view(status, other.envelope.seq)

    def _judge(self, message: Json) -> None:
        self.workspace.record_judgment(
            self.envelope.design_name,
            self.envelope.seq,
            message["ids"],
            message["disposition"],
            message["reason"],
        )

    def _promote(self, message: Json) -> None:
        self.workspace.promote_best(
            self.envelope.design_name, self.envelope.seq, message["force"], message["reason"]
        )

    def _start_review(self, message: Json) -> None:
        reviewer, intent = self._reviewers[message["reviewer"]], message["intent"]
        if not self._reviewing.acquire(blocking=False):
            return
        self._cancel.clear()
        self._notice, self._progress = "", "Starting"
        # The copied context lets a Cancel reach us at once where the kernel uses subshells.
        arguments = (
            self._review,
            reviewer,
            None if isinstance(reviewer, str) and not intent.strip() else intent,
        )
        threading.Thread(
            target=contextvars.copy_context().run, args=arguments, name="dvr-review", daemon=True
        ).start()

    def _review(self, reviewer: Reviewer, intent: str | None) -> None:
        def report(doing: str) -> None:
            self._progress = doing

        name, seq = self.envelope.design_name, self.envelope.seq
        refusal = _attempt(
            lambda: self.workspace.review(name, seq, intent, reviewer, progress=report, cancel=self._cancel)
        )
        refusal = _attempt(self._refresh) or refusal
        self._notice, self._progress = refusal["message"] if refusal else "", ""
        self._reviewing.release()


def _button(reviewer: Reviewer) -> str:
    if reviewer == "screen":
        return "Review with the geometry screen (nothing leaves this computer)"
    if reviewer == "replay":
        return "Review: replay a recording (nothing leaves this computer)"
    return f"Review: send the picture to {reviewer.destination}"


def _attempt(action: Callable[[], object]) -> Json | None:
    """Return why an action failed. An exception in a callback or a thread would appear in no cell."""
    try:
        action()
    except DvrError as error:
        return error.to_dict()
    except Exception as error:
        return {
            "error": "internal",
            "message": f"dvr-widget failed unexpectedly ({type(error).__name__}: {error}); please report it.",
        }
    return None
