/** The routing table. Choosing a row opens it; ticking rows gathers them for one judgment. */
/** @import {Kernel, Row} from "./types.js" */
import { fill, h, hide } from "./dom.js";
import { HEADINGS, groupRow, tableRow } from "./rows.js";

// Rows passed quicker than this, as under a held arrow key, are not opened on the way.
const SETTLE_MS = 90;

/**
 * @typedef {object} Listeners
 * @property {(chosen: Row | undefined, targets: Row[]) => void} onChange
 * @property {(row: Row) => HTMLElement} detailsOf
 * @property {(key: string) => boolean} onKey Takes a key that the table has no use for.
 */

/**
 * @param {Kernel} kernel
 * @param {Listeners} listeners
 */
export function routingTable(kernel, { onChange, detailsOf, onKey }) {
  /** @type {Row[]} */
  let rows = [];
  /** @type {Map<string, ReturnType<typeof tableRow>>} */
  let lines = new Map();
  /** @type {ReturnType<typeof groupRow>[]} */
  let groups = [];
  /** @type {Set<string>} */
  const ticked = new Set();
  /** @type {string[]} */
  let found = [];
  let [chosenId, detailed] = ["", ""];
  let [isPassing, settling] = [false, 0];

  const isOpen = (/** @type {Row} */ row) => !kernel.get("_answers")[row.id];
  const chosen = () => rows.find((row) => row.id === chosenId);
  const all = h("input", { type: "checkbox", "aria-label": "Tick every open finding" });
  all.addEventListener("change", () => gather(all.checked ? rows.filter(isOpen).map((row) => row.id) : []));
  const head = h("tr", {}, ...[all, ...HEADINGS].map((heading) => h("th", { scope: "col" }, heading)));
  const body = h("tbody");
  const table = h("table", { "aria-label": "Findings" }, h("thead", {}, head), body);
  const element = h("div", { class: "dvr-table" }, table);
  const detailCell = h("td", { colspan: String(HEADINGS.length + 1) });
  const details = h("tr", { class: "dvr-details" }, detailCell);

  /** Bring the rows that exist up to date. Nothing is rebuilt, so this is quick enough for every key. */
  function mark() {
    const row = chosen();
    for (const [id, each] of lines) {
      const state = { isChosen: id === chosenId, isTicked: ticked.has(id), isFound: found.includes(id) };
      each.show({ ...state, isTabStop: id === (row ?? rows[0]).id }, kernel.get("_answers")[id]);
    }
    for (const group of groups) group.show(isOpen, ticked);
    const open = rows.filter(isOpen);
    all.checked = open.length > 0 && open.every(({ id }) => ticked.has(id));
    // Details are built again only if they would differ, so that a target being typed is kept.
    const wanted = row && !isPassing ? JSON.stringify([row, kernel.get("_answers")[row.id]]) : "";
    if (wanted !== detailed) fill(detailCell, row && wanted ? detailsOf(row) : null);
    detailed = wanted;
    const tr = lines.get(chosenId)?.element;
    if (!tr || isPassing) details.remove();
    else if (tr.nextSibling !== details) tr.after(details);
    const gathered = rows.filter(({ id }) => ticked.has(id));
    onChange(row, gathered.length > 0 || !row ? gathered : [row]);
  }

  function choose(id = "", takesFocus = false) {
    isPassing = settling !== 0 && id !== chosenId;
    chosenId = id;
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = 0;
      if (isPassing) choose(chosenId);
    }, SETTLE_MS);
    if (takesFocus) lines.get(id)?.opener.focus({ preventScroll: true });
    mark();
    reveal();
  }

  /** Scroll the table alone, so that the picture stays where it is. */
  function reveal() {
    const tr = lines.get(chosenId)?.element;
    if (!tr) return;
    const [frame, first, last] = [element, tr, isPassing ? tr : details].map((each) =>
      each.getBoundingClientRect(),
    );
    element.scrollTop += Math.min(
      Math.max(0, last.bottom - frame.bottom),
      first.top - frame.top - head.offsetHeight,
    );
  }

  /** @param {string[]} ids */
  function gather(ids) {
    ticked.clear();
    tick(ids, true);
  }

  /**
   * @param {string[]} ids
   * @param {boolean} isTicked
   */
  function tick(ids, isTicked) {
    for (const id of ids) ticked[isTicked ? "add" : "delete"](id);
    mark();
  }

  body.addEventListener("keydown", (event) => {
    const from = event.target instanceof HTMLElement && event.target.closest(".dvr-row");
    const at = rows.findIndex(({ id }) => from instanceof HTMLElement && id === from.dataset.id);
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const { id, group } = rows[at];
    const move = (/** @type {number} */ to) =>
      choose(rows[Math.min(Math.max(to, 0), rows.length - 1)].id, true);
    /** @type {Record<string, (() => void) | undefined>} */
    const keys = {
      ArrowDown: () => move(chosenId ? at + 1 : at),
      ArrowUp: () => move(at - 1),
      Home: () => move(0),
      End: () => move(rows.length),
      x: () => tick([id], !ticked.has(id)),
      g: () => groups.find(({ name }) => name === group)?.tick.click(),
    };
    // A letter answers the row that has the focus, though it has not been opened yet.
    if (!keys[event.key] && /^[adrs]$/.test(event.key) && id !== chosenId) choose(id);
    if (!keys[event.key] && !onKey(event.key)) return;
    event.preventDefault();
    keys[event.key]?.();
  });

  function build() {
    rows = kernel.get("_rows");
    const { seq } = kernel.get("_candidate");
    const toggle = (/** @type {string} */ id) => choose(id === chosenId ? "" : id, true);
    lines = new Map(rows.map((row) => [row.id, tableRow(row, seq, toggle, tick)]));
    for (const id of ticked) if (!lines.has(id)) ticked.delete(id);
    const members = (/** @type {string} */ name) => rows.filter((row) => row.group === name);
    groups = [...new Set(rows.map((row) => row.group))].map((name) => groupRow(kernel, members(name), tick));
    const trs = groups.flatMap(({ name, element: heading }) => [
      heading,
      ...members(name).flatMap(({ id }) => [lines.get(id)?.element ?? null, id === chosenId && details]),
    ]);
    fill(body, ...trs);
    hide(element, rows.length === 0);
    mark();
  }

  return {
    element,
    choose,
    gather,
    start() {
      kernel.watch(["_candidate"], () => {
        [chosenId, found] = ["", []];
        ticked.clear();
        build();
      });
      kernel.watch(["_rows"], build);
      kernel.watch(["_answers"], mark);
    },
    focus: () => (lines.get(chosenId) ?? lines.get(rows[0]?.id))?.opener.focus({ preventScroll: true }),
    /** @param {number[]} surfaces Marks the rows about this place, opens the first, and returns how many. */
    find(surfaces) {
      const [first, last] = [surfaces[0], surfaces[surfaces.length - 1]];
      const { seq } = kernel.get("_candidate");
      const isHere = (/** @type {Row} */ row) => {
        const [from, to] = [row.surfaces[0], row.surfaces[row.surfaces.length - 1]];
        if (surfaces.length === 0) return row.status === "SYSTEM" && row.seq === seq;
        return (from <= first && last <= to) || (from === to && first <= from && to <= last);
      };
      found = rows.filter(isHere).map((row) => row.id);
      choose(found[0]);
      return found.length;
    },
    /**
     * Let go of findings that have just been judged, and go on to the next open one.
     *
     * @param {string[]} ids
     * @param {boolean} takesFocus
     */
    release(ids, takesFocus) {
      for (const id of ids) ticked.delete(id);
      // The designer may have moved on while the kernel kept us waiting.
      if (chosenId && !ids.includes(chosenId)) return choose(chosenId, takesFocus);
      const at = rows.findIndex((row) => ids.includes(row.id));
      const next = [...rows.slice(at), ...rows].find((row) => isOpen(row) && !ids.includes(row.id));
      if (takesFocus && !next) lines.get(ids[0])?.opener.focus({ preventScroll: true });
      choose(next?.id, takesFocus);
    },
  };
}
