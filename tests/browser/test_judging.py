"""Judging quickly, and remembering what was judged."""

import re

from jupyter_lab import SONNAR, downloaded, judge, press, reason_of, refusal
from lenses import SINGLET, finding, plates
from playwright.sync_api import expect

import dvr_widget as dvr


def reviewed(notebook, text):
    (notebook.folder / "lens.zmx").write_text(text)
    saved = notebook.workspace.save_candidate(notebook.folder / "lens.zmx")
    return saved, notebook.workspace.review("lens", saved.seq, reviewer="screen")


def test_a_review_is_answered_from_the_keyboard(notebook):
    saved, _ = reviewed(notebook, plates(4).replace("DISZ 0.3", "DISZ 0.4", 2))
    notebook.workspace.record_findings("lens", 1, saved.png_sha256, [finding("asymmetric", 1)])
    widget, keys = notebook.open("dvr.show('lens.zmx')"), notebook.page.keyboard
    expect(widget.locator(".dvr-place")).to_have_text(["6-7", "2-3", "4-5", "1"])
    expect(widget.locator(".dvr-group:visible")).to_contain_text(["3 findings, 3 open", "Asymmetric"])

    widget.locator(".dvr-place").first.focus()
    keys.press("ArrowDown")
    expect(widget.locator(".dvr-hint")).to_contain_text("Measured: Air 6-7 is 0.3 mm on the axis")
    keys.type("gd")
    keys.press("Control+Enter")
    expect(widget).to_contain_text("Recorded: 3 findings declined.")
    expect(widget.locator(".dvr-chosen .dvr-place")).to_be_focused()
    expect(widget.locator(".dvr-chosen .dvr-place")).to_have_text("1")

    keys.type("dMeant so.")
    keys.press("Control+Enter")
    expect(refusal(widget)).to_contain_text("A decline needs a measurement")
    expect(reason_of(widget)).to_have_value("Meant so.")
    keys.press("Escape")
    keys.type("r")
    keys.press("Control+Enter")
    expect(widget).to_contain_text("Recorded: 1 finding referred.")
    press(widget, "Change to acted")
    expect(widget).to_contain_text("Recorded: 1 finding acted.")
    keys.type("abxdd")
    expect(notebook.cells).to_have_count(1)

    declined, referred, acted = notebook.workspace.status("lens").judgments
    assert {each.answer[:7] for each in declined.evidence.values()} == {"Air 2-3", "Air 4-5", "Air 6-7"}
    assert (referred.reason, acted.reason) == ("Meant so.", "Changed from referred: Meant so.")


def test_the_next_candidate_remembers_the_last(notebook):
    _, outcome = reviewed(notebook, plates(4))
    first, second, _ = outcome.finding_ids
    notebook.workspace.record_judgment("lens", 1, [first], "declined", "The spacer is stock.")
    notebook.workspace.record_judgment("lens", 1, [second], "referred", "Ask the shop.")
    widget = notebook.open("dvr.show('lens.zmx', min_air=None)")
    expect(widget.locator(".dvr-offer")).to_be_hidden()

    (notebook.folder / "lens.zmx").write_text(plates(4, 0.6).replace("DISZ 0.6", "DISZ 0.2", 1))
    expect(widget.locator(".dvr-offer")).to_contain_text("lens.zmx has changed on disk.")
    press(widget, "Save it as the next candidate")
    expect(widget.locator(".dvr-chip")).to_contain_text(["seq 1 1 open", "seq 2 not looked at"])
    expect(widget.locator(".dvr-offer")).to_be_hidden()
    press(widget, "Review with")
    widget.locator(".dvr-row", has_text="declined on seq 1").click()
    expect(widget.locator(".dvr-precedent")).to_contain_text(
        re.compile("The spacer is stock.Then: Air 2-3 is 0.3 mm.*Now: Air 2-3 is 0.2 mm")
    )

    widget.get_by_label("Compare with").select_option("1")
    compared = widget.locator(".dvr-comparison")
    expect(compared.locator("tr", has_text="surface 2: thickness")).to_contain_text("0.3 mm0.2 mm")
    expect(compared.get_by_role("img", name="seq 2, solid, over seq 1")).to_be_visible()
    press(compared, "Side by side")
    expect(compared.locator("img:visible")).to_have_count(2)

    judge(widget, "Declined", "It still is.")
    press(widget, "Mark the open ones superseded")
    expect(widget.locator(".dvr-gate")).to_have_text("Every finding has an answer.")
    press(widget, "Promote seq 2")
    widget.get_by_label("Reason to force").fill("Stock spacer.")
    press(widget, "Promote past the floors")
    expect(widget.locator(".dvr-chip").nth(1)).to_contain_text("promoted")
    expect(widget.locator(".dvr-referred")).to_contain_text("air looks tight at 4-5 on seq 1")
    widget.locator(".dvr-chip").first.click()
    expect(widget).to_contain_text("The design's best is seq 2.")
    assert [j.disposition for j in notebook.workspace.status("lens").judgments][-1] == "superseded"


def test_widgets_keep_to_their_own_design_and_follow_an_agent(notebook):
    (notebook.folder / "other.zmx").write_text(plates())
    notebook.open(f"display({SONNAR}, {SONNAR}, dvr.show('other.zmx'))")
    one, twin, other = map(notebook.widget, range(3))
    press(other, "Review")
    other.locator(".dvr-row").first.click()
    other.get_by_role("radio", name="Referred").check()
    reason_of(other).fill("Not yet sent")
    press(one, "Review")
    one.locator(".dvr-row").first.click()
    judge(one, "Acted", "Thickened.")
    expect(twin.locator(".dvr-row").first).to_contain_text("Thickened.")
    expect(twin.locator(".dvr-chosen")).to_have_count(0)
    expect(other.locator(".dvr-open")).to_have_count(2)
    expect(other.get_by_role("radio", name="Referred")).to_be_checked()
    expect(reason_of(other)).to_have_value("Not yet sent")

    twin.get_by_label("Follow new candidates").check()
    (notebook.folder / "agent.zmx").write_text(SINGLET)
    agent = dvr.Workspace(notebook.workspace.folder)
    made = agent.save_candidate(notebook.folder / "agent.zmx", "sonnar")
    agent.record_findings("sonnar", 2, made.png_sha256, [finding("too_thick")], source="vision")
    expect(twin.locator(".dvr-title")).to_have_text("sonnar, seq 2")
    expect(one.locator(".dvr-row", has_text="on seq 2")).to_contain_text("Too thick")
    expect(one.locator(".dvr-title")).to_have_text("sonnar, seq 1")
    press(one, "Show seq 2")
    one.locator(".dvr-row", has_text="Too thick").click()
    judge(one, "Referred", "Ask the moulder.")
    expect(twin).to_contain_text("Ask the moulder.")
    assert agent.status("sonnar").judgments[-1].seq == 2


def test_a_lever_is_exported_tried_discarded_and_kept(notebook):
    widget = notebook.open(SONNAR)
    press(widget, "Review")
    widget.get_by_role("button", name="2-3", exact=True).click()
    widget.get_by_label("Target", exact=False).first.fill("0,7")
    press(widget, "Copy rows")
    expect(widget.locator("pre")).to_contain_text(re.compile(r"CTGT\s2\s0\s0.7"))
    assert "CTGT" in downloaded(widget, "Save .MF").decode("utf-16")
    expect(widget).to_contain_text("replaces the whole merit function")

    press(widget, "Try it")
    trial = widget.locator(".dvr-trial")
    expect(trial.locator("tr", has_text="CTGT 2")).to_contain_text(re.compile("0.27 mm.*>= 0.7 mm: met"))
    press(trial, "Discard")
    expect(reason_of(widget)).to_have_value(re.compile("Tried CTGT 2 >= 0.7 mm and discarded it.*RMS spot"))
    expect(widget.get_by_role("radio", name="Declined")).to_be_checked()
    assert len(notebook.workspace.status("sonnar").candidates) == 1

    press(widget, "Try it")
    press(trial, "Keep")
    expect(widget.locator(".dvr-title")).to_have_text("sonnar, seq 2")
    expect(widget.locator(".dvr-row", has_text="2-3")).to_contain_text("acted")
    kept = dvr.check_clearance(notebook.workspace.status("sonnar").candidates[1].zmx_path)
    assert kept.gaps[1].center >= 0.7
