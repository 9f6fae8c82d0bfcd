"""Kernels that cut a text into words, blind to case, accents, punctuation and width, and hash runs of them."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import (
    DIGIT,
    LETTER,
    MARK,
    UNSPACED,
    Chars,
    Indexes,
    kinds_table,
    lower_case,
    to_chars,
    to_text,
)
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import EMPTY_HASH, Hashes, add_char, combine

Bytes = NDArray[np.uint8]

# What a character does: it ends a word, is part of one, is a word alone, or is passed over.
_BREAK, _LETTER, _DIGIT, _ALONE, _SILENT, _IN_NUMBER = range(6)
WORD, NUMBER, CHARACTER = _LETTER, _DIGIT, _ALONE

_FOLDED_UP_TO = 0x10000
_BASE = np.uint64(0x9E3779B97F4A7C15)
_LAST_ASCII = 0x7F


class Folding(NamedTuple):
    chars: Chars
    roles: Bytes
    tails: Chars  # the further letters of ß or a ligature, a byte each


class Words(NamedTuple):
    sums: Hashes  # of the words before each, so that any run's hash takes one step
    kinds: Bytes
    starts: Indexes
    ends: Indexes


class Window(NamedTuple):
    """A run is long enough with so many words, or so many characters, or a mixture."""

    words: int
    characters: int


@cache
def folding() -> Folding:
    codes, kinds = np.arange(len(kinds_table()), dtype=np.uint32), kinds_table()
    spaced = to_text(np.column_stack([codes[1:_FOLDED_UP_TO], np.zeros(_FOLDED_UP_TO - 1, np.uint32)]).ravel())
    for code, form in enumerate(unicodedata.normalize("NFKD", spaced).split("\0")[:-1], 1):
        if len(form) == 1 or all(kinds[ord(mark)] & MARK for mark in form[1:]):
            codes[code] = ord(form[0])
    tails = np.zeros(len(codes), np.uint32)
    for letter in "ßẞﬀﬁﬂﬃﬄ":
        first, *rest = letter.casefold().encode()
        codes[ord(letter)], tails[ord(letter)] = first, int.from_bytes(bytes(rest), "little")
    flags = kinds[codes]
    tests = [flags & MARK, flags & UNSPACED, flags & DIGIT, flags & LETTER]
    roles = np.select([test != 0 for test in tests], [_SILENT, _ALONE, _DIGIT, _LETTER], _BREAK).astype(np.uint8)
    roles[np.isin(codes, to_chars("'’ʼ\xad\u200b\u200c\u200d"))] = _SILENT
    roles[np.isin(codes, to_chars(".,"))] = _IN_NUMBER
    return Folding(lower_case(codes), roles, tails)


@compiled_leaf
def _add_folded(word: np.uint64, char: int, table: Folding) -> np.uint64:
    word, tail = add_char(word, table.chars[char]), int(table.tails[char]) if char > _LAST_ASCII else 0
    while tail:
        word, tail = add_char(word, np.uint32(tail & 0xFF)), tail >> 8
    return word


@compiled
def cut_words(chars: Chars, table: Folding) -> Words:
    """A lone Latin letter is left out, since it is often the label of a choice."""
    sums, kinds = np.empty(len(chars) + 1, np.uint64), np.empty(len(chars), np.uint8)
    starts, ends = np.empty(len(chars), np.int64), np.empty(len(chars), np.int64)
    sums[0] = count = at = 0
    while at < len(chars):
        start, kind = at, table.roles[chars[at]]
        at += 1
        if kind not in (_LETTER, _DIGIT, _ALONE):
            continue
        word, end = _add_folded(EMPTY_HASH, chars[start], table), at
        while at < len(chars) and kind != _ALONE:
            role = table.roles[chars[at]]
            if role in (_LETTER, _DIGIT):
                word, end = _add_folded(word, chars[at], table), at + 1
            elif role != _SILENT and not (role == _IN_NUMBER and _is_between_digits(chars, at, table.roles)):
                break
            at += 1
        if end - start > 1 or kind != _LETTER or table.chars[chars[start]] > _LAST_ASCII:
            sums[count + 1] = sums[count] * _BASE + combine(word, word)
            kinds[count], starts[count], ends[count] = kind, start, end
            count += 1
    return Words(sums[: count + 1], kinds[:count], starts[:count], ends[:count])


@compiled_leaf
def _is_between_digits(chars: Chars, at: int, roles: Bytes) -> bool:
    return at + 1 < len(chars) and roles[chars[at - 1]] == _DIGIT and roles[chars[at + 1]] == _DIGIT


def powers_up_to(length: int) -> Hashes:
    return np.concatenate([np.ones(1, np.uint64), np.full(length, _BASE).cumprod()])


@compiled_leaf
def run_hash(sums: Hashes, powers: Hashes, start: int, end: int) -> np.uint64:
    value: np.uint64 = (sums[end] - sums[start] * powers[end - start]) * _BASE
    return value


@compiled
def window_ends(kinds: Bytes, window: Window) -> Indexes:
    """For each word from which a whole window follows, where that ends."""
    ends, count, end, weight = np.empty(len(kinds), np.int64), 0, 0, 0
    while count < len(kinds):
        while end < len(kinds) and weight < window.words * window.characters:
            weight += window.words if kinds[end] == CHARACTER else window.characters
            end += 1
        if weight < window.words * window.characters:
            break
        ends[count] = end
        weight -= window.words if kinds[count] == CHARACTER else window.characters
        count += 1
    return ends[:count]


@compiled_leaf
def _says_something(words: Words, powers: Hashes, start: int, end: int) -> bool:
    """Not mostly numbers, and not a few words over and over."""
    numbers = repeats = 0
    for at in range(start, end):
        numbers += words.kinds[at] == NUMBER
        word = run_hash(words.sums, powers, at, at + 1)
        for earlier in range(start, at):
            if run_hash(words.sums, powers, earlier, earlier + 1) == word:
                repeats += 1
                break
    return 2 * numbers < end - start and 2 * repeats < end - start


@compiled
def item_hashes(words: Words, powers: Hashes, ngram: Window, shortest: Window) -> tuple[Hashes, Hashes]:
    """Its n-grams; or, if it is shorter, its own hash and that of its first words, by which it is looked for."""
    ends, count = window_ends(words.kinds, ngram), 0
    hashes, anchors = np.empty(len(ends) + 1, np.uint64), np.empty(1, np.uint64)
    for start, end in enumerate(ends):
        hashes[count] = run_hash(words.sums, powers, start, end)
        count += _says_something(words, powers, start, end)
    first = window_ends(words.kinds, shortest)
    if len(ends) or not (len(first) and _says_something(words, powers, 0, len(words.kinds))):
        return hashes[:count], anchors[:0]
    hashes[0], anchors[0] = run_hash(words.sums, powers, 0, len(words.kinds)), run_hash(words.sums, powers, 0, first[0])
    return hashes, anchors
