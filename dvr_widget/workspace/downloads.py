"""The names of downloaded files, and knowing one when it is opened as if it were another design."""

import re

from dvr_widget.base.files import file_stem
from dvr_widget.store.design import Design
from dvr_widget.store.entries import design_names

_REVISION = re.compile(r"(.+)-revision-\d+\b")
# A lens is often named by its maker and its numbers, and half of "f2.8" would be another speed.
_LONGEST = 80


def download_stem(design_name: str) -> str:
    return file_stem(design_name, longest=_LONGEST).rpartition("-")[0]


def downloaded_from(design: Design) -> str | None:
    """Return the other design that this one is named like a download of."""
    named = _REVISION.match(design.name)
    others = (each for each in design_names(design.db) if each != design.name) if named else ()
    return next((each for each in others if named and download_stem(each) == named[1]), None)
