/** Two layouts, one over the other, at one scale and lined up on surface 1. */
/** @import {Side} from "./types.js" */
import { h, line, svg } from "./dom.js";

/** @param {Side[]} sides The earlier lens, then the later. Their points are in mm. */
export function overlaid(sides) {
  const points = sides.flatMap(({ outlines }) => outlines.flat());
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [sorted[0], sorted[sorted.length - 1]];
  });
  const margin = 0.03 * Math.max(right - left, top - bottom);
  const box = [left - margin, -top - margin, right - left + 2 * margin, top - bottom + 2 * margin];
  const styles = ["dvr-before", "dvr-after"];
  const layers = sides.map(({ outlines }, at) =>
    svg(
      "g",
      { class: styles[at], transform: "scale(1, -1)" },
      ...outlines.map((outline) => svg("polyline", { points: outline.join(" ") })),
    ),
  );
  const label = `Layout ${sides[1].name}, solid, over ${sides[0].name}, dashed`;
  const keys = sides.map(({ name }, at) => {
    const stroke = svg("polyline", { points: "0,5 28,5" });
    return h(
      "span",
      {},
      svg("svg", { class: styles[at], width: 32, height: 10, "aria-hidden": "true" }, stroke),
      name,
    );
  });
  return h(
    "div",
    { class: "dvr-overlay" },
    svg("svg", { viewBox: box.join(" "), role: "img", "aria-label": label }, ...layers),
    line(...keys),
  );
}
