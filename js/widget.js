/** The widget's entry point. It draws what the kernel sends and computes no verdict. */
/** @import {Model, Place} from "./types.js" */
import { comparison } from "./compare.js";
import { details } from "./details.js";
import { h } from "./dom.js";
import { header } from "./header.js";
import { help } from "./help.js";
import { judgmentForm } from "./judgment.js";
import { connect } from "./kernel.js";
import { picture } from "./picture.js";
import { placeBar } from "./place.js";
import { promoteBar } from "./promote.js";
import { reviewBar } from "./review.js";
import { settings } from "./settings.js";
import { candidateStrip } from "./strip.js";
import { routingTable } from "./table.js";
import { trialPanel } from "./trial.js";

const HIGHLIGHT_MS = 40;
const WAITING =
  "Waiting for the kernel, which may be running a cell. Your click is queued and will count once. " +
  "If the kernel was restarted, run this cell again.";

/**
 * Mark the output that holds this view, once it has one. Asking that in CSS would slow every redraw.
 *
 * @param {HTMLElement} root
 */
function hideStill(root) {
  /** @type {Element | null} */
  let output = null;
  const observer = new ResizeObserver(() => {
    output ??= root.closest(".jp-OutputArea-child");
    output?.classList.add("dvr-live");
  });
  observer.observe(root);
  return () => {
    observer.disconnect();
    output?.classList.remove("dvr-live");
  };
}

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const root = h("div", { class: "dvr", tabindex: "-1" });
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    // Saving is the one shortcut that a designer means wherever the focus is.
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    el.dispatchEvent(new KeyboardEvent("keydown", event));
  });
  el.append(root);
  if (model.get("_refusal")) {
    root.append(h("p", { class: "dvr-error", role: "alert" }, model.get("_refusal")));
    return undefined;
  }

  const waiting = h("p", { class: "dvr-warning dvr-waiting", role: "status" }, WAITING);
  const kernel = connect(model, (isWaiting) => {
    if (!isWaiting) return waiting.remove();
    // Beside what was clicked: the widget may be taller than the window.
    const near = root.contains(document.activeElement) && document.activeElement?.closest(".dvr-line");
    (near || root.firstElementChild)?.after(waiting);
  });

  let highlighting = 0;
  /**
   * @param {Place} place
   * @param {boolean} goesThere False after a click on the picture, which must not then move.
   */
  function choosePlace(place, goesThere) {
    const nFindings = table.find(place.surfaces);
    clearTimeout(highlighting);
    layout.highlight(place.surfaces, goesThere);
    places.show(place, nFindings);
  }

  const layout = picture(kernel, (place) => choosePlace(place, false));
  const places = placeBar(kernel, choosePlace, (id) => table.choose(id));
  const form = judgmentForm(
    kernel,
    (ids, takesFocus) => table.release(ids, takesFocus),
    () => table.focus(),
  );
  let aimedAt = "";
  const table = routingTable(kernel, {
    detailsOf: (row) => details(kernel, row),
    onKey: form.begin,
    onChange(chosen, targets) {
      form.aim(targets);
      const surfaces = chosen?.surfaces ?? targets.flatMap((row) => row.surfaces);
      if (aimedAt === (aimedAt = String(surfaces))) return;
      // In a later frame than the row, so that neither makes a frame late.
      clearTimeout(highlighting);
      highlighting = setTimeout(() => layout.highlight(surfaces, true), HIGHLIGHT_MS);
    },
  });
  table.start();
  table.gather(form.draftIds);
  const trial = trialPanel(kernel, ({ ids, declineReason }) => {
    table.gather(ids);
    form.begin("d", declineReason);
  });
  const [compared, choices] = [comparison(kernel), settings(kernel)];
  const isEngaged = () => form.hasDraft() || kernel.get("_progress") !== "" || kernel.get("_trial") !== null;

  const columns = [
    [layout.element, places.element],
    [reviewBar(kernel), trial, table.element],
    [form.element, promoteBar(kernel)],
  ].map((parts) => h("div", { class: "dvr-section" }, ...parts));
  kernel.onClose(hideStill(root));
  root.append(
    header(kernel, choices.configField),
    choices.refusal,
    candidateStrip(kernel, compared.chooser, isEngaged),
    compared.element,
    h("div", { class: "dvr-columns" }, ...columns),
    choices.element,
    help(kernel),
  );
  return kernel.close;
}

export default { render };
