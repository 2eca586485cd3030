/** The chosen finding: what was seen, its number, its lever, and the judgment. Detail is one click down. */
/** @import {Gauge, Row} from "../messages.js" */
import { Bars, Meter, Spread } from "../charts.jsx";
import { Button, Letter, List, More, Sheet } from "../controls.jsx";
import { rowOf } from "../state.js";
import { useApp } from "../store.js";
import { Judgment } from "./judgment.jsx";
import { Levers } from "./levers.jsx";

/** @param {{gauge: Gauge}} props */
function Test({ gauge }) {
  const { title, expected, supports, text } = gauge.reading;
  return (
    <div class="dvr-test">
      <p>
        <Meter reading={gauge.reading} tone={supports ? "bad" : "quiet"} />
        <b>{gauge.value}</b> {supports ? "▲ " : ""}
        {title}
      </p>
      <p class="dvr-quiet">{text || `Expected: ${expected}.`}</p>
      {gauge.spread.length > 0 && <Spread gauge={gauge} />}
    </div>
  );
}

/** @param {{row: Row}} props */
function Headline({ row }) {
  const [first] = row.gauges;
  return (
    first && (
      <p class="dvr-headline">
        <b class={`dvr-${row.tone}`}>{first.value}</b> {first.caption}
      </p>
    )
  );
}

/** @param {{row: Row}} props */
function Measured({ row }) {
  const { state, ask } = useApp();
  const [first] = row.gauges;
  // The atlas is shown for the headline's own number where it can be.
  const known = row.gauges.filter((gauge) => gauge.spread.length);
  const inAtlas = known.find((gauge) => gauge.reading.value === first.reading.value) ?? known[0];
  const isElsewhere = row.config !== null && row.config !== state.shown.lens.config;
  const config = row.config ?? 0;
  return (
    <>
      <Headline row={row} />
      {row.since && <p>{row.since}</p>}
      <p class="dvr-verdict" title={row.meaning}>
        <b>{row.status}.</b> {row.verdict}
      </p>
      {isElsewhere && (
        <p>
          That is in configuration {config}.{" "}
          <Button kind="link" onPress={() => ask("notice", { action: "show_config", config })}>
            Show it
          </Button>
        </p>
      )}
      {row.travel.length > 0 ? (
        <>
          <h4>
            Across the configurations{row.floor !== null && ", where it is least; the tick is the floor"}
          </h4>
          <Bars bars={row.travel} limit={row.floor} />
        </>
      ) : (
        inAtlas && (
          <>
            <h4>{inAtlas.among}</h4>
            <Spread gauge={inAtlas} />
          </>
        )
      )}
    </>
  );
}

/** @param {{row: Row}} props */
function Detail({ row }) {
  return (
    <>
      <More title="All measurements">
        <p>
          {row.summary} {row.opinion}.
        </p>
        {row.gauges.map((gauge) => (
          <Test gauge={gauge} />
        ))}
        {row.sensitivity.length > 0 && (
          <>
            <h4>What each error of making adds to the spot</h4>
            <Bars bars={row.sensitivity} />
          </>
        )}
        <List class="dvr-quiet" items={row.lines} />
      </More>
      {row.precedents.length > 0 && (
        <More title={`Earlier decisions (${row.precedents.length})`}>
          {row.precedents.map((each) => (
            <div class="dvr-test">
              <p>
                <b>{each.decision}</b> on revision {each.revision} ({each.seen.toLowerCase()}): {each.reason}
              </p>
              <p class="dvr-quiet">
                {each.by}. {each.caution}{" "}
                {each.then === each.now ? "Its numbers are as they were." : `Then: ${each.then}`}
              </p>
            </div>
          ))}
        </More>
      )}
    </>
  );
}

export function FindingPanel() {
  const { state } = useApp();
  const row = rowOf(state.shown, state.finding);
  if (!row) return null;
  const title = (
    <>
      <Letter letter={row.letter} tone={row.tone} answer={state.shown.answers[row.id]} /> {row.where}:{" "}
      {row.seen.toLowerCase()}
    </>
  );
  const last = row.precedents.find((each) => each.is_alike);
  if (state.isSkimming) {
    return (
      <Sheet title={title} isHome>
        <Headline row={row} />
      </Sheet>
    );
  }
  return (
    <Sheet key={row.id} title={title} isHome foot={<Judgment row={row} />}>
      <p class="dvr-quiet dvr-note">
        {row.by}: “{row.note}”{row.has_unchecked_number && <i> No tool measured the number in this note.</i>}
      </p>
      <Measured row={row} />
      {last && !state.shown.answers[row.id] && (
        <p class="dvr-quiet dvr-note">
          Before, on revision {last.revision}: <b>{last.decision.toLowerCase()}</b>. {last.caution}
        </p>
      )}
      <Levers row={row} />
      <Detail row={row} />
    </Sheet>
  );
}
