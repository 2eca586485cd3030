/** The one state of the screen, and every way in which it changes. It computes no verdict. */
/** @import {Messages, Refusal, Results, Shown} from "./messages.js" */

/**
 * @typedef {Messages["message"]["request"]} Request
 * @typedef {Record<string, string>} Fields
 * @typedef {"finding" | "place" | "trial" | "review" | "shop" | "targets" | "locks" | "waivers" | "revisions"
 *   | "compare" | "promote" | "about" | "more"} Panel
 *
 * @typedef {object} State
 * @property {Shown} shown What the kernel last sent.
 * @property {string} picture The address of the saved PNG.
 * @property {Panel} panel What is beside the picture.
 * @property {string | null} finding The id of the chosen row.
 * @property {boolean} isSkimming Whether rows are going by faster than they can be read, as under a held key.
 * @property {string | null} place The name of the chosen place.
 * @property {string[]} also The names of all the places that lay under the click on it.
 * @property {number | null} other The candidate to compare with.
 * @property {Record<string, Fields>} forms What has been typed and not yet sent. A form's name says whose it is.
 * @property {Record<string, true>} sending The forms whose request has had no reply yet.
 * @property {{form: string, refusal?: Refusal, said?: string} | null} outcome What came of the last request.
 * @property {{[Name in keyof Results]?: {key: string, result: Results[Name]}}} results
 * @property {"live" | "slow" | "dead"} kernel
 * @property {boolean} isFull
 * @property {boolean} follows Whether a new revision is shown by itself.
 *
 * @typedef {{type: "shown", shown: Shown, picture: string}
 *   | {type: "open", panel: Panel, other?: number}
 *   | {type: "close"}
 *   | {type: "choose", finding: string, isSkimming?: boolean}
 *   | {type: "point", place: string, also?: string[]}
 *   | {type: "advance", from: string}
 *   | {type: "type", form: string, fields: Fields}
 *   | {type: "clear", form: string, ifStill?: Fields}
 *   | {type: "sending", form: string}
 *   | {type: "replied", form: string, refusal: Refusal | null, isQuery?: boolean}
 *   | {type: "say", form: string, said: string}
 *   | {type: "result", name: keyof Results, key: string, result: Results[keyof Results]}
 *   | {type: "set", changes: Partial<Pick<State, "kernel" | "isFull" | "follows" | "isSkimming">>}} Event
 */

/**
 * @param {Shown} shown
 * @param {string} picture
 * @param {Pick<State, "forms" | "finding" | "follows">} remembered
 * @returns {State}
 */
export function initial(shown, picture, remembered) {
  const finding = rowOf(shown, remembered.finding)?.id ?? firstToJudge(shown);
  return {
    ...remembered,
    shown,
    picture,
    finding,
    panel: shown.trial ? "trial" : finding && !shown.activity.job ? "finding" : "review",
    isSkimming: false,
    place: null,
    also: [],
    other: null,
    sending: {},
    outcome: null,
    results: {},
    kernel: "live",
    isFull: false,
  };
}

/** @type {(shown: Shown, id: string | null) => Shown["rows"][number] | undefined} */
export const rowOf = (shown, id) => (id ? shown.rows.find((row) => row.ids.includes(id)) : undefined);

/** @param {Shown} shown */
export const openRows = (shown) => shown.rows.filter((row) => !shown.answers[row.id]);

/** @param {Shown} shown */
const firstToJudge = (shown) => (openRows(shown)[0] ?? shown.rows[0])?.id ?? null;

/**
 * Return the open row that comes next after one, going round to the top, and leaving some out.
 *
 * @param {Shown} shown
 * @param {string} from
 * @param {string[]} apartFrom
 */
export function nextOpen(shown, from, apartFrom = []) {
  const at = shown.rows.findIndex((row) => row.id === from);
  const after = [...shown.rows.slice(at + 1), ...shown.rows.slice(0, Math.max(at, 0))];
  return after.find((row) => !shown.answers[row.id] && !apartFrom.includes(row.id));
}

/**
 * Whether the designer has words or numbers that are not on record yet, in a form that is on show.
 *
 * @param {State} state
 */
export function isEngaged({ forms, panel, finding, shown }) {
  const isTyping = [`judge ${finding}`, `lever ${finding}`].some((name) => name in forms);
  const isAtRest = panel === "review" ? !("intent" in forms) : panel === "finding" && !isTyping;
  return !isAtRest || Boolean(shown.trial || shown.activity.job);
}

/**
 * @template Value
 * @param {Record<string, Value>} record
 * @param {(name: string) => boolean} isDropped
 */
const without = (record, isDropped) =>
  Object.fromEntries(Object.entries(record).filter(([name]) => !isDropped(name)));

/** @param {State} state */
const home = (state) => (state.shown.trial ? "trial" : state.finding ? "finding" : "review");

/**
 * @param {State} state
 * @param {Shown} shown
 * @returns {State}
 */
function receive(state, shown) {
  const was = state.shown;
  // The chosen row stays chosen whoever answers it, so a judgment in hand never slides to another.
  let next = { ...state, shown, finding: rowOf(shown, state.finding)?.id ?? firstToJudge(shown) };
  if (shown.lens !== was.lens) {
    // A target typed for one revision means nothing on another, but holds in each of its configurations.
    const isElsewhere = shown.lens.revision !== was.lens.revision;
    const forms = without(state.forms, (name) => isElsewhere && name.startsWith("lever "));
    next = { ...next, outcome: null, forms };
    const lapsed = isElsewhere && shown.rows.find((row) => shown.answers[row.id]?.has_lapsed);
    // An answer that the new revision has undone matters more than one that still holds.
    if (lapsed && shown.answers[next.finding ?? ""] && !(`judge ${next.finding}` in forms))
      next.finding = lapsed.id;
    if (isElsewhere && ["place", "compare"].includes(state.panel)) next.panel = home(next);
  }
  if (shown.trial && shown.trial.number !== was.trial?.number) {
    // Someone who has gone on to write elsewhere is told of the trial, and not taken to it.
    const isWaiting = state.panel === "finding" && shown.trial.ids.includes(state.finding ?? "");
    if (isWaiting) next.panel = "trial";
  } else if (!shown.trial && state.panel === "trial") {
    const isAnswered = next.finding && shown.answers[next.finding];
    next.finding = (isAnswered && nextOpen(shown, next.finding ?? "")?.id) || next.finding;
    next.panel = home(next);
  }
  const hasEnded = was.activity.job && !shown.activity.job && !shown.activity.failure;
  if (hasEnded && state.panel === "review" && openRows(shown).length && shown.record.review?.has_findings) {
    next = { ...next, panel: "finding", finding: firstToJudge(shown) };
  }
  return next.panel === "finding" && !next.finding ? { ...next, panel: "review" } : next;
}

/**
 * @param {State} state
 * @param {Event} event
 * @returns {State}
 */
export function reduce(state, event) {
  switch (event.type) {
    case "shown":
      return { ...receive(state, event.shown), picture: event.picture };
    case "open":
      return { ...state, panel: event.panel, other: event.other ?? null, outcome: null };
    case "close":
      return { ...state, panel: state.panel === "trial" ? "finding" : home(state), outcome: null };
    case "choose":
      return {
        ...state,
        panel: "finding",
        finding: event.finding,
        isSkimming: Boolean(event.isSkimming),
        outcome: null,
      };
    case "point":
      return { ...state, panel: "place", place: event.place, also: event.also ?? [], outcome: null };
    case "advance": {
      if (state.panel !== "finding" || state.finding !== event.from) return state;
      return { ...state, finding: nextOpen(state.shown, event.from)?.id ?? state.finding };
    }
    case "type": {
      const forms = { ...state.forms, [event.form]: { ...state.forms[event.form], ...event.fields } };
      // A refusal to be forced stays while its reason is being written.
      return { ...state, forms, outcome: state.outcome?.form === "promote" ? state.outcome : null };
    }
    case "clear":
      // What was typed while a request was on its way is newer than the request, and is kept.
      if (event.ifStill && state.forms[event.form] !== event.ifStill) return state;
      return { ...state, forms: without(state.forms, (name) => name === event.form), outcome: null };
    case "sending":
      return { ...state, sending: { ...state.sending, [event.form]: true } };
    case "replied": {
      const sending = without(state.sending, (name) => name === event.form);
      const quiet = event.isQuery ? state.outcome : null;
      return {
        ...state,
        sending,
        outcome: event.refusal ? { form: event.form, refusal: event.refusal } : quiet,
      };
    }
    case "say":
      return { ...state, outcome: { form: event.form, said: event.said } };
    case "result":
      return {
        ...state,
        results: { ...state.results, [event.name]: { key: event.key, result: event.result } },
      };
    case "set":
      return { ...state, ...event.changes };
  }
}

/**
 * Return what was typed, and never recorded, on an earlier finding at a row's place that has left the table.
 *
 * @param {State} state
 * @param {import("./messages.js").Row} row
 */
export function earlierDraft({ forms, shown }, row) {
  const found = row.precedents.find(({ id }) => forms[`judge ${id}`]?.reason && !rowOf(shown, id));
  return found && { form: `judge ${found.id}`, fields: forms[`judge ${found.id}`], revision: found.revision };
}
