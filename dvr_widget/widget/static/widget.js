// js/dom.js
var FOCUSABLE = /* @__PURE__ */ new Set(["button", "input", "select", "textarea", "summary"]);
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (FOCUSABLE.has(tag) || "tabindex" in attributes) element.dataset.lmSuppressShortcuts = "true";
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}
function fill(element, ...children) {
  const focus = document.activeElement;
  const hadFocus = focus instanceof HTMLElement && element.contains(focus);
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
  if (!hadFocus) return;
  const twin = focus.isConnected ? focus : element.querySelector(`[data-focus="${focus.dataset.focus}"]`);
  const next = twin ?? element.closest(".dvr");
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}
function hide(element, isHidden) {
  const root = element.closest(".dvr");
  if (isHidden && element.contains(document.activeElement) && root instanceof HTMLElement)
    root.focus({ preventScroll: true });
  element.hidden = isHidden;
}
function line(...children) {
  return h("div", { class: "dvr-line" }, ...children);
}
function quiet(...children) {
  return h("div", { class: "dvr-quiet" }, ...children);
}
function complaint() {
  return h("p", { class: "dvr-error", role: "alert" });
}
function grid(label, headings, rows) {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  const body = rows.map((cells) => h("tr", {}, ...cells.map((text) => h("td", {}, text))));
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, ...body));
  return h("div", { class: "dvr-grid", tabindex: "0", role: "group", "aria-label": label }, table);
}
function download(name, bytes) {
  const url = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 6e4);
}
function button(label, className, act) {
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
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}
function some(names, total = names.length) {
  const named = names.slice(0, 6);
  return named.join("; ") + (total > named.length ? `; and ${total - named.length} more` : "");
}

// js/overlay.js
function overlaid(sides) {
  const points = sides.flatMap(({ outlines }) => outlines.flat());
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    return [sorted[0], sorted[sorted.length - 1]];
  });
  const margin = 0.03 * Math.max(right - left, top - bottom);
  const box = [left - margin, -top - margin, right - left + 2 * margin, top - bottom + 2 * margin];
  const styles = ["dvr-before", "dvr-after"];
  const layers = sides.map(
    ({ outlines }, at) => svg(
      "g",
      { class: styles[at], transform: "scale(1, -1)" },
      ...outlines.map((outline) => svg("polyline", { points: outline.join(" ") }))
    )
  );
  const label = `Layout ${sides[1].name}, solid, over ${sides[0].name}, dashed`;
  const keys = sides.map(({ name }, at) => {
    const stroke = svg("polyline", { points: "0,5 28,5" });
    return h(
      "span",
      {},
      svg("svg", { class: styles[at], width: 32, height: 10, "aria-hidden": "true" }, stroke),
      name
    );
  });
  return h(
    "div",
    { class: "dvr-overlay" },
    svg("svg", { viewBox: box.join(" "), role: "img", "aria-label": label }, ...layers),
    line(...keys)
  );
}

// js/compare.js
function comparison(kernel) {
  const chooser = h("select", { "aria-label": "Compare with" });
  const refusal = complaint();
  const box = h("div", { class: "dvr-section dvr-box dvr-comparison", hidden: "" });
  let urls = [];
  let offered = "";
  function close() {
    for (const url of urls) URL.revokeObjectURL(url);
    chooser.value = "";
    hide(box, true);
    fill(box);
  }
  function show({ sides, changes }, pictures) {
    for (const url of urls) URL.revokeObjectURL(url);
    urls = pictures.map((png) => URL.createObjectURL(new Blob([png], { type: "image/png" })));
    const figures = sides.map(({ name }, at) => {
      const picture2 = pictures[at].byteLength > 0 && h("img", { src: urls[at], alt: `Layout of ${name}` });
      return h("div", {}, quiet(picture2 ? name : `${name} has no picture`), picture2);
    });
    const views = [overlaid(sides), h("div", { class: "dvr-pair" }, ...figures)];
    const tabs = ["Overlaid", "Side by side"].map((name, at) => button(name, "dvr-tab", () => turn(at)));
    function turn(to) {
      views.forEach((view, at) => [view.hidden, tabs[at].ariaPressed] = [at !== to, String(at === to)]);
    }
    turn(0);
    const names = sides.map(({ name }) => name);
    fill(
      box,
      line(
        h("strong", {}, `From ${names.join(" to ")}`),
        ...tabs,
        button("Close", "dvr-tab dvr-push", close)
      ),
      ...views,
      changes.length > 0 ? grid("What changed", ["What changed", ...names], changes) : h("p", {}, "The prescriptions and the limits read the same.")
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
    const others = kernel.get("_record").strip.flatMap((each) => each.seq === seq ? [] : String(each.seq));
    chooser.hidden = others.length === 0;
    if (offered === (offered = String(others))) return;
    const was = chooser.value;
    const options = others.map((value) => h("option", { value }, `Compare with seq ${value}`));
    fill(chooser, h("option", { value: "" }, "Compare with\u2026"), ...options);
    chooser.value = others.includes(was) ? was : "";
  });
  kernel.onClose(close);
  return { chooser, element: h("div", {}, refusal, box) };
}

// js/draft.js
function draftKeeper(design) {
  const key = `dvr-draft ${design}`;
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
      }
    }
  };
}

// js/judgment.js
var DISPOSITIONS = [
  ["acted", "Acted", "I changed the lens to answer it."],
  ["declined", "Declined", "It stays as it is, and a measurement says why."],
  ["referred", "Referred", "Someone else must decide."],
  ["superseded", "Superseded", "The lens has moved on."]
];
function changeOfMind(kernel, ids, answer, onChanged) {
  const refusal = complaint();
  const reason = `Changed from ${answer.disposition}: ${answer.reason.replace(/^Changed from \w+: /, "")}`;
  const others = DISPOSITIONS.filter(([disposition]) => disposition !== answer.disposition).map(
    ([disposition, words]) => {
      const change = button(words, "dvr-tab", async () => {
        const reply = await kernel.ask("judge", { ids, disposition, reason }, refusal);
        if (!reply.refusal) onChanged?.({ disposition, reason });
      });
      return Object.assign(change, { ariaLabel: `Change to ${disposition}` });
    }
  );
  return h("div", {}, line(h("span", { class: "dvr-quiet" }, "Change to"), ...others), refusal);
}
function judgmentForm(kernel, onRecorded, onEscape) {
  let targets = [];
  let offered = "";
  const legend = h("legend");
  const radios = DISPOSITIONS.map(([value]) => h("input", { type: "radio", name: "disposition", value }));
  const placeholder = "What was decided, and why? Ctrl+Enter records it.";
  const reason = h("textarea", { rows: "2", class: "dvr-grow", "aria-label": "Reason", placeholder });
  const hint = h("p", { class: "dvr-quiet dvr-hint" });
  const refusal = complaint();
  const done = h("div", { class: "dvr-line dvr-news", role: "status" });
  const disposition = () => radios.find((radio) => radio.checked)?.value ?? null;
  const typed = () => reason.value === offered ? "" : reason.value;
  const drafts = draftKeeper(kernel.get("_candidate").key);
  const keep = () => drafts.keep({ ids: targets.map((row) => row.id), disposition: disposition(), reason: typed() });
  const record = button("Record judgment", "dvr-record dvr-primary", async () => {
    refusal.textContent = targets.length > 0 ? "" : "Choose a row, or tick several, to say what this answers.";
    if (targets.length === 0) return fill(done);
    const sent = { ids: targets.map((row) => row.id), disposition: disposition(), reason: reason.value };
    if ((await kernel.ask("judge", sent, refusal)).refusal) return fill(done);
    const isUntouched = reason.value === sent.reason;
    if (isUntouched) element.reset();
    sayRecorded(sent.ids, { disposition: sent.disposition ?? "", reason: sent.reason });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    if (isUntouched) onRecorded(sent.ids, element.contains(document.activeElement));
  });
  function sayRecorded(ids, answer) {
    const names = kernel.get("_rows").flatMap(({ id, name }) => ids.includes(id) ? name : []);
    const words = `Recorded: ${count(ids.length, "finding")} ${answer.disposition}.`;
    fill(
      done,
      h(
        "span",
        {},
        words,
        " ",
        h("span", { class: "dvr-quiet" }, `(${some(names.slice(0, 3), ids.length)})`)
      ),
      changeOfMind(kernel, ids, answer, (changed) => sayRecorded(ids, changed))
    );
  }
  function explain() {
    const measurements = targets.flatMap((row) => row.answer ?? []);
    const isMeasured = measurements.length === targets.length && targets.length > 0;
    const attached = targets.length > 2 ? "each finding's measurement is attached." : measurements.join(" ");
    const isOffered = disposition() === "declined" && isMeasured;
    if (!typed()) reason.value = offered = isOffered ? `Accepted as measured: ${attached}` : "";
    const meaning = DISPOSITIONS.find(([value]) => value === disposition())?.[2] ?? "";
    const lacking = "The tool has no measurement for this, so a decline needs your own number.";
    const measurement = targets.length === 0 ? "" : isMeasured ? `Measured: ${attached}` : lacking;
    hint.textContent = `${meaning} ${isOffered && !typed() ? "" : measurement}`.trim();
    keep();
  }
  const choices = radios.map(
    (radio, at) => h("label", { class: "dvr-check", title: DISPOSITIONS[at][2] }, radio, DISPOSITIONS[at][1])
  );
  const fields = h("fieldset", {}, legend, line(...choices), line(reason, record), hint, refusal);
  const element = h("form", { class: "dvr-section dvr-judgment" }, fields, done);
  element.addEventListener("submit", (event) => event.preventDefault());
  element.addEventListener("change", explain);
  reason.addEventListener("input", keep);
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") onEscape();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) record.click();
  });
  kernel.watch(["_rows"], () => hide(element, kernel.get("_rows").length === 0 && !typed()));
  kernel.watch(["_candidate"], () => fill(done));
  const draft = drafts.read();
  reason.value = draft.reason;
  for (const radio of radios) radio.checked = radio.value === draft.disposition;
  return {
    element,
    /** The findings that a draft from an earlier view of this design was about. */
    draftIds: draft.ids,
    hasDraft: () => typed() !== "",
    /** @param {Row[]} rows The findings that the form will answer. */
    aim(rows) {
      targets = rows;
      const names = some(
        rows.slice(0, 3).map((row) => row.name),
        rows.length
      );
      legend.textContent = rows.length > 0 ? `Judgment on ${count(rows.length, "finding")}: ${names}` : "Judgment: choose a row, or tick several";
      explain();
    },
    /**
     * Choose a disposition by its first letter, and go to the reason.
     *
     * @param {string} letter
     * @param {string} [words] Added to the reason.
     */
    begin(letter, words) {
      const radio = radios.find(({ value }) => value[0] === letter);
      if (!radio) return false;
      radio.checked = true;
      if (words) reason.value = `${typed()}
${words}`.trim();
      explain();
      reason.focus();
      if (!typed()) reason.select();
      return true;
    }
  };
}

// js/levers.js
function leverList(kernel, { id, seq, levers }) {
  const radios = levers.map(() => h("input", { type: "radio", name: "lever" }));
  const chosen = () => radios.findIndex((radio) => radio.checked);
  const target2 = h("input", { type: "text", inputmode: "decimal", size: "8" });
  const [unit, about, result] = [h("span"), h("div"), h("div", { class: "dvr-section", role: "status" })];
  const refusal = complaint();
  const asked = () => ({ seq, finding: id, lever: chosen(), target: target2.value });
  function show() {
    const { ask, also, ...lever } = levers[chosen()];
    [target2.value, unit.textContent] = [lever.target, lever.unit];
    const others = also.length > 0 && `With it, for the same defect: ${also.join("; ")}.`;
    fill(about, `${lever.text}.`, ask && quiet(ask), others && quiet(others));
    fill(result);
  }
  async function take(format) {
    const reply = await kernel.ask("export_lever", { ...asked(), format }, refusal);
    if (reply.refusal) return;
    const warning = reply.result.warning && h("p", { class: "dvr-warning" }, reply.result.warning);
    if (format !== "text") {
      download(reply.result.name, reply.files[0]);
      return fill(result, `Downloaded ${reply.result.name}.`, warning);
    }
    const text = new TextDecoder().decode(reply.files[0]);
    const isCopied = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false
    );
    fill(result, isCopied ? "Copied:" : "Select and copy:", h("pre", {}, text), warning);
  }
  const choices = levers.map(
    ({ bound }, at) => h("label", { class: "dvr-check" }, radios[at], h("code", {}, bound))
  );
  const actions = line(
    h("label", { class: "dvr-check" }, "Target", target2, unit),
    button("Try it", "dvr-primary", () => kernel.ask("try_lever", asked(), refusal)),
    button("Copy rows", "", () => take("text")),
    button("Save .zmx copy", "", () => take("zmx")),
    button("Save .MF", "", () => take("mf"))
  );
  const element = h(
    "form",
    { class: "dvr-section dvr-levers" },
    line(...choices),
    about,
    actions,
    refusal,
    result
  );
  element.addEventListener("submit", (event) => event.preventDefault());
  for (const radio of radios) radio.addEventListener("change", show);
  radios[0].checked = true;
  show();
  return element;
}

// js/details.js
function details(kernel, row) {
  const answer = kernel.get("_answers")[row.id];
  const quarantine = h(
    "span",
    { class: "dvr-quarantine" },
    "Quarantined: a number in a note is not evidence."
  );
  const parts = [
    ["Note", [row.note, row.quarantined && quarantine]],
    [
      "Judgment",
      answer ? [`${answer.disposition} by ${answer.by}: ${answer.reason}`, changeOfMind(kernel, [row.id], answer)] : []
    ],
    ["Before", row.before.map(precedent)],
    ["Levers", row.levers.length > 0 ? [leverList(kernel, row)] : []],
    ["Evidence", [quiet(row.meaning), ...row.evidence.map((text) => h("div", {}, text))]]
  ];
  const list = parts.flatMap(
    ([name, content]) => content.length > 0 ? [h("dt", {}, name), h("dd", {}, ...content)] : []
  );
  return h("dl", {}, ...list);
}
function precedent({ seq, seen, disposition, by, reason, then, now, caution }) {
  return h(
    "div",
    { class: "dvr-precedent" },
    h("div", {}, `On seq ${seq}, ${seen}: `, h("strong", {}, disposition), ` by ${by}. ${reason}`),
    quiet(`Then: ${then}`),
    quiet(then === now ? "Now: the same." : `Now: ${now}`),
    caution && h("p", { class: "dvr-warning" }, caution)
  );
}

// js/header.js
var FILES = [
  ["Report", ".html", "Download one HTML file for a design review"],
  ["CSV", ".csv", "Download the findings as CSV"],
  ["JSON", ".json", "Download the findings as JSON"]
];
function header(kernel, configField) {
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

// js/help.js
var KEYS = [
  ["\u2191 \u2193", "In the table: the row above or below."],
  ["x, g", "Tick the row, or its whole group."],
  ["a, d, r, s", "Acted, declined, referred or superseded; then type the reason."],
  ["Ctrl+Enter", "Record the judgment, and go to the next open row."],
  ["Ctrl+S", "Save the notebook. No other key reaches JupyterLab from here."],
  ["Esc", "Back from the reason to the table."],
  ["\u2190 \u2192, Enter", "In the picture: step through glass and air, and choose one."],
  ["+ \u2212 0", "Zoom in, out, or to fit. So do Ctrl with the wheel, and a double click."],
  ["Shift+arrows", "Pan. So does dragging."]
];
function help(kernel) {
  const words = [...kernel.get("_glossary"), ...DISPOSITIONS.map(([token, , meaning]) => [token, meaning])];
  const lists = [KEYS, words].map(
    (pairs) => h("dl", {}, ...pairs.flatMap(([term, meaning]) => [h("dt", {}, term), h("dd", {}, meaning)]))
  );
  const summary = h("summary", {}, "Keys, and what the words mean");
  return h("details", { class: "dvr-help" }, summary, h("div", { class: "dvr-pair" }, ...lists));
}

// js/kernel.js
var PATIENCE_MS = 1200;
function connect(model, onWaiting) {
  const pending = /* @__PURE__ */ new Map();
  const overdue = /* @__PURE__ */ new Set();
  const tidying = [() => model.off("msg:custom", receive), () => model.send({ action: "closed" })];
  function receive({ id, refusal, result }, buffers) {
    pending.get(id)?.({ refusal, result, files: (
      /** @type {Reply["files"]} */
      buffers
    ) });
    pending.delete(id);
    if (overdue.delete(id)) onWaiting(overdue.size > 0);
  }
  model.on("msg:custom", receive);
  model.send({ action: "opened" });
  return {
    get: (name) => model.get(name),
    watch(names, show) {
      for (const name of names) {
        model.on(`change:${name}`, show);
        tidying.push(() => model.off(`change:${name}`, show));
      }
      show();
    },
    async ask(action, details2 = {}, complaint2 = void 0) {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      const timer = setTimeout(() => onWaiting(overdue.add(id).size > 0), PATIENCE_MS);
      const reply = await new Promise((resolve) => {
        pending.set(id, resolve);
        model.send({ id, action, seq: model.get("_candidate").seq, ...details2 });
      });
      clearTimeout(timer);
      if (complaint2) complaint2.textContent = reply.refusal?.message ?? "";
      return reply;
    },
    onClose: (tidy) => tidying.push(tidy),
    close() {
      for (const tidy of tidying) {
        try {
          tidy();
        } catch {
        }
      }
    }
  };
}

// js/regions.js
var BADGES = { under: "!", over: "+", unmeasured: "?" };
var SLIVER = 10;
var distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
function regionsOn(places, panel) {
  const stamps = new Map(panel.stamps.map((stamp) => [stamp.surface, stamp]));
  const regions = places.flatMap((place) => {
    const [front, back] = place.surfaces.map((surface) => stamps.get(surface));
    if (front && place.kind === "surface") {
      const [x, y, width, height] = front.box;
      const [left, top, right, bottom] = [x - 5, y - 4, x + width + 5, y + height + 4];
      const points = [[left, top], [right, top], [right, bottom], [left, bottom]];
      return [{ place, points, size: -1 }];
    }
    if (!front || !back) return [];
    const [a, end] = [front.outline, back.outline.length - 1];
    const isTurned = distance(a[0], back.outline[0]) > distance(a[0], back.outline[end]);
    const b = isTurned ? back.outline.toReversed() : back.outline;
    const size = Math.max(...a.map((point) => Math.min(...b.map((other) => distance(point, other)))));
    return [{ place, points: [...a, ...b.toReversed()], size }];
  });
  const layer = ({ place, size }) => size < SLIVER ? 2 : place.kind === "air" ? 0 : 1;
  return regions.sort((a, b) => layer(a) - layer(b) || b.size - a.size);
}
function target({ place, points, size }) {
  const slack = size >= 0 && size < SLIVER ? SLIVER - size : 0;
  const attributes = { points: points.join(" "), "stroke-width": slack, "data-place": place.name };
  return svg("polygon", { class: "dvr-region", ...attributes });
}
function pinch(points) {
  const [front, back] = [points.slice(0, points.length / 2), points.slice(points.length / 2)];
  const spans = [front, back].flatMap((face) => {
    const other = face === front ? back : front;
    return face.flatMap((point) => other.slice(1).map((end, at) => [point, nearest(point, other[at], end)]));
  });
  const width = ([a, b]) => distance(a, b) + 1e-3 * a[1];
  return middle(spans.reduce((least, span) => width(span) < width(least) ? span : least));
}
function nearest([x, y], [ax, ay], [bx, by]) {
  const along = ((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2 || 1);
  const share = Math.min(Math.max(along, 0), 1);
  return [ax + share * (bx - ax), ay + share * (by - ay)];
}
function measuredMark({ place, points }, isMissed) {
  if (!place.mark) return null;
  const isUnder = place.mark === "under";
  const [x, y] = isUnder ? pinch(points) : middle(points);
  const width = isMissed ? 84 : 22;
  return svg(
    "g",
    { class: "dvr-measured", "data-mark": place.mark, "data-name": place.name },
    isUnder ? svg("circle", { cx: x, cy: y, r: 17 }) : svg("polygon", { points: points.join(" ") }),
    svg("rect", { x: x + 12, y: y - 26, width, height: 22, rx: 11 }),
    svg("text", { x: x + 12 + width / 2, y: y - 9 }, isMissed ? "! missed" : BADGES[place.mark])
  );
}
function surfaceMarks(panel, surfaces) {
  return panel.stamps.filter((stamp) => surfaces.includes(stamp.surface)).flatMap(({ surface, outline, box: [x, y, width, height] }) => [
    svg("polyline", { points: outline.join(" "), class: "dvr-mark", "data-surface": surface }),
    svg("rect", { x: x - 5, y: y - 4, width: width + 10, height: height + 8, rx: 6, class: "dvr-ring" })
  ]);
}
function middle(points) {
  const [x, y] = points.reduce((sum, point) => [sum[0] + point[0], sum[1] + point[1]]);
  return [x / points.length, y / points.length];
}

// js/viewport.js
var MOST_ZOOM = 16;
var DRAG_PX = 4;
function viewport(frame, stage) {
  let [width, height, frameWidth, frameHeight] = [1, 1, 1, 1];
  let [x, y, zoom] = [0, 0, 1];
  const scale = () => zoom * Math.min(frameWidth / width, frameHeight / height);
  function place() {
    const within = (at, size, seen) => seen >= size ? size / 2 : Math.min(Math.max(at, seen / 2), size - seen / 2);
    x = within(x, width, frameWidth / scale());
    y = within(y, height, frameHeight / scale());
    const [left, top] = [frameWidth / 2 - x * scale(), frameHeight / 2 - y * scale()];
    stage.style.transform = `translate(${left}px, ${top}px) scale(${scale()})`;
    if (frame.classList.contains("dvr-zoomed") !== zoom > 1) frame.classList.toggle("dvr-zoomed");
  }
  function zoomBy(factor = 1, right = 0, down = 0) {
    const before = scale();
    zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    x += right / before - right / scale();
    y += down / before - down / scale();
    place();
  }
  function panBy(right = 0, down = 0) {
    x += right / scale();
    y += down / scale();
    place();
  }
  function zoomAt({ clientX, clientY }, factor) {
    const { left, top } = frame.getBoundingClientRect();
    zoomBy(factor, clientX - left - frameWidth / 2, clientY - top - frameHeight / 2);
  }
  frame.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomAt(event, Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150));
    },
    { passive: false }
  );
  frame.addEventListener("dblclick", (event) => zoomAt(event, 2));
  let last = null;
  frame.addEventListener("pointerdown", (event) => last = event);
  frame.addEventListener("pointermove", (event) => {
    if (!last || event.buttons !== 1 || zoom === 1) return;
    const [right, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(right, down) < DRAG_PX) return;
    frame.setPointerCapture(event.pointerId);
    last = event;
    panBy(right, down);
  });
  const observer = new ResizeObserver(([{ contentRect }]) => {
    [frameWidth, frameHeight] = [contentRect.width || 1, contentRect.height || 1];
    place();
  });
  observer.observe(frame);
  return {
    zoomBy,
    panBy,
    /** Show the whole of a stage of this size. */
    fit(newWidth = width, newHeight = height) {
      [width, height, zoom] = [newWidth, newHeight, 1];
      Object.assign(stage.style, { width: `${width}px`, height: `${height}px` });
      place();
    },
    /** @param {import("./types.js").Point} point Brought to the middle, if the picture is zoomed. */
    centreOn(point) {
      [x, y] = point;
      place();
    },
    close: () => observer.disconnect()
  };
}

// js/picture.js
var STEP = 1.5;
var PAN_PX = 60;
function picture(kernel, onChoose) {
  const image = h("img", { draggable: "false" });
  const [measured, marks, targets] = [svg("g", {}), svg("g", {}), svg("g", {})];
  const halo = svg("polygon", { class: "dvr-halo" });
  const overlay = svg("svg", { "aria-hidden": "true" }, measured, halo, marks, targets);
  const stage = h("div", { class: "dvr-stage" }, image, overlay);
  const card = h("div", { class: "dvr-card", role: "status" });
  const label = "Layout. Left and right arrows step through it, and Enter chooses.";
  const frame = h(
    "div",
    { class: "dvr-frame", tabindex: "0", role: "group", "aria-label": label },
    stage,
    card
  );
  const view = viewport(frame, stage);
  const tabs = h("div", { class: "dvr-tabs", role: "group", "aria-label": "Panels" });
  const showsMeasured = h("input", { type: "checkbox", checked: "" });
  showsMeasured.addEventListener("change", drawMeasured);
  let panels = [];
  let shown;
  let regions = [];
  const laidOut = /* @__PURE__ */ new Map();
  let pointed;
  let marked = [];
  function show(panel) {
    shown = panel;
    const [left, top, width, height] = panel.box;
    Object.assign(image.style, { left: `${-left}px`, top: `${-top}px` });
    overlay.setAttribute("viewBox", panel.box.join(" "));
    view.fit(width, height);
    panels.forEach((each, at) => tabs.children[at]?.setAttribute("aria-pressed", String(each === panel)));
    regions = laidOut.get(panel)?.regions ?? regionsOn(kernel.get("_candidate").places, panel);
    const shapes = laidOut.get(panel)?.targets ?? regions.map(target);
    laidOut.set(panel, { regions, targets: shapes });
    fill(targets, ...shapes);
    fill(marks, ...surfaceMarks(panel, marked));
    drawMeasured();
    point(void 0);
  }
  let missedDrawn = "";
  function drawMeasured() {
    const { missed } = kernel.get("_record");
    missedDrawn = String(missed);
    const drawn = showsMeasured.checked ? regions : [];
    fill(measured, ...drawn.map((each) => measuredMark(each, missed?.includes(each.place.name) ?? false)));
  }
  function point(region, isOnLeft = false) {
    card.dataset.side = isOnLeft ? "right" : "left";
    if (region === pointed) return;
    pointed = region;
    halo.setAttribute("points", region?.points.join(" ") ?? "");
    if (!region) return fill(card);
    fill(card, h("strong", {}, region.place.name), ...region.place.lines.map((text) => h("div", {}, text)));
  }
  function regionOf({ target: shape }) {
    return regions.find(({ place }) => shape instanceof SVGElement && shape.dataset.place === place.name);
  }
  const isLeft = ({ points }) => middle(points)[0] < (shown?.box[2] ?? 0) / 2;
  function step(way) {
    const inOrder = regions.filter(({ place }) => place.kind !== "surface").sort((a, b) => a.place.surfaces[0] - b.place.surfaces[0]);
    const at = pointed ? inOrder.indexOf(pointed) + way : Math.min(way, 0);
    const next = inOrder.at(at % inOrder.length);
    if (!next || !shown) return;
    const [x, y] = middle(next.points);
    view.centreOn([x - shown.box[0], y - shown.box[1]]);
    point(next, isLeft(next));
  }
  frame.addEventListener("pointermove", (event) => {
    const { left, width } = frame.getBoundingClientRect();
    point(regionOf(event), event.clientX < left + width / 2);
  });
  frame.addEventListener("pointerleave", () => point(void 0));
  frame.addEventListener("blur", () => point(void 0));
  frame.addEventListener("click", (event) => {
    const region = regionOf(event);
    if (region) onChoose(region.place);
  });
  frame.addEventListener("keydown", (event) => {
    const keys = {
      ArrowLeft: () => event.shiftKey ? view.panBy(-PAN_PX) : step(-1),
      ArrowRight: () => event.shiftKey ? view.panBy(PAN_PX) : step(1),
      ArrowUp: () => view.panBy(0, -PAN_PX),
      ArrowDown: () => view.panBy(0, PAN_PX),
      Enter: () => pointed && onChoose(pointed.place),
      "+": () => view.zoomBy(STEP),
      "=": () => view.zoomBy(STEP),
      "-": () => view.zoomBy(1 / STEP),
      0: () => view.fit()
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]?.();
  });
  function lay(sheet) {
    panels = sheet;
    laidOut.clear();
    const buttons = panels.map((panel, at) => {
      const surfaces = panel.stamps.map((stamp) => stamp.surface);
      const name = at === 0 ? "Overview" : `${panel.name.slice(-1)}: ${surfaces[0]} to ${surfaces.at(-1)}`;
      return button(name, "dvr-tab", () => show(panel));
    });
    fill(tabs, ...panels.length > 1 ? buttons : []);
    frame.style.aspectRatio = String(panels[0].box[2] / Math.max(...panels.map(({ box }) => box[3])));
    show(panels[0]);
  }
  image.addEventListener("load", () => {
    if (kernel.get("_candidate").panels.length > 0) return;
    lay([
      { name: "", title: "", box: [0, 0, image.naturalWidth, image.naturalHeight], px_per_mm: 1, stamps: [] }
    ]);
  });
  const tool = (text, name, act) => Object.assign(button(text, "dvr-tab", act), { ariaLabel: name, title: name });
  const tools = line(
    tabs,
    h("label", { class: "dvr-check dvr-push" }, showsMeasured, "What the tool measured"),
    h(
      "div",
      { class: "dvr-tabs" },
      tool("\u2212", "Zoom out", () => view.zoomBy(1 / STEP)),
      tool("+", "Zoom in", () => view.zoomBy(STEP)),
      tool("Fit", "Fit the panel", () => view.fit())
    )
  );
  const body = h("div", { class: "dvr-section" }, tools, frame);
  const none = h("p", { class: "dvr-warning" }, "This candidate has no picture, so it cannot be reviewed.");
  kernel.watch(["_candidate"], () => {
    const { design, seq, hasPicture, panels: sheet } = kernel.get("_candidate");
    URL.revokeObjectURL(image.src);
    hide(body, !hasPicture);
    none.hidden = hasPicture;
    marked = [];
    image.alt = `Stamped layout of ${design}, seq ${seq}`;
    if (hasPicture)
      image.src = URL.createObjectURL(new Blob([kernel.get("_picture")], { type: "image/png" }));
    if (sheet.length > 0) lay(sheet);
  });
  kernel.watch(["_record"], () => {
    if (String(kernel.get("_record").missed) !== missedDrawn) drawMeasured();
  });
  kernel.onClose(view.close);
  kernel.onClose(() => URL.revokeObjectURL(image.src));
  return {
    element: h("div", { class: "dvr-picture" }, body, none),
    /**
     * @param {number[]} surfaces
     * @param {boolean} goesThere Whether to move to the panel that draws them all largest.
     */
    highlight(surfaces, goesThere) {
      if (String(surfaces) === String(marked) || !shown) return;
      marked = surfaces;
      const holding = panels.filter(
        ({ stamps }) => surfaces.every((number) => stamps.some((stamp) => stamp.surface === number))
      );
      const best = holding.sort((a, b) => b.px_per_mm - a.px_per_mm)[0] ?? panels[0];
      const moves = goesThere && surfaces.length > 0;
      if (moves && best !== shown) return show(best);
      fill(marks, ...surfaceMarks(shown, marked));
      const points = shown.stamps.flatMap(
        ({ surface, outline }) => marked.includes(surface) ? outline : []
      );
      if (!moves || points.length === 0) return;
      const [x, y] = middle(points);
      view.centreOn([x - shown.box[0], y - shown.box[1]]);
    }
  };
}

// js/place.js
var LEGEND = { under: "! under its floor", over: "+ over its ceiling", unmeasured: "? not measured" };
function placeBar(kernel, onChoose, onRaised) {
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
    placeholder: "What do you see?"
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
    else show(void 0, 0);
  });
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
    show(void 0, 0);
  });
  kernel.watch(["_record"], () => {
    const names = kernel.get("_record").missed;
    const links = places().filter(({ name }) => names?.includes(name)).map((place) => button(place.name, "dvr-tab", () => onChoose(place, true)));
    const hasViolations = places().some((place) => place.mark === "under");
    hide(missed, !names || !hasViolations);
    const words = links.length > 0 ? h("strong", {}, "The eye missed:") : "The eye found each of those.";
    fill(missed, words, ...links);
  });
  const element = h("div", { class: "dvr-section" }, line(where, found), raising, audit, missed, cautions);
  return { element, show };
}

// js/promote.js
function promoteBar(kernel) {
  const gate = h("span", { class: "dvr-gate dvr-grow" });
  const refusal = complaint();
  const referred = h("p", { class: "dvr-warning dvr-referred" });
  const result = h("div", { class: "dvr-promotion", role: "status" });
  const reason = h("input", { type: "text" });
  async function promote(force) {
    const reply = await kernel.ask("promote", { force, reason: force ? reason.value : null }, refusal);
    const canForce = ["refuse_clearance_violation", "reason_required"].includes(reply.refusal?.error ?? "");
    hide(forcing, !canForce);
  }
  const plain = button("Promote", "dvr-promote", () => promote(false));
  const forced = button("Promote past the floors", "", () => promote(true));
  const forcing = line(h("label", { class: "dvr-field" }, "Reason to force", reason), forced);
  let wasOpen = 0;
  kernel.watch(["_candidate"], () => {
    plain.textContent = `Promote seq ${kernel.get("_candidate").seq}`;
    refusal.textContent = "";
    hide(forcing, true);
  });
  kernel.watch(["_record", "_answers", "_candidate"], () => {
    const { open, nOpen, promotion } = kernel.get("_record");
    const [rows, answers] = [kernel.get("_rows"), kernel.get("_answers")];
    if (nOpen !== wasOpen && forcing.hidden) refusal.textContent = "";
    wasOpen = nOpen;
    const settled = rows.length > 0 ? "Every finding has an answer." : "No finding is open.";
    gate.textContent = nOpen > 0 ? `${count(nOpen, "finding")} to answer first: ${some(open, nOpen)}.` : settled;
    const names = rows.flatMap(({ id, name }) => answers[id]?.disposition === "referred" ? name : []);
    referred.textContent = names.length > 0 ? `Referred, and still to be decided: ${some(names)}.` : "";
    if (promotion?.seq !== kernel.get("_candidate").seq)
      return fill(result, promotion && `The design's best is seq ${promotion.seq}.`);
    const [headline, ...rest] = promotion.lines;
    fill(result, h("strong", {}, headline), ...rest.map((text) => h("div", {}, text)), quiet(promotion.path));
  });
  return h("div", { class: "dvr-section" }, line(plain, gate), refusal, forcing, result, referred);
}

// js/review.js
function reviewBar(kernel) {
  const intent = h("input", {
    type: "text",
    placeholder: "What should this lens be? 100 mm f/2 double Gauss"
  });
  const [refusal, notice] = [complaint(), complaint()];
  intent.addEventListener("change", () => {
    if (intent.value.trim()) kernel.ask("set_intent", { intent: intent.value }, refusal);
  });
  const starts = line();
  const doing = h("span", { role: "status" });
  const cancel = button("Cancel", "dvr-cancel", () => kernel.ask("cancel"));
  const running = h(
    "div",
    { class: "dvr-line dvr-progress" },
    h("progress", { "aria-label": "Working" }),
    doing,
    cancel
  );
  const stop = h("p", { class: "dvr-stop", role: "status" });
  let storedIntent = "";
  kernel.watch(["_buttons"], () => {
    const buttons = kernel.get("_buttons").map(
      (label, at) => button(
        label,
        at === 0 ? "dvr-primary" : "",
        () => kernel.ask("review", { button: label, intent: intent.value }, refusal)
      )
    );
    fill(starts, ...buttons);
  });
  kernel.watch(["_record", "_progress", "_notice", "_buttons"], () => {
    const { intent: stored, review } = kernel.get("_record");
    if (intent.value === storedIntent) intent.value = stored;
    storedIntent = stored;
    const isRunning = kernel.get("_progress") !== "";
    hide(running, !isRunning);
    doing.textContent = kernel.get("_progress");
    for (const start of starts.children) start.ariaDisabled = String(isRunning);
    notice.textContent = kernel.get("_notice");
    stop.hidden = isRunning;
    stop.dataset.stop = review?.stop ?? "";
    if (!review) return fill(stop, "Not reviewed yet.");
    fill(
      stop,
      h("strong", {}, `${notice.textContent ? "Earlier review. " : ""}${review.title}. `),
      review.reason,
      h("span", { class: "dvr-quiet" }, ` ${review.stop}, by ${review.by}`),
      review.rate && h("span", { class: "dvr-quiet dvr-rate" }, review.rate)
    );
  });
  const fields = line(h("label", { class: "dvr-field" }, "Intent", intent), starts);
  return h("div", { class: "dvr-section" }, fields, running, refusal, notice, stop);
}

// js/settings.js
function group(title, about, fields, label, apply) {
  const [refusal, done] = [complaint(), h("span", { role: "status" })];
  const submit = button(
    label,
    "",
    async () => done.textContent = (await apply(refusal)).refusal ? "" : "Set."
  );
  const element = h(
    "fieldset",
    {},
    h("legend", {}, title),
    fields,
    quiet(about),
    line(submit, done),
    refusal
  );
  fields.addEventListener("input", () => done.textContent = "");
  fields.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) submit.click();
  });
  return element;
}
function numbers() {
  const element = h("div", { class: "dvr-fields" });
  const inputs = /* @__PURE__ */ new Map();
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
    }
  };
}
function reviewerGroup(kernel) {
  const kinds = {
    screen: "The geometry screen",
    claude: "Claude, or another Messages server",
    command: "A program of my own",
    replay: "A recording"
  };
  const kind = h("select", {}, ...Object.entries(kinds).map(([value, text2]) => h("option", { value }, text2)));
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
    commandField
  );
  const about = "Nothing is sent until you press Review, and that button says where the picture goes.";
  return group("Reviewer", about, fields, "Use this reviewer", (refusal) => {
    const asked = { kind: kind.value, model: model.value, baseUrl: baseUrl.value, command: command.value };
    return kernel.ask("set_reviewer", asked, refusal);
  });
}
function settings(kernel) {
  const [limits, targets, refusal] = [numbers(), numbers(), complaint()];
  const config = h("select");
  const configField = h(
    "label",
    { class: "dvr-check", title: "Each is saved as a candidate of its own." },
    "Configuration",
    config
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
      (place) => kernel.ask("save_again", { limits: limits.values() }, place)
    ),
    group(
      "Targets",
      "A lever is tried within these, and they outrank every finding.",
      targets.element,
      "Apply targets",
      (place) => kernel.ask("targets", kernel.get("_targets") ? { targets: targets.values() } : {}, place)
    ),
    reviewerGroup(kernel)
  );
  const element = h(
    "details",
    { class: "dvr-settings" },
    h("summary", {}, "Limits, targets and reviewer"),
    groups
  );
  element.addEventListener("toggle", () => element.open && kernel.ask("targets", {}, refusal));
  return { element, configField, refusal };
}

// js/strip.js
function candidateStrip(kernel, chooser, isEngaged) {
  const strip = h("div", { class: "dvr-tabs dvr-strip", role: "group", "aria-label": "Candidates" });
  const refusal = complaint();
  const go = (seq) => kernel.ask("go", { seq }, refusal);
  const follows = h("input", { type: "checkbox" });
  const news = h("div", { class: "dvr-line dvr-news", role: "status", hidden: "" });
  const latest = () => kernel.get("_record").strip.at(-1)?.seq ?? 0;
  let [drawn, seen, known] = ["", latest(), latest()];
  kernel.watch(["_record", "_candidate"], () => {
    const { strip: candidates, promotion } = kernel.get("_record");
    const { seq: shown } = kernel.get("_candidate");
    if (drawn === (drawn = JSON.stringify([candidates, promotion?.seq, shown]))) return;
    const chips = candidates.flatMap(({ seq, label, config, nOpen, nUnder, isReviewed }, at) => {
      const title = [`seq ${seq}`, config && `config ${config}`, seq === promotion?.seq && "\u2605 promoted"];
      const state = isReviewed || nOpen > 0 ? `${nOpen} open` : "not looked at";
      const facts = [state, nUnder > 0 && `${nUnder} under floor`, label];
      const [head, foot] = [title, facts].map((parts) => parts.filter(Boolean).join(", "));
      const face = h("span", {}, h("strong", {}, head), h("span", { class: "dvr-quiet" }, ` ${foot}`));
      const chip = button(face, "dvr-tab dvr-chip", () => go(seq));
      Object.assign(chip, { ariaPressed: String(seq === shown), title: label });
      chip.dataset.focus = `seq ${seq}`;
      return at > 0 && candidates[at - 1].seq < seq - 1 ? [h("span", {}, "\u2026"), chip] : [chip];
    });
    fill(strip, ...chips);
    seen = Math.max(seen, shown);
    hide(news, seen === latest());
    fill(
      news,
      `Seq ${latest()} has been saved.`,
      button(`Show seq ${latest()}`, "", () => go(latest()))
    );
    if (known < (known = latest()) && seen < known && follows.checked && !isEngaged()) go(known);
  });
  const changed = h("span");
  const save = button(
    "Save it as the next candidate",
    "",
    () => kernel.ask("save_changed_file", {}, refusal)
  );
  const offer = h("div", { class: "dvr-line dvr-news dvr-offer", role: "status" }, changed, save);
  kernel.watch(["_changed_file"], () => {
    hide(offer, !kernel.get("_changed_file"));
    changed.textContent = `${kernel.get("_changed_file")} has changed on disk.`;
  });
  const leftOut = h("p", { class: "dvr-warning" });
  kernel.watch(["_record"], () => leftOut.textContent = kernel.get("_record").cautions.join(" "));
  const following = h("label", { class: "dvr-check dvr-push" }, follows, "Follow new candidates");
  return h("div", { class: "dvr-section" }, line(strip, chooser, following), leftOut, news, offer, refusal);
}

// js/rows.js
var HEADINGS = ["Where", "Seen", "Measured", "Levers", "Judgment"];
function tableRow(row, seq, onToggle, onTick) {
  const { id, levers, before } = row;
  const tick = h("input", { type: "checkbox", "aria-label": `Tick ${row.name}`, "data-focus": `tick ${id}` });
  const opener = h("button", { type: "button", class: "dvr-place", "data-focus": `open ${id}` }, row.place);
  const status = h(
    "span",
    { class: "dvr-status", "data-status": row.status, title: row.meaning },
    row.status
  );
  const verdict = h("td");
  const bounds = levers.slice(0, 1).map(({ bound }) => h("code", {}, bound.replace(" (suggested)", "")));
  const more = levers.length > 1 ? `and ${levers.length - 1} more` : levers.length === 0 && "none";
  const remarks = [levers[0]?.ask && "suggested", more].filter(Boolean).join(", ");
  const element = h(
    "tr",
    { class: "dvr-row", "data-id": id },
    h("td", {}, tick),
    h("td", {}, opener, row.seq !== seq && quiet(`on seq ${row.seq}`)),
    h("td", {}, row.seen, quiet(row.source)),
    h("td", {}, status, " ", row.summary),
    h("td", {}, ...bounds, quiet(remarks)),
    verdict
  );
  element.addEventListener("click", (event) => {
    if (event.target === tick) return onTick([id], tick.checked);
    const selection = getSelection();
    const isCopying = selection?.toString() && element.contains(selection.anchorNode);
    if (event.target === opener || !isCopying) onToggle(id);
  });
  let [drawnState, drawnAnswer] = ["", ""];
  return {
    element,
    opener,
    /**
     * @param {{isChosen: boolean, isTicked: boolean, isFound: boolean, isTabStop: boolean}} state
     * @param {Answer | undefined} answer
     */
    show(state, answer) {
      tick.checked = state.isTicked;
      if (drawnState !== (drawnState = Object.values(state).join())) {
        element.classList.toggle("dvr-chosen", state.isChosen);
        element.classList.toggle("dvr-found", state.isFound);
        opener.ariaExpanded = String(state.isChosen);
        opener.tabIndex = tick.tabIndex = state.isTabStop ? 0 : -1;
      }
      if (drawnAnswer === (drawnAnswer = `${answer?.disposition} ${answer?.reason}`)) return;
      if (answer) return fill(verdict, h("strong", {}, answer.disposition), quiet(answer.reason));
      const earlier = before.length > 0 && quiet(`${before[0].disposition} on seq ${before[0].seq}`);
      fill(verdict, h("span", { class: "dvr-open" }, "open"), earlier);
    }
  };
}
function groupRow(kernel, rows, onTick) {
  const { group: name, seq: from } = rows[0];
  const { seq } = kernel.get("_candidate");
  let openIds = [];
  const members = () => openIds.length > 0 ? openIds : rows.map(({ id }) => id);
  const tick = h("input", { type: "checkbox", "aria-label": `Tick the group: ${name}`, tabindex: "-1" });
  tick.addEventListener("change", () => onTick(members(), tick.checked));
  const tally = h("span", { class: "dvr-quiet" });
  const refusal = complaint();
  const supersede = button("Mark the open ones superseded", "dvr-tab", () => {
    const reason = `The lens has moved on to seq ${seq}.`;
    return kernel.ask("judge", { ids: openIds, disposition: "superseded", reason }, refusal);
  });
  const title = line(h("strong", {}, name), tally, from < seq && supersede);
  const element = h(
    "tr",
    { class: "dvr-group" },
    h("td", {}, tick),
    h("td", { colspan: String(HEADINGS.length) }, title, refusal)
  );
  const every = kernel.get("_rows");
  element.hidden = from === seq && new Set(every.map((row) => row.group)).size === every.length;
  return {
    name,
    element,
    tick,
    /**
     * @param {(row: Row) => boolean} isOpen
     * @param {Set<string>} ticked
     */
    show(isOpen, ticked) {
      openIds = rows.filter(isOpen).map(({ id }) => id);
      tick.checked = members().every((id) => ticked.has(id));
      const words = `${count(rows.length, "finding")}, ${openIds.length} open`;
      if (tally.textContent === words) return;
      tally.textContent = words;
      hide(supersede, openIds.length === 0);
    }
  };
}

// js/table.js
var SETTLE_MS = 90;
function routingTable(kernel, { onChange, detailsOf, onKey }) {
  let rows = [];
  let lines = /* @__PURE__ */ new Map();
  let groups = [];
  const ticked = /* @__PURE__ */ new Set();
  let found = [];
  let [chosenId, detailed] = ["", ""];
  let [isPassing, settling] = [false, 0];
  const isOpen = (row) => !kernel.get("_answers")[row.id];
  const chosen = () => rows.find((row) => row.id === chosenId);
  const all = h("input", { type: "checkbox", "aria-label": "Tick every open finding" });
  all.addEventListener("change", () => gather(all.checked ? rows.filter(isOpen).map((row) => row.id) : []));
  const head = h("tr", {}, ...[all, ...HEADINGS].map((heading) => h("th", { scope: "col" }, heading)));
  const body = h("tbody");
  const table = h("table", { "aria-label": "Findings" }, h("thead", {}, head), body);
  const element = h("div", { class: "dvr-table" }, table);
  const detailCell = h("td", { colspan: String(HEADINGS.length + 1) });
  const details2 = h("tr", { class: "dvr-details" }, detailCell);
  function mark() {
    const row = chosen();
    for (const [id, each] of lines) {
      const state = { isChosen: id === chosenId, isTicked: ticked.has(id), isFound: found.includes(id) };
      each.show({ ...state, isTabStop: id === (row ?? rows[0]).id }, kernel.get("_answers")[id]);
    }
    for (const group2 of groups) group2.show(isOpen, ticked);
    const open = rows.filter(isOpen);
    all.checked = open.length > 0 && open.every(({ id }) => ticked.has(id));
    const wanted = row && !isPassing ? JSON.stringify([row, kernel.get("_answers")[row.id]]) : "";
    if (wanted !== detailed) fill(detailCell, row && wanted ? detailsOf(row) : null);
    detailed = wanted;
    const tr = lines.get(chosenId)?.element;
    if (!tr || isPassing) details2.remove();
    else if (tr.nextSibling !== details2) tr.after(details2);
    const gathered = rows.filter(({ id }) => ticked.has(id));
    onChange(row, gathered.length > 0 || !row ? gathered : [row]);
  }
  function choose(id = "", takesFocus = false) {
    isPassing = settling !== 0 && id !== chosenId;
    chosenId = id;
    clearTimeout(settling);
    settling = setTimeout(() => {
      settling = 0;
      if (isPassing) choose(chosenId);
    }, SETTLE_MS);
    if (takesFocus) lines.get(id)?.opener.focus({ preventScroll: true });
    mark();
    reveal();
  }
  function reveal() {
    const tr = lines.get(chosenId)?.element;
    if (!tr) return;
    const [frame, first, last] = [element, tr, isPassing ? tr : details2].map(
      (each) => each.getBoundingClientRect()
    );
    element.scrollTop += Math.min(
      Math.max(0, last.bottom - frame.bottom),
      first.top - frame.top - head.offsetHeight
    );
  }
  function gather(ids) {
    ticked.clear();
    tick(ids, true);
  }
  function tick(ids, isTicked) {
    for (const id of ids) ticked[isTicked ? "add" : "delete"](id);
    mark();
  }
  body.addEventListener("keydown", (event) => {
    const from = event.target instanceof HTMLElement && event.target.closest(".dvr-row");
    const at = rows.findIndex(({ id: id2 }) => from instanceof HTMLElement && id2 === from.dataset.id);
    if (at < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const { id, group: group2 } = rows[at];
    const move = (to) => choose(rows[Math.min(Math.max(to, 0), rows.length - 1)].id, true);
    const keys = {
      ArrowDown: () => move(chosenId ? at + 1 : at),
      ArrowUp: () => move(at - 1),
      Home: () => move(0),
      End: () => move(rows.length),
      x: () => tick([id], !ticked.has(id)),
      g: () => groups.find(({ name }) => name === group2)?.tick.click()
    };
    if (!keys[event.key] && /^[adrs]$/.test(event.key) && id !== chosenId) choose(id);
    if (!keys[event.key] && !onKey(event.key)) return;
    event.preventDefault();
    keys[event.key]?.();
  });
  function build() {
    rows = kernel.get("_rows");
    const { seq } = kernel.get("_candidate");
    const toggle = (id) => choose(id === chosenId ? "" : id, true);
    lines = new Map(rows.map((row) => [row.id, tableRow(row, seq, toggle, tick)]));
    for (const id of ticked) if (!lines.has(id)) ticked.delete(id);
    const members = (name) => rows.filter((row) => row.group === name);
    groups = [...new Set(rows.map((row) => row.group))].map((name) => groupRow(kernel, members(name), tick));
    const trs = groups.flatMap(({ name, element: heading }) => [
      heading,
      ...members(name).flatMap(({ id }) => [lines.get(id)?.element ?? null, id === chosenId && details2])
    ]);
    fill(body, ...trs);
    hide(element, rows.length === 0);
    mark();
  }
  return {
    element,
    choose,
    gather,
    start() {
      kernel.watch(["_candidate"], () => {
        [chosenId, found] = ["", []];
        ticked.clear();
        build();
      });
      kernel.watch(["_rows"], build);
      kernel.watch(["_answers"], mark);
    },
    focus: () => (lines.get(chosenId) ?? lines.get(rows[0]?.id))?.opener.focus({ preventScroll: true }),
    /** @param {number[]} surfaces Marks the rows about this place, opens the first, and returns how many. */
    find(surfaces) {
      const [first, last] = [surfaces[0], surfaces[surfaces.length - 1]];
      const { seq } = kernel.get("_candidate");
      const isHere = (row) => {
        const [from, to] = [row.surfaces[0], row.surfaces[row.surfaces.length - 1]];
        if (surfaces.length === 0) return row.status === "SYSTEM" && row.seq === seq;
        return from <= first && last <= to || from === to && first <= from && to <= last;
      };
      found = rows.filter(isHere).map((row) => row.id);
      choose(found[0]);
      return found.length;
    },
    /**
     * Let go of findings that have just been judged, and go on to the next open one.
     *
     * @param {string[]} ids
     * @param {boolean} takesFocus
     */
    release(ids, takesFocus) {
      for (const id of ids) ticked.delete(id);
      if (chosenId && !ids.includes(chosenId)) return choose(chosenId, takesFocus);
      const at = rows.findIndex((row) => ids.includes(row.id));
      const next = [...rows.slice(at), ...rows].find((row) => isOpen(row) && !ids.includes(row.id));
      if (takesFocus && !next) lines.get(ids[0])?.opener.focus({ preventScroll: true });
      choose(next?.id, takesFocus);
    }
  };
}

// js/trial.js
var HEADINGS2 = ["Measure", "Before", "Without the lever", "With the lever", "Limit"];
function trialPanel(kernel, onDiscarded) {
  const element = h("div", { class: "dvr-section dvr-box dvr-trial", role: "group", "aria-label": "Trial" });
  kernel.watch(["_trial"], () => {
    const trial = kernel.get("_trial");
    hide(element, !trial);
    if (!trial) return fill(element);
    const { number, isFixed, notMet, costs } = trial;
    const refusal = complaint();
    const keep = button("Keep", isFixed ? "dvr-primary" : "", () => kernel.ask("keep", { number }, refusal));
    const discard = button("Discard", "", async () => {
      if (!(await kernel.ask("discard", { number }, refusal)).refusal) onDiscarded(trial);
    });
    const outcome = isFixed ? "Keep saves it as the next candidate and records this defect as acted on. Other findings stay open." : "The defect is not mended. Keep saves it as the next candidate, and leaves the finding open.";
    fill(
      element,
      h("p", { role: "status" }, h("strong", {}, `Trial on seq ${trial.seq}: `), trial.levers.join("; ")),
      quiet(trial.variables),
      notMet.length > 0 && h("p", { class: "dvr-error" }, `Not met: ${some(notMet)}.`),
      costs.length > 0 && h("p", { class: "dvr-warning" }, `Cost: ${costs.join("; ")}.`),
      line(keep, discard, h("span", { class: "dvr-quiet dvr-grow" }, outcome)),
      refusal,
      h("div", { class: "dvr-pair" }, overlaid(trial.sides), grid("Readings", HEADINGS2, trial.readings))
    );
    if (element.closest(".dvr")?.contains(document.activeElement))
      element.scrollIntoView({ block: "nearest" });
  });
  return element;
}

// js/widget.js
var HIGHLIGHT_MS = 40;
var WAITING = "Waiting for the kernel, which may be running a cell. Your click is queued and will count once. If the kernel was restarted, run this cell again.";
function hideStill(root) {
  let output = null;
  const observer = new ResizeObserver(() => {
    output ??= root.closest(".jp-OutputArea-child");
    output?.classList.add("dvr-live");
  });
  observer.observe(root);
  return () => {
    observer.disconnect();
    output?.classList.remove("dvr-live");
  };
}
function render({ model, el }) {
  const root = h("div", { class: "dvr", tabindex: "-1" });
  root.addEventListener("keydown", (event) => {
    event.stopPropagation();
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    el.dispatchEvent(new KeyboardEvent("keydown", event));
  });
  el.append(root);
  if (model.get("_refusal")) {
    root.append(h("p", { class: "dvr-error", role: "alert" }, model.get("_refusal")));
    return void 0;
  }
  const waiting = h("p", { class: "dvr-warning dvr-waiting", role: "status" }, WAITING);
  const kernel = connect(model, (isWaiting) => {
    if (!isWaiting) return waiting.remove();
    const near = root.contains(document.activeElement) && document.activeElement?.closest(".dvr-line");
    (near || root.firstElementChild)?.after(waiting);
  });
  let highlighting = 0;
  function choosePlace(place, goesThere) {
    const nFindings = table.find(place.surfaces);
    clearTimeout(highlighting);
    layout.highlight(place.surfaces, goesThere);
    places.show(place, nFindings);
  }
  const layout = picture(kernel, (place) => choosePlace(place, false));
  const places = placeBar(kernel, choosePlace, (id) => table.choose(id));
  const form = judgmentForm(
    kernel,
    (ids, takesFocus) => table.release(ids, takesFocus),
    () => table.focus()
  );
  let aimedAt = "";
  const table = routingTable(kernel, {
    detailsOf: (row) => details(kernel, row),
    onKey: form.begin,
    onChange(chosen, targets) {
      form.aim(targets);
      const surfaces = chosen?.surfaces ?? targets.flatMap((row) => row.surfaces);
      if (aimedAt === (aimedAt = String(surfaces))) return;
      clearTimeout(highlighting);
      highlighting = setTimeout(() => layout.highlight(surfaces, true), HIGHLIGHT_MS);
    }
  });
  table.start();
  table.gather(form.draftIds);
  const trial = trialPanel(kernel, ({ ids, declineReason }) => {
    table.gather(ids);
    form.begin("d", declineReason);
  });
  const [compared, choices] = [comparison(kernel), settings(kernel)];
  const isEngaged = () => form.hasDraft() || kernel.get("_progress") !== "" || kernel.get("_trial") !== null;
  const columns = [
    [layout.element, places.element],
    [reviewBar(kernel), trial, table.element],
    [form.element, promoteBar(kernel)]
  ].map((parts) => h("div", { class: "dvr-section" }, ...parts));
  kernel.onClose(hideStill(root));
  root.append(
    header(kernel, choices.configField),
    choices.refusal,
    candidateStrip(kernel, compared.chooser, isEngaged),
    compared.element,
    h("div", { class: "dvr-columns" }, ...columns),
    choices.element,
    help(kernel)
  );
  return kernel.close;
}
var widget_default = { render };
export {
  widget_default as default
};
