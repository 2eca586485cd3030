"""The report and the exports."""

import csv
import html
import json
import re
from dataclasses import replace
from itertools import combinations
from math import dist
from pathlib import Path

import pytest
from lenses import SINGLET, ZOOM, face, finding, plates, refused, zmx

import dvr_widget as dvr
from dvr_widget.cli.main import main
from dvr_widget.report.pins import RADIUS, Mark, drawings
from dvr_widget.report.revisions import MOST_IN_FULL
from dvr_widget.review.rates import describe_rate

FORMULA = '=HYPERLINK("x"), <script>très</script>\nsecond line'

EARLIER_REPORT = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Design review: d</title>
"""  # noqa: E501


def read(page):
    """Return the words of a page, or of a part of one, as a reader sees them."""
    inline = re.sub(r"<style>.*</style>|</?(strong|span|a|code|em)\b[^>]*>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


def front(page):
    return page.partition('<section class="front">')[2].partition("</section>")[0]


def pins(page):
    """Return where each pin stands, and the point that it marks."""
    ends = re.findall(r'<line x1="(\d+)" y1="(\d+)" x2="(\d+)" y2="(\d+)"', page)
    letters = re.findall(r"<text[^>]*>(\w+)<", page)
    return {letter: tuple(map(int, each)) for letter, each in zip(letters, ends, strict=True)}


@pytest.fixture
def report(ws, tmp_path):
    return lambda name="d", seq=None: ws.write_report(name, tmp_path / "r.html", seq).read_text("utf-8")


@pytest.fixture
def judged(ws, write):
    saved = ws.save_candidate(write(plates()), "d")
    raised = [finding("looks_tight", (2, 3), FORMULA), finding("not_the_expected_form", None)]
    first, _ = ws.record_findings("d", 1, saved.png_sha256, raised).finding_ids
    ws.record_judgment("d", 1, [first], "referred", "Ask the shop.")
    ws.record_judgment("d", 1, [first], "declined", FORMULA, judge="@desk")
    return saved, ws.save_candidate(write(SINGLET), "d")


def test_the_report_holds_the_whole_record_and_needs_no_other_file(ws, judged, tmp_path, capsys):
    ws.set_targets("d", total_track=50)
    path = tmp_path / "new folder" / "report.html"
    with pytest.raises(SystemExit, match="0"):
        main(["report", "--workspace", str(ws.folder), "--design", "d", "--output", str(path), "--json"])
    assert json.loads(capsys.readouterr().out) == {"path": str(path)}
    page = path.read_text("utf-8")
    for words in (
        "1 finding open, none referred to someone else, 1 answered",
        "Air 2-3 is 0.3 mm on the axis",
        "Open the centre CTGT 2 >= 0.55 mm",
        "The tests do not support it: gap on the axis 0.3 mm, expected at least",
        "<script>très",
        "Earlier, referred: Ask the shop.",
        "total track at most 50 mm the designer 52 mm Not met",
        "Nobody has reviewed this revision",
        *(digest for saved in judged for digest in (saved.artifact_sha256, saved.png_sha256)),
    ):
        assert words in read(page)
    assert "<script" not in page
    assert str(tmp_path) not in page
    assert re.findall(r'(?:src|href)="([^#].{14})', page) == ["data:image/png;"] * 2


def test_page_one_has_the_promoted_lens_unless_another_is_chosen(ws, write, report):
    ws.save_candidate(write(plates()), "d")
    ws.promote_best("d", 1, True, "Only a mock-up.", judge="desk")
    ws.save_candidate(write(SINGLET), "d")
    promoted, chosen = read(front(page := report())), read(front(report(seq=2)))
    assert "Revision 1 of 2, promoted by force by desk" in promoted
    assert "The designer is working on revision 2" in promoted
    assert "Under its floor: air 2-3, air 4-5." in promoted
    assert "Forced, although air 2-3 is 0.3 mm (floor 0.5 mm); air 4-5" in read(page)
    assert "Revision 2 of 2, not promoted. The promoted lens is revision 1." in chosen
    # A thick lens of index 1.5 with radii of 50 mm has a power of 0.02 - 0.25 * 4 / (1.5 * 2500).
    assert f"{1 / (0.02 - 1 / 3750):.3f} mm" in chosen
    assert "No measured space breaks a limit" in chosen


def test_a_repair_is_told_with_its_costs_and_changes_in_a_designers_words(ws, report):
    # A replay needs the recorded picture, and another platform draws one that differs a little.
    dvr.sample_workspace(ws.folder)
    ws.review("sonnar", 1, reviewer="replay")
    ws.locks("sonnar", lock="radius:3")
    outcome = ws.steer("sonnar", 1, no_human=True)
    ws.record_findings(
        "sonnar", 2, ws.status("sonnar").candidates[1].png_sha256, [finding("too_thick", (9, 10), "9 mm!")]
    )
    ws.accept("sonnar", 2, ws.status("sonnar").open_finding_ids, "It is a stock blank.")
    ws.promote_best("sonnar", 2)
    body, _, back = read(report("sonnar")).partition("What the words mean")
    worst, moved = outcome.acceptance[0], outcome.changes[0]
    assert (body.count("Repair 1: no material loss"), "Repair 2" in body) == (1, False)
    first_row = body.partition("Allowance used ")[2]
    assert first_row.lower().startswith(f"{worst.label} {worst.written(worst.now)}".lower())
    assert f"{moved.row[1]} {moved.row[2]}" in body.partition("What changed from revision 1")[2]
    for words in (
        "Mended as of revision 2, on the axis: 0.27 mm then",
        "It is a stock blank.",
        "Set by the designer",
        "note 1",
    ):
        assert words in body
    assert not re.findall(r"\w+_\w+|\bseq\b|CONFIRMED|\d{4}-\d\d-\d\dT|[0-9a-f]{16}|did not measure", body)
    rate = describe_rate(ws.status("sonnar").reviews[0].prompt_sha256)
    assert (body.count(rate), back.count(rate)) == (0, 1)


def test_page_one_gives_the_numbers_of_an_open_finding_that_an_edit_has_mended(ws, write, report):
    ws.save_candidate(write(plates(2, gap=0.3)), "d")
    ws.review("d", 1, reviewer="screen")
    ws.save_candidate(write(plates(2, gap=0.8)), "d")
    assert "0.3 mm then, 0.8 mm now. Mended since Open" in read(front(report()))


def test_a_mended_centre_is_given_by_its_centre_though_the_rims_are_nearer(ws, write, report):
    def with_gap(gap):
        return write(zmx(face(None, 3, 1.5), face(None, gap), face(-1000, 3, 1.5), face(None, 40)))

    ws.save_candidate(with_gap(0.1), "d", shop="ground", min_air=0.2)
    ws.review("d", 1, reviewer="screen")
    ws.save_candidate(with_gap(0.21), "d")
    assert "Mended as of revision 2, on the axis: 0.1 mm then, 0.21 mm now." in read(front(report()))


def test_a_declined_repair_leads_with_its_cost(ws, write, report):
    saved = ws.save_candidate(write(plates(2)), "d")
    [raised] = ws.record_findings("d", 1, saved.png_sha256, [finding("looks_tight", (2, 3))]).finding_ids
    trial = ws.try_lever("d", 1, raised, target=25, scope="free")
    ws.decline_trial(trial)
    page, worst = read(report()), trial.acceptance[0]
    assert "Declined: see repair 1." in page
    assert "Repair 1, tried and declined: it has a cost" in page
    first_row = page.partition("Allowance used ")[2].partition(" A cost")[0]
    assert first_row.lower().startswith(worst.label.lower())
    assert first_row.endswith(worst.written(worst.with_lever))


def test_a_caution_is_given_without_the_name_of_a_setting(ws, write, report):
    ws.save_candidate(write(zmx(face(5, 1, 1.5, 1), face(-5, 4, None, 1), header=("ENPD 1",), image=1)), "d")
    assert "so the default floors are too thick for this lens.</li>" in report()


def test_a_number_in_a_reviewers_note_is_not_passed_off_as_measured(ws, write, report):
    saved = ws.save_candidate(write(SINGLET), "d")
    ws.record_findings("d", 1, saved.png_sha256, [finding(note="It is 0.2 mm.")], source="vision")
    assert "The tool did not measure the numbers in this note" in report()


def test_a_pin_follows_its_place_to_new_surface_numbers(ws, write, report):
    doublet = face(50, 4, 1.5), face(-50, 0.3), face(-70, 2, 1.7), face(-200, 60)
    saved = ws.save_candidate(write(zmx(*doublet)), "d")
    ws.record_findings("d", 1, saved.png_sha256, [finding("looks_tight", (2, 3))])
    later = ws.save_candidate(write(zmx(face(None, 3, 1.9), face(None, 9), *doublet)), "d")
    page = front(report())
    vertices = {each.surface: each.outline[8] for each in later.panels[0].stamps}
    *_, x, y = pins(page)["A"]
    assert vertices[4][0] < x < vertices[5][0]
    assert y == pytest.approx(vertices[4][1], abs=1)
    assert "A Air 4-5: looks tight" in read(page)


def test_pins_cover_neither_each_other_nor_a_stamp(ws, write, report):
    saved = ws.save_candidate(write(plates(8)), "d")
    raised = [finding(kind, (n, n + 1)) for n in range(1, 16) for kind in ("too_thin", "asymmetric")]
    ws.record_findings("d", 1, saved.png_sha256, raised)
    spots = [each[:2] for each in pins(front(report())).values()]
    stamps = [(x + w / 2, y + h / 2) for x, y, w, h in (each.box for each in saved.panels[0].stamps)]
    assert len(spots) == 30
    assert min(dist(*pair) for pair in combinations(spots, 2)) > 2 * RADIUS
    assert min(dist(spot, stamp) for spot in spots for stamp in stamps) > 2 * RADIUS


def test_a_place_that_the_overview_has_no_room_to_stamp_is_still_marked(ws, write):
    saved = ws.save_candidate(write(plates(12)), "d")
    [route] = ws.record_findings("d", 1, saved.png_sha256, [finding("steep_bend", 7)]).routes
    whole, (overview, *panels) = ws._folder.candidate("d", 1), saved.panels
    sparse = overview.model_copy(update={"stamps": overview.stamps[::4]})
    crowded = replace(whole, envelope=saved.model_copy(update={"panels": (sparse, *panels)}))
    direct, scaled = (
        drawings(each, [Mark("A", "open", route, (7,))], 1)[0].pins[0].to for each in (whole, crowded)
    )
    assert scaled[0] == pytest.approx(direct[0], abs=2)
    assert scaled[1] == pytest.approx(direct[1], abs=20)


def test_a_zoom_is_held_to_its_limits_in_every_configuration(ws, write, report, tmp_path):
    ws.save_candidate(write(ZOOM), "d")
    ws.review("d", 1, reviewer="screen", all_configs=True)
    assert "Air 2-3 0.2 mm on the axis floor 0.5 mm Under its floor in configuration 2" in read(report())
    with ws.write_report("d", tmp_path / "f.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["config"] for row in csv.DictReader(file) if row["direction"] == "looks_tight"} == {"2"}


def test_an_earlier_revision_is_not_called_clear_on_the_strength_of_one_configuration(ws, write, report):
    assert not ws.save_candidate(write(ZOOM), "d", config=1).clearance_summary.violations
    ws.save_candidate(write(SINGLET), "d")
    assert "Clearance over all configurations under today's limits: 1 space under a floor" in read(report())


def test_a_long_history_keeps_every_finding_but_not_every_picture(ws, save, report):
    for number in range(MOST_IN_FULL + 3):
        saved = save(f"take {number}")
        ws.record_findings("d", saved.seq, saved.png_sha256, [finding(note=f"Seen in take {number}.")])
    page = report()
    assert page.count("<img") == MOST_IN_FULL + 1
    assert (page.count("Seen in take"), page.count("changes are left out")) == (MOST_IN_FULL + 3, 2)


def test_an_earlier_report_is_replaced(ws, judged, tmp_path):
    (tmp_path / "r.html").write_text(EARLIER_REPORT)
    for _ in range(2):
        assert "What is still open" in ws.write_report("d", tmp_path / "r.html").read_text("utf-8")


def test_findings_as_csv_stay_text_in_a_spreadsheet(ws, judged, tmp_path):
    with ws.write_report("d", tmp_path / "f.CSV").open(encoding="utf-8-sig", newline="") as file:
        answered, waiting = csv.DictReader(file)
    assert (answered["note"], answered["reason"], answered["judge"]) == (
        f"'{FORMULA}",
        f"'{FORMULA}",
        "'@desk",
    )
    assert (answered["where"], answered["status"], answered["seq"]) == ("surfaces 2 and 3", "CONFIRMED", "1")
    assert (waiting["where"], waiting["disposition"]) == ("system", "open")
    assert waiting["artifact_sha256"] == judged[0].artifact_sha256


def test_findings_as_json(ws, judged, tmp_path):
    answered, waiting = json.loads(ws.write_report("d", tmp_path / "f.json").read_bytes())["findings"]
    assert (answered["key"], answered["judgment"]["reason"], waiting["judgment"]) == ([2, 3], FORMULA, None)
    assert answered["evidence"]["spaces"][0]["center"] == 0.3


def test_a_report_never_overwrites_a_lens_or_shows_a_changed_picture(ws, judged, write, tmp_path):
    with refused("bad_argument", r"\.html"):
        ws.write_report("d", write(SINGLET))
    assert (tmp_path / "lens.zmx").read_text() == SINGLET
    (tmp_path / "folder.html").mkdir()
    with refused("output_unwritable"):
        ws.write_report("d", tmp_path / "folder.html")
    Path(judged[0].png_path).write_bytes(b"another picture")
    with refused("digest_mismatch"):
        ws.write_report("d", tmp_path / "report.html", seq=1)
    page = ws.write_report("d", tmp_path / "report.html").read_text("utf-8")
    assert (page.count("<img"), "is missing or has changed" in page) == (1, True)


@pytest.mark.parametrize(("distance", "has_a_spot"), [(49, True), (10, False)])
def test_a_spot_is_given_only_at_a_focus(ws, write, tmp_path, distance, has_a_spot):
    ws.save_candidate(write(zmx(face(50, 4, 1.5), face(-50, distance))), "d")
    page = Path(ws.write_report("d", tmp_path / "r.html")).read_text("utf-8")
    assert ("Worst RMS spot" in page) == has_a_spot


def test_a_change_in_one_configuration_is_told_of_that_one_alone(ws, write, report):
    for gap in (3, 9):
        text = plates(2, gap=1) + f"MNUM 3 1\nTHIC 2 1 1\nTHIC 2 2 2\nTHIC 2 3 {gap}\n"
        seq = ws.save_candidate(write(text), "d", config=1, min_glass=5).seq
    ws.promote_best("d", seq, force=True, reason="A test.")
    page = read(report())
    assert re.search(r"Focal length 3 [\d.]+ mm [\d.]+ mm", page)
    assert "also changed" not in page
    assert ws.show("d")._record["promotion"]["lines"][0] == "Forced past 2 floor violations: A test."


def test_an_earlier_revision_that_is_out_of_focus_is_said_to_be(ws, write, report):
    # This hyperboloid focuses perfectly at R / (n - 1), which is 50 mm.
    for distance in (51.5, 50):
        lens = zmx(face(None, 4, 1.5), face(-25, distance, None, 10.0, "CONI -2.25"), header=("ENPD 6",))
        ws.save_candidate(write(lens), "d")
    later, _, earlier = report().partition('<section id="revision-1">')
    assert ("best focus" in later, "the best focus is 1.5 mm" in earlier) == (False, True)
