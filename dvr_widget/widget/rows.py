"""The findings as the screen shows them. Rows and answers are apart, so that a judgment resends little."""

import re

from dvr_widget.base.wording import mm
from dvr_widget.checks.limits import ROUNDING
from dvr_widget.checks.shop import Shop
from dvr_widget.checks.zoom import is_fixed
from dvr_widget.findings.classes import CLASSES
from dvr_widget.findings.routing import Route
from dvr_widget.report import summaries, words
from dvr_widget.report.letters import letters_of, when_raised
from dvr_widget.store.schemas import JudgmentFacts
from dvr_widget.widget.gauges import centre_gauge, gauges_of, sensitivity_bars, travel_bars
from dvr_widget.widget.grouping import Group, groups_of, has_a_place
from dvr_widget.widget.lens_view import pinch_height
from dvr_widget.widget.lever_view import lever_view, why_no_trial
from dvr_widget.widget.views import Answer, Gauge, Precedent, Row, Tone
from dvr_widget.widget.wording import plain
from dvr_widget.workspace import overview as overviews
from dvr_widget.workspace.overview import Overview

_SOURCES = {"vision": "Vision review", "screen": "Geometry screen", "designer": "Designer"}
# These are short enough for a cell, beside a place that names the medium.
_SEEN = {
    "looks_tight": "Looks tight", "looks_generous": "Looks generous", "not_the_expected_form": "Wrong form",
    "wrong_kind_element": "Wrong kind", "wrong_sign_suspected": "Wrong sign",
}  # fmt: skip
# Where no limit settles a finding, its second opinion says more than its status does.
_ROUTES: dict[tuple[str, str | None], str] = {
    (status, opinion): words
    for status in ("UNCONFIRMED", "NO_ORACLE", "SUGGESTION")
    for opinion, words in (("supports", "No limit; rare"), ("does_not_support", "No limit; usual"))
} | {
    ("CONFIRMED", "does_not_support"): "Confirmed; usual",
    ("SYSTEM", "supports"): "Against intent",
}
# A pin for a matter of form points here, where a face's curve shows best.
_USUAL_HEIGHT = 0.8


def rows_view(overview: Overview) -> list[Row]:
    groups = groups_of(overview)
    oldest = sorted((group.by_age[0] for group in groups), key=when_raised)
    raised = (overview.raised[each.finding_id] for each in oldest)
    in_turn = letters_of(raised, overview.firsts, overview.followers[0])
    letters = dict(zip(map(id, oldest), in_turn, strict=True))
    no_trial = why_no_trial(overview.followers[-1].candidate) if groups else None
    return [_row(letters[id(group.by_age[0])], group, overview, no_trial) for group in groups]


def _row(letter: str, group: Group, overview: Overview, no_trial: str | None) -> Row:
    # The oldest gives the row its id and letter, so that a draft stays with it when it is raised again.
    finding, now, ids = group.findings[0], group.route, [each.finding_id for each in group.by_age]
    name, candidate, kind = finding.finding_id, overview.candidate, CLASSES[finding.direction]
    here, is_sibling = overview.here.get(name), name in overview.siblings
    update = here or overview.updates.get(name)
    is_placed = has_a_place(name, overview)
    space = next((each for each in now.evidence.spaces if each.kind == kind.medium), None)
    pinch = space.pinch if space and kind.wants_more else None
    is_mended = bool(here and here.fate in ("mended", "gone"))
    is_moving = (
        is_placed and overview.envelope.n_configs > 1 and not is_fixed(candidate.design_audit, now.surfaces)
    )
    raised_for = [each.name for each in finding.evidence.tests if each.alarm][:1]
    status, gauges = words.STATUS_NAMES[now.status], gauges_of(now.evidence, candidate, raised_for)
    undone = overview.lapses.get(name)
    is_mended = is_mended and not undone
    answer = overview.answers.get(name)
    is_worse = bool(here and here.fate == "worse" and answer and answer.disposition == "declined")
    # An intent that was corrected leaves nothing for a lever to do.
    is_met = finding.source == "screen" and now.where == "system" and now.second_opinion == "does_not_support"
    if is_mended and update:
        status = "Mended since" if update.fate == "mended" else "Gone since"
    elif is_met:
        status = "Now as intended"
    elif undone:
        status = undone
    elif is_worse:
        status = "Worse since"
    elif is_placed and (now.status != "CONFIRMED" or _is_past_a_rule(now)):
        status = _route(now, status)
    elif not is_placed:
        status = f"{status} on revision {overview.revisions[name]}"
    return Row(
        id=ids[0],
        ids=ids,
        letter=letter,
        where=words.place(now).replace("The whole", "Whole"),
        seen=_SEEN.get(kind.name, kind.title),
        by=_SOURCES[finding.source],
        note=finding.note,
        has_unchecked_number=finding.quarantined and finding.source != "designer",
        surfaces=(space.surfaces if space and len(now.stamps) == 1 else now.surfaces) if is_placed else (),
        height=pinch_height(space) if space and pinch else _USUAL_HEIGHT,
        config=overview.configs[name] if is_moving and now.surfaces else None,
        revision=overview.revisions[name],
        is_earlier=not is_sibling and overview.is_at_head,
        kin=f"{finding.direction} {status} {now.second_opinion} {is_sibling}",
        can_be_waived=(is_placed or now.where == "system") and now.status != "DROPPED" and not is_mended,
        status=status,
        route=status if is_mended or is_met or is_worse or undone or not is_placed else _route(now, status),
        verdict="" if is_mended and gauges else _verdict(now, gauges),
        meaning=summaries.STATUSES[now.status],
        tone="good" if is_mended else "bad" if undone else _tone(now),
        opinion=summaries.OPINIONS[now.second_opinion],
        summary=plain(now.summary),
        since=_since(update.said, name, overview) if update and update.said else None,
        gauges=gauges or centre_gauge(space, candidate),
        lines=list(map(plain, now.evidence.lines)),
        sensitivity=sensitivity_bars(now.evidence),
        travel=travel_bars(space, kind.wants_more, candidate) if is_placed else [],
        floor=pinch.floor if pinch else None,
        measurement=finding.evidence.answer and (now.evidence.answer or finding.evidence.answer),
        advice=now.evidence.advice,
        levers=[]
        if is_mended or is_met
        else [lever_view(each, no_trial) for each in overview.levers(finding)],
        precedents=[_precedent(each, now, overview) for each in overview.precedents.get(name, ())],
        referred_before=group.referred_before,
        referred_on=max(
            (overview.revision_of(overview.answers[each].seq) or 0 for each in group.referred_before),
            default=None,
        ),
    )


def answers_view(overview: Overview) -> dict[str, Answer]:
    answers = {name: answer_view(judgment, overview) for name, judgment in overview.answers.items()}
    for name, judgment in () if overview.is_at_head else overview.answers.items():
        judged = overview.raised[name].judged
        is_later = judged and judged.envelope.revision > overview.envelope.revision
        # The lens on show does not have a change that was made after it.
        if judgment.disposition == "acted" and is_later:
            answers[name] = answers[name].model_copy(update={"decision": "Acted later"})
    for name in overview.lapses:
        was = answers[name].decision.lower().replace("acted", "acted on")
        answers[name] = answers[name].model_copy(update={"decision": f"Was {was}", "has_lapsed": True})
    return answers


def _is_past_a_rule(route: Route) -> bool:
    is_of_a_rule = any(each.supports and each.name in Shop.model_fields for each in route.evidence.tests)
    return is_of_a_rule and route.status != "CONFIRMED"


def _route(route: Route, status: str) -> str:
    usual = _ROUTES.get((route.status, route.second_opinion), status)
    if route.evidence.spaces and route.evidence.spaces[0].verdict == "meets_floor":
        usual = usual.replace("No limit;", "Floor met;") if CLASSES[route.direction].wants_more else usual
    return "Past shop's rule" if _is_past_a_rule(route) else usual


def _since(said: str, name: str, overview: Overview) -> str:
    """The record speaks of candidates, and the screen of revisions."""
    where = "the revision in work" if overview.is_at_head or name not in overview.here else "this revision"
    said = re.sub(r"^(\w+(?: measured| the same)?) on seq \d+", r"\1 since", said)
    said = re.sub(r" of seq \d+ (.*) seq \d+", rf" \1 {where}", said)
    lead = "" if name in overview.siblings else f"Raised on revision {overview.revisions[name]}. "
    return plain(lead + said, overview.revision_of)


def _verdict(route: Route, gauges: list[Gauge]) -> str:
    """Say in a line what the headline's number is held against, and what the tests make of it."""
    if not gauges or route.status in ("UNMEASURED", "DROPPED"):
        return plain(route.summary)
    first, opinion = gauges[0].reading, summaries.OPINIONS[route.second_opinion]
    if route.status == "CONFIRMED":
        floor = (
            f"The floor is {mm(first.low)}." if (first.low or 0.0) > 0 else "Faces may touch, but not cross."
        )
        usual = " It is a default, and this is ordinary in published lenses."
        return floor + _also_under(route) + usual * (route.second_opinion == "does_not_support")
    if route.where == "system":
        return f"{opinion}. {first.text}"
    # What other lenses have must not be taken for the designer's own limit.
    whose = "most lenses have" if first.n_compared and first.name not in Shop.model_fields else "expected"
    return f"{opinion}: {whose} {first.expected}."


def _also_under(route: Route) -> str:
    """The headline has the worse of the centre and the edge, but the other may break its floor too."""
    space = route.evidence.spaces[0]
    where = space.pinch and space.pinch.where
    parts = {"centre": (space.center, space.floor), "edge": (space.edge, space.edge_floor)}
    return "".join(
        f" The {name} is under its floor too: {mm(value, floor)}, against {mm(floor)}."
        for name, (value, floor) in parts.items()
        if name != where and value is not None and floor is not None and value < floor - ROUNDING
    )


def _tone(route: Route) -> Tone:
    if route.status == "CONFIRMED":
        return "warn" if route.second_opinion == "does_not_support" else "bad"
    is_doubtful = route.second_opinion == "does_not_support" or route.status in ("CONTRADICTED", "DROPPED")
    return "quiet" if is_doubtful else "warn"


def _precedent(precedent: overviews.Precedent, now: Route, overview: Overview) -> Precedent:
    # A finding may be judged revisions after it was raised, and on other numbers.
    judged = precedent.judgment.evidence.get(precedent.finding.finding_id, precedent.finding.evidence)
    then, since = (each.answer or next(iter(each.lines), "Not measured.") for each in (judged, now.evidence))
    was, caution = precedent.candidate, None
    if precedent.is_waived:
        caution = "That waiver still holds, since the place is no worse."
    elif precedent.judgment.waivers and precedent.finding.direction == now.direction:
        caution = "That waiver no longer holds."
    elif was.config_evaluated != overview.envelope.config_evaluated:
        caution = f"That was configuration {was.config_evaluated}."
    return Precedent(
        **dict(answer_view(precedent.judgment, overview)),
        id=precedent.finding.finding_id,
        seen=summaries.title(precedent.finding),
        is_alike=precedent.finding.direction == now.direction,
        revision=overview.revision_of(precedent.judgment.seq) or was.revision,
        then=then,
        now=since,
        caution=caution,
    )


def answer_view(judgment: JudgmentFacts, overview: Overview) -> Answer:
    decision = "accepted" if judgment.waivers else summaries.decision(judgment)
    # The start of a repeated decision's reason is ours.
    lead, colon, own = judgment.reason.partition(": ") if judgment.repeats else ("", "", judgment.reason)
    return Answer(
        decision=decision.replace("superseded", "moved on").capitalize(),
        reason=plain(lead, overview.revision_of) + colon + own,
        by=f"{judgment.judge}, {words.when(judgment.judged_at)}",
    )
