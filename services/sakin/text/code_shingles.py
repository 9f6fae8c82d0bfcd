"""Hashed token n-grams of source code, blind to comments, layout and the choice of names."""

import numpy as np
from numpy.typing import NDArray

from sakin.text import programming as marks
from sakin.text.characters import DIGIT, LETTER, NEWLINE, SPACE, UNSPACED, Chars, Kinds, starts_with, to_chars
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, combine, first_occurrences, hash_span, hash_word

Flags = NDArray[np.bool_]

_IMPORTS = "import from use using include require package"
# Only those that no language has as names. To rename the others too costs a little precision, and no recall.
_KEYWORDS = """and break catch class const continue def elif else except false False finally for function if import in
is None not null or return static struct true True try void while yield"""
_KEYWORD_HASHES = np.array([hash_word(word) for word in _KEYWORDS.split()], np.uint64)
_IMPORT_HASHES = np.array([hash_word(word) for word in _IMPORTS.split()], np.uint64)

_HASH, _SLASH, _STAR, _DASH, _SEMICOLON, _PERCENT, _LESS, _PAREN, _BACKSLASH, _LOW_LINE = map(ord, "#/*-;%<(\\_")
_QUOTE, _APOSTROPHE, _BACKTICK = map(ord, "\"'`")
_LINE_END, _STARS_END, _MARKUP, _MARKUP_END, _PARENS_END = (
    to_chars(text).copy() for text in ("\n", "*/", "<!--", "-->", "*)")
)
# With fewer, names and comments are all that tells one short file from another, so it has no near copies.
_FEWEST_SHAPES = 40


@compiled_leaf
def _past(chars: Chars, at: int, closing: Chars) -> int:
    while at < len(chars) and not (chars[at] == closing[0] and starts_with(chars, at, len(chars), closing)):
        at += 1
    return min(at + len(closing), len(chars))


@compiled_leaf
def _comment_end(chars: Chars, at: int, syntax: int) -> int:
    """`at` itself if no comment begins there."""
    char, following = chars[at], chars[at + 1] if at + 1 < len(chars) else 0
    if (
        (char == _HASH and syntax & marks.HASH)
        or (char == _SLASH and following == _SLASH and syntax & marks.SLASHES)
        or (char == _DASH and following == _DASH and syntax & marks.DASHES)
        or (char == _SEMICOLON and syntax & marks.SEMICOLON)
        or (char == _PERCENT and syntax & marks.PERCENT)
    ):
        return _past(chars, at, _LINE_END)
    if char == _SLASH and following == _STAR and syntax & marks.STARS:
        return _past(chars, at + 2, _STARS_END)
    if char == _PAREN and following == _STAR and syntax & marks.PARENS:
        return _past(chars, at + 2, _PARENS_END)
    if char == _LESS and syntax & marks.MARKUP and starts_with(chars, at, len(chars), _MARKUP):
        return _past(chars, at, _MARKUP_END)
    return at


@compiled_leaf
def _string_end(chars: Chars, at: int) -> int:
    """A string that is not closed ends with its line."""
    quote = chars[at]
    at += 1
    while at < len(chars) and chars[at] != quote and (chars[at] != NEWLINE or quote == _BACKTICK):
        at += 2 if chars[at] == _BACKSLASH else 1
    return min(at + 1, len(chars))


@compiled_leaf
def _add_words(chars: Chars, kinds: Kinds, tokens: Hashes, count: int) -> int:
    """A string's words are tokens, or files that are mostly one string would all look alike."""
    start = 1
    for at in range(1, len(chars)):
        if kinds[at] & (SPACE | UNSPACED) or chars[at] == chars[0]:
            end = at + (kinds[at] & UNSPACED != 0)
            if end > start:
                tokens[count] = hash_span(chars, start, end)
                count += 1
            start = at + 1
    return count


@compiled
def code_tokens(chars: Chars, kinds: Kinds, syntax: int) -> tuple[Hashes, Flags]:
    """Each token's hash, and whether it is a name that the author chose."""
    tokens, is_name = np.empty(len(chars), np.uint64), np.zeros(len(chars), np.bool_)
    count = at = 0
    begins_line, imports = True, False
    while at < len(chars):
        start, char = at, chars[at]
        if kinds[at] & SPACE:
            begins_line |= char == NEWLINE
            at += 1
            continue
        if kinds[at] & (LETTER | DIGIT) or char == _LOW_LINE:
            while at < len(chars) and (kinds[at] & (LETTER | DIGIT) or chars[at] == _LOW_LINE):
                at += 1
            token = hash_span(chars, start, at)
            imports = token in _IMPORT_HASHES if begins_line else imports
            is_name[count] = not (imports or kinds[start] & DIGIT or token in _KEYWORD_HASHES)
        elif char in (_QUOTE, _BACKTICK) or (char == _APOSTROPHE and not syntax & marks.LONE_APOSTROPHE):
            is_triple = at + 2 < len(chars) and chars[at + 1] == char and chars[at + 2] == char
            at = _past(chars, at + 3, chars[at : at + 3]) if is_triple else _string_end(chars, at)
            if is_triple and begins_line and syntax & marks.DOCSTRINGS:
                continue
            count, token = _add_words(chars[start:at], kinds[start:at], tokens, count), np.uint64(_QUOTE)
        else:
            at = _comment_end(chars, at, syntax)
            if at > start:
                begins_line |= chars[at - 1] == NEWLINE
                continue
            at, token, imports = at + 1, np.uint64(char), imports and not begins_line
        tokens[count], begins_line = token, False
        count += 1
    return tokens[:count], is_name[:count]


@compiled
def code_shingles(chars: Chars, kinds: Kinds, syntax: int, size: int) -> Hashes:
    """A name stands as the distance to its last use within the shingle, which no renaming changes."""
    tokens, is_name = code_tokens(chars, kinds, syntax)
    firsts, last_use, distances = (
        first_occurrences(tokens),
        np.full(len(tokens), -size),
        np.empty(len(tokens), np.int64),
    )
    for at, first in enumerate(firsts):
        distances[at], last_use[first] = at - last_use[first], at
    hashes = np.zeros(max(len(tokens) - size + 1, 0), np.uint64)
    for offset in range(size):
        for i in range(len(hashes)):
            distance = distances[i + offset] if distances[i + offset] <= offset else 0
            hashes[i] = combine(hashes[i], np.uint64(distance) if is_name[i + offset] else tokens[i + offset])
    shapes = 0
    for i, first in enumerate(first_occurrences(hashes)):
        shapes += i == first
    return hashes if shapes >= _FEWEST_SHAPES else hashes[:0]
