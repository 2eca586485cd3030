/** Promotion. The button always asks the kernel, which alone knows whether the gate is open. */
/** @import {Ask, Model} from "./types.js" */
import { button, count, fill, h, some } from "./dom.js";

/**
 * @param {Model} model
 * @param {Ask} ask
 */
export function promoteBar(model, ask) {
  const { seq } = model.get("_candidate");
  const gate = h("span", { class: "dvr-gate" });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const result = h("div", { class: "dvr-promotion", role: "status" });
  const reason = h("input", { type: "text", class: "dvr-force-reason" });

  /** @param {boolean} force */
  async function promote(force) {
    const refused = await ask("promote", { force, reason: force ? reason.value : null });
    refusal.textContent = refused?.message ?? "";
    const canForce = refused?.error === "refuse_clearance_violation" || refused?.error === "reason_required";
    if (!canForce && forcing.contains(document.activeElement)) plain.focus();
    forcing.hidden = !canForce;
  }

  const plain = button(`Promote seq ${seq}`, "dvr-promote", () => promote(false));
  const forced = button("Promote past the floors", "dvr-force", () => promote(true));
  const forcing = h(
    "div",
    { class: "dvr-line", hidden: "" },
    h("label", { class: "dvr-field" }, "Reason to force", reason),
    forced,
  );
  let wasOpen = "";

  function update() {
    const { open, promotion, rows } = model.get("_record");
    if (String(open) !== wasOpen && forcing.hidden) refusal.textContent = "";
    wasOpen = String(open);
    const settled = rows.length > 0 ? "Every finding has an answer." : "No finding is open.";
    gate.textContent =
      open.length > 0 ? `${count(open.length, "finding")} to answer first: ${some(open)}.` : settled;
    if (promotion?.seq !== seq)
      return fill(result, promotion && `The design's best is seq ${promotion.seq}.`);
    const [headline, ...rest] = promotion.lines;
    fill(
      result,
      h("strong", {}, headline),
      ...rest.map((text) => h("div", {}, text)),
      h("div", { class: "dvr-quiet" }, promotion.path),
    );
  }

  return {
    element: h(
      "div",
      { class: "dvr-section" },
      h("div", { class: "dvr-line" }, plain, gate),
      refusal,
      forcing,
      result,
    ),
    update,
  };
}
