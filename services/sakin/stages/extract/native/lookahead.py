"""Questions about what an element holds, answered in time that is linear over the whole page."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.characters import read_char
from sakin.stages.extract.native.names import BLOCK, SYNTAX, Bytes, tags_among
from sakin.stages.extract.native.scanner import END, END_TAG, FORM, NAME, START, Table, find
from sakin.text.compiler import compiled, compiled_leaf

# What can be looked for: a <pre> or a heading; those or a <p>; a line break or a block; and text other than digits.
SECTION, PARAGRAPH, BREAK, WORDS = range(4)
_SIGN_BUDGET = 4  # bytes that `looks_like_code` may still read

_IS_SECTION = tags_among("pre h1 h2 h3 h4 h5 h6")
_IS_BREAK = tags_among("br") | (SYNTAX & BLOCK != 0)
_IS_WANTED = np.array([_IS_SECTION, _IS_SECTION | tags_among("p"), _IS_BREAK])
_IS_SIGN = np.isin(np.arange(128), list(b"(){}[]=;<>_\\#*$"))
_SPACE, _NEWLINE, _ZERO, _NINE, _DOT, _COLON = b" \n09.:"
_HARD_SPACE = 0xA0
_FEWEST_SIGNS, _CHARACTERS_PER_SIGN = 3, 30

Cursors = NDArray[np.int64]


@compiled
def new_cursors(page: Bytes) -> Cursors:
    """Elements are asked about in order, so each search goes on from where the last one stopped."""
    return np.array([0, 0, 0, 0, 4 * len(page)], np.int64)


@compiled_leaf
def _has_words(page: Bytes, at: int, end: int) -> bool:
    while at < end:
        char, at = read_char(page, at, end)
        if char > _SPACE and not _ZERO <= char <= _NINE and char not in (_HARD_SPACE, _DOT, _COLON):
            return True
    return False


@compiled_leaf
def contains(page: Bytes, tags: Table, element: int, last: int, wanted: int, cursors: Cursors) -> bool:
    row = max(cursors[wanted], element if wanted == WORDS else element + 1)
    while row < last:
        if wanted == WORDS:
            found = _has_words(page, tags[row, END], tags[row + 1, START])
        else:
            found = tags[row, FORM] != END_TAG and _IS_WANTED[wanted, tags[row, NAME]]
        if found:
            break
        row += 1
    cursors[wanted] = row
    return row < last


@compiled_leaf
def is_blank(page: Bytes, start: int, end: int) -> bool:
    while start < end and page[start] <= _SPACE:
        start += 1
    return start >= end


@compiled_leaf
def stands_alone(page: Bytes, tags: Table, element: int, last: int) -> bool:
    """Whether the element has a line or a block to itself."""
    after = min(last + 1, len(tags) - 1)
    return bool(
        _IS_BREAK[tags[element - 1, NAME]]
        and _IS_BREAK[tags[after, NAME]]
        and is_blank(page, tags[element - 1, END], tags[element, START])
        and is_blank(page, tags[last, END], tags[after, START])
    )


@compiled_leaf
def has_newline(page: Bytes, start: int, end: int) -> bool:
    return find(page[:end], _NEWLINE, start) < end


@compiled_leaf
def looks_like_code(page: Bytes, tags: Table, element: int, last: int, cursors: Cursors) -> bool:
    """Whether the element's text has the brackets and operators of a program."""
    cursors[_SIGN_BUDGET] -= tags[last, START] - tags[element, END]
    if cursors[_SIGN_BUDGET] < 0:
        return False
    signs = characters = 0
    for row in range(element, last):
        at, end = int(tags[row, END]), int(tags[row + 1, START])
        while at < end:
            char, at = read_char(page, at, end)
            characters += char > _SPACE and char != _HARD_SPACE
            signs += char < len(_IS_SIGN) and _IS_SIGN[char]
    return signs >= _FEWEST_SIGNS and signs * _CHARACTERS_PER_SIGN >= characters
