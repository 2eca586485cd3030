/** Which candidate this is, and the record as a file. */
/** @import {Kernel} from "./types.js" */
import { button, complaint, download, fill, h, line } from "./dom.js";

const FILES = [
  ["Report", ".html", "Download one HTML file for a design review"],
  ["CSV", ".csv", "Download the findings as CSV"],
  ["JSON", ".json", "Download the findings as JSON"],
];

/**
 * @param {Kernel} kernel
 * @param {HTMLElement} configField
 */
export function header(kernel, configField) {
  const title = h("p", { class: "dvr-grow" });
  const [refusal, unreadable] = [complaint(), complaint()];
  const files = FILES.map(([label, suffix, about]) => {
    const save = button(label, "dvr-tab", async () => {
      const reply = await kernel.ask("report", { suffix }, refusal);
      if (!reply.refusal) download(reply.result.name, reply.files[0]);
    });
    return Object.assign(save, { title: about });
  });
  kernel.watch(["_candidate"], () => {
    const { design, seq, about } = kernel.get("_candidate");
    const name = h("strong", { class: "dvr-title" }, `${design}, seq ${seq}`);
    fill(title, name, " ", h("span", { class: "dvr-quiet" }, about));
  });
  kernel.watch(["_unreadable"], () => {
    const fault = kernel.get("_unreadable");
    unreadable.textContent = fault && `What is shown here may be out of date. ${fault}`;
  });
  const top = line(title, configField, h("div", { class: "dvr-tabs" }, ...files));
  return h("div", { class: "dvr-section" }, top, refusal, unreadable);
}
