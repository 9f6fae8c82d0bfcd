"""The language stage: labels each document, and keeps the wanted languages."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from sakin.core.document import Document
from sakin.core.errors import RecipeError, suggest
from sakin.core.languages import canonical_language
from sakin.core.pipeline import LANGUAGE
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Share, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.language.model import BUNDLED, LanguageModel
from sakin.stores.assets import checksum, fetch_asset

_SHORTEST_PREVIEW, _SURE, _SURELY_NOT = 200, 0.8, 0.02


def _language(code: Any) -> Any:
    # YAML reads Norwegian's `no` as false.
    code = "no" if code is False else code
    return canonical_language(code) if isinstance(code, str) else code


class LanguageSettings(StageSettings):
    model: Annotated[str | None, NAMES_FILES] = None  # the bundled one
    keep: Annotated[list[Annotated[str, BeforeValidator(_language)]], ONE_OR_MANY] = Field(default=[])  # all
    min_score: Share | None = 0.65
    sample_size: Annotated[int, Field(ge=50)] = 1000
    drop_early: bool = True


class LanguageStage(Stage[LanguageSettings]):
    Settings = LanguageSettings
    libraries = ("fasttext-community",)

    def __init__(self, settings: LanguageSettings) -> None:
        super().__init__(settings)
        path = fetch_asset(settings.model, "language.model") if settings.model else BUNDLED
        self._model = LanguageModel(path, settings.sample_size)
        self.assets = {"model": checksum(path)}
        for code in settings.keep:
            if code not in self._model.languages:
                hint = suggest(code, self._model.languages)
                raise RecipeError(f'language.keep: the model does not know the language "{code}"; {hint}')

    def screen(self, declared: str, preview: Callable[[], str]) -> Drop | None:
        """A page that declares a wanted language is not looked at, so that most pages are identified only once."""
        wanted = self.settings.keep
        if not (wanted and self.settings.drop_early) or canonical_language(declared[:3].rstrip("-_")) in wanted:
            return None
        text = preview()
        guesses = self._model.identify(text) if len(text) >= _SHORTEST_PREVIEW else []
        score = max((score for language, score in guesses if language in wanted), default=0.0)
        if not guesses or guesses[0][1] < _SURE or score > _SURELY_NOT:
            return None
        limit = self.settings.min_score or _SURELY_NOT
        return Drop("other_language", score, limit, "before extraction", language=guesses[0], stage=LANGUAGE)

    def judge(self, document: Document) -> Verdict:
        guesses = self._model.identify(document.text)
        best, wanted, least = guesses[0], self.settings.keep, self.settings.min_score
        found = next((guess for guess in guesses if not wanted or guess[0] in wanted), None)
        if found and (found[1] > least if least is not None else found == best):
            return Keep(language=found)
        sure = least is None or best[1] > least
        reason = "other_language" if sure else "low_score"
        return Drop(reason, found[1] if found else 0.0, best[1] if least is None else least, language=best)
