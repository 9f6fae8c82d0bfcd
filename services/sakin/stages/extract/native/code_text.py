"""The text of a block of code, with its lines and indentation, however a highlighter has marked them up."""

from sakin.stages.extract.native.context import FLOWING_CODE, MUTED, REPLACED
from sakin.stages.extract.native.hints import CODE_LINE
from sakin.stages.extract.native.lookahead import is_blank
from sakin.stages.extract.native.names import BLOCK, RAW, SYNTAX, TAG, Bytes, tags_among
from sakin.stages.extract.native.scanner import CLOSED, END, END_TAG, FORM, NAME, OPENED, START, Scan, Table
from sakin.stages.extract.native.text_runs import (
    NEWLINE,
    append_placeholder,
    append_verbatim,
    append_within_line,
)
from sakin.stages.extract.native.tree import Tree
from sakin.text.compiler import compiled_leaf

_BR, _TEXTAREA, _XMP = (TAG[name] for name in ("br", "textarea", "xmp"))
_IS_LINE = (SYNTAX & BLOCK != 0) & ~tags_among("td th")
_RETURN = ord("\r")


@compiled_leaf
def _end_line(text: Bytes, size: int) -> int:
    text[size] = NEWLINE
    return size + 1


@compiled_leaf
def append_code(scanned: Scan, tree: Tree, flags: Table, hints: Table, root: int, text: Bytes, start: int) -> int:
    """Appends all that the element holds. Returns the new size."""
    (page, tags, _), current, parent = scanned, tree.current, tree.parent
    if SYNTAX[tags[root, NAME]] & RAW:
        return append_verbatim(page, tags[root, OPENED], tags[root, CLOSED], text, start, tags[root, NAME] == _TEXTAREA)
    size, is_flowing = start, flags[root] & FLOWING_CODE
    line_start, line_has_ended = -1, False  # of the last element that made a line
    for row in range(root, tree.last[root]):
        is_end = tags[row, FORM] == END_TAG
        element = current[row - 1] if is_end else row
        is_line = _IS_LINE[tags[row, NAME]] or (hints[element] & CODE_LINE and element != current[row] * is_end)
        if is_line and not flags[element] & (MUTED | REPLACED):
            if is_end:
                line_has_ended = True
            else:
                was_empty = line_has_ended and size == line_start
                if size > start and (text[size - 1] != NEWLINE or was_empty):
                    size = _end_line(text, size)
                line_start, line_has_ended = size, False
        elif tags[row, NAME] == _BR and not flags[current[row]] & (MUTED | REPLACED):
            size = _end_line(text, size)
        elif tags[row, NAME] == _XMP and not is_end:
            size = start if is_blank(text, start, size) else size
            size = append_verbatim(page, tags[row, OPENED], tags[row, CLOSED], text, size, False)
        elif not is_end and flags[row] & ~flags[parent[row]] & REPLACED:
            size = append_placeholder(row, text, size)
        at, end = tags[row, END], tags[row + 1, START]
        if at < end and not flags[current[row]] & (MUTED | REPLACED):
            if line_has_ended and size > start and text[size - 1] != NEWLINE and not _begins_line(page, at, is_flowing):
                size = _end_line(text, size)
            before = size
            if is_flowing:
                size = append_within_line(page, at, end, text, size)
            else:
                size = append_verbatim(page, at, end, text, size, True)
            line_has_ended &= size == before
    return size


@compiled_leaf
def _begins_line(page: Bytes, at: int, is_flowing: int) -> bool:
    return not is_flowing and page[at] in (NEWLINE, _RETURN)
