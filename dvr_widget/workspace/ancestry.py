"""The revisions that led to a candidate."""

from collections.abc import Iterator
from itertools import pairwise

from dvr_widget.store.design import Design
from dvr_widget.store.schemas import EnvelopeFacts, StoredCandidate
from dvr_widget.workspace.repair_labels import is_repaired

_MOST_ANCESTORS = 50


def ancestors(design: Design, envelope: EnvelopeFacts) -> Iterator[EnvelopeFacts]:
    """Yield a candidate of each revision that led to this one, the nearest first."""
    for _ in range(_MOST_ANCESTORS):
        if not (envelope.parent_seq and design.has(envelope.parent_seq)):
            return
        yield (envelope := design.candidate(envelope.parent_seq))


def unrepaired(design: Design, seq: int) -> StoredCandidate | None:
    """If repairs made a candidate, return the designer's own lens that they began from."""
    at: EnvelopeFacts = design.candidate(seq)
    older = ancestors(design, at)
    while is_repaired(at.label) and (parent := next(older, None)):
        at = parent
    return None if at.seq == seq else design.saved(at.seq)


def before_any_repair(design: Design, seq: int) -> StoredCandidate | None:
    """Return the lens that the earliest repair on the way to a candidate began from."""
    line = [own := design.candidate(seq), *ancestors(design, own)]
    begun = [parent.seq for child, parent in pairwise(line) if is_repaired(child.label)]
    return design.saved(begun[-1]) if begun else None
