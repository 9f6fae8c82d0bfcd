"""Trains the extractor's model on every labelled page. Needs catboost.

python -m training.extractor_model DATA MANUALS services/sakin/stages/extract/native/model.npz
"""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from catboost import CatBoostClassifier

from sakin.stages.extract.native.model import (
    DEPTH,
    Forest,
    Model,
    add_second_features,
    first_features,
    predict,
)
from sakin.stages.extract.native.shape import sum_upwards
from sakin.stages.extract.native.words import SLOTS
from training.labelled_pages import Example, fold_of
from training.more_pages import all_examples

FIRST_TREES, SECOND_TREES = 200, 300
WORD_FOLDS = 6
FEWEST_SITES, PRIOR_SITES = 5, 8
# Most blocks are a word or two in a menu; a weighted sample of the light ones teaches as much.
FULL_WEIGHT = 0.02


def _site_means(examples: list[Example], observe) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word on each site: its slot, the share of content under it, and the site's fold."""
    by_site = defaultdict(list)
    for example in examples:
        slots, shares = observe(example)
        by_site[example.site].append((slots.ravel(), np.repeat(shares, slots.shape[1])))
    rows = []
    for site, seen in by_site.items():
        slots, inverse, counts = np.unique(
            np.concatenate([s for s, _ in seen]), return_inverse=True, return_counts=True
        )
        means = np.bincount(inverse, np.concatenate([shares for _, shares in seen])) / counts
        rows.append((slots, means, np.full(len(slots), fold_of(site, WORD_FOLDS, "words"))))
    return tuple(map(np.concatenate, zip(*rows, strict=True)))


def _under_classes(example: Example) -> tuple[np.ndarray, np.ndarray]:
    outline, lengths = example.shape.outline, example.shape.of_text[0]
    content, whole = (sum_upwards(outline.above, values) for values in (lengths * example.labels, lengths))
    inner = outline.node_of != len(lengths)  # the root holds everything
    return example.shape.class_words[inner], (content / whole)[outline.node_of[inner]]


def word_scores(slots: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Log odds against the usual. Each site has one vote, so that no site's own names count."""
    sites, usual = np.bincount(slots, minlength=SLOTS), means.mean()
    share = (np.bincount(slots, means, SLOTS) + PRIOR_SITES * usual) / (sites + PRIOR_SITES)
    scores = np.log(share / (1 - share) * (1 - usual) / usual) * (sites >= FEWEST_SITES)
    scores[0] = 0
    return scores.round(2).astype(np.float32)


def fit_forest(features: list[np.ndarray], examples: list[Example], trees: int) -> Forest:
    rng, rows, labels, weights = np.random.default_rng(0), [], [], []
    for described, example in zip(features, examples, strict=True):
        taken = rng.random(len(example.weights)) * FULL_WEIGHT < example.weights
        rows.append(described[:, taken].T)
        labels.append(example.labels[taken])
        weights.append(np.maximum(example.weights[taken], FULL_WEIGHT) / FULL_WEIGHT)
    booster = CatBoostClassifier(
        iterations=trees,
        depth=DEPTH,
        learning_rate=20 / trees,
        l2_leaf_reg=100,
        border_count=48,
        rsm=0.35,
        random_seed=0,
        verbose=False,
        allow_writing_files=False,
    )
    booster.fit(np.concatenate(rows), np.concatenate(labels), sample_weight=np.concatenate(weights))
    with tempfile.NamedTemporaryFile("r") as file:
        booster.save_model(file.name, format="json")
        fitted = json.loads(Path(file.name).read_text())["oblivious_trees"]
    forest = Forest(
        np.zeros((trees, DEPTH), np.int32),
        np.full((trees, DEPTH), np.inf, np.float32),
        np.zeros((trees, 2**DEPTH), np.float32),
    )
    for number, tree in enumerate(fitted):
        for level, split in enumerate(tree["splits"]):
            forest.features[number, level], forest.borders[number, level] = (
                split["float_feature_index"],
                split["border"],
            )
        forest.leaves[number, : len(tree["leaf_values"])] = tree["leaf_values"]
    return forest


def fit(examples: list[Example]) -> Model:
    """Word scores and first scores reach a training page only from other sites, as they will a new page."""
    seen = [
        _site_means(examples, _under_classes),
        _site_means(examples, lambda example: (example.shape.text_words, example.labels)),
    ]
    without = [
        [word_scores(slots[folds != fold], means[folds != fold]) for slots, means, folds in seen]
        for fold in range(WORD_FOLDS)
    ]
    features = [
        first_features(example.page, example.shape, *without[fold_of(example.site, WORD_FOLDS, "words")])
        for example in examples
    ]

    def fit_first(numbers: list[int]) -> Forest:
        return fit_forest([features[n] for n in numbers], [examples[n] for n in numbers], FIRST_TREES)

    folds = [fold_of(example.site, 3, "first") for example in examples]
    others = [fit_first([number for number, own in enumerate(folds) if own != fold]) for fold in range(3)]
    first = fit_first(list(range(len(examples))))
    for example, described, fold in zip(examples, features, folds, strict=True):
        add_second_features(example.shape, predict(others[fold], described), described)
    return Model(
        *(word_scores(slots, means) for slots, means, _ in seen),
        first,
        fit_forest(features, examples, SECOND_TREES),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with pages/ and gold/")
    parser.add_argument("manuals", type=Path, help="the folder that scripts/get-manuals has filled")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    fit(all_examples(arguments.data, arguments.manuals)).save(arguments.output)


if __name__ == "__main__":
    main()
