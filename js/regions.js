/** Where each place lies on a panel, and the shapes drawn over it. */
/** @import {Panel, Place, Point} from "./types.js" */
import { svg } from "./dom.js";

/** @typedef {{place: Place, points: Point[], size: number}} Region */

const BADGES = { under: "!", over: "+", unmeasured: "?" };
// Narrower than this, in pixels of the sheet, a space could not be pointed at without some slack.
const SLIVER = 10;

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/**
 * Return the regions in painting order: air, then glass, then slivers and stamps on top.
 *
 * @param {Place[]} places
 * @param {Panel} panel
 * @returns {Region[]}
 */
export function regionsOn(places, panel) {
  const stamps = new Map(panel.stamps.map((stamp) => [stamp.surface, stamp]));
  const regions = places.flatMap((place) => {
    const [front, back] = place.surfaces.map((surface) => stamps.get(surface));
    if (front && place.kind === "surface") {
      const [x, y, width, height] = front.box;
      const [left, top, right, bottom] = [x - 5, y - 4, x + width + 5, y + height + 4];
      /** @type {Point[]} */
      const points = [[left, top], [right, top], [right, bottom], [left, bottom]]; // prettier-ignore
      return [{ place, points, size: -1 }];
    }
    if (!front || !back) return [];
    const [a, end] = [front.outline, back.outline.length - 1];
    // After a fold, a face may be listed from its other rim.
    const isTurned = distance(a[0], back.outline[0]) > distance(a[0], back.outline[end]);
    const b = isTurned ? back.outline.toReversed() : back.outline;
    const size = Math.max(...a.map((point) => Math.min(...b.map((other) => distance(point, other)))));
    return [{ place, points: [...a, ...b.toReversed()], size }];
  });
  /** @param {Region} region */
  const layer = ({ place, size }) => (size < SLIVER ? 2 : place.kind === "air" ? 0 : 1);
  return regions.sort((a, b) => layer(a) - layer(b) || b.size - a.size);
}

/** @param {Region} region */
export function target({ place, points, size }) {
  const slack = size >= 0 && size < SLIVER ? SLIVER - size : 0;
  const attributes = { points: points.join(" "), "stroke-width": slack, "data-place": place.name };
  return svg("polygon", { class: "dvr-region", ...attributes });
}

/**
 * Return where a region's two faces come nearest; of two such points, the upper.
 *
 * @param {Point[]} points
 */
function pinch(points) {
  const [front, back] = [points.slice(0, points.length / 2), points.slice(points.length / 2)];
  const spans = [front, back].flatMap((face) => {
    const other = face === front ? back : front;
    return face.flatMap((point) => other.slice(1).map((end, at) => [point, nearest(point, other[at], end)]));
  });
  const width = (/** @type {Point[]} */ [a, b]) => distance(a, b) + 1e-3 * a[1];
  return middle(spans.reduce((least, span) => (width(span) < width(least) ? span : least)));
}

/** @type {(point: Point, start: Point, end: Point) => Point} */
function nearest([x, y], [ax, ay], [bx, by]) {
  const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return [ax + share * (bx - ax), ay + share * (by - ay)];
}

/**
 * A ring where a space is under its floor, and a badge that says so without colour.
 *
 * @param {Region} region
 * @param {boolean} isMissed
 */
export function measuredMark({ place, points }, isMissed) {
  if (!place.mark) return null;
  const isUnder = place.mark === "under";
  const [x, y] = isUnder ? pinch(points) : middle(points);
  const width = isMissed ? 84 : 22;
  return svg(
    "g",
    { class: "dvr-measured", "data-mark": place.mark, "data-name": place.name },
    isUnder ? svg("circle", { cx: x, cy: y, r: 17 }) : svg("polygon", { points: points.join(" ") }),
    svg("rect", { x: x + 12, y: y - 26, width, height: 22, rx: 11 }),
    svg("text", { x: x + 12 + width / 2, y: y - 9 }, isMissed ? "! missed" : BADGES[place.mark]),
  );
}

/**
 * @param {Panel} panel
 * @param {number[]} surfaces
 */
export function surfaceMarks(panel, surfaces) {
  return panel.stamps
    .filter((stamp) => surfaces.includes(stamp.surface))
    .flatMap(({ surface, outline, box: [x, y, width, height] }) => [
      svg("polyline", { points: outline.join(" "), class: "dvr-mark", "data-surface": surface }),
      svg("rect", { x: x - 5, y: y - 4, width: width + 10, height: height + 8, rx: 6, class: "dvr-ring" }),
    ]);
}

/**
 * @param {Point[]} points
 * @returns {Point}
 */
export function middle(points) {
  const [x, y] = points.reduce((sum, point) => [sum[0] + point[0], sum[1] + point[1]]);
  return [x / points.length, y / points.length];
}
