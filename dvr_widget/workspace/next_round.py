"""What has become of earlier findings, and repeating earlier decisions where nothing has changed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from dvr_widget.base.errors import DvrError
from dvr_widget.store.answers import Request
from dvr_widget.store.schemas import HeldWaiver, Waiver
from dvr_widget.workspace.candidates import open_candidate
from dvr_widget.workspace.conversion import convert, convert_all
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower, Raised, read_raised
from dvr_widget.workspace.judging import named_judge, record_request
from dvr_widget.workspace.places import change_in, change_since, sizes_by_config, sizes_of
from dvr_widget.workspace.results import Judgment, NextRound, Offer, Progress, Repeated
from dvr_widget.workspace.waiving import covering, read_waivers, waivers_on

_REPEATED = "Repeated from seq "


def decisions_at(follower: Follower, raised: Raised, decided: Sequence[Raised]) -> Iterator[Raised]:
    """Yield those of the `decided` findings that surely lie at the same place as this one."""
    if places := set(follower.places(raised)):
        yield from (
            each for each in decided if each.key != raised.key and set(follower.places(each)) == places
        )


def offer_for(
    follower: Follower, raised: Raised, decided: Sequence[Raised], waivers: Sequence[HeldWaiver]
) -> Offer | None:
    """Find the decision to repeat: a waiver that holds, or the last word on a place that has not changed."""
    finding = raised.finding
    facts = {"finding_id": finding.finding_id, "direction": finding.direction, "surfaces": finding.stamps}
    if held := covering(waivers, follower, raised):
        was = held[0]
        earlier = {
            "earlier_finding_id": was.finding_id,
            "seq": was.seq,
            "reason": was.reason,
            "judge": was.judge,
        }
        return Offer.model_validate(facts | earlier | {"disposition": "declined", "is_waiver": True})
    alike = [
        each
        for each in decided
        if each.finding.direction == finding.direction
        and each.answer
        and each.answer.disposition != "superseded"
    ]
    last = next(decisions_at(follower, raised, alike), None)
    # A waiver that no longer holds, or was withdrawn, is not offered as a plain decline instead.
    if not last or not last.answer or last.answer.disposition == "acted" or last.answer.waivers:
        return None
    if not _is_as_decided(follower, raised, last):
        return None
    answer = last.answer
    earlier = {"earlier_finding_id": last.finding.finding_id, "seq": answer.seq, "judge": answer.judge}
    said = {"disposition": answer.disposition, "reason": answer.reason, "is_waiver": False}
    return Offer.model_validate(facts | earlier | said)


def _is_as_decided(follower: Follower, raised: Raised, earlier: Raised) -> bool:
    """A decision was made on certain numbers under certain limits, and speaks for no others."""
    direction, then = raised.finding.direction, follower.audit_of(earlier.judged)
    if not then or not earlier.config or follower.require_route(raised).status != earlier.finding.status:
        return False
    # Two findings at the whole lens may be about quite different things.
    if raised.finding.where == "system" and raised.finding.note != earlier.finding.note:
        return False
    seen, now = earlier.config, follower.candidate.design_audit
    for place in follower.places(raised):
        old = follower.carry(earlier.judged, place, backwards=True)
        if old is None or seen not in then.limits:
            return False
        changes = {
            change_since(sizes_by_config(direction, old, then), direction, place, now),
            change_in(sizes_of(direction, old, then[seen]), direction, place, follower.audit(raised)),
        }
        if changes != {"unchanged"}:
            return False
    return True


@dataclass(frozen=True)
class _Round:
    """The head and the design's findings, read in one transaction. `decided` has the latest answer first."""

    follower: Follower
    waiting: list[Raised]
    decided: list[Raised]
    waivers: list[HeldWaiver]

    @classmethod
    def read(cls, folder: Folder, design_name: str, seq: int | None = None) -> "_Round":
        with folder.design(design_name) as design:
            follower = Follower(open_candidate(design, seq or design.head_seq()))
            waived = read_waivers(design)
            waiting, decided = (
                read_raised(design, each) for each in (design.standing("open"), design.decided())
            )
        return cls(follower, waiting, decided, waivers_on(follower, waived))

    def offers(self) -> list[tuple[Raised, Offer]]:
        own = [each for each in self.waiting if each.lens == self.follower.lens]
        found = ((each, offer_for(self.follower, each, self.decided, self.waivers)) for each in own)
        return [(each, offer) for each, offer in found if offer]


def next_round(folder: Folder, design_name: str, seq: int | None = None) -> NextRound:
    """A report gives the `seq` that it leads with, to stand in for the head."""
    now = _Round.read(folder, design_name, seq)
    follower, head = now.follower, now.follower.candidate.envelope
    earlier = sorted(
        (each for each in (*now.waiting, *now.decided) if each.lens != follower.lens),
        key=lambda each: (each.finding.seq, each.finding.surfaces, each.finding.finding_id),
    )
    return NextRound(
        design_name=head.design_name,
        head_seq=head.seq,
        findings=[_progress(follower, each) for each in earlier if each.finding.status != "DROPPED"],
        offers=[offer for _, offer in now.offers()],
        waivers=now.waivers,
    )


def _progress(follower: Follower, raised: Raised) -> Progress:
    was, routed, (then, now) = raised.finding, follower.route(raised), follower.numbers(raised)
    return Progress(
        finding_id=was.finding_id,
        seq=was.seq,
        direction=was.direction,
        surfaces=was.stamps,
        disposition=raised.answer.disposition if raised.answer else None,
        state=follower.fate(raised),
        surfaces_now=routed.stamps if routed else None,
        status_now=routed.status if routed else None,
        then=then,
        now=now,
        summary=follower.describe(raised),
    )


def repeat_decisions(
    folder: Folder,
    design_name: str,
    judge: str | None = None,
    by_agent: bool = False,
    only: Collection[str] | None = None,
) -> Repeated:
    """A screen gives `only` the findings that it has named, so that nothing is recorded unseen."""
    by = named_judge(judge)
    with folder.design(design_name) as design:
        n_entries = design.n_entries()
    now = _Round.read(folder, design_name)
    head = now.follower.candidate.envelope
    offers = [
        (raised, offer)
        for raised, offer in now.offers()
        if only is None or offer.finding_id in only
        if not by_agent or offer.disposition == "referred" or not _has_no_oracle(now.follower, raised)
    ]
    with folder.design(design_name, write=bool(offers)) as design:
        if offers and design.n_entries() != n_entries:
            raise DvrError(
                "design_changed",
                "Something was recorded while the earlier decisions were being checked, so none was "
                "repeated; ask again.",
            )
        judgments = [
            record_request(design, design.candidate(head.seq), _request(now, raised, offer, by), now.follower)
            for raised, offer in offers
        ]
        return Repeated(
            design_name=head.design_name,
            seq=head.seq,
            judgments=convert_all(judgments, Judgment),
            open_finding_ids=design.ids("open"),
        )


def _has_no_oracle(follower: Follower, raised: Raised) -> bool:
    return "NO_ORACLE" in (raised.finding.status, follower.require_route(raised).status)


def _request(now: _Round, raised: Raised, offer: Offer, by: str) -> Request:
    """A repeated waiver keeps the sizes that were first accepted, so small losses cannot add up."""
    finding, held = raised.finding, covering(now.waivers, now.follower, raised)
    how = "its waiver still held" if offer.is_waiver else "the place had not changed"
    # A repeat of a repeat already says where the decision was first made.
    lead = (
        "" if offer.reason.startswith(_REPEATED) else f"{_REPEATED}{offer.seq} ({offer.judge}), since {how}: "
    )
    return Request(
        findings=[finding],
        disposition=offer.disposition,
        reason=lead + offer.reason,
        judge=by,
        waivers=[
            convert(each, Waiver).model_copy(update={"finding_id": finding.finding_id}) for each in held
        ],
        repeats=offer.earlier_finding_id,
    )
