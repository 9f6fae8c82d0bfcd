"""The bundled content model as a part of the score stage."""

from functools import cached_property
from typing import Annotated
from zipfile import BadZipFile

from sakin.core.document import ADULT_SCORE, FORMAT, QUALITY_SCORE, TOPIC, Document
from sakin.core.errors import RecipeError
from sakin.core.languages import canonical_language
from sakin.core.rule import Rule, bounded, first_broken
from sakin.core.stage import NAMES_FILES, Settings, Share
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.scorers.content.features import features_of
from sakin.scorers.content.model import BUNDLED, ContentModel
from sakin.scorers.language import model as language_model
from sakin.stores.assets import checksum, fetch_asset

_SCORED_LANGUAGES = (None, "en", "ja")
_MOST_UNSPACED = 0.3  # of the letters of a text that may be English
_SAMPLE_SIZE, _SURE = 1000, 0.65


class ContentSettings(Settings):
    enabled: bool = True
    min_quality_score: Share | None = None
    max_adult_score: Share | None = None
    model: Annotated[str | None, NAMES_FILES] = None  # the bundled one


class ContentScorer:
    signals, labels = (QUALITY_SCORE, ADULT_SCORE), (TOPIC, FORMAT)

    def __init__(self, settings: ContentSettings) -> None:
        path = fetch_asset(settings.model, "score.content.model") if settings.model else BUNDLED
        try:
            self._model = ContentModel.load(path)
        except (OSError, ValueError, TypeError, BadZipFile):
            raise RecipeError(f"score.content.model: {path} is not a content model of sakin's") from None
        self.checksum = checksum(path)
        self.rules = bounded(
            [
                Rule("adult", ADULT_SCORE, at_most=settings.max_adult_score, setting="content.max_adult_score"),
                Rule("low_quality", QUALITY_SCORE, settings.min_quality_score, setting="content.min_quality_score"),
            ]
        )
        self.judge(Document("Loads the kernels."))

    def judge(self, document: Document) -> Verdict:
        """A document that is known to be in another language is kept without scores. Only English gets labels."""
        language = document.language or self._declared_language(document)
        if language not in _SCORED_LANGUAGES:
            return Keep()
        if not any(map(str.isalpha, text := document.text)):
            return self._verdict(dict.fromkeys(self.signals, 0.0))
        found = self._model.judge(features_of(text, document.url))
        signals = {QUALITY_SCORE: found.quality, ADULT_SCORE: found.adult}
        verdict = self._verdict(signals)
        if isinstance(verdict, Drop) and not language and self._seems_foreign(text):
            return Keep(signals=signals)  # in a language that the model has not learnt, its scores are guesses
        if language == "en" or (not language and found.unspaced_share < _MOST_UNSPACED):
            verdict.labels = {TOPIC: found.topic, FORMAT: found.format}
        return verdict

    def _verdict(self, signals: dict[str, float]) -> Verdict:
        return first_broken(self.rules, signals) or Keep(signals=signals)

    @cached_property
    def _languages(self) -> language_model.LanguageModel:
        """Needed only where no language stage has run."""
        return language_model.LanguageModel(language_model.BUNDLED)

    def _declared_language(self, document: Document) -> str | None:
        declared = document.metadata.get("language")
        code = canonical_language(declared) if isinstance(declared, str) else None
        return code if code and code in self._languages.languages else None

    def _seems_foreign(self, text: str) -> bool:
        language, score = self._languages.identify(language_model.spread_sample(text, _SAMPLE_SIZE))[0]
        return language not in _SCORED_LANGUAGES and score > _SURE
