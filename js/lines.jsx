/** The lines of the routing table. A hundred of them must not slow the picture or a judgment. */
/** @import {ComponentChildren} from "preact" */
/** @import {Answer, Row} from "./messages.js" */
import { Meter } from "./charts.jsx";
import { Letter } from "./controls.jsx";

/** @typedef {{row: Row, answer?: Answer, isChosen: boolean, isNear: boolean, hasDraft: boolean}} Looks */

// A text of this many letters always fits its column.
const SHORT = 18;

/** @param {{text: string, title?: string, children?: ComponentChildren}} props */
const Cell = ({ text, title, children }) => (
  <td class={text.length > SHORT ? "dvr-long" : ""} title={title}>
    {children ?? text}
  </td>
);

/** @param {Row} row */
const textsOf = ({ letter, where, seen, gauges, route, levers }) => [
  letter,
  where,
  seen,
  gauges[0]?.short ?? "no number",
  route,
  levers[0]?.action.replace(" the ", " ") ?? "none",
];

/** @param {Looks} props */
function Line({ row, answer, isChosen, isNear, hasDraft }) {
  const [[gauge], [lever], [letter, where, seen, measured, route, action]] = [
    row.gauges,
    row.levers,
    textsOf(row),
  ];
  const judgment = answer
    ? `${answer.decision}${hasDraft ? ", with a draft" : ""}: ${answer.reason}`
    : hasDraft
      ? "Open, with a draft"
      : "Open";
  const button = (
    <button type="button" tabIndex={-1} aria-current={isChosen || undefined} title={where}>
      {where}
    </button>
  );
  // Far from view, a line is one run of words, which a search or a screen reader still finds.
  if (!isNear) {
    return (
      <tr class="dvr-row dvr-far" data-id={row.id}>
        <td colSpan={7} class={answer ? "" : "dvr-open"}>
          {[...textsOf(row), judgment].join(" ")}
        </td>
      </tr>
    );
  }
  return (
    <tr class={`dvr-row${isChosen ? " dvr-chosen" : ""}`} data-id={row.id}>
      <td>
        <Letter letter={letter} tone={row.tone} answer={answer} />
      </td>
      <Cell text={where}>{button}</Cell>
      <Cell text={seen} />
      <Cell text={measured} title={gauge?.short}>
        {gauge && <Meter reading={gauge.reading} tone={row.tone} />}
        {measured}
      </Cell>
      <Cell text={route} title={`${row.status}. ${row.opinion}.`} />
      <Cell text={action} title={lever && `${lever.action} (${lever.operand})`} />
      <td class={`${answer ? "" : "dvr-open"}${answer || hasDraft ? " dvr-long" : ""}`} title={judgment}>
        {judgment}
      </td>
    </tr>
  );
}

/**
 * An unseen line of each column's longest text, so that no column changes its width as the table scrolls.
 *
 * @param {{rows: Row[]}} props
 */
export function Widths({ rows }) {
  const [letter, ...texts] = rows
    .map(textsOf)
    .reduce((longest, own) => own.map((text, at) => (text.length > longest[at].length ? text : longest[at])));
  return (
    <tr class="dvr-widths">
      <td>
        <span class="dvr-letter">{"W".repeat(letter.length)}</span>
      </td>
      {texts.map((text, at) => (
        <Cell text={text}>
          {at === 2 && <span class="dvr-meter" />}
          {text}
        </Cell>
      ))}
      <td />
    </tr>
  );
}

/**
 * Return a maker of lines that gives an unchanged one again, which Preact then passes over.
 *
 * @returns {(props: Looks) => ComponentChildren}
 */
export function lineMaker() {
  /** @type {WeakMap<Row, {looks: string, line: ComponentChildren}>} */
  const drawn = new WeakMap();
  return (props) => {
    const { row, answer, isChosen, isNear, hasDraft } = props;
    const looks = `${isChosen} ${isNear} ${hasDraft} ${answer?.decision} ${answer?.reason}`;
    if (drawn.get(row)?.looks !== looks) drawn.set(row, { looks, line: <Line key={row.id} {...props} /> });
    return drawn.get(row)?.line;
  };
}
