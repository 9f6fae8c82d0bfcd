"""Where each block stands: under which heading level, in which list item and quote, and in which cell of a table."""

import numpy as np

from sakin.stages.extract.native.blocks import CONTEXT, ELEMENT, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import PREFORMATTED
from sakin.stages.extract.native.lookahead import has_newline
from sakin.stages.extract.native.names import ATTRIBUTE, TAG, tags_among
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import END_TAG, FORM, NAME, Scan, Table, attribute, has_attribute
from sakin.stages.extract.native.tree import Tree
from sakin.text.compiler import compiled, compiled_leaf

# The columns of a place. Elements go by their row, and 0 is none. TABLE is set only in a table of data.
HEADING_LEVEL, QUOTE_DEPTH, OUTER_LIST, LIST_DEPTH, ITEM, ORDINAL, TABLE, ROW, COLUMN, CELL = range(10)
_COLUMNS = 10
UNNUMBERED = -1

_LI, _OL, _UL, _TR, _TD, _TH, _TABLE, _QUOTE, _H1, _H6 = (
    TAG[name] for name in ("li", "ol", "ul", "tr", "td", "th", "table", "blockquote", "h1", "h6")
)
_START, _VALUE, _REVERSED, _COLSPAN, _ROWSPAN = (
    ATTRIBUTE[name] for name in ("start", "value", "reversed", "colspan", "rowspan")
)
_ZERO = ord("0")
_MOST_COLUMNS = 100
_IS_BOX, _MOST_TAGS_IN_BOXED_ITEM = tags_among("div article section header table"), 24
_MOST_BLOCKS_IN_CELL, _LONGEST_MEAN_CELL = 4, 600


@compiled_leaf
def _number(scanned: Scan, row: int, key: int, usual: int) -> int:
    """An attribute such as `colspan`."""
    start, end = attribute(scanned.tags, scanned.attributes, row, key)
    number, at = 0, start
    while at < min(end, start + 6) and _ZERO <= scanned.page[at] <= _ZERO + 9:
        number, at = 10 * number + scanned.page[at] - _ZERO, at + 1
    return number if at > start else usual


@compiled_leaf
def _count_items(tags: Table, last: Table, element: int) -> int:
    count, child = 0, element + 1
    while child < last[element]:
        count += tags[child, NAME] == _LI and tags[child, FORM] != END_TAG
        child = max(last[child], child + 1)
    return count


@compiled
def _places_of_elements(scanned: Scan, tree: Tree) -> tuple[Table, Table]:
    """A table of places, and each element's row in it. Most elements share their parent's."""
    tags, spanned_rows = scanned.tags, np.zeros(_MOST_COLUMNS + 1, np.int32)  # by column, from this row down
    places, place_of = np.empty((len(tags), _COLUMNS), np.int32), np.zeros(len(tags), np.int32)
    following = np.zeros(len(tags), np.int32)  # a list's next number, or a row's next column
    places[0], count = 0, 1
    for row in range(1, len(tags)):
        tag, outer = tags[row, NAME], tree.parent[row]
        place_of[row] = place_of[outer]
        if tags[row, FORM] == END_TAG or not (
            _H1 <= tag <= _H6 or tag in (_LI, _OL, _UL, _TR, _TD, _TH, _TABLE, _QUOTE)
        ):
            continue
        for column in range(_COLUMNS):
            places[count, column] = places[place_of[outer], column]
        own, place_of[row], count = count, count, count + 1
        if tag == _QUOTE:
            places[own, QUOTE_DEPTH] += 1
        elif tag in (_OL, _UL):
            places[own, LIST_DEPTH] += 1
            places[own, OUTER_LIST] = places[own, OUTER_LIST] or row
            is_reversed = has_attribute(tags, scanned.attributes, row, _REVERSED)
            following[row] = _number(scanned, row, _START, _count_items(tags, tree.last, row) if is_reversed else 1)
        elif tag == _LI:
            # Forums make a list item of each post, with boxes for its author and its text.
            is_layout = _IS_BOX[tags[row + 1, NAME]] and tree.last[row] - row > _MOST_TAGS_IN_BOXED_ITEM
            places[own, ITEM], places[own, ORDINAL] = 0 if is_layout else row, UNNUMBERED
            places[own, LIST_DEPTH] -= is_layout
            if tags[outer, NAME] == _OL:
                places[own, ORDINAL] = number = _number(scanned, row, _VALUE, following[outer])
                following[outer] = number + (-1 if has_attribute(tags, scanned.attributes, outer, _REVERSED) else 1)
        elif tag == _TABLE:
            places[own, TABLE], places[own, CELL] = row, 0
            spanned_rows[:] = 0
        elif tag == _TR:
            for column in range(_MOST_COLUMNS):
                spanned_rows[column] -= spanned_rows[column] > 0
        elif tag in (_TD, _TH):
            column = min(following[outer], _MOST_COLUMNS)
            while spanned_rows[column]:
                column += 1
            places[own, ROW], places[own, COLUMN], places[own, CELL] = outer, column, row
            following[outer] = column + max(_number(scanned, row, _COLSPAN, 1), 1)
            spanned_rows[column : min(following[outer], _MOST_COLUMNS)] = _number(scanned, row, _ROWSPAN, 1)
        else:
            places[own, HEADING_LEVEL] = tag - _H1 + 1
    return places[:count], place_of


@compiled
def places_of(page: Page) -> Table:
    """A row for each block. A table holds data, and is not the page's layout, if its cells are short and simple."""
    (text, rows), (known, place_of) = page.blocks, _places_of_elements(page.scanned, page.tree)
    places = np.empty((len(rows), _COLUMNS), np.int32)
    # By the table's row in `known`.
    blocks, cells, size, traits = np.zeros((4, len(known)), np.int32)
    is_wide, has_header, has_program, previous_cell = 1, 2, 4, -1
    for block in range(len(rows)):
        for column in range(_COLUMNS):
            places[block, column] = known[place_of[rows[block, ELEMENT]], column]
        table, cell = place_of[places[block, TABLE]], places[block, CELL]
        if cell:
            start, end = rows[block, TEXT_START], rows[block, TEXT_END]
            blocks[table], cells[table] = blocks[table] + 1, cells[table] + (cell != previous_cell)
            size[table], previous_cell = size[table] + end - start, cell
            traits[table] |= is_wide * (places[block, COLUMN] > 0) | has_header * (page.scanned.tags[cell, NAME] == _TH)
            traits[table] |= has_program * (rows[block, CONTEXT] & PREFORMATTED != 0 and has_newline(text, start, end))
    for block in range(len(rows)):
        table = place_of[places[block, TABLE]]
        is_simple = blocks[table] < (_MOST_BLOCKS_IN_CELL if traits[table] & has_header else 2) * cells[table]
        is_short = size[table] < _LONGEST_MEAN_CELL * cells[table]
        if not (places[block, CELL] and is_simple and is_short and traits[table] & ~has_header == is_wide):
            places[block, TABLE] = 0
    return places
