"""Picture and numbers as one thing."""

import re
from math import sqrt

from jupyter_lab import judge, press, sent_to_kernel
from lenses import finding, plates
from optivibe_agent import Agent
from playwright.sync_api import expect


def test_pointing_zooming_and_choosing_need_no_kernel(notebook):
    (notebook.folder / "lens.zmx").write_text(plates(12))
    page, sent = notebook.page, sent_to_kernel(notebook.page)
    widget = notebook.open("dvr.show('lens.zmx')")
    press(widget, "Review")
    expect(widget.locator(".dvr-row")).to_have_count(11)
    before, card = len(sent), widget.locator(".dvr-card")
    assert before >= 2

    widget.locator('[data-place="Glass 3-4"]').hover()
    edge = 4 - 2 * (1200 - sqrt(1200**2 - 10**2))
    for words in (
        "model 1.5",
        "Centre 4 mm",
        f"Edge {edge:.3f} mm at height 10 mm",
        "5.0 times",
        "1 mm (default)",
    ):
        expect(card).to_contain_text(words)

    widget.locator('[data-place="Air 20-21"]').click()
    expect(widget.locator(".dvr-chosen .dvr-place")).to_have_text("20-21")
    expect(widget.get_by_role("button", name="Overview")).to_have_attribute("aria-pressed", "true")
    widget.get_by_role("button", name="2-3", exact=True).click()
    expect(widget.get_by_role("button", name="A: 1 to")).to_have_attribute("aria-pressed", "true")
    assert widget.locator(".dvr-mark").evaluate_all("all => all.map(m => m.dataset.surface)") == ["2", "3"]

    glass = widget.locator('[data-place="Glass 3-4"]')
    fitted = glass.bounding_box()
    glass.hover()
    page.keyboard.down("Control")
    for _ in range(4):
        page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(widget.locator(".dvr-zoomed")).to_be_visible()
    zoomed = glass.bounding_box()
    assert zoomed["width"] > 1.25 * fitted["width"]
    x, y = (fitted[at] + fitted[size] / 2 for at, size in (("x", "width"), ("y", "height")))
    assert zoomed["x"] < x < zoomed["x"] + zoomed["width"]
    page.mouse.down()
    page.mouse.move(x - 60, y, steps=3)
    page.mouse.up()
    assert abs(glass.bounding_box()["x"] - (zoomed["x"] - 60)) < 2
    expect(widget.locator(".dvr-chosen .dvr-place")).to_have_text("2-3")
    page.keyboard.press("0")
    assert abs(glass.bounding_box()["width"] - fitted["width"]) < 0.5

    page.mouse.move(0, 0)
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(card).to_contain_text("Air 4-5")
    expect(widget.locator(".dvr-chosen .dvr-place")).to_have_text("4-5")
    assert len(sent) == before


def test_what_the_eye_missed_is_marked_and_can_be_raised(notebook):
    (notebook.folder / "lens.zmx").write_text(plates())
    widget = notebook.open("dvr.show('lens.zmx')")
    marks = widget.locator(".dvr-measured")
    expect(marks).to_have_text(["!", "!"])
    expect(widget.locator(".dvr-missed")).to_be_hidden()

    picture = notebook.workspace.status("lens").candidates[0].png_sha256
    notebook.workspace.record_findings("lens", 1, picture, [finding("looks_tight", (2, 3))], source="vision")
    expect(widget.locator(".dvr-missed")).to_have_text("The eye missed:Air 4-5")
    expect(marks.filter(has_text="missed")).to_have_attribute("data-name", "Air 4-5")
    widget.get_by_label("What the tool measured").uncheck()
    expect(marks).to_have_count(0)

    widget.locator('[data-place="Air 4-5"]').click()
    expect(widget).to_contain_text("No finding here.")
    widget.get_by_label("Note").fill("They nearly touch.")
    press(widget, "Raise finding")
    expect(widget.locator(".dvr-chosen")).to_contain_text(re.compile("4-5.*designer.*CONFIRMED"))
    widget.get_by_label("Place").select_option("The whole lens")
    press(widget, "Raise finding")
    expect(widget.locator(".dvr-chosen")).to_contain_text("SYSTEM")
    raised = notebook.workspace.status("lens").findings[1]
    assert (raised.key, raised.direction, raised.note) == ((4, 5), "looks_tight", "They nearly touch.")


def test_optivibes_own_picture_is_shown_and_a_judgment_reaches_its_manifest(notebook):
    agent = Agent(notebook.folder / "harness")
    agent.save(1)
    widget = notebook.open("dvr.show('harness')")
    expect(widget.locator(".dvr-stage img")).to_be_in_viewport(ratio=0.9)
    found = agent.find(1)
    widget.locator(".dvr-row").click()
    judge(widget, "Referred", "Ask the shop.")
    expect(widget).to_contain_text("Recorded: 1 finding referred.")
    assert [row["finding_ids"] for row in agent.rows("judgment")] == [[found]]
