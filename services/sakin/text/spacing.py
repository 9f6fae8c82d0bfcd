"""Text as a model that splits at spaces wants it."""

import numpy as np

from sakin.text.characters import DIGIT, LETTER, MARK, SPACE, UNSPACED, Chars, Kinds, classify, lower_case, to_text
from sakin.text.compatibility import nfkc
from sakin.text.compiler import compiled

_SPACE = ord(" ")


@compiled
def _with_spaces(lower: Chars, kinds: Kinds) -> Chars:
    spaced = np.empty(2 * len(lower), np.uint32)
    size, in_word = 0, False
    for at, kind in enumerate(kinds):
        if kind & SPACE or lower[at] < _SPACE:
            in_word = False
            continue
        joins = kind & (LETTER | DIGIT) != 0 and not kind & UNSPACED
        if size and not (kind & MARK or (joins and in_word)):
            spaced[size] = _SPACE
            size += 1
        spaced[size], in_word = lower[at], joins or (in_word and kind & MARK != 0)
        size += 1
    return spaced[:size]


def spaced_words(text: str) -> str:
    """One line in lower case. Each sign is a word, and so is each letter of a script without spaces."""
    chars, kinds = classify(nfkc(text, spare_notation=False))
    return to_text(_with_spaces(lower_case(chars), kinds))
