"""What the content model sees of a text: its words, pairs of words and patterns of punctuation, and its address.

Markdown's signs and blank lines count for nothing, so Markdown and plain text look alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import (
    DIGIT,
    LETTER,
    NEWLINE,
    TERMINAL,
    UNSPACED,
    UPPER,
    Chars,
    Indexes,
    Kinds,
    classify,
    lower_case,
)
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, combine
from sakin.text.shingles import simplified_words

Floats = NDArray[np.float32]

STYLE_MEASURES = 10
UNSPACED_SHARE = 0  # the first of them

# The groups of terms. Each is scaled to a length of one by itself.
GROUPS = 5
WORDS, PAIRS, ENDS, PATTERNS, ADDRESS = range(GROUPS)

_HEAD, _MIDDLE, _TAIL = 3500, 1300, 200  # characters that are read of a long text
_LEAD_WORDS, _LAST_WORDS, _ADDRESS_CHARACTERS = 20, 8, 300
_LEAD, _LAST, _LENGTH, _PAIR, _PATTERN, _IN_ADDRESS = map(np.uint64, range(1, 7))
_COMMA, _IDEOGRAPHIC_COMMA, _BANG, _QUESTION = map(ord, ",、!?")
_LONG_LINE = 100  # letters

# A pattern is three tokens in a row, of which only the kind counts: "Word word :" or "9 . ¶".
_WORD, _CAPITALISED, _CAPITALS, _NUMBER, _LINE_END, _FIRST_SIGN = range(1, 7)
_SIGNS = (".。", ",、", "?", "!", ":", ";", '"“”「」', "()", "…", "$£€%", "/", "'’")
_SIGN_TOKENS = np.zeros(0x3100, np.uint8)
for _number, _signs in enumerate(_SIGNS):
    _SIGN_TOKENS[list(map(ord, _signs))] = _FIRST_SIGN + _number
_TOKEN_KINDS = _FIRST_SIGN + len(_SIGNS)


class Features(NamedTuple):
    terms: Hashes  # with repeats, one group after another
    group_ends: Indexes
    style: Floats


@compiled_leaf
def _measure_style(chars: Chars, kinds: Kinds, words: int, length: int, style: Floats) -> None:
    letters = unspaced = digits = capitals = stops = commas = marks = lines = in_line = in_long_lines = 0
    for at, kind in enumerate(kinds):
        char = chars[at]
        letters += kind & LETTER != 0
        in_line += kind & LETTER != 0
        unspaced += kind & UNSPACED != 0
        digits += kind & DIGIT != 0
        capitals += kind & UPPER != 0
        stops += (kind & TERMINAL != 0) & (kinds[max(at - 1, 0)] & (DIGIT | TERMINAL) == 0)
        commas += (char == _COMMA) | (char == _IDEOGRAPHIC_COMMA)
        marks += (char == _BANG) | (char == _QUESTION)
        if char == NEWLINE or at == len(chars) - 1:
            lines, in_long_lines, in_line = lines + (in_line > 0), in_long_lines + in_line * (in_line > _LONG_LINE), 0
    letters, words = max(letters, 1), max(words, 1)
    style[0], style[1], style[2] = unspaced / letters, np.log1p(length), min(letters / words, 12)
    style[3], style[4] = np.sqrt(digits / (digits + letters)), np.sqrt(capitals / letters)
    style[5], style[6] = np.sqrt(min(stops / words, 1)), np.sqrt(min(commas / words, 1))
    style[7], style[8], style[9] = (
        np.sqrt(min(marks / words, 1)),
        np.sqrt(min(lines / words, 1)),
        in_long_lines / letters,
    )


@compiled_leaf
def _add_patterns(chars: Chars, kinds: Kinds, terms: Hashes, count: int) -> int:
    pattern, previous, at = 0, _LINE_END, 0
    while at < len(chars):
        char, kind, token = chars[at], kinds[at], 0
        at += 1
        if kind & (LETTER | DIGIT):
            has_second_capital = at < len(chars) and kinds[at] & UPPER
            token = (
                _NUMBER
                if kind & DIGIT
                else _WORD
                if not kind & UPPER
                else _CAPITALS
                if has_second_capital
                else _CAPITALISED
            )
            while at < len(chars) and kinds[at] & (LETTER | DIGIT):
                at += 1
        elif char == NEWLINE:
            token = _LINE_END * (previous != _LINE_END)
        elif char < len(_SIGN_TOKENS):
            token = _SIGN_TOKENS[char]
        if token:
            pattern, previous = pattern % _TOKEN_KINDS**2 * _TOKEN_KINDS + token, token
            terms[count] = combine(_PATTERN, np.uint64(pattern))
            count += 1
    return count


@compiled_leaf
def _add_marked(words: Hashes, mark: np.uint64, terms: Hashes, count: int) -> int:
    for at, word in enumerate(words):
        terms[count + at] = combine(mark, word)
    return count + len(words)


@compiled
def _features(chars: Chars, lower: Chars, kinds: Kinds, text_end: int, length: int) -> Features:
    """The address follows the text in `chars`."""
    words = simplified_words(lower[:text_end], kinds[:text_end], True)
    address = simplified_words(lower[text_end:], kinds[text_end:], True)
    style, ends = np.empty(STYLE_MEASURES, np.float32), np.empty(GROUPS, np.int64)
    _measure_style(chars[:text_end], kinds[:text_end], len(words), length, style)
    terms = np.empty(3 * len(words) + len(chars) + _LEAD_WORDS + _LAST_WORDS + 2, np.uint64)
    for at, word in enumerate(words):
        terms[at] = word
    ends[WORDS] = count = len(words)
    for at in range(1, len(words)):
        terms[count] = combine(words[at - 1] + _PAIR, words[at])
        count += 1
        if at > 1 and style[UNSPACED_SHARE] > 0.3:  # there each letter is a word, so three are taken too
            terms[count] = combine(terms[count - 1], words[at - 2])
            count += 1
    ends[PAIRS] = count
    # A text's title, its last words and its length say most about its format.
    count = _add_marked(words[:_LEAD_WORDS], _LEAD, terms, count)
    count = _add_marked(words[-_LAST_WORDS:], _LAST, terms, count)
    terms[count] = combine(_LENGTH, np.uint64(2 * np.log1p(length)))
    ends[ENDS] = count + 1
    ends[PATTERNS] = _add_patterns(chars[:text_end], kinds[:text_end], terms, ends[ENDS])
    ends[ADDRESS] = _add_marked(address, _IN_ADDRESS, terms, ends[PATTERNS])
    return Features(terms[: ends[ADDRESS]], ends, style)


def features_of(text: str, url: str | None = None) -> Features:
    length, middle = len(text), (len(text) + _HEAD - _MIDDLE - _TAIL) // 2
    if length > _HEAD + _MIDDLE + _TAIL:
        text = f"{text[:_HEAD]} {text[middle : middle + _MIDDLE]} {text[-_TAIL:]}"
    chars, kinds = classify(text + (url or "").partition("//")[2][:_ADDRESS_CHARACTERS])
    return _features(chars, lower_case(chars), kinds, len(text), length)
