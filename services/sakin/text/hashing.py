"""64-bit hashes of spans of text, and finding the equal ones. Stored bands depend on these exact values."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import Chars, Indexes, to_chars
from sakin.text.compiler import compiled, compiled_leaf

Hashes = NDArray[np.uint64]

EMPTY_HASH = np.uint64(0xCBF29CE484222325)
_STEP = np.uint64(0x100000001B3)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@compiled
def add_char(running: np.uint64, char: np.uint32) -> np.uint64:
    return (running ^ np.uint64(char)) * _STEP


@compiled
def combine(running: np.uint64, other: np.uint64) -> np.uint64:
    """The hash of a sequence with one more hash at its end. Every bit depends on every input bit."""
    mixed = (running * _STEP + other) * _ODD
    mixed = (mixed ^ (mixed >> _HALF)) * _ODD
    return mixed ^ (mixed >> _HALF)


@compiled_leaf
def hash_span(chars: Chars, start: int, end: int) -> np.uint64:
    running = EMPTY_HASH
    for char in chars[start:end]:
        running = add_char(running, char)
    return running


@compiled
def hash_spans(chars: Chars, starts: Indexes, ends: Indexes) -> Hashes:
    hashes = np.empty(len(starts), np.uint64)
    for i in range(len(starts)):
        hashes[i] = hash_span(chars, starts[i], ends[i])
    return hashes


def hash_word(word: str) -> int:
    """What `hash_span` gives for the word, without compiled code: for tables made on import."""
    running = int(EMPTY_HASH)
    for char in to_chars(word).tolist():
        running = (running ^ char) * int(_STEP) % 2**64
    return running


@compiled
def first_occurrences(hashes: Hashes) -> Indexes:
    """For each hash, the index at which it first occurs."""
    bits = 4
    while 1 << bits < 4 * len(hashes):
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # an index plus one, or zero where free
    firsts = np.empty(len(hashes), np.int64)
    for i, value in enumerate(hashes):
        slot = np.int64((value * _ODD) >> np.uint64(64 - bits))
        # A free slot and an equal hash end the search alike, so only a collision makes the processor guess.
        first = slots[slot] - 1 if slots[slot] else i
        while hashes[first] != value:
            slot = (slot + 1) & (len(slots) - 1)
            first = slots[slot] - 1 if slots[slot] else i
        slots[slot], firsts[i] = first + 1, first
    return firsts
