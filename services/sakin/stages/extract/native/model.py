"""Scores blocks with two forests of boosted trees: the second sees where the first found content."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.features import OWN_FEATURES, STRUCTURE_FEATURES, describe_blocks, describe_structure
from sakin.stages.extract.native.mass import MASS_FEATURES, describe_mass
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import Table
from sakin.stages.extract.native.shape import LENGTH, Floats, Shape
from sakin.text.compiler import compiled, compiled_leaf

BUNDLED = Path(__file__).with_name("model.npz")
# The rows of the features. Trained models know them by number, so new ones go at the end.
_OF_PROSE, _OF_FIRST_SCORES, _OF_STRUCTURE = (OWN_FEATURES + MASS_FEATURES * group for group in range(3))
ALL_FEATURES = _OF_STRUCTURE + STRUCTURE_FEATURES
DEPTH = 6  # of a tree
_STRIDE = 256  # blocks whose features stay in the cache together


class Forest(NamedTuple):
    """Each level of a tree asks one question, so a tree is a few comparisons over all blocks at once."""

    features: Table  # by tree and level
    borders: Floats
    leaves: Floats  # by tree, and by the answers as bits


class Model(NamedTuple):
    class_scores: Floats
    text_scores: Floats
    first: Forest
    second: Forest

    def save(self, path: Path) -> None:
        np.savez_compressed(path, self.class_scores, self.text_scores, *self.first, *self.second)


def load_model(path: Path = BUNDLED) -> Model:
    with np.load(path) as file:
        arrays = [file[f"arr_{number}"] for number in range(8)]
    if any(questions.shape[1:] != (DEPTH,) for questions in arrays[2::3]):
        raise ValueError("trees of another depth")
    return Model(arrays[0], arrays[1], Forest(*arrays[2:5]), Forest(*arrays[5:8]))


@compiled_leaf
def _ask(features: Floats, rows: Table, borders: Floats, first: np.uint64, answers: NDArray[np.uint32]) -> None:
    """One tree's questions, written out so that they become one pass over the blocks."""
    row0, row1, row2, row3, row4, row5 = rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]
    at0, at1, at2, at3, at4, at5 = borders[0], borders[1], borders[2], borders[3], borders[4], borders[5]
    for at in range(np.uint64(len(answers))):
        block = first + np.uint64(at)
        answers[at] = (
            (features[row0, block] > at0)
            | (features[row1, block] > at1) << 1
            | (features[row2, block] > at2) << 2
            | (features[row3, block] > at3) << 3
            | (features[row4, block] > at4) << 4
            | (features[row5, block] > at5) << 5
        )


@compiled_leaf
def _add_leaves(forest: Forest, features: Floats, first: int, answers: NDArray[np.uint32], sums: Floats) -> None:
    questions, borders, leaves = forest
    for tree in range(len(leaves)):
        _ask(features, questions[tree], borders[tree], np.uint64(first), answers)  # unsigned: no check for negatives
        values = leaves[tree]
        for at in range(np.uint64(len(answers))):
            sums[at] += values[answers[at]]


@compiled
def predict(forest: Forest, features: Floats) -> Floats:
    sums, answers = np.zeros(features.shape[1], np.float32), np.empty(_STRIDE, np.uint32)
    for first in range(0, len(sums), _STRIDE):
        _add_leaves(forest, features, first, answers[: len(sums) - first], sums[first:])
    for block, value in enumerate(sums):
        sums[block] = 1 / (1 + np.exp(-value))
    return sums


@compiled
def first_features(page: Page, shape: Shape, class_scores: Floats, text_scores: Floats) -> Floats:
    """The rows that `add_second_features` fills are zero."""
    features = np.empty((ALL_FEATURES, len(shape.prose)), np.float32)
    describe_blocks(page, shape, class_scores, text_scores, features)
    describe_mass(shape, shape.prose, features[_OF_PROSE:])
    features[_OF_FIRST_SCORES:_OF_STRUCTURE] = 0
    describe_structure(page, shape, text_scores, features[_OF_STRUCTURE:])
    return features


@compiled
def add_second_features(shape: Shape, first_scores: Floats, features: Floats) -> None:
    describe_mass(shape, first_scores * shape.of_text[LENGTH], features[_OF_FIRST_SCORES:])


@compiled
def score_blocks(page: Page, shape: Shape, model: Model) -> Floats:
    """How likely each block is to be main content. The page must have a block."""
    features = first_features(page, shape, model.class_scores, model.text_scores)
    add_second_features(shape, predict(model.first, features), features)
    return predict(model.second, features)
