"""Each field's MTF, distortion, colour and light, against closed forms, OpticStudio and Optiland."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
from lenses import PUBLIC, face, fields, fold, needs_public, read, refused, zmx
from path_lengths import mtf_by_path_lengths
from scipy.integrate import quad

import dvr_widget as dvr
from dvr_widget.checks.image_quality import measure_image_quality
from dvr_widget.checks.performance import measure_performance
from dvr_widget.checks.probe import Probe
from dvr_widget.checks.targets import delivered, targets_of
from dvr_widget.cli.main import main
from dvr_widget.lens.cells import Cell
from dvr_widget.rays.beam import find_beam
from dvr_widget.rays.variants import Variants

WAVE = 0.0005
# That of the ideal lens below: 100 mm at f/10.
CUTOFF = 2 * np.sin(np.arctan(0.05)) / WAVE
SHARES = np.array([0.0, 0.02, 0.1, 0.3, 0.5, 0.8, 0.97, 1.2])


def ideal(focal_length, thickness, *more):
    return ["TYPE PARAXIAL", f"PARM 1 {focal_length}", f"DISZ {thickness}", *more]


def perfect(defocus=0.0, *more, angles=(0,), waves=(0.5,), header=()):
    header = ("ENPD 10", *fields(*angles, waves=waves), *header)
    return zmx(ideal(100, 100 + defocus, "DIAM 20 1", *more), header=header, image=None)


def measured(text, frequencies=()):
    return measure_image_quality(read(text), list(frequencies))


def mtfs(text, frequencies, field=0):
    """Return `[frequency, direction]`."""
    return np.array([(m.tangential, m.sagittal) for m in measured(text, frequencies).fields[field].mtf])


def diffraction_limit(share):
    share = np.minimum(share, 1)
    return 2 / np.pi * (np.arccos(share) - share * np.sqrt(1 - share**2))


def cooke(thicker=0.0, last=-18.3953326, **more):
    """The Cooke triplet among OpticStudio's samples."""
    return zmx(
        face(22.0135925, 3.25895583, "SK16", 9.5), face(-435.760436, 6.0075511, None, 9.5),
        face(-22.2132772, 0.999974567 + thicker, "F2", 5), face(20.2919241, 4.75040893, None, 5),
        face(79.6836026, 2.95207564, "SK16", 7.5), face(last, 42.20778, None, 7.5),
        header=("ENPD 10", "GCAT SCHOTT", *fields(0, 14, 20, waves=(0.48, 0.55, 0.65)), "PWAV 2"),
        stop=4, image=20, **more,
    )  # fmt: skip


def test_a_perfect_lens_is_at_the_diffraction_limit():
    assert (
        pytest.approx(np.array([diffraction_limit(SHARES)] * 2), abs=0.002)
        == mtfs(perfect(), SHARES * CUTOFF).T
    )


@pytest.mark.parametrize("waves", [0.25, 1, 3, 12])
def test_defocus_follows_hopkins(waves):
    def hopkins(share):
        def strip(x):
            return np.sqrt(1 - (x + share) ** 2) * np.cos(8 * np.pi * waves * share * x)

        return abs(4 / np.pi * quad(strip, 0, 1 - share, limit=200)[0])

    shares, defocus = SHARES[:-1], waves * WAVE / (1 - np.cos(np.arctan(0.05)))
    assert mtfs(perfect(defocus), shares * CUTOFF)[:, 0] == pytest.approx(
        list(map(hopkins, shares)), abs=0.005
    )


def test_an_obscured_pupil_follows_the_overlap_of_two_rings():
    def shared(a, b, apart):
        """The area that two discs have in common."""
        if not abs(a - b) < apart < a + b:
            return np.pi * min(a, b) ** 2 * (apart <= abs(a - b))
        halves = [np.arccos((apart**2 + p**2 - q**2) / (2 * apart * p)) for p, q in ((a, b), (b, a))]
        return sum(r * r * (half - np.sin(2 * half) / 2) for r, half in zip((a, b), halves, strict=True))

    rings = [
        (shared(1, 1, 2 * s) - 2 * shared(1, 0.4, 2 * s) + shared(0.4, 0.4, 2 * s)) / (0.84 * np.pi)
        for s in SHARES
    ]
    for aperture in ("CLAP 2 20 0", "OBSC 0 2 0"):
        assert (
            pytest.approx(np.array([rings] * 2), abs=0.005) == mtfs(perfect(0, aperture), SHARES * CUTOFF).T
        )


def test_wavelengths_count_by_their_weights():
    text = perfect(waves=(0.5, 1.0, 0.3)).replace("WAVM 2 1.0 1", "WAVM 2 1.0 3").replace("0.3 1", "0.3 0")
    expected = (diffraction_limit(SHARES) + 3 * diffraction_limit(2 * SHARES)) / 4
    assert mtfs(text, SHARES * CUTOFF)[:, 0] == pytest.approx(expected, abs=0.002)


def test_vignetting_factors_narrow_the_pupil_in_their_own_direction():
    found = mtfs(perfect(header=["VCYN 0.5"]), SHARES * CUTOFF).T
    assert found == pytest.approx(
        np.array([diffraction_limit(2 * SHARES), diffraction_limit(SHARES)]), abs=0.003
    )


@pytest.mark.parametrize("aperture", ["CLAP 0 20 0", "OBSC 0 0.01 0"])
def test_a_gaussian_beam_has_a_gaussian_mtf_and_a_smaller_blur(aperture):
    # It has all but faded at the rim, where the amplitude is exp(-6).
    found = mtfs(perfect(0, aperture, header=["GFAC 6 1"]), SHARES * CUTOFF).T
    assert found == pytest.approx(np.exp(-12 * np.array([SHARES] * 2) ** 2), abs=0.003)
    blurs = [measured(perfect(2, aperture, header=[f"GFAC 6 {kind}"])).fields[0].rms_spot for kind in (0, 1)]
    assert blurs == pytest.approx([0.1 / 2**0.5, 0.1 / 12**0.5], rel=0.01)


def test_an_oblique_beam_is_foreshortened_and_dimmed():
    text, cosine = perfect(angles=(0, 30)), np.cos(np.radians(30))
    expected = np.array([diffraction_limit(SHARES / cosine**3), diffraction_limit(SHARES / cosine)])
    assert pytest.approx(expected, abs=0.003) == mtfs(text, SHARES * CUTOFF, 1).T
    field = measured(text).fields[1]
    assert (field.illumination, field.chief_ray_angle) == pytest.approx((cosine**4, 30), abs=0.003)
    assert field.distortion == pytest.approx(0, abs=1e-9)


def test_the_mtf_agrees_with_opticstudios():
    # Its FFT MTF, as published in github.com/hongda-ge/zemax-python-learning, field by field.
    listed = [0.6931, 0.6931, 0.3951, 0.3951, 0.1836, 0.4033, 0.0620, 0.1964, 0.2517, 0.3349, 0.0789, 0.1441]
    assert np.ravel([mtfs(cooke(), [30, 50], field) for field in range(3)]) == pytest.approx(
        listed, abs=0.012
    )
    thicker = mtfs(cooke(0.4, -18.3717009), [30, 40, 50])[:, 0]
    assert thicker == pytest.approx([0.7068, 0.6128, 0.5375], abs=0.006)
    # Its Huygens MTF, from the reference data of ZOSPy's tests.
    faces = face(size=1), face(20, 1, 1.5, None), face(-20, 19.792, None, None)
    singlet = zmx(*faces, header=("FLOA", *fields(0, waves=(0.543,))))
    assert mtfs(singlet, [150])[0] == pytest.approx([0.0901, 0.0901], abs=0.003)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["CookeTriplet", "DoubleGauss"])
def test_the_mtf_agrees_with_optilands(name):
    samples = pytest.importorskip("optiland.samples", reason="the optiland extra is not installed")
    from optiland.mtf import FFTMTF

    from dvr_widget.formats.opening import open_lens

    optic = getattr(samples, name)()
    lens, peer = open_lens(optic).lens(), FFTMTF(optic, num_rays=256, grid_size=512)
    lens = replace(lens, wavelengths=(lens.wavelength,), wavelength_weights=(1.0,), primary=0)
    for at, field in enumerate(measure_image_quality(lens, [10, 30, 60]).fields):
        for mtf in field.mtf:
            axes = peer.freq_tang[at], peer.freq_sag[at]
            expected = [np.interp(mtf.frequency, *pair) for pair in zip(axes, peer.mtf[at], strict=True)]
            assert [mtf.tangential, mtf.sagittal] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("path", "frequency"),
    [
        (dvr.sample("sonnar"), 10),
        *(
            pytest.param(PUBLIC / f"{name}.zmx", frequency, marks=needs_public)
            for name, frequency in (
                ("lenslibrary/7558005a", 100),
                ("lenslibrary/Keck_f13", 20),
                ("lenslibrary/6016226", 100),
                # The first has a badly distorted pupil, and the second one that differs with colour.
                ("lenslibrary/Miyamoto1964", 3),
                ("opticsdatabase/Canon EF15mm f2.8 Fisheye", 10),
            )
        ),
    ],
    ids=lambda each: getattr(each, "stem", ""),
)
def test_the_mtf_agrees_with_sums_of_path_lengths(path, frequency):
    lens = read(path.read_bytes())
    found = measure_image_quality(lens, [frequency]).fields[-1].mtf[0]
    # The outermost rays of this asphere stray, so they cannot give its scale.
    ends = 0.85 if path.stem == "7558005a" else 0.99
    expected = mtf_by_path_lengths(find_beam(lens), len(lens.fields) - 1, frequency, ends=ends)
    assert [found.tangential, found.sagittal] == pytest.approx(expected, abs=0.015)


def test_distortion_has_its_sign_and_colour_its_size():
    # The stop is at a single face, so a chief ray refracts at its vertex and runs on to the image.
    text = zmx(
        face(20, 60, "N-BK7"),
        header=("ENPD 2", *fields(20, 0, -20, waves=(0.5875618, 0.6562725, 0.4861327))),
        image=30,
    )
    angle, found = np.radians(20), measured(text).fields
    d, c, f = (np.arcsin(np.sin(angle) / index) for index in (1.51680, 1.51432, 1.52238))
    barrel = 100 * (np.tan(d) / (np.tan(angle) / 1.5168) - 1)
    assert barrel < -3
    assert [each.distortion for each in found] == pytest.approx([barrel, 0, barrel], rel=1e-4)
    assert [each.lateral_colour for each in found] == pytest.approx(
        60 * (np.tan(c) - np.tan(f)) * np.array([1, 0, 1]), rel=2e-3
    )
    assert [each.chief_ray_angle for each in found] == pytest.approx(np.degrees([d, 0, d]), rel=1e-4)


def test_a_flat_fold_changes_nothing():
    header, front = ("ENPD 5", *fields(0, 6, waves=(0.5, 0.6))), (face(None, 10), face(50, 4, "N-BK7"))
    turn = fold("PARM 3 45"), face(None, 0, "MIRROR", 30), fold("PARM 3 45", thickness=-27)
    straight = measured(zmx(*front, face(-50, 47), header=header), [20])
    folded = measured(zmx(*front, face(-50, 20), *turn, header=header), [20])
    for one, other in zip(straight.fields, folded.fields, strict=True):
        assert dict(other) | {"mtf": 0} == pytest.approx(dict(one) | {"mtf": 0}, rel=2e-3, abs=1e-6)
        assert dict(other.mtf[0]) == pytest.approx(dict(one.mtf[0]), abs=0.005)


def test_a_near_object_is_measured_in_the_image():
    text = zmx(
        ideal(50, 150), header=("ENPD 15", *fields(0, 2, kind=1, waves=(0.5,))), distance=75, image=None
    )
    found = measured(text)
    assert (found.magnification, found.fields[1].distortion) == pytest.approx((-2, 0), abs=1e-9)
    assert mtfs(text, SHARES * CUTOFF)[:, 0] == pytest.approx(diffraction_limit(SHARES), abs=0.002)


def test_an_afocal_lens_is_measured_in_angle():
    def expander(gap):
        return zmx(
            ideal(-20, gap), ideal(100, 50), header=("ENPD 2", *fields(0, 1, waves=(0.5,))), image=None
        )

    found = measured(expander(80))
    assert (found.imaging, found.spot_unit, found.frequency_unit, found.efl) == (
        "afocal",
        "mrad",
        "cycles/mrad",
        None,
    )
    assert (found.magnification, found.angular_magnification) == pytest.approx((5, 0.2))
    assert (found.fields[1].distortion, found.fields[1].rms_spot) == pytest.approx((0, 0), abs=1e-6)
    # A beam 10 mm wide cuts off at 20 cycles/mrad.
    assert mtfs(expander(80), SHARES * 20)[:, 0] == pytest.approx(diffraction_limit(SHARES), abs=0.002)
    # With 1 mm more between the two, its edge converges by 0.5 mrad.
    assert measured(expander(81)).fields[0].rms_spot == pytest.approx(0.5 / 2**0.5, rel=1e-3)
    assert measure_performance(read(expander(81))).rms_spot is None


@pytest.mark.parametrize(
    ("defocus", "words"), [(-60, "narrowest 60.* mm beyond"), (10, "narrowest 10.0.* mm before")]
)
def test_an_image_surface_that_is_no_focus_is_named(defocus, words):
    found = measured(perfect(defocus), [10])
    assert (found.imaging, found.fields[0].rms_spot, found.fields[0].mtf[0].sagittal) == (
        "no_focus",
        None,
        None,
    )
    assert re.search("no focus.*" + words, found.flags[0])


def test_plain_defocus_is_measured_and_named():
    assert "best focus is 3 mm before" in measured(perfect(3)).flags[0]
    assert not any("focus" in flag for flag in measured(perfect(0.1)).flags)


@needs_public
def test_public_lenses_that_form_no_image():
    expander, relay = (
        dvr.performance(next(PUBLIC.glob(f"*/{name}.zmx")))
        for name in ("Afocal Beam Expander 50X", "Relay_exit_pupilMatched_real_Lens")
    )
    assert (expander.imaging, expander.magnification) == ("afocal", pytest.approx(50, rel=0.02))
    assert (relay.imaging, relay.fields[0].rms_spot) == ("no_focus", None)


def test_what_cannot_be_traced_is_null_with_its_reason():
    found = measured(zmx(face(50, 4, "NO-SUCH"), face(-50, 48)), [10])
    assert (found.imaging, found.fields[0].rms_spot, found.fields[0].mtf[0].tangential) == (None,) * 3
    assert "NO-SUCH is not known" in found.flags[0]
    dark = measured(
        zmx(face(None, 40), face(50, 4, 1.5, 6), face(-50, 48, None, 6), header=("ENPD 4", *fields(0, 30))),
        [10],
    )
    assert (dark.fields[1].rms_spot, dark.fields[1].mtf[0].tangential, dark.fields[1].illumination) == (
        None,
        None,
        0,
    )
    assert "No light reaches field 2." in dark.flags


def test_the_command_prints_what_the_function_returns(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["performance", str(dvr.sample("zoom")), *arguments])
        return stopped.value.code, capsys.readouterr().out

    found = dvr.performance(dvr.sample("zoom"), 2, np.array([30, 10]))
    code, text = run("--config", "2", "--frequency", "30", "--frequency", "10,0", "--json")
    assert (code, json.loads(text)) == (0, json.loads(found.model_dump_json()))
    assert (found.config, [each.frequency for each in found.fields[0].mtf]) == (2, [30, 10])
    assert f"{found.fields[-1].mtf[0].sagittal:.3f}" in run("--config", "2", "--frequency", "30")[1]
    for bad in (("--frequency", "-1"), ("--frequency", "fine"), ("--config", "9")):
        code, text = run(*bad, "--json")
        assert (code, "error" in json.loads(text)) == (2, True)


@pytest.mark.parametrize("bad", [[np.nan], [np.inf], "30", [True], [None], [10**400], range(10**9)])
def test_a_bad_frequency_is_refused(bad):
    with refused("bad_argument", "frequenc"):
        dvr.performance(dvr.sample("sonnar"), frequencies=bad)


def test_mtf_and_chief_ray_angle_can_be_stated(ws, write):
    ws.save_candidate(write(cooke()), "d", render=False)
    for incomplete in ({"mtf": 0.3}, {"mtf": 30, "mtf_frequency": 30}):
        with refused("bad_target", "frequency"):
            ws.set_targets("d", **incomplete)
    ws.set_targets("d", mtf=0.15, mtf_frequency=30, chief_ray_angle=18)
    found = ws.targets("d", 1)
    assert [str(each) for each in found.missed] == ["chief ray angle <= 18.00°"]
    assert delivered("mtf", found.performance, found.targets) == pytest.approx(0.184, abs=0.01)
    ws.set_targets("d", mtf_frequency=50, chief_ray_angle=19)
    assert [str(each) for each in ws.targets("d", 1).missed] == ["MTF at frequency 50 >= 0.150"]


def test_mtf_and_chief_ray_angle_are_read_from_merit_rows():
    rows = {
        "MTFT 1 0 2 30 0 0 0.3 1 0 0": 0.184, "MTFS 1 0 2 30 0 0 0.3 1 0 0": 0.403,
        "MTFA 1 0 3 50 0 0 0.3 1 0 0": 0.112, "MTFA 1 2 3 50 0 0 0.3 1 0 0": None,
        "MTFA 1 0 9 50 0 0 0.3 1 0 0": None, "MTFA 1 0 1 50 0 3 0.3 1 0 0": None,
        "RAID 7 2 0 0.7 0 0 12 1 0 0": 13.505,
    }  # fmt: skip
    others = "MTFA 1 0 1 50 0 0 1 1 0 0", "RAID 3 2 0 1 0 0 12 1 0 0", "RAID 7 2 0 1 0 1 12 1 0 0"
    lens = read(cooke(tail=(*rows, *others)))
    targets, now = targets_of(lens, {}), measure_performance(lens)
    assert [each.found(now) for each in targets] == pytest.approx(list(rows.values()), abs=0.012)
    assert [each.sign for each in targets] == [">="] * 6 + ["<="]


def test_the_optimiser_foresees_how_the_mtf_changes():
    lens, cell = read(cooke()), Cell("thickness", 6)
    beam, variants = find_beam(lens), Variants(lens, 2)
    variants[cell] = variants[cell] + np.array([[0.0], [0.05]])
    [target] = targets_of(lens, {"mtf": 0.5, "mtf_frequency": 30})
    moved = cooke().replace("DISZ 42.20778", "DISZ 42.25778")
    expected = [np.ravel([mtfs(text, [30], field) for field in range(3)]) for text in (cooke(), moved)]
    assert np.abs(expected[0] - expected[1]).max() > 0.1
    assert target.samples(Probe(variants, beam.launcher.model, beam)) == pytest.approx(
        np.array(expected), abs=0.003
    )


def test_a_free_repair_pulls_the_mtf_up_to_its_target(ws, write):
    ws.save_candidate(write(cooke()), "d", min_glass=1.05)
    thin = ws.review("d", 1, reviewer="screen").finding_ids[0]
    ws.set_targets("d", mtf=0.23, mtf_frequency=30)
    trial = ws.try_lever("d", 1, thin, scope="free")
    [reading] = (each for each in trial.readings if each.name == "MTF")
    assert reading.before < 0.2 < 0.23 <= reading.after
    assert {row.frequency for row in trial.acceptance} == {None, 30}
    assert min(mtfs(trial.zmx, [30], field).min() for field in range(3)) == pytest.approx(reading.after)
    assert ws.try_lever("d", 1, thin).acceptance
