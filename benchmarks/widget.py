"""The widget in a real JupyterLab, with 60 surfaces and 100 findings, against an idle page and a bare widget.

Usage: python benchmarks/widget.py
It needs the test extra, and Chromium on PATH.
"""

import os
import shutil
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

sys.path.extend(str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/browser"))
from jupyter_lab import Lab, Notebook, sent_to_kernel
from lenses import finding, plates

LEAST_FRAME_RATE, MOST_JUDGMENT = 0.95, 3.0
ROUNDS = 60

BARE = '''
import anywidget
class Bare(anywidget.AnyWidget):
    _esm = """export default {render({model}) {
      window.bare = () => new Promise((done) => {
        const start = performance.now();
        const answered = () => { model.off("msg:custom", answered); done(performance.now() - start) };
        model.on("msg:custom", answered);
        model.send({});
      });
    }}"""
bare = Bare()
bare.on_msg(lambda widget, *_: widget.send({}))
display(bare)
dvr.Workspace().show("lens")
'''
# One action in every frame, which is more than a hand can do. "Opening" chooses four rows a second.
FRAME_RATE = """async (doing) => {
  const frame = document.querySelector(".dvr-frame"), box = frame.getBoundingClientRect();
  const at = {bubbles: true, cancelable: true, clientX: box.x + 300, clientY: box.y + 150};
  const nth = (name, n) => { const all = document.querySelectorAll(name); return all[n % all.length] };
  const wheel = (deltaY) => frame.dispatchEvent(new WheelEvent("wheel", {...at, ctrlKey: true, deltaY}));
  const act = {
    idle: () => {},
    pointing: (n) => frame.dispatchEvent(new PointerEvent("pointermove", {...at, clientX: box.x + 3 * n})),
    selecting: (n) => nth(".dvr-row", n).click(),
    opening: (n) => n % 15 === 0 && nth(".dvr-row", 7 * n).click(),
    zooming: (n) => wheel(n % 60 < 30 ? -8 : 8),
  }[doing];
  const frames = 240, start = await new Promise(requestAnimationFrame);
  let now = start;
  for (let n = 0; n < frames; n++) { act(n); now = await new Promise(requestAnimationFrame) }
  return 1000 * frames / (now - start);
}"""
JUDGMENT = """async () => {
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const row = document.querySelector(".dvr-open").closest(".dvr-row");
  row.click();
  await pause(0);
  const form = document.querySelector(".dvr-judgment"), reason = form.querySelector("textarea");
  form.querySelector("[value=referred]").click();
  reason.value = "For the shop to say.";
  reason.dispatchEvent(new Event("input"));
  await pause(150);
  const start = performance.now();
  await new Promise((done) => {
    const watch = new MutationObserver(() => {
      if (!form.isConnected && row.textContent.includes("Referred")) done(watch.disconnect());
    });
    form.querySelector("[type=submit]").click();
    watch.observe(document.querySelector(".dvr"), {childList: true, subtree: true});
  });
  const written = performance.now() - start;
  await new Promise(requestAnimationFrame);
  await pause(0);
  return [written, performance.now() - start];
}"""


def bare_commit(folder: Path) -> float:
    with closing(sqlite3.connect(folder / "bare.sqlite")) as db:
        db.execute("CREATE TABLE IF NOT EXISTS bare (value TEXT)")
        start = time.perf_counter()
        db.execute("INSERT INTO bare VALUES ('For the shop to say.')")
        db.commit()
        return 1000 * (time.perf_counter() - start)


def prepare(notebook: Notebook) -> None:
    (notebook.folder / "lens.zmx").write_text(plates(29))
    saved = notebook.workspace.save_candidate(notebook.folder / "lens.zmx")
    findings = [finding("too_thin" if n % 2 else "looks_tight", (n, n + 1)) for n in range(1, 58)]
    findings += [finding("steep_bend", n) for n in range(1, 44)]
    recorded = notebook.workspace.record_findings("lens", 1, saved.png_sha256, findings)
    assert (saved.n_surfaces, recorded.n_recorded) == (60, 100)


def measure(notebook: Notebook) -> bool:
    page, sent = notebook.page, sent_to_kernel(notebook.page)
    expect(notebook.open(BARE).locator(".dvr-row")).to_have_count(100)
    page.locator(".dvr").scroll_into_view_if_needed()
    page.wait_for_timeout(3000)
    before = len(sent)
    rates = {
        doing: page.evaluate(FRAME_RATE, doing)
        for doing in ("idle", "pointing", "zooming", "selecting", "opening")
    }
    for doing, rate in rates.items():
        print(f"{doing:10} {rate:5.1f} frames a second, {rate / rates['idle']:.2f} of idle")
    silent = len(sent) == before
    print(f"Messages to the kernel meanwhile: {len(sent) - before}")

    times = []
    for _ in range(ROUNDS):
        page.wait_for_timeout(150)
        times.append((page.evaluate("bare()"), bare_commit(notebook.folder), *page.evaluate(JUDGMENT)))
    assert len(notebook.workspace.status("lens").judgments) == ROUNDS
    trip, commit, judgment, painted = map(statistics.median, zip(*times, strict=True))
    ratio = judgment / (trip + commit)
    print(
        f"Medians of {ROUNDS}: round trip {trip:.1f} ms, commit {commit:.1f} ms, judgment {judgment:.1f} ms"
    )
    print(f"A judgment takes {ratio:.2f} times a round trip and a commit (target {MOST_JUDGMENT:g})")
    print(f"It is painted, with the next finding, {painted:.1f} ms after the click")
    return silent and min(rates.values()) >= LEAST_FRAME_RATE * rates["idle"] and ratio <= MOST_JUDGMENT


def main() -> int:
    with tempfile.TemporaryDirectory() as root, sync_playwright() as playwright:
        for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
            del os.environ[name]
        quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        with Lab([sys.executable, "-m", "dvr_widget.cli.launch", root], Path(root)) as lab:
            notebook = Notebook(lab, browser.new_page(viewport={"width": 1600, "height": 1000}), "bench")
            prepare(notebook)
            return 0 if measure(notebook) else 1


if __name__ == "__main__":
    sys.exit(main())
