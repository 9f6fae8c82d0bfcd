"""The compiled pass that measures Japanese text, by characters and without a morphological analyser."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.quality.repetition import (
    LONGEST_NGRAM,
    LONGEST_TOP_NGRAM,
    count_occurrences,
    line_repeats,
    longer_repeats,
)
from sakin.text.characters import NEWLINE, SPACE, Chars, Indexes, Kinds
from sakin.text.compiler import compiled
from sakin.text.hashing import first_occurrences
from sakin.text.lines import line_spans

SIGNALS = (
    *("japanese_characters", "japanese_share", "hiragana_share", "katakana_share", "particle_share"),
    *("mean_sentence_length", "longest_sentence", "ellipsis_sentence_share"),
    *("repeated_line_share", "repeated_line_char_share", "repeated_sentence_share", "repeated_sentence_char_share"),
    *(f"top_{n}gram_share" for n in range(2, LONGEST_TOP_NGRAM + 1)),
    *(f"repeated_{n}gram_share" for n in range(LONGEST_TOP_NGRAM + 1, LONGEST_NGRAM + 1)),
)
_SIGNAL_COUNT = len(SIGNALS)

# NFKC has made ASCII of ，．！？, so those are Japanese where they follow Japanese.
_JAPANESE, _HIRAGANA, _KATAKANA, _PARTICLE, _STOP, _BORROWED, _CLOSING, _TRAILING = (1 << bit for bit in range(8))
_DOT = ord(".")


def _class_table() -> NDArray[np.uint8]:
    table = np.zeros(0x10000, np.uint8)
    table[0x3041:0x3097], table[0x30A1:0x30FB] = _JAPANESE | _HIRAGANA, _JAPANESE | _KATAKANA
    table[0x3400:0xA000] = table[0xF900:0xFB00] = table[-1] = _JAPANESE  # the last stands for the rarer kanji above it
    for members, flag in [
        ("々〇、。", _JAPANESE),
        ("のにをはがとでも", _PARTICLE),
        ("。!?", _STOP),
        (",.!?", _BORROWED),
        ("」』】〉》”)ー〜", _CLOSING),
        ("・…", _TRAILING),
    ]:
        table[[ord(member) for member in members]] |= flag
    return table


_CLASSES = _class_table()


@compiled
def _classes(chars: Chars) -> NDArray[np.uint8]:
    classes, before = np.empty(len(chars), np.uint8), 0
    for at, char in enumerate(chars):
        kind = _CLASSES[char] if char < 0xFFFF else _JAPANESE * (0x20000 <= char < 0x40000)
        if kind & _BORROWED and before & (_JAPANESE | _CLOSING):
            kind |= _JAPANESE | _STOP * (char == _DOT)
        classes[at] = before = kind
    return classes


@compiled
def _sentences(chars: Chars, kinds: Kinds, classes: NDArray[np.uint8]) -> tuple[Indexes, Indexes]:
    """What has no Japanese in it, such as a closing bracket or a kaomoji, stays with the sentence before it."""
    starts, ends = np.empty(len(chars), np.int64), np.empty(len(chars), np.int64)
    count = at = first_of_line = 0
    while at < len(chars):
        if kinds[at] & SPACE:
            first_of_line = count if chars[at] == NEWLINE else first_of_line
            at += 1
            continue
        start, has_japanese = at, False
        while at < len(chars) and chars[at] != NEWLINE and not classes[at] & _STOP:
            has_japanese |= classes[at] & _JAPANESE != 0
            at += 1
        while at < len(chars) and classes[at] & (_STOP | _CLOSING):
            at += 1
        if has_japanese or count == first_of_line:
            starts[count] = start
            count += 1
        ends[count - 1] = at
    return starts[:count], ends[:count]


@compiled
def _ngram_shares(chars: Chars, shares: NDArray[np.float64]) -> None:
    """The commonest n-gram's share of occurrences, and for longer ones the share of distinct n-grams that repeat."""
    # Nearly every character repeats, so the search begins with pairs.
    tokens, places = chars.astype(np.uint64), np.arange(len(chars) - 1)
    hashes = tokens[:-1] << np.uint64(32) | tokens[1:]
    firsts = first_occurrences(hashes)
    counts = count_occurrences(firsts)
    for n in range(2, min(LONGEST_NGRAM, len(chars)) + 1):
        if n > 2:
            firsts, counts = longer_repeats(n, tokens, places, hashes, firsts, counts)
        occurrences, most, repeating, repeats = len(chars) - n + 1, 1, 0, 0
        for count in counts:
            most, repeating, repeats = max(most, count), repeating + (count > 1), repeats + max(count - 1, 0)
        shares[n - 2] = most / occurrences if n <= LONGEST_TOP_NGRAM else repeating / (occurrences - repeats)


@compiled
def measure(chars: Chars, kinds: Kinds) -> NDArray[np.float64]:
    """The values of SIGNALS, for text in NFKC."""
    classes, size = _classes(chars), max(len(chars), 1)
    japanese = hiragana = katakana = particles = length = longest = trailing = 0
    for kind in classes:
        japanese, hiragana = japanese + (kind & _JAPANESE != 0), hiragana + (kind & _HIRAGANA != 0)
        katakana, particles = katakana + (kind & _KATAKANA != 0), particles + (kind & _PARTICLE != 0)
    starts, ends = _sentences(chars, kinds, classes)
    for number, end in enumerate(ends):
        length, longest = length + end - starts[number], max(longest, end - starts[number])
        trailing += classes[end - 1] & _TRAILING != 0
    lines, sentences = line_repeats(chars, *line_spans(chars, kinds)), line_repeats(chars, starts, ends)
    values, whole, count = np.zeros(_SIGNAL_COUNT), max(japanese, 1), max(len(ends), 1)
    values[0], values[1] = japanese, japanese / size
    values[2], values[3], values[4] = hiragana / whole, katakana / whole, particles / whole
    values[5], values[6], values[7] = length / count, longest, trailing / count
    values[8], values[9], values[10], values[11] = lines[2], lines[3] / size, sentences[2], sentences[3] / size
    _ngram_shares(chars, values[12:])
    return values
