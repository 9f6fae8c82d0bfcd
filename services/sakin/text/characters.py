"""Text as an array of code points, and what kind of character each one is.

The tables are bundled, so that results do not depend on the Unicode version of the Python in use.
"""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.text.compiler import compiled, compiled_leaf

Chars = NDArray[np.uint32]
Kinds = NDArray[np.uint16]  # a set of the flags below for each character
Indexes = NDArray[np.int64]

SPACE = 1 << 0
LETTER = 1 << 1
UPPER = 1 << 2
DIGIT = 1 << 3
MARK = 1 << 4
PUNCTUATION = 1 << 5  # with ASCII's symbols
TERMINAL = 1 << 6  # ends a sentence
SYMBOL = 1 << 7
UNSPACED = 1 << 8  # a letter of a script that puts no spaces between words
OPENER = 1 << 9  # comes off the front of a word as a token of its own
CLOSER = 1 << 10  # comes off the end of a word
PICTURE = 1 << 11  # a token of its own wherever it stands
CURRENCY = 1 << 12
INVISIBLE = 1 << 13  # has no place in running text

NEWLINE = ord("\n")
TABLES = Path(__file__).with_name("characters.npz")


@cache
def _tables() -> tuple[Kinds, Chars]:
    with np.load(TABLES) as tables:
        kinds = np.repeat(tables["kinds"], tables["run_lengths"])
        capitals = tables["capitals"]
        lower = np.arange(capitals.max() + 1, dtype=np.uint32)
        lower[capitals] = tables["small_letters"]
    return kinds, lower


def kinds_table() -> Kinds:
    """By code point."""
    return _tables()[0]


def to_chars(text: str) -> Chars:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def to_text(chars: Chars) -> str:
    return str(chars.data, "utf-32-le", "surrogatepass")


def classify(text: str) -> tuple[Chars, Kinds]:
    chars = to_chars(text)
    return chars, _look_up_kinds(chars, kinds_table())


def lower_case(chars: Chars) -> Chars:
    """Character for character, so that indexes into `chars` still hold."""
    return _look_up_lower(chars, _tables()[1])


@compiled
def _look_up_kinds(chars: Chars, table: Kinds) -> Kinds:
    kinds = np.empty(len(chars), np.uint16)
    for i, char in enumerate(chars):
        kinds[i] = table[char]
    return kinds


@compiled
def _look_up_lower(chars: Chars, table: Chars) -> Chars:
    lower = np.empty(len(chars), np.uint32)
    for i, char in enumerate(chars):
        lower[i] = table[char] if char < len(table) else char
    return lower


@compiled_leaf
def kinds_within(kinds: Kinds, start: int, end: int) -> int:
    """The flags that any character of the span has."""
    found = 0
    for kind in kinds[start:end]:
        found |= kind
    return found


@compiled_leaf
def starts_with(chars: Chars, start: int, end: int, prefix: Chars) -> bool:
    if end - start < len(prefix):
        return False
    matched = 0
    while matched < len(prefix) and chars[start + matched] == prefix[matched]:
        matched += 1
    return matched == len(prefix)
