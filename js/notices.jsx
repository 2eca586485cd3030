/** What is so just now and needs saying. Each line follows from the state, so none outlives its cause. */
/** @import {ComponentChildren} from "preact" */
/** @import {Request} from "./state.js" */
import { Button, count, Outcome, Refused } from "./controls.jsx";
import { rowOf } from "./state.js";
import { download, useApp } from "./store.js";

/** @param {{kind?: string, children: ComponentChildren}} props */
const Notice = ({ kind = "", children }) => (
  <div class={`dvr-notice ${kind}`} role={kind === "dvr-grave" ? "alert" : "status"}>
    {children}
  </div>
);

export function Notices() {
  const { state, dispatch, ask } = useApp();
  const { lens, record, activity, trial, answers } = state.shown;
  if (state.kernel === "dead") {
    return (
      <Notice kind="dvr-grave">
        <span>
          The kernel has stopped, so this review is dead. What you recorded is safe, and so are drafts.
          {trial && " The trial was not kept; try its lever again."}
        </span>
        <button type="button" class="dvr-button dvr-main dvr-resume">
          Resume
        </button>
      </Notice>
    );
  }

  /** @type {(label: string, request: Request) => ComponentChildren} */
  const offer = (label, request) => (
    <Button
      isOff={state.sending.notice}
      onPress={() => ask("notice", request).then((reply) => reply?.files.length && download(reply))}
    >
      {label}
    </Button>
  );
  const isAtHead = lens.revision === record.head_revision;
  const repeatable = record.repeatable.filter((id) => !answers[id]);
  const letters = [...new Set(repeatable.map((id) => rowOf(state.shown, id)?.letter))];
  return (
    <div class="dvr-notices">
      {state.kernel === "slow" && (
        <Notice>
          Waiting for the kernel, which is working on this or running a cell. Nothing is recorded until it
          answers.
        </Notice>
      )}
      {activity.unreadable && (
        <Notice kind="dvr-grave">What is shown may be out of date. {activity.unreadable}</Notice>
      )}
      {activity.job && (
        <Notice>
          <progress aria-label="Working" />
          <span>{activity.job}</span>
          <Button onPress={() => ask("cancel", { action: "cancel" })}>Cancel</Button>
        </Notice>
      )}
      {activity.failure && (
        <Notice>
          <Refused refusal={activity.failure} />
          {offer("Dismiss", { action: "dismiss" })}
        </Notice>
      )}
      <Outcome of="notice" />
      {trial && state.panel !== "trial" && (
        <Notice>
          <span>A trial is waiting to be kept or discarded: {trial.title}.</span>
          <Button onPress={() => dispatch({ type: "open", panel: "trial" })}>Show the trial</Button>
        </Notice>
      )}
      {!isAtHead && (
        <Notice>
          <span>
            The design is now at revision {record.head_revision}. Levers, limits and locks act on that one.
          </span>
          {offer(`Show revision ${record.head_revision}`, { action: "show", other: record.head_seq })}
        </Notice>
      )}
      {activity.changed_file ? (
        <Notice>
          <span>
            {activity.changed_file} has changed on disk.
            {activity.changed_from !== null &&
              ` It held revision ${activity.changed_from}, and seems to lack the changes of revision ${record.head_revision}.`}
          </span>
          {offer("Save it as the next revision", { action: "save_changed_file" })}
        </Notice>
      ) : (
        activity.behind_file &&
        isAtHead && (
          <Notice>
            <span>
              Your file {activity.behind_file} holds revision {activity.behind_at}, not this one.
            </span>
            {offer(`Download revision ${lens.revision} as .zmx`, { action: "download", suffix: ".zmx" })}
          </Notice>
        )
      )}
      {repeatable.length > 0 && (
        <Notice>
          <span>You have decided {letters.join(", ")} before, and nothing there has got worse.</span>
          {offer(`Repeat ${count(letters.length, "decision")}`, {
            action: "repeat_decisions",
            ids: repeatable,
          })}
        </Notice>
      )}
      {record.cautions.map((caution) => (
        <Notice>{caution}</Notice>
      ))}
    </div>
  );
}
