/** The design's candidates, and the news that there is, or could be, another. */
/** @import {Kernel} from "./types.js" */
import { button, complaint, fill, h, hide, line } from "./dom.js";

/**
 * @param {Kernel} kernel
 * @param {HTMLElement} chooser The control that picks a candidate to compare with.
 * @param {() => boolean} isEngaged Whether moving to another candidate would interrupt the designer.
 */
export function candidateStrip(kernel, chooser, isEngaged) {
  const strip = h("div", { class: "dvr-tabs dvr-strip", role: "group", "aria-label": "Candidates" });
  const refusal = complaint();
  const go = (/** @type {number} */ seq) => kernel.ask("go", { seq }, refusal);
  const follows = h("input", { type: "checkbox" });
  const news = h("div", { class: "dvr-line dvr-news", role: "status", hidden: "" });
  const latest = () => kernel.get("_record").strip.at(-1)?.seq ?? 0;
  let [drawn, seen, known] = ["", latest(), latest()];

  kernel.watch(["_record", "_candidate"], () => {
    const { strip: candidates, promotion } = kernel.get("_record");
    const { seq: shown } = kernel.get("_candidate");
    if (drawn === (drawn = JSON.stringify([candidates, promotion?.seq, shown]))) return;
    const chips = candidates.flatMap(({ seq, label, config, nOpen, nUnder, isReviewed }, at) => {
      const title = [`seq ${seq}`, config && `config ${config}`, seq === promotion?.seq && "★ promoted"];
      const state = isReviewed || nOpen > 0 ? `${nOpen} open` : "not looked at";
      const facts = [state, nUnder > 0 && `${nUnder} under floor`, label];
      const [head, foot] = [title, facts].map((parts) => parts.filter(Boolean).join(", "));
      const face = h("span", {}, h("strong", {}, head), h("span", { class: "dvr-quiet" }, ` ${foot}`));
      const chip = button(face, "dvr-tab dvr-chip", () => go(seq));
      Object.assign(chip, { ariaPressed: String(seq === shown), title: label });
      chip.dataset.focus = `seq ${seq}`;
      return at > 0 && candidates[at - 1].seq < seq - 1 ? [h("span", {}, "…"), chip] : [chip];
    });
    fill(strip, ...chips);
    seen = Math.max(seen, shown);
    hide(news, seen === latest());
    fill(
      news,
      `Seq ${latest()} has been saved.`,
      button(`Show seq ${latest()}`, "", () => go(latest())),
    );
    if (known < (known = latest()) && seen < known && follows.checked && !isEngaged()) go(known);
  });

  const changed = h("span");
  const save = button("Save it as the next candidate", "", () =>
    kernel.ask("save_changed_file", {}, refusal),
  );
  const offer = h("div", { class: "dvr-line dvr-news dvr-offer", role: "status" }, changed, save);
  kernel.watch(["_changed_file"], () => {
    hide(offer, !kernel.get("_changed_file"));
    changed.textContent = `${kernel.get("_changed_file")} has changed on disk.`;
  });

  const leftOut = h("p", { class: "dvr-warning" });
  kernel.watch(["_record"], () => (leftOut.textContent = kernel.get("_record").cautions.join(" ")));

  const following = h("label", { class: "dvr-check dvr-push" }, follows, "Follow new candidates");
  return h("div", { class: "dvr-section" }, line(strip, chooser, following), leftOut, news, offer, refusal);
}
