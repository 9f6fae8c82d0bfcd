"""Finds the words in a class or style that say what an element is, all in one pass (shift-and)."""

from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.names import LOWER_CASE, Bytes
from sakin.text.compiler import compiled_leaf

Finder = NDArray[np.int64]  # for each byte the letters that it matches, as bits; last, the words' first letters


def finder_for(*words: str) -> tuple[Finder, list[int]]:
    """With the bit that tells of each word. They may have 63 letters together."""
    finder, ends = np.zeros(257, np.int64), list(accumulate(map(len, words)))
    for bit, letter in enumerate("".join(words).encode()):
        finder[[letter | LOWER_CASE, letter & ~LOWER_CASE]] |= 1 << bit
    finder[-1] = sum(1 << end - len(word) for end, word in zip(ends, words, strict=True))
    return finder, [1 << end - 1 for end in ends]


@compiled_leaf
def words_in(value: Bytes, finder: Finder) -> int:
    matched, found, firsts = 0, 0, finder[-1]
    for byte in value:
        matched = (matched << 1 | firsts) & finder[byte]
        found |= matched
    return found
