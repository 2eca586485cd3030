"""Each revision's part of the report: what changed, its repairs, its reviews and its findings."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dvr_widget.base.wording import count, numbered
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.checks.change import Change
from dvr_widget.checks.contents import words
from dvr_widget.checks.first_order import FirstOrder
from dvr_widget.report.pins import Drawing, Mark, drawings
from dvr_widget.report.repairs import acceptance_cells, telling_rows
from dvr_widget.report.summaries import audit_now, misfits
from dvr_widget.report.topics import Sighting, Topic
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.comparing import compare_candidates
from dvr_widget.workspace.results import DesignStatus, Envelope, Judgment, RecordedReview

# Each of these takes a picture and a comparison, in a file that is meant to be mailed.
MOST_IN_FULL = 10
_MOST_CHANGES = 80
_DERIVED = {words(name) for name in FirstOrder.model_fields}


@dataclass(frozen=True)
class Repair:
    """The judgments that share one acceptance table. The unattended steer writes one for each finding."""

    number: int
    judgments: list[Judgment]

    @property
    def acceptance(self) -> list[Acceptance]:
        return self.judgments[0].acceptance

    @property
    def reasons(self) -> list[tuple[Judgment, str]]:
        """Each judgment's reason, less the lines that a later one repeats."""
        lines = [each.reason.split("\n") for each in self.judgments]
        last = {line: at for at, own in enumerate(lines) for line in own[1:]}
        return [
            (each, "\n".join([own[0], *(line for line in own[1:] if last[line] == at)]))
            for at, (each, own) in enumerate(zip(self.judgments, lines, strict=True))
        ]

    def table(self, is_zoom: bool) -> list[tuple[str, ...]]:
        """Return the headings and the worst rows. What reads the same in many configurations stands once."""
        alike: dict[tuple[str, ...], list[Acceptance]] = defaultdict(list)
        headings, *cells = acceptance_cells(self.acceptance, is_zoom=False)
        for row, own in zip(self.acceptance, cells, strict=True):
            alike[own].append(row)
        n_rows = len(telling_rows([rows[0] for rows in alike.values()]))
        table = [(headings[0], *["Config."] * is_zoom, "Before", *headings[2:])]
        for (label, *values), rows in list(alike.items())[:n_rows]:
            configs = _listed(sorted(each.config for each in rows))
            table.append((label[0].upper() + label[1:], *[configs] * is_zoom, *values))
        return table


@dataclass(frozen=True)
class Changes:
    """Each row is what changed, in which configurations, from what and to what. `notes` tell of the rest."""

    rows: list[tuple[str, str, str, str]]
    notes: list[str]


@dataclass
class Revision:
    """`envelope` is the candidate that stands for it. One that `is_damaged` has a missing or changed file."""

    envelope: Envelope
    first: Envelope
    parent: Envelope | None
    reviews: list[RecordedReview] = field(default_factory=list)
    remarks: list[Judgment] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)
    sightings: list[tuple[Topic, Sighting]] = field(default_factory=list)
    changes: Changes | None = None
    drawing: Drawing | None = None
    clearance: str | None = None
    is_in_full: bool = False
    is_damaged: bool = False


def told_in_full(status: DesignStatus, lead: Envelope) -> list[int]:
    latest = sorted({each.revision for each in status.candidates} - {lead.revision}, reverse=True)
    return [lead.revision, *latest[:MOST_IN_FULL]]


def repairs_of(judgments: Sequence[Judgment]) -> list[Repair]:
    repairs: list[Repair] = []
    for each in filter(lambda each: each.acceptance, judgments):
        if repairs and (repairs[-1].judgments[0].seq, repairs[-1].acceptance) == (each.seq, each.acceptance):
            repairs[-1].judgments.append(each)
        else:
            repairs.append(Repair(len(repairs) + 1, [each]))
    return repairs


def revisions_of(
    status: DesignStatus,
    lead: Envelope,
    topics: Sequence[Topic],
    repairs: Sequence[Repair],
    opened: Callable[[int], Candidate | None],
) -> list[Revision]:
    """Return them newest first. `opened` gives None for a candidate whose files are damaged."""
    envelopes, revisions = {each.seq: each for each in status.candidates}, dict[int, Revision]()
    for each in status.candidates:
        revisions.setdefault(each.revision, Revision(each, each, envelopes.get(each.parent_seq or 0)))
    of = {seq: revisions[each.revision] for seq, each in envelopes.items()}
    for review in filter(lambda each: each.seq in of, status.reviews):
        of[review.seq].reviews.append(review)
    for judgment in status.judgments:
        if judgment.seq in of and not (judgment.finding_ids or judgment.automatic or judgment.acceptance):
            of[judgment.seq].remarks.append(judgment)
    for repair in filter(lambda each: each.judgments[0].seq in of, repairs):
        of[repair.judgments[0].seq].repairs.append(repair)
    for topic in topics:
        for sighting in filter(lambda each: each.finding.seq in of, topic.sightings):
            of[sighting.finding.seq].sightings.append((topic, sighting))

    for number in told_in_full(status, lead):
        revision = revisions[number]
        if number == lead.revision:
            revision.envelope = lead
        elif revision.sightings:
            revision.envelope = envelopes[revision.sightings[0][1].finding.seq]
        _tell_in_full(revision, opened, is_pictured=number != lead.revision)
    return sorted(revisions.values(), key=lambda each: -each.envelope.revision)


def _tell_in_full(revision: Revision, opened: Callable[[int], Candidate | None], is_pictured: bool) -> None:
    candidate, first = opened(revision.envelope.seq), opened(revision.first.seq)
    revision.is_in_full, revision.is_damaged = True, candidate is None
    if candidate:
        # The leading revision has its misfits on page one.
        amiss = misfits(candidate.design_audit.audits) if is_pictured else []
        revision.clearance = " ".join([audit_now(candidate), *amiss])
    if first and revision.parent and (parent := opened(revision.parent.seq)):
        revision.changes = _changes(
            compare_candidates(parent, first).changes, first.envelope.config_evaluated
        )
    if candidate and is_pictured and (revision.sightings or revision.reviews or revision.remarks):
        marks = {
            topic.letter: Mark(topic.letter, each.standing, each.finding, each.place)
            for topic, each in reversed(revision.sightings)
        }
        revision.drawing = next(iter(drawings(candidate, [*reversed(marks.values())], 1)), None)


def _changes(changes: Sequence[Change], pictured: int) -> Changes:
    """The surfaces come first, in order. A zoom's first-order numbers are given for one configuration."""
    merit = [each for each in changes if each.what.startswith("merit row")]
    first_order = [each for each in changes if each.what in _DERIVED]
    changed = sorted({each.config for each in first_order if each.config})
    told = changed[0] if changed and pictured not in changed else pictured
    derived = [each for each in first_order if each.config not in (None, told)]
    others = [each for each in changed if each != told]
    left_out = set(map(id, (*merit, *derived)))

    def order(change: Change) -> tuple[int, int]:
        surfaces = change.surfaces or change.surfaces_before
        return (2, 0) if "floor" in change.what else (0, surfaces[0]) if 0 < len(surfaces) < 3 else (1, 0)

    configs: dict[tuple[str, str, str], list[int | None]] = defaultdict(list)
    for change in sorted((each for each in changes if id(each) not in left_out), key=order):
        label, before, after = change.row
        label = label.removesuffix(f" in configuration {change.config}")
        configs[label[0].upper() + label[1:], before, after].append(change.config)
    rows = [
        (label, _listed([each for each in own if each]) or "all", before, after)
        for (label, before, after), own in configs.items()
    ]
    more = len(rows) - _MOST_CHANGES
    notes = {
        f"{count(len(merit), 'row')} of the merit function changed.": bool(merit),
        f"First-order numbers also changed in {others and numbered('configuration', others)}.": bool(others),
        f"This table leaves out {count(more, 'more change')}; dvr compare lists them all.": more > 0,
        "Nothing that was read from the two files differs.": not changes,
    }
    return Changes(rows[:_MOST_CHANGES], [note for note, applies in notes.items() if applies])


def _listed(configs: Sequence[int]) -> str:
    is_run = len(configs) > 2 and list(configs) == list(range(configs[0], configs[-1] + 1))
    return f"{configs[0]} to {configs[-1]}" if is_run else ", ".join(map(str, configs))
