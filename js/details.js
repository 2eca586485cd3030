/** An opened row: the note, the evidence, what was decided before, the levers and the judgment. */
/** @import {Kernel, Precedent, Row} from "./types.js" */
/** @import {Child} from "./dom.js" */
import { h, quiet } from "./dom.js";
import { changeOfMind } from "./judgment.js";
import { leverList } from "./levers.js";

/**
 * @param {Kernel} kernel
 * @param {Row} row
 */
export function details(kernel, row) {
  const answer = kernel.get("_answers")[row.id];
  const quarantine = h(
    "span",
    { class: "dvr-quarantine" },
    "Quarantined: a number in a note is not evidence.",
  );
  /** @type {[string, Child[]][]} */
  const parts = [
    ["Note", [row.note, row.quarantined && quarantine]],
    [
      "Judgment",
      answer
        ? [`${answer.disposition} by ${answer.by}: ${answer.reason}`, changeOfMind(kernel, [row.id], answer)]
        : [],
    ],
    ["Before", row.before.map(precedent)],
    ["Levers", row.levers.length > 0 ? [leverList(kernel, row)] : []],
    ["Evidence", [quiet(row.meaning), ...row.evidence.map((text) => h("div", {}, text))]],
  ];
  const list = parts.flatMap(([name, content]) =>
    content.length > 0 ? [h("dt", {}, name), h("dd", {}, ...content)] : [],
  );
  return h("dl", {}, ...list);
}

/** @param {Precedent} earlier */
function precedent({ seq, seen, disposition, by, reason, then, now, caution }) {
  return h(
    "div",
    { class: "dvr-precedent" },
    h("div", {}, `On seq ${seq}, ${seen}: `, h("strong", {}, disposition), ` by ${by}. ${reason}`),
    quiet(`Then: ${then}`),
    quiet(then === now ? "Now: the same." : `Now: ${now}`),
    caution && h("p", { class: "dvr-warning" }, caution),
  );
}
