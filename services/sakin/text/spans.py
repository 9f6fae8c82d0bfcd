"""The kernel that finds what in a text is not prose: code, formulas, table rows and Markdown's own signs."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import NEWLINE, Chars, starts_with, to_chars
from sakin.text.compiler import compiled, compiled_leaf

Spans = NDArray[np.int32]  # a row for each, in order of their starts: its start, end and kind
FENCED_CODE, CODE, FORMULA, TABLE_ROW, MARKUP = range(5)  # a table row is followed by the spans that lie in it

_SPACE, _TAB, _BACKTICK, _TILDE, _DOLLAR, _BACKSLASH, _PIPE, _HASH, _QUOTE, _STAR, _DOT = b" \t`~$\\|#>*."
_OPEN_ROUND, _CLOSE_ROUND, _OPEN_SQUARE, _CLOSE_SQUARE, _ZERO, _NINE = b"()[]09"
_BULLETS = tuple(b"-*+")
_BEGIN, _END = to_chars("\\begin{").copy(), to_chars("\\end{").copy()
_IS_SPECIAL = np.isin(np.arange(128), list(b"`$\\]*\n"))
_IS_TEX_SIGN = np.isin(np.arange(128), list(b"\\^_={"))
_IS_CODE_SIGN = np.isin(np.arange(128), list(b"(){}[]=;<>_\\/#*$|"))
_CODE_INDENT, _CHARACTERS_PER_CODE_SIGN, _LONGEST_MEAN_CELL = 4, 14, 100
# A search that found no closing sign is not repeated from a later opening one, which keeps the time linear.
_NO_FENCE, _NO_DOLLARS, _NO_ROUND, _NO_SQUARE, _NO_END, _NO_BACKTICK = range(6)


@compiled_leaf
def _line_end(chars: Chars, at: int) -> int:
    while at < len(chars) and chars[np.uint64(at)] != NEWLINE:
        at += 1
    return at


@compiled_leaf
def _run_end(chars: Chars, at: int, char: int) -> int:
    while at < len(chars) and chars[at] == char:
        at += 1
    return at


@compiled_leaf
def _after_indent(chars: Chars, at: int) -> int:
    while at < len(chars) and chars[at] in (_SPACE, _TAB):
        at += 1
    return at


@compiled_leaf
def _char_at(chars: Chars, at: int) -> int:
    return int(chars[at]) if 0 <= at < len(chars) else NEWLINE


@compiled_leaf
def _fence_end(chars: Chars, start: int, failed: Spans) -> int:
    """The end of the fenced block that opens here, or 0. A fence that never closes is prose."""
    sign = chars[start]
    info = _run_end(chars, start, sign)
    if sign not in (_BACKTICK, _TILDE) or info - start < 3 or start < failed[_NO_FENCE]:
        return 0
    end = _line_end(chars, info)
    # A bare row of tildes is far more often an ornament than a fence.
    if sign == _TILDE and not ord("a") <= _char_at(chars, _after_indent(chars, info)) | 0x20 <= ord("z"):
        return 0
    if _BACKTICK in chars[info:end]:
        return 0
    while end < len(chars):
        first = _after_indent(chars, end + 1)
        last, end = _run_end(chars, first, sign), _line_end(chars, first)
        if last - first >= info - start and _after_indent(chars, last) >= end - (chars[end - 1] == ord("\r")):
            return end
    failed[_NO_FENCE] = len(chars)
    return 0


@compiled_leaf
def _has_code_signs(line: Chars) -> bool:
    signs = 0
    for char in line:
        signs += char < len(_IS_CODE_SIGN) and _IS_CODE_SIGN[char]
    return signs * _CHARACTERS_PER_CODE_SIGN >= len(line)


@compiled_leaf
def _indented_end(chars: Chars, start: int) -> int:
    """The end of the run of indented lines that begins here."""
    end = start
    while _char_at(chars, start) == _TAB or _run_end(chars, start, _SPACE) - start >= _CODE_INDENT:
        end = _line_end(chars, start)
        start = end + 1
    return end


@compiled_leaf
def _has_cells(chars: Chars, start: int) -> bool:
    """Whether ` | ` cuts the line into pieces that are shorter than paragraphs."""
    dividers, end = 0, _line_end(chars, start)
    for at in range(start + 1, end - 1):
        dividers += chars[at] == _PIPE and chars[at - 1] == chars[at + 1] == _SPACE
    return dividers > 0 and end - start < _LONGEST_MEAN_CELL * (dividers + 1)


@compiled_leaf
def _marker_end(chars: Chars, at: int) -> int:
    """After the signs of quotes, list items and headings with which a line begins."""
    while True:
        char, after = _char_at(chars, at), at + 1
        if char == _HASH:
            after = min(_run_end(chars, at, _HASH), at + 6)
        elif _ZERO <= char <= _NINE:
            while _ZERO <= _char_at(chars, after) <= _NINE and after < at + 3:
                after += 1
            if _char_at(chars, after) != _DOT:
                return at
            after += 1
        elif char != _QUOTE and char not in _BULLETS:
            return at
        if _char_at(chars, after) not in (_SPACE, NEWLINE):
            return at
        at = _after_indent(chars, after)


@compiled_leaf
def _closed_by(chars: Chars, start: int, first: int, second: int, failed: Spans, search: int) -> int:
    """The place after a closing pair of characters within the paragraph, or 0."""
    at = start
    while start >= failed[search] and at + 1 < len(chars) and not chars[at] == chars[at + 1] == NEWLINE:
        if chars[at] == first and chars[at + 1] == second:
            return at + 2
        at += 1 + (chars[at] == _BACKSLASH and chars[at + 1] != NEWLINE)
    failed[search] = max(failed[search], at)
    return 0


@compiled_leaf
def _dollar_end(chars: Chars, start: int) -> int:
    """`$x$` and `$ x^2 $` are formulas. `$5 or $6` is not."""
    at, has_sign, has_word, letters = start + 1, False, False, 0
    while at < len(chars) and chars[at] not in (_DOLLAR, NEWLINE, _BACKTICK):
        has_sign |= chars[at] < len(_IS_TEX_SIGN) and _IS_TEX_SIGN[chars[at]]
        has_word |= letters >= 3 and chars[at] == _SPACE
        letters = letters + 1 if ord("a") <= chars[at] <= ord("z") else 0
        at += 1 + (chars[at] == _BACKSLASH)
    if _char_at(chars, at) != _DOLLAR or (has_word and not has_sign):
        return 0
    is_tight = chars[start + 1] != _SPACE and chars[at - 1] != _SPACE
    is_price = _ZERO <= _char_at(chars, at + 1) <= _NINE
    return at + 1 if (is_tight and not is_price) or (has_sign and (is_tight or not is_price)) else 0


@compiled_leaf
def _environment_end(chars: Chars, start: int, failed: Spans) -> int:
    """After the `\\end{...}` that matches a `\\begin{...}`. A whole LaTeX document or theorem is no formula."""
    depth, at = 0, start
    while start >= failed[_NO_END] and at + 1 < len(chars) and not chars[at] == chars[at + 1] == NEWLINE:
        if chars[at] == _BACKSLASH:
            depth += int(starts_with(chars, at, len(chars), _BEGIN)) - int(starts_with(chars, at, len(chars), _END))
            if not depth:
                while at < len(chars) and chars[at] not in (ord("}"), NEWLINE):
                    at += 1
                return at + (_char_at(chars, at) != NEWLINE)
        at += 1
    failed[_NO_END] = max(failed[_NO_END], at)
    return 0


@compiled_leaf
def _inline_code_end(chars: Chars, start: int, failed: Spans) -> int:
    at = _run_end(chars, start, _BACKTICK)
    ticks = at - start
    while start >= failed[_NO_BACKTICK] and at < len(chars) and chars[at] != NEWLINE:
        after = _run_end(chars, at, _BACKTICK)
        if after - at == ticks:
            return after
        at = max(after, at + 1)
    failed[_NO_BACKTICK] = max(failed[_NO_BACKTICK], at * (ticks > 2))
    return 0


@compiled_leaf
def _link_end(chars: Chars, start: int) -> int:
    """After the address in `[text](address)`."""
    at = start + 2
    while at < len(chars) and chars[at] > _SPACE and chars[at] not in (_CLOSE_ROUND, _CLOSE_SQUARE):
        at += 1
    return at + 1 if _char_at(chars, at) == _CLOSE_ROUND else 0


@compiled_leaf
def _inline_span(chars: Chars, at: int, failed: Spans) -> tuple[int, int]:
    """The end and kind of the span that begins here. The end is 0 if none does."""
    char, following = chars[at], _char_at(chars, at + 1)
    if char == _BACKTICK:
        return (0 if _char_at(chars, at - 1) == _BACKTICK else _inline_code_end(chars, at, failed)), CODE
    if char == _DOLLAR and following == _DOLLAR:
        return _closed_by(chars, at + 2, _DOLLAR, _DOLLAR, failed, _NO_DOLLARS), FORMULA
    if char == _DOLLAR:
        return (0 if _char_at(chars, at - 1) == _BACKSLASH else _dollar_end(chars, at)), FORMULA
    if char == _BACKSLASH and following == _OPEN_ROUND:
        return _closed_by(chars, at + 2, _BACKSLASH, _CLOSE_ROUND, failed, _NO_ROUND), FORMULA
    if char == _BACKSLASH and following == _OPEN_SQUARE:
        return _closed_by(chars, at + 2, _BACKSLASH, _CLOSE_SQUARE, failed, _NO_SQUARE), FORMULA
    if char == _BACKSLASH and starts_with(chars, at, len(chars), _BEGIN):
        return _environment_end(chars, at, failed), FORMULA
    if char == _CLOSE_SQUARE and following == _OPEN_ROUND:
        return _link_end(chars, at), MARKUP
    return (at + 2 if char == following == _STAR else 0), MARKUP


@compiled_leaf
def _add(spans: Spans, count: int, start: int, end: int, kind: int) -> int:
    spans[count, 0], spans[count, 1], spans[count, 2] = start, end, kind
    return count + 1


@compiled_leaf
def _add_inline_spans(chars: Chars, at: int, failed: Spans, spans: Spans, count: int) -> tuple[int, int]:
    """Up to the end of the line, or of the later line on which a formula ends. Returns that place and the count."""
    while at < len(chars):
        char = chars[np.uint64(at)]
        if char < len(_IS_SPECIAL) and _IS_SPECIAL[char]:
            if char == NEWLINE:
                break
            end, kind = _inline_span(chars, at, failed)
            if end:
                count, at = _add(spans, count, at, end, kind), end - 1
        at += 1
    return at, count


@compiled_leaf
def _fill(chars: Chars, has_pipes: bool, failed: Spans, spans: Spans) -> int:
    count = start = 0
    after_blank, in_table = True, False
    while start < len(chars):
        first = _after_indent(chars, start)
        is_blank, text = _char_at(chars, first) == NEWLINE, _marker_end(chars, first)
        end, kind = 0 if is_blank else _fence_end(chars, first, failed), FENCED_CODE
        if not end and after_blank and first > start and text == first:
            end, kind = _indented_end(chars, start), CODE
            end = end if end > start and _has_code_signs(chars[start:end]) else 0
        if end:
            count, in_table = _add(spans, count, start, end, kind), False
        else:
            if has_pipes:
                line_end = _line_end(chars, first)
                is_framed = _char_at(chars, first) == _PIPE and _PIPE in chars[first + 1 : line_end]
                in_table = is_framed or (_has_cells(chars, start) and (in_table or _has_cells(chars, line_end + 1)))
                count = _add(spans, count, start, line_end, TABLE_ROW) if in_table else count
            if text > first and not in_table:
                count = _add(spans, count, start, text, MARKUP)
            end, count = _add_inline_spans(chars, text, failed, spans, count)
        start, after_blank = end + 1, is_blank
    return count


@compiled
def find_spans(chars: Chars, has_pipes: bool) -> Spans:
    # Memory that is not touched costs nothing.
    spans = np.empty((len(chars) + 1, 3), np.int32)
    return spans[: _fill(chars, has_pipes, np.zeros(_NO_BACKTICK + 1, np.int32), spans)]
