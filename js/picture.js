/** The saved PNG, one panel at a time, with everything else drawn over it and never into it. */
/** @import {Kernel, Panel, Place} from "./types.js" */
/** @import {Region} from "./regions.js" */
import { button, fill, h, hide, line, svg } from "./dom.js";
import { measuredMark, middle, regionsOn, surfaceMarks, target } from "./regions.js";
import { viewport } from "./viewport.js";

const STEP = 1.5;
const PAN_PX = 60;

/**
 * @param {Kernel} kernel
 * @param {(place: Place) => void} onChoose
 */
export function picture(kernel, onChoose) {
  const image = h("img", { draggable: "false" });
  const [measured, marks, targets] = [svg("g", {}), svg("g", {}), svg("g", {})];
  const halo = svg("polygon", { class: "dvr-halo" });
  const overlay = svg("svg", { "aria-hidden": "true" }, measured, halo, marks, targets);
  const stage = h("div", { class: "dvr-stage" }, image, overlay);
  const card = h("div", { class: "dvr-card", role: "status" });
  const label = "Layout. Left and right arrows step through it, and Enter chooses.";
  const frame = h(
    "div",
    { class: "dvr-frame", tabindex: "0", role: "group", "aria-label": label },
    stage,
    card,
  );
  const view = viewport(frame, stage);
  const tabs = h("div", { class: "dvr-tabs", role: "group", "aria-label": "Panels" });
  const showsMeasured = h("input", { type: "checkbox", checked: "" });
  showsMeasured.addEventListener("change", drawMeasured);

  /** @type {Panel[]} */
  let panels = [];
  /** @type {Panel | undefined} */
  let shown;
  /** @type {Region[]} */
  let regions = [];
  /** @type {Map<Panel, {regions: Region[], targets: Element[]}>} */
  const laidOut = new Map();
  /** @type {Region | undefined} */
  let pointed;
  /** @type {number[]} */
  let marked = [];

  /** @param {Panel} panel */
  function show(panel) {
    shown = panel;
    const [left, top, width, height] = panel.box;
    Object.assign(image.style, { left: `${-left}px`, top: `${-top}px` });
    overlay.setAttribute("viewBox", panel.box.join(" "));
    view.fit(width, height);
    panels.forEach((each, at) => tabs.children[at]?.setAttribute("aria-pressed", String(each === panel)));
    regions = laidOut.get(panel)?.regions ?? regionsOn(kernel.get("_candidate").places, panel);
    const shapes = laidOut.get(panel)?.targets ?? regions.map(target);
    laidOut.set(panel, { regions, targets: shapes });
    fill(targets, ...shapes);
    fill(marks, ...surfaceMarks(panel, marked));
    drawMeasured();
    point(undefined);
  }

  let missedDrawn = "";
  function drawMeasured() {
    const { missed } = kernel.get("_record");
    missedDrawn = String(missed);
    const drawn = showsMeasured.checked ? regions : [];
    fill(measured, ...drawn.map((each) => measuredMark(each, missed?.includes(each.place.name) ?? false)));
  }

  /** @param {Region | undefined} region */
  function point(region, isOnLeft = false) {
    card.dataset.side = isOnLeft ? "right" : "left";
    if (region === pointed) return;
    pointed = region;
    halo.setAttribute("points", region?.points.join(" ") ?? "");
    if (!region) return fill(card);
    fill(card, h("strong", {}, region.place.name), ...region.place.lines.map((text) => h("div", {}, text)));
  }

  /** @param {Event} event */
  function regionOf({ target: shape }) {
    return regions.find(({ place }) => shape instanceof SVGElement && shape.dataset.place === place.name);
  }

  /** @param {Region} region */
  const isLeft = ({ points }) => middle(points)[0] < (shown?.box[2] ?? 0) / 2;

  /** @param {number} way */
  function step(way) {
    const inOrder = regions
      .filter(({ place }) => place.kind !== "surface")
      .sort((a, b) => a.place.surfaces[0] - b.place.surfaces[0]);
    const at = pointed ? inOrder.indexOf(pointed) + way : Math.min(way, 0);
    const next = inOrder.at(at % inOrder.length);
    if (!next || !shown) return;
    const [x, y] = middle(next.points);
    view.centreOn([x - shown.box[0], y - shown.box[1]]);
    point(next, isLeft(next));
  }

  frame.addEventListener("pointermove", (event) => {
    const { left, width } = frame.getBoundingClientRect();
    point(regionOf(event), event.clientX < left + width / 2);
  });
  frame.addEventListener("pointerleave", () => point(undefined));
  frame.addEventListener("blur", () => point(undefined));
  frame.addEventListener("click", (event) => {
    const region = regionOf(event);
    if (region) onChoose(region.place);
  });
  frame.addEventListener("keydown", (event) => {
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      ArrowLeft: () => (event.shiftKey ? view.panBy(-PAN_PX) : step(-1)),
      ArrowRight: () => (event.shiftKey ? view.panBy(PAN_PX) : step(1)),
      ArrowUp: () => view.panBy(0, -PAN_PX),
      ArrowDown: () => view.panBy(0, PAN_PX),
      Enter: () => pointed && onChoose(pointed.place),
      "+": () => view.zoomBy(STEP),
      "=": () => view.zoomBy(STEP),
      "-": () => view.zoomBy(1 / STEP),
      0: () => view.fit(),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  });

  /** @param {Panel[]} sheet */
  function lay(sheet) {
    panels = sheet;
    laidOut.clear();
    const buttons = panels.map((panel, at) => {
      const surfaces = panel.stamps.map((stamp) => stamp.surface);
      const name = at === 0 ? "Overview" : `${panel.name.slice(-1)}: ${surfaces[0]} to ${surfaces.at(-1)}`;
      return button(name, "dvr-tab", () => show(panel));
    });
    fill(tabs, ...(panels.length > 1 ? buttons : []));
    // The frame keeps one size for every panel, so the table does not jump under the pointer.
    frame.style.aspectRatio = String(panels[0].box[2] / Math.max(...panels.map(({ box }) => box[3])));
    show(panels[0]);
  }

  // Another program's picture comes with no panels, and is shown whole.
  image.addEventListener("load", () => {
    if (kernel.get("_candidate").panels.length > 0) return;
    lay([
      { name: "", title: "", box: [0, 0, image.naturalWidth, image.naturalHeight], px_per_mm: 1, stamps: [] },
    ]);
  });

  /** @type {(text: string, name: string, act: () => void) => HTMLElement} */
  const tool = (text, name, act) =>
    Object.assign(button(text, "dvr-tab", act), { ariaLabel: name, title: name });
  const tools = line(
    tabs,
    h("label", { class: "dvr-check dvr-push" }, showsMeasured, "What the tool measured"),
    h(
      "div",
      { class: "dvr-tabs" },
      tool("−", "Zoom out", () => view.zoomBy(1 / STEP)),
      tool("+", "Zoom in", () => view.zoomBy(STEP)),
      tool("Fit", "Fit the panel", () => view.fit()),
    ),
  );
  const body = h("div", { class: "dvr-section" }, tools, frame);
  const none = h("p", { class: "dvr-warning" }, "This candidate has no picture, so it cannot be reviewed.");

  kernel.watch(["_candidate"], () => {
    const { design, seq, hasPicture, panels: sheet } = kernel.get("_candidate");
    URL.revokeObjectURL(image.src);
    hide(body, !hasPicture);
    none.hidden = hasPicture;
    marked = [];
    image.alt = `Stamped layout of ${design}, seq ${seq}`;
    if (hasPicture)
      image.src = URL.createObjectURL(new Blob([kernel.get("_picture")], { type: "image/png" }));
    if (sheet.length > 0) lay(sheet);
  });
  kernel.watch(["_record"], () => {
    if (String(kernel.get("_record").missed) !== missedDrawn) drawMeasured();
  });
  kernel.onClose(view.close);
  kernel.onClose(() => URL.revokeObjectURL(image.src));

  return {
    element: h("div", { class: "dvr-picture" }, body, none),
    /**
     * @param {number[]} surfaces
     * @param {boolean} goesThere Whether to move to the panel that draws them all largest.
     */
    highlight(surfaces, goesThere) {
      if (String(surfaces) === String(marked) || !shown) return;
      marked = surfaces;
      const holding = panels.filter(({ stamps }) =>
        surfaces.every((number) => stamps.some((stamp) => stamp.surface === number)),
      );
      const best = holding.sort((a, b) => b.px_per_mm - a.px_per_mm)[0] ?? panels[0];
      const moves = goesThere && surfaces.length > 0;
      if (moves && best !== shown) return show(best);
      fill(marks, ...surfaceMarks(shown, marked));
      const points = shown.stamps.flatMap(({ surface, outline }) =>
        marked.includes(surface) ? outline : [],
      );
      if (!moves || points.length === 0) return;
      const [x, y] = middle(points);
      view.centreOn([x - shown.box[0], y - shown.box[1]]);
    },
  };
}
