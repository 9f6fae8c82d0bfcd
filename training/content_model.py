"""Trains the content model. Needs the extra `train`, and downloads a small encoder.

    python -m training.content_model DATA MANUALS services/sakin/scorers/content/model.npz

Topics and formats are WebOrganizer's labels. Quality and adult marks are in labels/content.tsv; see labels/rubric.md.
"""

import argparse
import csv
import re
from collections import Counter
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import LinearSVC

from sakin.scorers.content.features import GROUPS, PAIRS, WORDS, Features, features_of
from sakin.scorers.content.model import CLASSES, CLUES, ContentModel, Weights, key_of
from sakin.text.hashing import hash_word
from training.documents import Source, read_sources, read_written
from training.labelled_pages import fold_of
from training.word_vectors import encoder_words, vectors_of

LABELS = Path(__file__).with_name("labels") / "content.tsv"
# The collections have hardly any sex education, so a language model has written some.
SEX_EDUCATION, WRITTEN_GRADE = "sex-education.jsonl", 3
# The score for each grade. Its steps are widest at the bottom, where documents are dropped.
SCORES, TARGET_GAIN = (0, 0.3, 0.5, 0.7, 0.87, 1), 5
# By group of terms: the fewest documents that a term must be in, and the power of its inverse document frequency.
FEWEST_DOCUMENTS, RARITY_POWERS = np.array([2, 6, 4, 10, 3]), np.array([1, 0.5, 0.5, 0, 1])
# How much each group, and last the words' vectors, weighs in each task. Quality is judged by the text alone.
EMPHASIS = {
    "topic": (1, 0.5, 0.3, 0, 0.35, 0.45),
    "format": (0.7, 1, 0.5, 1.2, 0.55, 0.5),
    "clues": (1, 1, 0.3, 0.8, 0, 0.6),
}
COSTS = {"topic": 1.0, "format": 0.3}
WITHOUT_ADDRESS = 5  # one document in so many is shown without its URL
INNER_FOLDS, NETWORKS, HIDDEN_UNITS = 5, 3, 16
# Second opinions, which are averaged with the rubric's: the verdicts of japanese-judged's author, and these formats.
JUDGED_SCORES, REAL_WRITING_SCORE = {True: 0.75, False: 0.15}, 0.8
INFORMATIVE = (
    "Academic Writing",
    "Knowledge Article",
    "Tutorial",
    "Docs.",
    "Nonfiction Writing",
    "News Article",
    "Q&A",
)
REAL_WRITING = (*INFORMATIVE, "Personal Blog", "Creative Writing")


class Labelled(NamedTuple):
    source: Source
    grade: int
    is_adult: bool

    @property
    def target(self) -> float:
        score, fields = SCORES[self.grade], self.source.fields
        if "good" in fields:
            return (score + JUDGED_SCORES[fields["good"]]) / 2
        is_underrated = self.grade and fields.get("format") in REAL_WRITING and score < REAL_WRITING_SCORE
        return (score + REAL_WRITING_SCORE) / 2 if is_underrated else score

    @property
    def weight_for_adult(self) -> float:
        """Text that is about sex without being adult is rare, and is what the model must not get wrong."""
        is_about_sex = self.source.collection == "written" or self.source.fields.get("topic") == "Adult"
        return 3.0 if is_about_sex and not self.seems_adult else 1.0

    @property
    def seems_adult(self) -> bool:
        """An excerpt may miss what WebOrganizer saw in the whole text. Its topic Adult takes in sex education, too."""
        fields = self.source.fields
        is_suspect = fields.get("topic") == "Adult" and fields["format"] not in INFORMATIVE
        return self.is_adult or (is_suspect and self.grade < 3)


def read_labelled(data: Path, manuals: Path) -> list[Labelled]:
    with LABELS.open() as file:
        labels = {row["document"]: row for row in csv.DictReader(file, delimiter="\t")}
    sources = {source.key: source for source in read_sources(data, manuals) if source.key in labels}
    real = [Labelled(each, int(labels[key]["quality"]), labels[key]["adult"] == "1") for key, each in sources.items()]
    return [*real, *(Labelled(each, WRITTEN_GRADE, False) for each in read_written(LABELS.with_name(SEX_EDUCATION)))]


def word_vectors(documents: list[Labelled]) -> dict[int, np.ndarray]:
    """By the key of each word that two documents have, or that the encoder knows whole. No label is used."""
    counts = Counter(
        word for each in documents for word in set(re.findall(r"\b[a-z]+\b", each.source.text[:5000].lower()))
    )
    words = sorted({*encoder_words(), *(word for word, count in counts.items() if count > 1)})
    return dict(zip((int(key_of(np.uint64(hash_word(word)))) for word in words), vectors_of(words), strict=True))


class Linear(NamedTuple):
    coefficients: np.ndarray  # a row for each sum
    intercepts: np.ndarray


class Terms:
    """The vocabulary, and each document's terms as the model weighs them."""

    def __init__(self, features: list[Features], vectors: dict[int, np.ndarray]) -> None:
        keys = np.concatenate([key_of.py_func(each.terms) for each in features])
        sizes = np.array([np.diff(each.group_ends, prepend=0) for each in features])
        groups = np.repeat(np.tile(np.arange(GROUPS), len(features)), sizes.ravel())
        known = np.fromiter(vectors, np.uint32)
        self.keys, first, columns = np.unique(np.concatenate([known, keys]), return_index=True, return_inverse=True)
        self.groups = np.concatenate([np.full(len(known), WORDS), groups])[first]
        rows = np.repeat(np.arange(len(features)), sizes.sum(axis=1))
        counts = sparse.csr_matrix(
            (np.ones(len(keys), np.float32), (rows, columns[len(known) :])), (len(features), len(first))
        )
        documents = counts.getnnz(axis=0)
        kept = (documents >= FEWEST_DOCUMENTS[self.groups]) | (first < len(known))
        self.keys, self.groups, counts = self.keys[kept], self.groups[kept], counts[:, kept]
        self.rarity = (np.log(len(features) / np.maximum(documents[kept], 2)) ** RARITY_POWERS[self.groups]).astype(
            np.float32
        )
        of_group = sparse.csr_matrix(np.eye(GROUPS, dtype=np.float32)[self.groups])
        self.known_shares = (counts @ of_group).toarray()[:, : PAIRS + 1] / np.maximum(sizes[:, : PAIRS + 1], 1)
        counts.data = (1 + np.log(np.minimum(counts.data, 256))) * self.rarity[counts.indices]
        lengths = np.sqrt((counts.power(2) @ of_group).toarray() + 1e-6)
        counts.data /= lengths[np.repeat(np.arange(len(features)), np.diff(counts.indptr)), self.groups[counts.indices]]
        self.values = counts
        blank = np.zeros_like(next(iter(vectors.values())))
        self.vectors = np.array([vectors.get(key, blank) for key in self.keys.tolist()])
        meanings = counts @ self.vectors
        spread = np.linalg.norm(meanings - meanings.mean(axis=0), axis=1).mean()
        self.vectors, self.usual = self.vectors / spread, meanings.mean(axis=0) / spread

    def inputs(self, task: str) -> sparse.csr_matrix:
        emphasis = np.array(EMPHASIS[task], np.float32)
        meanings = (self.values @ self.vectors - self.usual) * emphasis[-1]
        return sparse.hstack([self.values @ sparse.diags(emphasis[self.groups]), sparse.csr_matrix(meanings)], "csr")

    def folded(self, task: str, model: Linear) -> Linear:
        """On terms alone. A document's vector is a sum over its words, so it folds into their weights."""
        emphasis = np.array(EMPHASIS[task])
        direct, of_meaning = np.split(model.coefficients, [len(self.keys)], axis=1)
        of_meaning = of_meaning * emphasis[-1]
        return Linear(
            direct * emphasis[self.groups] + of_meaning @ self.vectors.T, model.intercepts - of_meaning @ self.usual
        )


def _machine(cost: float) -> LinearSVC:
    return LinearSVC(C=cost, tol=0.05, max_iter=60, dual=True, random_state=0)


def fit_classes(inputs: sparse.csr_matrix, task: str, documents: list[Labelled]) -> LinearSVC:
    places = [at for at, each in enumerate(documents) if task in each.source.fields]
    fields = [documents[at].source.fields for at in places]
    sureness = [each[f"{task}_confidence"] ** 2 for each in fields]
    return _machine(COSTS[task]).fit(inputs[places], [each[task] for each in fields], sureness)


def fit_clues(inputs: sparse.csr_matrix, documents: list[Labelled]) -> Linear:
    """Two regressions, and seven classifiers. The last four learn from WebOrganizer's documents alone."""
    grades, adult = np.array([(each.grade, each.seems_adult) for each in documents]).T
    formats = np.array([each.source.fields.get("format", "") for each in documents])
    known, weights = formats != "", [each.weight_for_adult for each in documents]
    models = [
        Ridge(alpha=2, solver="sparse_cg", max_iter=30).fit(inputs, [4 * each.target for each in documents]),
        Ridge(alpha=2, solver="sparse_cg", max_iter=30).fit(inputs, 4 * adult, weights),
        _machine(0.5).fit(inputs, adult, weights),
        _machine(0.2).fit(inputs, grades == 0),
        _machine(0.1).fit(inputs, grades <= 1),
        _machine(0.1).fit(inputs[known], np.isin(formats[known], REAL_WRITING)),
        _machine(0.2).fit(inputs[known], formats[known] == "Creative Writing"),
        _machine(0.3).fit(inputs[known], formats[known] == "Spam / Ads"),
        _machine(0.3).fit(
            inputs[known], [each.source.fields["topic"] == "Health" for each in compress(documents, known)]
        ),
    ]
    return Linear(np.vstack([each.coef_ for each in models]), np.hstack([each.intercept_ for each in models]))


def fit_network(columns: np.ndarray, documents: list[Labelled]) -> tuple[np.ndarray, np.ndarray]:
    """A few small networks for each score, side by side in one layer, so that their outputs are averaged.

    `columns` begin with the clues: the topic is to say nothing about quality, and the format's sums have seen the URL.
    """
    mean, spread = columns.mean(axis=0), columns.std(axis=0)
    scaled, hidden, output, biases = (columns - mean) / spread, [], [], np.zeros(2)
    for seed in range(NETWORKS):
        options = {"hidden_layer_sizes": (HIDDEN_UNITS,), "learning_rate_init": 0.005, "random_state": seed}
        quality = MLPRegressor(alpha=0.02, **options).fit(scaled, [TARGET_GAIN * each.target for each in documents])
        adult = MLPClassifier(alpha=0.05, **options).fit(
            scaled, [each.seems_adult for each in documents], [each.weight_for_adult for each in documents]
        )
        for network, share in ((quality, np.array([1 / TARGET_GAIN, 0])), (adult, np.array([0, 1]))):
            hidden.append(np.vstack([network.coefs_[0], network.intercepts_[0]]))
            output.append(network.coefs_[1] * share / NETWORKS)
            biases += network.intercepts_[1] * share / NETWORKS
    layer = np.hstack(hidden)
    weights, unused = layer[:-1] / spread[:, None], np.zeros((2 * CLASSES, layer.shape[1]))
    first = np.vstack([unused, weights, layer[-1] - mean @ weights], dtype="f4")
    return first, np.vstack([*output, biases], dtype="f4")


def fit(documents: list[Labelled], vectors: dict[int, np.ndarray]) -> ContentModel:
    urls = [each.source.fields.get("url") if at % WITHOUT_ADDRESS else None for at, each in enumerate(documents)]
    features = [features_of(each.source.text, url) for each, url in zip(documents, urls, strict=True)]
    terms = Terms(features, vectors)
    classes = {task: fit_classes(terms.inputs(task), task, documents) for task in ("topic", "format")}
    # The network learns from clues that come from other sites' documents, as a new document's will.
    inputs, clues = terms.inputs("clues"), np.zeros((len(documents), CLUES))
    folds = np.array([fold_of(each.source.site, INNER_FOLDS, "content") for each in documents])
    for fold in range(INNER_FOLDS):
        others = fit_clues(inputs[folds != fold], list(compress(documents, folds != fold)))
        clues[folds == fold] = inputs[folds == fold] @ others.coefficients.T + others.intercepts
    linear = {task: Linear(each.coef_, each.intercept_) for task, each in classes.items()}
    folded = [terms.folded(task, each) for task, each in (linear | {"clues": fit_clues(inputs, documents)}).items()]
    rows = np.vstack([each.coefficients for each in folded]).T
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127
    columns = np.hstack([clues, terms.known_shares, [each.style for each in features]])
    return ContentModel(
        Weights(
            terms.keys,
            terms.rarity,
            np.ascontiguousarray(np.rint(rows / scales[:, None]), np.int8),
            scales.astype(np.float32),
            np.hstack([each.intercepts for each in folded], dtype="f4"),
            *fit_network(columns, documents),
            *(each.classes_ for each in classes.values()),
        )
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("manuals", type=Path, help="the folder that scripts/get-manuals has filled")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    documents = read_labelled(arguments.data, arguments.manuals)
    fit(documents, word_vectors(documents)).save(arguments.output)


if __name__ == "__main__":
    main()
