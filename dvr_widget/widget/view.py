"""What the widget shows, worked out from the store each time. js/types.js describes the same shapes."""

from typing import Any

from dvr_widget import phrases
from dvr_widget.review.rates import describe_rate
from dvr_widget.routing.evidence import describe_system
from dvr_widget.store.gate import answers, open_findings
from dvr_widget.store.records import DesignStatus, Envelope, Judgment, RecordedFinding

Json = dict[str, Any]

_STOP_TITLES = {
    "STOP_FINDINGS": "Findings to judge",
    "STOP_CLEAN": "Silence",
    "STOP_ESCALATE": "The review cannot be used",
    "STOP_VOID": "Nothing to review",
    "STOP_BUDGET": "Out of rounds",
}


def candidate_view(envelope: Envelope) -> Json:
    """The part that never changes."""
    summary = envelope.clearance_summary
    config = (
        f", configuration {envelope.config_evaluated} of {envelope.n_configs}"
        if envelope.n_configs > 1
        else ""
    )
    label = "" if envelope.label == "candidate" else f"{envelope.label}, "
    return {
        "design": envelope.design_name,
        "seq": envelope.seq,
        "about": f"{label}{envelope.source_name}{config}: {describe_system(envelope.first_order)}",
        "audit": phrases.audit(summary.violations, summary.unmeasured, envelope.limits),
        "cautions": phrases.cautions(envelope),
        "panels": [panel.model_dump(mode="json") for panel in envelope.panels],
    }


def record_view(status: DesignStatus, seq: int) -> Json:
    in_view = answers(status.findings, status.judgments)
    own = [finding for finding in status.findings if finding.seq == seq]
    own_ids = {finding.finding_id for finding in own}
    # The gate is design-wide, so what is open on another candidate must be answerable here.
    others = {
        f.finding_id: f
        for f in status.findings
        if f.finding_id not in own_ids and (f.finding_id not in in_view or in_view[f.finding_id].seq == seq)
    }
    review = next((review for review in reversed(status.reviews) if review.seq == seq), None)
    best = status.promotions[-1] if status.promotions else None
    return {
        "intent": status.design_intent or "",
        "review": review and {
            "stop": review.stop,
            "title": _STOP_TITLES[review.stop],
            "reason": review.reason,
            "by": review.model or review.reviewer,
            "rate": describe_rate(review.prompt_sha256) if review.source == "vision" else None,
        },
        "rows": [_row(finding, in_view.get(finding.finding_id), seq) for finding in (*own, *others.values())],
        "open": [_name(finding, seq) for finding in open_findings(status.findings, status.judgments)],
        "promotion": best and {"seq": best.seq, "lines": phrases.promotion(best), "path": best.zmx_path},
    }  # fmt: skip


def _name(finding: RecordedFinding, seq: int) -> str:
    elsewhere = "" if finding.seq == seq else f" on seq {finding.seq}"
    return f"{phrases.DIRECTIONS[finding.direction].lower()} at {phrases.place(finding)}{elsewhere}"


def _row(finding: RecordedFinding, judgment: Judgment | None, seq: int) -> Json:
    return {
        "id": finding.finding_id,
        "name": _name(finding, seq),
        "place": phrases.place(finding),
        "otherSeq": None if finding.seq == seq else finding.seq,
        # Another candidate's numbers may be other surfaces on this picture.
        "surfaces": list(finding.surfaces) if finding.seq == seq else [],
        "seen": phrases.DIRECTIONS[finding.direction],
        "source": phrases.SOURCES[finding.source],
        "note": finding.note,
        "quarantined": finding.quarantined,
        "status": finding.status,
        "meaning": phrases.STATUSES[finding.status],
        "summary": finding.summary,
        "evidence": list(finding.evidence.lines),
        "answer": finding.evidence.answer,
        "levers": [{"bound": phrases.lever(lever), "text": lever.text} for lever in finding.levers],
        "judgment": judgment and {
            "disposition": "dropped" if judgment.automatic else judgment.disposition,
            "reason": judgment.reason,
            "by": f"{judgment.judge}, {judgment.judged_at[:10]}",
        },
    }  # fmt: skip
