"""Saving a candidate, and opening it again with its bytes proved."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from dvr_widget.checks.clearance import Audit, audit
from dvr_widget.checks.limits import Limits
from dvr_widget.checks.shop_rules import ShopRules
from dvr_widget.errors import DvrError
from dvr_widget.lens.catalogues import Shelf
from dvr_widget.lens.glass import Glass
from dvr_widget.lens.source import LensFile
from dvr_widget.store.design import Design
from dvr_widget.store.files import file_stem, sha256, write_whole
from dvr_widget.store.records import ClearanceSummary, Envelope, now


@dataclass(frozen=True)
class Draft:
    """A lens on its way to being a candidate."""

    file: LensFile
    config: int
    limits: Limits
    rules: ShopRules

    @cached_property
    def glass(self) -> str:
        """The user's own glass is kept with the candidate, which must read the same on any machine."""
        return json.dumps([asdict(glass) for glass in self.file.own_glass()])

    @cached_property
    def identity(self) -> str:
        rules = self.rules.model_dump(exclude_defaults=True)
        facts = [sha256(self.file.data), self.config, self.limits.model_dump(), self.glass, rules]
        return sha256(json.dumps(facts, sort_keys=True).encode("ascii"))


@dataclass(frozen=True)
class Candidate:
    """A saved candidate whose files have just matched their digests."""

    envelope: Envelope
    file: LensFile
    png: bytes | None
    rules: ShopRules

    @cached_property
    def audit(self) -> Audit:
        return audit(self.file.lens(self.envelope.config_evaluated), self.envelope.limits, self.rules)


def prepare(draft: Draft, design_name: str, label: str, render: bool) -> tuple[Envelope, bytes | None]:
    """Do the slow part of a save, which needs no lock. The seq and the paths come later."""
    lens = draft.file.lens(draft.config)
    clearance = audit(lens, draft.limits, draft.rules).clearance
    sheet = None
    if render:
        from dvr_widget.figure.sheet import draw_sheet  # matplotlib is slow to import

        sheet = draw_sheet(lens, draft.limits, draft.identity)
    envelope = Envelope(
        design_name=design_name,
        seq=0,
        label=label,
        saved_at=now(),
        source_name=draft.file.name,
        zmx_path="",
        artifact_sha256=sha256(draft.file.data),
        png_ok=sheet is not None,
        png_path=None,
        png_sha256=sha256(sheet.png) if sheet else None,
        n_surfaces=clearance.n_surfaces,
        n_configs=clearance.n_configs,
        config_evaluated=clearance.config,
        surface_labels=sheet.surface_labels if sheet else None,
        stop_label=lens.stop if sheet else None,
        figure_disclosures=sheet.disclosures if sheet else None,
        flags=(*clearance.flags, *(sheet.flags if sheet else ())),
        limits=draft.limits,
        first_order=clearance.first_order,
        clearance_ok=False if clearance.violations else None if clearance.unmeasured else True,
        clearance_summary=ClearanceSummary(
            folded=clearance.folded,
            n_violations=len(clearance.violations),
            violations=clearance.violations,
            unmeasured=clearance.unmeasured,
        ),
        panels=sheet.panels if sheet else (),
    )
    return envelope, sheet.png if sheet else None


def find_same(design: Design, draft: Draft, render: bool) -> Envelope | None:
    """Find the candidate that this draft already is.

    A damaged one does not count, so saving again mends it.
    """
    for envelope in design.candidates_like(draft.identity):
        try:
            if envelope.png_ok or not render:
                return open_candidate(design, envelope.seq).envelope
        except DvrError:
            continue
    return None


def add_candidate(design: Design, draft: Draft, envelope: Envelope, png: bytes | None) -> Envelope:
    """Files go first: if the row never follows, the next save takes the same seq and replaces them."""
    seq, stem = design.last_seq() + 1, file_stem(design.name)
    place = f"candidates/{stem}/{stem}_{seq:03d}"
    write_whole(design.root / f"{place}.zmx", draft.file.data)
    if png:
        write_whole(design.root / f"{place}.png", png)
    stored = envelope.model_copy(
        update={"seq": seq, "zmx_path": f"{place}.zmx", "png_path": f"{place}.png" if png else None}
    )
    design.db.execute(
        "INSERT INTO candidates (design, seq, identity, record, glass, shop_rules) VALUES (?, ?, ?, ?, ?, ?)",
        (
            design.name,
            seq,
            draft.identity,
            stored.model_dump_json(),
            draft.glass,
            draft.rules.model_dump_json(),
        ),
    )
    return design.candidate(seq)


def open_candidate(design: Design, seq: int) -> Candidate:
    envelope = design.candidate(seq)
    data = _proved(envelope, envelope.zmx_path, envelope.artifact_sha256)
    png = _proved(envelope, envelope.png_path, envelope.png_sha256) if envelope.png_path else None
    query = "SELECT glass, shop_rules FROM candidates WHERE design = ? AND seq = ?"
    glass, rules = design.db.execute(query, (design.name, seq)).fetchone()
    glasses = [Glass(**row | {"coefficients": tuple(row["coefficients"])}) for row in json.loads(glass)]
    file = LensFile(envelope.source_name, data, Shelf.holding(glasses))
    return Candidate(envelope, file, png, ShopRules.model_validate_json(rules))


def _proved(envelope: Envelope, path: str, digest: str | None) -> bytes:
    try:
        data = Path(path).read_bytes()
    except OSError:
        fault = "is missing or cannot be read"
    else:
        if sha256(data) == digest:
            return data
        fault = "has changed since it was saved"
    raise DvrError(
        "digest_mismatch",
        f"{path} {fault}, so candidate {envelope.seq} is no longer what was on record; "
        "restore the file, or save the lens as a new candidate.",
        path=path,
    )
