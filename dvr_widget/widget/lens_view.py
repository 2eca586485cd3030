"""A candidate as the screen shows it: its picture's geometry, and each place that can be pointed at."""

from math import isfinite
from pathlib import Path

from dvr_widget.base.files import file_stem
from dvr_widget.base.wording import mm, span
from dvr_widget.checks.clearance import Audit
from dvr_widget.checks.first_order import has_nominal_f_number
from dvr_widget.checks.image_quality import out_of_focus
from dvr_widget.checks.limits import Limits
from dvr_widget.checks.shop_rules import radius_of
from dvr_widget.checks.shoulders import shoulders
from dvr_widget.checks.spaces import Space, is_window
from dvr_widget.checks.speed import f_number_passed
from dvr_widget.checks.zoom import is_zoom
from dvr_widget.figure.layout import lens_room, origin_on
from dvr_widget.figure.panels import Panel
from dvr_widget.findings.classes import PlaceKind, classes_for
from dvr_widget.findings.evidence import describe_system, space_name
from dvr_widget.lens.roles import FILMS, ROLE_WORDS
from dvr_widget.report import summaries
from dvr_widget.report.words import RevisionOf
from dvr_widget.widget.views import Fact, LensView, Option, PanelView, PlaceView
from dvr_widget.widget.wording import capital, plain
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.left_behind import WARNING
from dvr_widget.workspace.repair_labels import is_repaired

SHOP_LABELS = {"ground": "ground glass", "moulded": "moulded optics"}


def lens_view(candidate: Candidate, revision_of: RevisionOf) -> LensView:
    envelope, audit = candidate.envelope, candidate.audit
    numbers, rooms = audit.clearance.first_order, shoulders(audit)
    stamped = [n for n in envelope.surface_labels or () if n < len(audit.lens.surfaces)]
    about = _facts(
        ("File", envelope.source_name),
        ("Label", None if envelope.label == "candidate" or is_repaired(envelope.label) else envelope.label),
        ("First order", capital(describe_system(numbers))),
        ("Floors", capital(summaries.floors(audit.clearance.limits))),
    )
    late = "The key on the saved picture shows the floors or roles of its day, which have since changed."
    brief = (
        numbers.efl and f"{numbers.efl:.4g} mm",
        _aperture(audit),
        numbers.back_focus is not None
        and not summaries.image_in_glass(audit.lens)
        and _to_the_image(audit, numbers.back_focus),
    )
    return LensView(
        key=file_stem(envelope.design_name, f"{Path(envelope.zmx_path).parent} {envelope.design_name}"),
        design=envelope.design_name,
        seq=envelope.seq,
        revision=envelope.revision,
        config=envelope.config_evaluated,
        configs=_configs(candidate),
        numbers="\u2002".join(part for part in brief if isinstance(part, str)),
        about=about,
        shop=_shop(audit.clearance.limits),
        cautions=[
            *(plain(each, revision_of) for each in summaries.cautions(envelope) if not WARNING.match(each)),
            *summaries.image_in_glass(audit.lens),
            *summaries.misfits([audit]),
            *[late] * (not candidate.is_current),
        ],
        has_picture=envelope.png_ok,
        panels=[_panel(audit, panel, at) for at, panel in enumerate(envelope.panels)],
        places=[
            *(_space(audit, space, rooms.get(space.surfaces)) for space in audit.clearance.spaces),
            *(_surface(audit, number) for number in stamped),
            PlaceView(kind="system", name="Whole lens", surfaces=(), facts=about, classes=_classes("system")),
        ],
    )


def _to_the_image(audit: Audit, back_focus: float) -> str:
    """Behind a cover glass it is not the room behind the last element, which a designer would expect."""
    last = tuple(audit.lens.faces[-2:])
    if len(last) == 2 and audit.lens.surfaces[last[0]].glass and is_window(audit.lens, (last[0], last[1])):
        return f"image {back_focus:.4g} mm behind window"
    return f"{'image at' if out_of_focus(audit.beam) else 'back focus'} {back_focus:.4g} mm"


def _aperture(audit: Audit) -> str | None:
    if passed := f_number_passed(audit):
        return f"cut to f/{passed:.3g}"
    if has_nominal_f_number(audit.lens):
        working = audit.performance.working_f_number
        return f"working f/{working:.3g}" if working else None
    f_number = audit.clearance.first_order.f_number
    return f"f/{f_number:.3g}" if f_number else None


def config_name(candidate: Candidate, config: int) -> str:
    """A zoom position is known by its focal length, and a focus position by where its object is."""
    design = candidate.design_audit
    efl = design[config].clearance.efl if is_zoom(design) else None
    away, *every = (each.lens.surfaces[0].thickness for each in (design[config], *design.audits))
    if efl:
        is_near = isfinite(away) and not all(map(isfinite, every))
        return f"{config}: {efl:.{1 if abs(efl) < 100 else 0}f} mm" + ", near" * is_near
    if len(set(every)) == 1:
        return str(config)
    return f"{config}: object at {f'{away:.0f} mm' if isfinite(away) else 'infinity'}"


def _configs(candidate: Candidate) -> list[Option]:
    return [
        Option(value=str(each), label=f"Config. {config_name(candidate, each)}")
        for each in candidate.design_audit.limits
    ]


def _shop(limits: Limits) -> str:
    has_own = limits.has_own_floor
    if limits.shop is None:
        return "your floors" if has_own else "not chosen"
    return SHOP_LABELS.get(limits.shop, limits.shop) + ", amended" * has_own


def _panel(audit: Audit, panel: Panel, at: int) -> PanelView:
    numbers = [stamp.surface for stamp in panel.stamps]
    return PanelView(
        title=f"Surfaces {min(numbers)}\u2013{max(numbers)}" if at and numbers else "Whole lens",
        room=lens_room(panel),
        origin=origin_on(panel, audit.lens),
        px_per_mm=panel.px_per_mm,
        stamps=panel.stamps,
    )


def _classes(kind: PlaceKind) -> list[Option]:
    return [Option(value=each.name, label=each.title) for each in classes_for(kind)]


def _facts(*pairs: tuple[str, str | None]) -> list[Fact]:
    return [Fact(label=label, value=value) for label, value in pairs if value]


def _space(audit: Audit, space: Space, room: float | None) -> PlaceView:
    element, ceiling, place = audit.element(space), space.ceiling, span(space.surfaces)
    has_floor = space.kind != "cement" and space.role not in FILMS
    at_edge = "rims may touch" if (space.edge_floor or 0.0) <= 0 else f"{mm(space.edge_floor)} at the edge"
    is_between = space.least_height and space.least_height != space.edge_height
    facts = _facts(
        ("Centre", mm(space.center, space.floor)),
        ("Edge", mm(space.edge, space.edge_floor) if space.kind != "cement" else None),
        ("Edge is read at", mm(space.edge_height) if space.edge is not None else None),
        ("At its outer rim", mm(space.edge_own) if space.has_thinner_rim else None),
        ("Least", f"{mm(space.least)} at {mm(space.least_height)}" if is_between else None),
        ("At the shoulder", mm(room) if room is not None and room < (space.least or 0.0) - 1e-3 else None),
        ("Material", space.material),
        ("Diameter", mm(element.diameter) if element and element.diameter else None),
        ("Floor", f"{mm(space.floor)}; {at_edge}" if has_floor else "none"),
        ("Ceiling", mm(ceiling.limit) if ceiling else None),
    )
    verdicts = (
        space.verdict == "under_floor" and "Under its floor",
        space.verdict == "unmeasured" and f"Not measured: {plain(space.limitation or '')}",
        ceiling and ceiling.is_exceeded and "Over its ceiling",
    )
    locks = [Option(value=f"element:{place}", label="Lock this element")] * (space.role == "element")
    roles = [Option(value=role, label=capital(words)) for role, words in ROLE_WORDS.items()]
    return PlaceView(
        kind=space.kind,
        name=space_name(space),
        surfaces=space.surfaces,
        facts=facts,
        classes=_classes(space.kind),
        verdict=next((each for each in verdicts if isinstance(each, str)), None),
        is_under=space.verdict == "under_floor",
        height=pinch_height(space),
        role=space.role,
        roles=[each for each in roles if each.value != "air"] if space.material else [],
        locks=[*locks, Option(value=f"distance:{place}", label="Lock its thickness")],
    )


def pinch_height(space: Space) -> float:
    """Return where a space has least to spare, from 0 on the axis to 1 at its edge."""
    return min(pinch.height / space.edge_height, 1.0) if (pinch := space.pinch) and space.edge_height else 0.0


def _surface(audit: Audit, number: int) -> PlaceView:
    surface, slope = audit.lens.surfaces[number], audit.anatomy.slope(number)
    radius = radius_of(surface)
    facts = _facts(
        (
            "Radius",
            mm(radius) if radius else "flat at its vertex" if surface.revolved else "not a sphere or conic",
        ),
        ("Semi-diameter", mm(surface.semi_diameter)),
        ("Greatest slope", f"{slope.angle:.1f}°" if slope and slope.angle else None),
        ("Role", "the stop" if number == audit.lens.stop else None),
    )
    kinds = ("radius", "diameter") if audit.lens.is_face(number) else ()
    return PlaceView(
        kind="surface",
        name=f"Surface {number}",
        surfaces=(number,),
        facts=facts,
        classes=_classes("surface"),
        locks=[Option(value=f"{kind}:{number}", label=f"Lock its {kind}") for kind in kinds],
    )
