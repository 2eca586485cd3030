"""Spots, distortion, sensitivities and targets, against closed forms and Optiland's tracer."""

from math import inf

import numpy as np
import pytest
from lenses import PUBLIC, audited, face, fields, finding, fold, needs_public, read, refused, zmx

import dvr_widget as dvr
from dvr_widget.checks.performance import measure_performance
from dvr_widget.checks.sensitivity import FRINGE, IRREGULARITY, RADIUS, THICKNESS
from dvr_widget.lens.aiming import Launcher
from dvr_widget.lens.apertures import passes
from dvr_widget.lens.pupil import clipping
from dvr_widget.lens.trace import Tracer

SINGLET = face(50, 4, 1.5), face(-50, 48)


def perfect(defocus=0.0, *more, header=("ENPD 10",)):
    lens = ["TYPE PARAXIAL", "PARM 1 100", f"DISZ {100 + defocus}", "DIAM 20 1", *more]
    return measure_performance(read(zmx(lens, header=header, image=None)))


def test_a_defocused_perfect_lens_has_the_spot_of_a_disc():
    # The blur is a disc of radius 5 * 2 / 100, whose RMS radius is that over root 2.
    assert perfect(2).rms_spot == pytest.approx(0.1 / 2**0.5)
    assert perfect().rms_spot < 1e-12


def test_an_aperture_shrinks_the_spot_and_the_light():
    found = perfect(2, "CLAP 1 4 0")
    assert found.light[0] == pytest.approx((16 - 1) / 25, rel=0.015)
    assert found.rms_spot == pytest.approx(0.02 * ((16 + 1) / 2) ** 0.5, rel=0.01)


def test_a_paraboloid_is_perfect_on_its_axis():
    mirror = zmx(face(-200, -100, "MIRROR", 30, "CONI -1"), header=("ENPD 50",))
    assert measure_performance(read(mirror)).rms_spot < 1e-9


def test_distortion_of_a_single_face_at_the_stop():
    # The chief ray refracts at the vertex, so it lands at t tan(asin(sin u / n)) and should at t tan(u) / n.
    found = measure_performance(read(zmx(face(20, 60, 1.5), header=("ENPD 2", *fields(0, 20)), image=30)))
    angle = np.radians(20)
    ratio = np.tan(np.arcsin(np.sin(angle) / 1.5)) / (np.tan(angle) / 1.5)
    assert found.distortion == pytest.approx(100 * (1 - ratio))


@pytest.mark.parametrize(
    ("faces", "cause"),
    [
        ((face(50, 4, "NO-SUCH"), face(-50, 48)), "glass NO-SUCH is not known"),
        ((face(None, 4, 1.5), face(None, 48)), "forms no image"),
        ((*SINGLET, fold("PARM 3 5", thickness=1)), "tilts or decentres"),
        ((["TYPE BLACKBOX", *SINGLET[0]], SINGLET[1]), "BLACKBOX"),
    ],
)
def test_a_sensitivity_that_cannot_run_says_why(faces, cause):
    run = audited(zmx(*faces)).sensitivity[1, 2]
    assert (run.growth, run.rank, run.nominal) == (None, None, None)
    assert "was not measured" in str(run)
    assert cause in str(run)


def test_a_thin_element_is_ranked_against_the_others(ws, sonnar):
    found = ws.record_findings("sonnar", 1, sonnar.png_sha256, [finding("too_thin", [1, 2])])
    [run] = found.routes[0].evidence.sensitivity
    assert [(each.error, each.surface) for each in run.perturbations] == [
        ("thickness", 1), ("radius", 1), ("radius", 2), ("irregularity", 1), ("irregularity", 2),
    ]  # fmt: skip
    runs = audited(dvr.sample("sonnar").read_bytes()).sensitivity.values()
    assert (run.rank, run.n_elements) == (1 + sum(other.growth > run.growth for other in runs), 7)
    assert str(run) in found.routes[0].evidence.lines


class Peer:
    """The same prescription in Optiland, traced on a plain grid over the light that gets through."""

    def __init__(self, lens, steps):
        pytest.importorskip("optiland", reason="the optiland extra is not installed")
        self.lens, launcher = lens, Launcher.of(lens)
        line = (np.arange(steps) + 0.5) * 2 / steps - 1
        grid = np.array([(x, y) for x in line for y in line if x * x + y * y <= 1]).T
        launch = launcher.aim(grid).launch
        clear = passes(clipping(lens), launcher.trace(launch).points)[-1]
        self.field = np.repeat(np.arange(len(lens.fields)), grid.shape[1])[clear]
        start = launcher.trace(launch[:, clear], last=0)
        # Optiland takes no step backwards, so the rays start well ahead of the first surface.
        self.origin = start.points[0] - start.direction * (start.points[0, 2] + 50) / start.direction[2]
        self.direction = start.direction

    def _optic(self, wave, error, number, sign):
        from optiland.materials import IdealMaterial
        from optiland.optic import Optic

        optic = Optic()
        for surface, index in zip(self.lens.surfaces, Tracer(self.lens).indices(wave), strict=True):
            shape, by = surface.shape, sign * (surface.number == number)
            radius, more = 1 / shape.curvature if shape.curvature else inf, {}
            if terms := shape.terms:
                scaled = [c / terms.radius ** (2 * n) for n, c in enumerate(terms.coefficients, 1)]
                more = {"surface_type": "even_asphere", "coefficients": scaled, "tol": 1e-13}
            if by and error == "irregularity":
                half, size = by * IRREGULARITY * FRINGE / 2, surface.semi_diameter
                powers = np.zeros((5, 5))
                powers[4, 0], powers[2, 2], powers[0, 4] = half * np.array([1, 2, 1]) / size**4
                powers[0, 2] = half / size**2
                more = {"surface_type": "polynomial", "coefficients": powers, "tol": 1e-13}
            optic.surfaces.add(
                index=surface.number,
                radius=radius * (1 + by * RADIUS * (error == "radius")),
                conic=shape.conic,
                thickness=surface.thickness + by * THICKNESS * (error == "thickness"),
                material="mirror" if surface.is_mirror else IdealMaterial(index),
                is_stop=surface.number == self.lens.stop,
                **more,
            )
        optic.wavelengths.add(wave, is_primary=True)
        return optic

    def moments(self, *change):
        """Return each field's mean squares of miss and slope, and their product, about the centroid."""
        from optiland.rays import RealRays

        change, ones, found = change or (None, None, 0), np.ones(len(self.field)), []
        # The beam keeps its size, and follows the entrance pupil.
        now, was = (
            self._optic(self.lens.wavelength, *each).paraxial.EPL() for each in (change, (None, None, 0))
        )
        origin = self.origin + np.array([[0], [0], [float(now - was)]])
        for wave, power in zip(self.lens.wavelengths, self.lens.wavelength_weights, strict=True):
            rays = RealRays(*origin.copy(), *self.direction.copy(), ones.copy(), wave * ones)
            self._optic(wave, *change).surfaces.trace(rays)
            found.append([rays.x, rays.y, rays.L / rays.N, rays.M / rays.N, power * ones, self.field])
        *values, weight, field = np.hstack(found)
        spreads = [
            np.cov(np.array(values)[:, field == each], aweights=weight[field == each], ddof=0)
            for each in np.unique(field)
        ]
        return np.array([[c[0, 0] + c[1, 1], c[0, 2] + c[1, 3], c[2, 2] + c[3, 3]] for c in spreads])

    def refocused(self, *change):
        miss, both, slope = np.average(self.moments(*change), 0, [field.weight for field in self.lens.fields])
        return (miss - both**2 / slope) ** 0.5


def public(*names):
    return [pytest.param(PUBLIC / name, marks=needs_public) for name in names]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "path",
    [
        dvr.sample("sonnar"),
        dvr.sample("double-gauss"),
        *public(
            "lenslibrary/Smith1998a.zmx",
            "lenslibrary/6016226.zmx",
            "lenslibrary/Keck_f13.zmx",
            "opticsdatabase/Canon EF-M11-22mm f4-5.6 IS STM.zmx",
            "opticsdatabase/Nikon AI Nikkor 50mm f1.8.zmx",
        ),
    ],
    ids=lambda path: path.stem,
)
def test_spots_agree_with_optiland(path):
    lens = read(path.read_bytes())
    expected = Peer(lens, 80).moments()[:, 0] ** 0.5
    assert measure_performance(lens).spots == pytest.approx(expected, rel=0.02)


@pytest.mark.filterwarnings("ignore")
def test_spots_agree_with_optiland_launching_its_own_rays():
    samples = pytest.importorskip("optiland.samples", reason="the optiland extra is not installed")
    from optiland.optimization.operand import RayOperand

    from dvr_widget.lens.inputs import open_lens

    optic = samples.CookeTriplet()
    coords = optic.fields.get_field_coords()
    expected = [float(RayOperand.rms_spot_size(optic, -1, *at, 128, "all", "uniform")) for at in coords]
    assert measure_performance(open_lens(optic).lens()).spots == pytest.approx(expected, rel=0.02)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "path", [dvr.sample("sonnar"), *public("lenslibrary/Smith1998a.zmx")], ids=lambda path: path.stem
)
def test_sensitivities_agree_with_optiland(path):
    audit = audited(path.read_bytes())
    run, peer = next(iter(audit.sensitivity.values())), Peer(audit.lens, 100)
    nominal = peer.refocused()
    assert run.nominal == pytest.approx(nominal, rel=0.02)
    expected = [
        max(peer.refocused(each.error, each.surface, sign) for sign in (1, -1)) - nominal
        for each in run.perturbations
    ]
    assert [each.growth for each in run.perturbations] == pytest.approx(expected, rel=0.02)


def in_force(ws, write, *rows, unit="MM"):
    seq = ws.save_candidate(write(zmx(*SINGLET, tail=rows, unit=unit)), "d", render=False).seq
    return [(each.quantity, each.sign, each.value) for each in ws.targets("d", seq).targets]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["EFFL 0 1 0 0 0 0 2 1 0 0"], [("efl", "=", 50.8)]),
        (["EFLY 1 2 0 0 0 0 2 1 0 0", "EFLY 2 2 0 0 0 0 9 1 0 0"], [("efl", "=", 50.8)]),
        (["BLNK a", "TOTR 0 0 0 0 0 0 0 0 0 0", "OPLT 2 0 0 0 0 0 10 1 0 0"], [("total_track", "<=", 254)]),
        (["CTGT 2 0 0 0 0 0 1 1 0 0", "CTGT 1 0 0 0 0 0 1 1 0 0"], [("back_focus", ">=", 25.4)]),
        (["DIMX 0 1 0 0 0 0 2 1 0 0"], [("distortion", "<=", 2)]),
        (["ISFN 0 0 0 0 0 0 4 1 0 0"], [("f_number", "=", 4)]),
        (["RSCE 3 0 0 0 0 0 0.5 1 0 0"], [("rms_spot", "<=", 12.7)]),
        (["EFFL 0 1 0 0 0 0 2 0 0 0", "RSCE 3 0 0 0 0 0 0 1 0 0", "DIMX 0 1 1 0 0 0 2 1 0 0"], []),
        (["CONF 2 0 0 0 0 0 0 0 0 0", "EFFL 0 1 0 0 0 0 2 1 0 0"], []),
    ],
)  # fmt: skip
def test_targets_are_read_from_a_merit_function_in_inches(ws, write, rows, expected):
    assert in_force(ws, write, *rows, unit="IN") == expected


def test_a_stated_target_replaces_the_files_until_it_is_removed(ws, write):
    row = "EFFL 0 1 0 0 0 0 50 1 0 0"
    in_force(ws, write, row)
    ws.set_targets("d", efl=60, total_track=52)
    assert in_force(ws, write, row) == [("efl", "=", 60), ("total_track", "<=", 52)]
    assert [target.quantity for target in ws.targets("d", 1).missed] == ["efl"]
    ws.set_targets("d", efl=inf)
    assert in_force(ws, write, row) == [("total_track", "<=", 52), ("efl", "=", 50)]


@pytest.mark.parametrize("bad", [{"efl": 0}, {"rms_spot": -1}, {"efl": "50"}, {"efl": np.nan}, {"mtf": 1}])
def test_a_bad_target_changes_none(ws, write, bad):
    in_force(ws, write)
    with refused("bad_target"):
        ws.set_targets("d", total_track=60, **bad)
    assert ws.targets("d", 1).targets == []


def test_a_target_that_cannot_be_measured_is_not_met(ws, write):
    ws.save_candidate(write(zmx(face(50, 4, "NO-SUCH"), face(-50, 48))), "d", render=False)
    ws.set_targets("d", rms_spot=0.01)
    found = ws.targets("d", 1)
    assert (found.performance.rms_spot, found.missed, found.unmeasured) == (None, [], found.targets)
