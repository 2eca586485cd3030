"""A design as measured, with its targets and its locks."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf, isinf

from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.measures import ON_TARGET
from dvr_widget.checks.performance import Performance
from dvr_widget.checks.targets import Target, targets_of
from dvr_widget.formats.lens_file import LensFile
from dvr_widget.lens.cells import Edit
from dvr_widget.repair.locks import Lock

Place = tuple[int, ...]


@dataclass(frozen=True)
class State:
    """A design as measured, seen from the configuration that a finding was raised on.

    It is the lens in `file` with `edits` made to it. `stated` are the designer's targets, and `locks`
    those that a repair must keep to.
    """

    file: LensFile
    design: DesignAudit
    config: int
    stated: Mapping[str, float] = field(default_factory=dict)
    edits: tuple[Edit, ...] = ()
    locks: tuple[Lock, ...] = ()

    @property
    def audit(self) -> Audit:
        return self.design[self.config]

    @property
    def performance(self) -> Performance:
        return self.audit.performance

    @property
    def audits(self) -> list[Audit]:
        """This configuration, then the others."""
        return [self.audit, *(each for each in self.design.audits if each is not self.audit)]

    @cached_property
    def targets(self) -> list[list[Target]]:
        """The targets of each of `audits`. A zoom's stated focal length is for the position nearest it.

        A lens is named as it is at infinity, so a close focus that happens to be nearer does not count.
        """
        is_far = [isinf(each.lens.surfaces[0].thickness) for each in self.audits]
        off = [
            abs((each.clearance.efl or 0.0) - self.stated.get("efl", 0.0)) if far or not any(is_far) else inf
            for each, far in zip(self.audits, is_far, strict=True)
        ]
        near = min(off) + ON_TARGET * abs(self.stated.get("efl", 0.0))
        rest = {name: value for name, value in self.stated.items() if name != "efl"}
        return [
            targets_of(each.lens, self.stated if distance <= near else rest)
            for each, distance in zip(self.audits, off, strict=True)
        ]

    @property
    def violated(self) -> set[Place]:
        """The spaces that are under a floor in any configuration."""
        return {violation.surfaces for violation in self.design.violations}

    def seen_from(self, config: int | None) -> "State":
        return self if config in (None, self.config) else replace(self, config=config or self.config)

    def is_sound(self, place: Place) -> bool:
        return getattr(self.audit.space(place), "verdict", None) == "meets_floor"

    def with_edits(self, edits: Iterable[Edit]) -> "State":
        """Make these edits in place of any earlier ones. The text of the file is not touched."""
        edits = tuple(edits)
        return replace(self, design=self.design.of(self.file.prescription.edited(edits)), edits=edits)

    def with_file(self, file: LensFile) -> "State":
        return replace(self, file=file, design=self.design.of(file.prescription), edits=())

    def read_back(self) -> "State":
        """Patch the file and read it again, so that what is judged is what will be saved."""
        file = self.file.patched(self.edits)
        return replace(self, file=file, design=self.design.read_again(file.prescription), edits=())
