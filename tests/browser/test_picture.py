"""The picture: its stamps, its pins, and what can be pointed at."""

import re
from itertools import combinations
from math import dist

from jupyter_lab import press, row_of, sent_to_kernel, side
from lenses import face, finding, plates, zmx
from playwright.sync_api import expect

BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


def boxes(widget, selector):
    return widget.locator(selector).evaluate_all(BOXES)


def middle(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def is_within(inner, outer):
    return all(
        inner[a] >= outer[a] - 1 and inner[b] <= outer[b] + 1
        for a, b in (("left", "right"), ("top", "bottom"))
    )


def overlap(a, b):
    return all(
        a[low] < b[high] - 0.5 and b[low] < a[high] - 0.5
        for low, high in (("left", "right"), ("top", "bottom"))
    )


def test_stamps_and_pins_stay_apart_and_in_view_at_any_zoom_with_no_kernel(notebook):
    (notebook.folder / "lens.zmx").write_text(plates(22))
    saved, sent = (
        notebook.workspace.save_candidate(notebook.folder / "lens.zmx"),
        sent_to_kernel(notebook.page),
    )
    seen = [finding("looks_tight", (n, n + 1)) for n in range(2, 43, 2)]
    seen += [finding(direction, (21, 22)) for direction in ("too_thin", "too_thick")]
    notebook.workspace.record_findings("lens", 1, saved.png_sha256, seen)
    widget = notebook.open('dvr.show("dvr-workspace")')
    expect(widget.locator(".dvr-stamp")).to_have_count(45)
    n_sent = len(sent)
    row_of(widget, "Air 42-43").click()
    for _ in range(4):
        [frame], stamps, pins = (boxes(widget, each) for each in (".dvr-frame", ".dvr-stamp", ".dvr-pin"))
        assert all(is_within(each, frame) for each in (*stamps, *pins))
        assert not any(overlap(a, b) for a, b in combinations(stamps, 2))
        assert all(dist(middle(a), middle(b)) >= 22 for a, b in combinations(pins, 2))
        expect(widget.locator(".dvr-stamp.dvr-own")).to_have_text(["43", "42"])
        expect(widget.locator(".dvr-pin.dvr-own")).to_be_visible()
        for _ in range(2):
            press(widget, "Zoom in")
    row_of(widget, "Air 2-3").click()
    expect(widget.locator(".dvr-stamp.dvr-own")).to_have_text(["3", "2"])
    press(widget, "Close up")
    expect(widget.locator(".dvr-tools")).to_contain_text(re.compile("Surfaces 1\u2013"))
    press(widget, "Fit")
    row_of(widget, "Too thin").click()
    widget.locator(".dvr-pin.dvr-own").click()
    expect(side(widget)).to_contain_text("too thick")
    widget.locator('.dvr-stamp[data-surface="7"]').click()
    expect(side(widget)).to_contain_text("Radius2200 mm")
    assert len(sent) == n_sent


def test_every_piece_of_glass_in_a_mirror_lens_can_be_clicked(notebook):
    mangin = zmx(
        face(300, 5, "N-BK7", 20), face(None, 50, None, 20), face(-90, 6, "N-BK7", 20),
        face(-140, -6, "MIRROR", 20), face(-90, -40, None, 20), face(-60, -3, "N-BK7", 8),
        face(-80, -5, None, 8), header=("ENPD 30",), image=3,
    )  # fmt: skip
    (notebook.folder / "mirror.zmx").write_text(mangin)
    widget, mouse = notebook.open('dvr.show("mirror.zmx")'), notebook.page.mouse
    press(widget, "Raise a finding")
    for name in ("Glass 1-2", "Glass 3-4", "Glass 4-5", "Glass 6-7"):
        widget.get_by_label("Place", exact=True).select_option(name)
        expect(widget.locator(".dvr-faces")).to_have_attribute("data-surfaces", name[6:].replace("-", " "))
        [box] = boxes(widget, ".dvr-space")
        widget.get_by_label("Place", exact=True).select_option("Whole lens")
        mouse.click(middle(box)[0], box["y"] + 0.3 * box["height"])
        expect(widget.get_by_label("Place", exact=True)).to_have_value(re.compile("Glass"))
        if widget.get_by_label("Place", exact=True).input_value() != name:
            press(side(widget), name)
        expect(widget.get_by_label("Place", exact=True)).to_have_value(name)


def test_a_lens_that_is_small_beside_its_back_focus_opens_enlarged(notebook):
    (notebook.folder / "lens.zmx").write_text(zmx(face(200, 4, 1.5), face(None, 397)))
    widget = notebook.open('dvr.show("lens.zmx")')
    expect(widget.locator(".dvr-stamp")).to_have_text(["1", "2"])
    press(widget, "Fit")
    expect(widget.locator(".dvr-stamp")).to_have_count(3)
