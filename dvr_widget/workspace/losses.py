"""What a lens has lost since before its repairs. Each of those was judged only against the one before."""

from typing import NamedTuple

from dvr_widget.checks.acceptance import Acceptance, acceptance, in_finer_detail
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.design import DesignAudit
from dvr_widget.repair.costs import table, target_costs
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.workspace.ancestry import before_any_repair, unrepaired
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.case import as_it_was, state_of
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower


class Losses(NamedTuple):
    """The `costs` come worst first. They are against the designer's own lens, which is revision `since`.

    `unlike` are the fields that could not be compared.
    """

    since: int
    costs: list[str]
    unlike: list[int]


def unlike_fields(before: Audit, after: Audit) -> list[int]:
    """Return the numbers of the later lens's fields that the earlier one does not have under them."""
    then, now = ([(each.lens.field_kind, f.x, f.y) for f in each.lens.fields] for each in (before, after))
    # The axis is the axis, whether fields are angles or heights.
    return [
        at + 1
        for at, field in enumerate(now)
        if at >= len(then) or (field != then[at] and any((*field[1:], *then[at][1:])))
    ]


def of_the_fields(before: DesignAudit, after: DesignAudit) -> list[Acceptance]:
    """Compare the fields that two lenses share, worst loss first."""
    rows = []
    for then, now in zip(before.audits, after.audits, strict=False):
        shared = set(range(1, len(now.lens.fields) + 1)) - set(unlike_fields(then, now))
        own = acceptance([then], None, [now])
        rows += [each for each in (*own, *in_finer_detail(then, now, own)) if each.field in shared]
    return sorted(rows, key=lambda each: -each.loss)


def losses_of(folder: Folder, candidate: Candidate) -> Losses | None:
    """Once the designer has edited a repaired lens, its elements may be others, so only its image counts."""
    with folder.design(candidate.envelope.design_name) as design:
        own, first = (each(design, candidate.envelope.seq) for each in (unrepaired, before_any_repair))
    now = state_of(candidate, candidate.envelope.config_evaluated)
    if first and first != own and (then := Follower(candidate).audit_of(first)):
        found = [str(each) for each in of_the_fields(then, now.design) if each.is_cost]
        return Losses(
            first.envelope.revision, once_for_all(found), unlike_fields(then.audits[0], now.design.audits[0])
        )
    if not own or not (before := as_it_was(now, own)):
        return None
    rows = table(before, None, now)
    finer = (
        row for pair in zip(before.audits, now.audits, strict=True) for row in in_finer_detail(*pair, rows)
    )
    worst = sorted((each for each in (*rows, *finer) if each.is_cost), key=lambda each: -each.loss)
    return Losses(own.envelope.revision, once_for_all([*target_costs(before, now), *map(str, worst)]), [])
