"""The requests about a lever: its places, its export, its trial, and what becomes of that."""

import threading
from collections.abc import Callable
from typing import Any

from dvr_widget.base.errors import DvrError
from dvr_widget.checks.zoom import is_fixed
from dvr_widget.repair.trial import Trial
from dvr_widget.widget import requests
from dvr_widget.widget.actions import Action, Click
from dvr_widget.widget.lever_view import operand_words, plan_view, typed_target
from dvr_widget.widget.trial_view import trial_view
from dvr_widget.widget.views import Download, Plan
from dvr_widget.widget.wording import plain
from dvr_widget.workspace import keeping, repairs, saving
from dvr_widget.workspace.case import case_about


def _chosen(click: Click, asked: requests.UseLever) -> dict[str, Any]:
    """Return the lever, its target and its siblings. The head may have moved since they were drawn."""
    offered = repairs.lever_targets(*click.at, asked.finding).offered
    if not 0 <= asked.lever < len(offered) or operand_words(offered[asked.lever]) != asked.operand:
        raise DvrError("lever_unknown", "The levers have changed with the lens; choose one again.")
    lever = offered[asked.lever]
    others = {
        each.name: each.lever for each in repairs.lever_targets(*click.at, asked.finding, asked.lever).targets
    }
    return {
        "lever": asked.lever,
        "target": None if asked.target is None else typed_target(lever, asked.target, "The target"),
        "siblings": {
            name: None
            if text is None
            else typed_target(others.get(name, lever), text, f"The target of {name}")
            for name, text in asked.siblings.items()
        },
    }


def plan_lever(click: Click, asked: requests.UseLever) -> Plan:
    return plan_view(repairs.lever_targets(*click.at, asked.finding, **_chosen(click, asked)))


def export_lever(click: Click, asked: requests.UseLever) -> Download:
    made = repairs.export_lever(*click.at, asked.finding, format=asked.format, **_chosen(click, asked))
    click.files.append(made.data)
    return Download(name=made.name, warning=made.warning and plain(made.warning, click.revision_of))


def try_lever(click: Click, asked: requests.UseLever) -> None:
    chosen, widget = _chosen(click, asked), click.widget

    def job(report: Callable[[str], None], cancel: threading.Event) -> None:
        trial = repairs.try_lever(
            *click.at, asked.finding, progress=report, cancel=cancel, scope=asked.scope, **chosen
        )
        report("Working out the MTF")
        head, (case, raised) = click.candidate(trial.seq), case_about(*click.at, asked.finding)
        config, shown = case.follower.config(raised), widget.envelope.config_evaluated
        # Only a gap that moves needs the configuration that it was seen in.
        if shown <= head.envelope.n_configs and is_fixed(head.design_audit, trial.levers[0].place):
            config = shown
        view = trial_view(trial, widget._n_trials + 1, head, config, case.waivers, click.revision_of)
        # The trial is drawn over the lens that it started from.
        if (widget.envelope.revision, widget.envelope.config_evaluated) != (view.revision, view.config):
            widget._go(saving.turn_to(click.folder, head, view.config).seq)
        with widget._showing:
            widget._tried, widget._n_trials = trial, view.number
            widget._show(trial=view)

    widget._start(job)


def _on_show(click: Click, asked: requests.SettleTrial) -> Trial:
    if click.widget._tried is None or asked.number != click.widget._n_trials:
        raise DvrError("bad_argument", "That trial has been replaced or settled; try the lever again.")
    return click.widget._tried


def _settled(click: Click, seq: int | None = None) -> None:
    """The trial goes in the same message as its answers come, so its finding never looks open in between."""
    with (widget := click.widget)._showing, widget.hold_sync():
        widget._tried = None
        widget._show(trial=None)
        widget._go(seq or widget.envelope.seq)


def keep(click: Click, asked: requests.SettleTrial) -> None:
    config = click.candidate().envelope.config_evaluated
    _settled(click, keeping.keep_trial(click.folder, _on_show(click, asked), pictured=config).seq)


def decline_trial(click: Click, asked: requests.SettleTrial) -> None:
    keeping.decline_trial(click.folder, _on_show(click, asked))
    _settled(click)


def discard(click: Click, asked: requests.SettleTrial) -> None:
    _on_show(click, asked)
    _settled(click)


LEVER_ACTIONS: dict[str, Action] = {
    action.__name__: action for action in (plan_lever, export_lever, try_lever, keep, decline_trial, discard)
}
