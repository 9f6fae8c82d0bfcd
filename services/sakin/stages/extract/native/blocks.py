"""Cuts a page's text into blocks: the runs of text that a browser would set as paragraphs."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.characters import AMPERSAND, read_char, write_char
from sakin.stages.extract.native.context import (
    BOLD,
    CODE,
    CONTROL,
    FORMULA,
    HIDDEN,
    ITALIC,
    LINK,
    MUTED,
    PREFORMATTED,
)
from sakin.stages.extract.native.formulas import CARET, IMAGE, MATH, SCRIPT, SUP, is_exponent, math_signs, tex_of
from sakin.stages.extract.native.names import BLOCK, SYNTAX, TAG, Bytes
from sakin.stages.extract.native.scanner import END, END_TAG, FORM, NAME, START, Scan, Table
from sakin.stages.extract.native.tree import Tree
from sakin.text.compiler import compiled, compiled_leaf

# The columns of a block. Lengths here are in bytes of `text`; the features count characters.
TEXT_START, TEXT_END, ELEMENT, FIRST_TAG, LAST_TAG, CONTEXT, LINKS, LINK_BYTES, BOLD_BYTES, ITALIC_BYTES = range(10)
_COLUMNS = 10

_SPACE, _NEWLINE, _RETURN, _DOLLAR, _BACKTICK, _LESS = b" \n\r$`<"
_HARD_SPACE, _ZERO_WIDTH_SPACE, _BYTE_ORDER_MARK, _IDEOGRAPHIC_SPACE = 0xA0, 0x200B, 0xFEFF, 0x3000
_BR, _A, _BUTTON = (TAG[name] for name in ("br", "a", "button"))
_ROOM_FOR_MARKS = 8  # for each tag: dollars, backticks, a space and a newline


class Blocks(NamedTuple):
    text: Bytes
    rows: Table


@compiled
def _is_wide(char: int) -> bool:
    """Chinese or Japanese, where a line break in the source is no space."""
    return 0x3000 <= char < 0xA000 or 0xFF00 <= char < 0xFFA0


@compiled_leaf
def _append_flowing(page: Bytes, at: int, end: int, text: Bytes, size: int, block_start: int) -> int:
    """Appends with white space folded. Returns the new size."""
    previous = written = 0
    while at < end:
        char, following = int(page[np.uint64(at)]), page[np.uint64(min(at + 1, end - 1))]
        # A lone space goes the way of letters, or the processor would guess wrong at every word.
        is_lone_space = (char == _SPACE) & (following > _SPACE) & (written > _SPACE)
        if ((char > _SPACE) & (char < 0x80) & (char != AMPERSAND)) | is_lone_space:
            text[np.uint64(size)] = written = previous = char
            at, size = at + 1, size + 1
            continue
        written = 0
        char, at = read_char(page, at, end)
        wrapped = False
        while char <= _SPACE and at < end and page[at] <= _SPACE:
            wrapped |= page[at] == _NEWLINE
            at += 1
        if char <= _SPACE or char == _HARD_SPACE:
            joins = (
                (wrapped or char == _NEWLINE)
                and _is_wide(previous)
                and at < end
                and _is_wide(read_char(page, at, end)[0])
            )
            if size > block_start and text[size - 1] > _SPACE and not joins:
                text[size] = _SPACE
                size += 1
        elif char != _BYTE_ORDER_MARK and (size > block_start or char not in (_ZERO_WIDTH_SPACE, _IDEOGRAPHIC_SPACE)):
            size, previous = write_char(text, size, char), char
    return size


@compiled_leaf
def _append_verbatim(page: Bytes, at: int, end: int, text: Bytes, size: int, block_start: int) -> int:
    while at < end:
        char, at = read_char(page, at, end)
        if char != _RETURN and (size > block_start or char != _NEWLINE):
            size = write_char(text, size, _SPACE if char == _HARD_SPACE else char)
    return size


@compiled_leaf
def _trimmed(text: Bytes, start: int, size: int) -> int:
    while size > start and text[size - 1] <= _SPACE:
        size -= 1
    return size


@compiled_leaf
def _append_tex(page: Bytes, start: int, end: int, displayed: bool, text: Bytes, size: int) -> int:
    dollars = 1 + displayed
    text[size : size + dollars] = _DOLLAR
    size = _trimmed(text, size, _append_flowing(page, start, end, text, size + dollars, size + dollars))
    text[size : size + dollars] = _DOLLAR
    return size + dollars


@compiled_leaf
def _quote_code(text: Bytes, start: int, size: int, always: bool) -> int:
    """Puts backticks round inline code, at least where later stages would take it for stray markup."""
    end = _trimmed(text, start, size)
    for byte in text[start:end]:
        always |= byte in (_LESS, AMPERSAND)
    if start == end or not always:
        return size
    for at in range(size - 1, start - 1, -1):
        text[at + 1 + (at >= end)] = text[at]
    text[start] = text[end + 1] = _BACKTICK
    return size + 2


@compiled_leaf
def _fill(scanned: Scan, tree: Tree, flags: Table, quote_markup: bool, quote_code: bool, blocks: Blocks) -> int:
    """Returns the number of blocks."""
    (page, tags, attributes), (text, rows) = scanned, blocks
    current, container = tree.current, tree.container
    rows[0] = count = size = start = 0
    code_start, replaced = -1, False
    for row in range(len(tags)):
        tag, element, last = tags[row, NAME], current[row], row == len(tags) - 1
        before, context = flags[current[max(row - 1, 0)]], flags[element]
        in_code_block = before & context & PREFORMATTED
        if code_start >= 0 and (not context & CODE or SYNTAX[tag] & BLOCK or tag == _BR or last):
            size, code_start = _quote_code(text, code_start, size, quote_code), -1
        after_break = size > start and text[size - 1] == _NEWLINE
        is_block = SYNTAX[tag] & BLOCK != 0
        moved = container[element] != container[current[max(row - 1, 0)]]
        if last or (not in_code_block and (is_block or moved or (tag == _BR and after_break))):
            size = _trimmed(text, start, size)
            rows[count, TEXT_START], rows[count, TEXT_END] = start, size
            if size > start:
                count += 1
            rows[count] = 0
            start = size
        elif not context & MUTED and size > start and (tag == _BR or (is_block and not after_break)):
            size = size if in_code_block else _trimmed(text, start, size)
            text[size] = _NEWLINE
            size += 1
        if last or context & MUTED:
            continue
        appended = size
        if tag in (MATH, SCRIPT, IMAGE) and tags[row, FORM] != END_TAG:
            tex_start, tex_end, displayed = tex_of(page, tags, attributes, row)
            replaced = tex_end > tex_start if tag == MATH else replaced
            if tex_end > tex_start:
                size = _append_tex(page, tex_start, tex_end, displayed, text, size)
        previous = text[size - 1] if size > start else _SPACE
        if tag == _BUTTON and previous > _SPACE and tags[row, FORM] != END_TAG:
            size = write_char(text, size, _SPACE)
        elif tag == SUP and is_exponent(page, tags, row, previous):
            size = write_char(text, size, CARET)
        elif context & FORMULA and not replaced:
            for sign in math_signs(tags, tree.parent, current, row):
                size = write_char(text, size, sign) if sign else size
        if quote_markup and code_start < 0 and context & (CODE | PREFORMATTED) == CODE:
            code_start = size
        hidden_inline = context & HIDDEN and not flags[container[element]] & HIDDEN
        if context & PREFORMATTED:
            size = _append_verbatim(page, tags[row, END], tags[row + 1, START], text, size, start)
        elif tags[row, END] < tags[row + 1, START] and not (context & FORMULA and replaced) and not hidden_inline:
            size = _append_flowing(page, tags[row, END], tags[row + 1, START], text, size, start)
        rows[count, LINKS] += tag == _A and tags[row, FORM] != END_TAG
        if size > appended:
            if appended == start:
                rows[count, ELEMENT], rows[count, FIRST_TAG] = element, row
                rows[count, CONTEXT] = flags[container[element]]
            if size > appended + 1 or text[appended] > _SPACE:
                rows[count, LAST_TAG] = row
                rows[count, LINK_BYTES] += (size - appended) * (context & (LINK | CONTROL) != 0)
                rows[count, BOLD_BYTES] += (size - appended) * (context & BOLD != 0)
                rows[count, ITALIC_BYTES] += (size - appended) * (context & ITALIC != 0)
    return count


@compiled
def cut_blocks(scanned: Scan, tree: Tree, flags: Table, quote_markup: bool, quote_code: bool) -> Blocks:
    # A formula's TeX may stand twice, and a few short entities are longer as UTF-8.
    text = np.empty(3 * len(scanned.page) + _ROOM_FOR_MARKS * len(scanned.tags), np.uint8)
    rows = np.empty((len(scanned.tags), _COLUMNS), np.int32)
    count = _fill(scanned, tree, flags, quote_markup, quote_code, Blocks(text, rows))
    return Blocks(text[: rows[count - 1, TEXT_END] if count else 0], rows[:count])
