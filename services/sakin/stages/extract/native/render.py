"""Sets the chosen blocks as plain text or Markdown, with their headings, lists, tables and code."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import CONTEXT, ELEMENT, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import PREFORMATTED, QUOTE
from sakin.stages.extract.native.names import ATTRIBUTE, TAG
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import END_TAG, FORM, NAME, Scan, Table, attribute
from sakin.text.code_blocks import fence_for
from sakin.text.compiler import compiled

_LI, _OL, _UL, _TD, _TH, _TABLE, _H1, _H6 = (TAG[name] for name in ("li", "ol", "ul", "td", "th", "table", "h1", "h6"))
_TR, _ZERO = TAG["tr"], ord("0")
_START, _COLSPAN, _ROWSPAN = (ATTRIBUTE[name] for name in ("start", "colspan", "rowspan"))
_DEEPEST_INDENT = 8
_MOST_COLUMNS = 100
_READS_AS_MARKDOWN = re.compile(r"^(?=[#>]|[-+*] |```|~~~)", re.MULTILINE)


class Place(NamedTuple):
    """Where a block stands. Elements go by their row, and 0 is none."""

    start: int
    end: int
    context: int
    heading: int  # its level
    item: int
    list_depth: int
    ordinal: int  # in an ordered list
    table: int  # only of a table of data: one whose cells hold a block each
    row: int
    column: int


_PLACE_FIELDS = len(Place._fields)
_HEADING, _ITEM, _LIST_DEPTH, _ORDINAL, _IN_TABLE, _ROW, _COLUMN, _CELL = range(8)


@compiled
def _number(scanned: Scan, row: int, key: int) -> int:
    """An attribute such as colspan, which is 1 unless it says otherwise."""
    start, end = attribute(scanned.tags, scanned.attributes, row, key)
    number = 0
    for byte in scanned.page[start : min(end, start + 6)]:
        number = 10 * number + byte - _ZERO if _ZERO <= byte <= _ZERO + 9 else number
    return max(number, 1)


@compiled
def _inherit_places(scanned: Scan, parent: Table) -> Table:
    tags, spanned_rows = scanned.tags, np.zeros(_MOST_COLUMNS + 1, np.int32)  # by column, from this row down
    places, children = np.zeros((len(tags), 8), np.int32), np.zeros(len(tags), np.int32)
    for row in range(1, len(tags)):
        tag, outer = tags[row, NAME], parent[row]
        if tags[row, FORM] == END_TAG:
            continue
        for column in range(8):
            places[row, column] = places[outer, column]
        if _H1 <= tag <= _H6:
            places[row, _HEADING] = tag - _H1 + 1
        elif tag in (_OL, _UL):
            places[row, _LIST_DEPTH] += 1
            children[row] = _number(scanned, row, _START) - 1
        elif tag == _LI:
            children[outer] += 1
            places[row, _ITEM], places[row, _ORDINAL] = row, children[outer] if tags[outer, NAME] == _OL else 0
        elif tag == _TABLE:
            places[row, _IN_TABLE], places[row, _CELL] = row, 0
            spanned_rows[:] = 0
        elif tag == _TR:
            for column in range(_MOST_COLUMNS):
                spanned_rows[column] -= spanned_rows[column] > 0
        elif tag in (_TD, _TH):
            column = min(children[outer], _MOST_COLUMNS)
            while spanned_rows[column]:
                column += 1
            places[row, _ROW], places[row, _COLUMN], places[row, _CELL] = outer, column, row
            children[outer] = column + _number(scanned, row, _COLSPAN)
            spanned_rows[column : min(children[outer], _MOST_COLUMNS)] = _number(scanned, row, _ROWSPAN)
    return places


@compiled
def _places(page: Page, chosen: NDArray[np.bool_]) -> Table:
    rows, inherited = page.blocks.rows, _inherit_places(page.scanned, page.tree.parent)
    # For each table: blocks that share a cell, less those that begin one; and whether any row has a second cell.
    crowding, wide, previous = np.zeros(len(inherited), np.int32), np.zeros(len(inherited), np.bool_), -1
    for block in range(len(rows)):
        place = inherited[rows[block, ELEMENT]]
        crowding[place[_IN_TABLE]] += 1 if place[_CELL] == previous else -1
        wide[place[_IN_TABLE]] |= place[_COLUMN] > 0
        previous = place[_CELL]
    places, count = np.zeros((len(rows), _PLACE_FIELDS), np.int32), 0
    for block in range(len(rows)):
        if chosen[block]:
            place, table = inherited[rows[block, ELEMENT]], inherited[rows[block, ELEMENT], _IN_TABLE]
            holds_data = place[_CELL] and wide[table] and crowding[table] < 0
            places[count, 0], places[count, 1] = rows[block, TEXT_START], rows[block, TEXT_END]
            places[count, 2] = rows[block, CONTEXT]
            for column in range(_CELL if holds_data else _IN_TABLE):
                places[count, 3 + column] = place[column]
            count += 1
    return places[:count]


def render(page: Page, chosen: NDArray[np.bool_], *, markdown: bool, fences: bool) -> str:
    source, pieces = page.blocks.text.tobytes(), []
    previous, table = Place(*[0] * _PLACE_FIELDS), _Table(markdown)
    for place in map(Place._make, _places(page, chosen).tolist()):
        text = source[place.start : place.end].decode(errors="replace")
        is_code = place.context & PREFORMATTED
        if table.rows and (place.table != previous.table or is_code):
            pieces += ["\n\n", table.finish()]
        if is_code:
            fence = fence_for(text)
            pieces += ["\n\n", f"{fence}\n{text}\n{fence}" if fences or markdown else text]
        elif place.table:
            table.add(place, text)
        else:
            pieces += ["\n" if place.item and previous.item else "\n\n", _paragraph(place, previous, text, markdown)]
        previous = place
    return "".join([*pieces, "\n\n", table.finish()] if table.rows else pieces)[2:]


def _paragraph(place: Place, previous: Place, text: str, markdown: bool) -> str:
    if markdown:
        text = _READS_AS_MARKDOWN.sub(r"\\", text)
        text = f"{'#' * place.heading} {' '.join(text.split())}" if place.heading else text
    if place.item:
        indent = "    " * min(max(place.list_depth - 1, 0), _DEEPEST_INDENT)
        marker = "  " if place.item == previous.item else f"{place.ordinal}. " if place.ordinal else "- "
        text = indent + marker + text
    return "> " + text.replace("\n", "\n> ") if markdown and place.context & QUOTE else text


class _Table:
    def __init__(self, markdown: bool) -> None:
        self._markdown = markdown
        self.rows: dict[int, list[list[str]]] = {}  # each cell with its blocks

    def add(self, place: Place, text: str) -> None:
        cells, column = self.rows.setdefault(place.row, []), place.column
        cells += ([] for _ in range(column + 1 - len(cells)))
        cells[column].append(text.replace("\n", " ").replace("|", r"\|" if self._markdown else "|"))

    def finish(self) -> str:
        rows, self.rows = [list(map(" ".join, cells)) for cells in self.rows.values()], {}
        if not self._markdown:
            return "\n".join(" | ".join(cells).lstrip(" ") for cells in rows)
        width = max(map(len, rows))
        rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
