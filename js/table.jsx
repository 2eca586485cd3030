/** The routing table: one line for each finding, and the keys that work through them. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { lineMaker, Widths } from "./lines.jsx";
import { decisionsFor } from "./panels/judgment.jsx";
import { earlierDraft, rowOf } from "./state.js";
import { useApp } from "./store.js";

const HEADS = ["", "Where", "Seen", "Measured", "Route", "Lever", "Judgment"];
// The lines within two pages of the view are drawn in full.
const [LINE_PX, PAGE] = [25, 6];
const SKIMMING_MS = 90;

/** Return a way to choose a row that notices a run of choices, and says when it has ended. */
function useChoosing() {
  const { dispatch } = useApp();
  const timer = useRef(0);
  return (/** @type {string} */ finding) => {
    const isSkimming = timer.current > 0;
    dispatch({ type: "choose", finding, isSkimming });
    clearTimeout(timer.current);
    timer.current = setTimeout(() => {
      timer.current = 0;
      if (isSkimming) dispatch({ type: "set", changes: { isSkimming: false } });
    }, SKIMMING_MS);
  };
}

/**
 * Work that needs a layout waits for the next frame, which makes one anyway.
 *
 * @param {{current: HTMLElement | null}} box
 * @param {(list: HTMLElement) => void} work
 * @param {unknown[]} after
 */
function useAtFrame(box, work, after) {
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(() => box.current && work(box.current));
    return () => cancelAnimationFrame(frame);
  }, after);
}

/**
 * The whole table is one stop for the Tab key. To change that on a focused button needs a layout.
 *
 * @param {HTMLElement} list
 * @param {string | null} finding
 */
function moveTabStop(list, finding) {
  list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
  list.querySelector(`[data-id="${finding}"] button`)?.setAttribute("tabindex", "0");
}

/**
 * Only the table scrolls, never the notebook round it.
 *
 * @param {HTMLElement} list
 */
function revealChosen(list) {
  const line = list.querySelector(".dvr-chosen");
  if (!(line instanceof HTMLElement)) return;
  if (list.contains(document.activeElement)) line.querySelector("button")?.focus({ preventScroll: true });
  const [top, height] = [line.offsetTop, line.offsetHeight];
  list.scrollTop = Math.min(Math.max(list.scrollTop, top + height - list.clientHeight), top - height);
}

export function Table() {
  const { state, dispatch } = useApp();
  const choose = useChoosing();
  const { rows, answers, record } = state.shown;
  const box = useRef(/** @type {HTMLDivElement | null} */ (null));
  const lineOf = useMemo(lineMaker, []);
  const [page, setPage] = useState(0);
  const [first, last] = [(page - 2) * PAGE, (page + 2) * PAGE + innerHeight / 3 / LINE_PX];
  const widths = useMemo(() => rows.length > 2 * PAGE && <Widths rows={rows} />, [rows]);

  useAtFrame(box, revealChosen, [state.finding]);
  useAtFrame(box, (list) => moveTabStop(list, state.finding), [state.finding, rows]);

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const row = rowOf(state.shown, state.finding);
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const at = rows.indexOf(row);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key];
    const decision = decisionsFor(row).find((each) => each.key === event.key);
    if (to === undefined && !decision) return;
    event.preventDefault();
    if (!decision) return choose((rows[to ?? at] ?? row).id);
    dispatch({ type: "choose", finding: row.id });
    dispatch({ type: "type", form: `judge ${row.id}`, fields: { decision: decision.value } });
    queueMicrotask(() =>
      box.current?.parentElement?.querySelector("textarea")?.focus({ preventScroll: true }),
    );
  }

  /** @param {MouseEvent} event */
  function onClick(event) {
    const line = /** @type {Element} */ (event.target).closest(".dvr-row");
    if (!(line instanceof HTMLElement) || !line.dataset.id) return;
    (line.querySelector("button") ?? box.current?.querySelector("button"))?.focus({ preventScroll: true });
    choose(line.dataset.id);
  }

  if (!rows.length) {
    const { review } = record;
    // The panel says it already while it is on the review.
    const said = state.panel === "review" ? "No findings." : review?.reason;
    const outdated = "No findings, but the places marked ! are under a floor. Review again to raise them.";
    return (
      <div class="dvr-table dvr-empty">
        {review
          ? record.unraised.length
            ? outdated
            : said
          : "No findings: this lens has not been reviewed yet."}
      </div>
    );
  }
  const isOnShow = ["finding", "trial"].includes(state.panel);
  return (
    <div
      class="dvr-table"
      ref={box}
      onKeyDown={onKeyDown}
      onClick={onClick}
      onScroll={(event) => setPage(Math.floor(event.currentTarget.scrollTop / LINE_PX / PAGE))}
    >
      <table aria-label="Findings">
        <thead>
          <tr>{HEADS.map((head) => (head ? <th>{head}</th> : <td />))}</tr>
        </thead>
        <tbody>
          {rows.map((row, at) =>
            lineOf({
              row,
              answer: answers[row.id],
              isChosen: isOnShow && row.id === state.finding,
              isNear: (at >= first && at <= last) || row.id === state.finding,
              hasDraft: Boolean(state.forms[`judge ${row.id}`]?.reason || earlierDraft(state, row)),
            }),
          )}
        </tbody>
        <tfoot>{widths}</tfoot>
      </table>
    </div>
  );
}
