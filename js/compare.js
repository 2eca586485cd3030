/** The candidate on show against another: side by side or overlaid, with what changed. */
/** @import {Comparison, Kernel} from "./types.js" */
import { button, complaint, fill, grid, h, hide, line, quiet } from "./dom.js";
import { overlaid } from "./overlay.js";

/** @param {Kernel} kernel */
export function comparison(kernel) {
  const chooser = h("select", { "aria-label": "Compare with" });
  const refusal = complaint();
  const box = h("div", { class: "dvr-section dvr-box dvr-comparison", hidden: "" });
  /** @type {string[]} */
  let urls = [];
  let offered = "";

  function close() {
    for (const url of urls) URL.revokeObjectURL(url);
    chooser.value = "";
    hide(box, true);
    fill(box);
  }

  /**
   * @param {Comparison} compared
   * @param {DataView<ArrayBuffer>[]} pictures
   */
  function show({ sides, changes }, pictures) {
    for (const url of urls) URL.revokeObjectURL(url);
    urls = pictures.map((png) => URL.createObjectURL(new Blob([png], { type: "image/png" })));
    const figures = sides.map(({ name }, at) => {
      const picture = pictures[at].byteLength > 0 && h("img", { src: urls[at], alt: `Layout of ${name}` });
      return h("div", {}, quiet(picture ? name : `${name} has no picture`), picture);
    });
    const views = [overlaid(sides), h("div", { class: "dvr-pair" }, ...figures)];
    const tabs = ["Overlaid", "Side by side"].map((name, at) => button(name, "dvr-tab", () => turn(at)));
    /** @param {number} to */
    function turn(to) {
      views.forEach((view, at) => ([view.hidden, tabs[at].ariaPressed] = [at !== to, String(at === to)]));
    }
    turn(0);
    const names = sides.map(({ name }) => name);
    fill(
      box,
      line(
        h("strong", {}, `From ${names.join(" to ")}`),
        ...tabs,
        button("Close", "dvr-tab dvr-push", close),
      ),
      ...views,
      changes.length > 0
        ? grid("What changed", ["What changed", ...names], changes)
        : h("p", {}, "The prescriptions and the limits read the same."),
    );
    box.hidden = false;
  }

  chooser.addEventListener("change", async () => {
    const other = chooser.value;
    if (!other) return close();
    const reply = await kernel.ask("compare", { other: Number(other) }, refusal);
    if (!reply.refusal && chooser.value === other) show(reply.result, reply.files);
  });
  kernel.watch(["_candidate"], close);
  kernel.watch(["_record"], () => {
    const { seq } = kernel.get("_candidate");
    const others = kernel.get("_record").strip.flatMap((each) => (each.seq === seq ? [] : String(each.seq)));
    chooser.hidden = others.length === 0;
    if (offered === (offered = String(others))) return;
    const was = chooser.value;
    const options = others.map((value) => h("option", { value }, `Compare with seq ${value}`));
    fill(chooser, h("option", { value: "" }, "Compare with…"), ...options);
    chooser.value = others.includes(was) ? was : "";
  });
  kernel.onClose(close);
  return { chooser, element: h("div", {}, refusal, box) };
}
