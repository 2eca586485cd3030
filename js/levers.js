/** A finding's levers: choose one, state its target, then try it or take it to OpticStudio. */
/** @import {Kernel, Row} from "./types.js" */
import { button, complaint, download, fill, h, line, quiet } from "./dom.js";

/**
 * @param {Kernel} kernel
 * @param {Row} row
 */
export function leverList(kernel, { id, seq, levers }) {
  const radios = levers.map(() => h("input", { type: "radio", name: "lever" }));
  const chosen = () => radios.findIndex((radio) => radio.checked);
  const target = h("input", { type: "text", inputmode: "decimal", size: "8" });
  const [unit, about, result] = [h("span"), h("div"), h("div", { class: "dvr-section", role: "status" })];
  const refusal = complaint();
  const asked = () => ({ seq, finding: id, lever: chosen(), target: target.value });

  function show() {
    const { ask, also, ...lever } = levers[chosen()];
    [target.value, unit.textContent] = [lever.target, lever.unit];
    const others = also.length > 0 && `With it, for the same defect: ${also.join("; ")}.`;
    fill(about, `${lever.text}.`, ask && quiet(ask), others && quiet(others));
    fill(result);
  }

  /** @param {"text" | "mf" | "zmx"} format */
  async function take(format) {
    const reply = await kernel.ask("export_lever", { ...asked(), format }, refusal);
    if (reply.refusal) return;
    const warning = reply.result.warning && h("p", { class: "dvr-warning" }, reply.result.warning);
    if (format !== "text") {
      download(reply.result.name, reply.files[0]);
      return fill(result, `Downloaded ${reply.result.name}.`, warning);
    }
    const text = new TextDecoder().decode(reply.files[0]);
    // There is no clipboard on a page served over plain HTTP, so the rows are shown as well.
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    fill(result, isCopied ? "Copied:" : "Select and copy:", h("pre", {}, text), warning);
  }

  const choices = levers.map(({ bound }, at) =>
    h("label", { class: "dvr-check" }, radios[at], h("code", {}, bound)),
  );
  const actions = line(
    h("label", { class: "dvr-check" }, "Target", target, unit),
    button("Try it", "dvr-primary", () => kernel.ask("try_lever", asked(), refusal)),
    button("Copy rows", "", () => take("text")),
    button("Save .zmx copy", "", () => take("zmx")),
    button("Save .MF", "", () => take("mf")),
  );
  const element = h(
    "form",
    { class: "dvr-section dvr-levers" },
    line(...choices),
    about,
    actions,
    refusal,
    result,
  );
  element.addEventListener("submit", (event) => event.preventDefault());
  for (const radio of radios) radio.addEventListener("change", show);
  radios[0].checked = true;
  show();
  return element;
}
