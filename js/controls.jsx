/** The controls that every panel is made of. */
/** @import {ButtonHTMLAttributes, ComponentChildren} from "preact" */
/** @import {Fact, Refusal} from "./messages.js" */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApp } from "./store.js";

const FEW = 3;

/**
 * The second click of a double click lands on whatever the first one brought up, so it is never heard.
 * A button that `isOff` keeps the focus, where a disabled one would lose it to JupyterLab.
 *
 * @param {{onPress?: () => void, isOff?: boolean, kind?: string} & ButtonHTMLAttributes<HTMLButtonElement>} props
 */
export function Button({ onPress, isOff, kind, type = "button", ...rest }) {
  return (
    <button
      {...rest}
      type={type}
      class={`dvr-button ${kind ? `dvr-${kind}` : ""}`}
      aria-disabled={isOff || undefined}
      onClick={(event) => (isOff || event.detail > 1 ? event.preventDefault() : onPress?.())}
    />
  );
}

/**
 * Enter sends it from any of its fields. In a box for sentences, Shift+Enter starts a new line.
 *
 * @param {{onSend: () => void, children: ComponentChildren, class?: string}} props
 */
export function Form({ onSend, ...rest }) {
  return (
    <form
      {...rest}
      onSubmit={(event) => {
        event.preventDefault();
        onSend();
      }}
      onKeyDown={(event) => {
        const isField = /** @type {Element} */ (event.target).matches("input, textarea, select");
        if (event.key !== "Enter" || !isField || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        if (!event.repeat) onSend();
      }}
    />
  );
}

/** @param {{title: ComponentChildren, children: ComponentChildren, foot?: ComponentChildren, isHome?: boolean}} props */
export function Sheet({ title, children, foot, isHome }) {
  const { dispatch } = useApp();
  return (
    <>
      <div class="dvr-title">
        <h3>{title}</h3>
        {!isHome && (
          <Button kind="bare" aria-label="Close this panel" onPress={() => dispatch({ type: "close" })}>
            ✕
          </Button>
        )}
      </div>
      <div class="dvr-scroll" tabIndex={0} role="group" aria-label="Details">
        {children}
      </div>
      {foot && <div class="dvr-foot">{foot}</div>}
    </>
  );
}

/**
 * What lies one click down is not drawn until it is opened.
 *
 * @param {{title: string, children: ComponentChildren}} props
 */
export function More({ title, children }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="dvr-more" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && children}
    </details>
  );
}

/** @param {{refusal: Refusal}} props */
export function Refused({ refusal }) {
  return (
    <div class="dvr-error" role="alert">
      {refusal.message}
      {refusal.detail && (
        <More title="Details, for a report of the fault">
          <pre>{refusal.detail}</pre>
        </More>
      )}
    </div>
  );
}

/**
 * What came of a form's last request, for as long as that is still so.
 *
 * @param {{of: string}} props
 */
export function Outcome({ of }) {
  const { outcome } = useApp().state;
  if (outcome?.form !== of) return null;
  return (
    <div class="dvr-outcome">
      {outcome.refusal ? <Refused refusal={outcome.refusal} /> : <p role="status">{outcome.said}</p>}
      <Reveal />
    </div>
  );
}

/**
 * Stands where a result will be.
 *
 * @param {{of: string}} props
 */
export function Pending({ of }) {
  const { sending, outcome } = useApp().state;
  return outcome?.form === of && !sending[of] ? <Outcome of={of} /> : <p class="dvr-quiet">Measuring…</p>;
}

/** @param {{facts: Fact[]}} props */
export function Facts({ facts }) {
  return (
    <div class="dvr-facts">
      {facts.map(({ label, value }) => (
        <>
          <span class="dvr-quiet">{label}</span>
          <span>{value}</span>
        </>
      ))}
    </div>
  );
}

/** @param {{heads: string[], rows: ComponentChildren[][]}} props */
export function Numbers({ heads, rows }) {
  return (
    <table class="dvr-numbers">
      <thead>
        <tr>{heads.map((head) => (head ? <th class="dvr-short">{head}</th> : <td />))}</tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell) => (
              <td class={typeof cell === "string" && cell.length > 13 ? "" : "dvr-short"}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** @param {{items: string[], class?: string}} props */
export function List({ items, class: kind = "" }) {
  if (!items.length) return null;
  return (
    <ul class={`dvr-list ${kind}`}>
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );
}

/**
 * The first few of a list, with the rest one click down.
 *
 * @param {{items: string[], class?: string}} props
 */
export const Some = ({ items, class: kind }) => (
  <>
    <List class={kind} items={items.slice(0, FEW)} />
    {items.length > FEW && (
      <More title={`${items.length - FEW} more`}>
        <List class={kind} items={items.slice(FEW)} />
      </More>
    )}
  </>
);

/**
 * An answer that has lapsed is drawn as none.
 *
 * @param {{letter: string, tone: string, answer?: {has_lapsed: boolean}}} props
 */
export const Letter = ({ letter, tone, answer }) => (
  <span class={`dvr-letter dvr-${answer && !answer.has_lapsed ? "answered" : tone}`}>{letter}</span>
);

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** Scrolls its panel, and nothing round that, until what has just appeared above it is in view. */
export function Reveal() {
  const mark = useRef(/** @type {HTMLSpanElement | null} */ (null));
  useLayoutEffect(() => {
    const [own, panel] = [mark.current, mark.current?.closest(".dvr-scroll")];
    if (!own || !panel) return;
    panel.scrollTop += Math.max(own.getBoundingClientRect().bottom - panel.getBoundingClientRect().bottom, 0);
  }, []);
  return <span ref={mark} class="dvr-reveal" />;
}
