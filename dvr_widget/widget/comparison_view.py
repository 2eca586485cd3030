"""Two candidates side by side: what changed, and what that did to the image."""

from collections import defaultdict
from collections.abc import Sequence

from dvr_widget.checks.acceptance import Acceptance, acceptance
from dvr_widget.checks.change import Change
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.image_quality import out_of_focus
from dvr_widget.figure.layout import Outline, outline_lens
from dvr_widget.lens.model import Lens
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.store.schemas import EnvelopeFacts
from dvr_widget.widget.imagery import imagery_of
from dvr_widget.widget.views import Compared
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.comparing import compare_candidates


def comparison_view(shown: Candidate, other: Candidate) -> Compared:
    before, after = sorted((shown, other), key=lambda each: (each.envelope.revision, each.envelope.seq))
    config = shown.envelope.config_evaluated
    # Two revisions of a zoom are laid over each other at one position, and two positions as they are.
    is_at_same = other.envelope.revision != shown.envelope.revision and config <= other.envelope.n_configs
    names = [f"Revision {each.envelope.revision}" for each in (before, after, other)]
    if names[0] == names[1]:
        names = [f"Candidate {each.envelope.seq}" for each in (before, after, other)]
    pair = [each.design_audit[config] for each in (before, after)] if is_at_same else []
    shared = range(1, min(before.envelope.n_configs, after.envelope.n_configs) + 1) if pair else ()
    every = [row for at in shared for row in _of_the_fields(before.design_audit[at], after.design_audit[at])]
    rows, costs = [each for each in every if each.config == config], [each for each in every if each.is_cost]
    cautions = [
        f"{name}: {text[0].lower()}{text[1:]}"
        for name, audit in zip(names, pair, strict=False)
        for text in out_of_focus(audit.beam)
    ]
    unlike = "Their spots and MTF are not compared, since their fields differ or have no rays."
    return Compared(
        seq=shown.envelope.seq,
        other_seq=other.envelope.seq,
        before=names[0],
        after=names[1],
        other=names[2] if is_at_same else _name(other.envelope),
        changes=_rows(compare_candidates(before, after).changes, shown.audit),
        losses=list(map(capital, once_for_all(map(str, sorted(costs, key=lambda each: -each.loss))))),
        cautions=cautions + [unlike] * bool(pair and not rows),
        imagery=imagery_of(rows, pair[0].beam, pair[1].beam) if rows else None,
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


def _of_the_fields(before: Audit, after: Audit) -> list[Acceptance]:
    """Fields are paired by their numbers, so they must be the same ones."""
    then, now = ((each.lens.field_kind, [(f.x, f.y) for f in each.lens.fields]) for each in (before, after))
    return [each for each in acceptance([before], None, [after]) if each.field] if then == now else []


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
