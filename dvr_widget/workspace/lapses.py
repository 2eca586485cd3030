"""Answers that stay on record, but no longer hold of the lens in hand."""

from collections.abc import Iterable
from typing import Literal

from dvr_widget.checks.limits import ROUNDING
from dvr_widget.store.schemas import HeldWaiver
from dvr_widget.workspace.following import Follower, Raised
from dvr_widget.workspace.places import places_of

Lapse = Literal["Waiver lapsed", "Back again", "Floor raised"]


def lapse_of(follower: Follower, raised: Raised, waivers: Iterable[HeldWaiver], head: int) -> Lapse | None:
    """A waiver lapses when its place gets worse. What was acted on is back if this lens lacks the change.

    `head` is the revision in work.
    """
    answer, here = raised.answer, follower.candidate.envelope.revision
    if answer is None:
        return None
    # A repeated waiver stands under the finding that it was first made for.
    made = {(each.seq, each.direction, each.surfaces) for each in answer.waivers}
    own = [each for each in waivers if (each.seq, each.direction, each.surfaces) in made]
    if answer.waivers and not any(each.holds for each in own):
        return "Waiver lapsed"
    if answer.disposition != "acted" or answer.artifact_sha256 == raised.lens == follower.lens:
        return None
    # On an earlier revision a repair is not undone but still to come, unless that is in work again.
    is_to_come = here != head and (raised.judged is None or raised.judged.envelope.revision > here)
    if is_to_come or not follower.places(raised):
        return None
    if raised.finding.direction in ("too_thin", "looks_tight") and follower.is_broken(raised):
        return "Floor raised" if _meets_its_old_floor(follower, raised) else "Back again"
    if answer.artifact_sha256 == follower.lens:
        return None
    # A change of form may leave every number of the whole lens as it was.
    is_no_better = bool(raised.finding.stamps) and follower.fate(raised) in ("unchanged", "worse")
    is_as_it_was = raised.lens == follower.lens or is_no_better
    return "Back again" if is_as_it_was else None


def _meets_its_old_floor(follower: Follower, raised: Raised) -> bool:
    """Whether a place that was under its floor would be mended still, under the floors of that day."""
    then = {each.surfaces: each for each in raised.finding.evidence.spaces}
    for old, new in zip(places_of(raised.finding), follower.places(raised), strict=True):
        if old not in then or then[old].verdict != "under_floor":
            return False
        floors = {"floor": then[old].floor, "edge_floor": then[old].edge_floor}
        for space in filter(None, (each.space(new) for each in follower.candidate.design_audit.audits)):
            pinch = space.model_copy(update=floors).pinch
            if pinch is None or pinch.spare < -ROUNDING:
                return False
    return True
