"""The unattended steer: a candidate's open findings, answered on the head under the terms in force."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dvr_widget.base.errors import DvrError
from dvr_widget.base.inputs import plain
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.findings.routing import Route
from dvr_widget.repair import unattended
from dvr_widget.repair.changes import remade_by
from dvr_widget.repair.residuals import stopped
from dvr_widget.repair.trial import checked_scope
from dvr_widget.review.binding import require_seq
from dvr_widget.review.sending import Sending
from dvr_widget.store.design import Design
from dvr_widget.store.schemas import Disposition, StoredFinding, StoredJudgment, has_looked, is_silence, now
from dvr_widget.workspace.candidates import Candidate, open_candidate
from dvr_widget.workspace.case import Case, Result, without_waived
from dvr_widget.workspace.conversion import convert_all
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Raised, read_raised
from dvr_widget.workspace.judging import check_request, record_request, with_table
from dvr_widget.workspace.locking import Names
from dvr_widget.workspace.repair_labels import steered_label
from dvr_widget.workspace.results import Judgment, RecordedFinding, Referral, SteerOutcome
from dvr_widget.workspace.reviews import add_review, run_review
from dvr_widget.workspace.waiving import covering, lifted_floors

STEER_JUDGE = "unattended steer"
_SCREENED = (
    "The geometry screen was run first, since there was no review of use under the limits now in force."
)
_NOT_SCREENED = (
    "The geometry screen was not run, since the candidate has findings or a silence on record; "
    "review it with the screen to add those."
)


@dataclass(frozen=True)
class _Answer:
    finding: StoredFinding
    disposition: Disposition
    reason: str
    acceptance: Sequence[Acceptance] = ()


def _needs_screen(design: Design, candidate: Candidate) -> bool:
    """A review that escalated, or whose findings were all dropped, has said nothing of the lens."""
    seq = candidate.envelope.seq
    if not candidate.is_current or not all(map(has_looked, design.reviews(seq, last=1))):
        return True
    is_silent = any(map(is_silence, design.judgments(seq)))
    return not is_silent and all(each.status == "DROPPED" for each in design.findings(seq))


def steer(
    folder: Folder,
    design_name: str,
    seq: int,
    no_human: bool,
    progress: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
    *,
    scope: str = "least",
    lock: Names = None,
    unlock: Names = None,
) -> SteerOutcome:
    if plain(no_human) is not True:
        raise DvrError(
            "human_required",
            "The steer changes the lens and answers findings by itself, so it must be asked for; "
            "give --no-human (no_human=True in Python), or try a lever yourself.",
        )
    seq, cancel, progress = require_seq(seq), cancel or threading.Event(), progress or (lambda _: None)
    with folder.design(design_name) as design:
        named, case, intent = open_candidate(design, seq), Case.read(design), design.setting("intent")
        needs_screen = _needs_screen(design, named)
        own = [each for each in read_raised(design, design.findings(seq)) if not each.answer]
    case, extent = case.with_locks(lock, unlock), checked_scope(scope)
    start = named if named.envelope.artifact_sha256 == case.follower.lens else case.head
    review, routes = None, list[Route]()
    if needs_screen:
        # The screen's findings are recorded with the steer's answers, so that a cancelled steer leaves none.
        review, routes = run_review(folder, start, "screen", intent, threading.Event(), progress, Sending())
    raised = list(
        {each.finding.finding_id: each for each in (*_unanswered(folder, start, routes), *own)}.values()
    )
    wanted = named.envelope.config_evaluated
    before = case.state(wanted if wanted <= start.envelope.n_configs else start.envelope.config_evaluated)

    settled = [_settled(case, each) for each in raised]
    live = {each.finding.finding_id: each for each, answer in zip(raised, settled, strict=True) if not answer}
    routed = [_on_head(case, each) for each in live.values()]
    steered = unattended.steer(before, routed, extent, lifted_floors(case.waivers), cancel, progress)
    after = steered.state
    answers = [
        _Answer(live[each.finding.finding_id].finding, each.disposition, each.reason, each.acceptance)
        for each in steered.answers
    ]
    answers += filter(None, settled)
    result = None
    if after is not before:
        result = case.result(after.file.data, before.config, steered_label(start.envelope.seq))
        answers += _also_mended(result, answers, steered.acceptance)

    with folder.design(design_name, write=True) as design:
        if cancel.is_set():
            raise stopped()
        case.require_unmoved(design)
        case.locking.keep(design)
        if review:
            add_review(design, review, routes)
        made = result.add(design, STEER_JUDGE) if result else design.candidate(start.envelope.seq)
        # What a person has answered while the steer ran stands.
        answers = [_permitted(each) for each in answers if not design.answer_to(each.finding)]
        judgments = [_record(design, case, result, start.envelope.seq, made.seq, each) for each in answers]
        referrals = [_referral(each) for each in answers if each.disposition == "referred"]
        return SteerOutcome(
            design_name=made.design_name,
            from_seq=start.envelope.seq,
            seq=made.seq,
            zmx_path=made.zmx_path,
            before=before.performance,
            after=after.performance,
            targets=before.targets[0],
            judgments=convert_all(judgments, Judgment),
            referred=[referral.finding_id for referral in referrals],
            referrals=referrals,
            violations=after.design.violations,
            open_finding_ids=design.ids("open"),
            basis=" ".join([_SCREENED if needs_screen else _NOT_SCREENED, *case.locking.lost]),
            scope=extent,
            locks=list(before.locks),
            changes=steered.changes,
            remade=remade_by(steered.changes),
            acceptance=steered.acceptance,
        )


def _unanswered(folder: Folder, screened: Candidate, routes: list[Route]) -> list[Raised]:
    """Leave out what has been answered on this very lens before."""
    was = screened.envelope
    facts = {"seq": was.seq, "png_sha256": was.png_sha256 or "", "recorded_at": now()}
    findings = convert_all(
        (RecordedFinding.model_validate(dict(each) | facts) for each in routes), StoredFinding
    )
    with folder.design(was.design_name) as design:
        known = filter(None, (design.finding(each.finding_id, was.artifact_sha256) for each in routes))
        on_this_lens = [each for each in known if design.lens_of(each.seq) == was.artifact_sha256]
        done = {each.finding_id for each in on_this_lens if design.answer_to(each)}
        return [
            Raised(each, design.saved(was.seq), None, None)
            for each in findings
            if each.finding_id not in done
        ]


def _on_head(case: Case, raised: Raised) -> Route:
    routed = case.follower.require_route(raised)
    levers = without_waived(routed, case.waivers)
    return routed.model_copy(update={"levers": levers, "config": case.follower.config(raised)})


def _settled(case: Case, raised: Raised) -> _Answer | None:
    """Answer a finding that leaves nothing to mend on the head."""
    follower, finding = case.follower, raised.finding
    routed = follower.route(raised)
    if routed is None:
        return _Answer(
            finding,
            "superseded" if follower.fate(raised) == "gone" else "referred",
            follower.describe(raised),
        )
    if held := covering(case.waivers, follower, raised):
        said = f"The waiver of seq {held[0].seq} still holds, for a person to repeat: {held[0].reason}"
        return _Answer(finding, "referred", said)
    if raised.lens != follower.lens and follower.fate(raised) == "mended":
        return _Answer(finding, "superseded", follower.describe(raised))
    if finding.status == "CONFIRMED" and follower.is_sound(raised) and routed.evidence.answer:
        return _Answer(finding, "declined", f"It meets the floor now in force. {routed.evidence.answer}")
    return None


def _also_mended(result: Result, answers: list[_Answer], rows: Sequence[Acceptance]) -> list[_Answer]:
    """Answer the findings of other candidates that this repair has mended."""
    answered = {each.finding.finding_id for each in answers}
    said = "Mended by the same repair: it now meets its floor in every configuration."
    return [
        _Answer(each.finding, "acted", said, rows)
        for each in result.mended()
        if each.finding.finding_id not in answered
    ]


def _permitted(answer: _Answer) -> _Answer:
    """A finding that is on record as NO_ORACLE is a person's to close, whatever has been done about it."""
    if answer.finding.status != "NO_ORACLE" or answer.disposition == "referred":
        return answer
    said = f"Raised as NO_ORACLE, so it is left to a person. {answer.reason}"
    return replace(answer, disposition="referred", reason=said)


def _record(
    design: Design, case: Case, result: Result | None, start: int, made: int, answer: _Answer
) -> StoredJudgment:
    """`acted` is bound to the mended bytes; any other answer, to those that the steer began from."""
    said = {"disposition": answer.disposition, "reason": answer.reason, "judge": STEER_JUDGE}
    lens = design.lens_of(answer.finding.seq) or case.follower.lens
    request = check_request(design, lens, said | {"finding_ids": [answer.finding.finding_id]}, by_agent=True)
    request = with_table(request, answer.acceptance)
    if result and answer.disposition == "acted":
        return record_request(design, design.candidate(made), request, result.after)
    return record_request(design, design.candidate(start), request, case.follower)


def _referral(answer: _Answer) -> Referral:
    finding = answer.finding
    return Referral(
        finding_id=finding.finding_id,
        direction=finding.direction,
        surfaces=finding.stamps,
        status=finding.status,
        reason=answer.reason,
    )
