"""The bundled content model as a part of the score stage."""

from typing import Annotated
from zipfile import BadZipFile

from sakin.core.document import ADULT_SCORE, FORMAT, QUALITY_SCORE, TOPIC, Document
from sakin.core.errors import RecipeError
from sakin.core.rule import Rule, bounded, first_broken
from sakin.core.stage import NAMES_FILES, Settings, Share
from sakin.core.verdict import Keep, Verdict
from sakin.scorers.content.features import features_of
from sakin.scorers.content.model import BUNDLED, ContentModel
from sakin.stores.assets import checksum, fetch_asset

_SCORED_LANGUAGES = (None, "en", "ja")
_MOST_UNSPACED = 0.3  # of the letters of a text that may be English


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
        if document.language not in _SCORED_LANGUAGES:
            return Keep()
        found = self._model.judge(features_of(document.text, document.url))
        signals = {QUALITY_SCORE: found.quality, ADULT_SCORE: found.adult}
        verdict = first_broken(self.rules, signals) or Keep(signals=signals)
        if document.language == "en" or (not document.language and found.unspaced_share < _MOST_UNSPACED):
            verdict.labels = {TOPIC: found.topic, FORMAT: found.format}
        return verdict
