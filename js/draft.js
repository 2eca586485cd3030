/** A judgment being typed, kept for as long as the browser's tab, so that running the cell again loses nothing. */

/** @typedef {{ids: string[], disposition: string | null, reason: string}} Draft */

/** @param {string} design */
export function draftKeeper(design) {
  const key = `dvr-draft ${design}`;
  // An empty form must not wipe out what another widget on the same design has kept.
  let isOurs = false;
  return {
    /** @returns {Draft} */
    read() {
      try {
        return JSON.parse(sessionStorage.getItem(key) ?? "");
      } catch {
        return { ids: [], disposition: null, reason: "" };
      }
    },
    /** @param {Draft} draft */
    keep(draft) {
      try {
        if (draft.reason) sessionStorage.setItem(key, JSON.stringify(draft));
        else if (isOurs) sessionStorage.removeItem(key);
        isOurs = draft.reason !== "";
      } catch {
        // Where storage is forbidden, the draft lasts as long as the form.
      }
    },
  };
}
