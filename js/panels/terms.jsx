/** The terms that belong to the whole design: its shop and limits, targets, locks and waivers. */
/** @import {ComponentChildren} from "preact" */
/** @import {Apply, Setting} from "../messages.js" */
import { useEffect, useRef } from "preact/hooks";
import { Button, count, Form, List, Outcome, Pending, Sheet } from "../controls.jsx";
import { Opener } from "../header.jsx";
import { useApp, useForm, useResult } from "../store.js";

/** @param {{children: ComponentChildren, foot?: ComponentChildren}} props */
function Terms({ children, foot }) {
  const tabs = (
    <span class="dvr-tabs">
      <Opener panel="shop">Shop</Opener>
      <Opener panel="targets">Targets</Opener>
      <Opener panel="locks">Locks</Opener>
      <Opener panel="waivers">Waivers</Opener>
    </span>
  );
  return (
    <Sheet title={tabs} foot={foot}>
      {children}
    </Sheet>
  );
}

/**
 * Fields that are edited say so until they are applied, and what is in force stands under each.
 *
 * @param {Apply["action"]} action
 * @param {Setting[] | undefined} settings
 */
function useSettings(action, settings) {
  const form = useForm(action);
  const edited = settings?.filter(({ name, value }) => (form.fields[name] ?? value) !== value) ?? [];
  const fields = Object.fromEntries(edited.map(({ name }) => [name, form.fields[name] ?? ""]));
  const isQueued = useRef(false);
  function apply() {
    // An Enter that comes while the last field is on its way waits its turn.
    isQueued.current = form.isSending;
    if (edited.length) form.submit({ action, fields, for_all_configs: form.fields.all !== "false" });
  }
  useEffect(() => {
    if (isQueued.current && !form.isSending) apply();
  });
  const body = (
    <Form class="dvr-settings" onSend={apply}>
      {settings?.map((setting) => (
        <label key={setting.name} class={edited.includes(setting) ? "dvr-edited" : ""}>
          <span>{setting.label}</span>
          <input
            aria-label={setting.label}
            size={7}
            value={form.fields[setting.name] ?? setting.value}
            onInput={(event) => form.type({ [setting.name]: event.currentTarget.value })}
          />
          <span>{setting.unit}</span>
          <small>
            {edited.includes(setting) && <b class="dvr-warn">Not applied. </b>}
            {setting.source}
          </small>
        </label>
      ))}
    </Form>
  );
  const foot = edited.length > 0 && (
    <>
      <Outcome of={action} />
      <div class="dvr-line dvr-end">
        <Button onPress={form.clear}>Revert</Button>
        <Button kind="main" isOff={form.isSending} onPress={apply}>
          Apply {count(edited.length, "change")}
        </Button>
      </div>
    </>
  );
  return { form, body, foot, edited };
}

/** @param {{isBrief?: boolean}} props */
export function ShopChoice({ isBrief }) {
  const { state, ask } = useApp();
  const found = useResult({ action: "shops" });
  if (!found) return <Pending of="shops" />;
  return (
    <div class="dvr-stack">
      {found.shops.map((shop) => (
        <Button
          kind={shop.is_recommended && state.shown.record.asks_for_shop ? "card dvr-advised" : "card"}
          aria-pressed={shop.is_in_force}
          title={shop.about}
          isOff={state.sending.shop || shop.n_flagged === null}
          onPress={() => ask("shop", { action: "choose_shop", name: shop.name })}
        >
          <b>
            {shop.is_in_force && "✓ "}
            {shop.label}
            {shop.is_recommended && ", recommended"}
          </b>
          <span>{shop.n_flagged === null ? "unreadable" : `${shop.n_flagged} under its floors`}</span>
          {(!isBrief || shop.n_flagged === null) && <small>{shop.about}</small>}
        </Button>
      ))}
      <Outcome of="shop" />
      <p class="dvr-quiet">{found.reason}</p>
    </div>
  );
}

export function ShopPanel() {
  const { state } = useApp();
  const known = state.results.shops?.result;
  const { form, body, foot, edited } = useSettings("set_limits", known?.limits);
  const asksWhere = state.shown.lens.configs.length > 1 && edited.some(({ name }) => name.startsWith("max"));
  const where = asksWhere && (
    <label class="dvr-check">
      <input
        type="checkbox"
        checked={form.fields.all !== "false"}
        onChange={(event) => form.type({ all: String(event.currentTarget.checked) })}
      />
      Set the ceiling in every configuration
    </label>
  );
  return (
    <Terms foot={foot && [where, foot]}>
      <ShopChoice isBrief />
      <h4>Your own limits. Choosing another shop clears the floors.</h4>
      {body}
    </Terms>
  );
}

export function TargetsPanel() {
  const found = useResult({ action: "targets" });
  const { body, foot } = useSettings("set_targets", found?.targets);
  return (
    <Terms foot={foot}>
      <p class="dvr-quiet">
        A target outranks every finding. It is also a budget: a trial may let any field get worse, up to the
        target. Empty a box to give a target up.
      </p>
      {found ? body : <Pending of="targets" />}
    </Terms>
  );
}

export function LocksPanel() {
  const { state, ask } = useApp();
  const found = useResult({ action: "locks" });
  const form = useForm("new lock");
  const typed = form.fields.distance ?? "";
  const foot = (
    <Form
      onSend={() => form.submit({ action: "set_lock", name: `distance:${typed.trim()}`, is_locked: true })}
    >
      <Outcome of="new lock" />
      <div class="dvr-line">
        <label>
          Hold the distance{" "}
          <input
            size={5}
            placeholder="1-14"
            value={typed}
            onInput={(event) => form.type({ distance: event.currentTarget.value })}
          />
        </label>
        <Button type="submit">Lock</Button>
      </div>
    </Form>
  );
  return (
    <Terms foot={foot}>
      <p class="dvr-quiet">
        A repair keeps to these. Linked groups stay linked, but a distance is fixed only if you lock it. To
        lock a place, click it.
      </p>
      {!found && <Pending of="locks" />}
      {found?.locks.map((lock) => (
        <div class="dvr-entry" key={lock.name}>
          <span class={lock.is_lifted ? "dvr-quiet" : ""}>
            {lock.is_lifted ? <s>{lock.text}</s> : lock.text}{" "}
            <small>{lock.is_lifted ? "Lifted" : lock.is_found ? "Found in the lens" : "Yours"}</small>
          </span>
          <Button
            isOff={state.sending.lock}
            onPress={() => ask("lock", { action: "set_lock", name: lock.name, is_locked: lock.is_lifted })}
          >
            {lock.is_lifted ? "Restore" : lock.is_found ? "Lift" : "Remove"}
          </Button>
        </div>
      ))}
      {found?.locks.length === 0 && <p>Nothing is locked.</p>}
      {Boolean(found?.groups.length) && (
        <p>These move as one: {found?.groups.map((group) => group.join("-")).join(", ")}.</p>
      )}
      <List class="dvr-warn" items={found?.lost ?? []} />
      <Outcome of="lock" />
    </Terms>
  );
}

export function WaiversPanel() {
  const { waivers } = useApp().state.shown.record;
  return (
    <Terms>
      <p class="dvr-quiet">
        Accepting a finding waives its place, until that gets worse. To withdraw a waiver, change that
        judgment.
      </p>
      {waivers.length ? <List items={waivers} /> : <p>Nothing is waived.</p>}
    </Terms>
  );
}
