/** A place that was pointed at: its measurements, its findings, and raising one of one's own. */
import { Button, Facts, Form, Letter, More, Outcome, Sheet } from "../controls.jsx";
import { useApp, useForm } from "../store.js";

export function PlacePanel() {
  const { state, dispatch, ask } = useApp();
  const { lens, rows, record, answers } = state.shown;
  const place = lens.places.find((each) => each.name === state.place) ?? lens.places[0];
  const name = `raise ${lens.revision} ${place.name}`;
  const form = useForm(name);
  const direction = form.fields.direction ?? place.classes[0].value;
  const own = rows.filter(
    (row) =>
      String(row.surfaces) === String(place.surfaces) && (row.surfaces.length || row.where === place.name),
  );
  const also = state.also.includes(place.name) ? state.also.filter((each) => each !== place.name) : [];
  const isAtHead = lens.revision === record.head_revision;

  async function raise() {
    const reply = await form.submit({
      action: "raise_finding",
      surfaces: place.surfaces,
      direction,
      note: form.fields.note ?? "",
    });
    if (reply) dispatch({ type: "choose", finding: reply.result.id });
  }

  /**
   * Whoever writes a note and then corrects its place means the note to go there.
   *
   * @param {string} other
   */
  function correctPlace(other) {
    const [{ note }, there] = [form.fields, `raise ${lens.revision} ${other}`];
    if (note && !state.forms[there]?.note) {
      dispatch({ type: "type", form: there, fields: { note } });
      form.type({ note: "" });
    }
    dispatch({ type: "point", place: other });
  }

  /** @type {(name: string, is_locked: boolean) => Promise<void>} */
  async function setLock(name, is_locked) {
    if (await ask("place", { action: "set_lock", name, is_locked }))
      dispatch({ type: "open", panel: "locks" });
  }

  const foot = (
    <Form class="dvr-judgment" onSend={raise}>
      <select
        aria-label="What looks wrong"
        value={direction}
        onChange={(event) => form.type({ direction: event.currentTarget.value })}
      >
        {place.classes.map(({ value, label }) => (
          <option value={value}>{label}</option>
        ))}
      </select>
      <textarea
        aria-label="Note"
        rows={2}
        placeholder="What do you see? Optional."
        value={form.fields.note ?? ""}
        onInput={(event) => form.type({ note: event.currentTarget.value })}
      />
      <Outcome of={name} />
      <div class="dvr-line dvr-end">
        <Button type="submit" kind="main" isOff={form.isSending || state.sending.notice}>
          Raise it on {place.name.toLowerCase()}
          {lens.configs.length > 1 && `, config. ${lens.config}`}
        </Button>
      </div>
    </Form>
  );
  const title = (
    <select
      aria-label="Place"
      value={place.name}
      onChange={(event) => correctPlace(event.currentTarget.value)}
    >
      {lens.places.map((each) => (
        <option>{each.name}</option>
      ))}
    </select>
  );
  return (
    <Sheet title={title} foot={foot}>
      {also.length > 0 && (
        <p class="dvr-line">
          <span class="dvr-quiet">Also here:</span>
          {also.map((other) => (
            <Button kind="link" onPress={() => dispatch({ type: "point", place: other, also: state.also })}>
              {other}
            </Button>
          ))}
        </p>
      )}
      {place.verdict && (
        <p>
          <b class={place.is_under ? "dvr-bad" : "dvr-warn"}>▲ {place.verdict}</b>
        </p>
      )}
      <Facts facts={place.facts} />
      {own.map((row) => (
        <p>
          <Letter letter={row.letter} tone={row.tone} answer={answers[row.id]} />{" "}
          <Button kind="link" onPress={() => dispatch({ type: "choose", finding: row.id })}>
            {row.seen}: {(answers[row.id]?.decision ?? "open").toLowerCase()}
          </Button>
        </p>
      ))}
      {isAtHead && (
        <div class="dvr-line">
          {place.locks.map(({ value, label }) => {
            const isLocked = record.locked.includes(value);
            return (
              <Button aria-pressed={isLocked} onPress={() => setLock(value, !isLocked)}>
                {isLocked ? label.replace("Lock", "Locked: free") : label}
              </Button>
            );
          })}
        </div>
      )}
      {isAtHead && place.roles.length > 0 && (
        <More title="Correct what it is taken for">
          <div class="dvr-line">
            {place.roles.map(({ value, label }) => (
              <Button
                aria-pressed={value === place.role}
                onPress={() => ask("place", { action: "set_role", surfaces: place.surfaces, role: value })}
              >
                {label}
              </Button>
            ))}
          </div>
        </More>
      )}
      <Outcome of="place" />
    </Sheet>
  );
}
