/** Pictures for numbers. Each is drawn at its true size, so that its lettering stays readable. */
/** @import {Bar, Curve, Gauge, Imagery, Reading} from "./messages.js" */

const WIDTH = 272;
const BINS = 30;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} value */
const brief = (value) => String(Number(value.toPrecision(2))).replace("-", "−");

/**
 * A bar for the value, with its limit as the tick in the middle.
 *
 * @param {{reading: Reading, tone: string}} props
 */
export function Meter({ reading: { value, low, high }, tone }) {
  const limit = low !== null && high !== null ? (low + high) / 2 : (low ?? high);
  if (limit === null) return <span class="dvr-meter dvr-blank" />;
  const share =
    limit > 0 ? value / (2 * limit) : 0.5 + (value - limit) / (2 * Math.max(Math.abs(value), 0.25));
  return (
    <span class="dvr-meter" aria-hidden="true">
      <span class={`dvr-${tone}`} style={{ width: `${100 * clamp(share, 0.04, 1)}%` }} />
    </span>
  );
}

/**
 * Where a value lies among those of the atlas.
 *
 * @param {{gauge: Gauge}} props
 */
export function Spread({ gauge: { reading, spread, percentiles } }) {
  const ends = [2, 98].map((share) => spread[percentiles.indexOf(share)]);
  const [low, high] = [Math.min(ends[0], reading.value), Math.max(ends[1], reading.value)];
  const isWide = low > 0 && high / low > 30;
  const [scale, unscale] = isWide ? [Math.log, Math.exp] : [Number, Number];
  const span = scale(high) - scale(low) || 1;

  /** @param {number} value */
  function shareUnder(value) {
    const at = spread.findIndex((each) => each > value);
    if (at <= 0) return at ? 100 : 0;
    const part = (value - spread[at - 1]) / (spread[at] - spread[at - 1]);
    return percentiles[at - 1] + part * (percentiles[at] - percentiles[at - 1]);
  }
  const edges = Array.from({ length: BINS + 1 }, (_, at) =>
    shareUnder(unscale(scale(low) + (span * at) / BINS)),
  );
  const heights = edges.slice(1).map((edge, at) => edge - edges[at]);
  const [tallest, step] = [Math.max(...heights), (WIDTH - 4) / BINS];
  const bars = heights.map(
    (height, at) => `M${2 + (at + 0.5) * step} 40v${-Math.max((26 * height) / tallest, 1)}`,
  );
  const x = 2 + ((scale(reading.value) - scale(low)) / span) * (WIDTH - 4);
  const isLeft = x < WIDTH / 2;
  const unit = reading.unit === "mm" ? " mm" : reading.unit;
  return (
    <svg class="dvr-chart" width={WIDTH} height="55" role="img" aria-label={reading.text}>
      <path class="dvr-bins" d={bars.join("")} stroke-width={step - 1.5} />
      <path class="dvr-here" d={`M${x} 2V42`} />
      <text class="dvr-here" x={x + (isLeft ? 5 : -5)} y="11" text-anchor={isLeft ? "start" : "end"}>
        this one
      </text>
      <text y="53">{brief(low)}</text>
      <text x={WIDTH} y="53" text-anchor="end">
        {brief(high) + unit}
      </text>
    </svg>
  );
}

/**
 * Bars on one scale, with a tick at the `limit` if there is one. One that is `isPale` is what was before.
 *
 * @param {{bars: (Bar & {isPale?: boolean})[], limit?: number | null}} props
 */
export function Bars({ bars, limit }) {
  const most = Math.max(...bars.map((bar) => bar.value), limit ?? 0) || 1;
  /** @param {number} value */
  const share = (value) => `${clamp((100 * value) / most, 1, 100)}%`;
  return (
    <div class="dvr-bars">
      {bars.map((bar) => (
        <>
          <span>{bar.label}</span>
          <span class="dvr-track" aria-hidden="true">
            <span class={bar.isPale ? "dvr-pale" : ""} style={{ width: share(bar.value) }} />
            {typeof limit === "number" && <i style={{ marginLeft: share(limit) }} />}
          </span>
          <span>{bar.text}</span>
        </>
      ))}
    </div>
  );
}

/** @param {{imagery: Imagery, dashed: "before" | "after"}} props */
function MtfCurves({ imagery: { curves, frequencies, frequency_unit }, dashed }) {
  const [left, right, top, bottom, last] = [16, WIDTH - 50, 6, 96, frequencies[frequencies.length - 1]];
  /** @param {number} value */
  const yOf = (value) => bottom - value * (bottom - top);
  // A line is broken where the MTF could not be measured.
  /** @param {(number | null)[]} values */
  const line = (values) =>
    values
      .map((value, at) => {
        const x = left + (frequencies[at] / last) * (right - left);
        return value === null ? "" : `${at && values[at - 1] !== null ? "L" : "M"}${x} ${yOf(value)}`;
      })
      .join("");
  /** @param {Curve} curve */
  const endOf = (curve) => yOf(curve.after.at(-1) ?? 0);
  const ordered = curves.toSorted((a, b) => endOf(a) - endOf(b));
  let above = -2;
  return (
    <svg class="dvr-chart" width={WIDTH} height="112" role="img" aria-label="MTF before and after, by field">
      <path class="dvr-axes" d={`M${left} ${top}V${bottom}H${right}`} />
      <text y={top + 5}>1</text>
      <text y={bottom}>0</text>
      <text x={right} y="110" text-anchor="end">
        {brief(last)} {frequency_unit}
      </text>
      {ordered.map((curve, at) => (
        <g class={`dvr-curve dvr-field-${curves.indexOf(curve)}`}>
          <path d={line(dashed === "after" ? curve.before : curve.after)} />
          <path d={line(curve[dashed])} stroke-dasharray="3 3" />
          <text
            x={right + 5}
            y={(above = clamp(endOf(curve) + 4, above + 12, bottom - 12 * (curves.length - 1 - at)))}
          >
            Field {curve.field}
          </text>
        </g>
      ))}
    </svg>
  );
}

/**
 * The lens that is `dashed` here is the one that is dashed in the picture.
 *
 * @param {{imagery: Imagery, within: string, before: string, after: string, dashed?: "before" | "after"}} props
 */
export function Images({ imagery, within, before, after, dashed = "after" }) {
  const bars = imagery.spots.flatMap((spot) => [
    { ...spot.before, isPale: true },
    { ...spot.after, label: after.replace("the ", "") },
  ]);
  return (
    <>
      {imagery.curves.length > 0 && (
        <>
          <h4>
            MTF by field{within}, the lower direction; dashed is {{ before, after }[dashed]}
          </h4>
          <MtfCurves imagery={imagery} dashed={dashed} />
        </>
      )}
      {bars.length > 0 && (
        <>
          <h4>
            RMS spot by field{within}, {before} and then {after}
          </h4>
          <Bars bars={bars} />
        </>
      )}
    </>
  );
}
