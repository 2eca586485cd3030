"""What to do about each finding when nobody is there to steer. It touches no disk."""

import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from dvr_widget.base.errors import DvrError
from dvr_widget.base.wording import mm, span
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.findings.intent_tests import says_too_long
from dvr_widget.findings.routing import Route
from dvr_widget.levers.recipes import cannot_try, is_obeyed
from dvr_widget.repair.attempts import Attempt, attempts_on, own_levers
from dvr_widget.repair.changes import RepairChange, in_brief
from dvr_widget.repair.costs import table
from dvr_widget.repair.guards import aim_with
from dvr_widget.repair.locks import holding
from dvr_widget.repair.reasons import moved, verdict
from dvr_widget.repair.state import Place, State
from dvr_widget.repair.trial import REPAIRERS, why_held
from dvr_widget.repair.variables import Scope


@dataclass(frozen=True)
class Answer:
    """`acceptance` is the table of the repair that the reason tells of, if one was tried."""

    finding: Route
    disposition: Literal["acted", "declined", "referred"]
    reason: str
    acceptance: Sequence[Acceptance] = ()


@dataclass(frozen=True)
class Steered:
    """`state` is the lens that the steer began with if nothing was mended."""

    state: State
    answers: list[Answer]
    changes: list[RepairChange]
    acceptance: list[Acceptance]


def steer(
    start: State,
    findings: Sequence[Route],
    scope: Scope,
    waived: Collection[Place],
    cancel: threading.Event,
    progress: Callable[[str], None],
) -> Steered:
    wanted = [finding for finding in findings if _is_actionable(start, finding)]
    answers = {f.finding_id: _without_acting(f) for f in findings}
    locked = {f.finding_id: answer for f in wanted if (answer := _if_locked(start, f))}
    answers, wanted, attempts = answers | locked, [f for f in wanted if f.finding_id not in locked], []
    try:
        attempts = attempts_on(REPAIRERS[scope](start, cancel), wanted, waived, progress) if wanted else []
    except DvrError as error:
        if error.token != "cannot_optimise":
            raise
        answers |= {f.finding_id: Answer(f, "referred", f"{f.summary} {error.message}") for f in wanted}
    best = max(attempts, key=lambda each: each.worth, default=None)
    for finding in wanted if best else ():
        is_fixed = bool(best and finding in best.fixed)
        # The last attempt that covered a finding asked for least besides, so it shows that one's own cost.
        attempt = best if best and is_fixed else [each for each in attempts if finding in each.findings][-1]
        answers[finding.finding_id] = _after_trying(start, finding, attempt, is_fixed)
    if not (best and best.fixed):
        return Steered(start, list(answers.values()), [], table(start, None, start))
    return Steered(best.authored, list(answers.values()), best.changes, best.acceptance)


def _is_actionable(start: State, finding: Route) -> bool:
    if finding.status == "SYSTEM":
        first = next(iter(finding.levers), None)
        is_shorter = first and not cannot_try(first) and not first.place and first.sign == "<="
        return bool(is_shorter) and says_too_long(finding.note)
    if finding.status == "UNCONFIRMED":
        spaces = [start.audit.space(lever.place) for lever in finding.levers]
        return bool(spaces) and all(space and space.kind == "glass" for space in spaces)
    return finding.status == "CONFIRMED" and bool(finding.levers)


def _without_acting(finding: Route) -> Answer:
    if finding.status == "CONTRADICTED" and finding.evidence.answer:
        return Answer(finding, "declined", f"{finding.summary} {finding.evidence.answer}")
    return Answer(
        finding,
        "referred",
        f"{finding.status}, which the unattended steer leaves to a person. {finding.summary}",
    )


def _if_locked(start: State, finding: Route) -> Answer | None:
    for place in own_levers(start, finding):
        if lock := holding(start.locks, place):
            said = f"Not changed: {span(place)} is held by the lock {lock.name}, for a person to lift."
            return Answer(finding, "declined", f"{finding.summary}\n{said}")
    return None


def _after_trying(start: State, finding: Route, attempt: Attempt, is_fixed: bool) -> Answer:
    places, not_met = list(own_levers(start, finding)), []
    before, after = (each.seen_from(finding.config) for each in (start, attempt.result))
    done = "; ".join(
        f"{moved(each, before, after)}. {_limit(before, each, attempt, is_fixed)}" for each in places
    )
    done = done if before is start else f"in configuration {before.config}, {done}"
    if not is_fixed and not attempt.objections:
        lesser = "only a lens that mends fewer floors than the one that was kept meets it"
        held = (why for place in places for why in why_held(start, place))
        not_met = [
            lesser
            if finding in attempt.fixed
            else next(held, "nothing that is free to change reaches the limit")
        ]
    judged = verdict(start, attempt.result, attempt.acceptance, not_met, attempt.objections)
    if is_fixed:
        changed = in_brief(attempt.changes, len(start.audits))
        reason = f"Mended: {done}.\n{judged.removesuffix('.')}; {changed}."
        return Answer(finding, "acted", reason, attempt.acceptance)
    return Answer(finding, "declined", f"Tried and not kept: {done}.\n{judged}", attempt.acceptance)


def _limit(start: State, place: Place, attempt: Attempt, is_kept: bool) -> str:
    lever, space, rules = attempt.levers[place], start.audit.space(place), start.audit.rules
    element, limits = start.audit.element(space) if space else None, start.audit.clearance.limits
    outliers = {outlier.rule for outlier in element.outliers} if element else set()
    if space and space.kind != "cement" and space.verdict == "under_floor" and (pinch := space.pinch):
        source = limits.source(space.kind, at_edge=pinch.where != "centre")
        aim = mm(aim_with(start.audit, pinch.floor, attempt.margin))
        whose = {"default": "default", "shop": "shop's", "designer": "stated"}[source]
        limit = f"Limit: the {whose} floor of {mm(pinch.floor)}, aiming at {aim}"
        limit += " (the full margin costs more)" * (attempt.margin < 1 and is_kept)
    elif space:
        chosen = [
            *([f"the shop rule of {rules.max_aspect:g} diameters to the thickness"] * ("aspect" in outliers)),
            *(
                [f"the shop rule of {mm(rules.min_blank_edge)} at a blank's edge"]
                * ("blank_edge" in outliers)
            ),
        ]
        limit = (
            f"Limit chosen, none being stated: {' and '.join(chosen) or 'a quarter thicker at its thinnest'}"
        )
    else:
        limit = "Limit chosen, none being stated" if lever and lever.ask else "Limit: the one stated"
    if lever is None:
        return f"{limit}. Nothing was authored, since a floor operand already restores it"
    if is_kept and not is_obeyed(lever, attempt.result.seen_from(start.config).audit.lens):
        return f"{limit}. The floor is met, but not {lever}, which is left out of the merit function"
    return f"{limit}, with {lever}"
