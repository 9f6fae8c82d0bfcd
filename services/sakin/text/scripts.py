"""Which scripts a text is written in."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import to_chars

TABLE = Path(__file__).with_name("scripts.npz")

# One of these says about as much as three letters of an alphabet.
_DENSE, _DENSE_WEIGHT = ("Hani", "Hang", "Hira", "Kana"), 3


@cache
def _table() -> tuple[list[str], NDArray[np.uint8]]:
    """ISO 15924 names, and an index into them for each code point. What is no letter has the first."""
    with np.load(TABLE) as table:
        return table["names"].tolist(), np.repeat(table["scripts"], table["run_lengths"])


def script_names() -> list[str]:
    return _table()[0][1:]


def script_shares(text: str) -> dict[str, float]:
    names, scripts = _table()
    counts = np.bincount(scripts.take(to_chars(text))).tolist()
    weights = {
        names[at]: count * (_DENSE_WEIGHT if names[at] in _DENSE else 1)
        for at, count in enumerate(counts)
        if count and at
    }
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}
