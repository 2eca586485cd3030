"""Themes, narrow panes and accessibility."""

import os

import pytest
from jupyter_lab import judge, press
from lenses import REPOSITORY
from playwright.sync_api import expect

AXE = REPOSITORY / "node_modules/axe-core/axe.min.js"


def everything_open(notebook):
    widget = notebook.open("dvr.sample_workspace('dvr-workspace').show('sonnar', reviewer='replay')")
    press(widget, "replay a recording")
    widget.locator(".dvr-row").first.click()
    judge(widget, "Referred", "Ask the shop.")
    widget.get_by_text("Limits, targets and reviewer").click()
    widget.get_by_label("Air floor").fill("0.4")
    press(widget, "Apply limits")
    expect(widget.locator(".dvr-title")).to_have_text("sonnar, seq 2")
    press(widget, "Review with the geometry screen")
    widget.locator(".dvr-row", has_text="referred on seq 1").click()
    press(widget, "Try it")
    expect(widget.locator(".dvr-trial")).to_be_visible()
    press(widget, "Promote seq 2")
    widget.get_by_label("Compare with").select_option("1")
    widget.get_by_text("Keys, and what the words mean").click()
    widget.locator('[data-place="Glass 1-2"]').click()
    expect(widget.locator(".dvr-comparison")).to_be_visible()
    return widget


def test_axe_finds_nothing_serious_in_either_theme_or_a_narrow_pane(notebook):
    if not AXE.exists():
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "npm install has not fetched axe-core"
        )
    widget, page = everything_open(notebook), notebook.page
    expect(widget.locator(".dvr-help")).to_contain_text("NO_ORACLEThere is no limit to hold it against.")
    page.add_script_tag(path=AXE)
    page.evaluate("jupyterapp.shell.collapseLeft()")
    for theme, paper, width in (("Dark", "33, 33, 33", 1900), ("Light", "255, 255, 255", 690)):
        page.set_viewport_size({"width": width, "height": 3600})
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(widget).to_have_css("background-color", f"rgb({paper})")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)
        found = page.evaluate("axe.run('.dvr')")
        serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
        assert [(v["id"], v["nodes"][0]["html"], v["nodes"][0]["failureSummary"]) for v in serious] == []
        assert "color-contrast" in [each["id"] for each in found["passes"]]
        for part in (widget, widget.locator(".dvr-table")):
            assert part.evaluate("part => part.scrollWidth - part.clientWidth") <= 1
    assert widget.bounding_box()["width"] <= 600
