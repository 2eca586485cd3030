"""A lever's places and its trial, as the screen shows them."""

from dataclasses import replace

import numpy as np

from dvr_widget.base.wording import numbered, span
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.figure.layout import outline_lens
from dvr_widget.lens.model import Lens
from dvr_widget.levers.lever import Lever
from dvr_widget.rays.beam import Beam, find_beam
from dvr_widget.rays.transfer import transfer_of
from dvr_widget.repair.changes import FAR_FROM_LEAST, RepairChange, is_redesign, needs_new_cam, shift_of
from dvr_widget.repair.reasons import within_targets
from dvr_widget.repair.trial import Trial
from dvr_widget.report import words
from dvr_widget.widget.lever_view import as_shown
from dvr_widget.widget.views import Curve, Loss, TrialView
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate

# The curves run a little past the frequency at which the trial was judged.
_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5)
_MOST_CURVES = 4


def trial_view(
    trial: Trial, number: int, head: Candidate, config: int, revision_of: words.RevisionOf
) -> TrialView:
    lever, others = trial.levers[0], len(trial.levers) - 1
    judged_at = next(
        (each.frequency for each in trial.acceptance if each.frequency and each.config == config), None
    )
    frequencies = [share * judged_at for share in _SHARES] if judged_at else []
    now, tried = head.design_audit[config], replace(head.file, data=trial.zmx).lens(config)
    outlines = outline_lens(now.lens)
    # What must be made anew comes first, and then what moves most.
    changes = sorted(
        trial.changes, key=lambda each: (not each.remade, 0.0 if each.remade else -abs(shift_of(each)))
    )
    return TrialView(
        number=number,
        seq=trial.seq,
        revision=head.envelope.revision,
        config=config,
        ids=trial.finding_ids,
        title=words.lever_action(lever)
        + (f", {span(lever.place)}" if len(lever.place) > 1 else "")
        + (f" and {others} more" if others else ""),
        is_met=trial.is_fixed,
        moved=plain(trial.variables, revision_of),
        remade=_remade(trial, head.envelope.n_configs)
        + FAR_FROM_LEAST * (trial.scope == "least" and is_redesign(trial.changes, tried)),
        costs=[capital(plain(each)) for each in trial.costs],
        spent=[str(each) for each in within_targets(trial.acceptance)],
        reached=list(map(plain, trial.reached)),
        gathered=trial.with_earlier_repairs,
        not_met=[capital(plain(each)) for each in trial.not_met],
        places=[_place(each, trial) for each in trial.levers],
        changes=[_change(each) for each in changes if each.config in (None, config)],
        all_changes=[(capital(plain(each.row[0])), *each.row[1:]) for each in trial.changes],
        losses=list(map(_loss, trial.acceptance)),
        frequencies=frequencies,
        frequency_unit="cycles/mm" if trial.before.angular_spot is None else "cycles/mrad",
        curves=_curves(now.beam, tried, frequencies),
        n_locks=len(trial.locks),
        outlines=[each for each in outline_lens(tried) if each not in outlines],
    )


def _remade(trial: Trial, n_configs: int) -> str:
    elements = (
        f"To be made anew: {numbered('element', map(span, trial.remade))}."
        if trial.remade
        else "No element changes."
    )
    return elements + " The groups move differently, so it needs a new cam." * needs_new_cam(
        trial.changes, n_configs
    )


def _place(lever: Lever, trial: Trial) -> tuple[str, str, str, str]:
    read = next(each for each in trial.readings if each.name == f"{lever.operand} {lever.surface}")
    name = f"{words.lever_action(lever)}{f', {span(lever.place)}' * (len(lever.place) > 1)}"
    before, after = (
        _brief(None if each is None else as_shown(lever, each)) for each in (read.before, read.after)
    )
    return f"{name} ({lever.operand})", before, after, "✓ met" if read.is_met else "✕ not met"


def _change(change: RepairChange) -> tuple[str, str, str]:
    noun = {"spacing": "Air", "thickness": "Glass"}.get(change.what) or f"{capital(change.what)} of"
    before, after = (
        f"{value:.3f}" if isinstance(value, float) and change.unit == "mm" else cell
        for value, cell in zip((change.before, change.after), change.row[1:], strict=True)
    )
    return f"{noun} {span(change.surfaces)}", before, after


def _brief(value: float | None) -> str:
    return "unknown" if value is None else f"{round(value, 3):g}" if abs(value) >= 0.1 else f"{value:.3g}"


def _loss(row: Acceptance) -> Loss:
    now, without, after = map(row.written, (row.now, row.without_lever, row.with_lever))
    # A unit that they share goes in the label, so that the numbers fit a narrow table.
    unit = (
        now.partition(" ")[2]
        if row.now is not None and after.partition(" ")[2] == now.partition(" ")[2]
        else ""
    )
    now, without, after = (each.removesuffix(f" {unit}") for each in (now, without, after))
    return Loss(
        row=row, label=capital(row.label) + f", {unit}" * bool(unit), unit=unit, cells=(now, without, after)
    )


def _curves(before: Beam | str, lens: Lens, frequencies: list[float]) -> list[Curve]:
    if not frequencies or isinstance(before, str) or isinstance(after := find_beam(lens), str):
        return []
    now, trial = (
        np.array([transfer_of(beam).mtf(each).min(1) for each in frequencies[1:]]) for beam in (before, after)
    )
    chosen = np.linspace(0, len(before.lit) - 1, _MOST_CURVES).round().astype(int)

    def curve(values: np.ndarray) -> list[float | None]:
        return [1.0, *(float(each) if np.isfinite(each) else None for each in values)]

    fields = dict.fromkeys(before.lit[at] for at in chosen)
    return [
        Curve(field=field + 1, now=curve(now[:, field]), trial=curve(trial[:, field])) for field in fields
    ]
