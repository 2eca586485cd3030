"""What is set in the widget."""

from jupyter_lab import press, refusal
from lenses import ZOOM, finding, reply
from playwright.sync_api import expect


def field(widget, label):
    return widget.locator(".dvr-fields label", has_text=label)


def test_limits_targets_intent_configuration_and_reviewer(notebook, server):
    (notebook.folder / "zoom.zmx").write_text(ZOOM)
    widget = notebook.open("dvr.show('zoom.zmx')")
    widget.get_by_label("Intent").fill("A two-group zoom")
    widget.get_by_text("Limits, targets and reviewer").click()
    expect(field(widget, "Glass floor")).to_contain_text("default, 1 mm")
    expect(field(widget, "Glass ceiling")).to_contain_text("the file's merit function, 3 mm")
    expect(field(widget, "Air ceiling")).to_contain_text("none declared")

    widget.get_by_label("Glass floor").fill("thick")
    press(widget, "Apply limits")
    expect(refusal(widget)).to_contain_text("Glass floor cannot be 'thick'")
    widget.get_by_label("Glass floor").fill("2,5")
    press(widget, "Apply limits")
    expect(field(widget, "Glass floor")).to_contain_text("yours")
    expect(widget.locator(".dvr-audit")).to_contain_text("2 spaces under a floor. Floors: glass 2.5 mm,")

    widget.get_by_label("Total track").fill("50")
    widget.get_by_label("RMS spot").fill("80")
    press(widget, "Apply targets")
    expect(field(widget, "Total track")).to_contain_text("yours; now 51 mm, not met")
    widget.get_by_label("Configuration").select_option("2")
    expect(widget.locator(".dvr-title")).to_have_text("zoom, seq 3")
    expect(field(widget, "Total track")).to_contain_text("now 46.2 mm, met")
    expect(widget.get_by_label("Glass floor")).to_have_value("")

    server.script = [reply(finding("looks_tight", (2, 3), config=2))]
    widget.get_by_role("combobox", name="Change to").select_option("claude")
    widget.get_by_label("Model").fill("local-model")
    widget.get_by_label("Base URL").fill(server.url)
    press(widget, "Use this reviewer")
    press(widget, f"send the picture to local-model at 127.0.0.1:{server.server_port}")
    expect(widget.locator(".dvr-row")).to_contain_text("CONFIRMED")
    expect(widget.get_by_label("RMS spot")).to_have_value("80")
    assert [target.value for target in notebook.workspace.targets("zoom", 3).targets] == [50, 0.08]
    status = notebook.workspace.status("zoom")
    assert status.design_intent == status.reviews[0].design_intent == "A two-group zoom"
    assert [(c.config_evaluated, c.limits.min_glass) for c in status.candidates] == [(1, 1), (1, 2.5), (2, 1)]
