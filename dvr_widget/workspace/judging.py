"""Checking what a person or an agent says about findings, and recording it as a judgment."""

import getpass
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Self, get_args

from pydantic import BeforeValidator, StrictStr, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from dvr_widget.base.errors import DvrError
from dvr_widget.base.inputs import MOST_FINDINGS, checked_text, plain
from dvr_widget.base.record import Record
from dvr_widget.base.wording import numbered
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.findings.notes import states_quantity
from dvr_widget.review.binding import require_seq
from dvr_widget.store.answers import Request, add_judgment
from dvr_widget.store.candidate_files import read_candidate
from dvr_widget.store.design import Design
from dvr_widget.store.measurements import StoredAcceptance, StoredEvidence, StoredLimits
from dvr_widget.store.schemas import Disposition, StoredEnvelope, StoredFinding, StoredJudgment
from dvr_widget.workspace.candidates import open_candidate
from dvr_widget.workspace.conversion import convert, convert_all
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower, read_raised
from dvr_widget.workspace.gathering import gathered_with
from dvr_widget.workspace.results import Judgment
from dvr_widget.workspace.terms import Terms

DISPOSITIONS: tuple[Disposition, ...] = get_args(Disposition)

_KEYS = "A judgment has the keys finding_ids, disposition, reason and judge; use only those."
_IDS = "finding_ids is a list of the ids that a review returned; pass those."


def named_judge(judge: object) -> str:
    """With no name given, the judge is whoever is logged in."""
    try:
        return checked_text(judge or "", "judge").strip() or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "unknown"


def _listed(ids: object) -> object:
    if isinstance(ids := plain(ids), list | tuple | set | frozenset) and len(ids) > MOST_FINDINGS:
        raise DvrError(
            "bad_judgment", f"A judgment answers at most {MOST_FINDINGS:,} findings; make several."
        )
    return [ids] if isinstance(ids, str) else [] if ids is None else ids


class _Asked(Record):
    """A judgment as it was given. Its disposition is checked once its findings have been found."""

    reason: Annotated[str, BeforeValidator(lambda text: checked_text(text or "", "reason"))] = ""
    finding_ids: Annotated[tuple[StrictStr, ...], BeforeValidator(_listed)] = ()
    disposition: object = None
    judge: object = None

    @model_validator(mode="after")
    def _has_a_reason(self) -> Self:
        if not self.reason.strip():
            raise PydanticCustomError("reason_required", "the reason is blank")
        return self


def check_request(design: Design, lens: str, given: Mapping[str, object], by_agent: bool = False) -> Request:
    """Refuse a judgment that is malformed, names an unknown finding, or declines with no measurement.

    `lens` is the digest of the lens that it is made on. `by_agent` comes from the way in, never from a name.
    """
    try:
        asked = _Asked.model_validate(given)
    except ValidationError as error:
        raise _refusal(error) from None
    findings = _named(design, lens, asked.finding_ids)
    facts = {"findings": findings, "reason": asked.reason, "judge": named_judge(asked.judge)}
    try:
        request = Request.model_validate(facts | {"disposition": asked.disposition})
    except ValidationError:
        raise DvrError(
            "bad_judgment",
            f"These findings need a disposition; choose one of {', '.join(DISPOSITIONS)}."
            if findings
            else "A disposition answers findings, and none was named; give their ids.",
        ) from None
    if by_agent and request.disposition != "referred":
        _require_oracle(
            [each for named in findings for each in design.findings_named(named.finding_id, lens)]
        )
    if request.disposition == "declined":
        _require_measurement(findings, request.reason)
    if request.disposition == "superseded":
        _require_moved_on(design, lens, findings)
    gathered = [each for each in gathered_with(design, findings) if _may_share(each, request, by_agent)]
    return request.model_copy(update={"findings": sorted([*findings, *gathered], key=lambda f: f.finding_id)})


def _may_share(finding: StoredFinding, request: Request, by_agent: bool) -> bool:
    """A gathered finding stays open if the same answer would be refused for it alone."""
    if by_agent and finding.status == "NO_ORACLE" and request.disposition != "referred":
        return False
    return (
        request.disposition != "declined" or bool(finding.evidence.answer) or states_quantity(request.reason)
    )


def with_table(request: Request, rows: Sequence[Acceptance]) -> Request:
    """Keep a repair's acceptance table as the evidence for what was decided about it."""
    return request.model_copy(update={"acceptance": convert_all(rows, StoredAcceptance)})


def _refusal(error: ValidationError) -> DvrError:
    fault = error.errors()[0]
    if fault["type"] == "reason_required":
        return DvrError("reason_required", "A judgment needs a reason; say what was decided and why.")
    return DvrError("bad_judgment", _IDS if "finding_ids" in fault["loc"] else _KEYS)


def _named(design: Design, lens: str, ids: Sequence[str]) -> list[StoredFinding]:
    by_id = {each: finding for each in ids if each.isascii() and (finding := design.finding(each, lens))}
    if unknown := sorted(set(ids) - set(by_id)):
        raise DvrError(
            "finding_unknown",
            f"Design {design.name!r} has no {numbered('finding', (each[:40] for each in unknown))}, "
            "so nothing was recorded; "
            "take the ids from its review or its status.",
            unknown_finding_ids=unknown,
        )
    return [by_id[finding_id] for finding_id in sorted(set(ids))]


def _require_oracle(findings: list[StoredFinding]) -> None:
    if ids := list(dict.fromkeys(each.finding_id for each in findings if each.status == "NO_ORACLE")):
        raise DvrError(
            "human_required",
            f"Only a person may close a NO_ORACLE finding ({numbered('id', ids)}), "
            "since no limit can settle it, "
            'so nothing was recorded; give it the disposition "referred", and name it in your report.',
            finding_ids=ids,
        )


def _require_moved_on(design: Design, lens: str, findings: list[StoredFinding]) -> None:
    if lens == design.head_lens() and (
        ids := [f.finding_id for f in findings if design.lens_of(f.seq) == lens]
    ):
        raise DvrError(
            "bad_judgment",
            f"The lens has not moved on since {numbered('finding', ids)} was raised, so nothing was "
            "recorded. Another configuration or other limits are the same revision; "
            "act, decline, accept or refer instead.",
            finding_ids=ids,
        )


def _require_measurement(findings: list[StoredFinding], reason: str) -> None:
    bare = [
        finding for finding in findings if finding.evidence.answer is None and finding.status != "DROPPED"
    ]
    if bare and not states_quantity(reason):
        raise DvrError(
            "decline_unmeasured",
            f"A decline needs a measurement that answers the finding, and the tool has none for "
            f"{', '.join(dict.fromkeys(finding.direction for finding in bare))}; "
            'put your own in the reason, with its unit ("0.4 mm") or as a named ratio ("aspect ratio 8"), '
            "or refer the finding instead.",
            finding_ids=[finding.finding_id for finding in bare],
        )


def record_request(
    design: Design, envelope: StoredEnvelope, request: Request, follower: Follower | None = None
) -> StoredJudgment:
    """Record a judgment with the limits now in force, and its findings measured on the lens that is judged.

    `follower` is that lens's, where the caller has one. A finding whose place is gone keeps its evidence.
    """
    terms = Terms.read(design)

    def is_as_raised(seq: int) -> bool:
        was = envelope if seq == envelope.seq else design.candidate(seq)
        limits = convert(terms.limits(was.config_evaluated), StoredLimits)
        is_same = (was.artifact_sha256, was.limits) == (envelope.artifact_sha256, limits)
        return is_same and not was.roles and not terms.corrections

    stale = {
        seq for seq in {each.seq for each in request.findings} if design.has(seq) and not is_as_raised(seq)
    }
    measured = {}
    # A finding on the whole lens is held against the intent, which may have changed too.
    again = (
        each
        for each in request.findings
        if each.seq in stale or (each.where == "system" and design.has(each.seq))
    )
    for raised in read_raised(design, again):
        follower = follower or Follower(open_candidate(design, envelope.seq))
        routed, was = follower.route(raised), raised.finding
        if routed and (routed.evidence.answer or not was.evidence.answer):
            measured[was.finding_id] = was.model_copy(
                update={"evidence": convert(routed.evidence, StoredEvidence)}
            )
    findings = [measured.get(each.finding_id, each) for each in request.findings]
    in_force = convert(terms.limits(envelope.config_evaluated), StoredLimits)
    return add_judgment(
        design,
        envelope.model_copy(update={"limits": in_force}),
        request.model_copy(update={"findings": findings}),
    )


def record_judgment(
    folder: Folder,
    design_name: str,
    seq: int,
    finding_ids: Sequence[str] = (),
    disposition: str | None = None,
    reason: str | None = None,
    judge: str | None = None,
    by_agent: bool = False,
) -> Judgment:
    seq = require_seq(seq)
    asked = {"finding_ids": finding_ids, "disposition": disposition, "reason": reason, "judge": judge}
    with folder.design(design_name, write=True) as design:
        # No list of the envelope reaches the caller, so one that was parsed before will do.
        envelope = read_candidate(replace(design, shares_records=True), seq).entry.envelope
        request = check_request(design, envelope.artifact_sha256, asked, by_agent)
        return convert(record_request(design, envelope, request), Judgment)
