"""Finds the TeX of a formula where the page has it."""

from sakin.stages.extract.native.names import ATTRIBUTE, TAG, Bytes, as_bytes, holds
from sakin.stages.extract.native.scanner import CLOSED, END, END_TAG, FORM, NAME, OPENED, START, Table, attribute
from sakin.text.compiler import compiled

MATH, SCRIPT, IMAGE, _ANNOTATION = (TAG[name] for name in ("math", "script", "img", "annotation"))
_ALT, _ALTTEXT, _CLASS, _DISPLAY, _ENCODING, _TYPE = (
    ATTRIBUTE[name] for name in ("alt", "alttext", "class", "display", "encoding", "type")
)
_TEX, _MATH_TEX, _LATEX, _BLOCK, _DISPLAY_MODE = map(as_bytes, ("tex", "math/tex", "latex", "block", "display"))


@compiled
def _has(page: Bytes, tags: Table, attributes: Table, row: int, key: int, wanted: Bytes) -> bool:
    start, end = attribute(tags, attributes, row, key)
    return holds(page, start, end, wanted)


@compiled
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
