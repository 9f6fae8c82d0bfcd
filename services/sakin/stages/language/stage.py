"""The language stage: labels each document, checks the label, and keeps the wanted languages."""

from collections.abc import Callable, Collection
from typing import Annotated

from pydantic import Field

from sakin.core.document import Document
from sakin.core.errors import RecipeError, suggest
from sakin.core.languages import Languages, canonical_language, scripts_of, usual_scripts
from sakin.core.pipeline import LANGUAGE
from sakin.core.rule import Rule, bounded, first_broken, rules_from
from sakin.core.stage import NAMES_FILES, ONE_OR_MANY, Count, Share, Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.scorers.language.model import BUNDLED, Guess, LanguageModel, ranked, spread_sample
from sakin.stages.language import trigrams
from sakin.stores.assets import checksum, fetch_asset
from sakin.text.prose import prose_of
from sakin.text.scripts import script_names, script_shares

_SHORTEST_PREVIEW, _SURE, _SURELY_NOT, _BEYOND_DOUBT = 200, 0.8, 0.02, 0.95
_SHORTEST_PROSE = 30
_REASONS = {"min_script_share": "wrong_script", "min_text_length": "too_short", "min_trigram_fit": "odd_trigrams"}


class LanguageSettings(StageSettings):
    model: Annotated[str | None, NAMES_FILES] = None  # the bundled one
    keep: Languages = Field(default=[])  # all
    min_score: Share | None = 0.65
    sample_size: Annotated[int, Field(ge=50)] = 1000
    first_sample_size: Annotated[int, Field(ge=50)] | None = None
    prose_only: bool = False
    drop_early: bool = True
    close_languages: list[Languages] = Field(default=[])
    second_model: Annotated[str | None, NAMES_FILES] = None
    min_script_share: Share | None = None
    scripts: Annotated[list[str], ONE_OR_MANY] = Field(default=[])  # the language's usual ones
    min_text_length: Count | None = None
    min_trigram_fit: Share | None = None


def _prose_if_any(text: str) -> str:
    """A text that is nearly all table or code is identified as it stands."""
    prose = prose_of(text)
    if len(prose.chars) == len(text):
        return text
    return text if len(words := prose.text.strip()) < _SHORTEST_PROSE and prose.other_words else words


class LanguageStage(Stage[LanguageSettings]):
    Settings = LanguageSettings
    libraries = ("fasttext-community",)

    def __init__(self, settings: LanguageSettings) -> None:
        super().__init__(settings)
        paths = {"model": fetch_asset(settings.model, "language.model") if settings.model else BUNDLED}
        self._model, self._second_model = LanguageModel(paths["model"]), None
        if settings.second_model:
            if not settings.close_languages:
                raise RecipeError("language.second_model decides within language.close_languages, which is empty")
            paths["second_model"] = fetch_asset(settings.second_model, "language.second_model")
            self._second_model = LanguageModel(paths["second_model"], "language.second_model")
        self._scripts = frozenset(script for name in settings.scripts for script in scripts_of(name))
        if self._scripts and (unknown := sorted(self._scripts.difference(script_names()))):
            raise RecipeError(f'language.scripts: there is no "{unknown[0]}"; {suggest(unknown[0], script_names())}')
        self._groups = {language: group for group in settings.close_languages for language in group}
        self._rules = rules_from(settings, _REASONS)
        self.signals = [rule.signal for rule in self._rules]
        self.rules = bounded([Rule("low_score", "language_score", settings.min_score, None, "min_score"), *self._rules])
        if settings.min_trigram_fit is not None:
            paths["trigrams"] = trigrams.BUNDLED
            trigrams.fit("Loads the kernels.", trigrams.common_trigrams()["en_Latn"])
        self.assets = {name: checksum(path) for name, path in paths.items()}
        known = self._model.languages | (
            self._second_model.languages & {*self._groups} if self._second_model else {*()}
        )
        for code in settings.keep:
            if code not in known:
                raise RecipeError(
                    f'language.keep: the model does not know the language "{code}"; {suggest(code, known)}'
                )

    def screen(self, document: Document, declared: str, preview: Callable[[], str]) -> Drop | None:
        """A page that declares a wanted language is not looked at, so that most pages are identified only once."""
        wanted, declared = self.settings.keep, canonical_language(declared[:3].rstrip("-_"))
        if not (wanted and self.settings.drop_early) or declared in wanted:
            return None
        text = preview()
        if len(text) < _SHORTEST_PREVIEW:
            return None
        guesses = self._identify(text, [*wanted, declared])
        near = {*wanted, *(other for language in wanted for other in self._groups.get(language, ()))}
        score = max((score for language, score in guesses if language in near), default=0.0)
        if guesses[0][1] < _SURE or score > _SURELY_NOT:
            return None
        limit = self.settings.min_score or _SURELY_NOT
        return Drop("other_language", score, limit, "before extraction", language=guesses[0], stage=LANGUAGE)

    def _identify(self, text: str, expected: Collection[str]) -> list[Guess]:
        """The first sample will do if it leaves no doubt about a language that is expected, as any is if none are."""
        settings = self.settings
        if settings.first_sample_size and len(text) > settings.first_sample_size:
            guesses = self._model.identify(spread_sample(text, settings.first_sample_size))
            language, score = guesses[0]
            if score > max(_BEYOND_DOUBT, settings.min_score or 0) and (language in expected or not expected):
                return guesses
        return self._model.identify(spread_sample(text, settings.sample_size))

    def judge(self, document: Document) -> Verdict:
        text = _prose_if_any(document.text) if self.settings.prose_only else document.text
        guesses = self._among_close_languages(self._identify(text, self.settings.keep), text)
        best, wanted, least = guesses[0], self.settings.keep, self.settings.min_score
        found = next((guess for guess in guesses if not wanted or guess[0] in wanted), None)
        if found and (found[1] > least if least is not None else found == best):
            return self._check(found, text) if self._rules else Keep(language=found)
        sure = least is None or best[1] > least
        reason = "other_language" if sure else "low_score"
        return Drop(reason, found[1] if found else 0.0, best[1] if least is None else least, language=best)

    def _among_close_languages(self, guesses: list[Guess], text: str) -> list[Guess]:
        """They split a score that one of them deserves. The likeliest gets all of it."""
        if not (group := self._groups.get(guesses[0][0])):
            return guesses
        sample = spread_sample(text, self.settings.sample_size)
        opinions = [*(self._second_model.identify(sample) if self._second_model else ()), *guesses]
        winner = next(language for language, _ in opinions if language in group)
        together = min(sum(score for language, score in guesses if language in group), 1.0)
        return ranked({winner: together} | {language: score for language, score in guesses if language not in group})

    def _check(self, found: Guess, text: str) -> Verdict:
        sample = spread_sample(text, self.settings.sample_size)
        measured, shares = {"text_length": float(len(text))}, script_shares(sample)
        script = max(shares, key=shares.__getitem__, default=None)
        if script and (scripts := self._scripts or usual_scripts(found[0])):
            measured["script_share"] = sum(share for script, share in shares.items() if script in scripts)
        if self.settings.min_trigram_fit is not None:
            common = trigrams.common_trigrams().get(f"{found[0]}_{script}")
            measured |= {} if common is None else {"trigram_fit": trigrams.fit(sample, common)}
        signals = {name: measured[name] for name in self.signals if name in measured}
        if drop := first_broken((rule for rule in self._rules if rule.signal in signals), signals):
            drop.language = found
        return drop or Keep(signals=signals, language=found, metadata={"script": script} if script else None)
