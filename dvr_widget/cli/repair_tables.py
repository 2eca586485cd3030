"""A trial, a steer, a lever's targets and a design's locks, as tables and sentences."""

from collections.abc import Sequence

from dvr_widget.base.wording import count, numbered, span
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.checks.measures import SYSTEM_MEASURES
from dvr_widget.checks.performance import Performance
from dvr_widget.checks.targets import Target, delivered, written
from dvr_widget.cli import printing
from dvr_widget.repair.changes import RepairChange, remade_by
from dvr_widget.repair.locks import Lock
from dvr_widget.repair.reasons import within_targets
from dvr_widget.repair.trial import Trial
from dvr_widget.report.repairs import acceptance_cells, telling_rows
from dvr_widget.workspace.locking import Locks
from dvr_widget.workspace.results import LeverTargets, SteerOutcome

_MOST_COSTS = 5


def verdict(target: Target, performance: Performance) -> str:
    miss = target.miss(performance)
    return "not measured" if miss is None else "NOT MET" if miss else "met"


def locks(shown: Locks) -> None:
    if shown.locks:
        sources = {"designer": "yours", "found": "found"}
        rows = (
            (each.name, "lifted" if each.is_lifted else sources[each.source], each.text)
            for each in shown.locks
        )
        printing.table(("Lock", "", "What it holds"), rows, whole=("Lock",))
    groups = f"In every configuration, these move as one: {', '.join(map(span, shown.groups))}."
    printing.say(
        *([groups] if shown.groups else []),
        *shown.lost,
        f"{'Numbered as' if shown.locks else 'Nothing is locked'} on the head, seq {shown.seq}.",
    )


def lever_targets(shown: LeverTargets) -> None:
    choices = ", ".join(f"{at} ({each.operand})" for at, each in enumerate(shown.offered))
    printing.say(f"Lever {shown.lever} on the head, seq {shown.seq}. The finding has {choices}.")
    rows = (
        (
            each.name,
            each.lever,
            "" if each.now is None else f"{each.now:.4g}",
            each.lever.text if each.is_included else f"Left out: {each.why_left_out}",
        )
        for each in shown.targets
    )
    printing.table(("Place", "Target", "Now", ""), rows, whole=("Place", "Target"))
    printing.say(*filter(None, [shown.targets[0].lever.ask, *(each.warning for each in shown.targets)]))


def _changes(changes: Sequence[RepairChange]) -> None:
    if changes:
        printing.say("")
        printing.table(("Change", "From", "To"), (each.row for each in changes))
        remade = remade_by(changes)
        printing.say(
            f"To be made anew: {numbered('element', map(span, remade), 99) if remade else 'no element'}."
        )


def _acceptance(rows: Sequence[Acceptance], is_whole: bool) -> None:
    shown = rows if is_whole else telling_rows(rows)
    if shown:
        printing.say("")
        cells = acceptance_cells(shown, len({row.config for row in rows}) > 1)
        printing.table(cells[0], cells[1:])
    if len(shown) < len(rows):
        printing.say(f"These are the worst {len(shown)} of {len(rows)} measures; --all shows them all.")


def _held(locks: Sequence[Lock]) -> list[str]:
    return [f"Locks in force: {', '.join(each.name for each in locks)}."] if locks else []


def trial(made: Trial, is_whole: bool) -> None:
    spent = within_targets(made.acceptance)
    faults, more = [each for each in made.not_met if each not in made.costs], len(made.costs) - _MOST_COSTS
    printing.say(
        f"Tried {', '.join(map(str, made.levers))} on the head, seq {made.seq}.",
        *(f"Cost: {text}." for text in made.costs[:_MOST_COSTS]),
        *([f"The table has {count(more, 'more cost')}."] if more > 0 else []),
        *(f"Worse, but within your target: {each}." for each in spent[:_MOST_COSTS]),
        *([] if made.costs or spent else ["No measure is materially worse, in any field or configuration."]),
        *(f"In finer detail: {each}." for each in made.in_finer_detail[:_MOST_COSTS]),
        *(f"With the repairs kept before it: {each}." for each in made.with_earlier_repairs[:_MOST_COSTS]),
        *(f"Not met: {text}." for text in faults),
        "",
    )
    verdicts = {True: "met", False: "NOT MET", None: ""}
    rows = (
        (r.name, *map(r.written, (r.before, r.without_lever, r.after)), r.limit or "", verdicts[r.is_met])
        for r in made.readings
    )
    printing.table(("Measure", "Before", "Without the lever", "With the lever", "Limit", ""), rows)
    _acceptance(made.acceptance, is_whole)
    _changes(made.changes)
    printing.say(made.variables, *_held(made.locks))


def steer(outcome: SteerOutcome, is_whole: bool) -> None:
    is_changed = outcome.seq != outcome.from_seq
    printing.say(
        f"{outcome.design_name}, seq {outcome.from_seq}: "
        f"{f'the result is seq {outcome.seq}' if is_changed else 'unchanged'}.",
        outcome.basis,
        *_held(outcome.locks),
    )
    rows = (
        (
            measure.words,
            *(
                written(quantity, delivered(quantity, each, outcome.targets))
                for each in (outcome.before, outcome.after)
            ),
            "\n".join(f"{t}: {verdict(t, outcome.after)}" for t in outcome.targets if t.quantity == quantity),
        )
        for quantity, measure in SYSTEM_MEASURES.items()
        if measure.is_main or delivered(quantity, outcome.before, outcome.targets) is not None
    )
    printing.table(("Quantity", "Before", "After", "Target"), rows)
    if is_changed:
        _acceptance(outcome.acceptance, is_whole)
        _changes(outcome.changes)
    if outcome.judgments:
        printing.say("")
        answers = ((f"{j.finding_ids[0]}\n{j.disposition}", j.reason) for j in outcome.judgments)
        printing.table(("Finding", "Reason"), answers, whole=("Finding",), ruled=True)
    printing.say(
        "",
        *(
            f"Referred to a person: {r.direction} at {span(r.surfaces) or 'the system'}, "
            f"{r.status} ({r.finding_id})."
            for r in outcome.referrals
        ),
        *(f"Still under a floor: {v}, in configuration {v.config}." for v in outcome.violations),
        f"{count(len(outcome.open_finding_ids), 'finding')} open.",
        f"Lens: {outcome.zmx_path}",
    )
