"""Limits, targets, locks and revisions."""

from jupyter_lab import SONNAR, press, refusal, side
from lenses import plates
from playwright.sync_api import expect


def enter(widget, label, text):
    field = widget.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")


def test_settings_are_read_as_typed_and_say_when_they_are_not_in_force(notebook):
    widget, ws = notebook.open(SONNAR), notebook.workspace
    press(widget, "Shop:")
    widget.get_by_label("Air floor", exact=True).fill("0.2")
    expect(side(widget)).to_contain_text("Not applied. In force: 0.5 mm, the default")
    widget = notebook.reload()
    press(widget, "Shop:")
    expect(widget.get_by_label("Air floor", exact=True)).to_have_value("")
    enter(widget, "Air floor", "0,2")
    expect(side(widget)).to_contain_text("In force: 0.2 mm, yours")
    enter(widget, "Air ceiling", "0.1")
    expect(refusal(widget)).to_contain_text("The air ceiling (0.1 mm) is under the air floor")
    press(widget, "Revert")
    expect(refusal(widget)).to_have_count(0)

    press(widget, "Targets")
    enter(widget, "Total track, at most", "1,200")
    expect(refusal(widget)).to_contain_text("write 1200 or 1.200")
    press(widget, "Revert")
    enter(widget, "Back focus, at least", "80")
    expect(refusal(widget)).to_contain_text("does not fit in a total track")
    press(widget, "Revert")
    widget.get_by_label("f-number").fill("f/1.4")
    enter(widget, "Distortion, at most", "2%")
    expect(side(widget)).to_contain_text("Now f/1.5, not met")
    press(widget, "Raise a finding")
    press(widget, "Lock this element")
    expect(side(widget)).to_contain_text("Yours")
    press(widget, "Raise a finding")
    expect(side(widget)).to_contain_text("Locked: free this element")
    widget.get_by_role("button", name="Review", exact=True).click()
    enter(widget, "Intent", "50 mm Sonnar")
    expect(side(widget)).not_to_contain_text("Not saved yet")

    widget = notebook.restart_and_resume()
    expect(widget.get_by_label("Intent")).to_have_value("50 mm Sonnar")
    status = ws.status("sonnar")
    assert [each.limits.min_air for each in status.candidates] == [0.5, 0.2]
    assert {each.quantity: each.value for each in ws.targets("sonnar", 2).targets} == {
        "f_number": 1.4,
        "distortion": 2,
    }
    assert "element:1-2" in [each.name for each in ws.locks("sonnar").locks]


def test_every_candidate_can_be_reached_compared_and_worked_on(notebook):
    ws, lens = notebook.workspace, notebook.folder / "lens.zmx"
    for number in range(64):
        lens.write_text(plates(2, gap=1 + number / 100))
        ws.save_candidate(lens, render=number in (1, 63))
    widget = notebook.open('dvr.show("dvr-workspace")')
    press(widget, "Revision 64 of 64")
    press(widget, "Earlier ones")
    second = widget.get_by_role("group", name="Revision 2", exact=True)
    press(second, "Compare")
    expect(side(widget)).to_contain_text("Surface 2: thickness1.01 mm1.63 mm")
    expect(widget.locator(".dvr-tools")).to_contain_text("Dashed: Revision 2")
    press(widget, "Back to the revisions")
    press(second, "Work on from this")
    expect(widget).to_contain_text("Revision 2 of 64")
    expect(notebook.restart_and_resume()).to_contain_text("Revision 2 of 64")
    assert ws.status("lens").head_seq == 2


def test_an_enter_that_comes_while_another_field_is_being_applied_is_not_lost(notebook):
    widget = notebook.open(SONNAR)
    press(widget, "Shop:")
    expect(widget.get_by_label("Air floor", exact=True)).to_be_visible()
    # No reply can come between the two, since the page is never let go.
    widget.evaluate("""async (widget) => {
      for (const [label, value] of [["Air floor", "0.2"], ["Glass floor", "0.7"]]) {
        const field = widget.querySelector(`[aria-label="${label}"]`);
        field.value = value;
        await field.dispatchEvent(new Event("input"));
        await field.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter", bubbles: true}));
      }
    }""")
    expect(side(widget)).to_contain_text("In force: 0.7 mm, yours")
    limits = notebook.workspace.status("sonnar").candidates[-1].limits
    assert (limits.min_air, limits.min_glass) == (0.2, 0.7)
