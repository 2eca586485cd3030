"""What a lens has lost since before its repairs. Each of those was judged only against the one before."""

from typing import NamedTuple

from dvr_widget.checks.acceptance import Acceptance, acceptance
from dvr_widget.checks.design import DesignAudit
from dvr_widget.repair.costs import costs, table
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.workspace.ancestry import before_any_repair, unrepaired
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.case import as_it_was, state_of
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower


class Losses(NamedTuple):
    """The `costs` come worst first. They are against the designer's own lens, which is revision `since`."""

    since: int
    costs: list[str]


def of_the_fields(before: DesignAudit, after: DesignAudit) -> list[Acceptance]:
    """Compare two lenses' images, worst loss first. Fields go by their numbers, so they must be the same."""
    rows = []
    for pair in zip(before.audits, after.audits, strict=False):
        then, now = ((each.lens.field_kind, [(f.x, f.y) for f in each.lens.fields]) for each in pair)
        rows += [each for each in acceptance(pair[:1], None, pair[1:]) if each.field] if then == now else []
    return sorted(rows, key=lambda each: -each.loss)


def losses_of(folder: Folder, candidate: Candidate) -> Losses | None:
    """Once the designer has edited a repaired lens, its elements may be others, so only its image counts."""
    with folder.design(candidate.envelope.design_name) as design:
        own, first = (each(design, candidate.envelope.seq) for each in (unrepaired, before_any_repair))
    then = Follower(candidate).audit_of(first) if first != own else None
    if first and then and (rows := of_the_fields(then, candidate.design_audit)):
        found = once_for_all(str(each) for each in rows if each.is_cost)
        return Losses(first.envelope.revision, found) if found else None
    now = state_of(candidate, candidate.envelope.config_evaluated)
    if not own or not (before := as_it_was(now, own)):
        return None
    found = once_for_all(costs(before, now, table(before, None, now)))
    return Losses(own.envelope.revision, found) if found else None
