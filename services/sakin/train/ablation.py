"""Trains one small model on as many tokens from each of several results, and compares what it has learnt."""

import logging
import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.core.errors import InputError
from sakin.scorers.tokenizer import Tokenizer, find_tokenizer
from sakin.train.intervals import Estimate, estimate
from sakin.train.questions import Question, word_order_questions
from sakin.train.small_model import Shape, SmallModel, Tokens, trained

log = logging.getLogger("sakin")

# With the tokens that each is trained on by default.
SIZES = {
    "tiny": (Shape(2, 64, 64, 16, 6e-3), 1_000_000),
    "small": (Shape(6, 384, 512, 32, 1e-3), 200_000_000),
    "medium": (Shape(12, 768, 1024, 16, 6e-4), 1_000_000_000),
}
_BYTES = 256
_TELLING_LINE = 50  # characters, from which a line that is also held out is no coincidence
_WINDOWS, _QUESTIONS = 1000, 500


class Learnt(NamedTuple):
    name: str
    left_out: int  # documents that share a line with the tests
    loss: Estimate  # in bits a token
    accuracy: Estimate
    loss_change: Estimate  # from the first result
    accuracy_change: Estimate


class Ablation(NamedTuple):
    tokens: int
    questions: int
    chance: float
    results: list[Learnt]


class _Coder:
    def __init__(self, tokenizer: str | None) -> None:
        self._tokenizer = Tokenizer(find_tokenizer(tokenizer)) if tokenizer else None
        self.size = self._tokenizer.size if self._tokenizer else _BYTES

    def encode(self, text: str) -> Tokens:
        tokens = self._tokenizer.encode([text])[0] if self._tokenizer else np.frombuffer(text.encode(), np.uint8)
        return tokens.astype(np.int64)

    def stream(self, texts: Sequence[str], seed: int, most: int) -> Tokens:
        """Of the texts in a seeded order."""
        pieces, count = [np.empty(0, np.int64)], 0
        for text in random.Random(seed).sample(texts, len(texts)):
            pieces.append(self.encode(f"{text}\n\n"))
            if (count := count + len(pieces[-1])) >= most:
                break
        return np.concatenate(pieces)[:most]


def _lines(text: str) -> Iterable[str]:
    lines = (" ".join(line.split()) for line in text.splitlines())
    return [" ".join(text.split()), *(line for line in lines if len(line) >= _TELLING_LINE)]


def _right_answers(model: SmallModel, coder: _Coder, questions: Sequence[Question]) -> list[bool]:
    """The choice with the least loss for each of its bytes is the model's."""
    pairs = [(coder.encode(each.question), coder.encode(choice)) for each in questions for choice in each.choices]
    losses = iter(model.losses([np.concatenate(pair) for pair in pairs], [len(choice) for _, choice in pairs]))
    return [
        int(np.argmin([next(losses) / len(choice.encode()) for choice in each.choices])) == each.answer
        for each in questions
    ]


def ablate(
    corpora: Sequence[tuple[str, list[str]]],
    held_out: Sequence[str],
    questions: Sequence[Question] | None,
    *,
    size: str,
    tokens: int | None,
    seeds: int,
    tokenizer: str | None,
    threads: int,
) -> Ablation:
    (shape, usual), coder = SIZES[size], _Coder(tokenizer)
    questions, length = questions or word_order_questions(held_out, _QUESTIONS), shape.context + 1
    test = coder.stream(held_out, 0, 100 * _WINDOWS * length)
    starts = range(0, len(test) - length + 1, length)
    windows = [test[at : at + length] for at in random.Random(0).sample(starts, min(_WINDOWS, len(starts)))]
    if min(len(windows), len(questions)) < 2:
        raise InputError("--held-out has too little text to measure on")
    tested = {line for text in (*held_out, *(each.question for each in questions)) for line in _lines(text)}
    usable = [[text for text in texts if tested.isdisjoint(_lines(text))] for _, texts in corpora]
    wanted = tokens or usual
    budget, name = min(
        (len(coder.stream(texts, 0, wanted)), name) for texts, (name, _) in zip(usable, corpora, strict=True)
    )
    if budget < shape.batch * length:
        raise InputError(f"{name} gives {budget:,} tokens that are not held out, too few to train on")
    if budget < wanted:
        log.warning("%s has only %s tokens, so each model is trained on that many.", name, f"{budget:,}")

    def scores(name: str, texts: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        losses, answers = [], []
        for seed in range(seeds):
            model = trained(shape, coder.size, coder.stream(texts, seed, budget), seed, threads)
            losses.append(model.losses(windows, [shape.context] * len(windows)) / shape.context)
            answers.append(_right_answers(model, coder, questions))
            log.info("%s, seed %d: %.3f bits a token", name, seed, losses[-1].mean())
        return np.array(losses), np.array(answers, np.float64)

    found = [scores(name, texts) for (name, _), texts in zip(corpora, usable, strict=True)]
    results = [
        Learnt(name, len(given) - len(used), *map(estimate, (loss, right, loss - found[0][0], right - found[0][1])))
        for (name, given), used, (loss, right) in zip(corpora, usable, found, strict=True)
    ]
    return Ablation(budget, len(questions), float(np.mean([1 / len(each.choices) for each in questions])), results)
