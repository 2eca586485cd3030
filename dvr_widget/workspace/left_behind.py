"""Noticing that a lens was edited from an earlier revision than the head, and so lacks its repairs."""

import re

from dvr_widget.formats.lens_file import LensFile
from dvr_widget.formats.opening import open_lens
from dvr_widget.store.design import Design
from dvr_widget.store.origin import Origin, origins
from dvr_widget.store.schemas import EnvelopeFacts
from dvr_widget.workspace.carrying import reopened
from dvr_widget.workspace.folder import Folder

WARNING = re.compile(
    r"This lens was edited from seq (\d+), and seems to lack the changes that made seq (\d+)"
)


def warn_if_left_behind(design: Design, file: LensFile, origin: Origin | None) -> tuple[str, ...]:
    """Warn of an edit to a file that was behind the head, unless the head seems to have been put in it."""
    was = next((each for each in origins(design) if origin and each.path == origin.path), None)
    if not was or was.sha256 == design.head_lens() or not (seqs := design.seqs_with(was.sha256, 1)):
        return ()
    head = design.head_seq()
    old, kept, new = (_values(each) for each in (*(reopened(design.saved(n)) for n in (seqs[0], head)), file))
    if not kept or len(new & (old - kept)) <= len(new & (kept - old)):
        return ()
    return (
        f"This lens was edited from seq {seqs[0]}, and seems to lack the changes that made seq {head}; "
        f"to keep those, go back to seq {head}, write the head to a file, and edit that.",
    )


def is_left_behind(folder: Folder, design_name: str, origin: Origin) -> bool:
    """Return whether saving a file as it now is would bring that warning."""
    file = open_lens(origin.path, origin.glass)
    with folder.design(design_name) as design:
        return bool(warn_if_left_behind(design, file, origin))


def revisions_left_behind(design: Design, envelope: EnvelopeFacts) -> tuple[int, int] | None:
    """Return the two revisions that the warning names. It is on the first candidate of its revision."""
    first = design.candidate(min(design.seqs_with(envelope.artifact_sha256), default=envelope.seq))
    found = next(filter(None, map(WARNING.match, first.flags)), None)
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
