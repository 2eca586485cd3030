/** Limits, targets, the configuration and the reviewer. */
/** @import {Field, Kernel} from "./types.js" */
import { button, complaint, fill, h, line, quiet } from "./dom.js";

/**
 * @param {string} title
 * @param {string} about
 * @param {HTMLElement} fields
 * @param {string} label
 * @param {(refusal: HTMLElement) => Promise<{refusal: unknown}>} apply
 */
function group(title, about, fields, label, apply) {
  const [refusal, done] = [complaint(), h("span", { role: "status" })];
  const submit = button(
    label,
    "",
    async () => (done.textContent = (await apply(refusal)).refusal ? "" : "Set."),
  );
  const element = h(
    "fieldset",
    {},
    h("legend", {}, title),
    fields,
    quiet(about),
    line(submit, done),
    refusal,
  );
  fields.addEventListener("input", () => (done.textContent = ""));
  fields.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) submit.click();
  });
  return element;
}

/** Number fields that show what is in force, unless the designer is in the middle of changing them. */
function numbers() {
  const element = h("div", { class: "dvr-fields" });
  /** @type {Map<string, HTMLInputElement>} */
  const inputs = new Map();
  return {
    element,
    values: () => Object.fromEntries([...inputs].map(([name, input]) => [name, input.value])),
    /** @param {Field[]} fields */
    show(fields) {
      const rows = fields.map(({ name, label, unit, value, source }) => {
        const input = inputs.get(name) ?? h("input", { type: "text", inputmode: "decimal", size: "7" });
        if (input.defaultValue !== value) input.value = input.defaultValue = value;
        inputs.set(name, input);
        return h("label", {}, h("span", {}, label), h("span", {}, input, ` ${unit}`), quiet(source));
      });
      fill(element, ...rows);
    },
  };
}

/** @param {Kernel} kernel */
function reviewerGroup(kernel) {
  const kinds = {
    screen: "The geometry screen",
    claude: "Claude, or another Messages server",
    command: "A program of my own",
    replay: "A recording",
  };
  const kind = h("select", {}, ...Object.entries(kinds).map(([value, text]) => h("option", { value }, text)));
  /** @type {(label: string, placeholder: string) => [HTMLInputElement, HTMLElement]} */
  const text = (label, placeholder) => {
    const input = h("input", { type: "text", placeholder });
    return [input, h("label", { class: "dvr-field" }, label, input)];
  };
  const [model, modelField] = text("Model", "the default");
  const [baseUrl, urlField] = text("Base URL", "Anthropic's own");
  const [command, commandField] = text("Command", "program and arguments");
  function showFields() {
    modelField.hidden = urlField.hidden = kind.value !== "claude";
    commandField.hidden = kind.value !== "command";
  }
  kind.addEventListener("change", showFields);
  showFields();
  const fields = line(
    h("label", { class: "dvr-field" }, "Change to", kind),
    modelField,
    urlField,
    commandField,
  );
  const about = "Nothing is sent until you press Review, and that button says where the picture goes.";
  return group("Reviewer", about, fields, "Use this reviewer", (refusal) => {
    const asked = { kind: kind.value, model: model.value, baseUrl: baseUrl.value, command: command.value };
    return kernel.ask("set_reviewer", asked, refusal);
  });
}

/** @param {Kernel} kernel */
export function settings(kernel) {
  const [limits, targets, refusal] = [numbers(), numbers(), complaint()];
  const config = h("select");
  const configField = h(
    "label",
    { class: "dvr-check", title: "Each is saved as a candidate of its own." },
    "Configuration",
    config,
  );
  config.addEventListener("change", async () => {
    const reply = await kernel.ask("save_again", { config: Number(config.value) }, refusal);
    if (reply.refusal) config.value = String(kernel.get("_settings").config);
  });
  kernel.watch(["_settings"], () => {
    const { limits: fields, config: shown, nConfigs } = kernel.get("_settings");
    limits.show(fields);
    configField.hidden = nConfigs === 1;
    const values = Array.from({ length: nConfigs }, (_, at) => String(at + 1));
    fill(config, ...values.map((value) => h("option", { value }, `${value} of ${nConfigs}`)));
    config.value = String(shown);
  });
  kernel.watch(["_targets"], () => targets.show(kernel.get("_targets") ?? []));

  const groups = h(
    "div",
    { class: "dvr-pair" },
    group(
      "Limits",
      "The picture's key shows the floors, so new limits make a new candidate. Empty a field to unset it.",
      limits.element,
      "Apply limits",
      (place) => kernel.ask("save_again", { limits: limits.values() }, place),
    ),
    group(
      "Targets",
      "A lever is tried within these, and they outrank every finding.",
      targets.element,
      "Apply targets",
      (place) => kernel.ask("targets", kernel.get("_targets") ? { targets: targets.values() } : {}, place),
    ),
    reviewerGroup(kernel),
  );
  const element = h(
    "details",
    { class: "dvr-settings" },
    h("summary", {}, "Limits, targets and reviewer"),
    groups,
  );
  element.addEventListener("toggle", () => element.open && kernel.ask("targets", {}, refusal));
  return { element, configField, refusal };
}
