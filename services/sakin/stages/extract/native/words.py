"""The words of class names and of text, as slots in the model's tables of word scores."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import TEXT_END, TEXT_START, Blocks
from sakin.stages.extract.native.characters import read_utf8
from sakin.stages.extract.native.names import ATTRIBUTE, Bytes
from sakin.stages.extract.native.scanner import FIRST_ATTRIBUTE, KEY, NAME, VALUE_END, VALUE_START, Scan, Table
from sakin.text.characters import DIGIT, LETTER, MARK, UNSPACED, Kinds
from sakin.text.compiler import compiled, compiled_leaf

SLOTS = 1 << 16
CLASS_WORDS, TEXT_WORDS = 12, 12  # the most that are looked at in an element, and in a block

_LAST_NAMING_KEY = max(ATTRIBUTE[name] for name in ("class", "id", "role", "itemprop"))
_A, _Z, _CAPITAL_A, _CAPITAL_Z, _SPACE = b"azAZ "

Slots = NDArray[np.uint16]  # a row for each element or block, padded with zeros


@compiled
def _step(running: int, char: int) -> int:
    return (running * 31_337 + (char | 0x20)) & 0xFFFFFFFF


@compiled
def _slot(word: int) -> int:
    return max(((word * 40_503) >> 12) % SLOTS, 1)


@compiled_leaf
def _add_class_words(page: Bytes, start: int, end: int, slots: Slots, count: int) -> int:
    """`postBody-text2` gives post, body and text; and the whole name, without its digits, is one more."""
    word = whole = length = parts = previous = 0
    for at in range(start, end + 1):
        byte = page[at] if at < end else _SPACE
        is_capital = _CAPITAL_A <= byte <= _CAPITAL_Z
        is_letter = is_capital or _A <= byte <= _Z
        if length and (not is_letter or (is_capital and _A <= previous <= _Z)):
            if length > 1 and count < len(slots):
                slots[count] = _slot(word)
                count += 1
            word, length, parts = 0, 0, parts + 1
        if is_letter:
            word, whole, length = _step(word, byte), _step(whole, byte), length + 1
        elif byte <= _SPACE:
            if parts > 1 and count < len(slots):
                slots[count] = _slot(whole)
                count += 1
            whole = parts = 0
            if count == len(slots):
                break
        previous = byte
    return count


@compiled
def class_words(scanned: Scan, elements: Table) -> Slots:
    """For each of the elements, its tag and then the words of its class, id, role and itemprop."""
    page, tags, attributes = scanned
    slots = np.zeros((len(elements), CLASS_WORDS), np.uint16)
    for number, row in enumerate(elements):
        own, count = slots[number], 1
        own[0] = tags[row, NAME] + 1
        for at in range(tags[row, FIRST_ATTRIBUTE], tags[min(row + 1, len(tags) - 1), FIRST_ATTRIBUTE]):
            if attributes[at, KEY] <= _LAST_NAMING_KEY:
                count = _add_class_words(page, attributes[at, VALUE_START], attributes[at, VALUE_END], own, count)
    return slots


@compiled_leaf
def fill_text_words(text: Bytes, at: int, end: int, kinds: Kinds, slots: Slots) -> int:
    """The first words of the span. In scripts without spaces, each pair of letters is one. Returns their number."""
    count = word = previous = 0
    while at <= end and count < len(slots):
        char, at = read_utf8(text, at, end) if at < end else (_SPACE, at + 1)
        kind = kinds[char]
        if word and (kind & UNSPACED or not kind & (LETTER | MARK | DIGIT)):
            slots[count] = _slot(word)
            count, word = count + 1, 0
        if kind & UNSPACED:
            word = _step(previous, char) if previous else 0
        elif kind & DIGIT:
            word = word or 1
        elif kind & (LETTER | MARK):
            word = _step(word, char)
        previous = char if kind & UNSPACED else 0
    return count


@compiled
def text_words(blocks: Blocks, kinds: Kinds) -> Slots:
    text, rows = blocks
    slots = np.zeros((len(rows), TEXT_WORDS), np.uint16)
    for block in range(len(rows)):
        fill_text_words(text, rows[block, TEXT_START], rows[block, TEXT_END], kinds, slots[block])
    return slots
