/** A finding's levers. One that takes other places with it shows them all before it is tried or exported. */
/** @import {Row, Shown, UseLever} from "../messages.js" */
import { Button, count, Form, More, Outcome, Reveal } from "../controls.jsx";
import { download, useApp, useForm } from "../store.js";

/** @type {{format: UseLever["format"], label: string}[]} */
const EXPORTS = [
  { format: "zmx", label: "The lens, with the rows added" },
  { format: "mf", label: "A .MF file" },
  { format: "text", label: "Copy the rows" },
];

/**
 * Return "declined" or "referred", if that is the answer to every finding like `row` at another place.
 *
 * @param {Shown} shown
 * @param {Row} row
 * @param {string} place
 */
function decisionAt({ rows, answers }, row, place) {
  const decisions = rows
    .filter((each) => each.seen === row.seen && each.surfaces.join("-") === place)
    .map((each) => answers[each.id]?.decision.toLowerCase());
  return decisions.every((each) => ["declined", "referred"].includes(each)) && decisions[0];
}

/** @param {{row: Row}} props */
export function Levers({ row }) {
  const { state, dispatch, ask } = useApp();
  const name = `lever ${row.id}`;
  const { fields, type, clear, isSending } = useForm(name);
  const at = Number(fields.lever ?? 0);
  const lever = row.levers[at];
  if (!lever) return row.advice ? <p>{row.advice}</p> : null;

  // The other places' targets may follow this one's, so they are worked out again when it changes.
  const key = JSON.stringify([row.id, lever, fields.target, state.shown.record.version]);
  const plan = state.results.plan_lever?.key === key ? state.results.plan_lever.result.places : null;
  const isUnseen = lever.n_siblings > 0 && !plan;
  const siblings = (plan?.slice(1) ?? []).map((place) => {
    const decided = place.is_included && decisionAt(state.shown, row, place.name);
    const isSuggested = place.is_included && !decided;
    const isIn = (fields[`in ${place.name}`] ?? String(isSuggested)) === "true";
    const remark = decided && !isIn ? `Left out, since you ${decided} it.` : null;
    return {
      ...place,
      ...place.lever,
      typed: fields[`target ${place.name}`] ?? place.lever.target,
      isIn,
      remark: remark ?? (isIn === place.is_included ? place.remark : null),
    };
  });

  /** @type {(action: UseLever["action"], format?: UseLever["format"]) => UseLever} */
  const request = (action, format = "text") => ({
    action,
    format,
    finding: row.id,
    lever: at,
    operand: lever.operand,
    target: fields.target === undefined || fields.target === lever.target ? null : fields.target,
    scope: fields.scope === "free" ? "free" : "least",
    siblings: Object.fromEntries(
      siblings
        .filter((each) => !each.isIn || !each.is_included || each.typed !== each.target)
        .map((each) => [each.name, each.isIn ? each.typed : null]),
    ),
  });

  async function showPlaces() {
    const reply = await ask(name, request("plan_lever"));
    if (reply) dispatch({ type: "result", name: "plan_lever", key, result: reply.result });
  }

  /** @param {UseLever["format"]} format */
  async function take(format) {
    const reply = await ask(name, request("export_lever", format));
    if (!reply) return;
    const text = format === "text" && new TextDecoder().decode(reply.files[0]);
    // A page that is not served securely has no clipboard, so it gets the file.
    const isCopied =
      text &&
      (await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      ));
    if (!isCopied) download(reply);
    const done = isCopied ? "The rows are copied." : `Downloaded ${reply.result.name}.`;
    dispatch({ type: "say", form: name, said: `${done} ${reply.result.warning ?? ""}` });
  }

  const isOff = isSending || Boolean(state.shown.activity.job);
  const send = () =>
    isUnseen ? showPlaces() : lever.why_not || isOff ? null : ask(name, request("try_lever"));
  return (
    <Form class="dvr-lever" onSend={send}>
      <h4>Lever{lever.ask && "; its target is only a suggestion"}</h4>
      <p class="dvr-sentence">
        <b>{lever.action}</b> to{" "}
        <input
          aria-label="Target"
          size={7}
          value={fields.target ?? lever.target}
          onInput={(event) => type({ target: event.currentTarget.value })}
        />{" "}
        {lever.unit} <code>{lever.operand}</code>
      </p>
      {isUnseen && <p class="dvr-quiet">It can take other places with it, shown first.</p>}
      {siblings.length > 0 && !lever.why_not && (
        <p class="dvr-quiet">Check its other places, and press Try it.</p>
      )}
      {siblings.some((each) => !each.isIn) && (
        <p class="dvr-quiet">
          An unticked place may still move. To hold it, click it in the picture and lock it.
        </p>
      )}
      {siblings.map((each) => (
        <div class="dvr-sibling" key={each.name} title={`${each.operand}, which now reads ${each.now}`}>
          <label class="dvr-check">
            <input
              type="checkbox"
              checked={each.isIn}
              onChange={(event) => type({ [`in ${each.name}`]: String(event.currentTarget.checked) })}
            />
            {each.name}: {each.action.replace(" the ", " ").toLowerCase()} from {each.now} to
          </label>
          <input
            aria-label={`Target of ${each.name}`}
            value={each.typed}
            onInput={(event) => type({ [`target ${each.name}`]: event.currentTarget.value })}
          />
          {each.remark && <small>{each.remark}</small>}
        </div>
      ))}
      {plan?.[0].remark && <p class="dvr-error">{plan[0].remark}</p>}
      <div class="dvr-line">
        {(isUnseen || !lever.why_not) && (
          <Button type="submit" kind="main" isOff={isOff}>
            {!isUnseen ? "Try it" : lever.why_not ? "Show its places" : "Try it…"}
          </Button>
        )}
        <Button
          aria-expanded={Boolean(fields.exports) && !isUnseen}
          onPress={() => {
            type({ exports: fields.exports && !isUnseen ? "" : "open" });
            if (isUnseen) showPlaces();
          }}
        >
          For OpticStudio
        </Button>
      </div>
      {fields.exports && !isUnseen && (
        <div class="dvr-line">
          {EXPORTS.map(({ format, label }) => (
            <Button onPress={() => take(format)}>{label}</Button>
          ))}
        </div>
      )}
      {(plan || fields.exports) && <Reveal key={`${Boolean(plan)} ${fields.exports}`} />}
      <Outcome of={name} />
      {lever.operand.startsWith("ETGT") && (
        <p class="dvr-quiet">
          It reads each face at its own rim, so its numbers can differ from the table’s.
        </p>
      )}
      {lever.why_not && <p class="dvr-quiet">{lever.why_not}</p>}
      {row.advice && <p>{row.advice}</p>}
      <More
        title={
          row.levers.length > 1
            ? `${count(row.levers.length - 1, "other lever")}, and options`
            : "About this lever"
        }
      >
        <p class="dvr-quiet">
          {lever.text} {lever.ask}
        </p>
        {row.levers.length > 1 &&
          row.levers.map((each, index) => (
            <label class="dvr-check">
              <input
                type="radio"
                name="lever"
                checked={index === at}
                onChange={() => {
                  clear();
                  type({ lever: String(index), scope: fields.scope ?? "" });
                }}
              />
              <span>
                {each.action} <code>{each.operand}</code>
              </span>
            </label>
          ))}
        <label class="dvr-check">
          <input
            type="checkbox"
            checked={fields.scope === "free"}
            onChange={(event) => type({ scope: event.currentTarget.checked ? "free" : "" })}
          />
          Let a trial re-optimise the whole lens
        </label>
      </More>
    </Form>
  );
}
