"""A judgment lands on the finding that it was written for, once."""

from jupyter_lab import downloaded, draft, judge, press, reason_of, refusal, row_of, run_screen, side
from lenses import finding, plates
from optivibe_agent import Agent
from playwright.sync_api import expect


def reviewed(notebook, number=5):
    (notebook.folder / "lens.zmx").write_text(plates(number))
    widget = notebook.open('dvr.show("lens.zmx")')
    run_screen(widget)
    return widget


def record(notebook):
    status = notebook.workspace.status("lens")
    places = {each.finding_id: each.key for each in status.findings}
    return [
        (sorted(places[name] for name in each.finding_ids), each.disposition, each.reason)
        for each in status.judgments
    ]


def test_a_draft_belongs_to_its_finding(notebook):
    widget = reviewed(notebook)
    draft(widget, "Referred", "For 2-3.")
    row_of(widget, "Air 4-5").click()
    expect(reason_of(widget)).to_have_value("")
    press(widget, "Try it")
    expect(widget.get_by_label("Target of 2-3")).to_be_visible()
    press(widget, "Try it")
    press(widget, "Discard")
    expect(side(widget)).to_contain_text("Air 4-5")
    widget.get_by_role("radio", name="Declined").check()
    expect(reason_of(widget)).to_have_value("")

    widget = notebook.reload()
    expect(row_of(widget, "Air 2-3")).to_contain_text("with a draft")
    row_of(widget, "Air 6-7").click()
    draft(widget, "Referred", "For 6-7.")
    # The next finding has a draft that is ready, and its Record button comes up under the second click.
    row_of(widget, "Air 4-5").click()
    widget.get_by_role("button", name="Record").dblclick(delay=150)
    expect(reason_of(widget)).to_have_value("For 6-7.")
    expect(refusal(widget)).to_have_count(0)
    assert record(notebook) == [([(4, 5)], "declined", "The tool's measurement answers it.")]

    widget = notebook.restart_and_resume()
    row_of(widget, "Air 4-5").click()
    widget.get_by_role("button", name="Change").dblclick()
    draft(widget, "Acted", "Changed my mind.")
    widget.get_by_role("button", name="Record").dblclick()
    expect(row_of(widget, "Air 4-5")).to_contain_text("Acted")
    row_of(widget, "Air 2-3").click()
    widget.get_by_label("The same for C, D").check()
    press(widget, "Record for 3")
    expect(widget).to_contain_text("4 of 4 answered")
    assert record(notebook)[1:] == [
        ([(4, 5)], "acted", "Changed my mind."), ([(2, 3), (6, 7), (8, 9)], "referred", "For 2-3."),
    ]  # fmt: skip


def test_the_keyboard_does_a_whole_review_and_gives_jupyterlab_no_command(notebook):
    widget, keys = reviewed(notebook, 3), notebook.page.keyboard
    widget.get_by_role("button", name="Air 2-3", exact=True).focus()
    for key in ("End", "r"):
        keys.press(key)
    expect(reason_of(widget)).to_be_focused()
    keys.type("a bad ddd")
    keys.press("Shift+Enter")
    keys.type("gap")
    keys.press("Enter")
    expect(widget.get_by_role("button", name="Air 2-3", exact=True)).to_be_focused()
    for key in ("w", "Enter"):
        keys.press(key)
    expect(refusal(widget)).to_contain_text("needs a reason")
    keys.type("Stock")
    expect(refusal(widget)).to_have_count(0)
    keys.press("Enter")
    expect(widget).to_contain_text("2 of 2 answered")
    widget.locator(".dvr-frame").focus()
    for key in ("ArrowRight", "+", "Shift+ArrowLeft", "0", "b"):
        keys.press(key)
    widget.get_by_label("Note").focus()
    keys.press("Enter")
    expect(side(widget)).to_contain_text("Glass 1-2: too thin")
    widget.get_by_role("button", name="Fill the tab").press("Enter")
    assert widget.bounding_box() == {"x": 0, "y": 0, "width": 1366, "height": 768}
    keys.press("Escape")
    expect(widget.get_by_role("button", name="Fill the tab")).to_be_visible()
    assert notebook.cells.count() == 1
    assert record(notebook) == [([(4, 5)], "referred", "a bad ddd\ngap"), ([(2, 3)], "declined", "Stock")]


def test_what_others_record_never_moves_work_in_hand(notebook):
    widget, ws = reviewed(notebook, 3), notebook.workspace
    press(widget, "More")
    widget.get_by_label("Show each new revision").check()
    press(widget, "Raise a finding")
    widget.get_by_label("What looks wrong").select_option("too_thick")
    widget.get_by_label("Note").fill("About 4 mm, I think")
    box = widget.locator(".dvr-space").bounding_box()
    notebook.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    (notebook.folder / "next.zmx").write_text(plates(3, gap=0.4))
    ws.save_candidate(notebook.folder / "next.zmx", "lens")
    expect(widget).to_contain_text("The design is now at revision 2")
    expect(widget).to_contain_text("Revision 1 of 2")
    expect(widget.get_by_label("What looks wrong")).to_have_value("too_thick")
    press(widget, "Raise it on glass 1-2")
    expect(widget).to_contain_text("Revision 2 of 2")
    expect(side(widget)).to_contain_text("About 4 mm, I think")
    expect(side(widget)).not_to_contain_text("No tool measured")
    assert [(each.seq, each.direction) for each in ws.status("lens").findings][-1] == (1, "too_thick")

    row_of(widget, "Air 2-3").click()
    draft(widget, "Referred", "Mine.")
    ws.record_judgment("lens", 2, ws.status("lens").open_finding_ids[:1], "referred", "An agent's.")
    expect(side(widget)).to_contain_text("Both judgments will be kept")
    expect(side(widget)).to_contain_text("Air 2-3")
    expect(reason_of(widget)).to_have_value("Mine.")
    row_of(widget, "Air 4-5").click()
    widget.get_by_role("radio", name="Moved on").check()
    widget.get_by_label("The same for").check()
    press(widget, "Record for 2")
    expect(widget).to_contain_text("3 of 3 answered")
    assert record(notebook)[-1][:2] == ([(1, 2), (4, 5)], "superseded")


def test_a_levers_other_places_are_seen_and_changed_before_it_is_exported(notebook):
    widget = reviewed(notebook, 4)
    widget.get_by_label("Target", exact=True).fill("0,6")
    press(widget, "For OpticStudio")
    widget.get_by_label("Target of 4-5").fill("800 µm")
    widget.get_by_role("checkbox", name="6-7").uncheck()
    rows = downloaded(widget, "A .MF file").decode("utf-16").splitlines()[1:]
    assert [(row.split()[1], float(row.split()[9])) for row in rows] == [("2", 0.6), ("4", 0.8)]
    expect(side(widget)).to_contain_text("replaces the whole merit function")
    row_of(widget, "Air 6-7").click()
    expect(side(widget)).not_to_contain_text("replaces the whole merit function")


def test_optivibes_own_picture_is_shown_and_a_judgment_reaches_its_manifest(notebook):
    agent = Agent(notebook.folder / "harness")
    agent.save(1)
    widget = notebook.open("dvr.show('harness')")
    expect(widget.locator("img")).to_be_in_viewport(ratio=0.9)
    found = agent.find(1)
    widget.locator(".dvr-row").click()
    judge(widget, "Referred", "Ask the shop.")
    expect(widget).to_contain_text("1 of 1 answered")
    assert [row["finding_ids"] for row in agent.rows("judgment")] == [[found]]


def test_ctrl_s_saves_and_a_change_of_mind_is_offered_when_its_place_is_raised_again(notebook):
    lens, saved = notebook.folder / "lens.zmx", notebook.folder / "review.ipynb"
    lens.write_text(plates(2, gap=0.3))
    widget = notebook.open('dvr.show("lens.zmx", min_air=0.5)')
    run_screen(widget)
    judge(widget, "Declined", "It is 0.3 mm, which a spacer holds.")
    press(widget, "Change")
    reason_of(widget).fill("On second thoughts")
    assert "text/html" not in saved.read_text("utf-8")
    with notebook.page.expect_response(lambda reply: reply.request.method == "PUT" and "ipynb" in reply.url):
        reason_of(widget).press("Control+s")
    assert "text/html" in saved.read_text("utf-8")

    lens.write_text(plates(2, gap=0.25))
    press(widget, "Save it as the next revision")
    expect(widget).to_contain_text("Revision 2 of 2")
    run_screen(widget)
    expect(row_of(widget, "Air 2-3")).to_contain_text("Open, with a draft")
    press(widget, "Use your draft from revision 1")
    expect(reason_of(widget)).to_have_value("On second thoughts")


def test_a_long_table_is_worked_through_by_held_keys_and_by_scrolling(notebook):
    ws, keys = notebook.workspace, notebook.page.keyboard
    (notebook.folder / "lens.zmx").write_text(plates(29))
    saved = ws.save_candidate(notebook.folder / "lens.zmx")
    ws.record_findings("lens", 1, saved.png_sha256, [finding("steep_bend", n) for n in range(1, 59)])
    widget = notebook.open('dvr.show("dvr-workspace")')
    rows, chosen = widget.locator(".dvr-row"), widget.locator(".dvr-chosen")
    widths = "heads => heads.map(each => each.offsetWidth)"
    at_the_top = widget.locator(".dvr-table th").evaluate_all(widths)
    rows.first.click()
    for key in ("End", "ArrowUp", "ArrowUp"):
        keys.press(key)
    expect(chosen).to_be_in_viewport(ratio=0.9)
    expect(chosen.get_by_role("button")).to_be_focused()
    expect(widget.locator(".dvr-table [tabindex='0']")).to_have_text(["Surface 56"])
    assert widget.locator(".dvr-table th").evaluate_all(widths) == at_the_top

    # A judgment that follows a run of keys at once is for the row on which the run ended.
    for key in ("ArrowUp", "ArrowUp", "r"):
        keys.press(key)
    keys.type("For 54.")
    keys.press("Enter")
    expect(side(widget)).to_contain_text("Surface 55")
    assert record(notebook) == [([54], "referred", "For 54.")]

    widget.locator(".dvr-table").evaluate("table => { table.scrollTop = 700 }")
    expect(rows.nth(30).get_by_role("button")).to_be_in_viewport()


def test_a_referral_stays_out_of_a_lever_and_is_settled_by_a_later_answer_at_its_place(notebook):
    widget, lens = reviewed(notebook, 3), notebook.folder / "lens.zmx"
    judge(widget, "Referred", "Ask the shop.")
    expect(side(widget)).to_contain_text("Air 4-5")
    press(widget, "For OpticStudio")
    expect(side(widget)).to_contain_text("Left out, since you referred it.")
    assert [row.split()[1] for row in downloaded(widget, ".MF").decode("utf-16").splitlines()[1:]] == ["4"]
    judge(widget, "Accept", "Stock.")

    lens.write_text(f"NAME again\n{plates(3)}")
    press(widget, "Save it as the next revision")
    expect(widget).to_contain_text("Revision 2 of 2")
    run_screen(widget)
    draft(widget, "Declined", "The shop can hold it.")
    expect(side(widget)).to_contain_text("This also settles its referral on revision 1.")
    press(widget, "Record")
    press(widget, "Repeat 1 decision")
    expect(widget).to_contain_text("2 of 2 answered")

    press(widget, "Promote")
    expect(side(widget)).to_contain_text("Under a floor")
    widget.get_by_label("Reason for promoting").fill("A prototype.")
    press(widget, "Promote it past its floors")
    expect(side(widget)).to_contain_text("Revision 2 is promoted")
    [promotion] = notebook.workspace.status("lens").promotions
    assert (promotion.reason, promotion.referred_finding_ids) == ("A prototype.", [])
