"""Multiple-choice questions for `sakin ablate`: from a file, or made from held-out text."""

import random
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field, ValidationError

from sakin.core.errors import InputError
from sakin.stores.text_files import read_text

_CHOICES, _GIVEN, _ASKED = 4, 8, 5
_WORD = re.compile(r"\s*(?:[\u3000-\u9fff]|[^\s\u3000-\u9fff]+)")


class Question(NamedTuple):
    question: str
    choices: list[str]  # each follows the question directly
    answer: int


class _Written(BaseModel):
    question: str = Field(min_length=1)
    choices: list[str] = Field(min_length=2)
    answer: int = Field(ge=0)


def read_questions(path: Path) -> list[Question]:
    questions = []
    for number, line in enumerate(read_text(path, "--questions").split("\n"), 1):
        try:
            written = _Written.model_validate_json(line) if line.strip() else None
        except ValidationError as error:
            cause = error.errors()[0]
            raise InputError(f"{path}:{number}: {' '.join(map(str, [*cause['loc'], cause['msg']]))}") from None
        if written:
            if written.answer >= len(written.choices):
                raise InputError(f"{path}:{number}: the answer counts the choices from 0, and is past the last")
            questions.append(Question(written.question, [f" {each}" for each in written.choices], written.answer))
    if not questions:
        raise InputError(f"{path} has no questions")
    return questions


def word_order_questions(texts: Sequence[str], count: int) -> list[Question]:
    """Which order of the next words is the real one. A small model can tell, where on benchmarks it guesses."""
    rng, size = random.Random(0), _GIVEN + _ASKED
    lines = (_WORD.findall(line) for text in texts for line in text.splitlines())
    runs = [words[at : at + size] for words in lines for at in range(0, len(words) - size + 1, size)]
    runs = [run for run in runs if len(set(run[_GIVEN:])) == _ASKED]
    questions = []
    for run in rng.sample(runs, min(count, len(runs))):
        orders = {(real := "".join(run[_GIVEN:]))}
        while len(orders) < _CHOICES:
            orders.add("".join(rng.sample(run[_GIVEN:], _ASKED)))
        choices = rng.sample(sorted(orders), _CHOICES)
        questions.append(Question("".join(run[:_GIVEN]), choices, choices.index(real)))
    return questions
