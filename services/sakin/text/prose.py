"""The one reading of a text that tells its prose from its code, formulas, table rows and markup."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from sakin.text.characters import (
    DIGIT,
    LETTER,
    NEWLINE,
    PUNCTUATION,
    SPACE,
    TERMINAL,
    UNSPACED,
    Chars,
    Kinds,
    kinds_table,
    to_chars,
    to_text,
)
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.spans import CODE, FENCED_CODE, FORMULA, MARKUP, TABLE_ROW, Spans, find_spans

_SPACE = ord(" ")


class Prose(NamedTuple):
    chars: Chars
    kinds: Kinds
    other_words: int  # in the code, formulas and tables that were left out

    @property
    def text(self) -> str:
        return to_text(self.chars)

    def with_other_words(self, length: float) -> float:
        """Code, formulas and tables add to the length, as long as about a tenth of that is prose."""
        return length + min(self.other_words, 9 * (length + 1))


def prose_of(text: str) -> Prose:
    chars = to_chars(text)
    return Prose(*_without_spans(chars, find_spans(chars, "|" in text), kinds_table()))


@compiled_leaf
def _count_words(chars: Chars, table: Kinds) -> int:
    words, in_word = 0, False
    for char in chars:
        kind = table[char]
        is_word = kind & (LETTER | DIGIT) != 0
        words += is_word & ((not in_word) | (kind & UNSPACED != 0))
        in_word = is_word
    return words


@compiled
def _without_spans(chars: Chars, spans: Spans, table: Kinds) -> tuple[Chars, Kinds, int]:
    """The commas and brackets between spans go with them: `a`, `b` and `c` leaves only "and"."""
    prose, kinds = np.empty(len(chars), np.uint32), np.empty(len(chars), np.uint16)
    size = done = other_words = 0
    for number in range(len(spans) + 1):
        start, end, kind = len(chars), len(chars), MARKUP
        if number < len(spans):
            start, end, kind = spans[number, 0], spans[number, 1], spans[number, 2]
        if start < done:  # within a table's row
            done = max(done, end)
            continue
        for at in range(done, start):
            prose[size + at - done] = chars[np.uint64(at)]
        size, done = size + start - done, end
        if kind != MARKUP:
            other_words += _count_words(chars[start:end], table)
            while size and prose[size - 1] != NEWLINE and _is_loose(table[prose[size - 1]], False):
                size -= 1
            limit = spans[number + 1, 0] if number + 1 < len(spans) else len(chars)
            begins_line = not size or prose[size - 1] == NEWLINE
            while done < limit and chars[done] != NEWLINE and _is_loose(table[chars[done]], begins_line):
                done += 1
            if not begins_line and done < len(chars) and table[chars[done]] & (LETTER | DIGIT):
                prose[size], size = _SPACE, size + 1
    for at in range(size):
        kinds[at] = table[prose[at]]
    return prose[:size], kinds[:size], other_words


@compiled
def _is_loose(kind: int, with_full_stops: bool) -> bool:
    return kind & (SPACE | PUNCTUATION) != 0 and (with_full_stops or not kind & TERMINAL)


def _split(text: str, wanted: Collection[int]) -> list[str]:
    """What lies outside the spans of these kinds and what lies in them, in turn. The first and last lie outside."""
    pieces: list[str] = []
    done = 0
    for start, end, kind in find_spans(to_chars(text), TABLE_ROW in wanted and "|" in text).tolist():
        if kind in wanted and start >= done:
            pieces += (text[done:start], text[start:end])
            done = end
    return [*pieces, text[done:]]


def split_code_blocks(text: str) -> list[str]:
    """Prose and fenced code in turn, beginning and ending with prose."""
    # One character is found many times faster than three.
    has_fence = ("`" in text and "```" in text) or ("~" in text and "~~~" in text)
    return _split(text, (FENCED_CODE,)) if has_fence else [text]


def split_blocks(text: str) -> list[str]:
    """Prose, and in turn the fenced code, table rows and displayed formulas that break if a line of them is cut."""
    if not any(sign in text for sign in "`~|$"):
        return [text]
    pieces = _split(text, (FENCED_CODE, TABLE_ROW, FORMULA))
    runs, blocks = [[pieces[0]]], []
    for span, following in zip(pieces[1::2], pieces[2::2], strict=True):
        if span[0] in "$\\" and not span.startswith(("$$", "\\[", "\\begin")):  # a formula within a line of prose
            runs[-1] += (span, following)
        else:
            runs.append([following])
            blocks.append(span)
    return [piece for run, block in zip(runs, [*blocks, ""], strict=True) for piece in ("".join(run), block)][:-1]


def _outside(text: str, kinds: Collection[int], change: Callable[[str], str]) -> str:
    pieces = _split(text, kinds)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def outside_code(text: str, change: Callable[[str], str]) -> str:
    """Changes what is neither code nor a formula."""
    return _outside(text, (FENCED_CODE, CODE, FORMULA), change)


def outside_formulas(text: str, change: Callable[[str], str]) -> str:
    return _outside(text, (FORMULA,), change)


def fence_for(code: str) -> str:
    """A fence that nothing in the code can close."""
    return "`" * max([3, *(len(run) + 1 for run in re.findall("```+", code))]) if "```" in code else "```"
