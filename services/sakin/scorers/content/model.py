"""A linear model over hashed terms, and a small network that makes the quality and adult scores of its sums."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.scorers.content.features import GROUPS, PAIRS, STYLE_MEASURES, Features, Floats
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, first_occurrences

BUNDLED = Path(__file__).with_name("model.npz")

# The columns of what the linear model gives for a text: its sums, the known shares of words and pairs, and the style.
CLASSES = 24
TOPICS, FORMATS = slice(0, CLASSES), slice(CLASSES, 2 * CLASSES)
CLUES = 9  # to the text's worth, such as whether it is spam; the network weighs them
SUMS = 2 * CLASSES + CLUES
STYLE = SUMS + PAIRS + 1
COLUMNS = STYLE + STYLE_MEASURES

_KEY_SHIFT = np.uint64(32)
_TERM_WEIGHTS = np.log(np.arange(1, 257), dtype=np.float32) + 1  # by how often a term repeats

Keys = NDArray[np.uint32]


class Weights(NamedTuple):
    """As they are stored."""

    keys: Keys  # of the known terms
    rarity: Floats  # of each: its inverse document frequency, or a power of that
    rows: NDArray[np.int8]  # each term's weight in each sum
    row_scales: Floats
    biases: Floats  # of the sums
    hidden: Floats  # the network's two layers; the last row of each is its bias
    output: Floats
    topics: NDArray[np.str_]
    formats: NDArray[np.str_]


class Judgement(NamedTuple):
    quality: float
    adult: float
    topic: str
    format: str
    unspaced_share: float


@compiled
def key_of(term: np.uint64) -> np.uint32:
    """Never zero, which marks a free slot."""
    return np.uint32((term ^ term >> _KEY_SHIFT) | np.uint64(1 << 31))


@compiled
def _index(keys: Keys) -> Keys:
    """A key and its row in each slot."""
    slots = 4
    while slots < 2 * len(keys):
        slots *= 2
    index = np.zeros((slots, 2), np.uint32)
    for row, key in enumerate(keys):
        slot = key & (slots - 1)
        while index[slot, 0]:
            slot = (slot + 1) & (slots - 1)
        index[slot, 0], index[slot, 1] = key, row
    return index


@compiled_leaf
def _find_rows(terms: Hashes, repeats: NDArray[np.int64], index: Keys, rows: NDArray[np.int64]) -> int:
    """Lists the rows of the known terms, and moves their repeats to match. Returns their number."""
    count, last = 0, len(index) - 1
    for at, term in enumerate(terms):
        if repeats[at]:
            key = key_of(term)
            slot = key & last
            while index[slot, 0] and index[slot, 0] != key:
                slot = (slot + 1) & last
            rows[count], repeats[count] = index[slot, 1], repeats[at]
            count += index[slot, 0] != 0
    return count


@compiled_leaf
def _add_row(row: NDArray[np.int8], factor: np.float32, sums: Floats) -> None:
    for column in range(SUMS):
        sums[column] += factor * np.float32(row[column])


@compiled
def _fill(features: Features, index: Keys, rarity: Floats, rows: NDArray[np.int8], scales: Floats, out: Floats) -> None:
    start, sums = 0, np.empty(SUMS, np.float32)
    for group in range(GROUPS):
        terms, start = features.terms[start : features.group_ends[group]], features.group_ends[group]
        found, repeats = first_occurrences(terms), np.zeros(len(terms), np.int64)
        for first in found:
            repeats[first] += 1
        sums[:] = 0
        squares, known = np.float32(1e-6), 0
        for at in range(_find_rows(terms, repeats, index, found)):
            row = found[at]
            value = _TERM_WEIGHTS[min(repeats[at], len(_TERM_WEIGHTS)) - 1] * rarity[row]
            squares, known = squares + value * value, known + repeats[at]
            _add_row(rows[row], value * scales[row], sums)
        for column in range(SUMS):
            out[column] += sums[column] / np.sqrt(squares)
        if group <= PAIRS:
            out[SUMS + group] = known / max(len(terms), 1)
    for number, value in enumerate(features.style):
        out[STYLE + number] = value


@compiled
def _network(columns: Floats, hidden: Floats, output: Floats) -> tuple[float, float]:
    """Written out, since a library's matrix product gives other last digits for another size of batch."""
    units = hidden[-1].copy()
    for number, value in enumerate(columns):
        for unit in range(len(units)):
            units[unit] += value * hidden[number, unit]
    quality, adult = float(output[-1, 0]), float(output[-1, 1])
    for unit, value in enumerate(units):
        quality, adult = quality + max(value, 0) * output[unit, 0], adult + max(value, 0) * output[unit, 1]
    return min(max(quality, 0.0), 1.0), 1 / (1 + np.exp(-adult))


class ContentModel:
    def __init__(self, weights: Weights) -> None:
        self.weights, self._index = weights, _index(weights.keys)
        self._topics = weights.topics.tolist()
        self._formats = weights.formats.tolist()

    @classmethod
    def load(cls, path: Path = BUNDLED) -> "ContentModel":
        with np.load(path) as file:
            return cls(Weights(**file))

    def save(self, path: Path) -> None:
        np.savez(path, **self.weights._asdict())

    def columns(self, features: Features) -> Floats:
        weights, columns = self.weights, np.zeros(COLUMNS, np.float32)
        columns[:SUMS] = weights.biases
        _fill(features, self._index, weights.rarity, weights.rows, weights.row_scales, columns)
        return columns

    def judge(self, features: Features) -> Judgement:
        columns = self.columns(features)
        quality, adult = _network(columns, self.weights.hidden, self.weights.output)
        topic, format = self._topics[columns[TOPICS].argmax()], self._formats[columns[FORMATS].argmax()]
        return Judgement(round(quality, 4), round(adult, 4), topic, format, float(columns[STYLE]))
