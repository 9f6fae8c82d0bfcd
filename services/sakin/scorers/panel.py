"""A stage's scorers: loads them, has each score the documents that it is for, and applies its limits."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from sakin.core.document import Document
from sakin.core.rule import bounded, first_broken
from sakin.core.stage import MaskerFor
from sakin.core.verdict import ERROR, Drop, Keep
from sakin.scorers.scorer import Scorer
from sakin.scorers.settings import Scorers

# Named by path, so that only those in use are imported.
_CLASSES = {
    "fasttext": "fasttext.FastTextScorer",
    "transformer": "transformer.TransformerScorer",
    "perplexity": "perplexity.PerplexityScorer",
    "judge": "judge.Judge",
}


def has_judge(settings: Scorers) -> bool:
    return any(each.enabled and each.kind == "judge" for each in settings.values())


class Panel:
    def __init__(self, settings: Scorers, place: str) -> None:
        self.scorers: list[Scorer[Any]] = []
        for name, each in settings.items():
            if each.enabled:
                module, _, attribute = _CLASSES[each.kind].partition(".")
                scorer_class = getattr(import_module(f"sakin.scorers.{module}"), attribute)
                self.scorers.append(scorer_class(name, f"{place}.{name}", each))
        self.signals = [signal for scorer in self.scorers for signal in scorer.signals]
        self.rules = bounded(rule for scorer in self.scorers for rule in scorer.rules)
        self.libraries = [library for scorer in self.scorers for library in scorer.libraries]
        self.assets = {f"{each.name}.{key}": digest for each in self.scorers for key, digest in each.assets.items()}


def verdicts_of(scorer: Scorer[Any], documents: Sequence[Document], masker_for: MaskerFor) -> list[Keep | Drop]:
    """A document in another language is kept without a score. One whose language is not known is scored."""
    languages, verdicts = scorer.settings.languages, [_UNSCORED] * len(documents)
    places = [
        at for at, each in enumerate(documents) if not (languages and each.language) or each.language in languages
    ]
    for at, (signals, fields) in zip(places, scorer.score([documents[at] for at in places], masker_for), strict=True):
        if signals:
            verdicts[at] = first_broken(scorer.rules, signals) or Keep(signals=signals, metadata=fields)
        elif scorer.settings.has_limits:
            verdicts[at] = Drop(ERROR, detail=f"{scorer.place} gave no score")
    return verdicts


_UNSCORED: Keep | Drop = Keep()
