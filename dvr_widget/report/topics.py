"""A design's findings, gathered by class and place and given letters, as seen from one candidate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dvr_widget.findings.ordering import weight
from dvr_widget.findings.routing import Route
from dvr_widget.report.letters import letters_of, when_raised
from dvr_widget.store.schemas import HeldWaiver, StoredFinding
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower, Raised, config_of, read_raised
from dvr_widget.workspace.lapses import Lapse, lapse_of
from dvr_widget.workspace.places import Place, places_of
from dvr_widget.workspace.results import DesignStatus, Judgment, RecordedFinding
from dvr_widget.workspace.waiving import read_waivers, waivers_on

Standing = Literal["open", "referred", "answered"]
_STANDINGS: tuple[Standing, ...] = ("open", "referred", "answered")


@dataclass(frozen=True)
class Sighting:
    """One finding on record. `earlier` are the judgments that its `answer` replaced, the latest first.

    `revision` and `config` are None where its candidate could not be opened. `fate` says what has become
    of its place on the candidate that the report leads with, where that is of another revision. `place` is
    numbered as on its own. One with a `lapse` has an answer that no longer holds, so it is shown as open.
    """

    finding: RecordedFinding
    answer: Judgment | None
    earlier: list[Judgment]
    revision: int | None
    config: int | None
    fate: str | None
    place: Place
    is_mended: bool
    lapse: Lapse | None = None

    @property
    def standing(self) -> Standing:
        if self.answer is None or self.lapse:
            return "open"
        return "referred" if self.answer.disposition == "referred" else "answered"


@dataclass(frozen=True)
class Topic:
    """The findings of one class at one place, the least settled and then the latest first.

    One that `is_here` was raised on the leading revision or still bears on it, and its `route` is measured
    on that lens under the limits now in force. Any other has the route that was recorded. `place` is where
    to mark it on the leading lens; it is None if that is gone, or if it `is_repeat` of a later topic.
    """

    letter: str
    route: Route
    sightings: list[Sighting]
    is_here: bool
    place: Place | None
    is_repeat: bool

    @property
    def standing(self) -> Standing:
        return self.sightings[0].standing


def to_follow(status: DesignStatus, revisions: Sequence[int]) -> list[StoredFinding]:
    """Return the findings of `revisions`, and those of any candidate that has one still unsettled."""
    wanted = {each.seq for each in status.candidates if each.revision in revisions}
    unsettled = {finding.seq for finding, answer in status.answered if _still_matters(answer)}
    seqs = (wanted | unsettled) & {each.seq for each in status.candidates}
    return [convert(finding, StoredFinding) for finding, _ in status.answered if finding.seq in seqs]


def _still_matters(answer: Judgment | None) -> bool:
    return answer is None or answer.disposition == "referred" or bool(answer.waivers)


def _head_revision(status: DesignStatus) -> int:
    return next((each.revision for each in status.candidates if each.seq == status.head_seq), 0)


def lapses_on(folder: Folder, status: DesignStatus, seq: int) -> dict[tuple[int, str], Lapse | None]:
    """Say of each waiver and each repair, by its finding, whether it has lapsed on one candidate."""
    answered = [
        convert(finding, StoredFinding)
        for finding, answer in status.answered
        if answer and (answer.waivers or answer.disposition == "acted")
    ]
    if not answered:
        return {}
    follower, head = Follower(folder.candidate(status.design_name, seq)), _head_revision(status)
    with folder.design(status.design_name) as design:
        raised, waived = read_raised(design, answered), read_waivers(design)
    waivers = waivers_on(follower, waived)
    return {each.key: lapse_of(follower, each, waivers, head) for each in raised}


def topics_of(
    status: DesignStatus,
    follower: Follower,
    followed: Sequence[Raised],
    firsts: Sequence[Raised],
    waivers: Sequence[HeldWaiver],
) -> list[Topic]:
    """Order the topics: what is unsettled first, then the rest of this lens, then other revisions."""
    envelopes, lead = {each.seq: each for each in status.candidates}, follower.candidate.envelope.revision
    by_key, head = {each.key: each for each in followed}, _head_revision(status)
    judged: dict[str, list[Judgment]] = defaultdict(list)
    for judgment in reversed(status.judgments):
        for finding_id in judgment.finding_ids:
            judged[finding_id].append(judgment)

    groups: dict[tuple[object, ...], list[tuple[Sighting, Raised | None]]] = defaultdict(list)
    for finding, answer in reversed(status.answered):
        stored, envelope = convert(finding, StoredFinding), envelopes.get(finding.seq)
        revision = envelope.revision if envelope else None
        raised = by_key.get((finding.seq, finding.finding_id)) if finding.status != "DROPPED" else None
        lapse = lapse_of(follower, raised, waivers, head) if raised else None
        sighting = Sighting(
            finding,
            answer,
            [each for each in judged[finding.finding_id] if each is not answer],
            revision,
            config_of(stored, envelope) if envelope else None,
            # The change may have been made on any revision up to that one.
            follower.describe(raised).replace(" on seq ", " as of seq ", 1)
            if raised and revision != lead
            else None,
            places_of(stored)[0],
            bool(raised and revision != lead and follower.fate(raised) == "mended"),
            lapse,
        )
        here = (
            follower.places(raised)
            if raised and (revision == lead or lapse or _still_matters(answer))
            else []
        )
        # Two findings on the whole lens may be about quite different things.
        kind = finding.direction, finding.status == "DROPPED", "" if finding.stamps else finding.note
        where = ("here", *here) if here else (revision, *places_of(stored))
        groups[*where, *kind].append((sighting, raised))

    found = []
    for key, group in groups.items():
        # What was raised there later has taken the place of an answer that had lapsed.
        group[1:] = [(replace(each, lapse=None), raised) for each, raised in group[1:]]
        group.sort(key=lambda each: _STANDINGS.index(each[0].standing))
        (first, raised), is_here = group[0], key[0] == "here"
        route = follower.require_route(raised) if raised and is_here else first.finding
        age = 0 if is_here else -(first.revision or 0)
        order = _STANDINGS.index(first.standing), not is_here, age, weight(route)
        place = next(iter(follower.places(raised)), None) if raised else None
        found.append((order, route, [each for each, _ in group], is_here, place))

    found.sort(key=lambda each: each[0])
    oldest = [
        min((convert(each.finding, StoredFinding) for each in topic[2]), key=when_raised) for topic in found
    ]
    marked, is_repeat = set[tuple[str, Place | None]](), []
    for _, route, _, is_here, place in found:
        is_repeat.append(not is_here and place is not None and (route.direction, place) in marked)
        marked.add((route.direction, place))
    # The plain letter goes to what is on this lens, and to the latest of its kind, as it does on the screen.
    in_turn = sorted(
        range(len(found)), key=lambda at: (is_repeat[at], not found[at][3], when_raised(oldest[at]))
    )
    sources = {each.finding.seq: each.source for each in followed}
    lettered = (Raised(oldest[at], sources.get(oldest[at].seq), None, None) for at in in_turn)
    letters = dict(zip(in_turn, letters_of(lettered, firsts, follower), strict=True))
    return [
        Topic(letters[at], route, sightings, is_here, None if is_repeat[at] else place, is_repeat[at])
        for at, (_, route, sightings, is_here, place) in enumerate(found)
    ]
