"""Finds many words in an attribute's value in one pass (Aho-Corasick)."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.names import Bytes
from sakin.text.compiler import compiled_leaf

_ALPHABET = " abcdefghijklmnopqrstuvwxyz:./=?"
_OTHER, _JOINER = len(_ALPHABET), len(_ALPHABET) + 1
_SYMBOLS = np.full(256, _OTHER, np.uint8)
_SYMBOLS[list(_ALPHABET.encode())] = _SYMBOLS[list(_ALPHABET.upper().encode())] = range(len(_ALPHABET))
_SYMBOLS[list(b"\t\n\r;")], _SYMBOLS[list(b"-_")] = _SYMBOLS[ord(" ")], _JOINER
_WIDTH = _JOINER + 1


class Finder(NamedTuple):
    moves: NDArray[np.uint16]  # the next state, by state and symbol
    found: NDArray[np.int32]  # the flags of the words that end in each state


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
    moves = [[0] * _WIDTH] * len(children)
    waiting = deque([(0, 0)])  # each state with its longest proper suffix
    while waiting:
        state, suffix = waiting.popleft()
        own = moves[suffix].copy()
        for symbol, child in children[state].items():
            waiting.append((child, own[symbol]))
            own[symbol] = child
        own[_JOINER], moves[state] = state, own
        found[state] |= found[suffix]
    return Finder(np.array(moves, np.uint16), np.array(found, np.int32))


@compiled_leaf
def words_in(value: Bytes, moves: NDArray[np.uint16], found: NDArray[np.int32]) -> int:
    """The flags of the words that the value holds."""
    state, flags = moves[0, 0], 0
    for byte in value:
        state = moves[state, _SYMBOLS[byte]]
        flags |= found[state]
    return int(flags | found[moves[state, 0]])
