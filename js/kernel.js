/** Following the kernel's state, asking it for things, and saying so when it keeps us waiting. */
/** @import {Kernel, Model, Reply} from "./types.js" */

const PATIENCE_MS = 1200;

/**
 * @param {Model} model
 * @param {(isWaiting: boolean) => void} onWaiting
 * @returns {Kernel & {close: () => void}}
 */
export function connect(model, onWaiting) {
  /** @type {Map<string, (reply: Reply) => void>} */
  const pending = new Map();
  /** @type {Set<string>} */
  const overdue = new Set();
  const tidying = [() => model.off("msg:custom", receive), () => model.send({ action: "closed" })];

  /**
   * @param {Reply & {id: string}} reply
   * @param {DataView[]} buffers
   */
  function receive({ id, refusal, result }, buffers) {
    pending.get(id)?.({ refusal, result, files: /** @type {Reply["files"]} */ (buffers) });
    pending.delete(id);
    if (overdue.delete(id)) onWaiting(overdue.size > 0);
  }
  model.on("msg:custom", receive);
  model.send({ action: "opened" });

  return {
    get: (name) => model.get(name),
    watch(names, show) {
      for (const name of names) {
        model.on(`change:${name}`, show);
        tidying.push(() => model.off(`change:${name}`, show));
      }
      show();
    },
    async ask(action, details = {}, complaint = undefined) {
      // Every view of a widget hears every reply, so ids must not repeat between views.
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      const timer = setTimeout(() => onWaiting(overdue.add(id).size > 0), PATIENCE_MS);
      /** @type {Reply} */
      const reply = await new Promise((resolve) => {
        pending.set(id, resolve);
        model.send({ id, action, seq: model.get("_candidate").seq, ...details });
      });
      clearTimeout(timer);
      if (complaint) complaint.textContent = reply.refusal?.message ?? "";
      return reply;
    },
    onClose: (tidy) => tidying.push(tidy),
    close() {
      for (const tidy of tidying) {
        try {
          tidy();
        } catch {
          // A kernel that has gone cannot be told, and the rest must still be tidied.
        }
      }
    },
  };
}
