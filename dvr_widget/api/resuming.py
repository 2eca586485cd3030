"""The kernel's side of Resume, which the JupyterLab extension calls for a notebook that was reopened."""

import json
import os
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from dvr_widget.api.facade import Workspace
from dvr_widget.base.errors import DvrError
from dvr_widget.widget.handover import take_over
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.history import designs

# The extension takes an output of this type for itself, and leaves the cell as it was.
_FOR_THE_EXTENSION = "application/vnd.dvr-widget.resume+json"


def resume(quoted: str) -> None:
    """Display the widget, or tell the extension why not, or which folders to choose between."""
    shown: object
    try:
        shown = _open(json.loads(unquote(quoted)))
    except DvrError as error:
        shown = {_FOR_THE_EXTENSION: {"refusal": error.message}}
    display(shown, raw=isinstance(shown, dict))  # type: ignore[no-untyped-call]


def _open(asked: dict[str, object]) -> object:
    workspace, design, reviewer = asked.get("workspace"), asked.get("design"), asked.get("reviewer")
    # The notebook may be someone else's, so it cannot name a reviewer that runs a program or sends a lens.
    if not (
        isinstance(workspace, str) and isinstance(design, str) and reviewer in (None, "screen", "replay")
    ):
        raise DvrError(
            "bad_argument", "What this notebook saved of the review is damaged. Run the cell again."
        )
    # A cell may have changed folder since the kernel started beside its notebook.
    beside = Path(InteractiveShell.instance().starting_dir)
    folders = find_records(workspace, design, beside, is_trusted=asked.get("trusted") is True)
    if len(folders) > 1 and asked.get("chosen") is not True:
        return {_FOR_THE_EXTENSION: {"choices": list(map(str, folders))}}
    widget = Workspace(folders[-1]).show(design, reviewer=reviewer and str(reviewer))
    take_over(widget)
    return widget


def find_records(workspace: str, design: str, beside: Path, *, is_trusted: bool) -> list[Path]:
    """Return the folders that hold the design: a namesake beside the notebook, then the one that was named.

    There are two when a notebook was copied with its record, and only the designer knows which is meant.
    """
    # A Windows path is split at either kind of slash, so it can be read whichever system wrote it.
    named = PureWindowsPath(workspace)
    namesake = beside / named.name if named.anchor else beside.joinpath(*named.parts)
    # Windows signs in to any server that a path names, which someone else's notebook must not bring about.
    is_remote = named.drive.startswith("\\\\")
    is_reached = os.path.isabs(workspace) and (is_trusted or not is_remote)
    places = [namesake, Path(workspace)] if is_reached else [namesake]
    records = [place for place in places if os.path.isdir(place) and Folder.at(place).is_workspace]
    if len(records) > 1 and os.path.samefile(*records):
        records = records[1:]
    if not records:
        raise DvrError(
            "store_unavailable",
            f"The record was not found at {workspace}. Put its folder at {namesake} and resume again, "
            "or run the cell again.",
        )
    if holding := [place for place in records if design in designs(Folder.at(place))]:
        return holding
    raise DvrError(
        "design_unknown",
        f'The record in {records[-1]} has no design named "{design}". Run the cell again to start one.',
    )
