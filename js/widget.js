/** The widget's entry point. It draws what the kernel sends and computes no verdict. */
/** @import {Model, Traits} from "./types.js" */
import { h } from "./dom.js";
import { judgmentForm } from "./judgment.js";
import { connect } from "./kernel.js";
import { picture } from "./picture.js";
import { promoteBar } from "./promote.js";
import { reviewBar } from "./review.js";
import { routingTable } from "./table.js";

const WAITING =
  "Waiting for the kernel, which may be running a cell. Your click is queued and will count once. " +
  "If the kernel was restarted, run this cell again.";

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const root = h("div", { class: "dvr", tabindex: "-1" });
  root.addEventListener("keydown", (event) => event.stopPropagation());
  el.append(root);
  if (model.get("_refusal")) {
    root.append(h("p", { class: "dvr-error", role: "alert" }, model.get("_refusal")));
    return undefined;
  }

  const candidate = model.get("_candidate");
  const waiting = h("p", { class: "dvr-warning dvr-waiting", role: "status" });
  const kernel = connect(model, (isWaiting) => (waiting.textContent = isWaiting ? WAITING : ""));
  const layout = picture(candidate, model.get("_picture"));
  const review = reviewBar(model, kernel.ask);
  const form = judgmentForm(kernel.ask, (ids) => table.release(ids));
  const table = routingTable((chosen, targets) => {
    layout.highlight(chosen?.surfaces ?? targets.flatMap((row) => row.surfaces));
    form.aim(targets);
  });
  const promote = promoteBar(model, kernel.ask);

  const title = h("strong", { class: "dvr-title" }, `${candidate.design}, seq ${candidate.seq}`);
  const cautions = candidate.cautions.map((text) => h("li", {}, text));
  root.append(
    h("p", {}, title, " ", h("span", { class: "dvr-quiet" }, candidate.about)),
    h(
      "div",
      { class: "dvr-columns" },
      h(
        "div",
        { class: "dvr-section" },
        layout.element,
        h("p", { class: "dvr-audit" }, candidate.audit),
        cautions.length > 0 && h("ul", { class: "dvr-cautions" }, ...cautions),
      ),
      h(
        "div",
        { class: "dvr-section" },
        review.element,
        table.element,
        form.element,
        promote.element,
        waiting,
      ),
    ),
  );

  function showRecord() {
    const { rows } = model.get("_record");
    table.update(rows);
    form.element.hidden = rows.length === 0;
    review.update();
    promote.update();
  }
  /** @type {[keyof Traits, () => void][]} */
  const watched = [
    ["_record", showRecord],
    ["_progress", review.update],
    ["_notice", review.update],
  ];
  for (const [trait, show] of watched) model.on(`change:${trait}`, show);
  showRecord();
  kernel.ask("refresh");

  return () => {
    for (const [trait, show] of watched) model.off(`change:${trait}`, show);
    kernel.close();
    layout.close();
  };
}

export default { render };
