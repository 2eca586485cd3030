/** Promotion. The button always asks the kernel, which alone knows whether the gate is open. */
/** @import {Kernel} from "./types.js" */
import { button, complaint, count, fill, h, hide, line, quiet, some } from "./dom.js";

/** @param {Kernel} kernel */
export function promoteBar(kernel) {
  const gate = h("span", { class: "dvr-gate dvr-grow" });
  const refusal = complaint();
  const referred = h("p", { class: "dvr-warning dvr-referred" });
  const result = h("div", { class: "dvr-promotion", role: "status" });
  const reason = h("input", { type: "text" });

  /** @param {boolean} force */
  async function promote(force) {
    const reply = await kernel.ask("promote", { force, reason: force ? reason.value : null }, refusal);
    const canForce = ["refuse_clearance_violation", "reason_required"].includes(reply.refusal?.error ?? "");
    hide(forcing, !canForce);
  }

  const plain = button("Promote", "dvr-promote", () => promote(false));
  const forced = button("Promote past the floors", "", () => promote(true));
  const forcing = line(h("label", { class: "dvr-field" }, "Reason to force", reason), forced);
  let wasOpen = 0;

  kernel.watch(["_candidate"], () => {
    plain.textContent = `Promote seq ${kernel.get("_candidate").seq}`;
    refusal.textContent = "";
    hide(forcing, true);
  });
  kernel.watch(["_record", "_answers", "_candidate"], () => {
    const { open, nOpen, promotion } = kernel.get("_record");
    const [rows, answers] = [kernel.get("_rows"), kernel.get("_answers")];
    if (nOpen !== wasOpen && forcing.hidden) refusal.textContent = "";
    wasOpen = nOpen;
    const settled = rows.length > 0 ? "Every finding has an answer." : "No finding is open.";
    gate.textContent =
      nOpen > 0 ? `${count(nOpen, "finding")} to answer first: ${some(open, nOpen)}.` : settled;
    const names = rows.flatMap(({ id, name }) => (answers[id]?.disposition === "referred" ? name : []));
    referred.textContent = names.length > 0 ? `Referred, and still to be decided: ${some(names)}.` : "";
    if (promotion?.seq !== kernel.get("_candidate").seq)
      return fill(result, promotion && `The design's best is seq ${promotion.seq}.`);
    const [headline, ...rest] = promotion.lines;
    fill(result, h("strong", {}, headline), ...rest.map((text) => h("div", {}, text)), quiet(promotion.path));
  });

  return h("div", { class: "dvr-section" }, line(plain, gate), refusal, forcing, result, referred);
}
