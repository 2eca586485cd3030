/** One row of the routing table, and the heading of a group of rows. */
/** @import {Answer, Kernel, Row} from "./types.js" */
import { button, complaint, count, fill, h, hide, line, quiet } from "./dom.js";

export const HEADINGS = ["Where", "Seen", "Measured", "Levers", "Judgment"];

/** @typedef {(ids: string[], isTicked: boolean) => void} Tick */

/**
 * @param {Row} row
 * @param {number} seq The candidate on show.
 * @param {(id: string) => void} onToggle
 * @param {Tick} onTick
 */
export function tableRow(row, seq, onToggle, onTick) {
  const { id, levers, before } = row;
  const tick = h("input", { type: "checkbox", "aria-label": `Tick ${row.name}`, "data-focus": `tick ${id}` });
  const opener = h("button", { type: "button", class: "dvr-place", "data-focus": `open ${id}` }, row.place);
  const status = h(
    "span",
    { class: "dvr-status", "data-status": row.status, title: row.meaning },
    row.status,
  );
  const verdict = h("td");
  const bounds = levers.slice(0, 1).map(({ bound }) => h("code", {}, bound.replace(" (suggested)", "")));
  const more = levers.length > 1 ? `and ${levers.length - 1} more` : levers.length === 0 && "none";
  const remarks = [levers[0]?.ask && "suggested", more].filter(Boolean).join(", ");
  const element = h(
    "tr",
    { class: "dvr-row", "data-id": id },
    h("td", {}, tick),
    h("td", {}, opener, row.seq !== seq && quiet(`on seq ${row.seq}`)),
    h("td", {}, row.seen, quiet(row.source)),
    h("td", {}, status, " ", row.summary),
    h("td", {}, ...bounds, quiet(remarks)),
    verdict,
  );
  element.addEventListener("click", (event) => {
    if (event.target === tick) return onTick([id], tick.checked);
    // A drag across the row is someone copying its text.
    const selection = getSelection();
    const isCopying = selection?.toString() && element.contains(selection.anchorNode);
    if (event.target === opener || !isCopying) onToggle(id);
  });

  let [drawnState, drawnAnswer] = ["", ""];
  return {
    element,
    opener,
    /**
     * @param {{isChosen: boolean, isTicked: boolean, isFound: boolean, isTabStop: boolean}} state
     * @param {Answer | undefined} answer
     */
    show(state, answer) {
      tick.checked = state.isTicked;
      if (drawnState !== (drawnState = Object.values(state).join())) {
        element.classList.toggle("dvr-chosen", state.isChosen);
        element.classList.toggle("dvr-found", state.isFound);
        opener.ariaExpanded = String(state.isChosen);
        // One stop for the whole table: the arrow keys go from row to row.
        opener.tabIndex = tick.tabIndex = state.isTabStop ? 0 : -1;
      }
      if (drawnAnswer === (drawnAnswer = `${answer?.disposition} ${answer?.reason}`)) return;
      if (answer) return fill(verdict, h("strong", {}, answer.disposition), quiet(answer.reason));
      const earlier = before.length > 0 && quiet(`${before[0].disposition} on seq ${before[0].seq}`);
      fill(verdict, h("span", { class: "dvr-open" }, "open"), earlier);
    },
  };
}

/**
 * @param {Kernel} kernel
 * @param {Row[]} rows
 * @param {Tick} onTick
 */
export function groupRow(kernel, rows, onTick) {
  const { group: name, seq: from } = rows[0];
  const { seq } = kernel.get("_candidate");
  /** @type {string[]} */
  let openIds = [];
  // Where all are answered, ticking the group is a change of mind about them all.
  const members = () => (openIds.length > 0 ? openIds : rows.map(({ id }) => id));
  const tick = h("input", { type: "checkbox", "aria-label": `Tick the group: ${name}`, tabindex: "-1" });
  tick.addEventListener("change", () => onTick(members(), tick.checked));
  const tally = h("span", { class: "dvr-quiet" });
  const refusal = complaint();
  const supersede = button("Mark the open ones superseded", "dvr-tab", () => {
    const reason = `The lens has moved on to seq ${seq}.`;
    return kernel.ask("judge", { ids: openIds, disposition: "superseded", reason }, refusal);
  });
  const title = line(h("strong", {}, name), tally, from < seq && supersede);
  const element = h(
    "tr",
    { class: "dvr-group" },
    h("td", {}, tick),
    h("td", { colspan: String(HEADINGS.length) }, title, refusal),
  );
  // Under another group's heading, a lone row would seem to belong to it.
  const every = kernel.get("_rows");
  element.hidden = from === seq && new Set(every.map((row) => row.group)).size === every.length;
  return {
    name,
    element,
    tick,
    /**
     * @param {(row: Row) => boolean} isOpen
     * @param {Set<string>} ticked
     */
    show(isOpen, ticked) {
      openIds = rows.filter(isOpen).map(({ id }) => id);
      tick.checked = members().every((id) => ticked.has(id));
      const words = `${count(rows.length, "finding")}, ${openIds.length} open`;
      if (tally.textContent === words) return;
      tally.textContent = words;
      hide(supersede, openIds.length === 0);
    },
  };
}
