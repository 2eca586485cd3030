/** Finding room for pins: each stands clear of its place, and of every other pin. */
/** @import {Box, Point} from "./camera.js" */
import { holds } from "./camera.js";
import { distance } from "./regions.js";

const APART = 24;
// Straight up is tried first, then ever further to the sides and down, on ever wider rings.
const OFFSETS = [1, 1.9, 2.8].flatMap((ring) =>
  [0, 40, -40, 80, -80, 125, -125, 180].map((degrees) => {
    const angle = (degrees * Math.PI) / 180;
    return [ring * APART * Math.sin(angle), -ring * APART * Math.cos(angle)];
  }),
);

/**
 * Give each pin its `at`. Those that come first are served first, and one with no room is left out.
 *
 * @template {{anchor: Point}} Pin
 * @param {Pin[]} pins
 * @param {Box} frame
 * @param {(Pin & {at: Point})[]} standing Those that have their spots already.
 */
export function setPins(pins, frame, standing = []) {
  const visible = pins.filter(({ anchor }) => holds(frame, anchor));
  const [set, anchors] = [[...standing], [...standing, ...visible].map((pin) => pin.anchor)];
  for (const pin of visible) {
    /** @type {Point[]} */
    const spots = OFFSETS.map(([dx, dy]) => [pin.anchor[0] + dx, pin.anchor[1] + dy]);
    const free = spots.filter(
      (spot) => holds(frame, spot, APART / 2) && set.every(({ at }) => distance(at, spot) >= APART),
    );
    const at =
      free.find((spot) => anchors.every((anchor) => distance(anchor, spot) > APART * 0.6)) ?? free[0];
    if (at) set.push({ ...pin, at });
  }
  return set;
}
