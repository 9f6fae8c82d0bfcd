"""Nests the tags into elements, closing what pages leave open much as browsers do. Each tag costs constant time."""

from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.names import (
    BLOCK,
    CLOSES_P,
    ENDS_FOREIGN,
    FOREIGN,
    HOLDS_HTML,
    RAW,
    SCOPE,
    SYNTAX,
    TAG,
    TAG_NUMBERS,
    VOID,
    tags_among,
)
from sakin.stages.extract.native.scanner import EMPTY_TAG, END_TAG, FORM, NAME, START_TAG, Table
from sakin.text.compiler import compiled, compiled_leaf

_MOST_RELATED = 7


def _table(pairs: dict[str, str]) -> Table:
    table = np.zeros((TAG_NUMBERS, _MOST_RELATED), np.int32)
    for names, others in pairs.items():
        for name in names.split():
            table[TAG[name], : len(others.split())] = [TAG[other] for other in others.split()]
    return table


# The open elements that a start tag ends, and those that shield what lies outside them from it.
_ENDS = _table(
    {"li": "li", "dd dt": "dd dt", "td th": "td th caption", "tr": "tr td th caption", "a": "a", "option": "option"}
    | {"rb rp rt": "rb rp rt", "tbody thead tfoot": "tbody thead tfoot tr td th caption", "button": "button"}
    | {"input textarea select": "select"}
)
_SHIELDS = _table(
    {"li": "ul ol menu table", "dd dt": "dl table", "td th tr tbody thead tfoot a button": "table"}
    | {"rb rp rt": "ruby"}
)
_IS_HEADING = tags_among("h1 h2 h3 h4 h5 h6")
_IN_TABLE = tags_among("table tbody thead tfoot tr td th caption")
# A stray end tag of one of these ends no block.
_STAYS_IN_BLOCK = tags_among("b big em i label nobr rb rp rt ruby s small span strike strong sub sup time u var")
_P, _H1, _A, _BODY, _HTML, _TABLE, _TEMPLATE = (
    TAG[name] for name in ("p", "h1", "a", "body", "html", "table", "template")
)


class Tree(NamedTuple):
    """An element goes by the row of its start tag. A parent comes before its children."""

    parent: Table
    current: Table  # the innermost element that is open after each tag
    depth: Table
    container: Table  # the element itself if it is a block, else the nearest block around it
    last: Table  # the tag that ends the element, which need not be its own end tag; for a void one, itself


@compiled
def _kind(tag: int) -> int:
    """Any heading's end tag ends any heading."""
    return _H1 if _IS_HEADING[tag] else tag


@compiled_leaf
def _ended_by_start(tag: int, innermost: Table) -> int:
    if not _ENDS[tag, 0]:
        return 0
    ended, shield = 0, innermost[_TEMPLATE]
    for other in range(_MOST_RELATED):
        shield = max(shield, innermost[_SHIELDS[tag, other]])
    for other in range(_MOST_RELATED):
        element = innermost[_ENDS[tag, other]]
        if element > shield and (not ended or element < ended):
            ended = element
    return ended


@compiled
def build_tree(tags: Table) -> Tree:
    count = len(tags)
    parent, current, depth = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    container, scope, last = np.zeros(count, np.int32), np.zeros(count, np.int32), np.zeros(count, np.int32)
    foreign = np.zeros(count, np.int32)  # the <svg> or <math> around the element, if HTML may not stand in it
    innermost = np.zeros(TAG_NUMBERS, np.int32)  # the open element of each kind
    outer = np.zeros(count, np.int32)  # the next open element of the same kind, further out
    top, last[0] = 0, count - 1
    for row in range(1, count):
        tag, form = tags[row, NAME], tags[row, FORM]
        syntax, ended = SYNTAX[tag], 0
        if form == END_TAG:
            fence = innermost[_TABLE] if _IN_TABLE[tag] else container[top] if _STAYS_IN_BLOCK[tag] else scope[top]
            if (innermost[_kind(tag)] >= fence or tag == _TEMPLATE) and tag not in (_BODY, _HTML):
                ended = innermost[_kind(tag)]
        elif not foreign[top] or syntax & ENDS_FOREIGN:
            ended = _ended_by_start(tag, innermost)
            if tag == _A and ended < container[top]:
                ended = 0
            if not ended and syntax & CLOSES_P and innermost[_P] > scope[top]:
                ended = innermost[_P]
            if not ended and _IS_HEADING[tag] and _IS_HEADING[tags[top, NAME]]:
                ended = top
        if not ended and syntax & ENDS_FOREIGN and (form != END_TAG or tag == _P):
            ended = foreign[top]
        while ended and top >= ended:
            innermost[_kind(tags[top, NAME])], last[top] = outer[top], row
            top = parent[top]
        parent[row], depth[row], last[row] = top, depth[top] + 1, row
        container[row] = row if syntax & BLOCK else container[top]
        # Only foreign elements may close themselves: <div/> is an open <div>.
        opens = form == START_TAG or (form == EMPTY_TAG and syntax & BLOCK != 0)
        if opens and not syntax & (VOID | RAW) and not (tag in (_BODY, _HTML) and innermost[tag]):
            scope[row] = row if syntax & SCOPE else scope[top]
            foreign[row] = 0 if syntax & HOLDS_HTML else foreign[top] or (row if syntax & FOREIGN else 0)
            outer[row], innermost[_kind(tag)], last[row] = innermost[_kind(tag)], row, count - 1
            top = row
        current[row] = top
    return Tree(parent, current, depth, container, last)


@compiled_leaf
def is_closed(tags: Table, last: Table, element: int) -> bool:
    """Whether the element is void, or ended by its own end tag."""
    end = last[element]
    return bool(end == element or (tags[end, FORM] == END_TAG and tags[end, NAME] == tags[element, NAME]))
