"""The labels that a kept trial and the steer give to what they save, which mark it as a repair."""

import re

from dvr_widget.levers.lever import Lever

_REPAIRED = re.compile(r"seq \d+(?:, steered| with ([A-Z]{4}.*))")


def kept_label(seq: int, lever: Lever) -> str:
    return f"seq {seq} with {lever}"


def steered_label(seq: int) -> str:
    return f"seq {seq}, steered"


def is_repaired(label: str) -> bool:
    return bool(_REPAIRED.fullmatch(label))


def lever_in(label: str) -> str | None:
    found = _REPAIRED.fullmatch(label)
    return found[1] if found else None
