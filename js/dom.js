/** Building elements. Strings always become text nodes, so nothing from a file or a model is markup. */

/** @typedef {Node | string | null | false} Child */

const FOCUSABLE = new Set(["button", "input", "select", "textarea", "summary"]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  // JupyterLab honours this only on the focused element itself.
  if (FOCUSABLE.has(tag) || "tabindex" in attributes) element.dataset.lmSuppressShortcuts = "true";
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

/**
 * Replace an element's children. The focus stays where it was, or on what has the same `data-focus`,
 * or at least in the widget: anywhere else the next key would reach the notebook.
 *
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const focus = document.activeElement;
  const hadFocus = focus instanceof HTMLElement && element.contains(focus);
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
  if (!hadFocus) return;
  const twin = focus.isConnected ? focus : element.querySelector(`[data-focus="${focus.dataset.focus}"]`);
  const next = twin ?? element.closest(".dvr");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

/**
 * @param {HTMLElement} element
 * @param {boolean} isHidden
 */
export function hide(element, isHidden) {
  const root = element.closest(".dvr");
  if (isHidden && element.contains(document.activeElement) && root instanceof HTMLElement)
    root.focus({ preventScroll: true });
  element.hidden = isHidden;
}

/** @param {Child[]} children */
export function line(...children) {
  return h("div", { class: "dvr-line" }, ...children);
}

/** @param {Child[]} children */
export function quiet(...children) {
  return h("div", { class: "dvr-quiet" }, ...children);
}

/** The place for a refusal. It takes no room while it is empty. */
export function complaint() {
  return h("p", { class: "dvr-error", role: "alert" });
}

/**
 * @param {string} label
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function grid(label, headings, rows) {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((text) => h("td", {}, text))));
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, ...body));
  return h("div", { class: "dvr-grid", tabindex: "0", role: "group", "aria-label": label }, table);
}

/**
 * @param {string} name
 * @param {DataView<ArrayBuffer>} bytes
 */
export function download(name, bytes) {
  const url = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * A button that ignores clicks until its last one has been answered.
 * It is never `disabled`: that would drop the focus, and the next key would reach the notebook.
 *
 * @param {string | Node} label
 * @param {string} className
 * @param {() => unknown} act
 */
export function button(label, className, act) {
  const element = h("button", { type: "button", class: className }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy === "true" || element.ariaDisabled === "true") return;
    element.ariaBusy = "true";
    try {
      await act();
    } finally {
      element.ariaBusy = "false";
    }
  });
  return element;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * @param {string[]} names
 * @param {number} total
 */
export function some(names, total = names.length) {
  const named = names.slice(0, 6);
  return named.join("; ") + (total > named.length ? `; and ${total - named.length} more` : "");
}
