"""Nests the tags into elements, closing what pages leave open much as browsers do. Each tag costs constant time."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.names import BLOCK, CLOSES_P, KNOWN_TAGS, RAW, SCOPE, SYNTAX, TAG, TAG_NUMBERS, VOID
from sakin.stages.extract.native.scanner import EMPTY_TAG, END_TAG, FORM, NAME, START_TAG, Table
from sakin.text.compiler import compiled, compiled_leaf


def _table(pairs: dict[str, str], width: int) -> Table:
    table = np.zeros((TAG_NUMBERS, width), np.int32)
    for names, others in pairs.items():
        for name in names.split():
            table[TAG[name], : len(others.split())] = [TAG[other] for other in others.split()]
    return table


# The open elements that a start tag ends, and those that shield what lies outside them from it.
_ENDS = _table(
    {"li": "li", "dd dt": "dd dt", "td th": "td th", "tr": "tr td th", "a": "a", "option": "option"}
    | {"rb rp rt": "rb rp rt", "tbody thead tfoot": "tbody thead tfoot", "button": "button"},
    3,
)
_SHIELDS = _table(
    {"li": "ul ol table", "dd dt": "dl table", "td th tr tbody thead tfoot a button": "table", "rb rp rt": "ruby"}, 3
)
_IS_HEADING = np.isin(np.arange(TAG_NUMBERS), [TAG[f"h{level}"] for level in range(1, 7)])
_IN_TABLE = np.isin(np.arange(TAG_NUMBERS), [TAG[name] for name in ("table", "tbody", "thead", "tfoot", "tr")])
_P, _H1, _A, _BODY, _HTML, _TABLE, _SVG = (TAG[name] for name in ("p", "h1", "a", "body", "html", "table", "svg"))


class Tree(NamedTuple):
    """An element goes by the row of its start tag. A parent comes before its children."""

    parent: Table
    current: Table  # the innermost element that is open after each tag
    depth: Table
    container: Table  # the element itself if it is a block, else the nearest block around it


@compiled
def _kind(tag: int) -> int:
    """Any heading's end tag ends any heading."""
    return _H1 if _IS_HEADING[tag] else tag


@compiled_leaf
def _ended_by_start(tag: int, innermost: Table) -> int:
    ended, shield = 0, 0
    for other in range(3):
        shield = max(shield, innermost[_SHIELDS[tag, other]])
    for other in range(3):
        element = innermost[_ENDS[tag, other]]
        if element > shield and (not ended or element < ended):
            ended = element
    return ended


@compiled
def build_tree(tags: Table) -> Tree:
    count = len(tags)
    parent, current, depth = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    container, scope = np.zeros(count, np.int32), np.zeros(count, np.int32)
    innermost = np.zeros(TAG_NUMBERS, np.int32)  # the open element of each kind
    outer = np.zeros(count, np.int32)  # the one that it hides
    top = 0
    for row in range(1, count):
        tag, form = tags[row, NAME], tags[row, FORM]
        syntax, ended = SYNTAX[tag], 0
        if form == END_TAG:
            fence = innermost[_TABLE] if _IN_TABLE[tag] else scope[top]
            if not syntax & BLOCK and tag < KNOWN_TAGS and tag not in (_A, _SVG):
                fence = container[top]  # a stray </span> ends no block
            if innermost[_kind(tag)] >= fence and tag not in (_BODY, _HTML):
                ended = innermost[_kind(tag)]
        else:
            ended = _ended_by_start(tag, innermost)
            if tag == _A and ended < container[top]:
                ended = 0
            if not ended and syntax & CLOSES_P and innermost[_P] > scope[top]:
                ended = innermost[_P]
        while ended and top >= ended:
            innermost[_kind(tags[top, NAME])] = outer[top]
            top = parent[top]
        parent[row], depth[row] = top, depth[top] + 1
        container[row] = row if syntax & BLOCK else container[top]
        # Only foreign elements may close themselves: <div/> is an open <div>.
        opens = form == START_TAG or (form == EMPTY_TAG and syntax & BLOCK != 0)
        if opens and not syntax & (VOID | RAW) and not (tag in (_BODY, _HTML) and innermost[tag]):
            scope[row] = row if syntax & SCOPE else scope[top]
            outer[row], innermost[_kind(tag)] = innermost[_kind(tag)], row
            top = row
        current[row] = top
    return Tree(parent, current, depth, container)
