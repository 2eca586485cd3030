"""From steps in the variables to whole lenses, with every solve and cemented join worked out."""

from dvr_widget.checks.clearance import Audit
from dvr_widget.lens.cells import Cell
from dvr_widget.lens.model import Lens
from dvr_widget.lens.prescription import Prescription, Setting
from dvr_widget.lens.shapes import FLAT, Array
from dvr_widget.lens.solves import (
    EdgeThickness,
    FNumber,
    FollowsChiefRay,
    OtherSolve,
    Pickup,
    Position,
    RayAngle,
    RayHeight,
    RaySolve,
    Solve,
)
from dvr_widget.rays.aiming import Launcher
from dvr_widget.rays.solving import SolveRays, work_out
from dvr_widget.rays.variants import Variants
from dvr_widget.repair.variables import Variables, cannot_optimise, is_joined

# Configurations may differ in their spacings and sizes, and in the light that they are traced with.
_MAY_DIFFER = {
    "thickness", "semi_diameter", "aperture", "primary", "wavelengths", "wavelength_weights",
    "field_x", "field_y", "field_weights", "shift_x", "shift_y", "compression_x", "compression_y",
}  # fmt: skip
# Sizes are set once a round's shapes are known, and a picked-up parameter is never a variable.
_SOLVED_IN_EVERY_VARIANT = ("curvature", "thickness", "conic")


def check_solves(prescription: Prescription, lens: Lens) -> None:
    """Refuse what would not be honoured: OpticStudio would load another lens than we measured."""
    if lens.doubts:
        cause = lens.doubts[0].cause
        raise cannot_optimise(cause[0].lower() + cause[1:], "mend the file, or optimise in OpticStudio")
    for solve in prescription.solves:
        if odd := _why_not_honoured(solve, lens):
            raise cannot_optimise(
                f"surface {solve.cell.surface} has {odd}",
                "remove that solve, or export the lever and optimise in OpticStudio",
            )
    for each in prescription.config_values:
        if isinstance(each.target, Cell) and each.status == "solved":
            raise cannot_optimise(f"the {each.operand} row of surface {each.target.surface} has a solve")
        what = each.target and (each.target.name if isinstance(each.target, Setting) else each.target.column)
        if prescription.n_configs > 1 and what not in _MAY_DIFFER:
            raise cannot_optimise(f"its configurations differ by the operand {each.operand[:30]}")


def _why_not_honoured(solve: Solve, lens: Lens) -> str | None:
    cell = solve.cell
    if isinstance(solve, OtherSolve):
        return solve.name
    if isinstance(solve, FollowsChiefRay):
        return "a solve on the real chief ray"
    if isinstance(solve, EdgeThickness) and not solve.height:
        return "an edge solve at a height that would move with the rays"
    if isinstance(solve, RaySolve) and cell.column == "curvature" and lens.n_configs > 1:
        return "a solve that gives it another curvature in each configuration"
    if isinstance(solve, Pickup) and solve.source.column != cell.column:
        return "a pickup from another column"
    if isinstance(solve, Pickup) and cell.column in _SOLVED_IN_EVERY_VARIANT:
        return (
            f"a {cell.column} pickup from no earlier surface"
            if solve.source.surface >= cell.surface
            else None
        )
    is_plain_focus = (
        cell.surface == lens.image - 1 and lens.surfaces[-1].shape == FLAT and lens.n_configs == 1
    )
    if isinstance(solve, RayHeight) and solve.zone and not is_plain_focus:
        return "a thickness solve on a real ray"
    return None


class ConfigVariables:
    """One configuration's share of the variables. `places` are their places in the whole list."""

    def __init__(
        self, prescription: Prescription, audit: Audit, launcher: Launcher, variables: Variables
    ) -> None:
        self.lens = audit.lens
        own = {
            at: changes
            for at, variable in enumerate(variables.each)
            if (changes := [each for each in variable.changes if each.config in (None, self.lens.config)])
        }
        self.places, self._changes = list(own), list(own.values())
        self._rays = SolveRays(self.lens, launcher.aimed)
        solves = [
            s for s in prescription.solves if s.cell.surface and s.cell.column in _SOLVED_IN_EVERY_VARIANT
        ]
        solved = {solve.cell for solve in solves}
        joins = [join for join in _joins(audit) if join.cell not in solved]
        # A surface's curvature comes before its thickness, and the sort keeps that order.
        self._solves = sorted([*joins, *solves], key=lambda solve: solve.cell.surface)
        self._passes = 3 if len(self._solves) > 1 and any(map(_looks_ahead, solves)) else 1

    def variants(self, steps: Array) -> Variants:
        """Return a variant for each row of `steps`, which is `[variant, variable]`."""
        variants = Variants(self.lens, len(steps))
        for changes, column, is_shared in zip(
            self._changes, steps.T, (steps == steps[0]).all(0), strict=True
        ):
            # A plain number is several times quicker to trace with than a column.
            step = column[0] if is_shared else column[:, None]
            for change in changes:
                variants[change.cell] = variants[change.cell] + step * change.per_step
        for _ in range(self._passes):
            work_out(self._solves, variants, lambda: (variants, self._rays))
        return variants


def _looks_ahead(solve: Solve) -> bool:
    """Whether a solve may read a cell that a later solve sets."""
    if isinstance(solve, Position):
        return solve.rows[-1] > solve.cell.surface
    return (
        not isinstance(solve, Pickup | RayHeight | RayAngle | FNumber)
        or getattr(solve, "ray", None) == "chief"
    )


def _joins(audit: Audit) -> list[Solve]:
    """The two faces of a layer of cement, or of a resin skin, bend together."""
    nominal = Variants(audit.lens)
    faces = [[Cell("curvature", n) for n in s.surfaces] for s in audit.clearance.spaces if is_joined(s)]
    return [Pickup(back, front, offset=nominal[back] - nominal[front]) for front, back in faces]
