"""Noticing that a lens was edited from an earlier revision than the head, and so lacks its repairs."""

import re
from itertools import pairwise

from dvr_widget.formats.lens_file import LensFile
from dvr_widget.formats.opening import open_lens
from dvr_widget.store.design import Design
from dvr_widget.store.origin import Origin, origins
from dvr_widget.store.schemas import EnvelopeFacts
from dvr_widget.workspace.ancestry import ancestors
from dvr_widget.workspace.carrying import reopened
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.repair_labels import is_repaired

WARNING = re.compile(
    r"This lens was edited from seq (\d+), and seems to lack the changes that made seq (\d+)"
)
_MOST_COMPARED = 8


def warn_if_left_behind(design: Design, file: LensFile, origin: Origin | None) -> tuple[str, ...]:
    """Warn of a file that is more like a lens from before the head than like the head."""
    if not origin or not design.head_lens() or not (seqs := _may_come_from(design, origin)):
        return ()
    head, new = design.head_seq(), _values(file)
    kept, *older = (_values(reopened(design.saved(each))) for each in (head, *seqs))
    seq, old = max(zip(seqs, older, strict=True), key=lambda each: len(new & each[1]))
    if not kept or len(new & (old - kept)) <= len(new & (kept - old)):
        return ()
    return (
        f"This lens was edited from seq {seq}, and seems to lack the changes that made seq {head}; "
        f"to keep those, go back to seq {head}, write the head to a file, and edit that.",
    )


def _may_come_from(design: Design, origin: Origin) -> list[int]:
    """A file may come from what it last held, or from a copy made before any of the head's repairs."""
    held = [each.sha256 for each in origins(design) if each.path == origin.path]
    seqs = [seq for lens in held if lens != design.head_lens() for seq in design.seqs_with(lens, 1)]
    head = design.candidate(design.head_seq())
    unrepaired = [
        parent.seq
        for child, parent in pairwise([head, *ancestors(design, head)])
        if is_repaired(_first(design, child).label)
    ]
    return list(dict.fromkeys([*seqs, *unrepaired[:_MOST_COMPARED], *unrepaired[-1:]]))


def _first(design: Design, envelope: EnvelopeFacts) -> EnvelopeFacts:
    return design.candidate(min(design.seqs_with(envelope.artifact_sha256), default=envelope.seq))


def is_left_behind(folder: Folder, design_name: str, origin: Origin) -> bool:
    """Return whether saving a file as it now is would bring that warning."""
    file = open_lens(origin.path, origin.glass)
    with folder.design(design_name) as design:
        return bool(warn_if_left_behind(design, file, origin))


def revisions_left_behind(design: Design, envelope: EnvelopeFacts) -> tuple[int, int] | None:
    """Return the two revisions that the warning names. It is on the first candidate of its revision."""
    found = next(filter(None, map(WARNING.match, _first(design, envelope).flags)), None)
    if not found:
        return None
    edited_from, lacking = (design.candidate(int(seq)).revision for seq in found.groups())
    return edited_from, lacking


def _values(file: LensFile | None) -> set[str]:
    """Return a lens's thicknesses and curvatures, rounded as another program might round them."""
    surfaces = file.lens().surfaces if file else ()
    return {
        f"{value:.6g}" for s in surfaces for value in (s.thickness, s.revolved.curvature if s.revolved else 0)
    }
