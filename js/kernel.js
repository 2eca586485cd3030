/** Asking the kernel for something, and saying so when it keeps us waiting. */
/** @import {Ask, Model, Refusal} from "./types.js" */

const PATIENCE_MS = 1200;

/**
 * @param {Model} model
 * @param {(isWaiting: boolean) => void} onWaiting
 * @returns {{ask: Ask, close: () => void}}
 */
export function connect(model, onWaiting) {
  /** @type {Map<string, (refusal: Refusal | null) => void>} */
  const pending = new Map();
  /** @type {Set<string>} */
  const overdue = new Set();

  /** @param {{id: string, refusal: Refusal | null}} reply */
  function receive({ id, refusal }) {
    pending.get(id)?.(refusal);
    pending.delete(id);
    overdue.delete(id);
    onWaiting(overdue.size > 0);
  }
  model.on("msg:custom", receive);

  /** @type {Ask} */
  function ask(action, details = {}) {
    // Every view of a widget hears every reply, so ids must not repeat between views.
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    setTimeout(() => {
      if (!pending.has(id) || action === "refresh") return;
      overdue.add(id);
      onWaiting(true);
    }, PATIENCE_MS);
    return new Promise((resolve) => {
      pending.set(id, resolve);
      model.send({ id, action, ...details });
    });
  }

  return { ask, close: () => model.off("msg:custom", receive) };
}
