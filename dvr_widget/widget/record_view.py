"""The state of the whole design as the screen shows it, and its history."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from dvr_widget.base.wording import count, numbered, span
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.image_quality import has_no_focus, out_of_focus
from dvr_widget.checks.iris import iris_in_glass
from dvr_widget.checks.shoulders import overlaps
from dvr_widget.repair.reasons import first_of
from dvr_widget.report import summaries, words
from dvr_widget.review.rates import describe_rate
from dvr_widget.store.schemas import EnvelopeFacts, HeldWaiver, Review
from dvr_widget.widget.views import (
    CandidateView,
    History,
    Leaves,
    PromotionView,
    RecordView,
    ReviewView,
    Row,
)
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.history import latest_candidates
from dvr_widget.workspace.left_behind import WARNING
from dvr_widget.workspace.losses import Losses
from dvr_widget.workspace.overview import Overview
from dvr_widget.workspace.promoting import Left
from dvr_widget.workspace.repair_labels import is_repaired, lever_in
from dvr_widget.workspace.waiving import lifted_floors


def record_view(overview: Overview, version: object, rows: Sequence[Row]) -> RecordView:
    best, audit = overview.promotion, overview.candidate.audit
    brief: dict[str, object] = {"waivers": [], "referred_finding_ids": []}
    # What was closed as repaired or outdated does not stand for a place that is under its floor again.
    closed = {name for name, each in overview.answers.items() if each.disposition in ("acted", "superseded")}
    spent = closed - overview.siblings | set(overview.lapses)
    standing = (each for each in overview.findings if each.finding_id not in spent)
    limits, updated = audit.clearance.limits, map(overview.updated, standing)
    raised: set[tuple[int, ...]] = {
        space.surfaces for each in updated if each.status == "CONFIRMED" for space in each.evidence.spaces
    }
    raised |= lifted_floors(overview.waivers)
    is_on_show = overview.promoted_revision == overview.envelope.revision
    return RecordView(
        version=f"{overview.envelope.seq} {version}",
        intent=overview.intent or "",
        asks_for_shop=len(limits.defaults) == 2 and not overview.reviews and not overview.findings,
        review=_review(overview.reviews[-1]) if overview.reviews else None,
        head_seq=overview.head.seq,
        head_revision=overview.head.revision,
        n_revisions=overview.n_revisions,
        n_open=overview.n_open,
        unraised=[each.surfaces for each in audit.clearance.violations if each.surfaces not in raised],
        repeatable=overview.repeatable,
        locked=overview.locked,
        waivers=_waivers(overview.waivers, overview.revision_of),
        promotion=None
        if best is None
        else PromotionView(
            seq=best.seq,
            revision=overview.promoted_revision or 0,
            lines=list(map(plain, summaries.promotion(best.model_copy(update=brief))[1:]))
            + _still_referred(best.referred_finding_ids, rows, is_on_show)
            + (_amiss(overview, rows) if is_on_show else [])
            + _waivers(best.waivers, overview.revision_of),
            path=best.zmx_path,
        ),
        cautions=[
            *_split_from(overview.downloaded_from),
            *_left_behind(overview),
            *iris_in_glass(overview.candidate.design_audit.audits),
            *_glaring(audit),
            *(_unseen(overview.candidate, raised) if rows else ()),
            *(plain(each, overview.revision_of) for each in overview.cautions),
        ],
    )


def _still_referred(ids: list[str], rows: Sequence[Row], is_on_show: bool = True) -> list[str]:
    """What was raised on several pictures or revisions of one place is one finding to the designer."""
    row_of = {name: row for row in rows for name in (*row.ids, *row.referred_before)}
    own = {row_of[name].id: row_of[name] for name in ids if name in row_of}
    named = [row.letter + " (mended since)" * (is_on_show and row.tone == "good") for row in own.values()]
    if unlisted := sum(name not in row_of for name in ids):
        named.append(f"{count(unlisted, 'finding')} of other revisions")
    return [f"Still referred to someone else: {', '.join(sorted(named))}."] if named else []


def leaves_view(left: Left, losses: Losses | None, overview: Overview, rows: Sequence[Row]) -> Leaves:
    checked, revision_of = left.checked, overview.revision_of
    under: dict[tuple[int, int], list[tuple[float, int, str]]] = defaultdict(list)
    for each, text in zip(checked.violations, checked.descriptions, strict=True):
        under[each.surfaces].append((each.value - each.floor, each.config, capital(plain(text, revision_of))))
    said = [
        *summaries.unreviewed(left.unreviewed, left.n_configs),
        *summaries.promotion_leaves(checked, [left.n_configs]),
        *summaries.not_compared(losses),
        *_still_referred(left.referred, rows),
    ]
    return Leaves(
        under=[_at_worst(own, left.n_configs) for own in under.values()],
        lines=[
            *_amiss(overview, rows),
            *map(plain, said),
            *_waivers(checked.waivers, revision_of),
        ],
        lost_since=losses and losses.since,
        losses=[capital(plain(each)) for each in (losses.costs if losses else ())],
    )


def _amiss(overview: Overview, rows: Sequence[Row]) -> list[str]:
    """Name what the gate lets through on the lens on show: lapsed answers, and what breaks no limit."""
    lapsed = [
        f"{lapse}: {row.letter}, {row.where.lower()} ({row.seen.lower()})."
        for row in rows
        if (lapse := next(filter(None, map(overview.lapses.get, row.ids)), None))
    ]
    return [*lapsed, *summaries.misfits(overview.candidate.design_audit.audits)]


def _at_worst(found: list[tuple[float, int, str]], n_configs: int) -> str:
    """Give one line for a place, from its shortfall and its words in each configuration."""
    _, config, text = min(found)
    if len(found) == n_configs and len({each[2] for each in found}) == 1:
        return text
    others = [each[1] for each in found if each[1] != config]
    also = f", and under it in {numbered('configuration', others)} too" if others else ""
    return f"{text} in configuration {config}{also}"


def _glaring(audit: Audit) -> list[str]:
    """A slight defocus is common, so it is left to the notes, to Promote and to the report."""
    return [*overlaps([audit]).values(), *(out_of_focus(audit.beam) if has_no_focus(audit.beam) else ())]


def _unseen(candidate: Candidate, raised: Collection[tuple[int, ...]]) -> list[str]:
    """A place that is under its floor only in another configuration has no pin on this picture."""
    here = {each.surfaces for each in candidate.audit.clearance.violations}
    found = {
        each.surfaces: f"{each.kind} {span(each.surfaces)} in configuration {each.config}"
        for each in sorted(candidate.design_audit.violations, key=lambda each: each.floor - each.value)
        if each.surfaces not in here and each.surfaces not in raised
    }
    return [f"Under a floor, with no open finding: {first_of([*found.values()])}."] if found else []


def _split_from(other: str | None) -> list[str]:
    if not other:
        return []
    return [
        f"This file has started a design of its own, with none of the limits or answers of “{other}”. "
        "To carry on with that one, save this file over the lens file that it was opened from."
    ]


def _left_behind(overview: Overview) -> list[str]:
    if not overview.left_behind:
        return []
    edited_from, lacking = overview.left_behind
    return [
        f"This lens was edited from revision {edited_from}, and seems to lack the changes of revision "
        f"{lacking}. To keep those, work on from revision {lacking}, and download it over your lens file."
    ]


def _waivers(waivers: Iterable[HeldWaiver], revision_of: words.RevisionOf) -> list[str]:
    said = (
        plain(summaries.waiver(each.model_copy(update={"reason": ""})), revision_of) + each.reason
        for each in waivers
    )
    return list(dict.fromkeys(said))


def _review(review: Review) -> ReviewView:
    title = summaries.STOPS[review.stop][0]
    if review.stop == "STOP_CLEAN":
        title = "The eye found nothing" if review.source == "vision" else "The screen found nothing"
    return ReviewView(
        title=title,
        reason=plain(review.reason),
        by=f"{review.model or review.reviewer}, {words.when(review.reviewed_at)}",
        rate=describe_rate(review.prompt_sha256) if review.source == "vision" else None,
        has_findings=bool(review.finding_ids),
    )


def _source(envelope: EnvelopeFacts) -> str:
    if lever := lever_in(envelope.label):
        return f"Repaired with {plain(lever)}"
    if is_repaired(envelope.label):
        return "Steered"
    return envelope.source_name if envelope.label == "candidate" else envelope.label


def history_view(folder: Folder, design_name: str, most: int, revision_of: words.RevisionOf) -> History:
    listed = latest_candidates(folder, design_name, most + 1)
    return History(
        candidates=[
            CandidateView(
                seq=each.envelope.seq,
                revision=each.envelope.revision,
                config=each.envelope.config_evaluated,
                descent=", ".join(
                    [_source(each.envelope)]
                    + [f"after revision {each.parent_revision}"] * bool(each.parent_revision)
                    + [
                        plain(f"but seems to lack the changes of seq {found[2]}", revision_of)
                        for found in map(WARNING.match, each.envelope.flags)
                        if found
                    ]
                ),
                about=", ".join(
                    [f"Candidate {each.envelope.seq}"]
                    + [f"configuration {each.envelope.config_evaluated}"] * (each.envelope.n_configs > 1)
                    + [
                        count(n, "space") + " under a floor"
                        for n in [each.envelope.clearance_summary.n_violations]
                        if n
                    ]
                    + ["no picture"] * (not each.envelope.png_ok)
                ),
                when=words.when(each.envelope.saved_at),
                n_open=each.n_open,
                is_promoted=each.is_promoted,
            )
            for each in listed[:most]
        ],
        has_more=len(listed) > most,
    )
