/** A trial: what it costs first, then what it changes, and the three things that can become of it. */
/** @import {Loss, SettleTrial, TrialView} from "../messages.js" */
import { Images } from "../charts.jsx";
import { Button, count, List, More, Numbers, Outcome, Sheet, Some } from "../controls.jsx";
import { Opener } from "../header.jsx";
import { useApp } from "../store.js";

const [MOST_CHANGES, MOST_LOSSES, MOST_PLACES] = [3, 4, 2];

/** @param {Loss} loss */
function verdict({ row }) {
  if (row.is_cost) return <b class="dvr-bad">▲ cost</b>;
  return <span class="dvr-quiet">{row.loss > 1 ? "by target" : "allowed"}</span>;
}

/** @param {{lead: string, losses: string[]}} props */
const Caution = ({ lead, losses: [first, ...rest] }) =>
  first && (
    <>
      <p class="dvr-warn">
        ▲ {lead}: {first}.
      </p>
      {rest.length > 0 && (
        <More title={`${rest.length} more like it`}>
          <List items={rest} />
        </More>
      )}
    </>
  );

/** @param {TrialView} trial */
const hasLosses = ({ finer, gathered, spent }) => [finer, gathered, spent].some((each) => each.length);

/** @param {{trial: TrialView}} props */
function Headline({ trial }) {
  const [done, undone] = trial.is_of_a_limit ? ["Mended", "Not mended"] : ["Lever met", "Lever not met"];
  if (!trial.is_met) return <b class="dvr-bad">✕ {undone}</b>;
  if (trial.costs.length)
    return (
      <b class="dvr-bad">
        ▲ {done}, with {count(trial.costs.length, "cost")}
      </b>
    );
  if (trial.is_redesign) return <b class="dvr-warn">▲ {done}, by a redesign</b>;
  if (hasLosses(trial)) return <b class="dvr-warn">▲ {done}, but see below</b>;
  return <b class="dvr-good">✓ {done}</b>;
}

export function TrialPanel() {
  const { state, ask } = useApp();
  const { trial, lens } = state.shown;
  if (!trial) return null;
  const isClean = trial.is_met && !trial.costs.length;
  const within = lens.configs.length > 1 ? ` in config. ${trial.config}` : "";
  const declined = state.shown.rows.filter((row) => row.ids.some((id) => trial.ids.includes(id)));
  const faults = trial.is_met ? trial.costs : [...trial.costs, ...trial.not_met];
  const rest = trial.places.slice(MOST_PLACES);
  const isRestMet = rest.every((place) => place[3].startsWith("✓"));
  /** @param {Loss} loss */
  const label = (loss) => loss.label + (lens.configs.length > 1 ? `, config. ${loss.row.config}` : "");
  /** @type {(action: SettleTrial["action"], words: string, kind?: string) => import("preact").JSX.Element} */
  const settle = (action, words, kind) => (
    <Button
      kind={kind}
      isOff={state.sending.trial}
      onPress={() => ask("trial", { action, number: trial.number })}
    >
      {words}
    </Button>
  );
  const foot = (
    <>
      <Outcome of="trial" />
      {declined.length > 1 && (
        <p class="dvr-quiet">This trial is of {declined.map((row) => row.letter).join(", ")} together.</p>
      )}
      <div class="dvr-line dvr-end">
        {settle("discard", "Discard")}
        {settle("decline_trial", declined.length > 1 ? `Decline all ${declined.length}` : "Decline finding")}
        {(trial.is_met || trial.all_changes.length > 0) &&
          settle("keep", isClean ? "Keep" : "Keep anyway", isClean ? "main" : undefined)}
      </div>
    </>
  );
  return (
    <Sheet title={`Trial: ${trial.title.toLowerCase()}`} foot={foot}>
      {trial.revision !== lens.revision && (
        <p class="dvr-warn">
          This is about revision {trial.revision}, and has its surface numbers. It is checked again if you
          keep it.
        </p>
      )}
      <p class="dvr-headline">
        <Headline trial={trial} />
      </p>
      <Some class="dvr-costs" items={faults} />
      <Caution lead="Worse, but within your target" losses={trial.spent} />
      <Caution lead="In finer detail" losses={trial.finer} />
      <Caution lead="With the repairs kept before it" losses={trial.gathered} />
      {trial.cautions.map((each) => (
        <p class="dvr-warn">▲ {each}</p>
      ))}
      {trial.reached.length > 0 && (
        <p>It also moves the lens to meet your target: {trial.reached.join("; ")}.</p>
      )}
      <p>
        <b>{trial.remade}</b>
      </p>
      {trial.changes.length > 0 && (
        <Numbers
          heads={[
            `${trial.changes.length > MOST_CHANGES ? `${MOST_CHANGES} of ${trial.changes.length}` : "What"} changes${within}, mm`,
            "Now",
            "Trial",
          ]}
          rows={trial.changes.slice(0, MOST_CHANGES)}
        />
      )}
      <More title={`All changes (${trial.all_changes.length})`}>
        <p class="dvr-quiet">{trial.moved}</p>
        <Numbers heads={["", "Now", "Trial"]} rows={trial.all_changes} />
      </More>
      <Numbers
        heads={["Worst first", "Now", "Trial", ""]}
        rows={[
          ...trial.places.slice(0, MOST_PLACES),
          ...(rest.length
            ? [[count(rest.length, "more lever"), "", "", isRestMet ? "✓ met" : "✕ not all met"]]
            : []),
          ...trial.losses
            .slice(0, MOST_LOSSES)
            .map((loss) => [label(loss), loss.cells[0], loss.cells[2], verdict(loss)]),
        ]}
      />
      <More title="Every field and configuration">
        <Numbers heads={["", "Now", "Trial", ""]} rows={trial.places} />
        {[...Map.groupBy(trial.losses, (loss) => loss.row.config)]
          .sort(([a], [b]) => a - b)
          .map(([config, own]) => {
            const table = (
              <Numbers
                heads={["", "Now", "No lever", "Trial", ""]}
                rows={own.map((loss) => [loss.label, ...loss.cells, verdict(loss)])}
              />
            );
            const nCosts = own.filter((loss) => loss.row.is_cost).length;
            return lens.configs.length > 1 ? (
              <More title={`Configuration ${config}${nCosts ? `, with ${count(nCosts, "cost")}` : ""}`}>
                {table}
              </More>
            ) : (
              table
            );
          })}
      </More>
      {trial.is_met && trial.not_met.length > 0 && (
        <More title={`Still not met elsewhere (${trial.not_met.length})`}>
          <List items={trial.not_met} />
        </More>
      )}
      <Images imagery={trial.imagery} within={within} before="now" after="the trial" />
      <p>
        <Opener panel="locks" kind="link">
          What may change ({count(trial.n_locks, "lock")})
        </Opener>
      </p>
    </Sheet>
  );
}
