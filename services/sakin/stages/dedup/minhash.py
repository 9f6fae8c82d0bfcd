"""MinHash signatures, and their bands. Stored bands depend on these exact values."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from sakin.text.compiler import compiled
from sakin.text.hashing import Hashes, combine

Lanes = NDArray[np.uint32]

_NODES = 40


@cache
def best_banding(threshold: float, count: int) -> tuple[int, int]:
    """The bands and rows with the least area of false matches below the threshold and of misses above it."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    below, above = threshold * (nodes + 1) / 2, threshold + (1 - threshold) * (nodes + 1) / 2
    choices = np.array([(bands, rows) for bands in range(1, count + 1) for rows in range(1, count // bands + 1)])
    bands, rows = choices[:, :1], choices[:, 1:]
    errors = threshold * (1 - (1 - below**rows) ** bands) + (1 - threshold) * (1 - above**rows) ** bands
    best = choices[(errors @ weights).argmin()]
    return int(best[0]), int(best[1])


def permutations(count: int, seed: int) -> tuple[Lanes, Lanes]:
    """Odd multipliers and offsets: each pair permutes the 32-bit numbers."""
    drawn = np.array([xxh3_64_intdigest(b"%d" % number, seed) for number in range(count)], np.uint64)
    return drawn.astype(np.uint32) | np.uint32(1), (drawn >> np.uint64(32)).astype(np.uint32)


@compiled
def signature(hashes: Hashes, multipliers: Lanes, offsets: Lanes) -> Lanes:
    short = hashes.astype(np.uint32)
    minima = np.empty(len(multipliers), np.uint32)
    for lane in range(len(minima)):
        multiplier, offset, least = multipliers[lane], offsets[lane], np.uint32(0xFFFFFFFF)
        for i in range(len(short)):
            least = min(least, np.uint32(short[i] * multiplier + offset))
        minima[lane] = least
    return minima


@compiled
def fill_bands(row: Hashes, hashes: Hashes, multipliers: Lanes, offsets: Lanes, salts: Hashes) -> None:
    """Fills row[1:]. A text without shingles gets bands from row[0], its exact hash, and so has no near copies."""
    minima = signature(hashes, multipliers, offsets)
    rows = len(minima) // len(salts)
    for band, key in enumerate(salts):
        if not len(hashes):
            key = combine(key, row[0])
        for minimum in minima[band * rows : (band + 1) * rows]:
            key = combine(key, np.uint64(minimum))
        row[band + 1] = key
