/** The state in motion: events change it, requests leave from it, and every component reads it. */
/** @import {Results} from "./messages.js" */
/** @import {Reply} from "./kernel.js" */
/** @import {Event, Request, State} from "./state.js" */
import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { remember } from "./memory.js";
import { reduce } from "./state.js";

/**
 * @typedef {object} App
 * @property {State} state
 * @property {(event: Event) => void} dispatch
 * @property {(form: string, request: Request, how?: {isQuery?: boolean, onSuccess?: Event[]}) => Promise<Reply | null>} ask
 *   It gives null if the request was refused, or if that form's last one is still on its way.
 *   The events of `onSuccess` are drawn in one step with the reply.
 */

const QUICK_MS = 80;

/**
 * @param {State} first
 * @param {(request: Request, seq: number) => Promise<Reply>} send
 * @param {(app: App) => void} draw
 */
export function createStore(first, send, draw) {
  let state = first;
  let [isDue, timer] = [false, 0];

  function redraw() {
    clearTimeout(timer);
    [isDue, timer] = [false, 0];
    draw({ state, dispatch, ask });
  }

  /** @type {App["dispatch"]} */
  function dispatch(event) {
    const was = state;
    state = reduce(state, event);
    remember(was, state);
    if (isDue) return;
    // A quick request changes the screen once, with its reply, so nothing flickers on the way.
    if (["sending", "shown"].includes(event.type) && Object.values(state.sending).some(Boolean)) {
      timer ||= setTimeout(redraw, QUICK_MS);
    } else {
      isDue = true;
      queueMicrotask(redraw);
    }
  }

  /** @type {App["ask"]} */
  async function ask(form, request, { isQuery = false, onSuccess = [] } = {}) {
    if (state.sending[form] && !isQuery) return null;
    dispatch({ type: "sending", form });
    const reply = await send(request, state.shown.lens.seq);
    dispatch({ type: "replied", form, refusal: reply.refusal, isQuery });
    if (reply.refusal) return null;
    onSuccess.forEach(dispatch);
    return reply;
  }

  redraw();
  return dispatch;
}

export const AppContext = createContext(/** @type {App} */ (/** @type {unknown} */ (null)));
export const useApp = () => useContext(AppContext);

/**
 * A form's fields, and a way to send it that empties it if that succeeds.
 *
 * @param {string} form
 */
export function useForm(form) {
  const { state, dispatch, ask } = useApp();
  const typed = state.forms[form];
  return {
    /** @type {Partial<Record<string, string>>} */
    fields: typed ?? {},
    isEdited: Boolean(typed),
    isSending: Boolean(state.sending[form]),
    /** @param {Record<string, string>} fields */
    type: (fields) => dispatch({ type: "type", form, fields }),
    clear: () => dispatch({ type: "clear", form }),
    /** @type {(request: Request, ...after: Event[]) => Promise<Reply | null>} */
    submit: (request, ...after) =>
      ask(form, request, { onSuccess: [{ type: "clear", form, ifStill: typed ?? {} }, ...after] }),
  };
}

/**
 * Ask for something that takes measuring, while it is on show, and again whenever the record changes.
 * What was true of another candidate or another request is never given in its place.
 *
 * @template {keyof Results} Name
 * @param {Request & {action: Name}} request
 * @param {string} [about] What the result is about, if that is less than all of the request.
 * @returns {Results[Name] | undefined}
 */
export function useResult(request, about = JSON.stringify(request)) {
  const { state, dispatch, ask } = useApp();
  const [name, { lens, record }] = [request.action, state.shown];
  const key = `${lens.revision} ${lens.config} ${about}`;
  useEffect(() => {
    let isWanted = true;
    ask(name, request, { isQuery: true }).then((reply) => {
      if (reply && isWanted) dispatch({ type: "result", name, key, result: reply.result });
    });
    return () => (isWanted = false);
  }, [key, JSON.stringify(request), record.version]);
  const known = state.results[name];
  return known?.key === key ? /** @type {Results[Name]} */ (known.result) : undefined;
}

/**
 * Hand the file of a reply to the browser to save.
 *
 * @param {Reply} reply
 */
export function download({ result, files }) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([files[0]]));
  link.download = result.name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
