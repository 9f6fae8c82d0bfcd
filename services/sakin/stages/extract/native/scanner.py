"""Finds the tags of a page and their attributes. Text is what lies between two tags."""

from typing import NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from sakin.stages.extract.native.names import (
    ATTRIBUTE,
    KNOWN_TAGS,
    LOWER_CASE,
    RAW,
    SYNTAX,
    TAG,
    TAG_NUMBERS,
    Bytes,
    add_byte,
    hash_bytes,
    hash_name,
    look_up,
    name_table,
)
from sakin.text.compiler import compiled, compiled_leaf

Table = NDArray[np.int32]

# The columns of a tag. A raw element such as <script> is one tag, whose content lies between OPENED and CLOSED.
NAME, FORM, START, OPENED, CLOSED, END, FIRST_ATTRIBUTE = range(7)
START_TAG, END_TAG, EMPTY_TAG = range(3)
# The columns of an attribute.
KEY, VALUE_START, VALUE_END = range(3)

_TAGS, _ATTRIBUTES, _COMMENT = name_table(TAG), name_table(ATTRIBUTE), TAG["#comment"]
_SCRIPT_NAME = hash_name("script")
_OPEN, _CLOSE, _SLASH, _EQUALS, _BANG, _QUESTION, _DASH, _QUOTE, _APOSTROPHE, _A, _Z, _SPACE = b"<>/=!?-\"'az "
_memchr = types.ExternalFunction("memchr", types.intp(types.intp, types.intc, types.intp))


class Scan(NamedTuple):
    """Row 0 of `tags` stands for the whole document, and the last row for its end."""

    page: Bytes
    tags: Table
    attributes: Table


@compiled_leaf
def find(page: Bytes, byte: int, start: int) -> int:
    """Where the byte next occurs, or the page's length. Half of a page is scripts, which this leaps over."""
    if start >= len(page):
        return len(page)
    address = np.intp(page.ctypes.data)
    found = _memchr(address + start, byte, len(page) - start)
    return int(found - address) if found else len(page)


@compiled_leaf
def _name_end(page: Bytes, start: int, stop: int) -> tuple[int, int]:
    """A name runs up to white space, a slash, the tag's end or `stop`. Returns that place, and its hash."""
    at, name = start, 0
    while at < len(page):
        byte = page[np.uint64(at)]
        if byte <= _CLOSE and (byte <= _SPACE or byte in (_CLOSE, _SLASH) or (byte == stop and at > start)):
            break
        name = add_byte(name, byte)
        at += 1
    return at, name


@compiled_leaf
def _skip_space(page: Bytes, at: int) -> int:
    while at < len(page) and page[at] <= _SPACE:
        at += 1
    return at


@compiled_leaf
def _value(page: Bytes, start: int) -> tuple[int, int, int]:
    """The start and end of an attribute's value, and the place after it."""
    if start < len(page) and page[start] in (_QUOTE, _APOSTROPHE):
        end = find(page, page[start], start + 1)
        return start + 1, end, end + 1
    end = start
    while end < len(page) and page[end] > _SPACE and page[end] != _CLOSE:
        end += 1
    return start, end, end


@compiled_leaf
def _read_attributes(page: Bytes, at: int, attributes: Table, count: int) -> tuple[int, int, bool]:
    """Returns the place after the tag, the new count, and whether the tag closes itself."""
    slashed = False
    while at < len(page) and page[at] != _CLOSE:
        slashed = page[at] == _SLASH
        if slashed or page[at] <= _SPACE:
            at += 1
            continue
        at, name = _name_end(page, at, _EQUALS)
        start = end = at = _skip_space(page, at)
        if at < len(page) and page[at] == _EQUALS:
            start, end, at = _value(page, _skip_space(page, at + 1))
        key = look_up(_ATTRIBUTES, name)
        if key >= 0 and count < len(attributes):
            attributes[count, KEY], attributes[count, VALUE_START], attributes[count, VALUE_END] = key, start, end
            count += 1
    return min(at + 1, len(page)), count, slashed


@compiled_leaf
def _opens_comment(page: Bytes, at: int) -> bool:
    return at + 3 < len(page) and page[at + 1] == _BANG and page[at + 2] == page[at + 3] == _DASH


@compiled_leaf
def _comment_end(page: Bytes, start: int) -> int:
    """A comment ends at `-->` or `--!>`. A doctype and the like end at the first `>`."""
    end = find(page, _CLOSE, start)
    while end < len(page) and _opens_comment(page, start):
        last_dash = end - 2 if page[end - 1] == _BANG and end > start + 6 else end - 1
        if page[last_dash] == page[last_dash - 1] == _DASH:
            break
        end = find(page, _CLOSE, end + 1)
    return min(end + 1, len(page))


@compiled_leaf
def _has_name(page: Bytes, start: int, name: int, name_length: int) -> bool:
    end = start + name_length
    is_whole = end < len(page) and (page[end] <= _SPACE or page[end] in (_CLOSE, _SLASH))
    return is_whole and hash_bytes(page, start, end) == name


@compiled_leaf
def _raw_end(page: Bytes, start: int, name: int, name_length: int, self_closed: bool) -> int:
    """Where the end tag of a raw element begins.

    XHTML writes `<script/>` for an empty one, so a self-closed element is empty unless its end tag comes next.
    """
    at = find(page, _OPEN, start)
    while at + 1 < len(page):
        if page[at + 1] == _SLASH and _has_name(page, at + 2, name, name_length):
            return at
        if self_closed and _has_name(page, at + 1, name, name_length):
            break
        if name == _SCRIPT_NAME and not self_closed and _opens_comment(page, at):
            at = _end_of_comment_in_script(page, at)
        at = find(page, _OPEN, at + 1)
    return -1 if self_closed else len(page)


@compiled_leaf
def _end_of_comment_in_script(page: Bytes, start: int) -> int:
    """Inside `<!--`, a script may write another `<script>...</script>`, and that end tag is not its own."""
    in_inner_script = False
    for at in range(start + 2, len(page) - 1):
        if page[at] == _CLOSE and page[at - 1] == page[at - 2] == _DASH:
            return at
        if page[at] == _OPEN and _has_name(page, at + 1, _SCRIPT_NAME, len("script")):
            in_inner_script = True
        elif page[at] == _OPEN and page[at + 1] == _SLASH and _has_name(page, at + 2, _SCRIPT_NAME, len("script")):
            if not in_inner_script:
                return at - 1
            in_inner_script = False
    return len(page)


@compiled_leaf
def _fill(page: Bytes, tags: Table, attributes: Table) -> int:
    """Returns the number of rows, which is that of `tags` if there was no room for all."""
    count, attribute_count = 1, 0
    at = find(page, _OPEN, 0)
    while at + 1 < len(page) and count < len(tags):
        following = page[at + 1]
        name_start = at + 1 + (following == _SLASH)
        is_tag = name_start < len(page) and _A <= page[name_start] | LOWER_CASE <= _Z
        if not is_tag and following not in (_BANG, _QUESTION, _SLASH):
            at = find(page, _OPEN, at + 1)
            continue
        tags[count, START], tags[count, FIRST_ATTRIBUTE] = at, attribute_count
        if is_tag:
            name_end, name = _name_end(page, name_start, _SPACE)
            tag = look_up(_TAGS, name)
            tag = tag if tag >= 0 else KNOWN_TAGS + name % (TAG_NUMBERS - KNOWN_TAGS)
            end, attribute_count, slashed = _read_attributes(page, name_end, attributes, attribute_count)
            form, opened, closed = END_TAG if following == _SLASH else EMPTY_TAG if slashed else START_TAG, end, end
            if form != END_TAG and SYNTAX[tag] & RAW:
                end_tag = _raw_end(page, opened, name, name_end - name_start, slashed)
                if end_tag >= 0:
                    closed, end = end_tag, min(find(page, _CLOSE, end_tag) + 1, len(page))
        else:
            tag, form = _COMMENT, EMPTY_TAG
            opened = closed = end = _comment_end(page, at)
        tags[count, NAME], tags[count, FORM] = tag, form
        tags[count, OPENED], tags[count, CLOSED], tags[count, END] = opened, closed, end
        count += 1
        at = find(page, _OPEN, end)
    tags[min(count, len(tags) - 1), FIRST_ATTRIBUTE] = attribute_count
    return count


@compiled
def scan(page: Bytes, most_tags: int) -> Scan:
    """Stops after `most_tags` and one more, so that the caller can tell."""
    rows = min(most_tags + 1, len(page) // 3) + 2
    # Pages are far emptier than this, and memory that is not touched costs nothing.
    tags, attributes = np.empty((rows, 7), np.int32), np.empty((min(len(page) // 3, 8 * rows), 3), np.int32)
    tags[0] = 0
    count = min(_fill(page, tags, attributes), rows - 1)
    tags[count, NAME], tags[count, FORM] = _COMMENT, EMPTY_TAG
    tags[count, START:FIRST_ATTRIBUTE] = len(page)
    return Scan(page, tags[: count + 1], attributes)


@compiled_leaf
def attribute(tags: Table, attributes: Table, tag: int, key: int) -> tuple[int, int]:
    """The span of the attribute's value; (0, 0) if the tag has none."""
    for row in range(tags[tag, FIRST_ATTRIBUTE], tags[tag + 1, FIRST_ATTRIBUTE]):
        if attributes[row, KEY] == key:
            return int(attributes[row, VALUE_START]), int(attributes[row, VALUE_END])
    return 0, 0


@compiled_leaf
def has_attribute(tags: Table, attributes: Table, tag: int, key: int) -> bool:
    return attribute(tags, attributes, tag, key)[0] > 0
