"""How well a text's character trigrams fit those that are common in a language."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import LETTER, MARK, classify, lower_case

BUNDLED = Path(__file__).with_name("trigrams.npz")

Trigrams = NDArray[np.uint32]

_MULTIPLIER = np.uint32(0x9E3779B1)


def trigrams(text: str) -> Trigrams:
    """Hashed. They lie within words, and take in the gap at either end."""
    chars, kinds = classify(f" {text} ")
    letters = lower_case(chars) * (kinds & (LETTER | MARK) != 0)
    hashes: Trigrams = ((letters[:-2] * _MULTIPLIER ^ letters[1:-1]) * _MULTIPLIER ^ letters[2:])[letters[1:-1] != 0]
    return hashes


@cache
def common_trigrams() -> dict[str, Trigrams]:
    """Sorted, by language and script: `sr_Cyrl`."""
    with np.load(BUNDLED) as profiles:
        return dict(profiles)


def fit(text: str, common: Trigrams) -> float:
    found = trigrams(text)
    return float((common.take(common.searchsorted(found), mode="clip") == found).mean()) if len(found) else 0.0
