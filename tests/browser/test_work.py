"""Whole pieces of work in a real JupyterLab, each across a reload and a kernel restart."""

import re
from pathlib import Path

from jupyter_lab import (
    MARKUP,
    SONNAR,
    downloaded,
    draft,
    judge,
    press,
    reason_of,
    refusal,
    row_of,
    run_screen,
    side,
)  # fmt: skip
from lenses import ZOOM, finding, plates, reply
from messages_server import STALL, events
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import dvr_widget as dvr


def with_claude(server):
    return f"import os\nos.environ.update(ANTHROPIC_API_KEY='test-key', ANTHROPIC_BASE_URL={server.url!r})\n"


def test_from_the_choice_of_a_shop_to_a_promoted_repair(notebook):
    widget, ws = notebook.open('dvr.show(dvr.sample("sonnar"))'), notebook.workspace
    expect(side(widget)).to_contain_text("who will make it?")
    press(widget, "Ground glass, recommended")
    expect(widget).to_contain_text("Shop: ground glass")
    widget.get_by_label("Intent").fill("85 mm Sonnar")
    press(widget, "Run the geometry screen")
    expect(widget.locator(".dvr-row")).to_have_count(2)
    shown = widget.locator("img").evaluate("async img => (await (await fetch(img.src)).bytes()).length")
    assert shown == Path(ws.status("sonnar").candidates[-1].png_path).stat().st_size

    press(widget, "Try it")
    expect(side(widget)).to_contain_text("Mended")
    expect(widget.locator(".dvr-ghost")).to_be_attached()
    widget = notebook.reload()
    widget.get_by_role("button", name=re.compile("^Keep")).dblclick()
    expect(widget).to_contain_text("Revision 2 of 2")
    expect(side(widget)).to_contain_text("The focal length is")
    draft(widget, "Referred", "Ask marketing.")

    widget = notebook.restart_and_resume()
    expect(widget).to_contain_text("Revision 2 of 2")
    expect(reason_of(widget)).to_have_value("Ask marketing.")
    press(widget, "Promote")
    expect(side(widget)).to_contain_text("1 finding must have an answer")
    press(side(widget), "wrong form")
    reason_of(widget).press("Enter")
    expect(widget).to_contain_text("2 of 2 answered")
    press(widget, "Promote")
    expect(side(widget)).to_contain_text(re.compile("What it would leave.*Still referred"))
    press(widget, "Promote revision 2")
    expect(side(widget)).to_contain_text("Revision 2 is promoted")
    expect(side(widget)).to_contain_text("Still referred to someone else")
    status = ws.status("sonnar")
    assert [each.disposition for each in status.judgments] == ["acted", "referred"]
    best = Path(status.promotions[0].zmx_path)
    assert downloaded(widget, "This revision as .zmx") == best.read_bytes()
    assert dvr.check_clearance(best, shop="ground").violations == ()
    assert b"Ask marketing." in downloaded(widget, "Report")


def test_a_zoom_over_two_revisions_and_a_day(notebook):
    lens, ws = notebook.folder / "zoom.zmx", notebook.workspace
    zoom = re.sub("MXCG.*\n", "", ZOOM)
    lens.write_text(zoom)
    widget = notebook.open('dvr.show("zoom.zmx", config=1)')
    run_screen(widget)
    expect(side(widget)).to_contain_text("Across the configurations")
    target = side(widget).get_by_label("Target", exact=True)
    target.fill("0.9")
    press(side(widget), "Show it")
    expect(widget.get_by_label("Configuration")).to_have_value("2")
    expect(target).to_have_value("0.9")
    expect(widget.locator(".dvr-row")).to_have_count(1)
    judge(widget, "Accept", MARKUP)
    expect(row_of(widget, "Air 2-3")).to_contain_text(f"Accepted: {MARKUP}")

    widget = notebook.reload()
    lens.write_text(f"NAME edited\n{zoom}")
    press(widget, "Save it as the next revision")
    expect(widget).to_contain_text("Revision 2 of 2")
    run_screen(widget)
    draft(widget, "Referred", "Not yet.")
    saved = notebook.cells.first.locator(".dvr-still")
    expect(saved).to_contain_text("revision 2 of 2, configuration 2")
    html, _ = HTMLExporter(sanitize_html=True).from_notebook_node(notebook.save())
    assert not re.search(r"&lt;/?(p|th|button|style|details|Review)\b", html)

    notebook.lab.stop_kernels()
    notebook.page.reload()
    expect(saved).to_contain_text("It is not live", timeout=90_000)
    expect(saved).to_be_visible()
    expect(
        notebook.page.get_by_text(re.compile("model not found|Loading widget")).locator("visible=true")
    ).to_have_count(0)
    saved.get_by_text("Resume this review").click()
    widget = notebook.widget()
    expect(widget.get_by_label("Configuration")).to_have_value("2")
    expect(reason_of(widget)).to_have_value("Not yet.")
    expect(saved).to_be_hidden()
    press(widget, "Repeat 1 decision")
    expect(widget).to_contain_text("1 of 1 answered")
    first, again = ws.status("zoom").judgments
    assert (again.repeats, bool(again.waivers), notebook.page.title() != "run") == (
        first.finding_ids[0],
        True,
        True,
    )


def test_resume_brings_back_a_trial_when_a_reload_has_not_found_the_widget(notebook):
    (notebook.folder / "lens.zmx").write_text(plates(2))
    widget = notebook.open('dvr.show("lens.zmx")')
    run_screen(widget)
    # The saved notebook now names a widget of the old kernel, which no reload can find.
    notebook.save()
    saved = (notebook.folder / "review.ipynb").read_bytes()
    widget = notebook.restart_and_resume()
    press(widget, "Try it")
    expect(side(widget)).to_contain_text("Mended")
    (notebook.folder / "review.ipynb").write_bytes(saved)
    notebook.page.reload()
    notebook.page.get_by_text("Resume this review").click(timeout=90_000)
    press(notebook.widget(), "Keep")
    expect(notebook.widget()).to_contain_text("Revision 2 of 2")
    assert [each.disposition for each in notebook.workspace.status("lens").judgments] == ["acted"]


def test_a_running_review_survives_a_reload_and_a_dead_one_says_so(notebook, server):
    server.script = [[events("")[0], STALL], (401, "no"), reply(finding(note=f"About 2 mm. {MARKUP}"))]
    widget = notebook.open(with_claude(server) + SONNAR, "print(6 * 7)")
    send = f"at 127.0.0.1:{server.server_port}"
    press(widget, send)
    expect(widget.locator(".dvr-notice")).to_contain_text("the model is looking")
    widget = notebook.reload()
    expect(widget.locator(".dvr-notice")).to_contain_text("the model is looking")
    notebook.run(1)
    expect(notebook.cells.nth(1).locator(".jp-OutputArea")).to_contain_text("42")
    press(widget, "Cancel")
    expect(refusal(widget)).to_contain_text("cancelled")
    assert server.hung_up.wait(10)
    press(widget, send)
    expect(refusal(widget)).to_contain_text("did not accept the API key")
    press(widget, send)
    expect(side(widget)).to_contain_text(f"{MARKUP}” No tool measured the number")
    expect(widget.locator(".dvr-notice")).to_have_count(0)

    notebook.restart_kernel()
    expect(widget.get_by_role("alert")).to_contain_text("this review is dead")
    judge(widget, "Referred", "Too late.")
    expect(refusal(widget)).to_contain_text("Your text is kept")
    assert notebook.workspace.status("sonnar").judgments == []
    press(widget, "Resume")
    expect(notebook.page.locator(".dvr-dead")).to_have_count(0, timeout=90_000)
    press(notebook.widget(), "Record")
    expect(row_of(notebook.widget(), "Glass 1-2")).to_contain_text("Referred: Too late.")
    assert [each.reason for each in notebook.workspace.status("sonnar").judgments] == ["Too late."]


def test_a_click_while_a_cell_runs_waits_and_counts_once(notebook):
    (notebook.folder / "lens.zmx").write_text(plates(2))
    waiting = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)"
    widget = notebook.open('dvr.show("lens.zmx")', waiting, 'dvr.show("missing.zmx")')
    run_screen(widget)
    notebook.run(1)
    judge(widget, "Referred", "Once.")
    waits = widget.locator(".dvr-notice", has_text="Nothing is recorded until it answers")
    expect(waits).to_be_visible()
    reason_of(widget).press("Enter")
    (notebook.folder / "go").touch()
    expect(widget).to_contain_text("1 of 1 answered")
    expect(waits).to_have_count(0)
    notebook.run(2)
    expect(notebook.page.locator(".dvr-unopened")).to_contain_text("There is no file")
    assert len(notebook.workspace.status("lens").judgments) == 1
