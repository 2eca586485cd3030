"""What the kernel sends to the screen. scripts/build_types.py turns these into the front end's types."""

from collections.abc import Sequence
from typing import Literal

from dvr_widget.base.record import Record
from dvr_widget.checks.acceptance import Acceptance
from dvr_widget.figure.layout import Outline
from dvr_widget.figure.panels import Box, Point, Stamp
from dvr_widget.findings.classes import PlaceKind
from dvr_widget.findings.readings import Reading

Tone = Literal["bad", "warn", "quiet", "good"]
Decision = Literal["acted", "declined", "referred", "accepted", "superseded"]


class Option(Record):
    value: str
    label: str


class Fact(Record):
    label: str
    value: str


class PanelView(Record):
    """`room` is the part of the sheet that holds the lens, and `origin` the pixel of surface 1's vertex."""

    title: str
    room: Box
    origin: Point
    px_per_mm: float
    stamps: tuple[Stamp, ...]


class PlaceView(Record):
    """`classes` can be raised on it. `locks` are the names of those that can be set on it."""

    kind: PlaceKind
    name: str
    surfaces: tuple[int, ...]
    facts: list[Fact]
    classes: list[Option]
    verdict: str | None = None
    is_under: bool = False
    height: float = 0.5
    role: str | None = None
    roles: Sequence[Option] = ()
    locks: Sequence[Option] = ()


class LensView(Record):
    """One candidate under the terms in force. `key` tells its design from any other on this computer."""

    key: str
    design: str
    seq: int
    revision: int
    config: int
    configs: list[Option]
    numbers: str
    about: list[Fact]
    shop: str
    cautions: list[str]
    has_picture: bool
    panels: list[PanelView]
    places: list[PlaceView]


class Gauge(Record):
    """A number against what is expected of it. `spread` is the atlas's value at each of `percentiles`.

    `caption` follows the `value` in a headline, `short` fits a cell, and `among` is the title of the spread.
    """

    reading: Reading
    value: str
    caption: str
    short: str
    among: str
    spread: tuple[float, ...] = ()
    percentiles: tuple[float, ...] = ()


class Bar(Record):
    label: str
    value: float
    text: str


class LeverView(Record):
    """`why_not` says why it can be exported but not tried."""

    action: str
    operand: str
    target: str
    unit: str
    text: str
    ask: str | None
    n_siblings: int
    why_not: str | None


class Answer(Record):
    decision: str
    reason: str
    by: str
    has_lapsed: bool = False


class Precedent(Answer):
    id: str
    seen: str
    is_alike: bool
    revision: int
    then: str
    now: str
    caution: str | None


class Row(Record):
    """A finding, or several `ids` that are one finding on several pictures.

    `surfaces` are numbered as on the picture, and are empty if it has no place there. `height` is where it is
    worst, from 0 on the axis to 1 at the rim. Rows with one `kin` may be answered together.
    `referred_before` is the same finding as it was last referred, on revision `referred_on`.
    """

    id: str
    ids: list[str]
    letter: str
    where: str
    seen: str
    by: str
    note: str
    has_unchecked_number: bool
    surfaces: tuple[int, ...]
    height: float
    config: int | None
    revision: int
    is_earlier: bool
    kin: str
    can_be_waived: bool
    status: str
    route: str
    verdict: str
    meaning: str
    tone: Tone
    opinion: str
    summary: str
    since: str | None
    gauges: list[Gauge]
    lines: list[str]
    sensitivity: list[Bar]
    travel: list[Bar]
    floor: float | None
    measurement: str | None
    advice: str | None
    levers: list[LeverView]
    precedents: list[Precedent]
    referred_before: list[str]
    referred_on: int | None


class ReviewView(Record):
    title: str
    reason: str
    by: str
    rate: str | None
    has_findings: bool


class PromotionView(Record):
    seq: int
    revision: int
    lines: list[str]
    path: str


class Leaves(Record):
    """What promoting would leave: spaces `under` a floor with no waiver, and all else in `lines`.

    `losses` are what the repairs have cost together, since the designer's own revision `lost_since`.
    """

    under: list[str]
    lines: list[str]
    lost_since: int | None
    losses: list[str]


class RecordView(Record):
    """`version` changes with anything on record. `repeatable` are findings with an earlier decision on offer.

    `unraised` are the places of this picture that are under a floor and have no finding. `locked` names
    the designer's own locks, as numbered on the head.
    """

    version: str
    intent: str
    asks_for_shop: bool
    review: ReviewView | None
    head_seq: int
    head_revision: int
    n_revisions: int
    n_open: int
    unraised: list[tuple[int, int]]
    repeatable: list[str]
    locked: list[str]
    waivers: list[str]
    promotion: PromotionView | None
    cautions: list[str]


class Curve(Record):
    field: int
    before: list[float | None]
    after: list[float | None]


class Spot(Record):
    field: int
    before: Bar
    after: Bar


class Imagery(Record):
    """Two lenses in one configuration. A curve has the lower of a field's two MTFs at the `frequencies`."""

    spots: list[Spot]
    curves: list[Curve]
    frequencies: list[float]
    frequency_unit: str


class Loss(Record):
    row: Acceptance
    label: str
    unit: str
    cells: tuple[str, str, str]


class TrialView(Record):
    """A trial of candidate `seq`.

    `spent` are the losses that a target of the designer's allows, and `gathered` those of several repairs.
    `reached` are the designer's targets that the lens missed and the trial meets. One that
    `is_of_a_limit` mends a floor or a ceiling, and any other only meets its lever's target.
    """

    number: int
    seq: int
    revision: int
    config: int
    ids: list[str]
    title: str
    is_met: bool
    is_redesign: bool
    is_of_a_limit: bool
    moved: str
    remade: str
    costs: list[str]
    spent: list[str]
    reached: list[str]
    gathered: list[str]
    finer: list[str]
    not_met: list[str]
    places: list[tuple[str, str, str, str]]
    changes: list[tuple[str, str, str]]
    all_changes: list[tuple[str, str, str]]
    losses: list[Loss]
    cautions: list[str]
    imagery: Imagery
    n_locks: int
    outlines: list[Outline]


class ReviewButton(Record):
    """A review is asked for by its `label`, so a picture goes only where the button said."""

    label: str
    is_vision: bool
    is_of_all_configs: bool = False
    is_replay: bool = False


class Refusal(Record):
    """`token` is for the front end's logic, and is never shown. `detail` is for reporting our own fault."""

    token: str
    message: str
    detail: str | None = None


class Activity(Record):
    """What is going on now. `job` is the step that a review or a trial has reached.

    `changed_from` is the revision that the `changed_file` last held, if that is not the one in work.
    """

    buttons: Sequence[ReviewButton] = ()
    job: str | None = None
    failure: Refusal | None = None
    unreadable: str | None = None
    changed_file: str | None = None
    changed_from: int | None = None
    behind_file: str | None = None
    behind_at: int | None = None


class Shown(Record):
    """Each field is one trait of the widget, so that a judgment resends little."""

    lens: LensView
    rows: list[Row]
    answers: dict[str, Answer]
    record: RecordView
    trial: TrialView | None
    activity: Activity


class Setting(Record):
    """`value` is the designer's own, or empty. `source` says what is in force, and whence."""

    name: str
    label: str
    unit: str
    value: str
    source: str


class ShopView(Record):
    name: str
    label: str
    about: str
    n_flagged: int | None
    is_in_force: bool
    is_recommended: bool


class Shops(Record):
    shops: list[ShopView]
    reason: str
    limits: list[Setting]


class Targets(Record):
    targets: list[Setting]


class LockView(Record):
    name: str
    text: str
    is_found: bool
    is_lifted: bool


class LockList(Record):
    locks: list[LockView]
    groups: list[tuple[int, int]]
    lost: list[str]


class PlannedPlace(Record):
    name: str
    lever: LeverView
    now: str
    is_included: bool
    remark: str | None


class Plan(Record):
    """The places that a lever would act on. The finding's own comes first."""

    places: list[PlannedPlace]


class CandidateView(Record):
    seq: int
    revision: int
    config: int
    descent: str
    about: str
    when: str
    n_open: int
    is_promoted: bool


class History(Record):
    candidates: list[CandidateView]
    has_more: bool


class Compared(Record):
    """The other candidate's `outlines`, to lay over the one on show.

    `losses` are the material ones from `before` to `after`, and `cautions` say what could not be compared.
    """

    seq: int
    other_seq: int
    before: str
    after: str
    other: str
    changes: list[tuple[str, str, str]]
    losses: list[str]
    cautions: list[str]
    imagery: Imagery | None
    outlines: list[Outline]


class Download(Record):
    """The file's bytes travel beside it."""

    name: str
    warning: str | None = None


class Raised(Record):
    id: str


class Results(Record):
    """What each request that has a result gives."""

    shops: Shops
    targets: Targets
    locks: LockList
    leaves: Leaves
    history: History
    compare: Compared
    plan_lever: Plan
    export_lever: Download
    download: Download
    raise_finding: Raised
