/** Starting a review: the shop if none is chosen, the intent, and buttons that say where a picture goes. */
/** @import {SetReviewer} from "../messages.js" */
import { Button, Form, More, Outcome, Sheet } from "../controls.jsx";
import { useApp, useForm } from "../store.js";
import { ShopChoice } from "./terms.jsx";

/** @type {Record<SetReviewer["kind"], {label: string, fields: Record<string, string>}>} */
const REVIEWERS = {
  claude: {
    label: "Claude, or a server like it",
    fields: { model: "Model", base_url: "Address of another server" },
  },
  command: { label: "A program of yours", fields: { command: "Program and its arguments" } },
  replay: { label: "A recorded review", fields: {} },
  screen: { label: "The geometry screen alone", fields: {} },
};

function Reviewer() {
  const { fields, type, submit, isEdited } = useForm("reviewer");
  const kind = /** @type {SetReviewer["kind"]} */ (fields.kind ?? "claude");
  const { model = "", base_url = "", command = "" } = fields;
  return (
    <Form class="dvr-stack" onSend={() => submit({ action: "set_reviewer", kind, model, base_url, command })}>
      <select
        aria-label="Reviewer"
        value={kind}
        onChange={(event) => type({ kind: event.currentTarget.value })}
      >
        {Object.entries(REVIEWERS).map(([value, { label }]) => (
          <option value={value}>{label}</option>
        ))}
      </select>
      {Object.entries(REVIEWERS[kind].fields).map(([name, label]) => (
        <input
          key={name}
          aria-label={label}
          placeholder={kind === "claude" ? `${label}; optional` : label}
          value={fields[name] ?? ""}
          onInput={(event) => type({ [name]: event.currentTarget.value })}
        />
      ))}
      <Outcome of="reviewer" />
      <div class="dvr-line">
        <Button type="submit">Use this reviewer</Button>
        {isEdited && <span class="dvr-warn">Not applied yet</span>}
      </div>
    </Form>
  );
}

export function ReviewPanel() {
  const { state } = useApp();
  const { record, activity, lens } = state.shown;
  const form = useForm("intent");
  const intent = form.fields.intent ?? record.intent;
  const { review } = record;
  const asksForShop = record.asks_for_shop && !activity.buttons.some((button) => button.is_replay);
  const foot = (
    <div class="dvr-stack">
      <Form class="dvr-stack" onSend={() => form.submit({ action: "set_intent", intent })}>
        <label class="dvr-stack">
          <span>
            What should this lens be?{" "}
            {intent !== record.intent && <span class="dvr-warn">Not saved yet</span>}
          </span>
          <input
            aria-label="Intent"
            placeholder="One line, such as 50 mm f/2 double Gauss"
            value={intent}
            onInput={(event) => form.type({ intent: event.currentTarget.value })}
          />
        </label>
      </Form>
      <Outcome of="intent" />
      {("set_limits" in state.forms || "set_targets" in state.forms) && (
        <p class="dvr-warn">
          ▲ Limits or targets that you typed are not applied yet, so a review ignores them.
        </p>
      )}
      {activity.buttons.map(({ label }, at) => (
        <Button
          key={label}
          kind={at || asksForShop ? undefined : "main"}
          isOff={form.isSending || Boolean(activity.job)}
          onPress={() => form.submit({ action: "review", button: label, intent })}
        >
          {label}
        </Button>
      ))}
    </div>
  );
  return (
    <Sheet title={asksForShop ? "First, who will make it?" : "Review"} foot={foot} isHome={!state.finding}>
      {asksForShop && <ShopChoice />}
      {review ? (
        <>
          <p>
            {record.unraised.length > 0 && !review.has_findings ? (
              <>
                <b>Review it again.</b> The last review raised nothing, but a floor is now broken.
              </>
            ) : (
              <>
                <b>{review.title}.</b> {review.reason}
              </>
            )}
          </p>
          <p class="dvr-quiet">{review.by}</p>
          {review.rate && (
            <More title="How much does it miss?">
              <p class="dvr-quiet">{review.rate}</p>
            </More>
          )}
        </>
      ) : (
        !asksForShop && (
          <p>
            Revision {lens.revision} has not been reviewed. The geometry screen holds it against its floors,
            published lenses and your intent, and sends nothing anywhere.
          </p>
        )
      )}
      {record.unraised.length > 0 && !asksForShop && (
        <p>
          Marked <b>!</b> on the picture: {record.unraised.map((place) => place.join("-")).join(", ")}.{" "}
          {record.unraised.length > 1 ? "They are" : "It is"} under a floor, and no finding says so yet.
        </p>
      )}
      <More title="Choose a vision reviewer">
        <Reviewer />
      </More>
    </Sheet>
  );
}
