/** What trying a lever did, and keeping or discarding it. */
/** @import {Kernel, Trial} from "./types.js" */
import { button, complaint, fill, grid, h, hide, line, quiet, some } from "./dom.js";
import { overlaid } from "./overlay.js";

const HEADINGS = ["Measure", "Before", "Without the lever", "With the lever", "Limit"];

/**
 * @param {Kernel} kernel
 * @param {(trial: Trial) => void} onDiscarded
 */
export function trialPanel(kernel, onDiscarded) {
  const element = h("div", { class: "dvr-section dvr-box dvr-trial", role: "group", "aria-label": "Trial" });

  kernel.watch(["_trial"], () => {
    const trial = kernel.get("_trial");
    hide(element, !trial);
    if (!trial) return fill(element);
    const { number, isFixed, notMet, costs } = trial;
    const refusal = complaint();
    const keep = button("Keep", isFixed ? "dvr-primary" : "", () => kernel.ask("keep", { number }, refusal));
    const discard = button("Discard", "", async () => {
      if (!(await kernel.ask("discard", { number }, refusal)).refusal) onDiscarded(trial);
    });
    const outcome = isFixed
      ? "Keep saves it as the next candidate and records this defect as acted on. Other findings stay open."
      : "The defect is not mended. Keep saves it as the next candidate, and leaves the finding open.";
    fill(
      element,
      h("p", { role: "status" }, h("strong", {}, `Trial on seq ${trial.seq}: `), trial.levers.join("; ")),
      quiet(trial.variables),
      notMet.length > 0 && h("p", { class: "dvr-error" }, `Not met: ${some(notMet)}.`),
      costs.length > 0 && h("p", { class: "dvr-warning" }, `Cost: ${costs.join("; ")}.`),
      line(keep, discard, h("span", { class: "dvr-quiet dvr-grow" }, outcome)),
      refusal,
      h("div", { class: "dvr-pair" }, overlaid(trial.sides), grid("Readings", HEADINGS, trial.readings)),
    );
    if (element.closest(".dvr")?.contains(document.activeElement))
      element.scrollIntoView({ block: "nearest" });
  });
  return element;
}
