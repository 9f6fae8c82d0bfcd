"""Cuts a page's text into blocks: the runs of text that a browser would set as paragraphs."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.code_text import append_code
from sakin.stages.extract.native.context import (
    BOLD,
    CODE,
    CONTROL,
    ITALIC,
    LINK,
    MUTED,
    PREFORMATTED,
    REPLACED,
    TABLE,
    UNSEEN,
)
from sakin.stages.extract.native.hints import (
    CLASSIFIER,
    CODE_LINE,
    MASKED_EMAIL,
    OVERLINE,
    SUBSCRIPT,
    SUPERSCRIPT,
    TOP_BORDER,
)
from sakin.stages.extract.native.lookahead import is_blank
from sakin.stages.extract.native.names import ATTRIBUTE, BLOCK, SYNTAX, TAG, Bytes
from sakin.stages.extract.native.scanner import END, END_TAG, FORM, NAME, START, Scan, Table, attribute
from sakin.stages.extract.native.text_runs import (
    BAR_START,
    CODE_END,
    CODE_START,
    NEWLINE,
    SCRIPT_END,
    SPACE,
    SUB_START,
    SUP_START,
    append_flowing,
    append_placeholder,
    is_one_character,
    trimmed,
)
from sakin.stages.extract.native.tree import Tree
from sakin.stages.extract.native.word_finder import finder_for, words_in
from sakin.text.compiler import compiled, compiled_leaf

# The columns of a block. Lengths here are in bytes of `text`; the features count characters.
TEXT_START, TEXT_END, ELEMENT, FIRST_TAG, LAST_TAG, CONTEXT, LINKS, LINK_BYTES, BOLD_BYTES, ITALIC_BYTES = range(10)
CODE_BYTES, FORMULAS = 10, 11
_COLUMNS = 12

_BR, _A, _BUTTON, _IMAGE = (TAG[name] for name in ("br", "a", "button", "img"))
_ALT, _COLON = ATTRIBUTE["alt"], ord(":")
_ROOM_FOR_MARKERS = 16  # for each tag
_SCRIPT, _DEEPEST_SCRIPT = SUPERSCRIPT | SUBSCRIPT | OVERLINE | TOP_BORDER, 4
_ROOT_SIGN = tuple("√".encode())
_ANSWERS, _LONGEST_ANSWER = finder_for({1: "^yes^ ^no^ ^true^ ^false^ ^check ^tick^ ^cross^ supported included"}), 12


class Blocks(NamedTuple):
    text: Bytes
    rows: Table


@compiled_leaf
def _append_byte(text: Bytes, size: int, byte: int) -> int:
    text[size] = byte
    return size + 1


@compiled_leaf
def _close_block(text: Bytes, rows: Table, count: int, start: int, size: int) -> tuple[int, int]:
    """Returns the new count and size. A block of only white space and markers is none."""
    size = start if is_blank(text, start, size) else trimmed(text, start, size)
    rows[count, TEXT_START], rows[count, TEXT_END] = start, size
    count += size > start
    for column in range(_COLUMNS):
        rows[count, column] = 0
    return count, size


@compiled_leaf
def _note_text(row: Table, element: int, tag: int, block_context: int, context: int, size: int) -> None:
    """Counts `size` bytes, which follow the tag, towards the block's row."""
    if not row[LAST_TAG]:
        row[ELEMENT], row[FIRST_TAG], row[CONTEXT] = element, tag, block_context
    row[LAST_TAG] = max(tag, 1)
    row[LINK_BYTES] += size * (context & (LINK | CONTROL) != 0)
    row[BOLD_BYTES] += size * (context & BOLD != 0)
    row[ITALIC_BYTES] += size * (context & ITALIC != 0)
    row[CODE_BYTES] += size * (context & (CODE | PREFORMATTED) != 0)


@compiled_leaf
def _is_shown_by_alt(scanned: Scan, image: int, context: int) -> bool:
    """One character, or the tick or cross of a table that compares things."""
    start, end = attribute(scanned.tags, scanned.attributes, image, _ALT)
    alt = scanned.page[start:end]
    is_answer = context & TABLE and len(alt) <= _LONGEST_ANSWER and SPACE not in alt and words_in(alt, _ANSWERS)
    return bool(is_answer) or is_one_character(scanned.page, start, end)


@compiled_leaf
def _script_marker(hints: int, block: Bytes) -> int:
    """The marker of an element that is raised, lowered or under a bar, or 0. `block` is the text before it."""
    marker = SUP_START if hints & SUPERSCRIPT else SUB_START if hints & SUBSCRIPT else BAR_START
    follows_root = len(block) >= 3 and (block[-3], block[-2], block[-1]) == _ROOT_SIGN
    is_doubled = len(block) > 0 and block[-1] == marker  # as in <span class="sup"><sup>
    return 0 if is_doubled or (hints & _SCRIPT == TOP_BORDER and not follows_root) else marker


@compiled_leaf
def _fill(scanned: Scan, tree: Tree, flags: Table, hints: Table, blocks: Blocks, scripts: Table) -> int:
    """Returns the number of blocks."""
    (page, tags, attributes), (text, rows) = scanned, blocks
    parent, current, container, last = tree.parent, tree.current, tree.container, tree.last
    rows[0] = count = size = start = row = depth = 0  # of the open scripts, whose rows are in `scripts`
    in_code = False
    while row < len(tags) - 1:
        tag, element, is_start = tags[row, NAME], current[row], tags[row, FORM] != END_TAG
        context, previous = flags[element], current[max(row - 1, 0)]
        begun = flags[row] & ~flags[parent[row]] if is_start else 0
        is_break = tag == _BR and not context & MUTED
        is_block = SYNTAX[tag] & BLOCK != 0 and not context & flags[previous] & MUTED
        ends_block = is_block or container[element] != container[previous] or begun & PREFORMATTED != 0
        ends_block |= is_break and size > start and text[size - 1] == NEWLINE
        if in_code and (ends_block or is_break or not context & CODE):
            size, in_code = _append_byte(text, size, CODE_END), False
        while depth and (ends_block or is_break or row >= last[scripts[depth - 1]]):
            size, depth = _append_byte(text, size, SCRIPT_END), depth - 1
        if ends_block:
            count, size = _close_block(text, rows, count, start, size)
            start = size
        elif is_break and size > start:
            size = _append_byte(text, trimmed(text, start, size), NEWLINE)
        block_context = flags[container[element]]
        # Hidden blocks are cut like any other, since a script may show a page's whole text.
        is_shown = not context & MUTED and not (context & UNSEEN and not block_context & UNSEEN)
        before = size
        if begun & (PREFORMATTED | REPLACED) and not context & MUTED:
            if begun & PREFORMATTED:
                size = append_code(scanned, tree, flags, hints, row, text, size)
                _note_text(rows[count], row, row, flags[row], flags[row], size - before)
                rows[count, LAST_TAG] = last[row]
                count, size = _close_block(text, rows, count, start, size)
                start = size
            elif is_shown or tag != _IMAGE:
                size = append_placeholder(row, text, size)
                _note_text(rows[count], element, row, block_context, context, size - before)
                rows[count, FORMULAS] += not hints[row] & MASKED_EMAIL
            if last[row] > row:
                row = last[row]
                continue
        elif is_shown and is_start:
            if tag == _BUTTON and size > start and text[size - 1] > SPACE:
                size = _append_byte(text, size, SPACE)
            elif hints[row] & (CLASSIFIER | CODE_LINE) and size > start and text[size - 1] > SPACE and not in_code:
                size = _append_byte(text, size, _COLON if hints[row] & CLASSIFIER else NEWLINE)
                size = _append_byte(text, size, SPACE) if hints[row] & CLASSIFIER else size
            elif tag == _IMAGE and _is_shown_by_alt(scanned, row, context):
                alt_start, alt_end = attribute(tags, attributes, row, _ALT)
                size = append_flowing(page, alt_start, alt_end, text, size, start, False)
                _note_text(rows[count], element, row, block_context, context, size - before)
            elif hints[row] & _SCRIPT and depth < len(scripts) and not (is_block or in_code) and last[row] > row:
                marker = _script_marker(hints[row], text[start:size])
                if marker:
                    size, scripts[depth], depth = _append_byte(text, size, marker), row, depth + 1
            rows[count, LINKS] += tag == _A
        at, end, before = tags[row, END], tags[row + 1, START], size
        if is_shown and at < end:
            if context & CODE and not in_code and not depth:
                size, in_code = _append_byte(text, size, CODE_START), True
            size = append_flowing(page, at, end, text, size, start, in_code)
            if not is_blank(text, before, size):
                _note_text(rows[count], element, row, block_context, context, size - before)
        row += 1
    for _ in range(in_code + depth):
        size = _append_byte(text, size, CODE_END if in_code else SCRIPT_END)
    return _close_block(text, rows, count, start, size)[0]


@compiled
def cut_blocks(scanned: Scan, tree: Tree, flags: Table, hints: Table) -> Blocks:
    # A few short entities are longer as UTF-8.
    text = np.empty(2 * len(scanned.page) + _ROOM_FOR_MARKERS * len(scanned.tags), np.uint8)
    rows = np.empty((2 * len(scanned.tags), _COLUMNS), np.int32)
    count = _fill(scanned, tree, flags, hints, Blocks(text, rows), np.empty(_DEEPEST_SCRIPT, np.int32))
    return Blocks(text[: rows[count - 1, TEXT_END] if count else 0], rows[:count])
