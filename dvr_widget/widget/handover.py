"""A resumed widget takes over the work of one that a reloaded page did not find again."""

import threading
from collections.abc import Callable

from dvr_widget.base.errors import DvrError
from dvr_widget.widget.state import OPENED, ReviewState

_PAUSE_SECONDS = 0.1


def take_over(widget: ReviewState) -> None:
    """Bring over a review or a trial of the same design that is running or waiting in this kernel."""
    design = widget._folder.path, widget.envelope.design_name
    same = [each for each in OPENED if (each._folder.path, each.envelope.design_name) == design]
    if not (old := next((each for each in same if each._shown.activity.job or each._tried), None)):
        return

    def follow(report: Callable[[str], None], cancel: threading.Event) -> None:
        while doing := old._shown.activity.job:
            report(doing)
            if cancel.wait(_PAUSE_SECONDS):
                old._cancel.set()
                return
        _move_trial(old, widget)
        if failure := old._shown.activity.failure:
            raise DvrError(failure.token, failure.message)

    # The work is now the new widget's, so one more Resume must find it there.
    OPENED.discard(old)
    if old._shown.activity.job:
        widget._start(follow)
    else:
        _move_trial(old, widget)


def _move_trial(old: ReviewState, widget: ReviewState) -> None:
    with old._showing:
        trial, view, old._tried = old._tried, old._shown.trial, None
        old._show(trial=None)
    if trial and view:
        with widget._showing:
            widget._go(old.envelope.seq)
            widget._tried, widget._n_trials = trial, view.number
            widget._show(trial=view)
