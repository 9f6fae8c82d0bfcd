"""The HTML tags and attributes that matter to extraction, as numbers, and what each tag means."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.compiler import compiled, compiled_leaf

Bytes = NDArray[np.uint8]

# How a tag is parsed.
VOID, RAW, BLOCK, SCOPE, CLOSES_P = (1 << bit for bit in range(5))

_VOID = "area base br col embed hr img input link meta param source track wbr"
_RAW = "script style textarea title xmp iframe noembed noframes"
_CLOSES_P = """address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer
form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul"""
_OTHER_BLOCKS = "html body caption legend tbody td tfoot th thead tr select noscript"
_SCOPES = "html caption table td th object template"
_MATH = "mfrac msup msub msqrt mrow"
_INLINE = """a annotation b button code del em i kbd label math option rb rp rt ruby samp small span strong sup svg
time tt video audio"""


def _words(*lists: str) -> list[str]:
    return list(dict.fromkeys(" ".join(lists).split()))


TAG = {
    name: number
    for number, name in enumerate(_words("#comment", _VOID, _RAW, _CLOSES_P, _OTHER_BLOCKS, _SCOPES, _INLINE, _MATH))
}
# Unknown tags share the numbers after the known ones, by their hash.
KNOWN_TAGS, TAG_NUMBERS = len(TAG), 256
ATTRIBUTE = {
    name: number
    for number, name in enumerate(
        _words(
            "class id role itemprop style hidden aria-hidden href rel name property content type lang",
            "alt alttext display encoding datetime start colspan rowspan",
        )
    )
}


def flags_by_tag(groups: dict[int, str]) -> NDArray[np.int32]:
    flags = np.zeros(TAG_NUMBERS, np.int32)
    for flag, names in groups.items():
        flags[[TAG[name] for name in names.split()]] |= flag
    return flags


SYNTAX = flags_by_tag(
    {
        VOID: f"#comment {_VOID}",
        RAW: _RAW,
        BLOCK: f"{_CLOSES_P} {_OTHER_BLOCKS}",
        SCOPE: _SCOPES,
        CLOSES_P: _CLOSES_P,
    }
)

LOWER_CASE = 0x20
_SLOTS = 1024


@compiled
def add_byte(running: int, byte: int) -> int:
    """A hash of a name, whatever its case."""
    return (running * 1_000_003 + (byte | LOWER_CASE)) & 0xFFFFFFFFFF


def hash_name(name: str) -> int:
    running = 0
    for byte in name.encode():
        running = add_byte.py_func(running, byte)  # type: ignore[attr-defined]
    return running


def name_table(numbers: dict[str, int]) -> NDArray[np.int64]:
    """For `look_up`: a hash and a number in each slot."""
    table = np.full((_SLOTS, 2), -1, np.int64)
    for name, number in numbers.items():
        slot = hash_name(name) % _SLOTS
        while table[slot, 0] >= 0:
            slot = (slot + 1) % _SLOTS
        table[slot] = hash_name(name), number
    return table


@compiled_leaf
def look_up(table: NDArray[np.int64], name: int) -> int:
    """The number for a name's hash, or -1."""
    slot = name % _SLOTS
    while table[slot, 0] >= 0 and table[slot, 0] != name:
        slot = (slot + 1) % _SLOTS
    return int(table[slot, 1])


@compiled_leaf
def hash_bytes(page: Bytes, start: int, end: int) -> int:
    running = 0
    for byte in page[start:end]:
        running = add_byte(running, byte)
    return running


def as_bytes(text: str) -> Bytes:
    return np.frombuffer(text.encode(), np.uint8).copy()


@compiled_leaf
def holds(page: Bytes, start: int, end: int, wanted: Bytes) -> bool:
    """Whether the span contains `wanted`, in any case."""
    for at in range(start, min(end, len(page)) - len(wanted) + 1):
        matched = 0
        while matched < len(wanted) and page[at + matched] | LOWER_CASE == wanted[matched] | LOWER_CASE:
            matched += 1
        if matched == len(wanted):
            return True
    return False
