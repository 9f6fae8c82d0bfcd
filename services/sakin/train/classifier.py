"""Trains a fastText classifier from good and bad documents, from labels, or from scores."""

import math
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import fasttext
import numpy as np
from xxhash import xxh3_64_intdigest

from sakin.core.document import Document
from sakin.core.errors import InputError, SakinError, suggest
from sakin.core.override import as_label
from sakin.scorers.fasttext import FastTextScorer
from sakin.scorers.settings import FastTextSettings
from sakin.stores.fasttext_models import LABEL_PREFIX
from sakin.stores.objects import replacing
from sakin.text.spacing import spaced_words

GOOD, BAD = "good", "bad"
MOST_CHARACTERS = 10_000

_HELD_OUT_ONE_IN = 5
_FEWEST_EXAMPLES = 5  # of each class
_MOST_GRADES, _MOST_CLASSES = 8, 1000
_UPDATES = 200_000
_THRESHOLDS = np.arange(1, 10) / 10


class Example(NamedTuple):
    line: str
    label: str
    value: float | None = None  # where the label is a score's


class Quality(NamedTuple):
    name: str  # a threshold or a class
    precision: float | None
    recall: float | None
    chosen: float  # the share of the held-out documents


@dataclass
class Training:
    settings: FastTextSettings  # of the scorer that uses the model
    trained_on: int
    held_out: int
    aim: str  # what precision and recall are about
    qualities: list[Quality]


def example(document: Document, label: str, value: float | None = None) -> Example:
    return Example(spaced_words(document.text[:MOST_CHARACTERS]), label, value)


def labelled(documents: Iterable[Document], field: str, *, as_scores: bool) -> list[Example]:
    """Those without the field are passed over."""
    examples, fields = [], set[str]()
    for document in documents:
        if (found := document.field(field)) is None:
            fields |= {*document.metadata, *document.signals}
            continue
        if isinstance(found, list | dict):
            raise InputError(f'{document.source}: "{field}" of {document.id} has several values; it needs one')
        try:
            if as_scores and not math.isfinite(float(found)):
                continue
            examples.append(example(document, re.sub(r"\s", "_", as_label(found)), float(found) if as_scores else None))
        except (TypeError, ValueError):
            raise InputError(f'{document.source}: "{field}" of {document.id} is not a number; use --label') from None
    if not examples:
        raise InputError(f'no document has a field or signal "{field}"; {suggest(field, fields)}')
    return _graded(examples) if as_scores else examples


def _graded(examples: list[Example]) -> list[Example]:
    """Scores as a few classes, each named by its mean, so that the expected label is a score again."""
    values = np.array([each.value for each in examples], np.float64)
    distinct = np.unique(values)
    edges = (
        distinct[1:]
        if len(distinct) <= _MOST_GRADES
        else np.quantile(values, np.arange(1, _MOST_GRADES) / _MOST_GRADES)
    )
    grades = np.searchsorted(edges, values, "right")
    names = {grade: f"{values[grades == grade].mean():.4g}" for grade in np.unique(grades)}
    return [each._replace(label=names[grade]) for each, grade in zip(examples, grades, strict=True)]


def train(examples: Sequence[Example], output: Path, *, at: float | None, char_ngrams: bool, seed: int) -> Training:
    """A fifth is held out, chosen by the text, so that no copy of it is trained on."""
    is_held = [xxh3_64_intdigest(each.line.encode(errors="replace"), seed) % _HELD_OUT_ONE_IN == 0 for each in examples]
    training = [each for each, held in zip(examples, is_held, strict=True) if not held]
    held_out = [each for each, held in zip(examples, is_held, strict=True) if held]
    classes = Counter(each.label for each in training)
    if sum(count >= _FEWEST_EXAMPLES for count in classes.values()) < 2 or not held_out:
        raise InputError(
            f"training needs two classes with ten documents or more; it has {dict(classes.most_common(5))}"
        )
    if len(classes) > _MOST_CLASSES:
        raise InputError(f"there are {len(classes)} different labels; for numbers, use --score")
    if at is not None and len({(each.value or 0) >= at for each in examples}) < 2:
        raise InputError(f"--at {at:g} does not part the scores: all lie on one side of it")
    random.Random(seed).shuffle(training)
    _fit(training, output, char_ngrams=char_ngrams, seed=seed)
    by_score, by_class = held_out[0].value is not None, held_out[0].value is None and {*classes} != {GOOD, BAD}
    settings = FastTextSettings(
        kind="fasttext",
        model=str(output.resolve()),
        split_words=True,
        max_characters=MOST_CHARACTERS,
        category="category" if by_class else None,
    )
    # The examples have been cut and split already.
    scorer = FastTextScorer(
        "score", "the model", settings.model_copy(update={"split_words": False, "max_characters": None})
    )
    scores = [scorer.score_text(each.line) for each in held_out]
    if by_class:
        found, truth = (
            np.array([score.fields["category"] for score in scores]),
            np.array([each.label for each in held_out]),
        )
        qualities = [_quality(label, found == label, truth == label) for label in sorted(classes)]
        return Training(settings, len(training), len(held_out), "each class", qualities)
    values, thresholds, aim = np.array([score.signals["score"] for score in scores]), _THRESHOLDS, "good documents"
    wanted = np.array([each.label == GOOD for each in held_out])
    if by_score:
        given = np.array([each.value for each in examples], np.float64)
        low, high = min(map(float, classes)), max(map(float, classes))
        at = at if at is not None else float(np.median(given[given > given.min()]))
        wanted, thresholds, aim = given[is_held] >= at, low + (high - low) * _THRESHOLDS, f"scores of {at:g} or more"
    qualities = [_quality(f"{threshold:.3g}", values >= threshold, wanted) for threshold in thresholds]
    # Of equally good thresholds, the middle one.
    best = max(sorted(qualities, key=lambda each: abs(qualities.index(each) - len(qualities) // 2)), key=_f1)
    return Training(settings.model_copy(update={"min": float(best.name)}), len(training), len(held_out), aim, qualities)


def _fit(examples: Sequence[Example], output: Path, *, char_ngrams: bool, seed: int) -> None:
    """One thread, so that the same examples give the same file."""
    words = sum(each.line.count(" ") + 1 for each in examples)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{LABEL_PREFIX}{each.label} {each.line}\n" for each in examples)
        file.flush()
        model = fasttext.train_supervised(
            file.name,
            dim=16,
            lr=0.5,
            epoch=min(max(_UPDATES // len(examples), 5), 100),
            wordNgrams=2,
            minCount=2,
            bucket=min(max(words, 10_000), 1_000_000),
            **({"minn": 2, "maxn": 5} if char_ngrams else {}),
            thread=1,
            seed=seed,
            verbose=0,
        )
    try:
        with replacing(output) as temporary:
            model.save_model(str(temporary))
    except (OSError, ValueError) as error:
        raise SakinError(f"cannot write {output}: {error}") from None


def _quality(name: str, chosen: np.ndarray, wanted: np.ndarray) -> Quality:
    right = int((chosen & wanted).sum())
    precision, recall = (right / int(each.sum()) if each.any() else None for each in (chosen, wanted))
    return Quality(name, precision, recall, float(chosen.mean()))


def _f1(quality: Quality) -> float:
    precision, recall = quality.precision or 0, quality.recall or 0
    return 2 * precision * recall / (precision + recall or 1)
