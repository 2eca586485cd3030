/** The intent, the Review buttons, progress, and why the last review stopped. */
/** @import {Ask, Model} from "./types.js" */
import { button, fill, h } from "./dom.js";

/**
 * @param {Model} model
 * @param {Ask} ask
 */
export function reviewBar(model, ask) {
  const intent = h("input", {
    type: "text",
    class: "dvr-intent",
    placeholder: "What should this lens be? 100 mm f/2 double Gauss",
  });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const starts = model.get("_buttons").map((label, reviewer) =>
    button(label, reviewer === 0 ? "dvr-review dvr-primary" : "dvr-review", async () => {
      const refused = await ask("review", { reviewer, intent: intent.value });
      if (refused) refusal.textContent = refused.message;
    }),
  );
  const doing = h("span", { role: "status" });
  const cancel = button("Cancel", "dvr-cancel", () => ask("cancel"));
  const running = h(
    "div",
    { class: "dvr-line dvr-progress" },
    h("progress", { "aria-label": "Reviewing" }),
    doing,
    cancel,
  );
  const stop = h("p", { class: "dvr-stop", role: "status" });
  let storedIntent = "";

  function update() {
    const { intent: stored, review } = model.get("_record");
    // What the designer is typing outranks what the store holds.
    if (intent.value === storedIntent) intent.value = stored;
    storedIntent = stored;
    const isRunning = model.get("_progress") !== "";
    if (!isRunning && document.activeElement === cancel) starts[0].focus();
    running.hidden = !isRunning;
    doing.textContent = model.get("_progress");
    for (const start of starts) start.ariaDisabled = String(isRunning);
    refusal.textContent = model.get("_notice");
    stop.hidden = isRunning;
    stop.dataset.stop = review?.stop ?? "";
    if (!review) return fill(stop, "Not reviewed yet.");
    const title = `${refusal.textContent ? "Earlier review. " : ""}${review.title}. `;
    fill(
      stop,
      h("strong", {}, title),
      review.reason,
      h("span", { class: "dvr-quiet" }, ` ${review.stop}, by ${review.by}`),
      review.rate && h("span", { class: "dvr-quiet dvr-rate" }, review.rate),
    );
  }

  const fields = h(
    "div",
    { class: "dvr-line" },
    h("label", { class: "dvr-field" }, "Intent", intent),
    ...starts,
  );
  return { element: h("div", { class: "dvr-section" }, fields, running, refusal, stop), update };
}
