"""The widget in a real JupyterLab."""

import os
from pathlib import Path

import nbformat
import pytest
from jupyter_lab import MARKUP, SONNAR, downloaded, judge, press, reason_of, refusal
from lenses import PUBLIC, SINGLET, finding, needs_public, reply
from messages_server import STALL, events
from nbconvert import HTMLExporter
from playwright.sync_api import expect

import dvr_widget as dvr

LENSES = [dvr.sample("sonnar"), pytest.param(PUBLIC / "lenslibrary/6016226.zmx", marks=needs_public)]


def with_claude(server):
    return f"import os\nos.environ.update(ANTHROPIC_API_KEY='test-key', ANTHROPIC_BASE_URL={server.url!r})\n"


@pytest.mark.parametrize("reviewer", ["screen", "claude"])
@pytest.mark.parametrize("lens", LENSES, ids=["sonnar", "6016226"])
def test_promoted(notebook, server, lens, reviewer):
    first, second = dvr.check_clearance(lens).violations[:2]
    raised = [
        finding("too_thin" if v.kind == "glass" else "looks_tight", v.surfaces) for v in (first, second)
    ]
    server.script = [reply(*raised, finding("not_the_expected_form", None))]
    setup = with_claude(server) if reviewer == "claude" else ""
    widget = notebook.open(f"{setup}dvr.show({str(lens)!r}, intent='a fast lens', design_name='d')")
    expect(widget).to_contain_text("d, seq 1")
    shown = widget.locator("img").evaluate("async img => [...await (await fetch(img.src)).bytes()].length")
    assert shown == Path(notebook.workspace.status("d").candidates[0].png_path).stat().st_size

    press(
        widget,
        f"at 127.0.0.1:{server.server_port}" if reviewer == "claude" else "nothing leaves this computer",
    )
    expect(widget.locator(".dvr-stop")).to_contain_text("STOP_FINDINGS")
    assert len(server.requests) == (reviewer == "claude")
    rows = widget.locator(".dvr-row")
    row = rows.filter(
        has=notebook.page.get_by_role("button", name="{}-{}".format(*first.surfaces), exact=True)
    )
    expect(row).to_contain_text("CONFIRMED")
    row.click()
    expect(widget.locator(".dvr-details")).to_contain_text(f"CTGT {first.surfaces[0]} >=")
    expect(widget.locator(".dvr-mark")).to_have_count(2)
    marked = widget.locator(".dvr-mark").evaluate_all(
        "marks => marks.map(mark => Number(mark.dataset.surface))"
    )
    assert tuple(marked) == first.surfaces

    total = rows.count()
    widget.get_by_label("Tick every open finding").check()
    row.get_by_role("checkbox").uncheck()
    judge(widget, "Referred", "For the shop to say.")
    expect(widget).to_contain_text(f"Recorded: {total - 1} finding")
    press(widget, "Promote seq 1")
    expect(refusal(widget)).to_contain_text("1 finding unanswered")
    expect(widget.locator(".dvr-gate")).to_contain_text("at {}-{}".format(*first.surfaces))

    judge(widget, "Declined", "The patent has it so.")
    expect(widget.locator(".dvr-open")).to_have_count(0)
    press(widget, "Promote seq 1")
    expect(refusal(widget)).to_contain_text("floor violations")
    assert notebook.workspace.status("d").promotions == []
    widget.get_by_label("Reason to force").fill("Built as published.")
    press(widget, "Promote past the floors")
    expect(widget).to_contain_text("Promoted d, seq 1.")
    assert Path(notebook.workspace.status("d").promotions[0].zmx_path).read_bytes() == lens.read_bytes()


def test_kernel_is_free_during_a_review_and_cancel_works(notebook, server):
    server.script = [[events("")[0], STALL], (401, "no"), reply()]
    widget = notebook.open(with_claude(server) + SONNAR, "print(6 * 7)")
    press(widget, "send the picture")
    expect(widget.locator(".dvr-progress")).to_contain_text("the model is looking")
    notebook.run(1)
    expect(notebook.cells.nth(1).locator(".jp-OutputArea")).to_contain_text("42")
    press(widget, "Cancel")
    expect(refusal(widget)).to_contain_text("cancelled")
    assert server.hung_up.wait(10)
    press(widget, "send the picture")
    expect(refusal(widget)).to_contain_text("did not accept the API key")
    expect(widget.locator(".dvr-stop")).to_have_text("Not reviewed yet.")
    press(widget, "send the picture")
    expect(widget.locator(".dvr-stop")).to_contain_text("the eye found nothing")


def test_save_restart_and_reopen_loses_nothing(notebook):
    widget, page = notebook.open(SONNAR), notebook.page
    still, picture = page.locator(".dvr-still"), page.locator(".jp-RenderedImage img")
    press(widget, "Review")
    widget.locator(".dvr-row").first.click()
    judge(widget, "Acted", "Thickened.")
    expect(still).to_contain_text("acted: Thickened.")
    expect(still).to_be_hidden()
    expect(picture).to_be_hidden()
    reason_of(widget).fill("Half a thought")

    notebook.page.keyboard.press("Control+s")
    expect(page.locator(".lm-TabBar-tab.jp-mod-dirty")).to_have_count(0)
    exported, _ = HTMLExporter().from_notebook_node(nbformat.read(notebook.folder / "review.ipynb", 4))
    assert "acted: Thickened." in exported
    assert "data:image/png;base64" in exported
    notebook.restart_kernel()
    page.reload()
    expect(still).to_be_visible(timeout=90_000)
    expect(still).to_contain_text("acted: Thickened.")
    expect(picture).to_be_visible()

    notebook.run(0)
    widget = notebook.widget()
    expect(widget.locator(".dvr-row").first).to_contain_text("Thickened.")
    expect(reason_of(widget)).to_have_value("Half a thought")
    expect(widget.locator("legend").first).to_contain_text("1 finding: air looks tight at 2-3")
    expect(still).to_be_hidden()
    assert len(notebook.workspace.status("sonnar").candidates) == 1


def test_typing_and_clicking_while_busy(notebook):
    wait = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.05)"
    widget, page = notebook.open(SONNAR, wait), notebook.page
    press(widget, "Review")
    for control in (".dvr-frame", "select:visible", "summary", ".dvr-chip"):
        widget.locator(control).first.focus()
        page.keyboard.type("zbxmdd")
    widget.locator(".dvr-place").first.click()
    page.keyboard.type("bxxm")
    reason = reason_of(widget)
    reason.press_sequentially("a draft")
    page.keyboard.press("Shift+Enter")
    press(widget, "Record judgment")
    expect(refusal(widget)).to_contain_text("need a disposition")
    page.keyboard.type("abxdd")
    expect(reason).to_have_value("a draft\n")
    expect(notebook.cells).to_have_count(2)

    widget.get_by_role("radio", name="Referred").check()
    notebook.run(1)
    widget.get_by_role("button", name="Record judgment").dblclick()
    expect(widget.locator(".dvr-waiting")).to_contain_text("Waiting for the kernel")
    (notebook.folder / "go").touch()
    expect(widget).to_contain_text("Recorded: 1 finding referred.")
    expect(widget.locator(".dvr-waiting")).to_be_hidden()
    assert [judgment.reason for judgment in notebook.workspace.status("sonnar").judgments] == ["a draft\n"]


def test_markup_stays_text_and_older_findings_can_be_answered(notebook):
    # Windows allows no angle bracket in a file's name.
    name = "a&amp;b.zmx" if os.name == "nt" else "<b>a&amp;b.zmx"
    lens = notebook.folder / name
    lens.write_text(SINGLET)
    old = notebook.workspace.save_candidate(lens, MARKUP, label=MARKUP)
    notebook.workspace.record_findings(MARKUP, 1, old.png_sha256, [finding(note=f"{MARKUP} 0.3 mm")])
    lens.write_text(SINGLET.replace("___BLANK 1", "<b>glass</b> 0"))
    widget = notebook.open(f"dvr.show({name!r}, design_name={MARKUP!r})")
    widget.locator(".dvr-row", has_text="on seq 1").click()
    expect(widget.locator(".dvr-details")).to_contain_text(f"{MARKUP} 0.3 mmQuarantined")
    expect(widget.locator(".dvr-mark")).to_have_count(0)
    judge(widget, "Superseded", MARKUP)
    expect(widget.locator(".dvr-row")).to_contain_text(MARKUP)
    press(widget, "Promote seq 2")
    expect(widget).to_contain_text("had not been reviewed")
    widget.get_by_label("Compare with").select_option("1")
    expect(widget.locator(".dvr-comparison")).to_contain_text("<b>glass</b>")
    widget.locator('[data-place="Glass 1-2"]').hover()
    expect(widget.locator(".dvr-card")).to_contain_text("<b>glass</b>")
    still = notebook.page.locator(".dvr-still")
    expect(still).to_contain_text(f"superseded: {MARKUP}")

    report = notebook.page.context.browser.new_page()
    report.set_content(downloaded(widget, "Report").decode("utf-8"))
    for shown in (widget, still, report.locator("body")):
        for text in (MARKUP, name, "<b>glass</b>"):
            expect(shown).to_contain_text(text)
        expect(shown.locator("b, [onerror]")).to_have_count(0)
    assert report.locator("img").evaluate_all("all => all.map(img => img.naturalWidth)") == [1456, 1456]
    report.close()


def test_bad_files(notebook):
    for name, content in {"empty": "", "cut": SINGLET[:150], "letter": "Dear colleague"}.items():
        (notebook.folder / f"{name}.zmx").write_text(content)
    notebook.open("for name in ('absent', 'empty', 'cut', 'letter'): display(dvr.show(name + '.zmx'))")
    sentences = [
        "There is no file",
        "empty.zmx is empty",
        "cut.zmx is cut short",
        "letter.zmx is not a Zemax lens",
    ]
    expect(notebook.page.locator(".dvr")).to_contain_text(sentences)
    assert not notebook.workspace.folder.exists()
