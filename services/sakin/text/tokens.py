"""Word and punctuation tokens, cut where English tokenizers such as spaCy's cut them.

The published quality limits were tuned on such tokens, so the cuts matter to the verdicts.
"""

import numpy as np

from sakin.text.characters import (
    CLOSER,
    CURRENCY,
    DIGIT,
    LETTER,
    MARK,
    OPENER,
    PICTURE,
    SPACE,
    UNSPACED,
    UPPER,
    Chars,
    Indexes,
    Kinds,
)
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, hash_span, hash_word


def _word_table(words: str) -> Hashes:
    return np.array([hash_word(word) for word in words.split()], np.uint64)


_ABBREVIATIONS = _word_table(
    "Mr. Mrs. Ms. Dr. Prof. Jr. St. Mt. Sen. Rep. Gov. Gen. Rev. Inc. Ltd. Co. co. Corp. Bros. Ph.D. vs. "
    "e.g. i.e. E.g. a.m. p.m. Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept. Oct. Nov. Dec. Calif. Fla."
)
_UNITS = _word_table("km m dm cm mm nm yd in ft kg g mg t lb oz mph kb KB mb MB gb GB tb TB T G M K am pm")
_CLITICS = _word_table("s S m d re ve ll")
_LONGEST_ABBREVIATION = 6
_LONGEST_HOST = 80

DOT, COMMA, HYPHEN, PLUS, PERCENT, SLASH, COLON, AT = map(ord, ".,-+%/:@")
_APOSTROPHES = (ord("'"), ord("’"))
_JOINERS = tuple(map(ord, "-–—~:<>=/"))
_OPERATORS = tuple(map(ord, "+-*^"))
_N, _T = ord("n"), ord("t")


@compiled_leaf
def _is_listed(table: Hashes, chars: Chars, start: int, end: int) -> bool:
    return end - start <= _LONGEST_ABBREVIATION and hash_span(chars, start, end) in table


@compiled_leaf
def _dots(chars: Chars, start: int, stop: int, step: int) -> int:
    """The length of the ellipsis that is met going from `start` towards `stop`, or 0."""
    at = start
    while at != stop and chars[at] == DOT:
        at += step
    return abs(at - start) if abs(at - start) > 1 else 0


@compiled_leaf
def _prefix_length(chars: Chars, kinds: Kinds, start: int, end: int) -> int:
    if kinds[start] & OPENER or (chars[start] == PLUS and start + 1 < end and not kinds[start + 1] & DIGIT):
        return 1
    return _dots(chars, start, end, 1)


@compiled_leaf
def _suffix_length(chars: Chars, kinds: Kinds, start: int, end: int) -> int:
    last, before = end - 1, end - 2
    if before < start:
        return 0
    if kinds[last] & CLOSER:
        return 1
    if chars[last] == DOT:
        if chars[before] == DOT:
            return _dots(chars, last, start - 1, -1)
        if kinds[before] & UPPER:  # an initial keeps its dot, an acronym does not
            return int(before > start and kinds[before - 1] & UPPER != 0)
        if kinds[before] & LETTER:
            return int(before > start and not _is_listed(_ABBREVIATIONS, chars, start, end))
        return int(kinds[before] & (DIGIT | CLOSER) != 0 or chars[before] in (PERCENT, HYPHEN, PLUS))
    if not kinds[last] & LETTER:
        return int(kinds[before] & DIGIT != 0 and (kinds[last] & CURRENCY != 0 or chars[last] in (PERCENT, PLUS)))
    letters = last
    while letters > start and end - letters < 3 and kinds[letters - 1] & LETTER:
        letters -= 1
    if letters == start:
        return 0
    if kinds[letters - 1] & DIGIT and _is_listed(_UNITS, chars, letters, end):
        return end - letters
    if chars[letters - 1] in _APOSTROPHES and letters - 1 > start:
        if letters == last and chars[last] == _T and chars[letters - 2] == _N and letters - 2 > start:
            return 3
        if _is_listed(_CLITICS, chars, letters, end):
            return end - letters + 1
    return 0


@compiled_leaf
def _is_address(chars: Chars, kinds: Kinds, start: int, end: int) -> bool:
    """Whether the span reads as a URL, host name or email address."""
    label, dotted, plain = start, False, True
    for at in range(start, min(end, start + _LONGEST_HOST)):
        char = chars[at]
        if char in (SLASH, COLON):
            has_scheme = at + 2 < end and chars[at + 1] == SLASH and chars[at + 2] == SLASH
            return has_scheme or (dotted and plain and at - label > 1)
        if char in (DOT, AT):
            label, dotted, plain = at + 1, char == DOT, True
        elif kinds[at] & (LETTER | UPPER) != LETTER:
            if not kinds[at] & (LETTER | DIGIT) and char != HYPHEN:
                return False
            plain = False
    return dotted and plain and end - label > 1


@compiled_leaf
def _infix_length(chars: Chars, kinds: Kinds, at: int, end: int) -> int:
    char, before = chars[at], kinds[at - 1]
    if kinds[at] & PICTURE:
        return 1
    if at + 1 == end:
        return 0
    after = kinds[at + 1]
    if char == DOT:
        glued_sentences = before & (LETTER | UPPER) == LETTER and after & UPPER != 0
        return 1 if glued_sentences else _dots(chars, at, end, 1)
    if char == COMMA:
        return int(before & after & LETTER != 0)
    if before & (LETTER | DIGIT) and char in _JOINERS:
        if after & LETTER:
            return 1
        if char == HYPHEN and chars[at + 1] == HYPHEN and at + 2 < end and kinds[at + 2] & LETTER:
            return 2
    return int(before & after & DIGIT != 0 and char in _OPERATORS)


@compiled_leaf
def _mark_cuts(chars: Chars, kinds: Kinds, start: int, end: int, cuts: Kinds) -> None:
    """Sets `cuts` wherever a token begins inside a run of characters without white space."""
    while start < end:
        length = _prefix_length(chars, kinds, start, end)
        if not length:
            break
        start += length
        cuts[start] = 1
    while start < end:
        length = _suffix_length(chars, kinds, start, end)
        if not length:
            break
        end -= length
        cuts[end] = 1
    at, checked = start + 1, False
    while at < end:
        length = 0 if kinds[at] & (LETTER | DIGIT) else _infix_length(chars, kinds, at, end)
        if length:
            if not checked and _is_address(chars, kinds, start, end):
                return
            checked = True
            cuts[at] = cuts[at + length] = 1
        at += max(length, 1)


@compiled
def token_spans(chars: Chars, kinds: Kinds) -> tuple[Indexes, Indexes]:
    size = len(chars)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    cuts = np.zeros(size + 1, np.uint16)
    count = at = 0
    while at < size:
        if kinds[at] & SPACE:
            at += 1
            continue
        start, shared = at, LETTER
        while at < size and not kinds[at] & SPACE:
            shared &= kinds[at]
            at += 1
        starts[count] = start
        if not shared:
            _mark_cuts(chars, kinds, start, at, cuts)
            for inside in range(start + 1, at):
                if cuts[inside]:
                    ends[count] = starts[count + 1] = inside
                    count += 1
        ends[count] = at
        count += 1
    return starts[:count], ends[:count]


@compiled
def split_unspaced(kinds: Kinds, starts: Indexes, ends: Indexes) -> tuple[Indexes, Indexes]:
    """In scripts without spaces, each letter with its marks becomes a token."""
    new_starts, new_ends = np.empty(len(kinds), np.int64), np.empty(len(kinds), np.int64)
    count = 0
    for token, start in enumerate(starts):
        new_starts[count], base = start, kinds[start]
        for at in range(start + 1, ends[token]):
            if not kinds[at] & MARK:
                if (base | kinds[at]) & UNSPACED:
                    new_ends[count] = new_starts[count + 1] = at
                    count += 1
                base = kinds[at]
        new_ends[count] = ends[token]
        count += 1
    return new_starts[:count], new_ends[:count]
