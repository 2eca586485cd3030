"""Keeping keys out of what a server or a program says back, which goes on to the store and the notebook."""

import os
import re
from collections.abc import Iterable

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)(_|$)", re.IGNORECASE)
# Anything shorter is a setting or a stand-in, and could match an ordinary word.
_SHORTEST = 12


def environment_keys() -> list[str]:
    return [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]


def without_keys(text: str, keys: Iterable[object], shortest: int = _SHORTEST) -> str:
    secrets = {key.strip() for key in keys if isinstance(key, str) and len(key.strip()) >= shortest}
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, "[key]")
    return text
