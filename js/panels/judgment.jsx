/** Judging the chosen finding. The draft is kept under that finding's id, and goes to no other unasked. */
/** @import {Judge, Row} from "../messages.js" */
import { Button, Form, Outcome } from "../controls.jsx";
import { earlierDraft, nextOpen, openRows } from "../state.js";
import { useApp, useForm } from "../store.js";

/** @type {{value: Judge["decision"], label: string, key: string, about: string}[]} */
const DECISIONS = [
  { value: "acted", label: "Acted", key: "a", about: "You have changed the lens for it. What did you do?" },
  {
    value: "declined",
    label: "Declined",
    key: "d",
    about: "It needs no change. Give the measurement that shows it.",
  },
  { value: "referred", label: "Referred", key: "r", about: "Someone else is to decide. Who, and what?" },
  {
    value: "accepted",
    label: "Accept",
    key: "w",
    about: "It is waived, here and later, until it gets worse. Why?",
  },
  {
    value: "superseded",
    label: "Moved on",
    key: "s",
    about: "Optional. The lens has changed since it was raised.",
  },
];
// These reasons stand in where the decision says it all.
const [MEASURED, MOVED_ON] = ["The tool's measurement answers it.", "The lens has moved on."];
const MOST_NAMED = 8;

/**
 * A place that is gone cannot be waived, and only a finding of an earlier revision can be left behind.
 *
 * @param {Row} row
 */
export const decisionsFor = (row) =>
  DECISIONS.filter(({ value }) =>
    value === "superseded" ? row.is_earlier : value !== "accepted" || row.can_be_waived,
  );

/**
 * A change of mind that was left unrecorded stays with its finding, whose row a later review has replaced.
 *
 * @param {{row: Row}} props
 */
function EarlierDraft({ row }) {
  const { state, dispatch } = useApp();
  const earlier = earlierDraft(state, row);
  if (!earlier) return null;
  const { form, fields, revision } = earlier;
  function take() {
    dispatch({ type: "type", form: `judge ${row.id}`, fields });
    dispatch({ type: "clear", form });
  }
  return (
    <p class="dvr-quiet dvr-reason">
      <Button kind="link" onPress={take}>
        Use your draft from revision {revision}
      </Button>
      : {fields.reason}
    </p>
  );
}

/** @param {{row: Row}} props */
export function Judgment({ row }) {
  const { state, dispatch } = useApp();
  const form = useForm(`judge ${row.id}`);
  const answer = state.shown.answers[row.id];
  if (answer && !form.isEdited) {
    return (
      <div class="dvr-answer">
        <p class="dvr-reason" tabIndex={0}>
          <b>{answer.decision}:</b> {answer.reason}
        </p>
        <div class="dvr-line">
          <span class="dvr-quiet">{answer.by}</span>
          <Button onPress={() => form.type({ reason: "" })}>Change</Button>
        </div>
      </div>
    );
  }

  const decision = decisionsFor(row).find(({ value }) => value === form.fields.decision);
  /** @param {Row} other */
  const isKin = (other) => (decision?.value === "superseded" ? other.is_earlier : other.kin === row.kin);
  const kin = answer ? [] : openRows(state.shown).filter((each) => each !== row && isKin(each));
  // The others are named when the box is ticked, so a finding that comes later is not swept in.
  const ticked = form.fields.others?.split(" ") ?? [];
  const others = kin.filter((each) => ticked.includes(each.id));
  const rows = [row, ...others];
  // An earlier referral of the same finding would otherwise stay referred for good.
  const settles = decision && decision.value !== "referred";
  const isMeasured = decision?.value === "declined" && rows.every((each) => each.measurement);
  const standIn = isMeasured ? MEASURED : decision?.value === "superseded" ? MOVED_ON : "";
  const next = nextOpen(
    state.shown,
    row.id,
    others.map((each) => each.id),
  );
  const named = (others.length ? others : kin).map((each) => each.letter);

  function record() {
    const name = `judge ${row.id}`;
    if (!decision) return dispatch({ type: "say", form: name, said: "Choose a judgment first." });
    const [ids, reason] = [
      rows.flatMap((each) => [...each.ids, ...(settles ? each.referred_before : [])]),
      form.fields.reason?.trim() || standIn,
    ];
    form.submit(
      { action: "judge", ids, decision: decision.value, reason },
      { type: "advance", from: row.id },
    );
  }

  return (
    <Form class="dvr-judgment" onSend={record}>
      {answer && (
        <p class="dvr-quiet dvr-reason">
          On record: {answer.decision}, by {answer.by}. Both judgments will be kept.
        </p>
      )}
      {!form.fields.reason && <EarlierDraft row={row} />}
      <div class="dvr-choices" role="radiogroup" aria-label={`Your judgment on ${row.letter}`}>
        {decisionsFor(row).map(({ value, label, about }) => (
          <label title={about}>
            <input
              type="radio"
              name="decision"
              value={value}
              checked={value === decision?.value}
              onChange={() => form.type({ decision: value })}
            />
            {label}
          </label>
        ))}
      </div>
      <textarea
        aria-label="Reason"
        rows={2}
        placeholder={
          isMeasured
            ? `Optional. On record with it: ${row.measurement}`
            : (decision?.about ?? `Your judgment on ${row.letter}, and why`)
        }
        value={form.fields.reason ?? ""}
        onInput={(event) => form.type({ reason: event.currentTarget.value })}
      />
      {kin.length > 0 && (
        <label class="dvr-check">
          <input
            type="checkbox"
            checked={others.length > 0}
            onChange={(event) =>
              form.type({ others: event.currentTarget.checked ? kin.map((each) => each.id).join(" ") : "" })
            }
          />
          The same for {named.slice(0, MOST_NAMED).join(", ")}
          {named.length > MOST_NAMED && ` and ${named.length - MOST_NAMED} more like it`}
        </label>
      )}
      {settles && row.referred_on !== null && (
        <p class="dvr-quiet">This also settles its referral on revision {row.referred_on}.</p>
      )}
      <Outcome of={`judge ${row.id}`} />
      <div class="dvr-line dvr-end">
        {form.isEdited && (
          <Button kind="link" onPress={form.clear}>
            {answer ? "Leave it as it is" : "Clear"}
          </Button>
        )}
        <Button type="submit" kind={decision && "main"} isOff={form.isSending}>
          Record{rows.length > 1 && ` for ${rows.length}`}
          {next && !answer && ` and go to ${next.letter}`}
        </Button>
      </div>
    </Form>
  );
}
