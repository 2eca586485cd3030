"""What all the repairs that made a lens have cost together. Each was judged only against the one before."""

from typing import NamedTuple

from dvr_widget.repair.costs import costs, table
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.workspace.ancestry import unrepaired
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.case import as_it_was, state_of
from dvr_widget.workspace.folder import Folder


class Losses(NamedTuple):
    """The `costs` come worst first. They are against the designer's own lens, which is revision `since`."""

    since: int
    costs: list[str]


def losses_of(folder: Folder, candidate: Candidate) -> Losses | None:
    with folder.design(candidate.envelope.design_name) as design:
        own = unrepaired(design, candidate.envelope.seq)
    now = state_of(candidate, candidate.envelope.config_evaluated)
    if not own or not (before := as_it_was(now, own)):
        return None
    found = once_for_all(costs(before, now, table(before, None, now)))
    return Losses(own.envelope.revision, found) if found else None
