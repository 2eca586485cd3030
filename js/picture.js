/** The saved PNG, one panel at a time, with highlights drawn over it and never into it. */
/** @import {Candidate, Panel} from "./types.js" */
import { button, fill, h, svg } from "./dom.js";

/**
 * @param {Candidate} candidate
 * @param {DataView<ArrayBuffer>} png
 */
export function picture({ panels, design, seq }, png) {
  if (panels.length === 0) {
    const element = h(
      "p",
      { class: "dvr-warning" },
      "This candidate was saved without a picture, so it cannot be reviewed.",
    );
    return { element, highlight() {}, close() {} };
  }
  const url = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  const image = h("img", { src: url, alt: `Stamped layout of ${design}, seq ${seq}`, draggable: "false" });
  const overlay = svg("svg", { "aria-hidden": "true" });
  const view = h("div", { class: "dvr-view" }, image, overlay);
  const tabs = panels.map((panel, at) => {
    const surfaces = panel.stamps.map((stamp) => stamp.surface);
    const label = at === 0 ? "Overview" : `${panel.name.slice(-1)}: ${surfaces[0]} to ${surfaces.at(-1)}`;
    return button(label, "dvr-tab", () => show(panel));
  });
  // The frame keeps one size for every panel, so the table does not jump under the pointer.
  const frame = h("div", { class: "dvr-frame" }, view);
  frame.style.setProperty(
    "--dvr-shape",
    String(panels[0].box[2] / Math.max(...panels.map(({ box }) => box[3]))),
  );

  let shown = panels[0];
  /** @type {number[]} */
  let marked = [];

  /** @param {Panel} panel */
  function show(panel) {
    shown = panel;
    const [, top, width, height] = panel.box;
    view.style.aspectRatio = `${width} / ${height}`;
    image.style.top = `${(-100 * top) / height}%`;
    overlay.setAttribute("viewBox", panel.box.join(" "));
    tabs.forEach((tab, at) => (tab.ariaPressed = String(panels[at] === panel)));
    const stamps = panel.stamps.filter((stamp) => marked.includes(stamp.surface));
    fill(
      overlay,
      ...stamps.flatMap(({ surface, outline, box: [x, y, w, tall] }) => [
        svg("polyline", { points: outline.join(" "), class: "dvr-mark", "data-surface": surface }),
        svg("rect", { x: x - 5, y: y - 4, width: w + 10, height: tall + 8, rx: 6, class: "dvr-ring" }),
      ]),
    );
  }

  /** @param {number[]} surfaces Shown in the panel that draws them all largest. */
  function highlight(surfaces) {
    if (String(surfaces) === String(marked)) return;
    marked = surfaces;
    const holding = panels.filter((panel) =>
      surfaces.every((n) => panel.stamps.some((stamp) => stamp.surface === n)),
    );
    const largest = holding.sort((a, b) => b.px_per_mm - a.px_per_mm)[0] ?? panels[0];
    show(surfaces.length > 0 ? largest : shown);
  }

  show(shown);
  const strip =
    panels.length > 1 && h("div", { class: "dvr-tabs", role: "group", "aria-label": "Panels" }, ...tabs);
  return {
    element: h("div", { class: "dvr-picture" }, strip, frame),
    highlight,
    close: () => URL.revokeObjectURL(url),
  };
}
