"""The HTML tags and attributes that matter to extraction, as numbers, and what each tag means."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.compiler import compiled, compiled_leaf

Bytes = NDArray[np.uint8]

# How a tag is parsed.
VOID, RAW, BLOCK, SCOPE, CLOSES_P = (1 << bit for bit in range(5))
# SVG and MathML: their roots, the elements in them that may hold HTML, and the HTML tags that end them anywhere else.
FOREIGN, HOLDS_HTML, ENDS_FOREIGN = (1 << bit for bit in range(5, 8))

_VOID = "area base br col embed hr img input link meta param source track wbr"
_RAW = "script style textarea title xmp iframe noembed noframes"
_CLOSES_P = """address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer
form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul"""
_OTHER_BLOCKS = "html body caption legend tbody td tfoot th thead tr select"
_SCOPES = "html caption table td th object template"
_MATH = "mfrac msup msub msqrt mrow"
_INLINE = """a annotation b button code del em i kbd label math option rb rp rt ruby samp small span strong sup svg
time tt video audio"""
_HOLDS_HTML = "foreignobject desc mi mo mn ms mtext annotation-xml"
_ENDS_FOREIGN = """b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 hr i img li listing menu
meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var"""
_OTHERS = "m:math mml:math mjx-container canvas datalist plaintext"


def _words(*lists: str) -> list[str]:
    return list(dict.fromkeys(" ".join(lists).split()))


# Trained models know tags by these numbers, so new tags go at the end.
_TAG_NAMES = _words(
    *("#comment", _VOID, _RAW, _CLOSES_P, _OTHER_BLOCKS, "noscript", _SCOPES, _INLINE, _MATH),
    *(_HOLDS_HTML, _ENDS_FOREIGN, _OTHERS),
)
TAG = {name: number for number, name in enumerate(_TAG_NAMES)}
# Unknown tags share the numbers after the known ones, by their hash.
KNOWN_TAGS, TAG_NUMBERS = len(TAG), 256
TEX_ATTRIBUTES = ("data-math", "data-tex", "data-latex", "data-formula", "data-equation-content", "data-expr")
ATTRIBUTE = {
    name: number
    for number, name in enumerate(
        _words(
            "class id role itemprop style hidden href rel name property content type lang alt src datetime",
            "start value reversed colspan rowspan open data-line data-cfemail",
            *TEX_ATTRIBUTES,
        )
    )
}


def tags_among(names: str) -> NDArray[np.bool_]:
    """By tag number, whether it is one of these."""
    return np.isin(np.arange(TAG_NUMBERS), [TAG[name] for name in names.split()])


def flags_by_tag(groups: dict[int, str]) -> NDArray[np.int32]:
    flags = np.zeros(TAG_NUMBERS, np.int32)
    for flag, names in groups.items():
        flags[[TAG[name] for name in names.split()]] |= flag
    return flags


SYNTAX = flags_by_tag(
    {
        VOID: f"#comment {_VOID}",
        RAW: _RAW,
        BLOCK: f"{_CLOSES_P} {_OTHER_BLOCKS} listing plaintext",
        SCOPE: _SCOPES,
        CLOSES_P: f"{_CLOSES_P} listing plaintext xmp",
        FOREIGN: "svg math",
        HOLDS_HTML: _HOLDS_HTML,
        ENDS_FOREIGN: _ENDS_FOREIGN,
    }
)

LOWER_CASE = 0x20


@compiled
def add_byte(running: int, byte: int) -> int:
    """A hash of a name, whatever its case."""
    return (running * 1_000_003 + (byte | LOWER_CASE)) & 0xFFFFFFFFFF


def hash_name(name: str) -> int:
    running = 0
    for byte in name.encode():
        running = add_byte.py_func(running, byte)  # type: ignore[attr-defined]
    return running


def hash_table(numbers: dict[int, int], slots: int = 1024) -> NDArray[np.int64]:
    """For `look_up`: a hash and a number in each slot. `slots` is a power of two."""
    table = [(-1, -1)] * slots
    for key, number in numbers.items():
        slot = key % slots
        while table[slot][0] >= 0:
            slot = (slot + 1) % slots
        table[slot] = key, number
    return np.array(table, np.int64)


def name_table(numbers: dict[str, int]) -> NDArray[np.int64]:
    return hash_table({hash_name(name): number for name, number in numbers.items()})


@compiled_leaf
def look_up(table: NDArray[np.int64], key: int) -> int:
    """The number for a hash, or -1."""
    last = len(table) - 1
    slot = key & last
    while table[slot, 0] >= 0 and table[slot, 0] != key:
        slot = (slot + 1) & last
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
