"""Answers that stay on record, but no longer hold of the lens in hand."""

from collections.abc import Iterable
from typing import Literal

from dvr_widget.store.schemas import HeldWaiver, JudgmentFacts
from dvr_widget.workspace.following import Follower, Raised

Lapse = Literal["Waiver lapsed", "Back again"]


def lapse_of(
    follower: Follower, raised: Raised, answer: JudgmentFacts | None, waivers: Iterable[HeldWaiver]
) -> Lapse | None:
    """A waiver lapses when its place gets worse. What was acted on is back if this lens lacks the change."""
    if answer is None:
        return None
    # A repeated waiver stands under the finding that it was first made for.
    made = {(each.seq, each.direction, each.surfaces) for each in answer.waivers}
    own = [each for each in waivers if (each.seq, each.direction, each.surfaces) in made]
    if answer.waivers and not any(each.holds for each in own):
        return "Waiver lapsed"
    if answer.disposition != "acted" or answer.artifact_sha256 == raised.lens == follower.lens:
        return None
    if not follower.places(raised):
        return None
    if raised.finding.direction in ("too_thin", "looks_tight") and follower.is_broken(raised):
        return "Back again"
    if answer.artifact_sha256 == follower.lens:
        return None
    # A change of form may leave every number of the whole lens as it was.
    is_no_better = bool(raised.finding.stamps) and follower.fate(raised) in ("unchanged", "worse")
    is_as_it_was = raised.lens == follower.lens or is_no_better
    return "Back again" if is_as_it_was else None
