"""A design as seen from one candidate. Reading it takes no longer as the design's history grows."""

from dataclasses import dataclass

from dvr_widget.store.design import Design
from dvr_widget.store.origin import Origin
from dvr_widget.store.records import Envelope, Judgment, Promotion, RecordedFinding, Review

_MOST_FROM_ELSEWHERE = 200
# These have an answer and only pile up. Older ones stay in view on their own candidates.
_MOST_REFERRED = 50
_NEIGHBOURS = 6
_MOST_PRECEDENTS = 3


@dataclass(frozen=True)
class Precedent:
    """What was decided about a finding's place on an earlier candidate."""

    finding: RecordedFinding
    judgment: Judgment
    candidate: Envelope


@dataclass(frozen=True)
class Overview:
    """`findings` are the candidate's own, then those of others that are open, referred or answered here.

    `neighbours` are the candidates around it, with the first, the latest and the promoted one,
    each with its number of open findings. `reviewed` are those of them that have been looked at.
    `n_open` counts the whole design's. `cautions` name any candidate that is left out.
    """

    envelope: Envelope
    intent: str | None
    stated_targets: str | None
    origin: Origin | None
    reviews: list[Review]
    findings: list[RecordedFinding]
    answers: dict[str, Judgment]
    precedents: dict[str, list[Precedent]]
    n_open: int
    neighbours: list[tuple[Envelope, int]]
    promotion: Promotion | None
    reviewed: set[int]
    cautions: list[str]


def overview(design: Design, seq: int) -> Overview:
    envelope, own = design.candidate(seq), design.findings(seq)
    findings = {finding.finding_id: finding for finding in own}
    elsewhere = [
        *design.standing("open", _MOST_FROM_ELSEWHERE),
        *design.standing("referred", _MOST_REFERRED),
        *design.answered_from(seq)[-_MOST_FROM_ELSEWHERE:],
    ]
    for finding in sorted(elsewhere, key=lambda each: (-each.seq, each.surfaces, each.finding_id)):
        findings.setdefault(finding.finding_id, finding)
    promotion = next(iter(design.promotions(last=1)), None)
    near = {*design.seqs(0, 1), design.last_seq(), promotion.seq if promotion else seq}
    near |= {*design.seqs(seq - 1, -_NEIGHBOURS), *design.seqs(seq, _NEIGHBOURS + 1)}
    return Overview(
        envelope=envelope,
        intent=design.setting("intent"),
        stated_targets=design.setting("targets"),
        origin=Origin.read(design),
        reviews=design.reviews(seq),
        findings=list(findings.values()),
        answers={key: answer for key in findings if (answer := design.answer(key))},
        precedents={finding.finding_id: _precedents(design, finding) for finding in own},
        n_open=design.count("open"),
        neighbours=[(design.candidate(each), design.count("open", each)) for each in sorted(near)],
        promotion=promotion,
        reviewed={each for each in near if _is_reviewed(design, each)},
        cautions=design.cautions(),
    )


def _precedents(design: Design, finding: RecordedFinding) -> list[Precedent]:
    if finding.status == "DROPPED":
        return []
    return [
        Precedent(earlier, judgment, design.candidate(earlier.seq))
        for earlier in design.earlier_at(finding, _MOST_PRECEDENTS)
        if (judgment := design.answer(earlier.finding_id)) and design.has(earlier.seq)
    ]


def _is_reviewed(design: Design, seq: int) -> bool:
    return any(review._has_looked for review in design.reviews(seq))
