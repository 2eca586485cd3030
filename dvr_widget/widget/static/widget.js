// js/dom.js
var FOCUSABLE = /* @__PURE__ */ new Set(["button", "input", "textarea", "summary"]);
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  if (FOCUSABLE.has(tag) || "tabindex" in attributes) element.dataset.lmSuppressShortcuts = "true";
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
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
function some(names, most = 8) {
  const more = names.length - most;
  return names.slice(0, most).join("; ") + (more > 0 ? `; and ${more} more` : "");
}

// js/judgment.js
var DISPOSITIONS = [
  ["acted", "Acted", "I changed the lens to answer it."],
  ["declined", "Declined", "It stays as it is, and a measurement says why."],
  ["referred", "Referred", "Someone else must decide."],
  ["superseded", "Superseded", "The lens has moved on."]
];
function judgmentForm(ask, onRecorded) {
  let targets = [];
  const legend = h("legend");
  const radios = DISPOSITIONS.map(([value]) => h("input", { type: "radio", name: "disposition", value }));
  const reason = h("textarea", {
    rows: "2",
    class: "dvr-reason",
    "aria-label": "Reason",
    placeholder: "What was decided, and why?"
  });
  const hint = h("p", { class: "dvr-quiet" });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const done = h("span", { role: "status" });
  const disposition = () => radios.find((radio) => radio.checked)?.value ?? null;
  const record = button("Record judgment", "dvr-record dvr-primary", async () => {
    done.textContent = "";
    refusal.textContent = targets.length > 0 ? "" : "Choose a row, or tick several, to say which findings this answers.";
    if (targets.length === 0) return;
    const sent = { ids: targets.map((row) => row.id), disposition: disposition(), reason: reason.value };
    const refused = await ask("judge", sent);
    refusal.textContent = refused?.message ?? "";
    if (refused) return;
    if (reason.value === sent.reason) element.reset();
    done.textContent = `Recorded: ${count(sent.ids.length, "finding")} ${sent.disposition}.`;
    onRecorded(sent.ids);
  });
  function explain() {
    const meaning = DISPOSITIONS.find(([value]) => value === disposition())?.[2] ?? "";
    const attached = targets.length === 1 ? targets[0].answer : "each finding's own measurement.";
    const measurement = targets.every((row) => row.answer) ? `Attached for you: ${attached}` : "The tool has no measurement for this, so give your own number, or refer it.";
    hint.textContent = disposition() === "declined" && targets.length > 0 ? `${meaning} ${measurement}` : meaning;
  }
  const choices = radios.map(
    (radio, at) => h("label", { title: DISPOSITIONS[at][2] }, radio, DISPOSITIONS[at][1])
  );
  const fields = h(
    "fieldset",
    {},
    legend,
    h("div", { class: "dvr-line" }, ...choices, done),
    hint,
    h("div", { class: "dvr-line" }, reason, record),
    refusal
  );
  const element = h("form", { class: "dvr-section dvr-judgment" }, fields);
  element.addEventListener("submit", (event) => event.preventDefault());
  element.addEventListener("change", explain);
  element.addEventListener("input", () => done.textContent = "");
  return {
    element,
    /** @param {Row[]} rows The findings that the form will answer. */
    aim(rows) {
      targets = rows;
      const names = some(
        rows.map((row) => row.name),
        4
      );
      legend.textContent = rows.length > 0 ? `Judgment on ${count(rows.length, "finding")}: ${names}` : "Judgment: choose a row, or tick several";
      explain();
    }
  };
}

// js/kernel.js
var PATIENCE_MS = 1200;
function connect(model, onWaiting) {
  const pending = /* @__PURE__ */ new Map();
  const overdue = /* @__PURE__ */ new Set();
  function receive({ id, refusal }) {
    pending.get(id)?.(refusal);
    pending.delete(id);
    overdue.delete(id);
    onWaiting(overdue.size > 0);
  }
  model.on("msg:custom", receive);
  function ask(action, details2 = {}) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    setTimeout(() => {
      if (!pending.has(id) || action === "refresh") return;
      overdue.add(id);
      onWaiting(true);
    }, PATIENCE_MS);
    return new Promise((resolve) => {
      pending.set(id, resolve);
      model.send({ id, action, ...details2 });
    });
  }
  return { ask, close: () => model.off("msg:custom", receive) };
}

// js/picture.js
function picture({ panels, design, seq }, png) {
  if (panels.length === 0) {
    const element = h(
      "p",
      { class: "dvr-warning" },
      "This candidate was saved without a picture, so it cannot be reviewed."
    );
    return { element, highlight() {
    }, close() {
    } };
  }
  const url = URL.createObjectURL(new Blob([png], { type: "image/png" }));
  const image = h("img", { src: url, alt: `Stamped layout of ${design}, seq ${seq}`, draggable: "false" });
  const overlay = svg("svg", { "aria-hidden": "true" });
  const view = h("div", { class: "dvr-view" }, image, overlay);
  const tabs = panels.map((panel, at) => {
    const surfaces = panel.stamps.map((stamp) => stamp.surface);
    const label = at === 0 ? "Overview" : `${panel.name.slice(-1)}: ${surfaces[0]} to ${surfaces.at(-1)}`;
    return button(label, "dvr-tab", () => show(panel));
  });
  const frame = h("div", { class: "dvr-frame" }, view);
  frame.style.setProperty(
    "--dvr-shape",
    String(panels[0].box[2] / Math.max(...panels.map(({ box }) => box[3])))
  );
  let shown = panels[0];
  let marked = [];
  function show(panel) {
    shown = panel;
    const [, top, width, height] = panel.box;
    view.style.aspectRatio = `${width} / ${height}`;
    image.style.top = `${-100 * top / height}%`;
    overlay.setAttribute("viewBox", panel.box.join(" "));
    tabs.forEach((tab, at) => tab.ariaPressed = String(panels[at] === panel));
    const stamps = panel.stamps.filter((stamp) => marked.includes(stamp.surface));
    fill(
      overlay,
      ...stamps.flatMap(({ surface, outline, box: [x, y, w, tall] }) => [
        svg("polyline", { points: outline.join(" "), class: "dvr-mark", "data-surface": surface }),
        svg("rect", { x: x - 5, y: y - 4, width: w + 10, height: tall + 8, rx: 6, class: "dvr-ring" })
      ])
    );
  }
  function highlight(surfaces) {
    if (String(surfaces) === String(marked)) return;
    marked = surfaces;
    const holding = panels.filter(
      (panel) => surfaces.every((n) => panel.stamps.some((stamp) => stamp.surface === n))
    );
    const largest = holding.sort((a, b) => b.px_per_mm - a.px_per_mm)[0] ?? panels[0];
    show(surfaces.length > 0 ? largest : shown);
  }
  show(shown);
  const strip = panels.length > 1 && h("div", { class: "dvr-tabs", role: "group", "aria-label": "Panels" }, ...tabs);
  return {
    element: h("div", { class: "dvr-picture" }, strip, frame),
    highlight,
    close: () => URL.revokeObjectURL(url)
  };
}

// js/promote.js
function promoteBar(model, ask) {
  const { seq } = model.get("_candidate");
  const gate = h("span", { class: "dvr-gate" });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const result = h("div", { class: "dvr-promotion", role: "status" });
  const reason = h("input", { type: "text", class: "dvr-force-reason" });
  async function promote(force) {
    const refused = await ask("promote", { force, reason: force ? reason.value : null });
    refusal.textContent = refused?.message ?? "";
    const canForce = refused?.error === "refuse_clearance_violation" || refused?.error === "reason_required";
    if (!canForce && forcing.contains(document.activeElement)) plain.focus();
    forcing.hidden = !canForce;
  }
  const plain = button(`Promote seq ${seq}`, "dvr-promote", () => promote(false));
  const forced = button("Promote past the floors", "dvr-force", () => promote(true));
  const forcing = h(
    "div",
    { class: "dvr-line", hidden: "" },
    h("label", { class: "dvr-field" }, "Reason to force", reason),
    forced
  );
  let wasOpen = "";
  function update() {
    const { open, promotion, rows } = model.get("_record");
    if (String(open) !== wasOpen && forcing.hidden) refusal.textContent = "";
    wasOpen = String(open);
    const settled = rows.length > 0 ? "Every finding has an answer." : "No finding is open.";
    gate.textContent = open.length > 0 ? `${count(open.length, "finding")} to answer first: ${some(open)}.` : settled;
    if (promotion?.seq !== seq)
      return fill(result, promotion && `The design's best is seq ${promotion.seq}.`);
    const [headline, ...rest] = promotion.lines;
    fill(
      result,
      h("strong", {}, headline),
      ...rest.map((text) => h("div", {}, text)),
      h("div", { class: "dvr-quiet" }, promotion.path)
    );
  }
  return {
    element: h(
      "div",
      { class: "dvr-section" },
      h("div", { class: "dvr-line" }, plain, gate),
      refusal,
      forcing,
      result
    ),
    update
  };
}

// js/review.js
function reviewBar(model, ask) {
  const intent = h("input", {
    type: "text",
    class: "dvr-intent",
    placeholder: "What should this lens be? 100 mm f/2 double Gauss"
  });
  const refusal = h("p", { class: "dvr-error", role: "alert" });
  const starts = model.get("_buttons").map(
    (label, reviewer) => button(label, reviewer === 0 ? "dvr-review dvr-primary" : "dvr-review", async () => {
      const refused = await ask("review", { reviewer, intent: intent.value });
      if (refused) refusal.textContent = refused.message;
    })
  );
  const doing = h("span", { role: "status" });
  const cancel = button("Cancel", "dvr-cancel", () => ask("cancel"));
  const running = h(
    "div",
    { class: "dvr-line dvr-progress" },
    h("progress", { "aria-label": "Reviewing" }),
    doing,
    cancel
  );
  const stop = h("p", { class: "dvr-stop", role: "status" });
  let storedIntent = "";
  function update() {
    const { intent: stored, review } = model.get("_record");
    if (intent.value === storedIntent) intent.value = stored;
    storedIntent = stored;
    const isRunning = model.get("_progress") !== "";
    if (!isRunning && document.activeElement === cancel) starts[0].focus();
    running.hidden = !isRunning;
    doing.textContent = model.get("_progress");
    for (const start of starts) start.ariaDisabled = String(isRunning);
    refusal.textContent = model.get("_notice");
    stop.hidden = isRunning;
    stop.dataset.stop = review?.stop ?? "";
    if (!review) return fill(stop, "Not reviewed yet.");
    const title = `${refusal.textContent ? "Earlier review. " : ""}${review.title}. `;
    fill(
      stop,
      h("strong", {}, title),
      review.reason,
      h("span", { class: "dvr-quiet" }, ` ${review.stop}, by ${review.by}`),
      review.rate && h("span", { class: "dvr-quiet dvr-rate" }, review.rate)
    );
  }
  const fields = h(
    "div",
    { class: "dvr-line" },
    h("label", { class: "dvr-field" }, "Intent", intent),
    ...starts
  );
  return { element: h("div", { class: "dvr-section" }, fields, running, refusal, stop), update };
}

// js/table.js
var HEADINGS = ["Where", "Seen", "Measured", "Levers", "Judgment"];
function routingTable(onChange) {
  let rows = [];
  let chosenId = "";
  const ticked = /* @__PURE__ */ new Set();
  const all = h("input", { type: "checkbox", "aria-label": "Tick every open finding" });
  all.addEventListener("change", () => {
    ticked.clear();
    for (const row of rows) if (all.checked && !row.judgment) ticked.add(row.id);
    draw();
  });
  const head = h(
    "tr",
    {},
    h("th", { scope: "col" }, all),
    ...HEADINGS.map((text) => h("th", { scope: "col" }, text))
  );
  const body = h("tbody");
  const element = h(
    "div",
    { class: "dvr-table" },
    h("table", { "aria-label": "Findings" }, h("thead", {}, head), body)
  );
  function line(row) {
    const tick = h("input", {
      type: "checkbox",
      "aria-label": `Tick ${row.name}`,
      "data-focus": `tick ${row.id}`
    });
    tick.checked = ticked.has(row.id);
    const isChosen = row.id === chosenId;
    const opener = h(
      "button",
      {
        type: "button",
        class: "dvr-place",
        "aria-expanded": String(isChosen),
        "data-focus": `open ${row.id}`
      },
      row.place
    );
    const { judgment } = row;
    const tr = h(
      "tr",
      { class: isChosen ? "dvr-row dvr-chosen" : "dvr-row", "data-id": row.id },
      h("td", {}, tick),
      h("td", {}, opener, row.otherSeq !== null && quiet(`on seq ${row.otherSeq}`)),
      h("td", {}, row.seen, quiet(row.source)),
      h(
        "td",
        {},
        h("span", { class: "dvr-status", "data-status": row.status, title: row.meaning }, row.status),
        " ",
        row.summary
      ),
      h(
        "td",
        {},
        ...row.levers.slice(0, isChosen ? 0 : 2).map(({ bound }) => h("code", {}, bound)),
        moreLevers(row, isChosen)
      ),
      h(
        "td",
        {},
        ...judgment ? [h("strong", {}, judgment.disposition), quiet(judgment.reason)] : [h("span", { class: "dvr-open" }, "open")]
      )
    );
    tr.addEventListener("click", (event) => {
      if (event.target !== tick) {
        if (event.target !== opener && getSelection()?.toString()) return;
        chosenId = isChosen ? "" : row.id;
      } else if (tick.checked) ticked.add(row.id);
      else ticked.delete(row.id);
      draw();
      if (event.target !== tick) reveal();
    });
    return isChosen ? [tr, details(row)] : [tr];
  }
  function reveal() {
    const [first, last] = [".dvr-chosen", ".dvr-details"].map(
      (name) => body.querySelector(name)?.getBoundingClientRect()
    );
    if (!first || !last) return;
    const frame = element.getBoundingClientRect();
    element.scrollTop += Math.min(
      Math.max(0, last.bottom - frame.bottom),
      first.top - frame.top - head.offsetHeight
    );
  }
  function draw() {
    const focus = document.activeElement;
    const focusKey = focus instanceof HTMLElement && body.contains(focus) ? focus.dataset.focus : void 0;
    fill(body, ...rows.flatMap(line));
    for (const control of body.querySelectorAll("button, input")) {
      if (control instanceof HTMLElement && control.dataset.focus === focusKey)
        control.focus({ preventScroll: true });
    }
    const open = rows.filter((row) => !row.judgment);
    all.checked = open.length > 0 && open.every((row) => ticked.has(row.id));
    element.hidden = rows.length === 0;
    const chosen = rows.find((row) => row.id === chosenId);
    const gathered = rows.filter((row) => ticked.has(row.id));
    onChange(chosen, gathered.length > 0 || !chosen ? gathered : [chosen]);
  }
  return {
    element,
    /** @param {Row[]} fresh */
    update(fresh) {
      rows = fresh;
      draw();
    },
    /** @param {string[]} ids The findings that have just been judged. */
    release(ids) {
      for (const id of ids) ticked.delete(id);
      if (ids.includes(chosenId)) chosenId = "";
      draw();
    }
  };
}
function quiet(text) {
  return h("div", { class: "dvr-quiet" }, text);
}
function moreLevers({ levers }, isChosen) {
  if (levers.length === 0) return quiet("none");
  return isChosen ? quiet("below") : levers.length > 2 && quiet(`and ${levers.length - 2} more`);
}
function details(row) {
  const { judgment } = row;
  const parts = [
    [
      "Note",
      [
        row.note,
        row.quarantined && h("span", { class: "dvr-quarantine" }, "Quarantined: a number in a note is not evidence.")
      ]
    ],
    ["Verdict", [row.meaning]],
    ["Evidence", row.evidence.map((text) => h("div", {}, text))],
    ["Levers", row.levers.map(({ bound, text }) => h("div", {}, h("code", {}, bound), ` ${text}.`))],
    ["Judgment", judgment ? [`${judgment.disposition} by ${judgment.by}: ${judgment.reason}`] : []]
  ];
  const list = parts.flatMap(
    ([name, content]) => content.length > 0 ? [h("dt", {}, name), h("dd", {}, ...content)] : []
  );
  return h(
    "tr",
    { class: "dvr-details" },
    h("td", { colspan: String(HEADINGS.length + 1) }, h("dl", {}, ...list))
  );
}

// js/widget.js
var WAITING = "Waiting for the kernel, which may be running a cell. Your click is queued and will count once. If the kernel was restarted, run this cell again.";
function render({ model, el }) {
  const root = h("div", { class: "dvr", tabindex: "-1" });
  root.addEventListener("keydown", (event) => event.stopPropagation());
  el.append(root);
  if (model.get("_refusal")) {
    root.append(h("p", { class: "dvr-error", role: "alert" }, model.get("_refusal")));
    return void 0;
  }
  const candidate = model.get("_candidate");
  const waiting = h("p", { class: "dvr-warning dvr-waiting", role: "status" });
  const kernel = connect(model, (isWaiting) => waiting.textContent = isWaiting ? WAITING : "");
  const layout = picture(candidate, model.get("_picture"));
  const review = reviewBar(model, kernel.ask);
  const form = judgmentForm(kernel.ask, (ids) => table.release(ids));
  const table = routingTable((chosen, targets) => {
    layout.highlight(chosen?.surfaces ?? targets.flatMap((row) => row.surfaces));
    form.aim(targets);
  });
  const promote = promoteBar(model, kernel.ask);
  const title = h("strong", { class: "dvr-title" }, `${candidate.design}, seq ${candidate.seq}`);
  const cautions = candidate.cautions.map((text) => h("li", {}, text));
  root.append(
    h("p", {}, title, " ", h("span", { class: "dvr-quiet" }, candidate.about)),
    h(
      "div",
      { class: "dvr-columns" },
      h(
        "div",
        { class: "dvr-section" },
        layout.element,
        h("p", { class: "dvr-audit" }, candidate.audit),
        cautions.length > 0 && h("ul", { class: "dvr-cautions" }, ...cautions)
      ),
      h(
        "div",
        { class: "dvr-section" },
        review.element,
        table.element,
        form.element,
        promote.element,
        waiting
      )
    )
  );
  function showRecord() {
    const { rows } = model.get("_record");
    table.update(rows);
    form.element.hidden = rows.length === 0;
    review.update();
    promote.update();
  }
  const watched = [
    ["_record", showRecord],
    ["_progress", review.update],
    ["_notice", review.update]
  ];
  for (const [trait, show] of watched) model.on(`change:${trait}`, show);
  showRecord();
  kernel.ask("refresh");
  return () => {
    for (const [trait, show] of watched) model.off(`change:${trait}`, show);
    kernel.close();
    layout.close();
  };
}
var widget_default = { render };
export {
  widget_default as default
};
