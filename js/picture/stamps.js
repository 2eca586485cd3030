/** The stamps, set again in two rows at the frame's edges, so that they can be read at any zoom. */
/** @import {PanelView} from "../messages.js" */
/** @import {Box, Point, Projection} from "./camera.js" */
import { clamp } from "../charts.jsx";
import { holds } from "./camera.js";

/** @typedef {{surface: number, label: string, rim: Point, x: number, width: number, isAbove: boolean}} Label */

const [DIGIT, GAP] = [7.6, 8];

/**
 * Return where a face first shows in the frame, coming from its first point.
 *
 * @param {Point[]} face
 * @param {Box} frame
 */
function firstShown(face, frame) {
  for (const [at, point] of face.entries()) {
    const before = face[at - 1];
    for (const y of before ? [frame.top, frame.bottom] : []) {
      if ((before[1] - y) * (point[1] - y) >= 0) continue;
      /** @type {Point} */
      const crossing = [before[0] + ((y - before[1]) * (point[0] - before[0])) / (point[1] - before[1]), y];
      if (holds(frame, crossing)) return crossing;
    }
    if (holds(frame, point)) return point;
  }
  return null;
}

/**
 * Move labels as little as possible until none overlap. Neighbours that would are moved as one run.
 *
 * @param {Label[]} labels
 * @param {Box} frame
 */
function spread(labels, frame) {
  /** @type {{start: number, size: number}[]} */
  const runs = [];
  let total = 0;
  const offsets = labels.map(({ width }) => (total += width) - width / 2);
  for (const [at, { rim }] of labels.entries()) {
    let run = { start: rim[0] - offsets[at], size: 1 };
    for (let last = runs.at(-1); last && last.start > run.start; runs.pop(), last = runs.at(-1)) {
      const size = last.size + run.size;
      run = { start: (last.start * last.size + run.start * run.size) / size, size };
    }
    runs.push(run);
  }
  const starts = runs.flatMap(({ start, size }) =>
    Array(size).fill(clamp(start, frame.left, frame.right - total)),
  );
  return labels.map((label, at) => ({ ...label, x: starts[at] + offsets[at] }));
}

/**
 * @param {PanelView} panel
 * @param {Projection} view
 * @returns {Label[]}
 */
export function stampsInView(panel, view) {
  return panel.stamps.flatMap(({ surface, label, box, outline }) => {
    // Each keeps to the side that the saved picture has it on, so that the two leaders are one.
    const isAbove = box[1] < panel.room[1];
    const isFromTop = outline[0][1] <= outline[outline.length - 1][1];
    const rim = firstShown(
      (isFromTop === isAbove ? outline : outline.toReversed()).map(view.toFrame),
      view.frame,
    );
    return rim ? [{ surface, label, rim, x: 0, width: label.length * DIGIT + GAP, isAbove }] : [];
  });
}

/**
 * Where a row is too full, only some stamps are set, and always those that are `chosen`.
 *
 * @param {Label[]} labels
 * @param {Box} frame
 * @param {number[]} chosen
 */
export function setStamps(labels, frame, chosen) {
  return [true, false].flatMap((side) => {
    const row = labels.filter((label) => label.isAbove === side).sort((a, b) => a.rim[0] - b.rim[0]);
    const wanted = row.reduce((sum, label) => sum + label.width, 0);
    const room = frame.right - frame.left;
    const stride = wanted > room ? Math.ceil(wanted / (0.85 * room)) : 1;
    const kept = row.filter((label, at) => at % stride === 0 || chosen.slice(0, 3).includes(label.surface));
    return spread(kept, frame);
  });
}
