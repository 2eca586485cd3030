/** The design's history: every revision and each of its pictures, and comparing two. */
/** @import {CandidateView, Compared} from "../messages.js" */
import { Images } from "../charts.jsx";
import { Button, count, List, More, Numbers, Outcome, Pending, Sheet, Some } from "../controls.jsx";
import { Opener } from "../header.jsx";
import { useApp, useForm, useResult } from "../store.js";

const PAGE = 60;

/** @param {{candidate: CandidateView}} props */
function Choices({ candidate: { seq, revision } }) {
  const { state, dispatch, ask } = useApp();
  const { lens, record } = state.shown;
  return (
    <div class="dvr-line">
      {seq === lens.seq ? (
        <b>On show</b>
      ) : (
        <>
          <Button onPress={() => ask("revision", { action: "show", other: seq })}>Show</Button>
          <Button onPress={() => dispatch({ type: "open", panel: "compare", other: seq })}>Compare</Button>
        </>
      )}
      {revision !== record.head_revision && (
        <Button onPress={() => ask("revision", { action: "go_back", other: seq })}>Work on from this</Button>
      )}
    </div>
  );
}

/** @param {{pictures: CandidateView[]}} props */
function Revision({ pictures }) {
  const { lens, record } = useApp().state.shown;
  const [{ revision }, first] = [pictures[0], pictures[pictures.length - 1]];
  const chosen =
    [lens.seq, record.head_seq].flatMap((seq) => pictures.filter((each) => each.seq === seq))[0] ??
    pictures.find((each) => each.config === lens.config) ??
    pictures[0];
  const nOpen = pictures.reduce((sum, each) => sum + each.n_open, 0);
  const marks = [
    revision === record.head_revision && "in work",
    pictures.some((each) => each.is_promoted) && "promoted",
    nOpen && `${nOpen} open`,
  ];
  return (
    <div class="dvr-test" role="group" aria-label={`Revision ${revision}`}>
      <p>
        <b>Revision {revision}</b> {marks.filter(Boolean).join(", ")}
      </p>
      <p class="dvr-quiet">
        {first.descent}. {first.when}.
      </p>
      <Choices candidate={chosen} />
      {pictures.length > 1 && (
        <More title={`Its ${count(pictures.length, "picture")}`}>
          {pictures.map((each) => (
            <div key={each.seq} role="group" aria-label={each.about}>
              <p>{each.about}</p>
              <Choices candidate={each} />
            </div>
          ))}
        </More>
      )}
    </div>
  );
}

export function RevisionsPanel() {
  const { fields, type } = useForm("history");
  const most = Number(fields.most ?? PAGE);
  const found = useResult({ action: "history", most }, "");
  const revisions = [...Map.groupBy(found?.candidates ?? [], (each) => each.revision)].sort(
    ([a], [b]) => b - a,
  );
  return (
    <Sheet title="Revisions">
      {found ? <Outcome of="revision" /> : <Pending of="history" />}
      {revisions.map(([revision, pictures]) => (
        <Revision key={revision} pictures={pictures} />
      ))}
      {found?.has_more && <Button onPress={() => type({ most: String(3 * most) })}>Earlier ones</Button>}
    </Sheet>
  );
}

/** @param {{found: Compared}} props */
function Differences({ found }) {
  const { lens } = useApp().state.shown;
  const within = lens.configs.length > 1 ? ` in config. ${lens.config}` : "";
  const [before, after] = [found.before.toLowerCase(), found.after.toLowerCase()];
  const dashed = found.other === found.before ? "before" : "after";
  return (
    <>
      {found.losses.length > 0 && <h4 class="dvr-warn">▲ Where the image is worse in {after}</h4>}
      <Some items={found.losses} />
      <List class="dvr-warn" items={found.cautions} />
      {found.imagery && (
        <More title="Spots and MTF">
          <Images imagery={found.imagery} {...{ within, before, after, dashed }} />
        </More>
      )}
      <Numbers heads={["What changed", found.before, found.after]} rows={found.changes} />
      <p class="dvr-quiet">The picture lays the two together at their first face.</p>
    </>
  );
}

export function ComparePanel() {
  const { state } = useApp();
  const found = useResult(
    { action: "compare", other: state.other ?? 0 },
    `${state.shown.lens.seq} ${state.other}`,
  );
  return (
    <Sheet
      title={found ? `${found.before} against ${found.after.toLowerCase()}` : "Compare"}
      foot={<Opener panel="revisions">Back to the revisions</Opener>}
    >
      {!found ? (
        <Pending of="compare" />
      ) : found.changes.length ? (
        <Differences found={found} />
      ) : (
        <p>They hold the same lens, under the same limits.</p>
      )}
    </Sheet>
  );
}
