"""Two candidates side by side: what changed, and what that did to the image."""

from collections import defaultdict
from collections.abc import Sequence

from dvr_widget.base.wording import numbered
from dvr_widget.checks.change import Change
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.image_quality import best_focus, out_of_focus
from dvr_widget.figure.layout import Outline, outline_lens
from dvr_widget.lens.model import Lens
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.store.schemas import EnvelopeFacts
from dvr_widget.widget.imagery import imagery_of
from dvr_widget.widget.views import Compared
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.comparing import compare_candidates
from dvr_widget.workspace.losses import of_the_fields, unlike_fields


def comparison_view(shown: Candidate, other: Candidate) -> Compared:
    before, after = sorted((shown, other), key=lambda each: (each.envelope.revision, each.envelope.seq))
    config = shown.envelope.config_evaluated
    # Two revisions of a zoom are laid over each other at one position, and two positions as they are.
    is_at_same = other.envelope.revision != shown.envelope.revision and config <= other.envelope.n_configs
    names = [f"Revision {each.envelope.revision}" for each in (before, after, other)]
    if names[0] == names[1]:
        names = [f"Candidate {each.envelope.seq}" for each in (before, after, other)]
    pair = [each.design_audit[config] for each in (before, after)] if is_at_same else []
    every = of_the_fields(before.design_audit, after.design_audit) if pair else []
    rows = [each for each in every if each.config == config]
    is_fine = len({each.frequency for each in rows if each.frequency}) > 1
    within = f", in configuration {config}" * (shown.envelope.n_configs > 1)
    # Both are given, or one just short of the warning would seem to be in focus.
    cautions = [
        f"The image surface of {name.lower()}{within}: {text}."
        for name, audit in zip(names, pair, strict=False)
        if any(out_of_focus(each.beam) for each in pair)
        for text in best_focus(audit.beam)
    ]
    if pair and (unlike := unlike_fields(*pair)):
        cautions.append(f"Not compared, since their fields differ: {numbered('field', unlike)}.")
    elif pair and not rows:
        cautions.append("Their spots and MTF are not compared, since they have no rays.")
    return Compared(
        seq=shown.envelope.seq,
        other_seq=other.envelope.seq,
        before=names[0],
        after=names[1],
        other=names[2] if is_at_same else _name(other.envelope),
        changes=_rows(compare_candidates(before, after).changes, shown.audit),
        losses=list(map(capital, once_for_all(str(each) for each in every if each.is_cost))),
        cautions=cautions,
        imagery=imagery_of(rows, pair[0].beam, pair[1].beam, is_fine) if rows else None,
        outlines=_laid_on(
            shown.audit.lens, other.design_audit[config].lens if is_at_same else other.audit.lens
        ),
    )


def _laid_on(shown: Lens, other: Lens) -> list[Outline]:
    """A dummy that was put in front has moved no glass, so the two share their first face."""
    own, its = (
        sum(each.thickness for each in lens.surfaces[1 : next(iter(lens.faces), 1)])
        for lens in (shown, other)
    )
    shift = 0.0 if shown.is_tilted or other.is_tilted else own - its
    return [[(z + shift, height) for z, height in outline] for outline in outline_lens(other)]


def _name(envelope: EnvelopeFacts) -> str:
    config = f", configuration {envelope.config_evaluated}" * (envelope.n_configs > 1)
    return f"Revision {envelope.revision}{config}"


def _rows(changes: Sequence[Change], shown: Audit) -> list[tuple[str, str, str]]:
    """What reads the same in several configurations stands once."""
    configs: dict[tuple[str, str, str], list[int]] = defaultdict(list)
    for each in changes:
        label = each.row[0].removesuffix(f" in configuration {each.config}")
        if label == "f-number" and has_nominal_f_number(shown.lens):
            label += " for an object at infinity"
        configs[label, *each.row[1:]] += [each.config] if each.config else []
    return [
        (capital(plain(label)) + (f", config. {', '.join(map(str, own))}" if own else ""), then, now)
        for (label, then, now), own in configs.items()
    ]
