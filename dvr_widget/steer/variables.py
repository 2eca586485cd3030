"""What the optimiser may change, and the solves and joins that follow from it."""

from dataclasses import dataclass
from math import copysign, isinf
from statistics import median
from typing import Literal

import numpy as np

from dvr_widget.checks.clearance import Audit
from dvr_widget.errors import DvrError
from dvr_widget.lens.aiming import Launcher
from dvr_widget.lens.family import Family
from dvr_widget.lens.prescription import Lens
from dvr_widget.lens.shapes import FLAT, Array, PowerSeries
from dvr_widget.lens.zmx_records import Line, ZmxFile

Kind = Literal["curvature", "thickness", "conic", "term"]

_VARIABLE, _MARGINAL_ANGLE, _PICKUP, _F_NUMBER = 1, 2, 4, 11
_THICKNESS_SOLVES = ("MAZH", "PZUP", "TOLE")
_OTHER_SOLVES = ("CHZH", "EDGE", "ETIC", "OPDZ", "TCOM", "PCON")
_TERMS = 8


@dataclass(frozen=True)
class Variable:
    """A step of 1 changes the cell by `unit`, which bends a face by a radian or moves it by its size."""

    kind: Kind
    surface: int
    unit: float
    term: int = 0


def cannot_optimise(cause: str, remedy: str = "export the lever and optimise in OpticStudio") -> DvrError:
    return DvrError("cannot_optimise", f"This lens cannot be re-optimised here, since {cause}; {remedy}.")


def check_solves(zmx: ZmxFile) -> None:
    """Refuse a solve that would not be honoured: OpticStudio would load another lens than we measured."""
    for number, block in enumerate(zmx.surfaces):
        odd = next((f"a {keyword} solve" for keyword in _OTHER_SOLVES if keyword in block), None)
        kind = block.option("CURV", 2)
        if kind not in (0, _VARIABLE, _MARGINAL_ANGLE, _PICKUP, _F_NUMBER):
            odd = f"a curvature solve of type {kind}"
        elif kind == _PICKUP and not 0 <= block.option("CURV", 3) < number:
            odd = "a curvature pickup from no earlier surface"
        elif "MAZH" in block and block.value("MAZH", 2):
            odd = "a thickness solve on a real ray"
        elif "PZUP" in block and (block.option("PZUP", 4) or not 0 <= block.option("PZUP", 1) < number):
            odd = "a thickness pickup from no earlier thickness"
        elif "TOLE" in block and not 0 <= block.option("TOLE", 1) <= number:
            odd = "a position solve from a later surface"
        elif any(line.option(5) for line in block.every("PPAR")):
            odd = "a parameter pickup from another column"
        if odd:
            raise cannot_optimise(
                f"surface {number} has {odd}",
                "remove that solve, or export the lever and optimise in OpticStudio",
            )
    # Column 4 of a configuration row is its solve: 0 is fixed and 1 is variable.
    if row := next((r for r in zmx.config_rows if r.keyword in ("THIC", "CRVT") and r.option(4) > 1), None):
        raise cannot_optimise(f"the {row.keyword} row of surface {row.option(1)} has a solve")


def choose_variables(zmx: ZmxFile, audit: Audit, moved: set[int]) -> tuple[list[Variable], bool]:
    """Return the variables, and whether they are the file's own.

    `moved` are rows that a bound must change.
    """
    lens = audit.lens
    flagged = _flagged(zmx, lens)
    if not flagged and lens.is_folded:
        raise cannot_optimise(
            "it has mirrors and flags no variable", "flag in OpticStudio what may change, and save it again"
        )
    joins = [space.surfaces for space in audit.clearance.spaces if space.kind == "cement"]
    tied = {("thickness", row) for first, last in joins for row in range(first, last)}
    tied |= {("curvature", last) for _, last in joins}
    tied |= {(kind, face) for kind in ("conic", "term") for faces in joins for face in faces}
    for number, block in enumerate(zmx.surfaces):
        if block.option("CURV", 2) > _VARIABLE:
            tied.add(("curvature", number))
        if block.get(*_THICKNESS_SOLVES):
            tied.add(("thickness", number))
        tied |= {("term", each) for line in block.every("PPAR") for each in (number, line.option(2))}
    usual = median([s.semi_diameter for s in lens.surfaces[1:-1] if s.semi_diameter] or [1.0])
    variables = []
    for kind, number, term in flagged or _sensible(audit, moved):
        surface = lens.surfaces[number]
        size = surface.semi_diameter or usual
        unit = {
            "curvature": 1 / size,
            "thickness": max(usual, abs(surface.thickness)),
            "conic": 1 / max(abs((surface.revolved or FLAT).curvature * size) ** 3, 0.01),
            "term": size / (2 * term + 2) / (size / lens.mm_per_unit) ** (2 * term + 2),
        }[kind]
        if (kind, number) not in tied:
            variables.append(Variable(kind, number, unit, term))
    if not variables:
        raise cannot_optimise(
            "nothing in it is free to change", "flag variables in OpticStudio, and save it again"
        )
    return variables, bool(flagged)


def _flagged(zmx: ZmxFile, lens: Lens) -> list[tuple[Kind, int, int]]:
    found: list[tuple[Kind, int, int]] = []
    in_table = {(row.keyword, row.option(1)) for row in zmx.config_rows if row.option(4) == _VARIABLE}
    for number, block in enumerate(zmx.surfaces[1:], 1):
        if block.option("CURV", 2) == _VARIABLE or ("CRVT", number) in in_table:
            found.append(("curvature", number, 0))
        if ("VDSZ" in block or ("THIC", number) in in_table) and number != lens.image:
            found.append(("thickness", number, 0))
        if "VCON" in block:
            found.append(("conic", number, 0))
        if lens.surfaces[number].type == "EVENASPH":
            found += [
                ("term", number, v.option(1) - 1) for v in block.every("VPAR") if 1 <= v.option(1) <= _TERMS
            ]
    return found


def _sensible(audit: Audit, moved: set[int]) -> list[tuple[Kind, int, int]]:
    """Curved faces and real thicknesses.

    Flats stay flat, and a plate or a cover glass keeps its thickness.
    """
    lens = audit.lens
    curved = [s.number for s in lens.surfaces[1:-1] if lens.is_face(s.number) and s.shape != FLAT]
    rows = set(moved)
    for space in audit.clearance.spaces:
        first, last = space.surfaces
        is_plate = space.kind == "glass" and first not in curved and last not in curved
        if not is_plate or space.verdict == "under_floor":
            rows |= {row for row in range(first, last) if lens.surfaces[row].thickness} or {first}
    if (
        curved
        and lens.stop < curved[0]
        and lens.surfaces[lens.stop].thickness
        and not lens.is_face(lens.stop)
    ):
        rows.add(lens.stop)
    chosen: list[tuple[Kind, int, int]] = [("curvature", number, 0) for number in curved]
    return chosen + [("thickness", row, 0) for row in sorted(rows)]


class Freedom:
    """Turns steps in the variables into a family of lenses, with every solve worked out."""

    def __init__(self, zmx: ZmxFile, audit: Audit, launcher: Launcher, variables: list[Variable]) -> None:
        self.lens, self.launcher, self.variables = audit.lens, launcher, variables
        self._nominal = Family.of(self.lens)
        self._joins = {s.surfaces[1]: s.surfaces[0] for s in audit.clearance.spaces if s.kind == "cement"}
        self._solves: list[tuple[int, Line | None]] = []
        for number, block in enumerate(zmx.surfaces[1:], 1):
            if block.option("CURV", 2) > _VARIABLE:
                self._solves.append((number, block.get("CURV")))
            elif number in self._joins:
                self._solves.append((number, None))
            if number != self.lens.image and (line := block.get(*_THICKNESS_SOLVES)):
                self._solves.append((number, line))

    def family(self, steps: Array) -> Family:
        """`steps` is `[variable, member]`."""
        nominal, members = self._nominal, steps.shape[1]
        cells = (nominal.curvature, nominal.conic, nominal.thickness, nominal.size, nominal.irregularity)
        curvature, conic, thickness, size, irregularity = (each.repeat(members, axis=1) for each in cells)
        family = Family(self.lens, curvature, conic, thickness, size, irregularity)
        for variable, step in zip(self.variables, steps, strict=True):
            if variable.kind != "term":
                getattr(family, variable.kind)[variable.surface] += step * variable.unit
                continue
            if variable.surface not in family.terms:
                terms = (self.lens.surfaces[variable.surface].revolved or FLAT).terms
                given = terms.coefficients if isinstance(terms, PowerSeries) else ()
                padded = np.pad(np.array(given, dtype=float), (0, max(0, _TERMS - len(given))))
                family.terms[variable.surface] = padded[:, None].repeat(members, axis=1)
            family.terms[variable.surface][variable.term] += step * variable.unit
        with np.errstate(all="ignore"):
            for number, line in self._solves:
                self._solve(family, number, line)
        return family

    def _solve(self, family: Family, n: int, line: Line | None) -> None:
        scale, curvature, thickness = self.lens.mm_per_unit, family.curvature, family.thickness
        if line is None:
            front, nominal = self._joins[n], self._nominal.curvature
            curvature[n] = curvature[front] + (nominal[n] - nominal[front])
        elif line.keyword == "PZUP":
            thickness[n] = thickness[line.option(1)] * line.value(2, 1.0) + line.value(3, 0.0) * scale
        elif line.keyword == "TOLE":
            thickness[n] = line.value(2) * scale - thickness[line.option(1) : n].sum(0)
        elif line.keyword == "CURV" and line.option(2) == _PICKUP:
            curvature[n] = curvature[line.option(3)] * line.value(4, 1.0)
        else:
            index, distance = self.launcher.model.indices, self.lens.surfaces[0].thickness
            marginal = self.launcher.beam * np.array([1.0, 0.0] if isinf(distance) else [distance, 1.0])
            height, angle = (marginal @ each[n] for each in family.paraxial(index))
            if line.keyword == "MAZH":
                thickness[n] = (line.value(1, 0.0) * scale - height) * index[n] / angle
                return
            wanted = line.value(3, 0.0) * index[n]
            if line.option(2) == _F_NUMBER:
                wanted = copysign(0.5 / (line.value(3) or np.inf), self.launcher.model.axial.angles[n])
            curvature[n] += (angle - wanted) / (height * (index[n] - index[n - 1]))
