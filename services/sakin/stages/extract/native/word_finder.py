"""Finds many words in an attribute's value in one pass (Aho-Corasick)."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.names import Bytes
from sakin.text.compiler import compiled_leaf

_ALPHABET = " abcdefghijklmnopqrstuvwxyz:./=?"
_OTHER, _JOINER = len(_ALPHABET), len(_ALPHABET) + 1
_SYMBOLS = np.full(256, _OTHER, np.uint8)
_SYMBOLS[list(_ALPHABET.encode())] = _SYMBOLS[list(_ALPHABET.upper().encode())] = range(len(_ALPHABET))
_SYMBOLS[list(b"\t\n\r;")], _SYMBOLS[list(b"-_")] = _SYMBOLS[ord(" ")], _JOINER
_FLAGS = _JOINER + 1
_WIDTH = _FLAGS + 1

# A row for each state, end to end: where the next state's row begins for each symbol, and last the state's flags.
Finder = NDArray[np.uint32]


def finder_for(words_by_flag: dict[int, str]) -> Finder:
    """Case, `-` and `_` are ignored: `linenum` finds `line-num` and `lineNum`. `^` stands for a word's edge."""
    children: list[dict[int, int]] = [{}]
    found = [0]
    for flag, words in words_by_flag.items():
        for word in words.split():
            state = 0
            for letter in word.replace("^", " "):
                state = children[state].setdefault(_ALPHABET.index(letter), len(children))
                if state == len(children):
                    children.append({})
                    found.append(0)
            found[state] |= flag
    rows = [[0] * _WIDTH] * len(children)
    waiting = deque([(0, 0)])  # each state with its longest proper suffix
    while waiting:
        state, suffix = waiting.popleft()
        own = rows[suffix].copy()
        for symbol, child in children[state].items():
            waiting.append((child, own[symbol] // _WIDTH))
            own[symbol] = child * _WIDTH
        own[_JOINER], own[_FLAGS], rows[state] = state * _WIDTH, own[_FLAGS] | found[state], own
    return np.array(rows, np.uint32).ravel()


@compiled_leaf
def words_in(value: Bytes, finder: Finder) -> int:
    """The flags of the words that the value holds."""
    row, flags = finder[0], np.uint32(0)  # as if after a space
    for byte in value:
        row = finder[row + _SYMBOLS[byte]]
        flags |= finder[row + np.uint32(_FLAGS)]
    return int(np.int64(flags | finder[finder[row] + np.uint32(_FLAGS)]))
