"""Writes the chosen blocks as Markdown or plain text, with their headings, lists, quotes, tables and code."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native import fences
from sakin.stages.extract.native.blocks import CODE_BYTES, CONTEXT, ELEMENT, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import PREFORMATTED
from sakin.stages.extract.native.inline import InlineWriter, without_markers
from sakin.stages.extract.native.names import TAG
from sakin.stages.extract.native.numbering import item_marker
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.places import QUOTE_DEPTH, UNNUMBERED
from sakin.stages.extract.native.scanner import NAME, Table
from sakin.stages.extract.native.text_runs import CODE_END, CODE_START, LAST_MARKER, REPLACED_START
from sakin.text.prose import fence_for, outside_formulas

_BLOCK_COLUMNS = [TEXT_START, TEXT_END, ELEMENT, CONTEXT, CODE_BYTES]
_DEEPEST_NESTING, _NEARLY_ALL = 8, 0.8
_MAY_BE_A_LINE = (TAG["div"], TAG["p"])
_READS_AS_MARKDOWN = re.compile(r"^(?=#{1,6} |```|~~~)", re.MULTILINE)
_MAY_NEED_WRITING = bytes(range(REPLACED_START, LAST_MARKER + 1)) + b"\\[$#`~"
_EDIT_LINK = re.compile(r" ?\[ ?(?:edit|edit source|edit \| edit source|編集|bearbeiten|modifier|编辑) ?\]\Z", re.I)
_CODE_START, _CODE_END = chr(CODE_START), chr(CODE_END)
_ONLY_CODE = re.compile(f"(?:{_CODE_START}[^{_CODE_END}]*{_CODE_END}\\s*)+")


class Block(NamedTuple):
    """A block's columns from `blocks.py`, and then those from `places.py`."""

    start: int
    end: int
    element: int
    context: int
    code_bytes: int
    heading_level: int
    quote_depth: int
    outer_list: int
    list_depth: int
    item: int
    ordinal: int
    table: int
    row: int
    column: int
    cell: int


_NO_BLOCK = Block(*[0] * len(Block._fields))
_CODE, _PARAGRAPHS = -1, 0  # the kinds of run, besides the row of a table


def render(page: Page, places: Table, chosen: NDArray[np.bool_], *, markdown: bool, mark_code: bool) -> str:
    rows, places = page.blocks.rows[chosen], places[chosen]
    if (is_quoted := places[:, QUOTE_DEPTH] > 0).any():
        # Forums and old pages put all their own text in <blockquote>, for its margins.
        sizes = rows[:, TEXT_END] - rows[:, TEXT_START]
        places[:, QUOTE_DEPTH] -= (
            is_quoted & (sizes[is_quoted].sum() > _NEARLY_ALL * sizes.sum()) & (is_quoted.sum() > 1)
        )
    blocks = np.hstack((rows[:, _BLOCK_COLUMNS], places)).tolist()
    return _Writer(page, markdown=markdown, mark_code=mark_code).write(list(map(Block._make, blocks)))


class _Writer:
    def __init__(self, page: Page, *, markdown: bool, mark_code: bool) -> None:
        self._page, self._source = page, page.blocks.text.tobytes()
        self._markdown, self._mark_code = markdown, mark_code
        self._inline = InlineWriter(page, quotes_all_code=markdown and mark_code, quotes_markup=mark_code)
        self._previous, self._depth = _NO_BLOCK, 0

    def write(self, blocks: list[Block]) -> str:
        return "".join(self._runs(blocks)).lstrip("\n")

    def _runs(self, blocks: list[Block]) -> Iterator[str]:
        for kind, run in groupby(blocks, self._kind):
            write_run = self._paragraphs if kind == _PARAGRAPHS else self._code if kind == _CODE else self._table
            yield from write_run(list(run))

    def _kind(self, block: Block) -> int:
        if block.table or not block.code_bytes:
            return block.table
        return _CODE if block.context & PREFORMATTED or self._is_line_of_code(block) else _PARAGRAPHS

    def _is_line_of_code(self, block: Block) -> bool:
        if block.item or self._source[block.start] != CODE_START or not _ONLY_CODE.fullmatch(self._raw(block)):
            return False
        return self._page.scanned.tags[self._page.tree.container[block.element], NAME] in _MAY_BE_A_LINE

    def _raw(self, block: Block) -> str:
        return self._source[block.start : block.end].decode(errors="replace")

    def _text(self, block: Block) -> str:
        return self._inline.prose(self._raw(block)).strip(" \n")

    def _paragraphs(self, blocks: list[Block]) -> Iterator[str]:
        for block in blocks:
            # Most blocks are bare paragraphs, with nothing in them to write out or to escape.
            is_bare = not (block.heading_level or block.item or block.quote_depth)
            raw = self._source[block.start : block.end]
            if is_bare and len(raw.translate(None, _MAY_NEED_WRITING)) == len(raw) and (raw := raw.strip(b" \n")):
                self._previous = block
                yield "\n\n" + raw.decode(errors="replace")
            else:
                yield self._paragraph(block)

    def _paragraph(self, block: Block, text: str | None = None) -> str:
        """The block's text, after the line break or blank line that parts it from the block before."""
        if not (text := text or self._text(block)):
            return ""
        previous, self._previous = self._previous, block
        if block.heading_level:
            text = _EDIT_LINK.sub("", text) if text[-1] == "]" else text
            text = "#" * block.heading_level + " " + text.replace("\n", " ") if self._markdown else text
        elif self._markdown and ("#" in text or "```" in text or "~~~" in text):
            text = _READS_AS_MARKDOWN.sub(r"\\", text)
        if block.item:
            text = self._in_list(block, previous, text)
        is_next_item = block.item and previous.item not in (0, block.item) and block.outer_list == previous.outer_list
        gap = "\n" if is_next_item and not previous.context & PREFORMATTED else "\n\n"
        if block.quote_depth and self._markdown:
            quote = "> " * min(block.quote_depth, _DEEPEST_NESTING)
            return gap + quote + text.replace("\n", "\n" + quote)
        return gap + text

    def _in_list(self, block: Block, previous: Block, text: str) -> str:
        # A list whose outer items were not chosen must not begin indented, which would read as code.
        deepest = self._depth + 1 if previous.item and previous.outer_list == block.outer_list else 1
        self._depth = max(min(block.list_depth, deepest, _DEEPEST_NESTING), 1)
        indent = "    " * (self._depth - 1)
        marker = "- " if block.ordinal <= UNNUMBERED else item_marker(self._page, block.item, block.ordinal)
        inner = indent + " " * (marker.index(" ") + 1)
        is_begun = block.item <= previous.item and previous.outer_list == block.outer_list
        return (inner if is_begun else indent + marker) + text.replace("\n", "\n" + inner)

    def _code(self, blocks: list[Block]) -> Iterator[str]:
        """Some highlighters make a block of each line, and some a block of the line numbers."""
        if len(blocks) == 1 and not blocks[0].context & PREFORMATTED:
            yield self._paragraph(blocks[0])
            return
        texts = [fences.tidied(without_markers(self._inline.code(self._raw(block))) or " ") for block in blocks]
        if len(texts) > 1 and texts[0] and fences.is_gutter(texts[0]) and texts[0].count("\n") == texts[1].count("\n"):
            blocks, texts = blocks[1:], texts[1:]
        for is_line, run in groupby(zip(blocks, texts, strict=True), lambda pair: self._is_one_line_of_more(*pair)):
            pairs = list(run)
            for block, code in [(pairs[0][0], "\n".join(text for _, text in pairs))] if is_line else pairs:
                yield self._fenced(block, code) if code.strip() and not fences.is_prompt(code) else ""

    def _is_one_line_of_more(self, block: Block, code: str) -> bool:
        return "\n" not in code and not (block.context & PREFORMATTED and fences.is_whole(self._page, block.element))

    def _fenced(self, block: Block, code: str) -> str:
        language = fences.language_of(self._page, block.element)
        if not language and fences.is_prose(code):
            return self._paragraph(block, re.sub(r"(?m)^[ \t]+", "", code))
        # A fence stands at the margin even in a list, so that the code keeps its own indentation.
        number = f"{block.ordinal}.\n" if block.item > self._previous.item and block.ordinal > UNNUMBERED else ""
        self._previous, fence = block, fence_for(code)
        return f"\n\n{number}{fence}{language}\n{code}\n{fence}" if self._mark_code else f"\n\n{number}{code}"

    def _table(self, blocks: list[Block]) -> Iterator[str]:
        columns = {column: number for number, column in enumerate(sorted({block.column for block in blocks}))}
        is_numbered_code = len(blocks) == 2 and all(block.context & PREFORMATTED for block in blocks)
        if len(columns) == 1 or (is_numbered_code and self._raw(blocks[0]) == "1"):
            yield from self._runs([block._replace(table=0) for block in blocks])
            return
        rows: dict[int, list[list[str]]] = {}  # each cell with its blocks
        for block in blocks:
            cells, column = rows.setdefault(block.row, []), columns[block.column]
            cells += ([] for _ in range(column + 1 - len(cells)))
            cells[column].append(self._in_cell(block))
        lines = [[" ".join(cell) for cell in cells] for cells in rows.values()]
        self._previous = _NO_BLOCK
        if not self._markdown:
            yield "\n\n" + "\n".join(" | ".join(cells).lstrip(" ") for cells in lines)
            return
        lines[:1] = [lines[0] + [""] * (len(columns) - len(lines[0])), ["---"] * len(columns)]
        yield "\n\n" + "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def _in_cell(self, block: Block) -> str:
        raw = self._raw(block)
        text = self._inline.prose(_CODE_START + raw + _CODE_END if block.context & PREFORMATTED else raw)
        if self._markdown and "|" in text:
            # In TeX, `\|` is another sign than `|`.
            text = outside_formulas(text, lambda piece: piece.replace("|", r"\|"))
        return text.replace("\n", " ").strip(" ")
