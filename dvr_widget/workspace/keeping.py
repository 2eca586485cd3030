"""Keeping a trial, or declining it. One that the design has moved on from is checked or run again."""

import re

from dvr_widget.base.errors import DvrError
from dvr_widget.base.wording import mm, span
from dvr_widget.formats.lens_file import LensFile
from dvr_widget.repair.costs import costs, harm, over_ceilings, table
from dvr_widget.repair.state import Place
from dvr_widget.repair.trial import Trial, freeing
from dvr_widget.store.candidate_files import require_own
from dvr_widget.workspace.case import Case, Result, case_about
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Raised
from dvr_widget.workspace.judging import check_request, named_judge, record_request, with_table
from dvr_widget.workspace.repair_labels import kept_label
from dvr_widget.workspace.repairs import TrialOnHead, targets_on, trial_on
from dvr_widget.workspace.results import Envelope, Judgment


def _own(folder: Folder, trial: Trial) -> TrialOnHead:
    tried_on = folder.candidate(trial.design_name, trial.seq) if isinstance(trial, TrialOnHead) else None
    if not (
        isinstance(trial, TrialOnHead)
        and tried_on
        and tried_on.envelope.artifact_sha256 == trial.artifact_sha256
    ):
        raise DvrError(
            "bad_argument", "That is not a trial of this workspace; pass what its try_lever returned."
        )
    return trial


def decline_trial(
    folder: Folder, trial: Trial, reason: str | None = None, judge: str | None = None
) -> Judgment:
    """The decline is bound to the lens that was tried, and keeps the trial's table."""
    trial = _own(folder, trial)
    reason = trial.decline_reason if reason is None else reason
    with folder.design(trial.design_name, write=True) as design:
        still_open = set(design.ids("open")) | {trial.asked.finding_id}
        ids = [each for each in trial.finding_ids if each in still_open]
        said = {"finding_ids": ids, "disposition": "declined", "reason": reason, "judge": judge}
        request = with_table(check_request(design, trial.artifact_sha256, said), trial.acceptance)
        return convert(record_request(design, design.candidate(trial.seq), request), Judgment)


def keep_trial(
    folder: Folder, trial: Trial, judge: str | None = None, pictured: int | None = None
) -> Envelope:
    """The new head is drawn in the configuration `pictured`, or else in the finding's."""
    trial, by = _own(folder, trial), named_judge(judge)
    with folder.design(trial.design_name) as design:
        require_own(design)
    case, raised = case_about(folder, trial.design_name, trial.asked.seq, trial.asked.finding_id)
    head, config = case.head.envelope, case.follower.config(raised)
    if head.artifact_sha256 != trial.artifact_sha256:
        if case.head.file.data == trial.zmx or (raised.answer and case.follower.fate(raised) == "mended"):
            # It has been kept already, or another repair has done its work.
            return head
        trial = _run_again(case, raised, trial)
    elif (case.head.terms, case.locking.in_force) != (trial.asked.terms, trial.asked.locks):
        trial = _check_again(case, raised, trial)
    drawn = pictured if pictured and pictured <= head.n_configs else config
    result = case.result(trial.zmx, drawn, kept_label(head.seq, trial.levers[0]))
    before = case.state(config)
    # To break the designer's ceiling is no answer to a floor.
    is_over = over_ceilings(before, before.with_file(result.draft.file))
    mended = [] if is_over else result.mended()
    with folder.design(trial.design_name, write=True) as design:
        case.require_unmoved(design)
        # What a person has answered in the meantime stands, but for the finding whose lever this is.
        waiting = [each for each in mended if not design.answer_to(each.finding)]
        others = [each.finding.finding_id for each in waiting]
        still_open = set(design.ids("open")) | {trial.asked.finding_id}
        ids = [*(each for each in trial.finding_ids if trial.is_fixed and each in still_open), *others]
        acted = {"finding_ids": ids, "disposition": "acted"} if ids else {}
        reason = "\n".join([trial.summary, *_other_places(result, trial, waiting)])
        request = check_request(design, head.artifact_sha256, {**acted, "reason": reason, "judge": by})
        record_request(
            design, kept := result.add(design, by), with_table(request, trial.acceptance), result.after
        )
    return convert(kept, Envelope)


def _other_places(result: Result, trial: TrialOnHead, mended: list[Raised]) -> list[str]:
    """The trial's summary is of one place, but its judgment answers others too, so it gives their numbers."""
    aimed_at, by_the_way = dict[Place, str](), dict[Place, str]()
    own, *siblings = (lever.place for lever in trial.levers)
    for each in mended:
        then, now = (follower.pinched(each)[2] for follower in (result.case.follower, result.after))
        if (place := result.after.places(each)[0]) != own and then is not None and now is not None:
            (aimed_at if place in siblings else by_the_way)[place] = (
                f"{span(place)} ({mm(then)} to {mm(now)})"
            )
    leads = {"Also mended": aimed_at, "Mended on the way, with no lever": by_the_way}
    return [f"{lead}: {', '.join(said.values())}." for lead, said in leads.items() if said]


def _run_again(case: Case, raised: Raised, trial: TrialOnHead) -> TrialOnHead:
    """The trial's own lens lacks whatever has made the head since, so the lever is tried on the head."""
    cause = f"The head has moved to seq {case.head.envelope.seq} since this trial was made on seq {trial.seq}"
    if case.follower.fate(raised) == "mended":
        raise _stale(cause, ["the finding is mended there already"], "judge the finding as acted on instead")
    try:
        asked, operand = trial.asked, trial.levers[0].operand
        offered = {each.lever.place for each in targets_on(case, raised, operand, asked.own_target, None)[1:]}
        carried = {case.head.carrier.place(asked.head, place): own for place, own in asked.siblings.items()}
        siblings = {place: own for place, own in carried.items() if place in offered}
        again = trial_on(case, raised, operand, asked.own_target, siblings, trial.scope)
    except DvrError as error:
        raise _stale(cause, [error.message.rstrip(".")]) from None
    shown = [_renumbered(each, case, trial) for each in (*trial.not_met, *trial.costs)]
    # A limit that the head breaks somewhere else is not this trial's doing.
    elsewhere = [
        f" {each.kind} {span(each.surfaces)} is "
        for audit in case.head.design_audit.audits
        for each in audit.clearance.spaces
        if each.verdict == "under_floor" or (each.ceiling and each.ceiling.is_exceeded)
        if each.surfaces not in {lever.place for lever in again.levers}
    ]
    missed = [line for line in again.not_met if not any(each in line for each in elsewhere)]
    failures = missed if trial.is_fixed and not again.is_fixed else _unseen(missed, shown)
    if objections := [*failures, *_unseen(again.costs, shown)]:
        raise _stale(cause, objections)
    return again


def _renumbered(line: str, case: Case, trial: TrialOnHead) -> str:
    """Give a line of the trial's the surface numbers of the head."""

    def carried(found: re.Match[str]) -> str:
        place = case.head.carrier.place(trial.asked.head, tuple(map(int, found[0].split("-"))))
        return span(place) if place else "a place that is gone"

    return re.sub(r"\b\d+-\d+\b|(?:(?<=\b[A-Z]{4} )|(?<=surface ))\d+", carried, line)


def _check_again(case: Case, raised: Raised, trial: TrialOnHead) -> TrialOnHead:
    before = freeing(case.state(case.follower.config(raised)), trial.levers)
    after = before.with_file(
        LensFile(case.head.file.name, trial.zmx, case.head.file.shelf, roles=case.head.file.roles)
    )
    places, then = {lever.place for lever in trial.levers}, trial.asked.terms.targets
    objections = [
        *(str(each) for each in after.design.violations if each.surfaces in places and trial.is_fixed),
        *(
            f"{each.kind} {'-'.join(map(str, each.surfaces))} is over its ceiling"
            for audit, was in zip(after.audits, before.audits, strict=True)
            for each in audit.clearance.spaces
            if each.ceiling and each.ceiling.is_exceeded
            and not ((old := was.space(each.surfaces)) and old.ceiling and old.ceiling.is_exceeded)
            and case.head.terms.ceilings != trial.asked.terms.ceilings
        ),
        *(
            f"it misses the target {target}"
            for audit, targets in zip(after.audits, after.targets, strict=True)
            for target in targets
            if target.source == "designer" and then.get(target.quantity) != target.value
            and target.miss(audit.performance) != 0
        ),
        *(each for each in harm(before, after) if each not in trial.not_met),
        *_unseen(costs(before, after, table(before, None, after)), trial.costs),
    ]  # fmt: skip
    if objections:
        raise _stale("The limits, locks, roles or targets have changed since this trial was made", objections)
    said = f"{trial.summary} Checked again under the terms now in force."
    return trial.model_copy(update={"summary": said})


def _unseen(now: list[str], shown: list[str]) -> list[str]:
    """Return the costs of a kind that the designer was not shown. Their numbers are bound to differ."""

    def kind(text: str) -> str:
        return re.split(r" (?:goes|is|passes) ", text)[0]

    return [each for each in now if kind(each) not in set(map(kind, shown))]


def _stale(cause: str, objections: list[str], remedy: str = "try the lever again") -> DvrError:
    found = "; ".join(list(dict.fromkeys(objections))[:4])
    return DvrError(
        "trial_stale", f"{cause}, and it no longer holds ({found}), so nothing was kept; {remedy}."
    )
