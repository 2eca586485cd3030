import hashlib
from pathlib import Path

from lenses import finding, refused, reply

import dvr_widget as dvr


def test_the_sample_workspace_replays_a_real_review_and_says_that_it_is_one(tmp_path):
    dvr.sample_workspace(tmp_path)
    ws = dvr.sample_workspace(tmp_path)
    [envelope] = ws.status("sonnar").candidates
    assert envelope.artifact_sha256 == hashlib.sha256(dvr.sample("sonnar").read_bytes()).hexdigest()
    outcome = ws.review("sonnar", 1, reviewer="replay")
    assert (outcome.reviewer, outcome.source, "recording" in outcome.reason) == ("replay", "vision", True)
    assert {route.key for route in outcome.routes if route.status == "CONFIRMED"} == {(1, 2), (2, 3)}
    assert ws.review("double-gauss", 1, reviewer="replay").reply_paths


def test_a_recording_serves_no_other_picture(tmp_path):
    ws = dvr.sample_workspace(tmp_path)
    other = ws.save_candidate(dvr.sample("sonnar"), min_air=0.2)
    with refused("no_recording"):
        ws.review("sonnar", other.seq, reviewer="replay")


def test_a_workspaces_own_review_replays_until_its_reply_is_edited(ws, server):
    ws.save_candidate(dvr.sample("sonnar"), min_air=0.2)
    server.script = [reply(), reply(finding())]
    first = ws.review("sonnar", 1, "a Sonnar", dvr.ClaudeReviewer(base_url=server.url))
    again = ws.review("sonnar", 1, "something else", "replay")
    kept = ("finding_ids", "prompt_sha256", "png_sha256", "model", "design_intent", "reply_sha256")
    assert [getattr(again, key) for key in kept] == [getattr(first, key) for key in kept]
    assert (len(server.requests), first.input_tokens, again.input_tokens) == (2, 200, None)
    Path(first.reply_paths[1]).write_text(reply())
    with refused("no_recording"):
        ws.review("sonnar", 1, reviewer="replay")
