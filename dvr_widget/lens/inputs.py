"""Opening a lens from whatever the designer hands over."""

import os

from dvr_widget.errors import DvrError
from dvr_widget.lens.catalogues import GlassPaths, Shelf
from dvr_widget.lens.source import LensFile, absolute, read_bytes


def open_lens(source: object, glass: GlassPaths = None) -> LensFile:
    """Take the path of a .zmx file."""
    if not isinstance(source, str | os.PathLike):
        raise DvrError(
            "bad_argument", f"A {type(source).__name__} is not a lens; give the path of a .zmx file."
        )
    path = absolute(source)
    return LensFile(path.name, read_bytes(path), Shelf.gather(glass, path.parent), path)
