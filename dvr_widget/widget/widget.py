"""The widget: it opens on a candidate, and answers the front end's messages."""

import time
from pathlib import Path
from typing import Any

from dvr_widget.base.errors import DvrError
from dvr_widget.review.reviewers.choice import Choice, choose_reviewer
from dvr_widget.widget.actions import ACTIONS, QUERIES, Click
from dvr_widget.widget.lever_actions import LEVER_ACTIONS
from dvr_widget.widget.requests import Message
from dvr_widget.widget.state import OPENED, ReviewState, as_json
from dvr_widget.widget.views import Refusal
from dvr_widget.widget.wording import plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.folder import Folder

_STATIC = Path(__file__).with_name("static")
_HANDLERS = ACTIONS | LEVER_ACTIONS | QUERIES
_PASSIVE = {*QUERIES, "opened", "closed"}
# After a judgment the record is read again, which would hold up the thread that is sending the reply.
_SECONDS_TO_SEND = 0.02


class ReviewWidget(ReviewState):
    """A design under review. Get one from `dvr_widget.show` or `Workspace.show`.

    Attributes
    ----------
    workspace : Workspace
    envelope : Envelope
        The candidate on show, which the designer can change. Neither exists if the lens could not be opened.
    """

    _esm = _STATIC / "widget.js"
    _css = _STATIC / "widget.css"

    # This is held only for the user. Its class lies above the widget, which calls the use cases instead.
    workspace: Any

    def _receive(self, _: object, sent: dict[str, Any], buffers: object) -> None:
        result: object = None
        files: list[bytes] = []

        def act() -> None:
            nonlocal result
            message = Message.model_validate(sent)
            action = message.request.action
            if action not in _PASSIVE:
                self._tell(failure=None)
            result = _HANDLERS[action](Click(self, message.seq, files), message.request)
            # What an action recorded is on the screen before its reply is. A judgment sees to that itself.
            if action != "judge":
                self._follow()

        refusal = self._attempt(act)
        self.send(as_json({"id": sent.get("id"), "refusal": refusal, "result": result}), files)
        if self._marker is None:
            time.sleep(_SECONDS_TO_SEND)
        self._follow_everywhere()


def open_widget(
    folder: Folder, candidate: Candidate, reviewer: Choice, workspace: object, own_file: Path | None = None
) -> ReviewWidget:
    """A reviewer that cannot be set up leaves the geometry screen on offer, with a notice that says why."""
    widget = ReviewWidget()
    widget.workspace, widget._folder, widget._own_file = workspace, folder, own_file
    widget._resumes_with = None if reviewer is None else "replay" if reviewer == "replay" else "screen"
    widget._refresh(candidate)
    try:
        widget._use(choose_reviewer(reviewer))
    except DvrError as error:
        if error.token != "reviewer_failed":
            raise
        widget._tell(failure=Refusal(token=error.token, message=plain(error.message)))
    widget._look_at_files()
    widget.on_msg(widget._receive)
    OPENED.add(widget)
    return widget


def refusal_widget(error: DvrError) -> ReviewWidget:
    """Return a widget that only says why a lens could not be opened."""
    widget = ReviewWidget()
    widget._refusal = error.message
    return widget
