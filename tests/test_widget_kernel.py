"""The widget's kernel side, where a browser could not arrange the timing or cover the cases."""

import csv
import hashlib
import json
import os
import re
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lenses import (
    PUBLIC,
    REPOSITORY,
    SINGLET,
    face,
    finding,
    needs_public,
    plates,
    public_files,
    refused,
    zmx,
)
from screens import ask, done, edited, keep_alone, lever_of, listed, page_one, screen, send

import dvr_widget as dvr
from dvr_widget.api.magic import dvr as magic
from dvr_widget.widget.handover import take_over
from dvr_widget.widget.typed import typed_number
from dvr_widget.widget.wording import plain


def test_a_queued_click_binds_to_the_candidate_that_was_on_screen(ws, write):
    first = ws.save_candidate(write(plates()), "d")
    ids = ws.review("d", 1, reviewer="screen").finding_ids
    ws.save_candidate(write(SINGLET), "d")
    done(ws.show("d", 2), "judge", seq=1, ids=ids, decision="referred", reason="Ask.")
    assert ws.status("d").judgments[0].artifact_sha256 == first.artifact_sha256


def test_a_picture_goes_only_where_its_button_said(ws, sonnar, server):
    widget = ws.show("sonnar", intent="a Sonnar")
    (local,) = widget._activity["buttons"]
    done(widget, "set_reviewer", kind="claude", model="first", base_url=server.url, command="")
    pressed = widget._activity["buttons"][0]["label"]
    done(widget, "set_reviewer", kind="claude", model="second", base_url=server.url, command="")
    assert "nothing was sent" in ask(widget, "review", button=pressed, intent="a Sonnar")["message"]
    assert (server.requests, widget._activity["buttons"][1]) == ([], local)


def test_a_record_that_cannot_be_read_is_said_to_be_so(ws, sonnar):
    widget = ws.show("sonnar")
    record = ws.folder / "record.sqlite"
    whole = record.read_bytes()
    record.write_bytes(b"not a database" * 100)
    widget._look()
    assert "damaged" in widget._activity["unreadable"]
    record.write_bytes(whole)
    widget._look()
    assert widget._activity["unreadable"] is None


def test_a_file_that_is_touched_or_gone_is_not_offered(ws, write):
    path = write(SINGLET)
    widget = ws.show(ws.save_candidate(path).design_name)
    offers = []
    for change in (lambda: os.utime(path, (1, 1)), path.unlink, lambda: write(plates())):
        change()
        widget._look()
        offers.append(widget._activity["changed_file"])
    assert offers == [None, None, "lens.zmx"]


@pytest.mark.parametrize(
    ("text", "unit", "number"),
    [
        ("f/1.4", "f/", 1.4), ("F2", "f/", 2), ("2%", "%", 2), ("40 %", "", 0.4), ("0,8", "mm", 0.8),
        ("0,125", "mm", 0.125), ("80 µm", "mm", 0.08), ("0.005mm", "µm", 5), ("25°", "°", 25),
        (" ", "mm", None), ("\u22120.02", "1/mm", -0.02),
    ],
)  # fmt: skip
def test_a_number_is_read_as_a_designer_writes_it(text, unit, number):
    assert typed_number(text, "It", unit) == pytest.approx(number)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1,200", "write 1200 or 1.200"),
        ("2%", "in mm"),
        ("f/2", "in mm"),
        ("1.2.3", "1.2.3"),
        ("inf", "a number"),
    ],
)
def test_a_number_that_could_mislead_is_refused(text, words):
    with refused("bad_argument", words):
        typed_number(text, "It", "mm")


@given(st.floats(-1e6, 1e6))
def test_a_number_that_is_shown_is_read_back_the_same(number):
    assert typed_number(repr(number), "It", "mm") == number


def test_a_back_focus_must_fit_in_the_track(ws, sonnar):
    widget = ws.show("sonnar")

    def apply(**fields):
        return ask(widget, "set_targets", fields=fields, for_all_configs=False)

    assert "does not fit in a total track of 62.156 mm" in apply(back_focus="70")["message"]
    assert apply(back_focus="70", total_track="120", f_number="f/1.4", distortion="2%") is None
    assert "does not fit" in apply(total_track="")["message"]
    stated = {each.quantity: each.value for each in ws.targets("sonnar", 1).targets}
    assert stated == {"back_focus": 70, "total_track": 120, "f_number": 1.4, "distortion": 2}


def test_the_tools_words_lose_their_code_names_and_a_files_name_does_not():
    assert plain("max_air (1 mm) is under min_air in my_lens.zmx; use seq 3 (roles= in Python).") == (
        "The air ceiling (1 mm) is under the air floor in my_lens.zmx; use candidate 3."
    )


# These hold names that are the front end's to use, and are never shown.
UNSHOWN = {"name", "value", "kin", "measure", "key", "version", "role", "path", "id", "ids", "token"}
CODE = re.compile(
    r"\b[a-z]+_[a-z_]+\b|\b[A-Z]+_[A-Z_]+\b|CONFIRMED|REPORTED|SUGGESTION|\bseq\b|\d{4}-\d\d-\d\d|--[a-z]|\bNone\b|\bnan\b"
)


def words_in(view):
    if isinstance(view, dict):
        return [words for key, each in view.items() if key not in UNSHOWN for words in words_in(each)]
    return (
        [w for each in view for w in words_in(each)]
        if isinstance(view, list)
        else [view] * isinstance(view, str)
    )


SAMPLES = [dvr.sample(name) for name in ("double-gauss", "sonnar", "zoom", "folded")]
PUBLISHED = [pytest.param(path, marks=needs_public) for path in public_files()[::60] or [PUBLIC]]


@pytest.mark.parametrize("path", [*SAMPLES, *PUBLISHED], ids=lambda path: path.name)
def test_any_kind_of_lens_fills_every_part_of_the_widget_in_plain_words(ws, write, path):
    widget = dvr.show(write(path.read_bytes()), workspace=ws.folder, reviewer="screen")
    saved, spaces = widget.envelope, dvr.check_clearance(path).spaces
    screen(widget)
    own = done(
        widget, "raise_finding", surfaces=[], direction="not_the_expected_form", note="It is 5 mm too long."
    )
    ids = ws.status("lens").open_finding_ids
    done(widget, "judge", ids=ids, decision="referred", reason="For the shop.")
    done(widget, "promote", reason="As it is.")

    assert widget._picture == Path(saved.png_path).read_bytes()
    assert [(place["kind"], tuple(place["surfaces"])) for place in widget._lens["places"]] == [
        *((space.kind, space.surfaces) for space in spaces),
        *(("surface", (number,)) for number in saved.surface_labels),
        ("system", ()),
    ]
    assert sorted(row["id"] for row in widget._rows) == sorted(widget._answers) == sorted(ids)
    assert not next(row for row in widget._rows if row["id"] == own["id"])["has_unchecked_number"]
    assert all(row["verdict"] and row["lines"] for row in widget._rows)
    assert (widget._record["n_open"], widget._record["promotion"]["seq"], listed(widget)) == (0, 1, [1])
    results = [done(widget, name) for name in ("shops", "targets", "locks")]
    compared = done(widget, "compare", other=1)
    assert (compared["changes"], bool(compared["outlines"])) == ([], True)
    shown = [widget._lens, widget._rows, widget._answers, widget._record, widget._activity, *results]
    # One NaN in a message would stop the browser reading any of it.
    json.dumps(shown, allow_nan=False)
    assert [words for words in words_in(shown) if CODE.search(words)] == []
    assert send(widget, "download", suffix=".zmx")["files"] == [Path(saved.zmx_path).read_bytes()]

    # An outline that is laid over the picture meets the faces that are drawn there.
    for panel in widget._lens["panels"]:
        points = np.vstack(compared["outlines"]) * (1, -1) * panel["px_per_mm"] + panel["origin"]
        glass = {number for space in spaces if space.role == "element" for number in space.surfaces}
        for stamp in (each for each in panel["stamps"] if each["surface"] in glass):
            assert np.linalg.norm(points - stamp["outline"][8], axis=1).min() < 1


def test_what_is_shown_of_a_levers_places_is_what_is_exported_tried_and_kept(ws, write):
    widget = dvr.show(write(plates(4)), workspace=ws.folder, reviewer="screen")
    rows = screen(widget)
    letters = {row["id"]: row["letter"] for row in rows}
    own, second, third = done(widget, "plan_lever", **lever_of(rows[0]))["places"]
    edited = lever_of(rows[0], siblings={second["name"]: "700 µm", third["name"]: None})
    [text] = send(widget, "export_lever", **edited)["files"]
    assert [line.split("\t")[4] for line in text.decode().splitlines()[1:]] == [own["lever"]["target"], "0.7"]
    assert "levers have changed" in ask(widget, "try_lever", **edited | {"operand": "CTGT 99"})["message"]
    done(widget, "try_lever", **edited)
    assert (widget._trial["is_met"], len(widget._trial["places"])) == (True, 2)
    assert [words for words in words_in(widget._trial) if CODE.search(words)] == []
    number = widget._trial["number"]
    done(widget, "keep", number=number)
    assert "replaced or settled" in ask(widget, "keep", number=number)["message"]
    assert (widget.envelope.revision, len(ws.status("lens").open_finding_ids)) == (2, 1)
    assert {row["id"]: row["letter"] for row in widget._rows} == letters


def test_a_slope_is_shown_and_typed_in_degrees_and_exported_as_a_signed_tangent(ws, write):
    asphere = zmx(face(None, 9, 1.5), face(-12, 30, None, 10, "CONI -0.2"))
    widget = dvr.show(write(asphere), workspace=ws.folder, reviewer="screen", shop="moulded")
    [row] = (each for each in screen(widget) if each["seen"] == "Steep bend")
    assert (row["levers"][0]["target"], row["levers"][0]["unit"]) == ("44.1", "°")
    [text] = send(widget, "export_lever", **lever_of(row, target="45°"))["files"]
    assert text.decode().splitlines()[2].split("\t")[1:5:3] == ["OPGT", "-1"]


def test_floors_hold_for_a_whole_zoom_and_the_cell_comes_back_to_the_same_configuration(ws):
    def show():
        return dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen")

    widget = show()
    done(widget, "choose_shop", name="ground")
    done(widget, "set_limits", fields={"min_air": "0,2", "max_air": "90"}, for_all_configs=False)
    first = widget.envelope
    other = first.config_evaluated % 3 + 1
    for config, ceiling in ((other, None), (first.config_evaluated, 90), (other, None)):
        done(widget, "show_config", config=config)
        limits = widget.envelope.limits
        assert (limits.shop, limits.min_air, limits.max_air) == ("ground", 0.2, ceiling)
        assert show().envelope == ws.show("zoom").envelope == widget.envelope
    done(widget, "set_limits", fields={"min_air": ""}, for_all_configs=False)
    assert (widget.envelope.limits.min_air, widget._lens["shop"]) == (0.08, "ground glass")


def test_only_the_decisions_that_were_named_are_repeated(ws, write):
    widget = dvr.show(write(plates(3)), workspace=ws.folder, reviewer="screen")
    done(widget, "judge", ids=[row["id"] for row in screen(widget)], decision="accepted", reason="Spacers.")
    write(f"NAME again\n{plates(3)}")
    widget._look()
    done(widget, "save_changed_file")
    first, second = (row["id"] for row in screen(widget))
    assert set(widget._record["repeatable"]) == {first, second}
    done(widget, "repeat_decisions", ids=[first])
    assert (ws.status("lens").open_finding_ids, widget._answers[first]["decision"]) == ([second], "Accepted")


def test_what_is_raised_again_while_it_is_open_keeps_its_row(ws, write):
    widget = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen")
    [first] = screen(widget)
    done(widget, "set_limits", fields={"min_air": "0.4"}, for_all_configs=False)
    screen(widget)
    write(f"NAME again\n{plates(2)}")
    widget._look()
    done(widget, "save_changed_file")
    [row] = screen(widget)
    assert (row["id"], row["letter"], row["is_earlier"], len(row["ids"])) == (first["id"], "A", False, 3)
    done(widget, "judge", ids=row["ids"], decision="accepted", reason="A spacer.")
    assert (len(widget._rows), ws.status("lens").open_finding_ids, len(widget._record["waivers"])) == (
        1,
        [],
        1,
    )
    done(widget, "promote", reason=None)


def lettered(widget):
    return {row["where"]: row["letter"] for row in widget._rows}


def test_letters_and_answers_stay_through_two_keeps_a_step_back_another_day_and_the_report(ws, write):
    path = write(plates(4))
    widget = dvr.show(path, workspace=ws.folder, reviewer="screen")
    first, second, third = screen(widget)
    letters = lettered(widget)
    done(widget, "judge", ids=third["ids"], decision="accepted", reason="A spacer.")
    keep_alone(widget, second)
    keep_alone(widget, first)
    assert (widget.envelope.revision, lettered(widget), len(widget._answers)) == (3, letters, 3)
    assert lettered(dvr.show(path, workspace=ws.folder, reviewer="screen")) == letters
    [report] = send(widget, "download", suffix=".html")["files"]
    page = " ".join(re.sub("<[^>]+>", " ", report.decode()).split())
    assert all(f"{letter} {where}" in page for where, letter in letters.items())
    assert not any("seq" in each["descent"] for each in done(widget, "history", most=9)["candidates"])
    done(widget, "go_back", other=1)
    done(widget, "raise_finding", surfaces=first["surfaces"], direction="looks_generous", note="")
    assert sorted(row["letter"] for row in widget._rows) == sorted([*"ABC", first["letter"] + "2"])


def test_a_letter_follows_its_place_to_new_surface_numbers(ws, write):
    faces = [
        face(40, 3, 1.5),
        face(None, 0.2),
        face(None, 0.6, 1.6),
        face(None, 9),
        face(60, 3, 1.7),
        face(None, 50),
    ]
    widget = dvr.show(write(zmx(*faces)), workspace=ws.folder, reviewer="screen")
    done(widget, "judge", ids=[row["id"] for row in screen(widget)], decision="accepted", reason="Spacers.")
    before = lettered(widget)
    write(zmx(face(None, 5), *faces))
    widget._look()
    done(widget, "save_changed_file")
    screen(widget)
    assert lettered(widget) == {"Air 3-4": before["Air 2-3"], "Glass 4-5": before["Glass 3-4"]}


def test_a_repair_of_several_places_gives_the_numbers_of_each(ws, write):
    widget = dvr.show(write(plates(3)), workspace=ws.folder, reviewer="screen")
    own, other = screen(widget)
    done(widget, "try_lever", **lever_of(own))
    done(widget, "keep", number=widget._trial["number"])
    assert f"Also mended: {other['where'].split()[1]} (" in widget._answers[other["id"]]["reason"]


def test_a_corrected_intent_has_mended_nothing(ws, write):
    def singlet(thickness):
        return write(zmx(face(50, thickness, 1.5), face(-50, 48)))

    widget = dvr.show(singlet(4), workspace=ws.folder, reviewer="screen")
    [wrong] = screen(widget, "85 mm")
    done(widget, "set_intent", intent="50 mm")
    singlet(4.25)
    widget._look()
    done(widget, "save_changed_file")
    [row] = widget._rows
    assert (row["id"], row["since"].split(". ")[1]) == (wrong["id"], "Changed since.")


def test_an_edit_of_the_downloaded_repair_brings_no_warning(ws, write):
    path = write(plates(2))
    widget = dvr.show(path, workspace=ws.folder, reviewer="screen")
    keep_alone(widget, screen(widget)[0])
    [repaired] = send(widget, "download", suffix=".zmx")["files"]
    path.write_bytes(b"NOTE 0 again\n" + repaired)
    widget._look()
    assert (widget._activity["changed_file"], widget._activity["changed_from"]) == (path.name, None)


def test_promote_names_a_zooms_tight_place_once(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, min_glass=50.0, min_air=0.0)
    under, violations = (
        done(widget, "leaves")["under"],
        dvr.check_clearance(dvr.sample("zoom"), min_glass=50.0, min_air=0.0).violations,
    )
    assert [line.split()[1] for line in under] == ["{}-{}".format(*each.surfaces) for each in violations]


def test_an_edit_of_a_file_that_lacks_a_repair_is_warned_of_before_and_after_it_is_saved(ws, write):
    widget = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen")
    keep_alone(widget, screen(widget)[0])
    write(f"NAME again\n{plates(2)}")
    widget._look()
    assert widget._activity["changed_from"] == 1
    done(widget, "save_changed_file")
    done(widget, "set_limits", fields={"min_glass": "0.4"}, for_all_configs=False)
    assert widget._record["unraised"] == [[2, 3]]
    assert [(row["route"], widget._answers[row["id"]]["decision"]) for row in widget._rows] == [
        ("Back again", "Was acted on")
    ]
    caution = widget._record["cautions"][0]
    assert "edited from revision 1, and seems to lack the changes of revision 2" in caution
    [report] = send(widget, "download", suffix=".html")["files"]
    assert "edited from revision 1, and seems to lack" in report.decode()


def test_a_waiver_that_has_lapsed_says_so_in_its_row(ws, write):
    def with_gap(gap):
        return write(zmx(face(None, 3, 1.5), face(None, gap), face(50, 3, 1.5), face(None, 90)))

    widget = dvr.show(with_gap(0.3), workspace=ws.folder, reviewer="screen", min_air=0.5)
    [row] = screen(widget)
    done(widget, "judge", ids=row["ids"], decision="accepted", reason="A spacer.")
    said = []
    for gap in (0.35, 0.2):
        with_gap(gap)

        widget._look()
        done(widget, "save_changed_file")
        said += [(each["route"], widget._answers[each["id"]]["decision"]) for each in widget._rows]
    assert said == [("Confirmed", "Accepted"), ("Waiver lapsed", "Was accepted")]
    assert widget._record["unraised"] == [[2, 3]]
    done(widget, "promote", reason="As it is.")
    assert "Waiver lapsed: A, air 2-3 (looks tight)." in widget._record["promotion"]["lines"]


def test_a_repeated_waiver_lapses_too(ws, write):
    def revised(text):
        write(text)
        widget._look()
        done(widget, "save_changed_file")

    widget = dvr.show(write(plates(2, gap=0.3)), workspace=ws.folder, reviewer="screen", min_air=0.5)
    done(widget, "judge", ids=screen(widget)[0]["ids"], decision="accepted", reason="A spacer.")
    revised(f"NAME again\n{plates(2, gap=0.3)}")
    done(widget, "repeat_decisions", ids=screen(widget)[0]["ids"])
    assert [widget._answers[row["id"]]["decision"] for row in widget._rows] == ["Accepted"]
    revised(plates(2, gap=0.1))
    assert [(row["route"], widget._answers[row["id"]]["decision"]) for row in widget._rows] == [
        ("Waiver lapsed", "Was accepted")
    ]
    assert "Waiver lapsed; was accepted" in page_one(widget)


@pytest.mark.parametrize(("distance", "is_glaring"), [(60, True), (48.8, False)])
def test_an_image_that_is_out_of_focus_is_named_wherever_the_back_focus_is(ws, write, distance, is_glaring):
    # This hyperboloid focuses perfectly at R / (n - 1), which is 50 mm.
    lens = zmx(face(None, 4, 1.5), face(-25, distance, None, 10.0, "CONI -2.25"), header=("ENPD 6",))
    widget = dvr.show(write(lens), workspace=ws.folder, reviewer="screen")
    said = "the best focus is 10.0" if is_glaring else "the best focus is 1.2 mm"
    assert "back focus" not in widget._lens["numbers"]
    for shown in (
        widget._lens["cautions"],
        done(widget, "leaves"),
        done(widget, "targets"),
        page_one(widget),
    ):
        assert said in str(shown)
    assert (said in str(widget._record["cautions"])) == is_glaring
    done(widget, "promote", reason=None)
    assert said in str(widget._record["promotion"])


def test_a_floor_that_is_broken_only_in_another_configuration_is_named(ws, write):
    def with_gap(gap):
        return write(plates(3) + f"MNUM 2 1\nTHIC 4 1 3\nTHIC 4 2 {gap}\n")

    widget = dvr.show(with_gap(2), workspace=ws.folder, reviewer="screen", config=1, min_air=0.5)
    screen(widget)
    assert "Under a floor" not in str(widget._record["cautions"])
    with_gap(0.2)
    widget._look()
    done(widget, "save_changed_file")
    assert "Under a floor, with no open finding: air 4-5 in configuration 2." in widget._record["cautions"]
    screen(widget)
    assert "Under a floor" not in str(widget._record["cautions"])


@pytest.mark.parametrize(
    ("gaps", "labels"),
    [
        ((5, 5, 5), ["1: object at infinity", "2: object at infinity", "3: object at 800 mm"]),
        ((5, 40, 38), [r"1: [\d.]+ mm", r"2: [\d.]+ mm", r"3: [\d.]+ mm, near"]),
    ],
)
def test_a_close_focus_is_told_from_a_zoom_position(ws, write, gaps, labels):
    rows = [f"THIC 0 {config} {away}" for config, away in enumerate(("1e10", "1e10", 800), 1)]
    rows += [f"THIC 2 {config} {gap}" for config, gap in enumerate(gaps, 1)]
    lens = zmx(face(50, 4, 1.5), face(-50, 5), face(-200, 2, 1.6), face(60, 40), tail=("MNUM 3 1", *rows))
    widget = dvr.show(write(lens), workspace=ws.folder)
    for each, label in zip(widget._lens["configs"], labels, strict=True):
        assert re.fullmatch(f"Config. {label}", each["label"])


@pytest.mark.parametrize("is_running", [False, True])
def test_a_resumed_widget_takes_over_the_trial_of_one_that_the_page_has_lost(ws, write, is_running):
    lost = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen")
    done(lost, "try_lever", **lever_of(screen(lost)[0]))
    over = threading.Event()
    if is_running:
        lost._start(lambda *_: over.wait(30))
    for _ in range(2):
        take_over(widget := ws.show("lens"))
        assert bool(widget._activity["job"]) == is_running
    over.set()
    done(widget, "dismiss")
    assert lost._trial is None
    done(widget, "keep", number=widget._trial["number"])
    assert [each.disposition for each in ws.status("lens").judgments] == ["acted"]


def test_a_lapsed_waiver_is_not_reported_as_accepted(ws, write):
    widget = dvr.show(write(plates(2, gap=0.3)), workspace=ws.folder, reviewer="screen", min_air=0.5)
    done(widget, "judge", ids=screen(widget)[0]["ids"], decision="accepted", reason="A spacer.")
    write(plates(2, gap=0.2))
    widget._look()
    done(widget, "save_changed_file")
    assert "Waiver lapsed; was accepted" in page_one(widget)
    [table] = send(widget, "download", suffix=".csv")["files"]
    assert [row["lapse"] for row in csv.DictReader(table.decode("utf-8-sig").splitlines())] == [
        "Waiver lapsed"
    ]
    assert "1 finding open (1 with an answer that no longer holds)" in page_one(widget)
    done(widget, "judge", ids=screen(widget)[0]["ids"], decision="accepted", reason="A thinner spacer.")
    assert ("No finding open" in page_one(widget), "Waiver lapsed" in page_one(widget)) == (True, False)


def test_a_repair_that_was_gone_back_from_is_back_again_though_it_breaks_no_floor(ws, write):
    lens = zmx(face(60, 2, 1.5), face(-200, 5), face(80, 4, 1.6), face(-90, 50))
    widget = dvr.show(write(lens), workspace=ws.folder, reviewer="screen", min_glass=0.5)
    done(widget, "raise_finding", surfaces=[1, 2], direction="too_thin", note="")
    keep_alone(widget, widget._rows[0])
    [row] = widget._rows
    assert (widget._answers[row["id"]]["decision"], "Back again" in page_one(widget)) == ("Acted", False)
    done(widget, "show", other=1)
    assert (widget._answers[row["id"]]["decision"], "Back again" in page_one(widget)) == (
        "Acted later",
        False,
    )
    done(widget, "go_back", other=1)
    assert (widget._rows[0]["route"], widget._answers[row["id"]]["decision"]) == (
        "Back again",
        "Was acted on",
    )
    assert done(widget, "leaves")["lines"][0] == "Back again: A, glass 1-2 (too thin)."
    assert "Back again; was acted on" in page_one(widget)
    keep_alone(widget, widget._rows[0])
    assert (widget._answers[row["id"]]["decision"], "Back again" in page_one(widget)) == ("Acted", False)


def test_a_target_is_not_met_while_any_configuration_misses_it(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen")
    worst = {
        config: max(abs(each.distortion) for each in dvr.performance(dvr.sample("zoom"), config).fields)
        for config in (1, 2, 3)
    }
    best, _, bad = sorted(worst, key=worst.get)
    done(widget, "show_config", config=best)

    def said(target):
        done(widget, "set_targets", fields={"distortion": f"{target:.4f}"}, for_all_configs=False)
        return next(e["source"] for e in done(widget, "targets")["targets"] if e["name"] == "distortion")

    assert said(1.01 * worst[best]).endswith(f"in configuration {bad}, not met.")
    assert said(1.01 * worst[bad]).endswith(f"in configuration {best}, met in all.")


def test_a_zooms_trial_tells_of_every_configuration_and_of_its_cam(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    rows = [row for row in screen(widget) if row["where"].startswith("Air")]
    for row in rows:
        done(widget, "try_lever", **lever_of(row, siblings={"all": None}))
        (kept := ws.folder.parent / "tried.zmx").write_bytes(widget._tried.zmx)
        audits = [dvr.check_clearance(kept, config, min_air=3) for config in (1, 2, 3)]
        for first, last in {each.surfaces for audit in audits for each in audit.violations}:
            assert any(f" {first}-{last} is" in line for line in widget._trial["not_met"])
        before, after = (
            np.array([[gap.center for gap in dvr.check_clearance(path, c).gaps] for c in (1, 2, 3)])
            for path in (dvr.sample("zoom"), kept)
        )
        assert ("new cam" in widget._trial["remade"]) == (np.ptp(after - before, axis=0).max() > 0.005)
    assert len(rows) > 1


def test_a_zooms_reason_gives_the_worst_spot_of_all_its_configurations(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    spots = [max(f.rms_spot for f in dvr.performance(dvr.sample("zoom"), c).fields) for c in (1, 2, 3)]
    configs = set()
    for row in [row for row in screen(widget) if row["where"].startswith("Air")]:
        done(widget, "try_lever", **lever_of(row, siblings={"all": None}))
        told = re.search(r"in configuration (\d), worst RMS spot (\S+) µm", widget._tried.summary)
        configs.add(int(told[1]))
        assert told[2] == f"{1000 * max(spots):.4g}"
    assert configs - {1 + int(np.argmax(spots))}


def test_a_sibling_in_another_configuration_is_not_said_to_have_had_no_lever(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    row = next(row for row in screen(widget) if row["where"].startswith("Air"))
    done(widget, "try_lever", **lever_of(row))
    siblings = [f"{each.place[0]}-{each.place[1]} (" for each in widget._tried.levers[1:]]
    done(widget, "keep", number=widget._trial["number"])
    told = widget._answers[row["id"]]["reason"].partition("Also mended: ")[2].partition("\n")[0]
    assert [each in told for each in siblings] == [True] * max(len(siblings), 1)


def test_a_loss_that_a_target_allows_is_named_in_the_trial_and_its_judgment(ws, write):
    lens = zmx(face(60, 2, 1.5), face(-200, 5), face(80, 4, 1.6), face(-90, 42), header=("ENPD 6",))
    widget = dvr.show(write(lens), workspace=ws.folder, reviewer="screen", min_glass=0.5)
    done(widget, "raise_finding", surfaces=[1, 2], direction="too_thin", note="")
    done(widget, "set_targets", fields={"rms_spot": "5000", "total_track": "54.2"}, for_all_configs=False)
    done(widget, "try_lever", **lever_of(widget._rows[0], target="9"))
    spot = next(each for each in widget._tried.acceptance if each.measure == "rms_spot")
    assert (spot.with_lever > 1.1 * spot.now, spot.is_cost, widget._trial["costs"]) == (True, False, [])
    assert widget._trial["spent"][0].startswith("RMS spot of field 1 goes from")
    assert "No cost beyond your targets, but RMS spot of field 1 goes from" in widget._tried.summary


def test_a_zooms_ceiling_says_which_configurations_it_is_in(ws):
    widget = dvr.show(dvr.sample("zoom"), config=1, workspace=ws.folder, reviewer="screen")

    def said():
        return next(e["source"] for e in done(widget, "shops")["limits"] if e["name"] == "max_air")

    done(widget, "set_limits", fields={"max_air": "25"}, for_all_configs=False)
    assert said() == "In force: 25 mm, yours, in configuration 1 only"
    done(widget, "show_config", config=2)
    assert said() == "In force: none here. You have set one in configuration 1 only"
    done(widget, "set_limits", fields={"max_air": "25"}, for_all_configs=True)
    assert said() == "In force: 25 mm, yours, in every configuration"


def test_the_thickness_of_a_last_glass_is_not_passed_off_as_a_back_focus(ws, write):
    widget = dvr.show(write(zmx(face(50, 4, 1.5))), workspace=ws.folder, reviewer="screen")
    assert "back focus" not in widget._lens["numbers"]
    assert all(
        "The last space is not air" in each for each in (page_one(widget), str(widget._lens["cautions"]))
    )


def test_a_mended_edge_still_leads_with_its_edge(ws, sonnar):
    widget = ws.show("sonnar", reviewer="screen")
    knife = next(row for row in screen(widget) if row["where"] == "Glass 1-2")
    keep_alone(widget, knife)
    [mended] = (row for row in widget._rows if row["id"] == knife["id"])
    assert [row["gauges"][0]["short"].split()[0] for row in (knife, mended)] == ["edge", "edge"]
    assert mended["gauges"][0]["reading"]["value"] > 1 > knife["gauges"][0]["reading"]["value"]


def test_a_trial_turns_with_the_zoom(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    done(
        widget, "try_lever", **lever_of(next(row for row in screen(widget) if row["where"].startswith("Air")))
    )
    first = widget._trial
    done(widget, "show_config", config=first["config"] % 3 + 1)
    assert (widget._trial["number"], widget._trial["config"]) == (first["number"], widget._lens["config"])
    assert widget._trial["outlines"] != first["outlines"]
    assert widget._trial["imagery"]["curves"] != first["imagery"]["curves"]


def test_a_keep_stays_in_the_configuration_on_show(ws):
    widget = dvr.show(dvr.sample("zoom"), workspace=ws.folder, reviewer="screen", min_air=3)
    row = next(row for row in screen(widget) if row["where"].startswith("Air"))
    done(widget, "try_lever", **lever_of(row))
    done(widget, "show_config", config=(other := widget._trial["config"] % 3 + 1))
    done(widget, "keep", number=widget._trial["number"])
    assert (widget._lens["revision"], widget._lens["config"]) == (2, other)


def test_promote_says_beforehand_what_it_would_leave_and_speaks_of_revisions(ws, write):
    widget = dvr.show(write(plates(4)), workspace=ws.folder, reviewer="screen")
    done(widget, "set_limits", fields={"min_air": "0.45"}, for_all_configs=False)
    accepted, referred, _ = screen(widget)
    done(widget, "judge", ids=accepted["ids"], decision="accepted", reason="See seq 2.")
    done(widget, "judge", ids=referred["ids"], decision="referred", reason="Ask.")
    done(widget, "set_targets", fields={"total_track": "5"}, for_all_configs=False)
    left = done(widget, "leaves")
    _out_of_focus, target, referral, waiver = left["lines"]
    assert (widget.envelope.seq, len(left["under"])) == (2, 2)
    assert target.startswith("Target not met: total track at most 5 mm")
    assert referral == "Still referred to someone else: B."
    assert re.search(r"accepted on revision 1 by .*: See seq 2\.$", waiver)
    assert "revision 1" in ask(widget, "promote", reason=None)["message"]
    assert ws.status(widget.envelope.design_name).promotions == []


def test_a_lens_that_cannot_be_repaired_says_so_before_a_trial_is_asked_for(ws, write):
    mirror = zmx(face(200, 0.5, 1.5), face(None, 30), face(-100, -40, "MIRROR"))
    widget = dvr.show(write(mirror), workspace=ws.folder, reviewer="screen")
    [row] = (each for each in screen(widget) if each["where"] == "Glass 1-2")
    assert "mirrors and flags no variable" in row["levers"][0]["why_not"]
    assert send(widget, "export_lever", **lever_of(row))["files"]


def test_a_floor_longer_than_the_lens_is_refused_and_your_own_floors_are_counted(ws, sonnar):
    widget = ws.show("sonnar", reviewer="screen")
    asked = {"fields": {"min_air": "300"}, "for_all_configs": False}
    assert "longer than the whole lens" in ask(widget, "set_limits", **asked)["message"]
    assert "your own floors" not in done(widget, "shops")["reason"]
    done(widget, "set_limits", fields={"min_air": "300 µm", "min_glass": "0.01"}, for_all_configs=False)
    n_under = len(dvr.check_clearance(dvr.sample("sonnar"), min_air=0.3, min_glass=0.01).violations)
    assert f"your own floors, below, {n_under} place" in done(widget, "shops")["reason"]


def test_a_face_that_is_raised_again_under_other_floors_is_one_row(ws, write):
    asphere = zmx(face(None, 9, 1.5), face(-12, 30, None, 10, "CONI -0.2"))
    widget = dvr.show(write(asphere), workspace=ws.folder, reviewer="screen", shop="moulded")
    screen(widget)
    done(widget, "set_limits", fields={"min_air": "0.4"}, for_all_configs=False)
    assert [len(row["ids"]) for row in screen(widget) if row["seen"] == "Steep bend"] == [2]


def test_an_asphere_is_followed_by_its_slope(ws, write):
    def with_term(term):
        shape = "TYPE EVENASPH", f"PARM 4 {term}"
        return write(zmx(face(None, 9, 1.5), face(-20, 30, None, 10, *shape)))

    widget = dvr.show(with_term(-8e-9), workspace=ws.folder, reviewer="screen", shop="moulded")
    [row] = (each for each in screen(widget) if each["seen"] == "Steep bend")
    ws.save_candidate(with_term(-9e-9))
    [since] = (each["since"] for each in ws.show("lens")._rows if each["id"] == row["id"])
    # The sphere's slope at the rim is tan 30°, and the term adds 8 · 10⁷ times itself.
    then, now = (np.degrees(np.arctan(3**-0.5 + added)) for added in (0.64, 0.72))
    assert f"Worse since: a slope of {then:.1f}° then, a slope of {now:.1f}° now" in since


def test_a_shops_glass_floor_is_said_to_grow_with_the_diameter(ws, sonnar):
    widget = ws.show("sonnar")
    done(widget, "choose_shop", name="ground")
    assert "2% of the diameter" in done(widget, "shops")["limits"][0]["source"]


def test_a_decline_carries_the_intent_that_is_on_the_screen(ws, sonnar):
    widget = ws.show("sonnar", reviewer="screen")
    name = next(row["id"] for row in screen(widget, "85 mm") if row["where"] == "Whole lens")
    done(widget, "set_intent", intent="50 mm")
    shown = next(row["measurement"] for row in widget._rows if row["id"] == name)
    done(widget, "judge", ids=[name], decision="declined", reason="The intent was wrong.")
    assert ws.status("sonnar").judgments[0].evidence[name].answer == shown
    assert shown == "The focal length is 50 mm, and the intent says 50 mm."


def test_a_fixed_place_seen_in_two_configurations_is_one_row(ws):
    for config in (1, 2):
        saved = ws.save_candidate(dvr.sample("zoom"), config=config)
        ws.record_findings("zoom", saved.seq, saved.png_sha256, [finding("too_thick", (1, 2), config=config)])
    [row] = ws.show("zoom")._rows
    assert sorted(row["ids"]) == sorted(ws.status("zoom").open_finding_ids)


def test_the_watching_thread_ends_with_the_last_view(ws, sonnar):
    widget = ws.show("sonnar")
    ask(widget, "opened")
    (watcher,) = [thread for thread in threading.enumerate() if thread.name == "dvr-watch"]
    widget.close()
    watcher.join(30)
    assert not watcher.is_alive()


@pytest.mark.parametrize("line", ['"my lens.zmx" --min-air 0,2', "my lens.zmx --min-air=0.2"])
def test_the_magic_takes_a_path_as_it_is_pasted(write, tmp_path, monkeypatch, line):
    write(SINGLET, "my lens.zmx")
    monkeypatch.chdir(tmp_path)
    assert magic(line).envelope.limits.min_air == 0.2
    with refused("bad_argument", "%dvr LENS.zmx"):
        magic("")


def test_the_built_extension_is_that_of_its_source():
    folder = REPOSITORY / "js/extension"
    files = sorted([*folder.glob("*.js"), *folder.glob("*.css"), folder / "package.json"])
    source = b"".join(file.read_bytes() for file in files)
    built = (REPOSITORY / "dvr_widget/labextension/source.sha256").read_text().strip()
    assert built == hashlib.sha256(source).hexdigest(), "run 'npm run build' in js/extension"


def test_a_mended_gap_that_breaks_in_another_configuration_is_measured_there(ws, write):
    def with_gaps(*gaps):
        rows = "".join(f"THIC 2 {config} {gap}\n" for config, gap in enumerate(gaps, 1))
        return write(f"{plates(2, gap=3)}MNUM 3 1\n{rows}")

    widget = dvr.show(with_gaps(3, 2, 0.7), workspace=ws.folder, reviewer="screen", config=3, min_air=0.9)
    [row] = screen(widget)
    with_gaps(3, 0.4, 0.95)
    widget._look()
    done(widget, "save_changed_file")
    [row] = widget._rows
    assert (row["config"], row["gauges"][0]["value"], row["status"]) == (2, "0.4 mm", "Confirmed")
    assert "0.7 mm then, 0.4 mm now in configuration 2" in row["since"]
    done(widget, "try_lever", **lever_of(row))
    done(widget, "keep", number=widget._trial["number"])
    assert dvr.check_clearance(widget.envelope.zmx_path, config=2, min_air=0.9).violations == ()


def test_a_repeated_referral_counts_once_and_ones_own_floor_is_not_the_shops(ws, write):
    widget = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen", shop="ground", min_air=0.5)
    done(widget, "judge", ids=screen(widget)[0]["ids"], decision="referred", reason="Ask.")
    write(f"NAME again\n{plates(2)}")
    widget._look()
    done(widget, "save_changed_file")
    done(widget, "repeat_decisions", ids=screen(widget)[0]["ids"])
    assert "Still referred to someone else: A." in done(widget, "leaves")["lines"]
    assert "by the designer and the shop ground" in str(widget._lens["about"])


def test_answers_stay_in_view_however_many_revisions_follow_their_review(ws, write):
    widget = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen", min_air=0.5)
    done(widget, "judge", ids=screen(widget)[0]["ids"], decision="accepted", reason="A spacer.")
    for number in range(8):
        edited(widget, write, f"NAME edit {number}\n{plates(2, gap=0.1)}")
        assert [row["route"] for row in widget._rows] == ["Waiver lapsed"]


def test_a_copy_from_before_a_repair_is_warned_of_though_the_file_has_held_the_repair(ws, write):
    widget = dvr.show(write(plates(2)), workspace=ws.folder, reviewer="screen")
    keep_alone(widget, screen(widget)[0])
    repaired = Path(widget.envelope.zmx_path).read_text()
    for number in range(2):
        edited(widget, write, f"NAME edit {number}\n{repaired}")
        assert "seems to lack" not in str(widget._record["cautions"])
    edited(widget, write, f"NAME from the original\n{plates(2)}")
    assert "from revision 1, and seems to lack the changes of revision 4" in widget._record["cautions"][0]


def test_an_earlier_revision_on_show_has_its_own_numbers(ws, write):
    widget = dvr.show(write(plates(2, gap=0.2)), workspace=ws.folder, reviewer="screen", min_air=0.5)
    screen(widget)
    edited(widget, write, plates(2, gap=0.8))
    second = widget.envelope.seq
    edited(widget, write, plates(2, gap=0.3))
    done(widget, "show", other=second)
    [row] = widget._rows
    assert (row["gauges"][0]["value"], row["surfaces"], row["status"]) == ("0.8 mm", [2, 3], "Mended since")
    assert "0.2 mm then, 0.8 mm now" in row["since"]
    done(widget, "show", other=second + 1)
    keep_alone(widget, screen(widget)[0])
    done(widget, "show", other=second)
    assert {row["gauges"][0]["value"] for row in widget._rows} == {"0.8 mm"}
    assert {each["decision"] for each in widget._answers.values()} == {"Acted later"}


def test_a_download_that_is_opened_by_itself_is_said_to_be_another_design(ws, write, tmp_path):
    widget = dvr.show(write(plates(2)), design_name="My_tele", workspace=ws.folder)
    reply = send(widget, "download", suffix=".zmx")
    (copy := tmp_path / reply["result"]["name"]).write_bytes(reply["files"][0])
    assert "answers of “My_tele”" in dvr.show(copy, workspace=ws.folder)._record["cautions"][0]
    assert "of its own" not in str(dvr.show(copy, workspace=tmp_path / "apart")._record["cautions"])


def test_a_lens_with_a_near_object_shows_its_working_f_number(ws, write):
    # At 1:1 the image's cone is the object's, so a numerical aperture of 0.025 is f/20.
    lens = zmx(face(100, 0.6, 1.5, 6.0), face(-100, 199.9, None, 6.0), header=("OBNA 0.025 0",), distance=200)
    widget = dvr.show(write(lens), workspace=ws.folder)
    assert float(re.search(r"working f/([\d.]+)", widget._lens["numbers"])[1]) == pytest.approx(20, rel=0.01)
    assert "for an object at infinity; its working f-number is f/" in str(done(widget, "targets"))
    assert ("Working aperture" in page_one(widget), "Aperture" in page_one(widget)) == (True, False)


def test_a_rim_under_the_edge_floor_is_named_though_no_floor_holds_there(ws, write):
    # The sag of a 26 mm radius is 2 mm at a height of 10 mm, and 0.485 mm at 5 mm.
    lens = zmx(face(26, 2.5, 1.5), face(None, 50, None, 5.0), header=("ENPD 4",))
    widget = dvr.show(write(lens), workspace=ws.folder, min_glass=1.0)
    assert {"label": "At its outer rim", "value": "0.5 mm"} in widget._lens["places"][0]["facts"]
    for shown in (done(widget, "leaves"), page_one(widget)):
        assert "under the edge floor on element 1-2 (0.5 mm)" in str(shown)
    done(widget, "set_limits", fields={"min_glass": "0.4"}, for_all_configs=False)
    assert "under the edge floor" not in str(done(widget, "leaves"))
