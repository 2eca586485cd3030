"""What each request does. An action passes it on to a use case, which holds the rules."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dvr_widget.base.errors import DvrError
from dvr_widget.base.record import Record
from dvr_widget.base.wording import span
from dvr_widget.checks.shop import find_shop, shop_paths
from dvr_widget.formats.opening import open_lens
from dvr_widget.report.document import report_bytes
from dvr_widget.report.words import RevisionOf
from dvr_widget.review.reviewers.choice import choose_reviewer
from dvr_widget.widget import requests, settings
from dvr_widget.widget.buttons import buttons_for, typed_reviewer
from dvr_widget.widget.comparison_view import comparison_view
from dvr_widget.widget.record_view import history_view, leaves_view
from dvr_widget.widget.rows import answer_view
from dvr_widget.widget.state import ReviewState
from dvr_widget.widget.trial_view import trial_view
from dvr_widget.widget.views import Download, Raised
from dvr_widget.workspace import (
    head,
    judging,
    locking,
    next_round,
    promoting,
    repairs,
    reviews,
    saving,
    waiving,
    zoom_review,
)
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.downloads import download_stem
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.losses import losses_of


@dataclass(frozen=True)
class Click:
    """A request's widget, and the candidate that was on its screen. A download adds to the `files`."""

    widget: ReviewState
    seq: int
    files: list[bytes] = field(default_factory=list)

    @property
    def folder(self) -> Folder:
        return self.widget._folder

    @property
    def design(self) -> str:
        return self.widget.envelope.design_name

    @property
    def at(self) -> tuple[Folder, str, int]:
        return self.folder, self.design, self.seq

    @property
    def revision_of(self) -> RevisionOf:
        return self.widget._overview.revision_of

    def candidate(self, seq: int | None = None) -> Candidate:
        return self.folder.candidate(self.design, seq or self.seq)

    def on_head(self) -> Candidate:
        """Return the candidate on show if it is of the head's revision, and else the head."""
        shown, latest = self.candidate(), head.head_envelope(self.folder, self.design)
        return shown if shown.envelope.revision == latest.revision else self.candidate(latest.seq)


Action = Callable[[Click, Any], Record | None]


def show_config(click: Click, asked: requests.ShowConfig) -> None:
    click.widget._go(saving.turn_to(click.folder, click.candidate(), asked.config).seq)
    # A trial is of the whole zoom, so its numbers and its outline turn with the picture.
    tried, shown = click.widget._tried, click.widget._shown.trial
    if tried and shown and shown.revision == click.widget.envelope.revision:
        tried_on, waivers = click.candidate(tried.seq), click.widget._overview.waivers
        view = trial_view(tried, shown.number, tried_on, asked.config, waivers, click.revision_of)
        with click.widget._showing:
            if click.widget._tried is tried:
                click.widget._show(trial=view)


def go_back(click: Click, asked: requests.ToCandidate) -> None:
    click.widget._go(head.go_back(click.folder, click.design, asked.other).seq)


def review(click: Click, asked: requests.StartReview) -> None:
    offered = buttons_for(click.widget._reviewer, click.candidate())
    if not (button := next((each for each in offered if each.label == asked.button), None)):
        raise DvrError(
            "bad_argument", "The reviewer has been changed, so nothing was sent; press Review again."
        )
    reviewer, intent = offered[button], asked.intent.strip()
    if button.is_vision and not intent:
        raise DvrError(
            "bad_argument", "A vision review needs the intent; write one line on what the lens should be."
        )
    run = zoom_review.review_all_configs if button.is_of_all_configs else reviews.review_candidate

    def job(report: Callable[[str], None], cancel: threading.Event) -> None:
        run(*click.at, intent or None, reviewer, report, cancel)

    click.widget._start(job)


def set_reviewer(click: Click, asked: requests.SetReviewer) -> None:
    click.widget._use(choose_reviewer(typed_reviewer(asked)))


def raise_finding(click: Click, asked: requests.RaiseFinding) -> Raised:
    envelope = click.candidate().envelope
    finding = {
        "config": envelope.config_evaluated,
        "where": "figure" if asked.surfaces else "system",
        "key": asked.surfaces or None,
        "direction": asked.direction,
        "note": asked.note.strip() or "Raised by the designer.",
    }
    recorded = reviews.record_findings(*click.at, envelope.png_sha256 or "", [finding], "designer")
    click.widget._refresh()
    return Raised(id=recorded.finding_ids[0])


def judge(click: Click, asked: requests.Judge) -> None:
    if asked.decision == "accepted":
        judgment = waiving.accept(*click.at, asked.ids, asked.reason)
    else:
        judgment = judging.record_judgment(*click.at, asked.ids, asked.decision, asked.reason)
    # Its rows change at once; the rest of the record is read after the reply has gone.
    with (widget := click.widget)._showing:
        answer = answer_view(judgment, widget._overview)
        widget._show(answers=widget._shown.answers | dict.fromkeys(judgment.finding_ids, answer))
        widget._marker = None


def repeat_decisions(click: Click, asked: requests.RepeatDecisions) -> None:
    next_round.repeat_decisions(click.folder, click.design, only=asked.ids)


def promote(click: Click, asked: requests.Promote) -> None:
    promoting.promote_best(*click.at, asked.reason is not None, asked.reason)


def download(click: Click, asked: requests.Fetch) -> Download:
    candidate = click.candidate()
    click.files.append(
        candidate.file.data if asked.suffix == ".zmx" else report_bytes(*click.at, asked.suffix)
    )
    # A table holds every revision's findings, each with the surface numbers of its own.
    of = "all-findings" if asked.suffix in (".csv", ".json") else f"revision-{candidate.envelope.revision}"
    return Download(name=f"{download_stem(click.design)}-{of}{asked.suffix}")


def save_changed_file(click: Click, _: requests.Plain) -> None:
    if origin := click.widget._edited:
        config = click.widget.envelope.config_evaluated
        kept = config if config in open_lens(origin.path, origin.glass).prescription.configs else None
        saved = saving.save_candidate(
            click.folder, origin.path, click.design, config=kept, glass=origin.glass
        )
        click.widget._go(saved.seq)


def choose_shop(click: Click, asked: requests.ChooseShop) -> None:
    if asked.name not in shop_paths():
        raise DvrError("shop_unknown", "That shop's file is gone; choose another.")
    candidate = click.on_head()
    config = candidate.envelope.config_evaluated
    click.widget._go(saving.save_again(click.folder, candidate, config, shop=find_shop(asked.name)).seq)


def set_limits(click: Click, asked: requests.Apply) -> None:
    candidate = click.on_head()
    config = candidate.envelope.config_evaluated
    configs = [*(candidate.design_audit.limits if asked.for_all_configs else ()), config]
    limits = {each: settings.typed_limits(asked.fields, candidate, each) for each in configs}
    click.widget._go(saving.save_again(click.folder, candidate, config, limits).seq)


def set_role(click: Click, asked: requests.SetRole) -> None:
    candidate = click.candidate()
    config, roles = candidate.envelope.config_evaluated, {span(asked.surfaces): asked.role}
    click.widget._go(saving.save_again(click.folder, candidate, config, roles=roles).seq)


def set_targets(click: Click, asked: requests.Apply) -> None:
    repairs.set_targets(click.folder, click.design, settings.typed_targets(asked.fields, click.on_head()))


def set_lock(click: Click, asked: requests.SetLock) -> None:
    locking.locks(
        click.folder, click.design, *((asked.name, None) if asked.is_locked else (None, asked.name))
    )


def opened(click: Click, _: object) -> None:
    """A page that is loading again misses what is sent meanwhile, such as the end of a trial."""
    with (widget := click.widget)._showing:
        if widget._n_views:
            widget.send_state()
        widget._count_views(1)


ACTIONS: dict[str, Action] = {
    "opened": opened,
    "closed": lambda click, _: click.widget._count_views(-1),
    "cancel": lambda click, _: click.widget._cancel.set(),
    "dismiss": lambda click, _: click.widget._tell(failure=None),
    "show": lambda click, asked: click.widget._go(asked.other),
    "set_intent": lambda click, asked: reviews.set_intent(click.folder, click.design, asked.intent),
    **{
        action.__name__: action
        for action in (
            show_config, go_back, review, set_reviewer, raise_finding, judge, repeat_decisions, promote,
            download, save_changed_file, choose_shop, set_limits, set_role, set_targets, set_lock,
        )
    },
}  # fmt: skip
# These only look, so they leave on show whatever a failed job had to say.
QUERIES: dict[str, Action] = {
    "shops": lambda click, _: settings.shops_view(click.on_head()),
    "targets": lambda click, _: settings.targets_view(click.candidate()),
    "locks": lambda click, _: settings.locks_view(
        locking.locks(click.folder, click.design), click.revision_of
    ),
    "leaves": lambda click, _: leaves_view(
        promoting.foresee(*click.at),
        losses_of(click.folder, click.candidate()),
        click.widget._overview,
        click.widget._shown.rows,
    ),
    "history": lambda click, asked: history_view(click.folder, click.design, asked.most, click.revision_of),
    "compare": lambda click, asked: comparison_view(click.candidate(), click.candidate(asked.other)),
}
