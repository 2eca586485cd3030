"""A design as seen from one candidate. Reading it takes no longer as the design's history grows.

A widget reads it again after every judgment, so its many findings and answers stay in their stored form.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from dvr_widget.base.errors import DvrError
from dvr_widget.base.inputs import checked_text
from dvr_widget.findings.routing import Route
from dvr_widget.levers.lever import Lever
from dvr_widget.review.binding import require_intent, require_seq
from dvr_widget.store.database import transaction
from dvr_widget.store.design import Design
from dvr_widget.store.entries import latest_change
from dvr_widget.store.measurements import StoredShopRules, StoredSpace
from dvr_widget.store.origin import Origin, origins
from dvr_widget.store.schemas import HeldWaiver, Review, StoredEnvelope, StoredFinding, StoredJudgment
from dvr_widget.workspace.ancestry import ancestors
from dvr_widget.workspace.candidates import Candidate, open_candidate
from dvr_widget.workspace.case import without_waived
from dvr_widget.workspace.conversion import convert, convert_all
from dvr_widget.workspace.downloads import downloaded_from
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Fate, Follower, Raised, first_raised, read_raised
from dvr_widget.workspace.history import revision_lookup
from dvr_widget.workspace.lapses import Lapse, lapse_of
from dvr_widget.workspace.left_behind import revisions_left_behind
from dvr_widget.workspace.locking import own_locks
from dvr_widget.workspace.next_round import decisions_at, offer_for
from dvr_widget.workspace.optivibe.manifest import MANIFEST
from dvr_widget.workspace.results import Envelope, Promotion
from dvr_widget.workspace.reviews import set_intent
from dvr_widget.workspace.terms import Terms
from dvr_widget.workspace.waiving import covering, read_waivers, waivers_on

_MOST_FROM_ELSEWHERE = 200
# Referred findings are never closed, so only the latest are listed. The rest show on their own candidates.
_MOST_REFERRED = 50
# A revision has a picture for each configuration and each set of limits. These are the latest.
_MOST_PICTURES = 24
_MOST_PRECEDENTS = 3
# The latest answers stay in view, however many repairs have followed their review. The report has the rest.
_MOST_RAISED_ON, _MOST_INHERITED = 5, 40
# Each other revision has to be matched, so decisions are sought, and findings followed, on only a few.
_MOST_DECISIONS, _MOST_REVISIONS, _MOST_FOLLOWED = 200, 12, 6


@dataclass(frozen=True)
class Precedent:
    """What was decided about a finding's place on another candidate. `is_waived` if a waiver holds."""

    finding: StoredFinding
    judgment: StoredJudgment
    candidate: StoredEnvelope
    is_waived: bool


@dataclass(frozen=True)
class Update:
    """A finding whose numbers on record are no longer the head's. With no `route`, its place is not there."""

    said: str
    route: Route | None
    fate: Fate | None = None


@dataclass(frozen=True)
class Overview:
    """`findings` are those of the candidate's revision, which are its `siblings`, and then those of others
    that are open, referred, or answered here or on the way here. `revisions` and `configs` say where each
    was seen.

    `n_open` counts the whole design's. `cautions` name any candidate that is left out. `updates` give the
    head's numbers, and `here` those of the lens on show.
    `repeatable` are the open findings for which an earlier decision is on offer.
    `firsts` are the design's first findings at each place, which give the places their letters.
    `left_behind` are the revision that this lens was edited from, and the one whose changes it lacks.
    `lapses` are the findings whose answers no longer hold of this lens. `locked` names the designer's locks.
    """

    envelope: Envelope
    intent: str | None
    origins: list[Origin]
    reviews: list[Review]
    findings: list[StoredFinding]
    answers: dict[str, StoredJudgment]
    precedents: dict[str, list[Precedent]]
    n_open: int
    n_revisions: int
    promotion: Promotion | None
    promoted_revision: int | None
    cautions: list[str]
    head: StoredEnvelope
    updates: dict[str, Update]
    siblings: set[str]
    followers: tuple[Follower, ...]
    revision_of: Callable[[int], int | None] = field(default=lambda _: None, compare=False)
    revisions: dict[str, int] = field(default_factory=dict)
    configs: dict[str, int | None] = field(default_factory=dict)
    waivers: list[HeldWaiver] = field(default_factory=list)
    repeatable: list[str] = field(default_factory=list)
    raised: dict[str, Raised] = field(default_factory=dict)
    firsts: list[Raised] = field(default_factory=list)
    left_behind: tuple[int, int] | None = None
    downloaded_from: str | None = None
    lapses: dict[str, Lapse] = field(default_factory=dict)
    here: dict[str, Update] = field(default_factory=dict)
    locked: list[str] = field(default_factory=list)

    @property
    def candidate(self) -> Candidate:
        return self.followers[0].candidate

    @property
    def is_at_head(self) -> bool:
        return self.envelope.revision == self.head.revision

    def updated(self, finding: StoredFinding) -> StoredFinding | Route:
        """Return a finding as it should be shown: with the numbers of the lens on show."""
        update = self.here.get(finding.finding_id)
        return (update and update.route) or finding

    def levers(self, finding: StoredFinding) -> Sequence[Lever]:
        """Levers act on the head, so they have its numbers whichever candidate is on show."""
        if update := self.updates.get(finding.finding_id):
            return update.route.levers if update.route else ()
        return convert_all(finding.levers, Lever)


def change_marker(folder: Folder) -> object:
    """Return a value that changes whenever anything is recorded. It is cheap enough to poll."""
    manifest = None
    with suppress(OSError):
        found = (folder.path / MANIFEST).stat()
        manifest = found.st_size, found.st_mtime_ns
    with transaction(folder.root) as db:
        return latest_change(db), manifest


def candidate_to_show(folder: Folder, design_name: str, seq: int | None, intent: str | None) -> Candidate:
    """Open a candidate, by default the head, and keep the design's intent if it is new."""
    with folder.design(design_name) as design:
        candidate = open_candidate(design, _pictured_head(design) if seq is None else require_seq(seq))
        known = design.setting("intent")
    # Only a new intent needs to write, so that a read-only workspace can still be looked at.
    if intent and intent != known and require_intent(checked_text(intent, "intent")) != known:
        set_intent(folder, design_name, intent)
    return candidate


def _pictured_head(design: Design) -> int:
    """A candidate saved only to carry a judgment has no picture, so the nearest with one is shown."""
    head = design.head_seq()
    near = (head, *design.seqs_with(design.head_lens() or "", 20), *design.seqs(head, -20))
    return next((seq for seq in near if design.candidate(seq).png_ok), head)


def revision_with(folder: Folder, design_name: str, lens: str) -> int | None:
    """Return the revision whose lens has this digest, if any."""
    with folder.design(design_name) as design:
        return next((design.candidate(seq).revision for seq in design.seqs_with(lens, 1)), None)


def read_overview(folder: Folder, design_name: str, seq: int, known: Sequence[Follower] = ()) -> Overview:
    """`known` are an earlier overview's followers, which are used again if nothing has changed for them."""
    with folder.design(design_name) as opened:
        design = replace(opened, shares_records=True)
        overview = _overview(design, seq, known)
        raised, waived = read_raised(design, overview.findings), read_waivers(design)
        own = [each for each in raised if each.lens == overview.envelope.artifact_sha256]
        decided = _recent(read_raised(design, design.decided(_MOST_DECISIONS, apart_from=seq))) if own else []
        inherited = _inherited(design, overview)
    shown, head = overview.followers[0], overview.followers[-1]
    raised += _not_raised_since(shown, inherited, raised)
    waivers = waivers_on(shown, waived)
    head_waivers = waivers if head is shown else waivers_on(head, waived)
    by_need = sorted(raised, key=lambda each: (each.finding.seq != seq, bool(each.answer)))
    followed = {head.lens, *list(dict.fromkeys(each.lens for each in by_need))[:_MOST_FOLLOWED]}
    updates = {
        each.finding.finding_id: _update(head, each, head_waivers)
        if each.lens in followed
        else _unfollowed(each)
        for each in raised
    }
    here = dict(updates) if overview.is_at_head else {}
    for each in raised:
        # After a step back, the head too has findings of revisions that came later.
        is_later = each.source and each.source.envelope.revision > overview.envelope.revision
        is_other = each.lens in followed and each.lens != shown.lens and (is_later or not overview.is_at_head)
        if is_other and (update := _looking_back(shown, each, waivers)):
            here[each.finding.finding_id] = update
    return replace(
        overview,
        here={key: update for key, update in here.items() if update},
        revision_of=revision_lookup(folder, design_name),
        findings=[each.finding for each in raised],
        raised={each.finding.finding_id: each for each in raised},
        answers={each.finding.finding_id: each.answer for each in raised if each.answer},
        precedents={each.finding.finding_id: _precedents(shown, each, decided, waivers) for each in own},
        updates={key: update for key, update in updates.items() if update},
        siblings={each.finding.finding_id for each in raised if each.lens == shown.lens},
        revisions={
            each.finding.finding_id: each.source.envelope.revision if each.source else 0 for each in raised
        },
        configs={
            each.finding.finding_id: shown.config(each)
            if each.lens in followed and each.config
            else each.config
            for each in raised
        },
        waivers=waivers,
        lapses={
            each.finding.finding_id: lapse
            for each in raised
            if each.lens in followed or each.lens == shown.lens
            if (lapse := lapse_of(shown, each, waivers, overview.head.revision))
        },
        repeatable=[
            each.finding.finding_id
            for each in (own if head is shown and (decided or waivers) else ())
            if not each.answer and offer_for(head, each, decided, waivers)
        ],
    )


def _overview(design: Design, seq: int, known: Sequence[Follower]) -> Overview:
    """Read the record. What takes measuring is left empty, to be filled in once the lock is let go."""
    envelope, head = convert(design.candidate(seq), Envelope), design.candidate(design.head_seq())
    pictures = sorted({seq, *design.seqs_with(envelope.artifact_sha256, _MOST_PICTURES)})
    findings = {finding.finding_id: finding for each in pictures for finding in design.findings(each)}
    elsewhere = [
        *design.standing("open", _MOST_FROM_ELSEWHERE),
        *design.standing("referred", _MOST_REFERRED),
        *(finding for each in pictures for finding in design.answered_from(each)[-_MOST_FROM_ELSEWHERE:]),
    ]
    for finding in sorted(elsewhere, key=lambda each: (-each.seq, each.surfaces, each.finding_id)):
        findings.setdefault(finding.finding_id, finding)
    promotion = next(iter(design.promotions(last=1)), None)
    followers, cautions = [_follower(design, envelope, known)], design.cautions()
    if head.revision != envelope.revision:
        try:
            followers.append(_follower(design, convert(head, Envelope), known))
        except DvrError as error:
            cautions.append(f"The head cannot be opened. {error}")
    return Overview(
        envelope=envelope,
        intent=design.setting("intent"),
        origins=origins(design),
        reviews=sorted(
            (r for each in pictures for r in design.reviews(each, last=1)), key=lambda r: r.reviewed_at
        ),
        findings=list(findings.values()),
        answers={},
        precedents={},
        n_open=design.count("open"),
        n_revisions=design.n_revisions(),
        promotion=convert(promotion, Promotion) if promotion else None,
        promoted_revision=design.candidate(promotion.seq).revision if promotion else None,
        cautions=cautions,
        head=head,
        updates={},
        siblings=set(),
        followers=tuple(followers),
        firsts=first_raised(design),
        locked=own_locks(design, followers[-1].candidate),
        left_behind=revisions_left_behind(design, envelope),
        downloaded_from=downloaded_from(design) if head.revision == 1 else None,
    )


def _inherited(design: Design, overview: Overview) -> list[Raised]:
    """Return what was answered on the revisions that led to this one, the last answered first."""
    listed = {each.finding_id for each in overview.findings}
    latest = design.decided(_MOST_INHERITED) if overview.envelope.parent_seq else []
    decided = read_raised(design, (each for each in latest if each.finding_id not in listed))
    line = {each.artifact_sha256 for each in ancestors(design, overview.envelope)} if decided else set()
    lenses = list(dict.fromkeys(each.lens for each in decided if each.lens in line))[:_MOST_RAISED_ON]
    return [each for each in decided if each.lens in lenses]


def _not_raised_since(shown: Follower, inherited: list[Raised], listed: list[Raised]) -> list[Raised]:
    """Where a later revision has the same finding, the earlier decision is a precedent of that one.

    A waiver is listed all the same, since changing its judgment is the way to withdraw it.
    """

    def matter(raised: Raised) -> object:
        finding = raised.finding
        places = tuple(shown.places(raised)) or raised.key
        return finding.direction, places, None if finding.stamps else finding.note

    if not inherited:
        return []
    near = {shown.lens, *(each.lens for each in inherited)}
    by_age = sorted((each for each in (*listed, *inherited) if each.lens in near), key=lambda each: each.key)
    latest = {matter(each): each.lens for each in by_age}
    return [
        each
        for each in inherited
        if latest[matter(each)] == each.lens or (each.answer and each.answer.waivers)
    ]


def _follower(design: Design, envelope: Envelope, known: Sequence[Follower]) -> Follower:
    wanted = envelope, Terms.read(design), design.setting("intent")
    same = (f for f in known if (f.candidate.envelope, f.candidate.terms, f.candidate.terms.intent) == wanted)
    return next(same, None) or Follower(open_candidate(design, envelope.seq))


def _recent(decided: list[Raised]) -> list[Raised]:
    lenses = set(list(dict.fromkeys(each.lens for each in decided))[:_MOST_REVISIONS])
    return [each for each in decided if each.lens in lenses]


def _update(head: Follower, raised: Raised, waivers: list[HeldWaiver]) -> Update | None:
    finding = raised.finding
    if finding.status == "DROPPED" or (not waivers and _is_as_raised(head, raised)):
        return None
    routed = head.route(raised)
    if routed:
        routed = routed.model_copy(update={"levers": without_waived(routed, waivers)})
    if raised.lens != head.lens:
        return Update(head.describe(raised), routed, head.fate(raised))
    is_same = routed and routed.status == finding.status
    return Update("" if is_same else f"It was {finding.status} under the limits of its day.", routed)


def _looking_back(shown: Follower, raised: Raised, waivers: list[HeldWaiver]) -> Update | None:
    """Nothing has become of a finding on a revision that came before its own."""
    update = _update(shown, raised, waivers)
    if update and raised.source and raised.source.envelope.revision > shown.candidate.envelope.revision:
        return Update("It is measured here on the revision on show.", update.route) if update.route else None
    return update


def _unfollowed(raised: Raised) -> Update:
    was = raised.finding
    return Update(f"Show seq {was.seq} for its levers and its number on the head.", None)


def _is_as_raised(head: Follower, raised: Raised) -> bool:
    """Routing traces rays, so it is not done again for a finding whose lens and limits are as they were."""
    # A finding on the whole lens is held against the intent, which may have changed.
    if raised.lens != head.lens or not raised.source or raised.finding.where == "system":
        return False
    audit, was = head.audit(raised), raised.source
    return (
        dict(was.envelope.limits) == dict(audit.clearance.limits)
        and was.shop_rules == convert(audit.rules, StoredShopRules)
        and all(
            (now := audit.space(space.surfaces)) and convert(now, StoredSpace) == space
            for space in raised.finding.evidence.spaces
        )
    )


def _precedents(
    shown: Follower, raised: Raised, decided: list[Raised], waivers: list[HeldWaiver]
) -> list[Precedent]:
    earlier = [each for each in decided if each.finding.seq < raised.finding.seq or each.lens == raised.lens]
    is_waived = bool(covering(waivers, shown, raised))
    return [
        Precedent(each.finding, each.answer, each.source.envelope, is_waived and bool(each.answer.waivers))
        for each in islice(decisions_at(shown, raised, earlier), _MOST_PRECEDENTS)
        if each.answer and each.source
    ]
