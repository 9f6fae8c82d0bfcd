"""Measures a page before it is extracted, because extraction time grows with the square of its depth."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray
from resiliparse.parse.html import HTMLTree

from sakin.text.compiler import compiled

_OPEN, _SLASH, _A, _Z = b"</az"
_LOWER_CASE = 0x20
_NAME_SLOTS = 1024
# Tags that are void or that the next of their kind closes. They add a level or two at most.
_FLAT_TAGS = b"area br col dd dt hr img input li link meta option p path source td th tr use wbr".split()
_NESTS = np.ones(_NAME_SLOTS, np.bool_)
_NESTS[[reduce(lambda name, byte: (name * 31 + byte) % _NAME_SLOTS, tag, 0) for tag in _FLAT_TAGS]] = False


@compiled
def _scan(page: NDArray[np.uint8]) -> tuple[int, int]:
    open_by_name = np.zeros(_NAME_SLOTS, np.int64)
    tags = open_now = most_open = 0
    for start, byte in enumerate(page[:-1]):
        if byte != _OPEN:
            continue
        closing = page[start + 1] == _SLASH
        at, name = start + 1 + closing, 0
        while at < len(page) and _A <= page[at] | _LOWER_CASE <= _Z:
            name = (name * 31 + (page[at] | _LOWER_CASE)) % _NAME_SLOTS
            at += 1
        if at == start + 1 + closing:
            continue
        tags += not closing
        if _NESTS[name] and (open_by_name[name] or not closing):
            step = -1 if closing else 1
            open_by_name[name] += step
            open_now += step
            most_open = max(most_open, open_now)
    return tags, most_open


def count_tags(html: bytes) -> tuple[int, int]:
    """The start tags, and the most that are unclosed at once: a quick estimate of the depth."""
    return _scan(np.frombuffer(html, np.uint8))


def depth_of(html: bytes) -> int:
    body = HTMLTree.parse_from_bytes(html, "utf-8").body
    deepest, pending = 0, [(body, 0)] if body else []
    while pending:
        element, depth = pending.pop()
        deepest = max(deepest, depth)
        child = element.first_element_child
        while child:
            pending.append((child, depth + 1))
            child = child.next_element
    return deepest
