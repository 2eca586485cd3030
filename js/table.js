/** The routing table. Choosing a row opens it; ticking rows gathers them for one judgment. */
/** @import {Row} from "./types.js" */
import { fill, h } from "./dom.js";

const HEADINGS = ["Where", "Seen", "Measured", "Levers", "Judgment"];

/** @param {(chosen: Row | undefined, targets: Row[]) => void} onChange */
export function routingTable(onChange) {
  /** @type {Row[]} */
  let rows = [];
  let chosenId = "";
  /** @type {Set<string>} */
  const ticked = new Set();

  const all = h("input", { type: "checkbox", "aria-label": "Tick every open finding" });
  all.addEventListener("change", () => {
    ticked.clear();
    for (const row of rows) if (all.checked && !row.judgment) ticked.add(row.id);
    draw();
  });
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, all),
    ...HEADINGS.map((text) => h("th", { scope: "col" }, text)),
  );
  const body = h("tbody");
  const element = h(
    "div",
    { class: "dvr-table" },
    h("table", { "aria-label": "Findings" }, h("thead", {}, head), body),
  );

  /** @param {Row} row */
  function line(row) {
    const tick = h("input", {
      type: "checkbox",
      "aria-label": `Tick ${row.name}`,
      "data-focus": `tick ${row.id}`,
    });
    tick.checked = ticked.has(row.id);
    const isChosen = row.id === chosenId;
    const opener = h(
      "button",
      {
        type: "button",
        class: "dvr-place",
        "aria-expanded": String(isChosen),
        "data-focus": `open ${row.id}`,
      },
      row.place,
    );
    const { judgment } = row;
    const tr = h(
      "tr",
      { class: isChosen ? "dvr-row dvr-chosen" : "dvr-row", "data-id": row.id },
      h("td", {}, tick),
      h("td", {}, opener, row.otherSeq !== null && quiet(`on seq ${row.otherSeq}`)),
      h("td", {}, row.seen, quiet(row.source)),
      h(
        "td",
        {},
        h("span", { class: "dvr-status", "data-status": row.status, title: row.meaning }, row.status),
        " ",
        row.summary,
      ),
      h(
        "td",
        {},
        ...row.levers.slice(0, isChosen ? 0 : 2).map(({ bound }) => h("code", {}, bound)),
        moreLevers(row, isChosen),
      ),
      h(
        "td",
        {},
        ...(judgment
          ? [h("strong", {}, judgment.disposition), quiet(judgment.reason)]
          : [h("span", { class: "dvr-open" }, "open")]),
      ),
    );
    tr.addEventListener("click", (event) => {
      if (event.target !== tick) {
        // A drag across the row is someone copying its text.
        if (event.target !== opener && getSelection()?.toString()) return;
        chosenId = isChosen ? "" : row.id;
      } else if (tick.checked) ticked.add(row.id);
      else ticked.delete(row.id);
      draw();
      if (event.target !== tick) reveal();
    });
    return isChosen ? [tr, details(row)] : [tr];
  }

  /** Scroll the table alone, so that the picture stays where it is. */
  function reveal() {
    const [first, last] = [".dvr-chosen", ".dvr-details"].map((name) =>
      body.querySelector(name)?.getBoundingClientRect(),
    );
    if (!first || !last) return;
    const frame = element.getBoundingClientRect();
    element.scrollTop += Math.min(
      Math.max(0, last.bottom - frame.bottom),
      first.top - frame.top - head.offsetHeight,
    );
  }

  function draw() {
    const focus = document.activeElement;
    const focusKey = focus instanceof HTMLElement && body.contains(focus) ? focus.dataset.focus : undefined;
    fill(body, ...rows.flatMap(line));
    for (const control of body.querySelectorAll("button, input")) {
      if (control instanceof HTMLElement && control.dataset.focus === focusKey)
        control.focus({ preventScroll: true });
    }
    const open = rows.filter((row) => !row.judgment);
    all.checked = open.length > 0 && open.every((row) => ticked.has(row.id));
    element.hidden = rows.length === 0;
    const chosen = rows.find((row) => row.id === chosenId);
    const gathered = rows.filter((row) => ticked.has(row.id));
    onChange(chosen, gathered.length > 0 || !chosen ? gathered : [chosen]);
  }

  return {
    element,
    /** @param {Row[]} fresh */
    update(fresh) {
      rows = fresh;
      draw();
    },
    /** @param {string[]} ids The findings that have just been judged. */
    release(ids) {
      for (const id of ids) ticked.delete(id);
      if (ids.includes(chosenId)) chosenId = "";
      draw();
    },
  };
}

/** @param {string} text */
function quiet(text) {
  return h("div", { class: "dvr-quiet" }, text);
}

/**
 * @param {Row} row
 * @param {boolean} isChosen
 */
function moreLevers({ levers }, isChosen) {
  if (levers.length === 0) return quiet("none");
  return isChosen ? quiet("below") : levers.length > 2 && quiet(`and ${levers.length - 2} more`);
}

/** @param {Row} row */
function details(row) {
  const { judgment } = row;
  /** @type {[string, (Node | string | false)[]][]} */
  const parts = [
    [
      "Note",
      [
        row.note,
        row.quarantined &&
          h("span", { class: "dvr-quarantine" }, "Quarantined: a number in a note is not evidence."),
      ],
    ],
    ["Verdict", [row.meaning]],
    ["Evidence", row.evidence.map((text) => h("div", {}, text))],
    ["Levers", row.levers.map(({ bound, text }) => h("div", {}, h("code", {}, bound), ` ${text}.`))],
    ["Judgment", judgment ? [`${judgment.disposition} by ${judgment.by}: ${judgment.reason}`] : []],
  ];
  const list = parts.flatMap(([name, content]) =>
    content.length > 0 ? [h("dt", {}, name), h("dd", {}, ...content)] : [],
  );
  return h(
    "tr",
    { class: "dvr-details" },
    h("td", { colspan: String(HEADINGS.length + 1) }, h("dl", {}, ...list)),
  );
}
