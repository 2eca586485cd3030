"""Which findings share a row of the table, and in what order the rows come."""

from dataclasses import dataclass, field

from dvr_widget.checks.zoom import is_fixed
from dvr_widget.findings.ordering import weight
from dvr_widget.findings.routing import Route
from dvr_widget.report.letters import when_raised
from dvr_widget.store.schemas import StoredFinding
from dvr_widget.workspace.conversion import convert
from dvr_widget.workspace.overview import Overview


@dataclass
class Group:
    """`route` is that of the first of its `findings`, on the lens on show.

    Groups with one `matter` are about the same thing. `referred_before` are the earlier referrals of it.
    """

    route: Route
    matter: object
    findings: list[StoredFinding] = field(default_factory=list)
    referred_before: list[str] = field(default_factory=list)

    @property
    def by_age(self) -> list[StoredFinding]:
        return sorted(self.findings, key=when_raised)


def has_a_place(name: str, overview: Overview) -> bool:
    """Another revision's numbers may be other surfaces on this picture."""
    update = overview.here.get(name)
    return name in overview.siblings or bool(update and update.route)


def groups_of(overview: Overview) -> list[Group]:
    """Lapsed answers come first, and then this revision's findings, in the order of how much they matter."""

    def order(pair: tuple[StoredFinding, Route]) -> tuple[bool, bool, object]:
        name = pair[0].finding_id
        return name not in overview.lapses, name not in overview.siblings, weight(pair[1])

    groups: list[Group] = []
    by_likeness: dict[object, Group] = {}
    shown = [(each, convert(overview.updated(each), Route)) for each in overview.findings]
    for finding, now in sorted(shown, key=order):
        answer, matter = overview.answers.get(finding.finding_id), _matter(finding, now, overview)
        # What was raised on several pictures of one place is one row, while it has one answer.
        likeness = matter, now.status, answer and (answer.judged_at, answer.reason)
        group = by_likeness.get(likeness)
        if group is None or any(each.seq == finding.seq for each in group.findings):
            groups.append(group := Group(now, matter))
            by_likeness[likeness] = group
        group.findings.append(finding)
    return _not_raised_again(groups, overview)


def _matter(finding: StoredFinding, now: Route, overview: Overview) -> object:
    name = finding.finding_id
    if not has_a_place(name, overview):
        return name
    # A gap that moves is another gap in each configuration. Notes on the whole lens may be about anything.
    position = is_fixed(overview.candidate.design_audit, now.surfaces) or overview.configs[name]
    return finding.source, finding.direction, (now.stamps, position) if now.stamps else now.note


def _not_raised_again(groups: list[Group], overview: Overview) -> list[Group]:
    """An answered finding gives its row to a later one of its kind, which shows it as an earlier decision."""
    latest = {each.matter: each for each in sorted(groups, key=lambda each: when_raised(each.by_age[-1]))}
    kept = []
    for group in groups:
        last, later = group.by_age[-1], latest[group.matter]
        if not _gives_way(last, later.by_age[-1], overview):
            kept.append(group)
        elif overview.answers[last.finding_id].disposition == "referred":
            later.referred_before += [each.finding_id for each in group.findings]
    return kept


def _gives_way(earlier: StoredFinding, later: StoredFinding, overview: Overview) -> bool:
    was, now = (overview.answers.get(each.finding_id) for each in (earlier, later))
    is_only_own = earlier.finding_id in overview.siblings and later.finding_id not in overview.siblings
    # Two findings of one picture are two findings, however alike they are.
    if not was or earlier.seq == later.seq or is_only_own:
        return False
    # A referral or a waiver that still stands keeps its row if the later answer is of another kind.
    stands = was.disposition == "referred" or (was.waivers and earlier.finding_id not in overview.lapses)
    return (
        not now or not stands or (was.disposition, bool(was.waivers)) == (now.disposition, bool(now.waivers))
    )
