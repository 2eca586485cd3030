"""Promoting a candidate to be its design's best."""

from dvr_widget.checks.clearance import Clearance, audit
from dvr_widget.checks.limits import Limits
from dvr_widget.store.candidates import Candidate
from dvr_widget.store.design import Design
from dvr_widget.store.files import file_stem, write_whole
from dvr_widget.store.gate import require_answers, require_clearance
from dvr_widget.store.records import Promotion, login_name, now


def limits_by_config(design: Design, candidate: Candidate) -> dict[int, Limits]:
    """Hold each configuration to the floors that the designer set for it, else to the candidate's."""
    envelope, found = candidate.envelope, {}
    for config in range(1, envelope.n_configs + 1):
        own = design.limits(config) if config != envelope.config_evaluated else None
        floors = {"min_air": own.min_air, "min_glass": own.min_glass} if own else {}
        kept = {name: floor for name, floor in floors.items() if own and name not in own.defaults}
        found[config] = envelope.limits.model_copy(update=kept)
    return found


def audit_every_config(candidate: Candidate, limits: dict[int, Limits]) -> list[Clearance]:
    return [audit(candidate.file.lens(config), limits[config]).clearance for config in limits]


def add_promotion(
    design: Design, candidate: Candidate, audits: list[Clearance], force: bool, reason: str | None
) -> Promotion:
    envelope = candidate.envelope
    require_answers(design.standing("open"))
    violations = [violation for clearance in audits for violation in clearance.violations]
    require_clearance(violations, envelope.n_configs, force, reason)

    place = f"BEST_{file_stem(design.name)}"
    promotion = Promotion(
        design_name=design.name,
        seq=envelope.seq,
        promoted_at=now(),
        promoted_by=login_name(),
        zmx_path=f"{place}.zmx",
        png_path=f"{place}.png" if candidate.png else None,
        artifact_sha256=envelope.artifact_sha256,
        png_sha256=envelope.png_sha256,
        forced=bool(violations),
        reason=reason,
        reviewed=any(r.stop in ("STOP_FINDINGS", "STOP_CLEAN") for r in design.reviews(envelope.seq)),
        violations=violations,
        unmeasured={
            clearance.config: list(clearance.unmeasured) for clearance in audits if clearance.unmeasured
        },
        referred_finding_ids=[finding.finding_id for finding in design.standing("referred")],
    )
    design.append("promotions", promotion)
    # The old picture goes first, so that it can never sit beside the new lens.
    (design.root / f"{place}.png").unlink(missing_ok=True)
    write_whole(design.root / f"{place}.zmx", candidate.file.data)
    if candidate.png:
        write_whole(design.root / f"{place}.png", candidate.png)
    return design.promotions(last=1)[0]
