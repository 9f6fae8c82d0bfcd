"""Scores blocks with two forests of boosted trees: the second sees where the first found content."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sakin.stages.extract.native.features import OWN_FEATURES, describe_blocks
from sakin.stages.extract.native.mass import MASS_FEATURES, describe_mass
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import Table
from sakin.stages.extract.native.shape import LENGTH, Floats, Shape
from sakin.text.compiler import compiled

BUNDLED = Path(__file__).with_name("model.npz")
FIRST_FEATURES = OWN_FEATURES + MASS_FEATURES
ALL_FEATURES = FIRST_FEATURES + MASS_FEATURES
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
    return Model(arrays[0], arrays[1], Forest(*arrays[2:5]), Forest(*arrays[5:8]))


@compiled
def predict(forest: Forest, features: Floats) -> Floats:
    questions, borders, leaves = forest
    sums, answers = np.zeros(features.shape[1], np.float32), np.empty(_STRIDE, np.uint32)
    for start in range(0, len(sums), _STRIDE):
        first, count = np.uint64(start), np.uint64(min(_STRIDE, len(sums) - start))  # unsigned: no check for negatives
        for tree in range(len(leaves)):
            answers[:] = 0
            for level in range(questions.shape[1]):
                feature, border, bit = questions[tree, level], borders[tree, level], np.uint32(1 << level)
                for at in range(count):
                    answers[at] |= bit if features[feature, first + at] > border else np.uint32(0)
            for at in range(count):
                sums[first + at] += leaves[tree, answers[at]]
    for block, value in enumerate(sums):
        sums[block] = 1 / (1 + np.exp(-value))
    return sums


@compiled
def first_features(page: Page, shape: Shape, class_scores: Floats, text_scores: Floats) -> Floats:
    """With room for the rows that `add_second_features` fills."""
    features = np.empty((ALL_FEATURES, len(shape.prose)), np.float32)
    describe_blocks(page, shape, class_scores, text_scores, features)
    describe_mass(shape, shape.prose, features[OWN_FEATURES:])
    return features


@compiled
def add_second_features(shape: Shape, first_scores: Floats, features: Floats) -> None:
    describe_mass(shape, first_scores * shape.of_text[LENGTH], features[FIRST_FEATURES:])


@compiled
def score_blocks(page: Page, shape: Shape, model: Model) -> Floats:
    """How likely each block is to be main content. The page must have a block."""
    features = first_features(page, shape, model.class_scores, model.text_scores)
    add_second_features(shape, predict(model.first, features), features)
    return predict(model.second, features)
