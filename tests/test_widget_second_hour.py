"""What the widget says once a design has had several reviews, repairs and edits."""

import re
from pathlib import Path

import pytest
from lenses import PUBLIC, face, fields, needs_public, plates, zmx
from screens import done, edited, keep_alone, lever_of, listed, page_one, screen, send

import dvr_widget as dvr
from dvr_widget.checks.acceptance import acceptance, in_finer_detail
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.limits import Limits
from dvr_widget.formats.opening import open_lens
from dvr_widget.repair.costs import table
from dvr_widget.repair.reasons import once_for_all
from dvr_widget.repair.state import State


@pytest.fixture
def tight(ws, write):
    """One gap of 0.3 mm, under a floor of 0.5 mm."""
    return dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen", min_air=0.5)


def public(name):
    return next(PUBLIC.rglob(name))


def whole_report(widget):
    [report] = send(widget, "download", suffix=".html")["files"]
    return " ".join(re.sub("<[^>]+>", " ", report.decode()).split())


def test_a_finding_that_is_raised_again_has_one_row_and_the_reports_letter(tight, write):
    done(tight, "judge", ids=screen(tight)[0]["ids"], decision="referred", reason="Ask.")
    edited(tight, write, f"NAME again\n{plates(2)}")
    [row] = screen(tight)
    assert (row["letter"], row["referred_on"], row["precedents"][0]["reason"]) == ("A", 1, "Ask.")
    assert "1 finding open, none referred" in page_one(tight)
    done(tight, "judge", ids=[*row["ids"], *row["referred_before"]], decision="declined", reason="Fine.")
    assert "Still referred" not in str(done(tight, "leaves"))
    assert len(tight._rows) == 1


@pytest.mark.parametrize(("first", "then"), [("referred", "declined"), ("accepted", "referred")])
def test_an_answer_that_still_stands_keeps_a_row_to_change_it_in(tight, write, first, then):
    done(tight, "judge", ids=screen(tight)[0]["ids"], decision=first, reason="First.")
    edited(tight, write, f"NAME again\n{plates(2)}")
    done(tight, "judge", ids=screen(tight)[0]["ids"], decision=then, reason="Then.")
    assert {tight._answers[row["id"]]["reason"] for row in tight._rows} == {"First.", "Then."}


def test_a_referral_whose_place_is_mended_says_so_in_promote(tight, write):
    done(tight, "judge", ids=screen(tight)[0]["ids"], decision="referred", reason="Ask.")
    edited(tight, write, plates(2, gap=0.8))
    assert "Still referred to someone else: A (mended since)." in done(tight, "leaves")["lines"]


def test_a_raised_floor_is_told_from_a_lost_repair(tight, write):
    keep_alone(tight, screen(tight)[0])
    done(tight, "set_limits", fields={"min_air": "1"}, for_all_configs=False)
    assert [row["route"] for row in tight._rows] == ["Floor raised"]
    assert "Floor raised; was acted on" in page_one(tight)
    edited(tight, write, plates(2, gap=0.4))
    assert [row["route"] for row in tight._rows] == ["Back again"]


def test_a_lost_repair_is_named_on_its_revision_when_that_is_no_longer_in_work(tight, write):
    first = tight.envelope.seq
    keep_alone(tight, screen(tight)[0])
    edited(tight, write, plates(2, gap=0.4))
    lost = tight.envelope.seq
    edited(tight, write, plates(2, gap=0.9))
    done(tight, "show", other=lost)
    assert "Back again: A" in str(done(tight, "leaves"))
    done(tight, "promote", reason="It will do.")
    assert "Back again: A" in whole_report(tight).partition("What the promotion of")[2]
    # A picture that is drawn late is still of a lens from before the repair.
    done(tight, "show", other=first)
    assert "Back again" not in str(done(tight, "leaves")) + page_one(tight)


def test_the_list_of_revisions_says_which_lacks_a_repair(tight, write):
    keep_alone(tight, screen(tight)[0])
    edited(tight, write, f"NAME from the original\n{plates(2)}")
    newest = done(tight, "history", most=10)["candidates"][0]
    assert newest["descent"].endswith("but seems to lack the changes of revision 2")


def test_what_repairs_have_cost_together_is_told_in_promote_and_the_report(ws, write):
    widget = dvr.show(
        write(Path(dvr.sample("zoom")).read_text()), workspace=ws.folder, reviewer="screen", min_air=3
    )
    assert done(widget, "leaves")["losses"] == []
    row = next(row for row in screen(widget) if row["where"].startswith("Air"))
    done(widget, "try_lever", **lever_of(row, target="9"))
    costs = [str(each) for each in widget._tried.acceptance if each.is_cost and each.is_against_now]
    done(widget, "keep", number=widget._trial["number"])
    done(widget, "show_config", config=widget._lens["config"] % 3 + 1)
    left = done(widget, "leaves")
    assert (left["lost_since"], bool(costs)) == (1, True)
    assert all(each.partition(", ")[2] in str(left["losses"]) for each in costs)
    assert "Worse now than revision 1 was" in page_one(widget)
    # A trip through OpticStudio that changes nothing must not wipe the slate.
    edited(widget, write, f"NOTE 0 saved again\n{Path(widget.envelope.zmx_path).read_text()}")
    of_fields = [each for each in left["losses"] if " of field " in each]
    assert (set(done(widget, "leaves")["losses"]), bool(of_fields)) == (set(of_fields), True)


def test_a_cost_that_is_the_same_in_several_configurations_is_one_cost():
    lines = ["in configuration 3, a", "in configuration 2, b", "in configuration 1, a", "c"]
    assert once_for_all(lines) == ["in configurations 1 and 3, a", "in configuration 2, b", "c"]


def test_compare_has_the_spots_that_performance_gives(ws, write):
    def singlet(distance, *header):
        return zmx(face(50, 4, 1.5), face(None, distance), header=("ENPD 10", *header))

    widget = dvr.show(path := write(singlet(97)), workspace=ws.folder)
    spots = [dvr.performance(path).fields[0].rms_spot]
    edited(widget, write, singlet(96.7))
    spots.append(dvr.performance(path).fields[0].rms_spot)
    found = done(widget, "compare", other=listed(widget)[-1])
    spot = found["imagery"]["spots"][0]
    assert [spot["before"]["value"], spot["after"]["value"]] == pytest.approx(spots, rel=1e-6)
    assert any("RMS spot of field 1 goes" in each for each in found["losses"])


def test_compare_sets_no_field_beside_another(ws, write):
    text = Path(dvr.sample("sonnar")).read_text()
    widget = dvr.show(write(text), workspace=ws.folder)
    edited(widget, write, re.sub(r"(?m)^(YFLN \S+) \S+", r"\1 1.5", text))
    found = done(widget, "compare", other=listed(widget)[-1])
    assert (found["losses"], [each["field"] for each in found["imagery"]["spots"]][:2]) == ([], [1, 3])
    assert found["cautions"][-1] == "Not compared, since their fields differ: field 2."


def test_a_trial_says_why_it_passed_a_typed_target_and_that_the_image_is_out_of_focus(tight):
    [row] = screen(tight)
    done(tight, "try_lever", **lever_of(row, target="0.4"))
    blurred, passed, *_ = tight._trial["cautions"]
    assert "out of focus" in blurred
    assert "keeps to the floor of 0.5 mm" in passed
    done(tight, "try_lever", **lever_of(row, target="0.6"))
    assert "keeps to the floor" not in str(tight._trial["cautions"])


def test_a_trial_of_a_fixed_place_stays_in_the_configuration_on_show(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    row = next(row for row in screen(widget) if row["where"].startswith("Air") and row["config"] is None)
    for config in (2, 3):
        done(widget, "show_config", config=config)
        done(widget, "try_lever", **lever_of(row))
        assert (widget._lens["config"], widget._trial["config"]) == (config, config)


def test_a_corrected_intent_leaves_no_lever(ws, sonnar):
    widget = ws.show("sonnar", reviewer="screen")
    before = next(row for row in screen(widget, "85 mm") if row["where"] == "Whole lens")
    done(widget, "set_intent", intent="50 mm")
    after = next(row for row in widget._rows if row["id"] == before["id"])
    assert (before["route"], bool(before["levers"])) == ("Against intent", True)
    assert (after["route"], after["levers"]) == ("Now as intended", [])


def test_a_place_knows_that_it_is_locked(tight):
    name = tight._lens["places"][0]["locks"][0]["value"]
    for is_locked in (True, False):
        done(tight, "set_lock", name=name, is_locked=is_locked)
        assert tight._record["locked"] == [name] * is_locked


def test_the_distance_behind_a_cover_glass_is_not_called_the_back_focus(ws, write):
    lens = zmx(face(50, 4, 1.5), face(None, 95), face(None, 1.5, 1.5), face(None, 1.25))
    assert "image 1.25 mm behind window" in dvr.show(write(lens), workspace=ws.folder)._lens["numbers"]


@needs_public
def test_a_steeper_face_that_is_not_raised_is_explained(ws):
    widget = dvr.show(public("2031792b.zmx"), workspace=ws.folder, reviewer="screen")
    row = next(row for row in screen(widget) if row["where"] == "Surface 9")
    assert "does not raise surface 1 (68.0°)" in row["advice"]


def stopped_down(stop, gap=5.0, header=("FNUM 4 0",)):
    """A stop of this radius, this far before a weak lens of 200 mm."""
    return zmx(
        face(None, gap, None, stop), face(100, 4, 1.5, 30.0), face(None, 197.3, None, 30.0), header=header
    )


def test_a_speed_counts_only_if_its_light_gets_through(ws, write):
    # A stop 25 mm across, before a lens of 200 mm, passes f/8.
    widget = dvr.show(write(stopped_down(12.5)), workspace=ws.folder)
    assert float(re.search(r"cut to f/([\d.]+)", widget._lens["numbers"])[1]) == pytest.approx(8, rel=0.02)
    done(widget, "set_targets", fields={"f_number": "5.6"}, for_all_configs=True)
    assert ", not met" in str(done(widget, "targets"))
    for said in (str(done(widget, "leaves")), page_one(widget)):
        assert "Target not met: f-number" in said
        assert "slower than its file states" in said
    edited(widget, write, stopped_down(25.0))
    assert "cut to" not in widget._lens["numbers"]
    assert "not met" not in str(done(widget, "leaves"))


@needs_public
def test_a_zoom_saved_with_one_f_number_shows_the_speed_of_its_long_end(ws):
    widget = dvr.show(public("Tamron AF 28-200mm F3.8-5.6 Aspherical 71D.zmx"), workspace=ws.folder, config=3)
    assert float(re.search(r"cut to f/([\d.]+)", widget._lens["numbers"])[1]) == pytest.approx(5.6, rel=0.02)


@pytest.mark.parametrize(("gap", "said"), [(-1.0, "is 0.216 mm inside the glass at surface 2"), (-0.7, None)])
def test_an_iris_inside_the_glass_is_named_but_not_a_vertex_that_reaches_through_it(ws, write, gap, said):
    # The sag of a 100 mm radius is 0.784 mm at a height of 12.5 mm.
    widget = dvr.show(write(stopped_down(12.5, gap, ("ENPD 25",))), workspace=ws.folder)
    for shown in (str(widget._record["cautions"]), str(done(widget, "leaves")), page_one(widget)):
        assert said in shown if said else "no iris fits" not in shown


def test_a_dummy_in_front_moves_no_outline(ws, write):
    faces = [face(50, 4, 1.5), face(None, 97)]
    widget = dvr.show(write(zmx(*faces)), workspace=ws.folder)
    edited(widget, write, zmx(face(None, 5), *faces))
    glass = done(widget, "compare", other=listed(widget)[-1])["outlines"][0]
    assert (min(z for z, _ in glass), max(z for z, _ in glass)) == pytest.approx((5, 9), abs=1e-3)


def test_a_place_that_was_repaired_twice_has_one_letter_and_counts_once(tight):
    for floor in ("0.5", "1"):
        done(tight, "set_limits", fields={"min_air": floor}, for_all_configs=False)
        keep_alone(tight, screen(tight)[0])
    assert [row["letter"] for row in tight._rows] == ["A"]
    assert re.search(r", 1 answered.* Already answered A Air 2-3", page_one(tight))


def test_an_export_warns_of_a_target_under_the_floor(tight):
    said = done(tight, "export_lever", **lever_of(screen(tight)[0], target="0.4"))["warning"]
    assert "is under the floor of 0.5 mm" in said


def test_the_speed_in_a_trials_table_is_that_of_the_beam_that_gets_through(ws, write):
    widget = dvr.show(write(stopped_down(12.5)), workspace=ws.folder, reviewer="screen", min_glass=4.5)
    done(widget, "try_lever", **lever_of(screen(widget)[0]))
    [speed] = [each for each in widget._tried.acceptance if each.measure == "working_f_number"]
    assert (speed.now, speed.with_lever) == pytest.approx((8, 8), rel=0.02)


def test_the_best_focus_is_that_of_all_the_wavelengths(ws, write):
    def singlet(distance):
        waves = ("ENPD 10", *fields(0, waves=(0.55, 0.6)), "PWAV 1")
        return write(
            zmx(
                ["CURV 0.02", "DISZ 4", "DIAM 15 1", "GLAS N-BK7"],
                face(None, distance, None, 15.0),
                header=waves,
            )
        )

    said = " ".join(dvr.performance(singlet(95.8)).flags)
    best = 95.8 - float(re.search(r"best focus is ([\d.]+) mm before", said)[1])
    spots = [dvr.performance(singlet(best + shift)).fields[0].rms_spot for shift in (-0.02, 0, 0.02)]
    assert min(spots) == spots[1]


def test_a_focal_length_target_is_held_at_infinity_though_a_close_focus_is_nearer_to_it(ws, write):
    # Two thin lenses of 100 mm give 100² / (200 - gap): 52.63 mm at a gap of 10, and 55.56 mm at 20.
    ideal = ["TYPE PARAXIAL", "PARM 1 100", "DIAM 10 1"]
    rows = ("MNUM 2 1", "THIC 0 1 1e10", "THIC 0 2 500", "THIC 1 1 10", "THIC 1 2 20")
    widget = dvr.show(write(zmx([*ideal, "DISZ 10"], [*ideal, "DISZ 47"], tail=rows)), workspace=ws.folder)
    done(widget, "set_targets", fields={"efl": "55.556"}, for_all_configs=True)
    assert "Now 52.632 mm in configuration 1, not met" in str(done(widget, "targets"))


def test_a_wafer_is_mended_only_within_the_limit_that_its_finding_shows(ws, write):
    def wafer(centre):
        return zmx(face(250, centre, 1.5, 25.0), face(-250, 249, None, 25.0))

    widget = dvr.show(write(wafer(3.4)), workspace=ws.folder, reviewer="screen", min_glass=0.5)
    [row] = screen(widget)
    # Its mean thickness is its centre less the sag of one face, which is 1.25 mm.
    needed = 50 / row["gauges"][0]["reading"]["high"] + 1.25
    assert needed < float(row["levers"][0]["target"]) < 1.05 * needed
    edited(widget, write, wafer(needed - 0.05))
    assert (widget._rows[0]["route"], bool(widget._rows[0]["levers"])) == ("Floor met; rare", True)
    edited(widget, write, wafer(needed + 0.05))
    assert widget._rows[0]["route"] == "Mended since"


def test_a_gap_that_breaks_two_floors_names_both(tight):
    done(tight, "set_limits", fields={"min_air_edge": "1.5"}, for_all_configs=False)
    assert "The centre is under its floor too: 0.3 mm, against 0.5 mm." in screen(tight)[0]["verdict"]


def test_a_dummy_that_splits_a_gap_is_not_read_as_added_length(ws, write):
    widget = dvr.show(write(zmx(face(50, 4, 1.5), face(None, 97))), workspace=ws.folder)
    edited(widget, write, zmx(face(50, 4, 1.5), face(None, 90), face(None, 7)))
    [change] = done(widget, "compare", other=listed(widget)[-1])["changes"]
    assert change[2].endswith("the whole distance across it is the same")


def test_a_trial_names_air_at_the_edge_that_it_uses_up(ws, write):
    # The faces of this gap curve towards each other, and leave 0.495 mm at the edge.
    def pair(gap):
        return zmx(face(50, 4, 1.5), face(100, gap), face(-100, 4, 1.5), face(-50, 90))

    widget = dvr.show(write(pair(1.5)), workspace=ws.folder, shop="ground")
    done(widget, "raise_finding", surfaces=[2, 3], direction="looks_generous", note="")
    done(widget, "try_lever", **lever_of(widget._rows[0], target="1.1"))
    assert re.search(r"tight in gap 2-3 \(0\.49\d mm to 0\.", str(widget._trial["cautions"]))
    assert not widget._trial["is_of_a_limit"]


def test_a_changed_field_leaves_the_others_compared_with_the_lens_before_its_repairs(ws, write):
    widget = dvr.show(write(Path(dvr.sample("sonnar")).read_text()), workspace=ws.folder, reviewer="screen")
    keep_alone(widget, screen(widget)[0])
    text = re.sub(r"(?m)^(YFLN \S+) \S+", r"\1 1.5", Path(widget.envelope.zmx_path).read_text())
    edited(widget, write, re.sub(r"(?s)(SURF 2\b.*?DISZ )\S+", r"\g<1>1.5", text, count=1))
    left = done(widget, "leaves")
    assert any("RMS spot of field 1" in each for each in left["losses"])
    for said in (str(left["lines"]), page_one(widget)):
        assert "Not compared with revision 1, which has other fields: field 2." in said


def test_a_defocus_is_named_though_spherical_aberration_would_be_left(write):
    # This singlet's paraxial focus is at 97.33 mm. At f/4 its best is about 1.2 mm nearer.
    lens = zmx(face(50, 4, 1.5, 15.0), face(None, 97.6, None, 15.0), header=("ENPD 25",))
    assert "out of focus" in str(dvr.performance(write(lens)).flags)


def test_a_field_that_comes_to_miss_a_target_is_a_cost_though_another_missed_it_already(write):
    def state(distance, stated=None):
        lens = zmx(face(50, 4, 1.5), face(None, distance), header=("ENPD 5", *fields(0, 5)))
        file = open_lens(write(lens))
        return State(file, DesignAudit.under(file.prescription, Limits()), 1, stated or {})

    def on_axis(rows):
        return next(each for each in rows if (each.measure, each.field) == ("rms_spot", 1))

    free = on_axis(table(state(97.2), None, state(97.18)))
    between = {"rms_spot": (free.now + free.with_lever) / 2}
    assert (free.is_cost, free.now < free.with_lever) == (False, True)
    assert on_axis(table(state(97.2, between), None, state(97.18))).is_cost


def perfect(write, defocus):
    lens = zmx(["TYPE PARAXIAL", "PARM 1 100", f"DISZ {100 + defocus}"], header=("ENPD 25",), image=None)
    return DesignAudit.under(open_lens(write(lens)).prescription, Limits())[1]


def test_a_loss_of_mtf_at_a_higher_frequency_than_the_tables_is_found(write):
    pair = perfect(write, 0), perfect(write, 0.025)
    coarse = acceptance(pair[:1], None, pair[1:], [25])
    assert not any(each.is_cost for each in coarse if each.frequency)
    assert {each.frequency for each in in_finer_detail(*pair, coarse)} == {50, 100}


def test_a_declined_place_that_gets_worse_says_so_in_its_row(tight, write):
    done(tight, "judge", ids=screen(tight)[0]["ids"], decision="declined", reason="A spacer.")
    edited(tight, write, plates(2, gap=0.1))
    assert [row["route"] for row in tight._rows] == ["Worse since"]


def test_nothing_is_mended_since_a_later_revision(ws, write):
    widget = dvr.show(write(plates(2, gap=0.8)), workspace=ws.folder, reviewer="screen", min_air=0.5)
    edited(widget, write, plates(2))
    screen(widget)
    done(widget, "go_back", other=1)
    [row] = widget._rows
    assert (row["gauges"][0]["value"], "Mended" in row["route"] + row["since"]) == ("0.8 mm", False)


def test_a_loss_in_finer_detail_is_still_told_once_the_coarser_mtf_is_a_cost_too(write):
    pair = perfect(write, 0), perfect(write, 0.06)
    coarse = acceptance(pair[:1], None, pair[1:], [25])
    assert all(each.is_cost for each in coarse if each.frequency)
    assert {each.frequency for each in in_finer_detail(*pair, coarse)} == {50, 100}


def test_an_earlier_decision_has_the_revision_and_the_size_that_were_judged(tight, write):
    [row] = screen(tight)
    edited(tight, write, plates(2, gap=0.42))
    done(tight, "judge", ids=row["ids"], decision="accepted", reason="A spacer.")
    edited(tight, write, plates(2, gap=0.45))
    [earlier] = screen(tight)[0]["precedents"]
    assert (earlier["revision"], "0.42 mm on the axis" in earlier["then"]) == (2, True)


def test_a_trial_says_that_the_lens_grows_and_that_an_accepted_place_changes(tight):
    [row] = screen(tight)
    done(tight, "judge", ids=row["ids"], decision="accepted", reason="A stock spacer.")
    # The repair would otherwise take the room out of the glass.
    done(tight, "set_lock", name="element:1-2,element:3-4", is_locked=True)
    done(tight, "try_lever", **lever_of(row, target="1.3"))
    tracks = tight._tried.before.total_track, tight._tried.after.total_track
    said = " ".join(tight._trial["cautions"])
    assert float(re.search(r"gets ([\d.]+) mm longer", said)[1]) == pytest.approx(
        tracks[1] - tracks[0], abs=1e-3
    )
    assert "It changes 2-3, which you accepted as it was." in said
