"""Formulas: their TeX where the page has it, and else the signs without which 10³ would read as 103."""

from sakin.stages.extract.native.names import ATTRIBUTE, TAG, Bytes, as_bytes, holds
from sakin.stages.extract.native.scanner import CLOSED, END, END_TAG, FORM, NAME, OPENED, START, Table, attribute
from sakin.text.compiler import compiled_leaf

MATH, SCRIPT, IMAGE, _ANNOTATION = (TAG[name] for name in ("math", "script", "img", "annotation"))
SUP, _FRACTION, _POWER, _INDEX, _ROOT, _GROUP = (
    TAG[name] for name in ("sup", "mfrac", "msup", "msub", "msqrt", "mrow")
)
CARET, _SLASH, _UNDERSCORE, _OPEN, _CLOSE, _RADICAL, _ZERO, _NINE, _HYPHEN, _SPACE = map(ord, "^/_()√09- ")
_MINUS_START = "−".encode()[0]
_ALT, _ALTTEXT, _CLASS, _DISPLAY, _ENCODING, _TYPE = (
    ATTRIBUTE[name] for name in ("alt", "alttext", "class", "display", "encoding", "type")
)
_TEX, _MATH_TEX, _LATEX, _BLOCK, _DISPLAY_MODE = map(as_bytes, ("tex", "math/tex", "latex", "block", "display"))


@compiled_leaf
def _has(page: Bytes, tags: Table, attributes: Table, row: int, key: int, wanted: Bytes) -> bool:
    start, end = attribute(tags, attributes, row, key)
    return holds(page, start, end, wanted)


@compiled_leaf
def tex_of(page: Bytes, tags: Table, attributes: Table, row: int) -> tuple[int, int, bool]:
    """The span of the TeX, which is empty if there is none, and whether it is set on a line of its own."""
    if tags[row, NAME] == SCRIPT:  # MathJax
        if not _has(page, tags, attributes, row, _TYPE, _MATH_TEX):
            return 0, 0, False
        return int(tags[row, OPENED]), int(tags[row, CLOSED]), _has(page, tags, attributes, row, _TYPE, _DISPLAY_MODE)
    if tags[row, NAME] == IMAGE:  # WordPress and forums
        start, end = attribute(tags, attributes, row, _ALT)
        return (start, end, False) if _has(page, tags, attributes, row, _CLASS, _LATEX) else (0, 0, False)
    start, end = attribute(tags, attributes, row, _ALTTEXT)
    inner = row + 1
    while start == end and inner < len(tags) - 1 and tags[inner, NAME] != MATH:
        is_annotation = tags[inner, NAME] == _ANNOTATION and tags[inner, FORM] != END_TAG
        if is_annotation and _has(page, tags, attributes, inner, _ENCODING, _TEX):
            start, end = int(tags[inner, END]), int(tags[inner + 1, START])
        inner += 1
    return start, end, _has(page, tags, attributes, row, _DISPLAY, _BLOCK)


@compiled_leaf
def is_exponent(page: Bytes, tags: Table, row: int, previous: int) -> bool:
    """A raised number that would run into what stands before it. The "st" of 1st is none."""
    if tags[row, FORM] == END_TAG or previous <= _SPACE:
        return False
    for inner in range(row, min(row + 3, len(tags) - 1)):
        if tags[inner, END] < tags[inner + 1, START]:
            first = page[tags[inner, END]]
            # After a word, a number inside further tags is a footnote's link.
            after_number = _ZERO <= previous <= _NINE
            return bool(
                (inner == row or after_number) and (_ZERO <= first <= _NINE or first in (_HYPHEN, _MINUS_START))
            )
    return False


@compiled_leaf
def math_signs(tags: Table, parent: Table, current: Table, row: int) -> tuple[int, int, int]:
    """Up to three characters that stand for a MathML tag."""
    closing, tag = tags[row, FORM] == END_TAG, tags[row, NAME]
    element = current[row - 1] if closing else row
    outer = tags[parent[element], NAME]
    is_bracketed = tag == _ROOT or (tag == _GROUP and outer in (_FRACTION, _POWER, _INDEX))
    if closing:
        return _CLOSE if is_bracketed else 0, 0, 0
    sign = _SLASH if outer == _FRACTION else CARET if outer == _POWER else _UNDERSCORE if outer == _INDEX else 0
    return sign * (row > parent[row] + 1), _RADICAL * (tag == _ROOT), _OPEN * is_bracketed
