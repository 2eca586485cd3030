/** Building elements. Strings always become text nodes, so nothing from a file or a model is markup. */

/** @typedef {Node | string | null | false} Child */

const FOCUSABLE = new Set(["button", "input", "textarea", "summary"]);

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
 */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

/**
 * A button that ignores clicks until its last one has been answered.
 * It is never `disabled`: that would drop the focus, and the next key would reach the notebook.
 *
 * @param {string} label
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

/** @param {string[]} names */
export function some(names, most = 8) {
  const more = names.length - most;
  return names.slice(0, most).join("; ") + (more > 0 ? `; and ${more} more` : "");
}
