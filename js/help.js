/** What each token means, and the keys. */
/** @import {Kernel} from "./types.js" */
import { h } from "./dom.js";
import { DISPOSITIONS } from "./judgment.js";

const KEYS = [
  ["↑ ↓", "In the table: the row above or below."],
  ["x, g", "Tick the row, or its whole group."],
  ["a, d, r, s", "Acted, declined, referred or superseded; then type the reason."],
  ["Ctrl+Enter", "Record the judgment, and go to the next open row."],
  ["Ctrl+S", "Save the notebook. No other key reaches JupyterLab from here."],
  ["Esc", "Back from the reason to the table."],
  ["← →, Enter", "In the picture: step through glass and air, and choose one."],
  ["+ − 0", "Zoom in, out, or to fit. So do Ctrl with the wheel, and a double click."],
  ["Shift+arrows", "Pan. So does dragging."],
];

/** @param {Kernel} kernel */
export function help(kernel) {
  const words = [...kernel.get("_glossary"), ...DISPOSITIONS.map(([token, , meaning]) => [token, meaning])];
  const lists = [KEYS, words].map((pairs) =>
    h("dl", {}, ...pairs.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)])),
  );
  const summary = h("summary", {}, "Keys, and what the words mean");
  return h("details", { class: "dvr-help" }, summary, h("div", { class: "dvr-pair" }, ...lists));
}
