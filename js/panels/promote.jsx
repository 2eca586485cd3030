/** Promoting the revision on show, and what stands in the way. The kernel's gate decides. */
/** @import {Leaves} from "../messages.js" */
import { Button, count, Form, Letter, List, Outcome, Pending, Sheet, Some } from "../controls.jsx";
import { openRows } from "../state.js";
import { useApp, useForm, useResult } from "../store.js";
import { Downloads } from "./more.jsx";

/** @param {{left?: Leaves}} props */
function Foreseen({ left }) {
  const { rows, answers } = useApp().state.shown;
  const nLapsed = rows.filter((row) => answers[row.id]?.has_lapsed).length;
  return (
    <>
      <p>
        {nLapsed ? (
          <b class="dvr-warn">
            ▲ {count(nLapsed, "answer")} no longer {nLapsed > 1 ? "hold" : "holds"}.
          </b>
        ) : (
          "Every finding has been answered."
        )}{" "}
        Promoting marks this revision as the design’s best, and copies its lens file and its picture to the
        top of the workspace.
      </p>
      {!left && <Pending of="leaves" />}
      {left && left.under.length > 0 && (
        <>
          <h4 class="dvr-warn">▲ Under a floor, so promoting needs your reason</h4>
          <List items={left.under} />
        </>
      )}
      <Lost left={left} />
      {left && left.lines.length > 0 && (
        <>
          <h4>What it would leave</h4>
          <List items={left.lines} />
        </>
      )}
    </>
  );
}

/** @param {{left?: Leaves}} props */
const Lost = ({ left }) =>
  left?.losses[0] && (
    <>
      <h4 class="dvr-warn">▲ Worse now than revision {left.lost_since} was</h4>
      <Some items={left.losses} />
    </>
  );

export function PromotePanel() {
  const { state, dispatch } = useApp();
  const { lens, record } = state.shown;
  const form = useForm("promote");
  const [open, { promotion }] = [openRows(state.shown), record];
  const token = state.outcome?.form === "promote" ? state.outcome.refusal?.token : null;
  const left = useResult({ action: "leaves" });
  const isPromoted = promotion?.revision === lens.revision;
  const isForcing =
    (Boolean(left?.under.length) && !isPromoted) ||
    token === "refuse_clearance_violation" ||
    token === "reason_required";
  const foot = !open.length && (
    <Form
      class="dvr-judgment"
      onSend={() => form.submit({ action: "promote", reason: isForcing ? (form.fields.reason ?? "") : null })}
    >
      {isForcing && (
        <textarea
          aria-label="Reason for promoting it all the same"
          rows={2}
          placeholder="Why promote it all the same?"
          value={form.fields.reason ?? ""}
          onInput={(event) => form.type({ reason: event.currentTarget.value })}
        />
      )}
      <div class="dvr-line dvr-end">
        <Button
          type="submit"
          kind={isForcing || isPromoted || !left ? undefined : "main"}
          isOff={form.isSending || (!left && state.sending.leaves)}
        >
          {isForcing
            ? "Promote it past its floors"
            : `Promote revision ${lens.revision}${isPromoted ? " again" : ""}`}
        </Button>
      </div>
    </Form>
  );
  return (
    <Sheet title={isPromoted ? `✓ Revision ${lens.revision} is promoted` : "Promote"} foot={foot}>
      <Outcome of="promote" />
      {open.length > 0 && <p>First, {count(open.length, "finding")} must have an answer:</p>}
      {open.map((row) => (
        <p>
          <Letter letter={row.letter} tone={row.tone} />{" "}
          <Button kind="link" onPress={() => dispatch({ type: "choose", finding: row.id })}>
            {row.where}: {row.seen.toLowerCase()}
          </Button>
        </p>
      ))}
      {!open.length && !isPromoted && <Foreseen left={left} />}
      {(open.length > 0 || isPromoted) && <Lost left={left} />}
      {promotion && (
        <>
          <h4>{isPromoted ? "Its copy" : `Revision ${promotion.revision} is the one promoted so far`}</h4>
          <p>
            <code>{promotion.path}</code>
          </p>
          {promotion.lines.length > 0 && <h4>What it leaves</h4>}
          <List items={promotion.lines} />
          {isPromoted && <Downloads />}
        </>
      )}
    </Sheet>
  );
}
