"""Against the real optivibe-mcp, which is run in an environment of its own."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from lenses import REPOSITORY, finding, png, refused
from screens import done

import dvr_widget as dvr

PYTHON = Path(
    os.environ.get("OPTIVIBE_PYTHON")
    or REPOSITORY / ".venv-optivibe" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
)
pytestmark = pytest.mark.skipif(
    not PYTHON.exists() and not os.environ.get("REQUIRE_OPTIVIBE"),
    reason="optivibe-mcp is not installed in .venv-optivibe, and OPTIVIBE_PYTHON names no other place",
)
FIGURE = {
    "surface_labels": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
    "n_surfaces": dvr.check_clearance(dvr.sample("sonnar")).n_surfaces,
    "stop_label": 7,
    "figure_disclosures": [],
    "flags": [],
    "config_evaluated": 1,
}
FINDINGS = [
    finding(key=[2, 1], note='Skinny \u2013 très "fin"\u2028望遠 \U0001f52d\n'),
    finding("steep_bend", 3, config=None),
    {"config": 1, "where": "system", "direction": "not_the_expected_form", "note": " Not a Sonnar. "},
]


@pytest.fixture(scope="module")
def driver():
    command = [PYTHON, "-I", Path(__file__).with_name("optivibe_driver.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield process


class OptiVibe:
    def __init__(self, driver, root):
        self.driver, self.root = driver, root

    def call(self, tool, beside=(), **params):
        asked = {"tool": tool, "root": str(self.root), "params": {"design_name": "sonnar"} | params}
        print(json.dumps(asked | dict(beside)), file=self.driver.stdin, flush=True)
        return json.loads(self.driver.stdout.readline())

    def save(self, label="candidate", **params):
        picture = self.root.with_name("layout.png")
        picture.write_bytes(png(label))
        beside = {"lens": str(dvr.sample("sonnar")), "png": str(picture), "figure": FIGURE}
        saved = self.call("save_candidate", beside, label=label, **params)
        assert (saved["ok"], saved["audit_record"]) == (True, "written"), saved
        return saved

    def record(self, saved, findings):
        return self.call(
            "record_findings", seq=saved["seq"], png_sha256=saved["png_sha256"], findings=findings
        )

    def gate(self, seq=1):
        result = self.call("promote_best", seq=seq)
        gate = result["finding_gate"]
        assert gate["conflicting_finding_ids"] == gate["superseded_conflict_ids"] == []
        assert gate["n_unanchored"] == 0
        return result["ok"], gate["open_finding_ids"]


@pytest.fixture
def theirs(driver, tmp_path):
    return OptiVibe(driver, tmp_path / "agent")


@pytest.fixture
def ours(theirs):
    return dvr.Workspace(theirs.root)


def test_its_gate_opens_once_the_designer_has_judged_in_the_widget(theirs):
    saved = theirs.save("round one")
    ids = theirs.record(saved, FINDINGS)["finding_ids"]
    assert (len(ids), theirs.gate()) == (3, (False, ids))

    widget = dvr.show(theirs.root)
    assert (widget._picture, widget.envelope.label) == (png("round one"), "round one")
    assert {row["id"]: row["status"] for row in widget._rows} == dict(
        zip(ids, ["Confirmed", "No limit; rare", "Whole lens"], strict=True)
    )
    for some, disposition, left in ((ids[:1], "declined", ids[1:]), (ids[1:], "referred", [])):
        done(widget, "judge", ids=some, decision=disposition, reason="Très bien.")
        assert theirs.gate() == (not left, left)
    assert (theirs.root / "BEST_sonnar.zmx").read_bytes() == dvr.sample("sonnar").read_bytes()
    assert widget.workspace.verify().designs == ["sonnar"]


def test_our_findings_have_its_ids_and_close_its_gate(theirs, ours):
    saved = theirs.save()
    ids = ours.record_findings("sonnar", 1, saved["png_sha256"], FINDINGS).finding_ids
    assert theirs.gate() == (False, ids)
    again = theirs.record(saved, FINDINGS)
    assert (sorted(again["finding_ids"]), again["n_recorded"]) == (sorted(ids), 0)


def test_a_change_of_mind_never_makes_it_report_a_conflict(theirs, ours):
    ids = theirs.record(theirs.save(), FINDINGS)["finding_ids"]
    theirs.save(render=False, judgment={"finding_ids": ids[:1], "disposition": "acted", "reason": "Thicker."})
    ours.record_judgment("sonnar", 1, ids[1:], "referred", "For the shop.")
    for seq, some in ((1, ids[:1]), (2, ids[:1]), (1, ids[1:])):
        with refused("judgment_conflict", "later one"):
            ours.record_judgment("sonnar", seq, some, "acted", "Changed by hand.")
    assert theirs.gate() == (True, [])
    theirs.save("third")
    ours.record_judgment("sonnar", 3, ids, "acted", "Changed by hand.")
    assert theirs.gate(3) == (True, [])
    by_others = [j for j in ours.status("sonnar").judgments if j.judge == "OptiVibe" and j.finding_ids]
    assert [(j.seq, j.reason) for j in by_others] == [(2, "Thicker.")]


def test_a_drop_and_a_silence_are_rows_that_it_accepts(theirs, ours):
    saved = theirs.save()
    ours.record_findings("sonnar", 1, saved["png_sha256"], [finding(key=[40, 41])])
    ours.record_judgment("sonnar", 1, reason="Looked, and saw nothing more.")
    assert theirs.gate() == (True, [])


def test_its_own_envelope_binds(theirs):
    envelope = dvr.show(theirs.save()).envelope
    assert (list(envelope.surface_labels), envelope.figure_disclosures) == (FIGURE["surface_labels"], ())
    assert Path(envelope.png_path).parent == theirs.root / "candidates" / "zmx"
