"""Appends the text between two tags to a block, as flowing text or as code."""

import numpy as np

from sakin.stages.extract.native.characters import AMPERSAND, read_char, read_utf8, write_char
from sakin.stages.extract.native.lookahead import has_newline
from sakin.stages.extract.native.names import Bytes
from sakin.text.compiler import compiled, compiled_leaf

# Control characters stand for markup in a block's text, until `inline.py` writes it out. A page's own are dropped.
# The row of a replaced element stands between the first two, in decimal.
REPLACED_START, REPLACED_END, CODE_START, CODE_END, SUP_START, SUB_START, BAR_START, SCRIPT_END = range(1, 9)
LAST_MARKER = SCRIPT_END

SPACE, NEWLINE, _TAB, _RETURN, _ZERO = b" \n\t\r0"
_HARD_SPACE, _ZERO_WIDTH_SPACE, _BYTE_ORDER_MARK, _IDEOGRAPHIC_SPACE = 0xA0, 0x200B, 0xFEFF, 0x3000
_LATIN_1_LETTER, _FIRST_SMALL_LETTER = "à".encode()
_FIRST_SYMBOL, _FIRST_EMOJI, _VARIATION_SELECTORS = 0x2000, 0x1F000, 0xFE00


@compiled
def _is_wide(char: int) -> bool:
    """Chinese or Japanese, where a line break in the source is no space."""
    return 0x3000 <= char < 0xA000 or 0xFF00 <= char < 0xFFA0


@compiled_leaf
def _may_be_mojibake(text: Bytes, size: int, block_start: int, following: Bytes) -> bool:
    """Whether a hard space here could be part of misread UTF-8, as after `Â`. Its repair needs that very character."""
    at = size - 1
    while at >= max(block_start, size - 8) and text[at] >= 0x80:
        if text[at] == _LATIN_1_LETTER:
            # A small letter such as é begins three bytes, so the hard space cannot be their end.
            return at < size - 2 or text[at + 1] < _FIRST_SMALL_LETTER or (len(following) > 0 and following[0] >= 0x80)
        at -= 1
    return False


@compiled_leaf
def append_flowing(page: Bytes, at: int, end: int, text: Bytes, size: int, block_start: int, in_code: bool) -> int:
    """Appends with white space folded. In code, hard spaces are indentation and stay. Returns the new size."""
    previous = written = 0
    while at < end:
        char, following = int(page[np.uint64(at)]), page[np.uint64(min(at + 1, end - 1))]
        # A lone space goes the way of letters, or the processor would guess wrong at every word.
        is_lone_space = (char == SPACE) & (following > SPACE) & (written > SPACE)
        if ((char > SPACE) & (char < 0x80) & (char != AMPERSAND)) | is_lone_space:
            text[np.uint64(size)] = written = previous = char
            at, size = at + 1, size + 1
            continue
        written = 0
        char, at = read_char(page, at, end)
        wrapped = False
        while char <= SPACE and at < end and page[at] <= SPACE:
            wrapped |= page[at] == NEWLINE
            at += 1
        if char == _HARD_SPACE and in_code:
            size = write_char(text, size, SPACE)
        elif char <= SPACE or (char == _HARD_SPACE and not _may_be_mojibake(text, size, block_start, page[at:end])):
            joins = (
                (wrapped or char == NEWLINE)
                and _is_wide(previous)
                and at < end
                and _is_wide(read_char(page, at, end)[0])
            )
            if size > block_start and text[size - 1] not in (SPACE, NEWLINE) and not joins:
                text[size] = SPACE
                size += 1
        elif char != _BYTE_ORDER_MARK and (size > block_start or char not in (_ZERO_WIDTH_SPACE, _IDEOGRAPHIC_SPACE)):
            size, previous = write_char(text, size, char), char
    return size


@compiled_leaf
def append_verbatim(page: Bytes, at: int, end: int, text: Bytes, size: int, has_entities: bool) -> int:
    while at < end:
        char, at = read_char(page, at, end) if has_entities else read_utf8(page, at, end)
        if char == _RETURN and not (at < end and page[at] == NEWLINE):
            char = NEWLINE
        if char == _HARD_SPACE and not _may_be_mojibake(text, size, 0, page[at:end]):
            char = SPACE
        if char >= SPACE or char in (NEWLINE, _TAB):
            size = write_char(text, size, char)
    return size


@compiled_leaf
def append_within_line(page: Bytes, at: int, end: int, text: Bytes, size: int) -> int:
    """For code whose lines are made by tags. A newline of the source, with the white space around it, is a space."""
    while at < end:
        stop, is_space = at, page[at] <= SPACE
        while stop < end and (page[stop] <= SPACE) == is_space:
            stop += 1
        if not (is_space and has_newline(page, at, stop)):
            size = append_verbatim(page, at, stop, text, size, True)
        elif size and text[size - 1] > SPACE:
            size = write_char(text, size, SPACE)
        at = stop
    return size


@compiled_leaf
def append_placeholder(row: int, text: Bytes, size: int) -> int:
    text[size], power = REPLACED_START, 1
    while power * 10 <= row:
        power *= 10
    while power:
        size += 1
        text[size] = _ZERO + row // power % 10
        power //= 10
    text[size + 1] = REPLACED_END
    return size + 2


@compiled_leaf
def is_one_character(page: Bytes, at: int, end: int) -> bool:
    """An emoji made of several code points counts as one."""
    if at == end:
        return False
    first, at = read_char(page, at, end)
    while at < end:
        char, at = read_char(page, at, end)
        if not (_FIRST_SYMBOL <= char < 0x2C00 or _VARIATION_SELECTORS <= char < 0xFE10 or char >= _FIRST_EMOJI):
            return False
    return first > SPACE


@compiled_leaf
def trimmed(text: Bytes, start: int, size: int) -> int:
    while size > start and LAST_MARKER < text[size - 1] <= SPACE:
        size -= 1
    return size
