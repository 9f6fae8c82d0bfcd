"""The scorer contract, and what classifiers share."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import Generic, NamedTuple, TypeVar

from sakin.core.document import Document
from sakin.core.errors import RecipeError, suggest
from sakin.core.rule import Rule
from sakin.core.stage import MaskerFor
from sakin.scorers.settings import ClassifierSettings, ScorerSettings

S = TypeVar("S", bound=ScorerSettings)
C = TypeVar("C", bound=ClassifierSettings)

_NOTHING: Mapping[str, str] = MappingProxyType({})
# The label that a classifier of two classes is usually about.
_POSITIVE = ("hq", "good", "positive", "toxic", "1", "label_1", "true", "yes")


class Score(NamedTuple):
    signals: Mapping[str, float]  # empty if the model had no answer
    fields: Mapping[str, str] = _NOTHING


class Scorer(ABC, Generic[S]):
    libraries: Sequence[str] = ()

    def __init__(self, name: str, place: str, settings: S) -> None:
        """`place` is where the recipe has its settings."""
        self.name, self.place, self.settings = name, place, settings
        self.assets: dict[str, str] = {}
        self.signals = [name]
        self.section = place.partition(".")[2]  # within its stage
        self.rules = [
            Rule(f"low_{name}", name, at_least=settings.min, setting=f"{self.section}.min"),
            Rule(f"high_{name}", name, at_most=settings.max, setting=f"{self.section}.max"),
        ]

    @abstractmethod
    def score(self, documents: Sequence[Document], masker_for: MaskerFor) -> list[Score]: ...


class Labels:
    """Makes one number of a classifier's probabilities."""

    def __init__(self, scorer: Scorer[C], labels: Sequence[str]) -> None:
        settings = scorer.settings
        self._name, self._category = scorer.name, settings.category
        if unknown := [label for label in settings.label if label not in labels]:
            raise RecipeError(f'{scorer.place}.label: the model has no "{unknown[0]}"; {suggest(unknown[0], labels)}')
        self._weights = dict.fromkeys(settings.label, 1.0) or ({} if self._category else _usual_weights(labels))
        if not (self._weights or self._category):
            raise RecipeError(f"{scorer.place}: give `label` ({suggest('', labels)}), or `category` for the likeliest")

    def score(self, probabilities: Mapping[str, float]) -> Score:
        likeliest = max(probabilities, key=probabilities.__getitem__)
        weights = self._weights or {likeliest: 1.0}
        value = sum(weight * min(probabilities.get(label, 0.0), 1.0) for label, weight in weights.items())
        return Score({self._name: round(value, 6)}, {self._category: likeliest} if self._category else _NOTHING)


def _usual_weights(labels: Sequence[str]) -> dict[str, float]:
    """Labels that are numbers give their expected value."""
    with suppress(ValueError):
        return {label: float(label) for label in labels}
    positive = [label for label in labels if label.lower() in _POSITIVE]
    return {positive[0]: 1.0} if len(positive) == 1 and (len(labels) == 2 or "toxic" in positive) else {}
