/** The audit in words, the place that the designer has chosen, and raising a finding there. */
/** @import {Kernel, Place} from "./types.js" */
import { button, complaint, count, fill, h, hide, line, quiet } from "./dom.js";

const LEGEND = { under: "! under its floor", over: "+ over its ceiling", unmeasured: "? not measured" };

/**
 * @param {Kernel} kernel
 * @param {(place: Place, goesThere: boolean) => void} onChoose
 * @param {(id: string) => void} onRaised
 */
export function placeBar(kernel, onChoose, onRaised) {
  const audit = h("p", { class: "dvr-audit" });
  const missed = h("div", { class: "dvr-line dvr-missed" });
  const cautions = h("ul", { class: "dvr-cautions" });
  const where = h("select", { "aria-label": "Place" });
  const found = h("span", { class: "dvr-quiet", role: "status" });
  const facts = quiet();
  const seen = h("select", { "aria-label": "What looks wrong" });
  const note = h("input", {
    type: "text",
    class: "dvr-grow",
    "aria-label": "Note",
    placeholder: "What do you see?",
  });
  const refusal = complaint();
  const places = () => kernel.get("_candidate").places;
  const chosen = () => places().find((place) => place.name === where.value);

  const raise = button("Raise finding", "", async () => {
    const asked = { surfaces: chosen()?.surfaces, direction: seen.value, note: note.value };
    const reply = await kernel.ask("raise_finding", asked, refusal);
    if (reply.refusal) return;
    if (note.value === asked.note) note.value = "";
    found.textContent = "Raised.";
    onRaised(reply.result);
  });
  note.addEventListener("keydown", (event) => event.key === "Enter" && raise.click());
  const raising = h("div", { class: "dvr-section" }, facts, line(seen, note, raise), refusal);
  where.addEventListener("change", () => {
    const place = chosen();
    if (place) onChoose(place, true);
    else show(undefined, 0);
  });

  /**
   * @param {Place | undefined} place
   * @param {number} nFindings
   */
  function show(place, nFindings) {
    where.value = place?.name ?? "";
    hide(raising, !place);
    const here = nFindings > 0 ? `${count(nFindings, "finding")} here.` : "No finding here.";
    found.textContent = place ? here : "or click it in the picture, to see its numbers or raise a finding.";
    refusal.textContent = "";
    fill(facts, place?.lines.join(". ") ?? null);
    fill(seen, ...(place?.classes ?? []).map(([value, words]) => h("option", { value }, words)));
  }

  kernel.watch(["_candidate"], () => {
    const candidate = kernel.get("_candidate");
    const legend = Object.entries(LEGEND).filter(([mark]) => places().some((place) => place.mark === mark));
    const marks = legend.length > 0 && ` Marks: ${legend.map(([, words]) => words).join(", ")}.`;
    fill(audit, candidate.audit, marks && h("span", { class: "dvr-quiet" }, marks));
    fill(cautions, ...candidate.cautions.map((text) => h("li", {}, text)));
    const options = places().map(({ name }) => h("option", { value: name }, name));
    fill(where, h("option", { value: "" }, "Choose a place"), ...options);
    show(undefined, 0);
  });
  kernel.watch(["_record"], () => {
    const names = kernel.get("_record").missed;
    const links = places()
      .filter(({ name }) => names?.includes(name))
      .map((place) => button(place.name, "dvr-tab", () => onChoose(place, true)));
    const hasViolations = places().some((place) => place.mark === "under");
    hide(missed, !names || !hasViolations);
    const words = links.length > 0 ? h("strong", {}, "The eye missed:") : "The eye found each of those.";
    fill(missed, words, ...links);
  });

  const element = h("div", { class: "dvr-section" }, line(where, found), raising, audit, missed, cautions);
  return { element, show };
}
