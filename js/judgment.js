/** The judgment form. It is built once, so a draft outlives every redraw and every refusal. */
/** @import {Ask, Row} from "./types.js" */
import { button, count, h, some } from "./dom.js";

const DISPOSITIONS = [
  ["acted", "Acted", "I changed the lens to answer it."],
  ["declined", "Declined", "It stays as it is, and a measurement says why."],
  ["referred", "Referred", "Someone else must decide."],
  ["superseded", "Superseded", "The lens has moved on."],
];

/**
 * @param {Ask} ask
 * @param {(ids: string[]) => void} onRecorded
 */
export function judgmentForm(ask, onRecorded) {
  /** @type {Row[]} */
  let targets = [];
  const legend = h("legend");
  const radios = DISPOSITIONS.map(([value]) => h("input", { type: "radio", name: "disposition", value }));
  const reason = h("textarea", {
    rows: "2",
    class: "dvr-reason",
    "aria-label": "Reason",
    placeholder: "What was decided, and why?",
  });
  const hint = h("p", { class: "dvr-quiet" });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const done = h("span", { role: "status" });
  const disposition = () => radios.find((radio) => radio.checked)?.value ?? null;

  const record = button("Record judgment", "dvr-record dvr-primary", async () => {
    done.textContent = "";
    refusal.textContent =
      targets.length > 0 ? "" : "Choose a row, or tick several, to say which findings this answers.";
    if (targets.length === 0) return;
    const sent = { ids: targets.map((row) => row.id), disposition: disposition(), reason: reason.value };
    const refused = await ask("judge", sent);
    refusal.textContent = refused?.message ?? "";
    if (refused) return;
    if (reason.value === sent.reason) element.reset();
    done.textContent = `Recorded: ${count(sent.ids.length, "finding")} ${sent.disposition}.`;
    onRecorded(sent.ids);
  });

  function explain() {
    const meaning = DISPOSITIONS.find(([value]) => value === disposition())?.[2] ?? "";
    const attached = targets.length === 1 ? targets[0].answer : "each finding's own measurement.";
    const measurement = targets.every((row) => row.answer)
      ? `Attached for you: ${attached}`
      : "The tool has no measurement for this, so give your own number, or refer it.";
    hint.textContent =
      disposition() === "declined" && targets.length > 0 ? `${meaning} ${measurement}` : meaning;
  }

  const choices = radios.map((radio, at) =>
    h("label", { title: DISPOSITIONS[at][2] }, radio, DISPOSITIONS[at][1]),
  );
  const fields = h(
    "fieldset",
    {},
    legend,
    h("div", { class: "dvr-line" }, ...choices, done),
    hint,
    h("div", { class: "dvr-line" }, reason, record),
    refusal,
  );
  // Its own form keeps these radio buttons apart from another widget's.
  const element = h("form", { class: "dvr-section dvr-judgment" }, fields);
  element.addEventListener("submit", (event) => event.preventDefault());
  element.addEventListener("change", explain);
  element.addEventListener("input", () => (done.textContent = ""));

  return {
    element,
    /** @param {Row[]} rows The findings that the form will answer. */
    aim(rows) {
      targets = rows;
      const names = some(
        rows.map((row) => row.name),
        4,
      );
      legend.textContent =
        rows.length > 0
          ? `Judgment on ${count(rows.length, "finding")}: ${names}`
          : "Judgment: choose a row, or tick several";
      explain();
    },
  };
}
