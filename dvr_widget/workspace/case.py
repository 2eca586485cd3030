"""The head with its open findings, waivers and locks, and a repaired lens on its way to the record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dvr_widget.base.errors import DvrError
from dvr_widget.findings.routing import Route
from dvr_widget.levers.lever import Lever
from dvr_widget.repair.state import State
from dvr_widget.review.binding import require_seq
from dvr_widget.store import terms
from dvr_widget.store.candidate_files import add_candidate, find_same
from dvr_widget.store.design import Design
from dvr_widget.store.locks import stored_locks
from dvr_widget.store.schemas import HeldWaiver, StoredCandidate, StoredEnvelope
from dvr_widget.workspace.ancestry import unrepaired
from dvr_widget.workspace.candidates import Candidate, Draft, open_head, prepare
from dvr_widget.workspace.carrying import reopened
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower, Raised, read_raised
from dvr_widget.workspace.locking import Locking, Names
from dvr_widget.workspace.places import is_sound
from dvr_widget.workspace.results import Envelope
from dvr_widget.workspace.terms import Terms
from dvr_widget.workspace.waiving import accepted_for, read_waivers, waivers_on


def state_of(candidate: Candidate, config: int) -> State:
    return State(candidate.file, candidate.design_audit, config, candidate.terms.targets)


def as_it_was(now: State, earlier: StoredCandidate | None) -> State | None:
    """Put in a lens from before some repairs, which keep every space's number and role."""
    file = earlier and reopened(earlier)
    return now.with_file(replace(file, roles=now.file.roles)) if file else None


def without_waived(routed: Route, waivers: Sequence[HeldWaiver]) -> tuple[Lever, ...]:
    """A lever takes with it the other places that have its defect, but not one that was accepted as it is."""
    waived = accepted_for(routed.direction, waivers)
    return tuple(
        lever.model_copy(update={"also": tuple(each for each in lever.also if each.place not in waived)})
        for lever in routed.levers
    )


@dataclass(frozen=True)
class Case:
    """The head with the design's open findings, read in one transaction so that the work needs no lock.

    If repairs made the head, `unrepaired` is the designer's own lens that they began from.
    """

    follower: Follower
    waiting: list[Raised]
    waivers: list[HeldWaiver]
    locking: Locking
    unrepaired: StoredCandidate | None

    @classmethod
    def read(cls, design: Design) -> "Case":
        follower = Follower(open_head(design))
        waiting = read_raised(design, design.standing("open"))
        waivers = waivers_on(follower, read_waivers(design))
        locking = Locking.read(design, follower.candidate)
        return cls(follower, waiting, waivers, locking, unrepaired(design, follower.candidate.envelope.seq))

    def with_locks(self, lock: Names, unlock: Names) -> "Case":
        return replace(self, locking=self.locking.with_asked(lock, unlock))

    def state(self, config: int) -> State:
        return replace(state_of(self.head, config), locks=self.locking.in_force)

    def origin(self, config: int) -> State | None:
        """Return the `unrepaired` lens under the terms now in force."""
        return as_it_was(self.state(config), self.unrepaired)

    @property
    def head(self) -> Candidate:
        return self.follower.candidate

    def result(self, data: bytes, config: int, label: str) -> "Result":
        """Draw a changed lens, which needs no lock. A repair keeps every space's number and role."""
        was = self.head
        draft = Draft(replace(was.file, data=data), config, was.terms.limits(config), was.rules)
        envelope, png = prepare(draft, was.envelope.design_name, label, render=True)
        after = Follower(Candidate(convert(envelope, Envelope), draft.file, png, was.terms, was.ancestry))
        return Result(self, draft, envelope, after)

    def require_unmoved(self, design: Design) -> None:
        """Hold what was worked out with no lock against the design as it is now."""
        now = design.head_lens(), Terms.read(design), stored_locks(design)
        if now != (self.follower.lens, self.head.terms, self.locking.on_record):
            raise DvrError(
                "design_changed",
                "The head, a limit, a lock or a target changed while the repair was being worked out, so "
                "nothing was saved or recorded; ask again.",
            )


@dataclass(frozen=True)
class Result:
    """A repaired lens that is drawn and not yet on record. `after` sees findings from it."""

    case: Case
    draft: Draft
    envelope: StoredEnvelope
    after: Follower

    def mended(self) -> list[Raised]:
        """Return the open findings that are under a floor on the head, and in no configuration now."""
        before, design = self.case.follower, self.after.candidate.design_audit
        return [
            each
            for each in self.case.waiting
            if each.finding.direction in ("too_thin", "looks_tight")
            and before.is_broken(each)
            and all(is_sound(each.finding.direction, place, design) for place in before.places(each))
        ]

    def add(self, design: Design, by: str) -> StoredEnvelope:
        """Make it the head, even where the same repair was kept once before."""
        contents, file = self.draft.contents, self.draft.file
        saved = find_same(design, contents, True) or add_candidate(
            design, contents, self.envelope, self.after.candidate.png, self.case.head.ancestry.numbered_as
        )
        design.move_head(saved.seq, by)
        terms.set_corrections(design, self.case.head.terms.corrections_after(file, saved.seq, is_new=True))
        return saved


def case_about(folder: Folder, design_name: str, seq: int, finding_id: object) -> tuple[Case, Raised]:
    """Find a finding of any candidate. `seq` only tells apart two lenses that share an id."""
    seq, name = require_seq(seq), str(finding_id)
    with folder.design(design_name) as design:
        lens = design.candidate(seq).artifact_sha256
        if finding := design.finding(name, lens) if name.isascii() else None:
            return Case.read(design), read_raised(design, [finding])[0]
    raise DvrError(
        "finding_unknown", f"Design {design.name!r} has no finding {name[:40]}; take the id from its review."
    )
