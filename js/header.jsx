/** The top line: which lens this is, under which terms, and the steps of a review. */
/** @import {ComponentChildren} from "preact" */
/** @import {Panel} from "./state.js" */
import { Button } from "./controls.jsx";
import { openRows } from "./state.js";
import { useApp } from "./store.js";

/** @param {{panel: Panel, kind?: string, label?: string, children: ComponentChildren}} props */
export function Opener({ panel, kind, label, children }) {
  const { state, dispatch } = useApp();
  return (
    <Button
      kind={kind}
      aria-label={label}
      aria-pressed={state.panel === panel}
      onPress={() => dispatch({ type: "open", panel })}
    >
      {children}
    </Button>
  );
}

export function Header() {
  const { state, dispatch, ask } = useApp();
  const { lens, record, rows } = state.shown;
  const nOpen = openRows(state.shown).length;
  const nLapsed = rows.filter((row) => state.shown.answers[row.id]?.has_lapsed).length;
  const isPromoted = record.promotion?.revision === lens.revision;
  return (
    <div class="dvr-header">
      <div class="dvr-name" title={`${lens.design}\n${lens.numbers}`}>
        <h2>{lens.design}</h2>
        <p class="dvr-first-order">{lens.numbers}</p>
      </div>
      <Opener panel="revisions" kind="pill">
        Revision {lens.revision} of {record.n_revisions}
      </Opener>
      {lens.configs.length > 1 && (
        <select
          class="dvr-pill"
          aria-label="Configuration"
          value={lens.config}
          onChange={(event) =>
            ask("notice", { action: "show_config", config: Number(event.currentTarget.value) })
          }
        >
          {lens.configs.map(({ value, label }) => (
            <option value={value}>{label}</option>
          ))}
        </select>
      )}
      <Opener panel="shop" kind="pill dvr-shop">
        Shop: {lens.shop}
      </Opener>
      <span class="dvr-count" role="status">
        {rows.length > 0 && (
          <>
            <span>{`${rows.length - nOpen} of ${rows.length}`}</span> answered
          </>
        )}
        {nLapsed > 0 && <b class="dvr-warn">, {nLapsed} lapsed</b>}
      </span>
      <Opener panel="review">Review</Opener>
      <Opener panel="promote" kind={rows.length && !nOpen && !nLapsed && !isPromoted ? "main" : undefined}>
        {isPromoted ? "✓ Promoted" : "Promote"}
      </Opener>
      <Opener panel="more" label="More">
        ⋯
      </Opener>
      <Button
        aria-label={state.isFull ? "Back to the notebook" : "Fill the tab"}
        title={state.isFull ? "Back to the notebook" : "Fill the tab"}
        onPress={() => dispatch({ type: "set", changes: { isFull: !state.isFull } })}
      >
        <svg viewBox="0 0 12 12" width="12" height="12" aria-hidden="true">
          <path
            d={state.isFull ? "M11 5H7V1M1 7h4v4M7 5l4-4M5 7l-4 4" : "M7 1h4v4M5 11H1V7M11 1 7 5M1 11l4-4"}
          />
        </svg>
      </Button>
    </div>
  );
}
