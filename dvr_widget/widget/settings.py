"""Shops, limits, targets and locks as the screen shows them, and limits and targets as they come back."""

from collections.abc import Mapping
from math import inf

from dvr_widget.base.errors import DvrError
from dvr_widget.base.wording import count, mm, numbered
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.image_quality import out_of_focus
from dvr_widget.checks.limits import Limits, Medium
from dvr_widget.checks.shop_advice import advise
from dvr_widget.checks.speed import as_delivered, beam_is_cut, f_number_passed
from dvr_widget.checks.targets import MTF_FREQUENCY, STATED, delivered, written
from dvr_widget.checks.units import F_NUMBER
from dvr_widget.repair.state import State
from dvr_widget.report.words import RevisionOf
from dvr_widget.widget.lens_view import SHOP_LABELS
from dvr_widget.widget.typed import typed_number
from dvr_widget.widget.views import LockList, LockView, Setting, Shops, ShopView, Targets
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.case import state_of
from dvr_widget.workspace.locking import Locks

_MEDIA: tuple[Medium, ...] = ("glass", "air")
_LABELS = {
    "min_glass": "Glass floor",
    "min_glass_edge": "Glass floor at the edge",
    "min_air": "Air floor",
    "min_air_edge": "Air floor at the edge",
    "max_glass": "Glass ceiling",
    "max_air": "Air ceiling",
}
_SIGNS = {"=": "", "<=": ", at most", ">=": ", at least"}


def _setting(name: str, label: str, unit: str, own: float | None, source: str) -> Setting:
    return Setting(
        name=name, label=label, unit=unit, value="" if own is None else f"{own:.12g}", source=source
    )


def shops_view(candidate: Candidate) -> Shops:
    advice, limits = advise(candidate.file.prescription), candidate.audit.clearance.limits
    flagged = count(len({each.surfaces for each in candidate.design_audit.violations}), "place")
    own = f" With your own floors, below, {flagged} would be flagged."
    return Shops(
        shops=[
            ShopView(
                name=each.name,
                label=capital(SHOP_LABELS.get(each.name, each.name)),
                about=each.about if each.fault is None else each.fault,
                n_flagged=each.n_flagged,
                is_in_force=each.limits is not None
                and limits.shop is not None
                and each.limits.shop == limits.shop,
                is_recommended=each.name == advice.recommended,
            )
            for each in advice.shops
        ],
        reason=advice.reason + own * bool(candidate.terms.floors),
        limits=[
            *(_floor(candidate, medium, at_edge) for medium in _MEDIA for at_edge in (False, True)),
            *(_ceiling(candidate, medium) for medium in _MEDIA),
        ],
    )


def _floor(candidate: Candidate, medium: Medium, at_edge: bool) -> Setting:
    limits, name = candidate.audit.clearance.limits, f"min_{medium}{'_edge' * at_edge}"
    floor, own = (limits.edge_floor if at_edge else limits.floor)(medium), candidate.terms.floors.get(name)
    whose = (
        "yours"
        if own is not None
        else "the shop's"
        if name in limits.from_shop
        else "as at the centre"
        if at_edge
        else "the default"
    )
    value = "rims may touch" if at_edge and medium == "air" and floor <= 0 else mm(floor)
    if medium == "glass":
        has_own_edge = at_edge and limits.min_glass_edge is not None
        share = limits.edge_per_diameter if has_own_edge else limits.glass_per_diameter
        value += f", or {100 * share:.3g}% of the diameter if that is more" if share else ""
    windows = ""
    if name == "min_glass" and limits.min_window is not None and limits.min_window < floor:
        windows = f". Flat windows: {mm(limits.min_window)}, the shop's"
    return _setting(name, _LABELS[name], "mm", own, f"In force: {value}, {whose}{windows}")


def _ceiling(candidate: Candidate, medium: Medium) -> Setting:
    clearance, name = candidate.audit.clearance, f"max_{medium}"
    read = sorted(
        {space.ceiling.limit for space in clearance.spaces if space.kind == medium and space.ceiling}
    )
    own = clearance.limits.ceiling(medium)
    source = f"{', '.join(map(mm, read))}, from the merit function" if read else "none"
    said, every = source if own is None else f"{mm(own)}, yours", candidate.design_audit.limits
    if len(every) > 1 and (capped := [c for c, each in every.items() if each.ceiling(medium) is not None]):
        alike = [config for config in every if every[config].ceiling(medium) == own]
        said += (
            f" here. You have set one in {numbered('configuration', capped)} only"
            if own is None
            else ", in every configuration"
            if len(alike) == len(every)
            else f", in {numbered('configuration', alike)} only"
        )
    return _setting(name, _LABELS[name], "mm", own, f"In force: {said}")


def typed_limits(fields: Mapping[str, str], candidate: Candidate, config: int) -> Limits:
    """Lay the edited fields over the limits that are the designer's own in a configuration."""
    terms = candidate.terms
    typed = {
        name: typed_number(fields[name], label, "mm") for name, label in _LABELS.items() if name in fields
    }
    track = max(abs(each.clearance.total_track) for each in candidate.design_audit.audits)
    for name, floor in typed.items():
        if name.startswith("min") and floor and floor > track > 0:
            raise DvrError(
                "bad_limit",
                f"{_LABELS[name]}: {mm(floor)} is longer than the whole lens, which is {mm(track)}; "
                "give it in mm, or write its unit, as in 300 µm.",
            )
    return Limits.of(terms.rules).overridden({**terms.floors, **terms.ceilings.get(config, {}), **typed})


def _unit(quantity: str) -> str:
    unit = STATED[quantity].unit
    return "f/" if unit is F_NUMBER else unit.typed_symbol or unit.symbol


def _delivered(quantity: str, state: State) -> str:
    """A target holds for a whole zoom, so a miss in any configuration is told, and the worst comes first."""
    found = []
    for audit, every in zip(state.audits, state.targets, strict=True):
        targets = [each for each in every if each.quantity == quantity]
        misses = [as_delivered(each, audit)[0] for each in targets]
        passed = f_number_passed(audit) if quantity == "f_number" else None
        now = written(quantity, passed or delivered(quantity, audit.performance, targets))
        miss = max((inf if each is None else each for each in misses), default=-1.0)
        found.append((miss, audit.lens.config, now))
    miss, config, now = max(found, key=lambda each: each[0])
    is_zoom, is_everywhere = len(found) > 1, min(found)[0] == 0
    verdict = "" if miss in (-1, inf) else ", not met" if miss else ", met"
    verdict += " in all" * (is_zoom and is_everywhere and not miss)
    return f"Now {now}{f' in configuration {config}' * is_zoom}{verdict}."


def targets_view(candidate: Candidate) -> Targets:
    state, stated = state_of(candidate, candidate.envelope.config_evaluated), candidate.terms.targets
    settings = []
    for quantity, measure in STATED.items():
        targets = [each for own in state.targets for each in own if each.quantity == quantity]
        own = stated.get(quantity)
        read = ", ".join(dict.fromkeys(written(quantity, each.value) for each in targets))
        whose = f" The merit function asks for {read}." if targets and own is None else ""
        source = (
            "Measured once it has a frequency."
            if quantity == "mtf" and not targets
            else _delivered(quantity, state) + whose
        )
        if quantity == "back_focus":
            last = [f"It is measured from surface {each}." for each in state.audit.lens.faces[-1:]]
            source = " ".join([source, *last, *out_of_focus(state.audit.beam)])
        if quantity == "f_number" and (cut := beam_is_cut(candidate.design_audit.audits)):
            source += f" {cut[0]}"
        elif quantity == "f_number" and has_nominal_f_number(state.audit.lens):
            working = written("working_f_number", state.performance.working_f_number)
            source += f" That is for an object at infinity; its working f-number is {working}."
        label = capital(measure.words) + _SIGNS[measure.sign]
        settings.append(
            _setting(
                quantity,
                label,
                _unit(quantity).replace("f/", ""),
                own and own * measure.unit.typed_scale,
                source,
            )
        )
    unit = "cycles/mm" if state.performance.angular_spot is None else "cycles/mrad"
    return Targets(
        targets=[*settings, _setting(MTF_FREQUENCY, "MTF frequency", unit, stated.get(MTF_FREQUENCY), "")]
    )


def typed_targets(fields: Mapping[str, str], candidate: Candidate) -> dict[str, float]:
    asked = {}
    for name in (name for name in (*STATED, MTF_FREQUENCY) if name in fields):
        is_stated = name in STATED
        what = capital(STATED[name].words) if is_stated else "MTF frequency"
        value = typed_number(fields[name], what, _unit(name) if is_stated else "cycles/mm")
        asked[name] = inf if value is None else value / (STATED[name].unit.typed_scale if is_stated else 1.0)
    stated = {name: value for name, value in (candidate.terms.targets | asked).items() if value != inf}
    track = stated.get(
        "total_track", max(each.clearance.total_track for each in candidate.design_audit.audits)
    )
    if asked.keys() & {"back_focus", "total_track"} and stated.get("back_focus", 0.0) >= track:
        raise DvrError(
            "bad_target",
            f"A back focus of {mm(stated['back_focus'])} does not fit in a total track of {mm(track)}; "
            "ask for less, or allow a longer track.",
        )
    return asked


def locks_view(locks: Locks, revision_of: RevisionOf) -> LockList:
    return LockList(
        locks=[
            LockView(
                name=each.name,
                text=capital(each.text),
                is_found=each.source == "found",
                is_lifted=each.is_lifted,
            )
            for each in locks.locks
        ],
        groups=locks.groups,
        lost=[plain(each, revision_of) for each in locks.lost],
    )
