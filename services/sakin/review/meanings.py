"""What a reason means, in a sentence."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import yaml


@cache
def _meanings() -> dict[str, str]:
    return dict(yaml.load(Path(__file__).with_suffix(".yaml").read_bytes(), yaml.CSafeLoader))


def meaning_of(reason: str) -> str:
    """Empty for that of a user's own stage."""
    known = _meanings()
    return known.get(reason) or next((known[pattern] for pattern in known if fnmatchcase(reason, pattern)), "")


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
