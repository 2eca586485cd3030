/** What is drawn over the saved picture: stamps, the chosen place, pins, and another lens's outline. */
/** @import {ComponentChildren} from "preact" */
/** @import {PanelView, Row, Shown} from "../messages.js" */
/** @import {State} from "../state.js" */
/** @import {Box, Point, Projection} from "./camera.js" */
/** @import {Label} from "./stamps.js" */
import { useMemo } from "preact/hooks";
import { Letter } from "../controls.jsx";
import { rowOf } from "../state.js";
import { useApp } from "../store.js";
import { setPins } from "./pins.js";
import { anchorOf, between, facesOf } from "./regions.js";
import { setStamps, stampsInView } from "./stamps.js";

// Past this many, only the chosen finding gets a pin besides.
const MOST_PINS = 20;

/** @type {(points: Point[], view: Projection) => string} */
export const pathOf = (points, view) =>
  points
    .map((point, at) => `${at ? "L" : "M"}${view.toFrame(point).map((each) => each.toFixed(1))}`)
    .join("");

/**
 * Return the surfaces that the panel beside the picture is about, and how far from the axis.
 *
 * @param {State} state
 * @returns {{surfaces: number[], height: number}}
 */
export function focusOf({ shown, panel, finding, place }) {
  const row = ["finding", "trial"].includes(panel) ? rowOf(shown, finding) : undefined;
  const own = panel === "place" ? shown.lens.places.find((each) => each.name === place) : undefined;
  return { surfaces: (row ?? own)?.surfaces ?? [], height: row?.height ?? 0.5 };
}

/**
 * Return the outlines to lay over the lens, and what they are.
 *
 * @param {State} state
 */
export function ghostOf({ shown: { trial, lens }, panel, results, other }) {
  if (panel === "trial" && trial?.revision === lens.revision && trial.config === lens.config) {
    return { name: "the trial", outlines: trial.outlines };
  }
  const compared = panel === "compare" ? results.compare?.result : undefined;
  return compared?.other_seq === other && compared.seq === lens.seq
    ? { name: compared.other, outlines: compared.outlines }
    : null;
}

/**
 * Findings on one place share a pin. A place that is under a floor gets one even if nobody has raised it,
 * and that one stands in for any letters there, which might pass for an answer to it.
 *
 * @param {Shown} shown
 * @param {PanelView} panel
 */
function pinsOf({ rows, record, lens, answers }, panel) {
  const shared = [...Map.groupBy(rows, (row) => String(row.surfaces)).values()];
  // A lapsed answer is drawn as none, so its letter can stay.
  const lapsed = rows.filter((row) => answers[row.id]?.has_lapsed).map((row) => String(row.surfaces));
  const bare = record.unraised.map(String).filter((each) => !lapsed.includes(each));
  const unraised = lens.places.filter((place) => bare.includes(String(place.surfaces)));
  const isAlone = (/** @type {Row[]} */ [row]) => !bare.includes(String(row.surfaces));
  return [
    ...shared.filter(isAlone).map((own) => ({
      rows: own,
      place: null,
      anchor: anchorOf(panel, own[0].surfaces, own[0].height),
    })),
    ...unraised.map((place) => ({ rows: [], place, anchor: anchorOf(panel, place.surfaces, place.height) })),
  ].flatMap(({ anchor, ...pin }) => (anchor ? [{ ...pin, anchor }] : []));
}

/** @param {{panel: PanelView, view: Projection, surfaces: number[]}} props */
function Stamps({ panel, view, surfaces }) {
  const { frame } = view;
  const every = useMemo(() => stampsInView(panel, view), [panel, view]);
  const usual = useMemo(() => setStamps(every, frame, []), [every]);
  const isSet = surfaces.every((surface) => usual.some((label) => label.surface === surface));
  const labels = isSet ? usual : setStamps(every, frame, surfaces);
  const drawn = useMemo(
    () => ({ leaders: leaders(labels, frame), texts: labels.map((label) => stamp(label, frame, false)) }),
    [labels],
  );
  const own = labels.filter((label) => surfaces.includes(label.surface));
  return (
    <>
      <path class="dvr-leaders" d={drawn.leaders} />
      <path class="dvr-leaders dvr-own" d={leaders(own, frame)} />
      {labels.map((label, at) => (own.includes(label) ? stamp(label, frame, true) : drawn.texts[at]))}
    </>
  );
}

/** @type {(labels: Label[], frame: Box) => string} */
const leaders = (labels, frame) =>
  labels
    .map(({ rim, x, isAbove }) => {
      const [edge, out] = isAbove ? [frame.top, -1] : [frame.bottom, 1];
      return `M${rim}V${edge - out * 2}L${x} ${edge + out * 6}`;
    })
    .join("");

/** @type {(label: Label, frame: Box, isOwn: boolean) => ComponentChildren} */
const stamp = ({ surface, label, x, isAbove }, frame, isOwn) => (
  <text
    key={surface}
    class={`dvr-stamp${isOwn ? " dvr-own" : ""}`}
    data-surface={surface}
    x={x}
    y={isAbove ? frame.top - 8 : frame.bottom + 17}
  >
    {label}
  </text>
);

/** @param {{panel: PanelView, view: Projection}} props */
export function Marks({ panel, view }) {
  const { state, dispatch } = useApp();
  const { shown, finding } = state;
  const { surfaces } = focusOf(state);
  const { frame } = view;
  const every = useMemo(
    () => pinsOf(shown, panel).map((pin) => ({ ...pin, anchor: view.toFrame(pin.anchor) })),
    [shown.rows, String(shown.record.unraised), panel, view],
  );
  const usual = useMemo(() => setPins(every.slice(0, MOST_PINS), frame), [every]);
  const extra = every.slice(MOST_PINS).filter(({ rows }) => rows.some((row) => row.id === finding));
  const pins = setPins(extra, frame, usual);
  const faces = facesOf(panel, surfaces);
  const ghost = ghostOf(state)?.outlines.map((outline) =>
    pathOf(
      outline.map(([z, height]) => [
        panel.origin[0] + z * panel.px_per_mm,
        panel.origin[1] - height * panel.px_per_mm,
      ]),
      view,
    ),
  );
  const size = { width: frame.right - frame.left, height: frame.bottom - frame.top };
  return (
    <>
      <svg class="dvr-marks" aria-hidden="true">
        <svg
          x={frame.left}
          y={frame.top}
          {...size}
          viewBox={`${frame.left} ${frame.top} ${size.width} ${size.height}`}
        >
          {faces.length === 2 && <path class="dvr-space" d={pathOf(between(faces), view)} />}
          <path
            class="dvr-faces"
            data-surfaces={surfaces.join(" ")}
            d={faces.map((face) => pathOf(face, view)).join("")}
          />
          {ghost && <path class="dvr-ghost" d={ghost.join("")} />}
        </svg>
        <Stamps panel={panel} view={view} surfaces={surfaces} />
        <path class="dvr-needles" d={pins.map(({ at, anchor }) => `M${at}L${anchor}`).join("")} />
        <path class="dvr-points" d={pins.map(({ anchor }) => `M${anchor}h0`).join("")} />
      </svg>
      {pins.map(({ rows, place, at }) => {
        const chosen = rows.findIndex((row) => row.id === finding);
        const wanting = rows.find((each) => shown.answers[each.id]?.has_lapsed ?? true);
        const row = rows[chosen] ?? wanting ?? rows[0];
        const isChosen = chosen >= 0 && state.panel === "finding";
        const name = place
          ? `${place.name} is under its floor, and has no open finding`
          : rows.map((each) => `${each.letter}: ${each.seen}`).join("; ");
        return (
          <button
            key={place?.name ?? rows[0].id}
            type="button"
            class={`dvr-pin${isChosen ? " dvr-own" : ""}${rows.length > 1 ? " dvr-several" : ""}`}
            tabIndex={-1}
            aria-label={name}
            title={name}
            style={{ transform: `translate(${at[0].toFixed(1)}px, ${at[1].toFixed(1)}px)` }}
            onClick={() =>
              dispatch(
                place
                  ? { type: "point", place: place.name }
                  : { type: "choose", finding: (isChosen ? rows[(chosen + 1) % rows.length] : row).id },
              )
            }
          >
            {place ? (
              <Letter letter="!" tone="unraised" />
            ) : (
              <Letter letter={row.letter} tone={row.tone} answer={shown.answers[(wanting ?? row).id]} />
            )}
          </button>
        );
      })}
    </>
  );
}
