"""The revisions that led to a candidate."""

from collections.abc import Iterator

from dvr_widget.store.design import Design
from dvr_widget.store.schemas import EnvelopeFacts

_MOST_ANCESTORS = 50


def ancestors(design: Design, envelope: EnvelopeFacts) -> Iterator[EnvelopeFacts]:
    """Yield a candidate of each revision that led to this one, the nearest first."""
    for _ in range(_MOST_ANCESTORS):
        if not (envelope.parent_seq and design.has(envelope.parent_seq)):
            return
        yield (envelope := design.candidate(envelope.parent_seq))
