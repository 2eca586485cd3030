"""A repair is the least change that mends the finding, and all that it costs is shown."""

import json

import numpy as np
import pytest
from lenses import PUBLIC, audited, face, fields, finding, needs_public, read, refused, zmx
from repairing import SLIDING, assert_as_good, gauss, head_of, moved, screened

import dvr_widget as dvr
from dvr_widget.checks.performance import measure_performance
from dvr_widget.rays.aiming import Launcher
from dvr_widget.repair.forecast import Forecast, Plan, Squares, fewest_steps

VARIABLE = "VDSZ 0 0"


def dispositions(outcome):
    return {judgment.disposition for judgment in outcome.judgments}


def test_a_tight_gap_is_mended_by_spacings_alone(ws, write):
    trial = ws.try_lever("d", 1, screened(ws, write, gauss(), min_air=0.51)[2, 3])
    assert (trial.scope, trial.is_fixed, trial.costs, trial.remade) == ("least", True, [], [])
    assert moved(gauss(), trial.zmx, "shape") == moved(gauss(), trial.zmx, "semi_diameter") == []
    spacings = moved(gauss(), trial.zmx, "thickness")
    assert {2, 9} <= set(spacings) <= {2, 5, 6, 9, 11}
    surfaces = read(trial.zmx).surfaces
    assert [(each.what, each.surfaces[0], each.after) for each in trial.changes] == [
        ("spacing", number, surfaces[number].thickness) for number in spacings
    ]
    assert surfaces[2].thickness == pytest.approx(0.561, abs=0.002)
    assert_as_good(gauss(), trial.zmx)


def test_the_free_scope_is_a_new_design(ws, write):
    trial = ws.try_lever("d", 1, screened(ws, write, gauss(), min_air=0.6)[2, 3], scope="free")
    assert len(moved(gauss(), trial.zmx, "shape")) == 10
    assert len(trial.remade) == 6
    assert trial.after.back_focus > trial.before.back_focus - 0.05
    with refused("bad_argument", "least or free"):
        ws.try_lever("d", 1, trial.finding_ids[0], scope="most")


def test_radii_change_only_where_thicknesses_will_not_do_and_then_the_fewest(ws, write):
    text = zmx(face(52, 2.2, 1.5), face(-52, 51.2), header=("ENPD 10", *fields(0, 3)), image=3)
    [thin] = screened(ws, write, text).values()
    ws.set_targets("d", back_focus=40)
    trial = ws.try_lever("d", 1, thin)
    assert (trial.is_fixed, trial.costs, trial.remade) == (True, [], [(1, 2)])
    assert len(moved(text, trial.zmx, "shape")) == 1


def test_a_trial_mends_its_own_class_and_leaves_the_other_no_worse(ws, write):
    ids = screened(ws, write, gauss(), min_air=0.6, min_glass=2.5)
    trial = ws.try_lever("d", 1, ids[2, 3])
    was, now = (audited(each, min_air=0.6, min_glass=2.5) for each in (gauss(), trial.zmx))
    assert [each.surfaces for each in now.clearance.violations] == [(1, 2)]
    assert now.space((1, 2)).least >= was.space((1, 2)).least - 0.001
    assert (trial.is_fixed, set(trial.finding_ids)) == (True, {ids[2, 3], ids[9, 10]})


@pytest.mark.parametrize(("target", "centre"), [(None, 0.66), (0.6, 0.6)])
def test_a_margin_is_kept_past_the_floor_unless_the_target_is_the_designers(ws, write, target, centre):
    trial = ws.try_lever("d", 1, screened(ws, write, gauss(), min_air=0.6)[2, 3], target=target)
    assert read(trial.zmx).surfaces[2].thickness == pytest.approx(centre, abs=0.0015)
    assert trial.is_fixed


def test_the_margin_is_the_shops(ws, write):
    trial = ws.try_lever("d", 1, screened(ws, write, gauss(), shop="ground", min_air=0.6)[2, 3])
    margin = ws.status("d").candidates[0].limits.margin
    assert margin != pytest.approx(0.06)
    assert read(trial.zmx).surfaces[2].thickness == pytest.approx(0.6 + margin, abs=0.0015)


@pytest.mark.parametrize("scope", ["least", "free"])
def test_the_place_of_a_lever_moves_though_the_file_flags_other_variables(ws, write, scope):
    text = gauss(more={5: [VARIABLE], 6: [VARIABLE], 11: [VARIABLE]})
    trial = ws.try_lever("d", 1, screened(ws, write, text, min_air=0.6)[2, 3], scope=scope)
    assert trial.is_fixed
    assert {2, 9} <= set(moved(text, trial.zmx, "thickness")) <= {2, 5, 6, 9, 11}
    assert moved(text, trial.zmx, "shape") == []
    assert "The lever also frees the thickness of surfaces 2 and 9." in trial.variables


def test_the_table_covers_each_field_and_configuration_and_agrees_with_the_files(ws, write):
    trial = ws.try_lever("d", 1, screened(ws, write, gauss(SLIDING), min_air=0.6)[2, 3])
    spots = {(row.config, row.field): row for row in trial.acceptance if row.measure == "rms_spot"}
    assert set(spots) == {(config, field) for config in (1, 2, 3) for field in (1, 2, 3)}
    for (config, field), row in spots.items():
        was, now = (measure_performance(read(each, config)) for each in (gauss(SLIDING), trial.zmx))
        assert (row.now, row.with_lever) == pytest.approx((was.spots[field - 1], now.spots[field - 1]))
    losses = [row.loss for row in trial.acceptance]
    assert losses == sorted(losses, reverse=True)
    assert {"mtf_sagittal", "lateral_colour", "diameter", "rim_edge"} <= {
        row.measure for row in trial.acceptance
    }


def test_a_lever_that_spoils_what_the_same_run_would_gain_has_a_cost(ws, write):
    # The singlet is the wrong way round, so even under the lever a free run improves on it.
    text = zmx(
        face(-60, 3, 1.5, 8), face(-18, 51, None, 8, "MAZH 0 0"), header=("ENPD 10", *fields(0, 1)), image=2
    )
    saved = ws.save_candidate(write(text), "d")
    [steep] = ws.record_findings("d", 1, saved.png_sha256, [finding("steep_bend", 1)]).finding_ids
    ws.set_targets("d", back_focus=40, total_track=70)
    trial = ws.try_lever("d", 1, steep, "CVGT", target=0.06, scope="free")
    spot = next(row for row in trial.acceptance if row.measure == "rms_spot")
    assert spot.now > spot.with_lever > 1.2 * spot.without_lever
    assert (spot.is_cost, str(spot) in trial.costs, "without the lever" in str(spot)) == (True, True, True)


def test_a_target_over_the_designers_ceiling_is_never_acted_on(ws, write):
    tight = screened(ws, write, gauss(), min_glass=2.5, max_glass=14.6)[1, 2]
    assert "over your ceiling of 14.6 mm" in ws.export_lever("d", 1, tight, "CTGT", target=14.7).warning
    trial = ws.try_lever("d", 1, tight, "CTGT", target=14.7)
    assert not trial.is_fixed
    assert any("14.6 mm" in each for each in trial.not_met)
    ws.keep_trial(trial)
    assert tight in ws.status("d").open_finding_ids


def test_a_judgment_has_two_lines_and_keeps_the_table(ws, write, tmp_path):
    ids = screened(ws, write, gauss(), min_air=0.6)
    trial = ws.try_lever("d", 1, ids[2, 3])
    declined = ws.decline_trial(trial)
    ws.keep_trial(trial)
    stored = dvr.Workspace(ws.folder).status("d").judgments
    assert [(each.disposition, each.reason) for each in stored] == [
        ("declined", trial.decline_reason),
        ("acted", trial.summary),
    ]
    assert set(declined.finding_ids) == set(ids.values())
    for judgment in stored:
        assert [len(line) < 180 for line in judgment.reason.split("\n")] == [True, True]
        assert [row.model_dump() for row in judgment.acceptance] == [
            row.model_dump() for row in trial.acceptance
        ]
    ws.verify()
    assert trial.acceptance[0].label in ws.write_report("d", tmp_path / "report.html").read_text("utf-8")


def test_unattended_a_repair_with_a_cost_is_declined_with_that_number(ws, write):
    text = zmx(face(52, 2.2, 1.5), face(-52, 51.2), header=("ENPD 10", *fields(0, 3)), image=3)
    screened(ws, write, text, min_glass=3)
    outcome = ws.steer("d", 1, no_human=True)
    [judgment] = outcome.judgments
    assert (outcome.seq, judgment.disposition, outcome.changes) == (1, "declined", [])
    assert judgment.acceptance[0].is_cost
    assert judgment.reason.split("\n")[1].startswith(f"Cost: {judgment.acceptance[0]}")


def expander(scale=5):
    """A Galilean beam expander whose first element is thin, in a file that does not say that it is afocal."""
    gap = 20 * scale - 20 - 1 / 1.5 - 4 / 1.5
    faces = (
        face(-10, 1, 1.5, 3),
        face(None, gap, None, 3),
        face(None, 4, 1.5, 9),
        face(-10 * scale, 50, None, 9),
    )
    return zmx(*faces, header=("ENPD 2", *fields(0, 0.2)))


def beam_ratio(data):
    rays = Launcher.of(read(data)).trace(np.array([[0], [0], [0], [0.01]]))
    return rays.points[-2, 1, 0] / rays.points[1, 1, 0], rays.direction[1, 0]


@pytest.mark.parametrize("scope", ["least", "free"])
def test_an_afocal_lens_keeps_its_magnification_and_stays_collimated(ws, write, scope):
    trial = ws.try_lever("d", 1, screened(ws, write, expander(), min_glass=2)[1, 2], scope=scope)
    (was, _), (now, slope) = beam_ratio(expander()), beam_ratio(trial.zmx)
    assert (trial.is_fixed, was) == (True, pytest.approx(5, rel=1e-3))
    assert now == pytest.approx(was, rel=1e-3)
    assert abs(slope) < 2e-6
    assert {row.unit for row in trial.acceptance if row.measure == "rms_spot"} == {"mrad"}
    assert "judged in angle" in trial.variables


@pytest.mark.parametrize("scope", ["least", "free"])
def test_a_lens_is_not_focused_on_an_image_surface_that_is_no_focus(ws, write, scope):
    text = gauss().replace("DISZ 65.77", "DISZ 5")
    trial = ws.try_lever("d", 1, screened(ws, write, text, min_air=0.6)[2, 3], scope=scope)
    assert trial.is_fixed
    assert trial.after.rms_spot == pytest.approx(trial.before.rms_spot, rel=0.02)
    assert "no focus" in trial.variables


def test_a_missed_target_on_the_length_is_reached_and_one_on_the_image_is_only_held(ws, write):
    tight = screened(ws, write, gauss(), min_air=0.6)[2, 3]
    ws.set_targets("d", total_track=138.3, rms_spot=0.001)
    trial = ws.try_lever("d", 1, tight)
    assert trial.before.total_track > 138.4 > 138.3 >= trial.after.total_track
    assert trial.without_lever.total_track <= 138.3
    assert trial.after.rms_spot <= trial.before.rms_spot * 1.002
    assert (trial.costs, trial.reached) == ([], ["total track <= 138.3 mm"])
    assert "also reaches your target total track" in trial.variables


def test_no_element_is_made_anew_for_a_target_that_the_lever_is_not_about(ws, write):
    tight = screened(ws, write, gauss(), min_air=0.51)[2, 3]
    ws.set_targets("d", total_track=136)
    trial = ws.try_lever("d", 1, tight)
    assert (trial.is_fixed, trial.costs, trial.reached) == (True, [], [])
    assert (moved(gauss(), trial.zmx, "shape"), len(trial.remade) <= 1) == ([], True)
    assert any(each.startswith("total track") for each in trial.not_met)


@needs_public
def test_no_element_is_made_anew_for_a_micron(ws, write):
    [lens] = PUBLIC.rglob("Canon FD28mm f2.8 SC.zmx")
    ids = screened(ws, write, lens, shop="strict")
    trial = ws.try_lever("d", 1, ids[12, 13], siblings={"10-11": None})
    assert (trial.is_fixed, trial.costs) == (True, [])
    assert min(abs(each.after - each.before) for each in trial.changes if each.what == "thickness") > 0.01


def test_the_fewest_steps_come_from_the_lowest_tier_that_will_do():
    def chosen(*rates):
        """Two sums of the four steps must reach 10, where steps are cheap."""
        nothing = Squares(np.zeros(0), np.zeros((0, 4)), np.zeros((0, 4, 4)))
        drift = Squares(np.zeros(1), np.zeros((1, 4)), 1e-6 * np.eye(4)[None])
        forecast = Forecast(drift, np.full(2, 10.0), -np.array(rates, dtype=float), nothing, np.zeros(0))
        plan = Plan(forecast, np.zeros(4, dtype=bool), np.zeros(4))
        return np.flatnonzero(fewest_steps(plan, np.array([0, 0, 1, 1]), 1, np.ones_like).chosen).tolist()

    assert chosen([1, 0, 9, 9], [0, 1, 9, 9]) == [0, 1]
    assert chosen([1, 1, 9, 9], [0, 1, 9, 9]) == [1]
    assert chosen([1, 0, 0, 0], [0, 0, 0, 1]) == [0, 3]


def test_the_commands_show_the_cost_first_and_then_what_changed(ws, write, run):
    at = ("--workspace", ws.folder, "--design", "d", "--seq", 1)
    tight = screened(ws, write, gauss(), min_air=0.6)[2, 3]
    lines = run("try", *at, "--id", tight, "--target", 9).splitlines()
    assert lines[1].startswith("Cost: ")
    assert any("space 2-3 spacing" in line for line in lines)
    said = run("try", *at, "--id", tight, "--decline", "--json")
    assert tight in said["declined_finding_ids"]
    assert {"field", "config", "now", "without_lever", "with_lever"} <= set(said["acceptance"][0])
    assert run("try", *at, "--id", tight, "--keep", "--decline", "--json", code=2)["error"] == "bad_argument"
    assert json.dumps(run("steer", *at, "--no-human", "--scope", "free", "--json")["scope"]) == '"free"'


@needs_public
def test_the_minolta_gets_its_gap_without_a_new_radius_or_a_knife_edge_at_the_rim(ws, write):
    path = PUBLIC / "opticsdatabase/Konica Minolta 50mm F1.4 MD.zmx"
    trial = ws.try_lever("d", 1, screened(ws, write, path, min_air=0.1)[13, 14])
    assert (trial.is_fixed, trial.costs) == (True, [])
    assert len(moved(path.read_bytes(), trial.zmx, "shape")) <= 1
    assert audited(trial.zmx).space((3, 4)).edge_own > 0.9 * 1.359
    assert_as_good(path.read_bytes(), trial.zmx)


@needs_public
def test_a_phone_lens_gives_up_no_field_for_another_and_keeps_its_cover_glass(ws, write):
    path = PUBLIC / "lenslibrary/7558005a.zmx"
    screened(ws, write, path, min_glass=0.4, min_air=0.1)
    outcome = ws.steer("d", 1, no_human=True)
    assert_as_good(path.read_bytes(), head_of(outcome))
    assert read(head_of(outcome)).surfaces[9].thickness == 0.3
    assert outcome.after.chief_ray_angle < outcome.before.chief_ray_angle + 0.5
    assert all(
        "Cost: " in each.reason or "window" in each.reason
        for each in outcome.judgments
        if each.disposition == "declined"
    )


@needs_public
def test_the_beam_expander_keeps_its_fifty_times(ws, write):
    path = PUBLIC / "opticsdatabase/Afocal Beam Expander 50X.zmx"
    screened(ws, write, path, min_glass=2)
    outcome = ws.steer("d", 1, no_human=True)
    assert "acted" in dispositions(outcome)
    assert beam_ratio(head_of(outcome))[0] == pytest.approx(beam_ratio(path.read_bytes())[0], rel=1e-3)


@needs_public
def test_the_relay_is_not_optimised_on_its_beam(ws, write):
    path = PUBLIC / "optical-design/Relay_exit_pupilMatched_real_Lens.zmx"
    trial = ws.try_lever("d", 1, next(iter(screened(ws, write, path, min_glass=5.2).values())))
    assert trial.after.rms_spot == pytest.approx(trial.before.rms_spot, rel=0.02)
    assert "no focus" in trial.variables


@needs_public
def test_the_objectives_unflagged_thickness_moves_and_its_spot_holds(ws, write):
    path = PUBLIC / "optical-design/MicroscopeObjective_tolerence_ready.zmx"
    trial = ws.try_lever("d", 1, screened(ws, write, path, min_glass=0.1, min_air=0.01)[8, 9])
    assert (trial.is_fixed, trial.costs) == (True, [])
    assert 8 in moved(path.read_bytes(), trial.zmx, "thickness")
    assert_as_good(path.read_bytes(), trial.zmx)


def test_a_lens_that_looks_too_long_is_shortened_only_if_that_costs_nothing(ws, write):
    saved = ws.save_candidate(write(gauss()), "d")
    seen = [
        finding("not_the_expected_form", None, note) for note in ("It is too long.", "This is no Biogon.")
    ]
    long, odd = ws.record_findings("d", 1, saved.png_sha256, seen).finding_ids
    answers = {each.finding_ids[0]: each for each in ws.steer("d", 1, no_human=True).judgments}
    assert answers[odd].disposition == "referred"
    assert "total track 138.47 mm to 12" in answers[long].reason
    assert (answers[long].disposition == "declined") == any(row.is_cost for row in answers[long].acceptance)


@needs_public
def test_a_pupil_that_ends_where_rays_fail_does_not_block_a_small_change(ws, write):
    [path] = PUBLIC.glob("*/Zeiss Distagon T*f1.4 35mm Contax.zmx")
    screened(ws, write, path, min_glass=0.8, min_air=0.05)
    outcome = ws.steer("d", 1, no_human=True)
    assert (outcome.violations, outcome.remade) == ([], [])


@needs_public
def test_a_face_taken_further_past_the_shops_slope_is_a_cost(ws):
    [path] = PUBLIC.glob("*/7558005b.zmx")
    ws.save_candidate(path, "d", shop="moulded", min_air=0.2, min_glass=0.45, max_glass=0.68)
    ws.set_targets("d", chief_ray_angle=25)
    tight = next(each for each in ws.review("d", 1, reviewer="screen").routes if each.key == (2, 3))
    trial = ws.try_lever("d", 1, tight.finding_id)
    was, now = (audited(data).anatomy.slope(8).angle for data in (path.read_bytes(), trial.zmx))
    assert (was > 45, any("slope of surface 8" in each for each in trial.costs)) == (True, now > was + 0.25)
    assert any("glass 7-8 is" in each and "ceiling 0.68 mm" in each for each in trial.not_met)


@needs_public
def test_an_automatic_size_that_shrinks_is_among_the_changes(ws):
    [path] = PUBLIC.glob("*/Bertele USP1699682.zmx")
    saved = ws.save_candidate(path, "d", shop="ground")
    [thin] = ws.record_findings("d", 1, saved.png_sha256, [finding("too_thin", (6, 7))]).finding_ids
    trial = ws.try_lever("d", 1, thin)
    was, now = (audited(data).lens.surfaces[4].semi_diameter for data in (path.read_bytes(), trial.zmx))
    assert now < 0.98 * was
    assert ("diameter", (4,)) in [(each.what, each.surfaces) for each in trial.changes]


@needs_public
def test_the_image_is_not_given_up_to_hold_a_rim(ws):
    [lens] = PUBLIC.rglob("Olympus M.Zuiko 17mm F2.8.zmx")
    saved = ws.save_candidate(lens, "d", shop="strict")
    [thick] = ws.record_findings("d", 1, saved.png_sha256, [finding("too_thick", (10, 11))]).finding_ids
    trial = ws.try_lever("d", 1, thick, target=2.6)
    assert (trial.is_fixed, trial.remade) == (True, [(10, 11)])
    assert [row.measure for row in trial.acceptance if row.is_cost] == ["rim_edge"]
    assert_as_good(lens.read_bytes(), trial.zmx)


@needs_public
def test_a_trial_that_bends_most_faces_does_not_pass_for_the_least(ws, write):
    [lens] = PUBLIC.rglob("Canon FD28mm f2.8 SC.zmx")
    ids = screened(ws, write, lens, shop="strict")
    for place, is_far in (((13, 14), True), ((10, 11), False)):
        trial = ws.try_lever("d", 1, ids[place])
        n_bent = len(moved(lens.read_bytes(), trial.zmx, "shape"))
        assert (n_bent > 7, "nearly a new design" in trial.variables) == (is_far, is_far)
