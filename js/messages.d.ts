/** Generated from the kernel side by `npm run types`. */

export interface Messages {
  shown: Shown;
  message: Message;
  results: Results;
  refusal: Refusal;
}
/**
 * Each field is one trait of the widget, so that a judgment resends little.
 */
export interface Shown {
  lens: LensView;
  rows: Row[];
  answers: {
    [k: string]: Answer;
  };
  record: RecordView;
  trial: TrialView | null;
  activity: Activity;
}
/**
 * One candidate under the terms in force. `key` tells its design from any other on this computer.
 */
export interface LensView {
  key: string;
  design: string;
  seq: number;
  revision: number;
  config: number;
  configs: Option[];
  numbers: string;
  about: Fact[];
  shop: string;
  cautions: string[];
  has_picture: boolean;
  panels: PanelView[];
  places: PlaceView[];
}
export interface Option {
  value: string;
  label: string;
}
export interface Fact {
  label: string;
  value: string;
}
/**
 * `room` is the part of the sheet that holds the lens, and `origin` the pixel of surface 1's vertex.
 */
export interface PanelView {
  title: string;
  /**
   * @minItems 4
   * @maxItems 4
   */
  room: [number, number, number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  origin: [number, number];
  px_per_mm: number;
  stamps: Stamp[];
}
/**
 * A surface's number on the sheet, and the surface itself, in pixels of the whole sheet.
 */
export interface Stamp {
  surface: number;
  label: string;
  /**
   * @minItems 4
   * @maxItems 4
   */
  box: [number, number, number, number];
  outline: [number, number][];
}
/**
 * `classes` can be raised on it. `locks` are the names of those that can be set on it.
 */
export interface PlaceView {
  kind: "glass" | "air" | "cement" | "surface" | "system";
  name: string;
  surfaces: number[];
  facts: Fact[];
  classes: Option[];
  verdict: string | null;
  is_under: boolean;
  height: number;
  role: string | null;
  roles: Option[];
  locks: Option[];
}
/**
 * A finding, or several `ids` that are one finding on several pictures.
 *
 * `surfaces` are numbered as on the picture, and are empty if it has no place there. `height` is where it is
 * worst, from 0 on the axis to 1 at the rim. Rows with one `kin` may be answered together.
 * `referred_before` is the same finding as it was last referred, on revision `referred_on`.
 */
export interface Row {
  id: string;
  ids: string[];
  letter: string;
  where: string;
  seen: string;
  by: string;
  note: string;
  has_unchecked_number: boolean;
  surfaces: number[];
  height: number;
  config: number | null;
  revision: number;
  is_earlier: boolean;
  kin: string;
  can_be_waived: boolean;
  status: string;
  route: string;
  verdict: string;
  meaning: string;
  tone: "bad" | "warn" | "quiet" | "good";
  opinion: string;
  summary: string;
  since: string | null;
  gauges: Gauge[];
  lines: string[];
  sensitivity: Bar[];
  travel: Bar[];
  floor: number | null;
  measurement: string | null;
  advice: string | null;
  levers: LeverView[];
  precedents: Precedent[];
  referred_before: string[];
  referred_on: number | null;
}
/**
 * A number against what is expected of it. `spread` is the atlas's value at each of `percentiles`.
 *
 * `caption` follows the `value` in a headline, `short` fits a cell, and `among` is the title of the spread.
 */
export interface Gauge {
  reading: Reading;
  value: string;
  caption: string;
  short: string;
  among: string;
  spread: number[];
  percentiles: number[];
}
/**
 * One test of one place. A `value` from `low` to `high` is as `expected`, which says so in words.
 *
 * `percentile` is the share of the `n_compared` places in the atlas that lie under the value. `supports` is
 * None for a number that is only there to inform. `alarm` is what the geometry screen says if it is rare
 * enough to raise. It holds no number, since it becomes a note, and a note is part of a finding's id.
 */
export interface Reading {
  name: string;
  title: string;
  surfaces: number[];
  value: number;
  unit: string;
  expected: string;
  text: string;
  supports: boolean | null;
  low: number | null;
  high: number | null;
  percentile: number | null;
  n_compared: number | null;
  alarm: string | null;
}
export interface Bar {
  label: string;
  value: number;
  text: string;
}
/**
 * `why_not` says why it can be exported but not tried.
 */
export interface LeverView {
  action: string;
  operand: string;
  target: string;
  unit: string;
  text: string;
  ask: string | null;
  n_siblings: number;
  why_not: string | null;
}
export interface Precedent {
  decision: string;
  reason: string;
  by: string;
  has_lapsed: boolean;
  id: string;
  seen: string;
  is_alike: boolean;
  revision: number;
  then: string;
  now: string;
  caution: string | null;
}
export interface Answer {
  decision: string;
  reason: string;
  by: string;
  has_lapsed: boolean;
}
/**
 * `version` changes with anything on record. `repeatable` are findings with an earlier decision on offer.
 *
 * `unraised` are the places of this picture that are under a floor and have no finding. `locked` names
 * the designer's own locks, as numbered on the head.
 */
export interface RecordView {
  version: string;
  intent: string;
  asks_for_shop: boolean;
  review: ReviewView | null;
  head_seq: number;
  head_revision: number;
  n_revisions: number;
  n_open: number;
  unraised: [number, number][];
  repeatable: string[];
  locked: string[];
  waivers: string[];
  promotion: PromotionView | null;
  cautions: string[];
}
export interface ReviewView {
  title: string;
  reason: string;
  by: string;
  rate: string | null;
  has_findings: boolean;
}
export interface PromotionView {
  seq: number;
  revision: number;
  lines: string[];
  path: string;
}
/**
 * A trial of candidate `seq`.
 *
 * `spent` are the losses that a target of the designer's allows, and `gathered` those of several repairs.
 * `reached` are the designer's targets that the lens missed and the trial meets. One that
 * `is_of_a_limit` mends a floor or a ceiling, and any other only meets its lever's target.
 */
export interface TrialView {
  number: number;
  seq: number;
  revision: number;
  config: number;
  ids: string[];
  title: string;
  is_met: boolean;
  is_redesign: boolean;
  is_of_a_limit: boolean;
  moved: string;
  remade: string;
  costs: string[];
  spent: string[];
  reached: string[];
  gathered: string[];
  finer: string[];
  not_met: string[];
  places: [string, string, string, string][];
  changes: [string, string, string][];
  all_changes: [string, string, string][];
  losses: Loss[];
  cautions: string[];
  imagery: Imagery;
  n_locks: number;
  outlines: [number, number][][];
}
export interface Loss {
  row: Acceptance;
  label: string;
  unit: string;
  /**
   * @minItems 3
   * @maxItems 3
   */
  cells: [string, string, string];
}
/**
 * One measure in one configuration: of the system, of one `field`, or of the element at `place`.
 *
 * `loss` says how much worse it is with the lever than now or than without the lever, whichever is more, in
 * units of what is material. So it is a cost above 1. `frequency` is an MTF's, in cycles/mm, or for an
 * afocal lens in cycles/mrad.
 */
export interface Acceptance {
  measure: string;
  name: string;
  config: number;
  field: number | null;
  place: [number, number] | null;
  frequency: number | null;
  unit: string;
  now: number | null;
  without_lever: number | null;
  with_lever: number | null;
  loss: number;
  is_cost: boolean;
}
/**
 * Two lenses in one configuration. A curve has the lower of a field's two MTFs at the `frequencies`.
 */
export interface Imagery {
  spots: Spot[];
  curves: Curve[];
  frequencies: number[];
  frequency_unit: string;
}
export interface Spot {
  field: number;
  before: Bar;
  after: Bar;
}
export interface Curve {
  field: number;
  before: (number | null)[];
  after: (number | null)[];
}
/**
 * What is going on now. `job` is the step that a review or a trial has reached.
 *
 * `changed_from` is the revision that the `changed_file` last held, if that is not the one in work.
 */
export interface Activity {
  buttons: ReviewButton[];
  job: string | null;
  failure: Refusal | null;
  unreadable: string | null;
  changed_file: string | null;
  changed_from: number | null;
  behind_file: string | null;
  behind_at: number | null;
}
/**
 * A review is asked for by its `label`, so a picture goes only where the button said.
 */
export interface ReviewButton {
  label: string;
  is_vision: boolean;
  is_of_all_configs: boolean;
  is_replay: boolean;
}
/**
 * `token` is for the front end's logic, and is never shown. `detail` is for reporting our own fault.
 */
export interface Refusal {
  token: string;
  message: string;
  detail: string | null;
}
/**
 * A click means candidate `seq`, which was on the screen, whatever is on show by the time it arrives.
 */
export interface Message {
  id: string;
  seq: number;
  request:
    | Plain
    | ToCandidate
    | ShowConfig
    | ListHistory
    | StartReview
    | SetIntent
    | SetReviewer
    | RaiseFinding
    | Judge
    | RepeatDecisions
    | Promote
    | ChooseShop
    | Apply
    | SetLock
    | SetRole
    | UseLever
    | SettleTrial
    | Fetch;
}
/**
 * A request that needs nothing more.
 */
export interface Plain {
  action:
    | "opened"
    | "closed"
    | "cancel"
    | "dismiss"
    | "shops"
    | "targets"
    | "locks"
    | "leaves"
    | "save_changed_file";
}
export interface ToCandidate {
  action: "show" | "go_back" | "compare";
  other: number;
}
export interface ShowConfig {
  action: "show_config";
  config: number;
}
export interface ListHistory {
  action: "history";
  most: number;
}
export interface StartReview {
  action: "review";
  button: string;
  intent: string;
}
export interface SetIntent {
  action: "set_intent";
  intent: string;
}
export interface SetReviewer {
  action: "set_reviewer";
  kind: "claude" | "command" | "screen" | "replay";
  model: string;
  base_url: string;
  command: string;
}
export interface RaiseFinding {
  action: "raise_finding";
  surfaces: number[];
  direction: string;
  note: string;
}
export interface Judge {
  action: "judge";
  ids: string[];
  decision: "acted" | "declined" | "referred" | "accepted" | "superseded";
  reason: string;
}
export interface RepeatDecisions {
  action: "repeat_decisions";
  ids: string[];
}
/**
 * With a `reason`, it is forced past the floors.
 */
export interface Promote {
  action: "promote";
  reason: string | null;
}
export interface ChooseShop {
  action: "choose_shop";
  name: string;
}
/**
 * `fields` are only those that were edited, as typed. An empty one is given up.
 */
export interface Apply {
  action: "set_limits" | "set_targets";
  fields: {
    [k: string]: string;
  };
  for_all_configs: boolean;
}
export interface SetLock {
  action: "set_lock";
  name: string;
  is_locked: boolean;
}
export interface SetRole {
  action: "set_role";
  surfaces: number[];
  role: string;
}
/**
 * `target` is None unless it was edited. `siblings` holds those edited, with None for one left out.
 *
 * `lever` is an index, and `operand` what stood there on the screen.
 */
export interface UseLever {
  action: "plan_lever" | "export_lever" | "try_lever";
  finding: string;
  lever: number;
  operand: string;
  target: string | null;
  siblings: {
    [k: string]: string | null;
  };
  format: "text" | "mf" | "zmx";
  scope: "least" | "free";
}
export interface SettleTrial {
  action: "keep" | "discard" | "decline_trial";
  number: number;
}
export interface Fetch {
  action: "download";
  suffix: ".html" | ".csv" | ".json" | ".zmx";
}
/**
 * What each request that has a result gives.
 */
export interface Results {
  shops: Shops;
  targets: Targets;
  locks: LockList;
  leaves: Leaves;
  history: History;
  compare: Compared;
  plan_lever: Plan;
  export_lever: Download;
  download: Download;
  raise_finding: Raised;
}
export interface Shops {
  shops: ShopView[];
  reason: string;
  limits: Setting[];
}
export interface ShopView {
  name: string;
  label: string;
  about: string;
  n_flagged: number | null;
  is_in_force: boolean;
  is_recommended: boolean;
}
/**
 * `value` is the designer's own, or empty. `source` says what is in force, and whence.
 */
export interface Setting {
  name: string;
  label: string;
  unit: string;
  value: string;
  source: string;
}
export interface Targets {
  targets: Setting[];
}
export interface LockList {
  locks: LockView[];
  groups: [number, number][];
  lost: string[];
}
export interface LockView {
  name: string;
  text: string;
  is_found: boolean;
  is_lifted: boolean;
}
/**
 * What promoting would leave: spaces `under` a floor with no waiver, and all else in `lines`.
 *
 * `losses` are what the repairs have cost together, since the designer's own revision `lost_since`.
 */
export interface Leaves {
  under: string[];
  lines: string[];
  lost_since: number | null;
  losses: string[];
}
export interface History {
  candidates: CandidateView[];
  has_more: boolean;
}
export interface CandidateView {
  seq: number;
  revision: number;
  config: number;
  descent: string;
  about: string;
  when: string;
  n_open: number;
  is_promoted: boolean;
}
/**
 * The other candidate's `outlines`, to lay over the one on show.
 *
 * `losses` are the material ones from `before` to `after`, and `cautions` say what could not be compared.
 */
export interface Compared {
  seq: number;
  other_seq: number;
  before: string;
  after: string;
  other: string;
  changes: [string, string, string][];
  losses: string[];
  cautions: string[];
  imagery: Imagery | null;
  outlines: [number, number][][];
}
/**
 * The places that a lever would act on. The finding's own comes first.
 */
export interface Plan {
  places: PlannedPlace[];
}
export interface PlannedPlace {
  name: string;
  lever: LeverView;
  now: string;
  is_included: boolean;
  remark: string | null;
}
/**
 * The file's bytes travel beside it.
 */
export interface Download {
  name: string;
  warning: string | null;
}
export interface Raised {
  id: string;
}
