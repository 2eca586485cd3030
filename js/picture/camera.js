/** Which part of the saved sheet is in the frame, and at what size. */
/** @import {PanelView} from "../messages.js" */
import { clamp } from "../charts.jsx";

/**
 * @typedef {[number, number]} Point
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {{panel: number, zoom: number, centre: Point | null}} Camera `zoom` is 1 when the lens just fits.
 * @typedef {{scale: number, centre: Point, frame: Box, toFrame: (point: Point) => Point,
 *   toSheet: (point: Point) => Point}} Projection
 */

/** @type {Camera} */
export const FIT = { panel: 0, zoom: 1, centre: null };
const MOST_ZOOM = 24;
// A lens is small if a panel shows it this many times larger than the overview does.
const SMALL = 2.5;
// Pixels of the sheet left round the first and the last surface, for the rays and the rims.
const MARGIN = 24;

/** @type {(points: Point[]) => Box} */
export function bounds(points) {
  const [xs, ys] = [points.map((point) => point[0]), points.map((point) => point[1])];
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

/** @type {(box: Box, point: Point, inset?: number) => boolean} */
export const holds = (box, [x, y], inset = 0) =>
  x >= box.left + inset && x <= box.right - inset && y >= box.top + inset && y <= box.bottom - inset;

/**
 * Return the part of a panel that the lens fills. A lens that is taller than it is long leaves much paper.
 *
 * @param {PanelView} panel
 * @returns {Box}
 */
export function extentOf({ room: [left, top, width, height], stamps }) {
  const lens = stamps.length
    ? bounds(stamps.flatMap((stamp) => stamp.outline))
    : { left, right: left + width };
  return {
    left: Math.max(lens.left - MARGIN, left),
    right: Math.min(lens.right + MARGIN, left + width),
    top,
    bottom: top + height,
  };
}

/**
 * @param {Camera} camera
 * @param {Box} extent
 * @param {Box} frame
 * @returns {Projection}
 */
export function project(camera, extent, frame) {
  const [width, height] = [frame.right - frame.left, frame.bottom - frame.top];
  const fit = Math.min(width / (extent.right - extent.left), height / (extent.bottom - extent.top));
  const scale = Math.max(fit, 1e-3) * camera.zoom;
  /** @type {(wanted: number | undefined, low: number, high: number, room: number) => number} */
  const within = (wanted, low, high, room) => {
    const [middle, slack] = [(low + high) / 2, Math.max((high - low - room / scale) / 2, 0)];
    return clamp(wanted ?? middle, middle - slack, middle + slack);
  };
  const x = within(camera.centre?.[0], extent.left, extent.right, width);
  const y = within(camera.centre?.[1], extent.top, extent.bottom, height);
  const [dx, dy] = [frame.left + width / 2 - x * scale, frame.top + height / 2 - y * scale];
  return {
    scale,
    centre: [x, y],
    frame,
    toFrame: (point) => [point[0] * scale + dx, point[1] * scale + dy],
    toSheet: (point) => [(point[0] - dx) / scale, (point[1] - dy) / scale],
  };
}

/**
 * A lens that is small beside its back focus opens on the enlarged panel that has all of it but the image.
 *
 * @param {PanelView[]} panels
 * @returns {Camera}
 */
export function opening(panels) {
  const surfaces = panels[0]?.stamps.slice(0, -1).map((stamp) => stamp.surface) ?? [];
  const panel = closestPanel(panels, surfaces);
  return panel > 0 && panels[panel].px_per_mm > SMALL * panels[0].px_per_mm ? { ...FIT, panel } : FIT;
}

/**
 * Zoom, keeping a point of the sheet where it is in the frame.
 *
 * @type {(camera: Camera, view: Projection, times: number, about: Point) => Camera}
 */
export function zoomed(camera, view, times, [x, y]) {
  const zoom = clamp(camera.zoom * times, 1, MOST_ZOOM);
  const kept = camera.zoom / zoom;
  return { ...camera, zoom, centre: [x + (view.centre[0] - x) * kept, y + (view.centre[1] - y) * kept] };
}

/** @type {(camera: Camera, view: Projection, by: Point) => Camera} */
export const panned = (camera, { centre, scale }, [dx, dy]) => ({
  ...camera,
  centre: [centre[0] - dx / scale, centre[1] - dy / scale],
});

/**
 * Return the panel that shows some surfaces largest, or -1 if none has them all.
 *
 * @param {PanelView[]} panels
 * @param {number[]} surfaces
 */
export function closestPanel(panels, surfaces) {
  const having = panels.filter(({ stamps }) =>
    surfaces.every((n) => stamps.some((stamp) => stamp.surface === n)),
  );
  return panels.indexOf(having.toSorted((a, b) => b.px_per_mm - a.px_per_mm)[0]);
}
