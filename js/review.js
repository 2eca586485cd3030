/** The intent, the Review buttons, the progress of a review or a trial, and why the last review stopped. */
/** @import {Kernel} from "./types.js" */
import { button, complaint, fill, h, hide, line } from "./dom.js";

/** @param {Kernel} kernel */
export function reviewBar(kernel) {
  const intent = h("input", {
    type: "text",
    placeholder: "What should this lens be? 100 mm f/2 double Gauss",
  });
  const [refusal, notice] = [complaint(), complaint()];
  intent.addEventListener("change", () => {
    if (intent.value.trim()) kernel.ask("set_intent", { intent: intent.value }, refusal);
  });
  const starts = line();
  const doing = h("span", { role: "status" });
  const cancel = button("Cancel", "dvr-cancel", () => kernel.ask("cancel"));
  const running = h(
    "div",
    { class: "dvr-line dvr-progress" },
    h("progress", { "aria-label": "Working" }),
    doing,
    cancel,
  );
  const stop = h("p", { class: "dvr-stop", role: "status" });
  let storedIntent = "";

  kernel.watch(["_buttons"], () => {
    const buttons = kernel
      .get("_buttons")
      .map((label, at) =>
        button(label, at === 0 ? "dvr-primary" : "", () =>
          kernel.ask("review", { button: label, intent: intent.value }, refusal),
        ),
      );
    fill(starts, ...buttons);
  });
  kernel.watch(["_record", "_progress", "_notice", "_buttons"], () => {
    const { intent: stored, review } = kernel.get("_record");
    // What the designer is typing outranks what the store holds.
    if (intent.value === storedIntent) intent.value = stored;
    storedIntent = stored;
    const isRunning = kernel.get("_progress") !== "";
    hide(running, !isRunning);
    doing.textContent = kernel.get("_progress");
    for (const start of starts.children) start.ariaDisabled = String(isRunning);
    notice.textContent = kernel.get("_notice");
    stop.hidden = isRunning;
    stop.dataset.stop = review?.stop ?? "";
    if (!review) return fill(stop, "Not reviewed yet.");
    fill(
      stop,
      h("strong", {}, `${notice.textContent ? "Earlier review. " : ""}${review.title}. `),
      review.reason,
      h("span", { class: "dvr-quiet" }, ` ${review.stop}, by ${review.by}`),
      review.rate && h("span", { class: "dvr-quiet dvr-rate" }, review.rate),
    );
  });

  const fields = line(h("label", { class: "dvr-field" }, "Intent", intent), starts);
  return h("div", { class: "dvr-section" }, fields, running, refusal, notice, stop);
}
