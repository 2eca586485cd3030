import csv
import sys
from pathlib import Path

import pytest
from lenses import SINGLET, finding, reply, snapshot

import dvr_widget as dvr

SONNAR = dvr.sample("sonnar")
ZOOM = SINGLET + "MNUM 3 1\nTHIC 2 1 48\nTHIC 2 2 0.3\nTHIC 2 3 0.4\n"


def test_check_prints_the_contracts_keys(run, write):
    found = run("check", write(SINGLET), "--min-glass", "2,5", "--json")
    assert {"n_surfaces", "n_configs", "config", "folded", "efl", "total_track", "flags"} <= set(found)
    assert set(found["gaps"][0]) == {"surfaces", "kind", "center", "edge", "edge_height", "edge_own"}
    expected = {
        "surfaces": [1, 2],
        "kind": "glass",
        "value": pytest.approx(4 - 2 * (50 - 2400**0.5)),
        "floor": 2.5,
    }
    assert {key: found["violations"][0][key] for key in expected} == expected
    assert "UNDER FLOOR" in run("check", SONNAR)


def test_from_save_to_promotion(run):
    design = "--workspace", "w", "--design", "s"
    envelope = run("save", SONNAR, *design, "--json")
    assert Path(envelope["png_path"]).is_absolute()
    at = *design, "--seq", envelope["seq"]
    outcome = run("review", *at, "--intent", "a Sonnar", "--json")
    ids = outcome["finding_ids"]
    assert [route["finding_id"] for route in outcome["routes"]] == ids
    assert "ETGT 1 >=" in run("review", *at)
    assert run("promote", *at, "--json", code=2)["open_finding_ids"] == ids
    assert ids[-1] in run("promote", *at, code=2)
    judgment = run("judge", *at, "--id", *ids, "--disposition", "referred", "--reason", "Ask.", "--json")
    status = run("status", *design, "--json")
    assert (judgment["finding_ids"], status["open_finding_ids"]) == (sorted(ids), [])
    assert (status["judgments"], status["candidates"]) == ([judgment], [envelope])
    repeated = [word for each in ids for word in ("--id", each)]
    said = run("judge", *at, *repeated, "--disposition", "declined", "--reason", "[red]\x1b[2Jfine")
    assert said.count("With the measurement") == 2
    assert "[red] [2Jfine" in run("status", *design)
    assert run("promote", *at, "--json", code=2)["error"] == "refuse_clearance_violation"
    assert "Forced past 2 floor violations: A copy." in run("promote", *at, "--force", "--reason", "A copy.")


def test_any_stop_token_exits_zero_and_a_failure_does_not(run, write, server):
    assert "seq 1" in run("save", SONNAR)
    at = "review", "--design", "sonnar", "--seq", 1, "--intent", "a Sonnar", "--json"
    script = write("open('reply_raw.json', 'w').write('no'); print('no')", "eye.py")
    assert (
        run(*at, "--reviewer", "command", "--command", f'"{sys.executable}" "{script}"')["stop"]
        == "STOP_ESCALATE"
    )
    server.script = [reply(finding()), (401, "no")]
    assert run(*at, "--base-url", server.url, "--model", "local")["stop"] == "STOP_FINDINGS"
    assert run(*at, "--base-url", server.url, code=2)["error"] == "reviewer_failed"


@pytest.mark.parametrize(
    ("arguments", "token"),
    [
        (("review", "--design", "s"), "no_seq"),
        (("review", "--design", "s", "--seq", "one"), "bad_argument"),
        (("review", "--design", "s", "--seq", 1, "--reviewer", "command"), "bad_argument"),
        (("review", "--design", "s", "--seq", 1, "--reviewer", "screen", "--command", "x"), "bad_argument"),
        (("status", "--design", "s"), "design_unknown"),
        (("check", SONNAR, "--min-air", "thin"), "bad_argument"),
        (("check", SONNAR, "--config", 2), "config_unknown"),
        (("check", SONNAR, "--csv", "other.zmx"), "bad_argument"),
    ],
)
def test_a_refusal_is_one_json_object(run, tmp_path, arguments, token):
    assert run(*arguments, "--json", code=2)["error"] == token
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "content", [None, "", SINGLET[:150], "a,b\n1,2\n"], ids=["missing", "empty", "truncated", "no lens"]
)
def test_a_bad_file_is_one_line_and_leaves_the_store_alone(run, write, tmp_path, content):
    run("save", SONNAR)
    before = snapshot(tmp_path / "dvr-workspace")
    said = run("save", "lens.zmx" if content is None else write(content), "--design", "sonnar", code=2)
    assert (said.count("\n"), "lens.zmx" in said) == (1, True)
    assert snapshot(tmp_path / "dvr-workspace") == before


def test_a_sweep_names_the_worst_configuration(run, write):
    found = run("check", write(ZOOM), "--all-configs", "--json")
    assert (found["worst_config"], [len(c["violations"]) for c in found["configs"]]) == (2, [0, 1, 1])
    assert "2 of 3, worst" in run("check", write(ZOOM), "--all-configs")


def test_a_folder_is_checked_past_a_bad_file(run, write, tmp_path):
    write(ZOOM, "b zoom é.ZMX"), write("", "a.zmx"), write(SINGLET.replace("___BLANK 1", "=cmd 0"), "c.zmx")
    run("save", SONNAR)
    assert "a.zmx is empty" in run("check", ".", "--all-configs", "--csv", "out.csv", code=2)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(Path(row["file"]).name, row["n_violations"]) for row in rows] == [
        ("a.zmx", ""), ("b zoom é.ZMX", "0"), ("b zoom é.ZMX", "1"), ("b zoom é.ZMX", "1"), ("c.zmx", "0"),
    ]  # fmt: skip
    assert (rows[4]["efl"], rows[4]["flags"].startswith("Glass =cmd")) == ("", True)
    assert [each.get("error") for each in run("check", "a.zmx", "c.zmx", "--json", code=2)["files"]] == [
        "lens_empty",
        None,
    ]
