"""Reads characters from a page's bytes, entities included, and writes them as UTF-8."""

from functools import reduce
from html.entities import html5

import numpy as np

from sakin.stages.extract.native.names import LOWER_CASE, Bytes, hash_table, look_up
from sakin.text.compiler import compiled_leaf

AMPERSAND, _HASH, _SEMICOLON, _ZERO, _NINE, _A, _F, _X, _Z = b"&#;09afxz"
_REPLACEMENT = 0xFFFD
_LONGEST_NAME = 33


def _key(name: str) -> int:
    return reduce(lambda key, byte: (key * 131 + byte) & _KEY_MASK, name.encode(), 0)


_KEY_MASK = 2**48 - 1
# A few entities stand for two characters. The second is carried in the high bits, and `write_char` writes both.
_CHAR_BITS = 21
_ENTITIES = hash_table(
    {_key(name): ord(text[0]) | ord(text[1:] or "\0") << _CHAR_BITS for name, text in html5.items()}, 8192
)
# Browsers read &#146; and its like as Windows-1252.
_WINDOWS = np.array([ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)) for byte in range(0x80, 0xA0)])


@compiled_leaf
def _numeric_entity(page: Bytes, start: int, end: int) -> tuple[int, int]:
    is_hex = start + 2 < end and page[start + 2] | LOWER_CASE == _X
    at = first = start + 2 + is_hex
    char = 0
    while at < end:
        if _ZERO <= page[at] <= _NINE:
            digit = page[at] - _ZERO
        elif is_hex and _A <= page[at] | LOWER_CASE <= _F:
            digit = (page[at] | LOWER_CASE) - _A + 10
        else:
            break
        char = min(char * (16 if is_hex else 10) + digit, 0x110000)
        at += 1
    if at == first:
        return AMPERSAND, start + 1
    if 0x80 <= char < 0xA0:
        char = _WINDOWS[char - 0x80]
    valid = 0 < char < 0xD800 or 0xE000 <= char < 0x110000
    return char if valid else _REPLACEMENT, at + (at < end and page[at] == _SEMICOLON)


@compiled_leaf
def _entity(page: Bytes, start: int, end: int) -> tuple[int, int]:
    if start + 1 < end and page[start + 1] == _HASH:
        return _numeric_entity(page, start, end)
    # The longest name wins, since old ones need no semicolon: `&ampDrains` is `&Drains`.
    char, after, key = AMPERSAND, start + 1, 0
    for at in range(start + 1, min(end, start + _LONGEST_NAME)):
        byte = page[at]
        if not (_A <= byte | LOWER_CASE <= _Z or _ZERO <= byte <= _NINE or byte == _SEMICOLON):
            break
        key = (key * 131 + byte) & _KEY_MASK
        found = look_up(_ENTITIES, key)
        if found >= 0:
            char, after = found, at + 1
        if byte == _SEMICOLON:
            break
    return char, after


@compiled_leaf
def read_utf8(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """A character and the place after it."""
    lead = int(data[at])
    if lead < 0xC0:
        return lead, at + 1
    length = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    char = lead & (0x7F >> length)
    for following in range(at + 1, min(at + length, end)):
        char = char << 6 | int(data[following] & 0x3F)
    return min(char, 0x10FFFF), min(at + length, end)


@compiled_leaf
def read_char(page: Bytes, at: int, end: int) -> tuple[int, int]:
    return _entity(page, at, end) if page[at] == AMPERSAND else read_utf8(page, at, end)


@compiled_leaf
def _write_utf8(text: Bytes, at: int, char: int) -> int:
    if char < 0x80:
        text[at] = char
        return at + 1
    length = 2 if char < 0x800 else 3 if char < 0x10000 else 4
    text[at] = (0xF00 >> length) & 0xFF | char >> 6 * (length - 1)
    for following in range(1, length):
        text[at + following] = 0x80 | (char >> 6 * (length - 1 - following)) & 0x3F
    return at + length


@compiled_leaf
def write_char(text: Bytes, at: int, char: int) -> int:
    """Returns the place after it."""
    at = _write_utf8(text, at, char & (1 << _CHAR_BITS) - 1)
    return _write_utf8(text, at, char >> _CHAR_BITS) if char >> _CHAR_BITS else at
