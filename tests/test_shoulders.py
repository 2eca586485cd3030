"""Elements can meet beyond the edge of their air gap, where no floor is held."""

from math import sqrt

import pytest
from lenses import PUBLIC, audited, face, finding, needs_public, zmx
from repairing import head_of

import dvr_widget as dvr
from dvr_widget.checks.design import DesignAudit
from dvr_widget.checks.limits import Limits
from dvr_widget.checks.shoulders import shoulders
from dvr_widget.formats.opening import open_lens
from dvr_widget.repair.costs import target_costs
from dvr_widget.repair.state import State

# The cup's sag is 2.68 mm at the plate's clear height of 10, and 4 mm at its rim of 12.
SAG = 20 - sqrt(20**2 - 12**2)


def cupped(gap, rim=12.0):
    faces = (
        face(None, 2, 1.5, 14.0),
        face(20, gap, None, 14.0),
        face(None, 5, 1.7),
        face(-12.5, 30, None, rim),
    )
    return zmx(*faces, header=("ENPD 4",))


@pytest.mark.parametrize(("rim", "room"), [(12.0, 3.5 - SAG), (10.0, 3.5 - 20 + sqrt(300))])
def test_the_room_is_read_out_to_the_smaller_elements_rim(rim, room):
    assert shoulders(audited(cupped(3.5, rim))) == {(2, 3): pytest.approx(room)}


@pytest.mark.parametrize(("gap", "overlaps"), [(3.5, True), (SAG, False)])
def test_an_overlap_is_told_though_the_gap_meets_its_floor(ws, write, tmp_path, gap, overlaps):
    widget = dvr.show(write(cupped(gap)), workspace=ws.folder, reviewer="screen")
    saved = widget.envelope
    assert (2, 3) not in [each.surfaces for each in saved.clearance_summary.violations]
    ws.record_findings("lens", 1, saved.png_sha256, [finding("looks_tight", (2, 3))])
    [raised] = ws.status("lens").findings
    page = ws.write_report("lens", tmp_path / "r.html").read_text("utf-8").partition("</section>")[0]
    for shown in (widget._record["cautions"], raised.evidence.answer, page):
        assert ("shoulder runs 0.5 mm into its neighbour" in str(shown)) == overlaps


def test_a_repair_keeps_a_shoulder_clear(ws, write):
    saved = ws.save_candidate(write(cupped(SAG + 0.1)), "d", min_glass=0.1, min_air=0.1)
    [name] = ws.record_findings("d", 1, saved.png_sha256, [finding("looks_generous", (2, 3))]).finding_ids
    assert shoulders(audited(ws.try_lever("d", 1, name, target=3.3).zmx))[2, 3] > -0.02


@pytest.mark.parametrize(
    ("was", "now", "is_a_cost"), [(0.1, -0.3, True), (0.5, 0.0, False), (-0.3, -0.2, False)]
)
def test_a_shoulder_that_is_run_in_or_further_in_is_a_cost(write, was, now, is_a_cost):
    files = (open_lens(write(cupped(SAG + room))) for room in (was, now))
    before, after = (State(each, DesignAudit.under(each.prescription, Limits()), 1) for each in files)
    said = f"room at the shoulder of air 2-3 goes from {was} mm to {now} mm, so an element needs a bevel"
    assert target_costs(before, after) == [said] * is_a_cost


@needs_public
def test_a_gap_whose_elements_are_seated_is_no_compensator(ws):
    path = PUBLIC / "opticsdatabase/Olympus 35-70mm F3.6 Zuiko Auto-Zoom.zmx"
    ws.save_candidate(path, "d", shop="ground", min_glass_edge=1.0, min_air=1.0)
    routes = ws.review("d", 1, reviewer="screen").routes
    for place in ((7, 8), (6, 7)):
        trial = ws.try_lever(
            "d", 1, next(each.finding_id for each in routes if each.stamps == place), siblings={"all": None}
        )
        assert trial.is_fixed
        assert shoulders(audited(head_of(ws.keep_trial(trial))))[2, 3] > -0.02
