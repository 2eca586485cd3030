/** The judgment form. It is built once, so a draft outlives every redraw and every refusal. */
/** @import {Kernel, Row} from "./types.js" */
import { button, complaint, count, fill, h, hide, line, some } from "./dom.js";
import { draftKeeper } from "./draft.js";

export const DISPOSITIONS = [
  ["acted", "Acted", "I changed the lens to answer it."],
  ["declined", "Declined", "It stays as it is, and a measurement says why."],
  ["referred", "Referred", "Someone else must decide."],
  ["superseded", "Superseded", "The lens has moved on."],
];

/**
 * One click for another disposition. The record keeps both, and the new reason says what it replaces.
 *
 * @param {Kernel} kernel
 * @param {string[]} ids
 * @param {{disposition: string, reason: string}} answer
 * @param {(answer: {disposition: string, reason: string}) => void} [onChanged]
 */
export function changeOfMind(kernel, ids, answer, onChanged) {
  const refusal = complaint();
  const reason = `Changed from ${answer.disposition}: ${answer.reason.replace(/^Changed from \w+: /, "")}`;
  const others = DISPOSITIONS.filter(([disposition]) => disposition !== answer.disposition).map(
    ([disposition, words]) => {
      const change = button(words, "dvr-tab", async () => {
        const reply = await kernel.ask("judge", { ids, disposition, reason }, refusal);
        if (!reply.refusal) onChanged?.({ disposition, reason });
      });
      return Object.assign(change, { ariaLabel: `Change to ${disposition}` });
    },
  );
  return h("div", {}, line(h("span", { class: "dvr-quiet" }, "Change to"), ...others), refusal);
}

/**
 * @param {Kernel} kernel
 * @param {(ids: string[], takesFocus: boolean) => void} onRecorded
 * @param {() => void} onEscape
 */
export function judgmentForm(kernel, onRecorded, onEscape) {
  /** @type {Row[]} */
  let targets = [];
  // What the form itself wrote into the reason, and so may take back.
  let offered = "";
  const legend = h("legend");
  const radios = DISPOSITIONS.map(([value]) => h("input", { type: "radio", name: "disposition", value }));
  const placeholder = "What was decided, and why? Ctrl+Enter records it.";
  const reason = h("textarea", { rows: "2", class: "dvr-grow", "aria-label": "Reason", placeholder });
  const hint = h("p", { class: "dvr-quiet dvr-hint" });
  const refusal = complaint();
  const done = h("div", { class: "dvr-line dvr-news", role: "status" });
  const disposition = () => radios.find((radio) => radio.checked)?.value ?? null;
  const typed = () => (reason.value === offered ? "" : reason.value);
  const drafts = draftKeeper(kernel.get("_candidate").key);
  const keep = () =>
    drafts.keep({ ids: targets.map((row) => row.id), disposition: disposition(), reason: typed() });

  const record = button("Record judgment", "dvr-record dvr-primary", async () => {
    refusal.textContent =
      targets.length > 0 ? "" : "Choose a row, or tick several, to say what this answers.";
    if (targets.length === 0) return fill(done);
    const sent = { ids: targets.map((row) => row.id), disposition: disposition(), reason: reason.value };
    if ((await kernel.ask("judge", sent, refusal)).refusal) return fill(done);
    const isUntouched = reason.value === sent.reason;
    if (isUntouched) element.reset();
    sayRecorded(sent.ids, { disposition: sent.disposition ?? "", reason: sent.reason });
    // The answer is painted before the table moves on.
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    if (isUntouched) onRecorded(sent.ids, element.contains(document.activeElement));
  });

  /**
   * @param {string[]} ids
   * @param {{disposition: string, reason: string}} answer
   */
  function sayRecorded(ids, answer) {
    const names = kernel.get("_rows").flatMap(({ id, name }) => (ids.includes(id) ? name : []));
    const words = `Recorded: ${count(ids.length, "finding")} ${answer.disposition}.`;
    fill(
      done,
      h(
        "span",
        {},
        words,
        " ",
        h("span", { class: "dvr-quiet" }, `(${some(names.slice(0, 3), ids.length)})`),
      ),
      changeOfMind(kernel, ids, answer, (changed) => sayRecorded(ids, changed)),
    );
  }

  function explain() {
    const measurements = targets.flatMap((row) => row.answer ?? []);
    const isMeasured = measurements.length === targets.length && targets.length > 0;
    const attached = targets.length > 2 ? "each finding's measurement is attached." : measurements.join(" ");
    const isOffered = disposition() === "declined" && isMeasured;
    if (!typed()) reason.value = offered = isOffered ? `Accepted as measured: ${attached}` : "";
    const meaning = DISPOSITIONS.find(([value]) => value === disposition())?.[2] ?? "";
    const lacking = "The tool has no measurement for this, so a decline needs your own number.";
    const measurement = targets.length === 0 ? "" : isMeasured ? `Measured: ${attached}` : lacking;
    hint.textContent = `${meaning} ${isOffered && !typed() ? "" : measurement}`.trim();
    keep();
  }

  const choices = radios.map((radio, at) =>
    h("label", { class: "dvr-check", title: DISPOSITIONS[at][2] }, radio, DISPOSITIONS[at][1]),
  );
  const fields = h("fieldset", {}, legend, line(...choices), line(reason, record), hint, refusal);
  // Its own form keeps these radio buttons apart from another widget's.
  const element = h("form", { class: "dvr-section dvr-judgment" }, fields, done);
  element.addEventListener("submit", (event) => event.preventDefault());
  element.addEventListener("change", explain);
  reason.addEventListener("input", keep);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") onEscape();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) record.click();
  });
  kernel.watch(["_rows"], () => hide(element, kernel.get("_rows").length === 0 && !typed()));
  kernel.watch(["_candidate"], () => fill(done));

  const draft = drafts.read();
  reason.value = draft.reason;
  for (const radio of radios) radio.checked = radio.value === draft.disposition;

  return {
    element,
    /** The findings that a draft from an earlier view of this design was about. */
    draftIds: draft.ids,
    hasDraft: () => typed() !== "",
    /** @param {Row[]} rows The findings that the form will answer. */
    aim(rows) {
      targets = rows;
      const names = some(
        rows.slice(0, 3).map((row) => row.name),
        rows.length,
      );
      legend.textContent =
        rows.length > 0
          ? `Judgment on ${count(rows.length, "finding")}: ${names}`
          : "Judgment: choose a row, or tick several";
      explain();
    },
    /**
     * Choose a disposition by its first letter, and go to the reason.
     *
     * @param {string} letter
     * @param {string} [words] Added to the reason.
     */
    begin(letter, words) {
      const radio = radios.find(({ value }) => value[0] === letter);
      if (!radio) return false;
      radio.checked = true;
      if (words) reason.value = `${typed()}\n${words}`.trim();
      explain();
      reason.focus();
      if (!typed()) reason.select();
      return true;
    },
  };
}
