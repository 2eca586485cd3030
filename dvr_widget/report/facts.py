"""The leading lens's numbers, what it is held to, and what it still lacks, over all its configurations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isinf

from dvr_widget.base.wording import count, mm, numbered, span
from dvr_widget.checks import units
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.image_quality import has_no_focus
from dvr_widget.checks.limits import Limits, Medium
from dvr_widget.checks.spaces import PINCH_WORDS, Space
from dvr_widget.checks.speed import as_delivered, f_number_passed
from dvr_widget.checks.targets import written
from dvr_widget.findings.evidence import space_name
from dvr_widget.repair.state import State
from dvr_widget.report.summaries import image_in_glass, lost_to_repairs, misfits, unreviewed
from dvr_widget.store.schemas import HeldWaiver
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.losses import Losses
from dvr_widget.workspace.waiving import lifted_floors

Row = tuple[str, ...]

_FIELDS = {"angle": ("Half field", units.DEGREES), "object_height": ("Object height", units.LENGTH)}
_SOURCES = {"default": "a default, not yet chosen", "shop": "the shop", "designer": "the designer"}
_SIGNS = {"<=": "at most", ">=": "at least", "=": "of"}
_MOST_NAMED = 5


@dataclass(frozen=True)
class Facts:
    """`unreviewed` are the configurations of this revision that no review has covered."""

    candidate: Candidate
    waivers: Sequence[HeldWaiver]
    unreviewed: Sequence[int]
    losses: Losses | None

    @property
    def _audits(self) -> list[Audit]:
        return self.candidate.design_audit.audits

    @cached_property
    def numbers(self) -> list[Row]:
        """The headings, and a row for each configuration. A column that none has a value for is left out."""
        columns: dict[str, list[str | None]] = defaultdict(lambda: [None] * len(self._audits))
        for at, audit in enumerate(self._audits):
            first, real = audit.clearance.first_order, audit.performance
            is_nominal = has_nominal_f_number(audit.lens)
            is_blurred = has_no_focus(audit.beam)
            for name, unit, value in (
                ("Focal length", units.LENGTH, first.efl),
                ("Aperture", units.F_NUMBER, None if is_nominal else first.f_number),
                ("Cut by apertures to", units.F_NUMBER, f_number_passed(audit)),
                ("Working aperture", units.F_NUMBER, real.working_f_number if is_nominal else None),
                (*_FIELDS.get(first.field_kind, ("Image height", units.LENGTH)), first.field),
                ("Magnification", units.RATIO, first.magnification),
                ("Total track", units.LENGTH, first.total_track),
                ("Back focus", units.LENGTH, first.back_focus),
                ("Worst RMS spot", units.BLUR, None if is_blurred else real.rms_spot),
                ("Worst RMS angle", units.ANGULAR_BLUR, real.angular_spot),
                ("Distortion, unsigned", units.PERCENT, real.distortion),
            ):  # fmt: skip
                columns[name][at] = None if value is None else unit.written(value)
        kept = {
            name: [cell or "\N{EN DASH}" for cell in cells] for name, cells in columns.items() if any(cells)
        }
        if len(self._audits) > 1:
            kept = {"Config.": [str(each.lens.config) for each in self._audits]} | kept
        return [tuple(kept), *zip(*kept.values(), strict=True)]

    @property
    def chief_numbers(self) -> list[Row]:
        """The same for the pictured configuration and the two ends of a zoom, which page one has room for."""
        if len(self._audits) <= 3:
            return self.numbers
        # Close focus changes the focal length too, but a zoom is known by its range at infinity.
        far = [each for each in self._audits if isinf(each.lens.surfaces[0].thickness)]
        by_focus = sorted(far if far[1:] else self._audits, key=lambda each: abs(each.clearance.efl or 0.0))
        chief = {each.lens.config for each in (by_focus[0], by_focus[-1], self.candidate.audit)}
        return [self.numbers[row] for row in (0, *sorted(chief))]

    @property
    def floors(self) -> list[Row]:
        limits = self.candidate.audit.clearance.limits
        return [
            _floor(limits, medium, at_edge) for medium in ("glass", "air") for at_edge in (False, True)
        ] + ([("A flat window", mm(limits.min_window), _SOURCES["shop"])] if limits.min_window else [])

    @property
    def ceilings(self) -> list[str]:
        found = defaultdict(set)
        for config, space in self._spaces:
            if ceiling := space.ceiling:
                found[f"{space.kind} {mm(ceiling.limit)}, from the {ceiling.source}"].add(config)
        return [text + self._in(sorted(configs)) for text, configs in found.items()]

    @cached_property
    def targets(self) -> list[Row]:
        """Each target with the worst that any configuration delivers, and whether it is met."""
        lens = self.candidate
        state = State(lens.file, lens.design_audit, lens.envelope.config_evaluated, lens.terms.targets)
        found: dict[Row, list[tuple[float, int, str]]] = defaultdict(list)
        for audit, targets in zip(state.audits, state.targets, strict=True):
            for target in targets:
                miss, value = as_delivered(target, audit)
                past = (value or 0.0) - target.value
                worst = {"<=": past, ">=": -past, "=": abs(past)}[target.sign]
                name = str(target).replace(f" {target.sign} ", f" {_SIGNS[target.sign]} ", 1)
                verdict = "Not measured" if miss is None else "Not met" if miss else "Met"
                key = name, f"the {target.source}", verdict
                found[key].append((worst, audit.lens.config, written(target.quantity, value)))
        return [
            (name, source, max(own)[2], verdict + self._in(sorted(config for _, config, _ in own)))
            for (name, source, verdict), own in found.items()
        ]

    @property
    def _spaces(self) -> list[tuple[int, Space]]:
        return [(each.lens.config, space) for each in self._audits for space in each.clearance.spaces]

    @cached_property
    def broken(self) -> list[Row]:
        """Each space that breaks a limit, at its worst: its name, its thickness, the limit, and a remark."""
        found: dict[tuple[tuple[int, int], bool], list[tuple[float, int, Row]]] = defaultdict(list)
        for config, space in self._spaces:
            name, pinch, ceiling = space_name(space), space.pinch, space.ceiling
            if space.verdict == "under_floor" and pinch:
                row = (
                    name,
                    f"{mm(pinch.value, pinch.floor)} {PINCH_WORDS[pinch.where]}",
                    f"floor {mm(pinch.floor)}",
                )
                found[space.surfaces, True].append((pinch.spare, config, row))
            if ceiling and ceiling.is_exceeded:
                row = name, f"{mm(ceiling.value, ceiling.limit)} on the axis", f"ceiling {mm(ceiling.limit)}"
                found[space.surfaces, False].append((ceiling.limit - ceiling.value, config, row))
        waived, rows = lifted_floors(self.waivers), list[Row]()
        for (place, is_floor), own in sorted(found.items()):
            remark = (
                "Over its ceiling" if not is_floor else "Waived" if place in waived else "Under its floor"
            )
            rows.append((*min(own)[2], remark + self._in([config for _, config, _ in own])))
        return rows

    @property
    def unmeasured(self) -> list[str]:
        by_cause: dict[str | None, dict[str, None]] = defaultdict(dict)
        for _, space in self._spaces:
            if space.verdict == "unmeasured":
                by_cause[space.limitation][span(space.surfaces)] = None
        return [f"{', '.join(places)}: {cause}." for cause, places in by_cause.items()]

    @property
    def lacks(self) -> list[str]:
        """What stands between this lens and a clean sheet, but for its findings. Each is one short line."""
        said = []
        for remark in ("Under its floor", "Over its ceiling"):
            if names := [row[0].lower() for row in self.broken if row[3].startswith(remark)]:
                said.append(f"{remark}: {_some(names)}.")
        for verdict in ("Not met", "Not measured"):
            if names := [f"{row[0]}, set by {row[1]}" for row in self.targets if row[3].startswith(verdict)]:
                said.append(f"Target {verdict.lower()}: {_some(names, 2)}.")
        if places := sorted(
            {place for own in self.candidate.design_audit.unmeasured.values() for place in own}
        ):
            said.append(f"Not measured, so not vouched for: {_some([span(each) for each in places], 8)}.")
        if lapsed := sum(not each.holds for each in self.waivers):
            said.append(f"{count(lapsed, 'waiver')} no longer in force on this lens.")
        return (
            said
            + lost_to_repairs(self.losses)
            + misfits(self._audits)
            + image_in_glass(self.candidate.audit.lens)
            + unreviewed(self.unreviewed, len(self._audits))
        )

    def _in(self, configs: Sequence[int]) -> str:
        return "" if len(set(configs)) == len(self._audits) else f" in {numbered('configuration', configs)}"


def _floor(limits: Limits, medium: Medium, at_edge: bool) -> Row:
    floor = limits.edge_floor(medium) if at_edge else limits.floor(medium)
    has_own_edge = at_edge and limits.min_glass_edge is not None
    share = limits.edge_per_diameter if has_own_edge else limits.glass_per_diameter
    said = mm(floor) if floor > 0 or not at_edge else "rims may touch"
    said += f", or 1/{1 / share:.3g} of its diameter if that is more" if medium == "glass" and share else ""
    where = PINCH_WORDS["edge" if at_edge else "centre"]
    return f"{medium.capitalize()} {where}", said, _SOURCES[limits.source(medium, at_edge)]


def _some(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
