"""Unicode's normal forms, in linear time."""

import re
import unicodedata
from functools import cache
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import MARK, Chars, Indexes, Kinds, classify, to_chars, to_text
from sakin.text.compiler import compiled

# NFKC would make R of ℝ; and of ´ or ㅋ, a piece that joins its neighbour.
_NOTATION = "ℂℍℕℙℚℝℤℓℏ¨¯´¸゛゜￣‾" + "".join(map(chr, range(0x3131, 0x318F)))
_SYMBOL_RANGES = (range(0xA0, 0x3400), range(0x1F100, 0x1F200))
_LAST_WITH_A_FORM = 0x2FA1D
_LONGEST_MARK_RUN, _GRAPHEME_JOINER = 30, 0x34F
# The starts and ends of the long stretches of ideographs and syllables, which have no other form.
_STRETCHES = (0x3400, 0xA000, 0xAC00, 0xF900, 0x20000, 0x2F800)

Offsets = NDArray[np.int32]


def _changes_a_fact(char: str) -> bool:
    """NFKC would make 106 of 10⁶, 11⁄2 of 1½, 19時 of ①9時 and 1.5 of ⒈5."""
    kind = unicodedata.decomposition(char).partition(" ")[0]
    is_set_apart = kind in ("<super>", "<sub>", "<fraction>", "<circle>")
    return is_set_apart or (bool(kind) and any(map(str.isdigit, unicodedata.normalize("NFKC", char))))


@cache
def _spared() -> str:
    return _NOTATION + "".join(filter(_changes_a_fact, map(chr, chain(*_SYMBOL_RANGES))))


@cache
def _forms(spare_notation: bool) -> tuple[Chars, Offsets]:
    """Every character's form, each followed by a NUL, and where each begins."""
    spaced = np.zeros((_LAST_WITH_A_FORM + 1, 2), np.uint32)
    spaced[:, 0] = np.arange(len(spaced))
    spaced[0, 0] = 1  # a NUL cannot stand for itself here
    pieces = [spaced[start:end].ravel() for start, end in pairwise((0, *_STRETCHES, len(spaced)))]
    for at in range(0, len(pieces), 2):
        text = to_text(pieces[at])
        spared = re.split(f"([{_spared()}])", text) if spare_notation else [text]
        spared[::2] = [unicodedata.normalize("NFKC", piece) for piece in spared[::2]]
        pieces[at] = to_chars("".join(spared))
    forms = np.concatenate(pieces)
    return forms, np.concatenate([[0], np.flatnonzero(forms == 0) + 1]).astype(np.int32)


@compiled
def _replace(chars: Chars, forms: Chars, starts: Offsets) -> Chars:
    size = 0
    for char in chars:
        size += starts[char + 1] - starts[char] - 1 if char <= _LAST_WITH_A_FORM else 1
    if size == len(chars):  # as in most texts, each has a form of one character
        replaced = np.empty(size, np.uint32)
        for at, char in enumerate(chars):
            replaced[at] = forms[starts[char]] if 0 < char <= _LAST_WITH_A_FORM else char
        return replaced
    replaced, size = np.empty(size, np.uint32), 0
    for char in chars:
        if 0 < char <= _LAST_WITH_A_FORM:
            at = int(starts[char])
            while forms[at]:
                replaced[size] = forms[at]
                size, at = size + 1, at + 1
        else:
            replaced[size] = char
            size += 1
    return replaced


@compiled
def _breaks_in_marks(kinds: Kinds) -> Indexes:
    breaks, count, run = np.empty(len(kinds) // _LONGEST_MARK_RUN, np.int64), 0, 0
    for at, kind in enumerate(kinds):
        run = run + 1 if kind & MARK else 0
        if run > _LONGEST_MARK_RUN:
            breaks[count], count, run = at, count + 1, 1
    return breaks[:count]


def nfc(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return text
    # Python sorts a run of marks in quadratic time, so long ones are broken as in Unicode's stream-safe format.
    chars, kinds = classify(text)
    breaks = _breaks_in_marks(kinds)
    return unicodedata.normalize("NFC", to_text(np.insert(chars, breaks, _GRAPHEME_JOINER)) if len(breaks) else text)


def nfkc(text: str, *, spare_notation: bool) -> str:
    """A look-up of each character, then NFC. One full-width sign would have Python recompose all the text."""
    return text if text.isascii() else nfc(to_text(_replace(to_chars(text), *_forms(spare_notation))))
