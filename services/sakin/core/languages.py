"""One spelling for each language: ISO 639-1 where it has a code, else ISO 639-3."""

from functools import lru_cache
from typing import Annotated, Any

from langcodes import Language, tag_is_valid
from langcodes.data_dicts import LIKELY_SUBTAGS
from langcodes.tag_parser import LanguageTagError
from pydantic import BeforeValidator

from sakin.core.stage import ONE_OR_MANY

# Models name these either way.
_SAME = {"fil": "tl", "no": "nb"}
# langcodes would fold this label of lid.176 into another of its labels.
_AS_GIVEN = {"sh"}

# ISO 15924 names some mixtures of Unicode's scripts.
_MIXTURES = {
    "Jpan": ("Hani", "Hira", "Kana"),
    "Kore": ("Hang", "Hani"),
    "Hans": ("Hani",),
    "Hant": ("Hani",),
    "Aran": ("Arab",),
}
# Scripts that a language is really written in, besides its likeliest one.
_FURTHER_SCRIPTS = {
    "Latn": "sr bs kk az uz tk tt sh shi kab ms crh",
    "Cyrl": "bs az uz tk sh crh",
    "Arab": "pa az ku kk ky uz ms ha shi ace bjn min kr",
    "Deva": "sd ks",
    "Mong": "mn",
    "Tfng": "shi",
}
UNSPACED_SCRIPTS = ("Hani", "Hira", "Kana", "Jpan", "Hans", "Hant", "Thai", "Laoo", "Khmr", "Mymr", "Tibt")


@lru_cache(4096)
def canonical_language(code: str) -> str:
    """`en`, `eng`, `eng_Latn` and `en-GB` all give `en`. What is no language code stays as it is."""
    if code in _AS_GIVEN:
        return code
    try:
        language = Language.get(code).prefer_macrolanguage().language or code
    except LanguageTagError:
        return code
    return _SAME.get(language, language)


def language_setting(code: Any) -> str:
    """A language as a recipe names it. YAML reads Norwegian's `no` as false."""
    language = canonical_language("no" if code is False else str(code))
    if not (tag_is_valid(language) and len(language) <= 3):
        raise ValueError(f'"{code}" is not a language code such as de or deu')
    return language


LanguageCode = Annotated[str, BeforeValidator(language_setting)]
Languages = Annotated[list[LanguageCode], ONE_OR_MANY]


def scripts_of(name: str) -> tuple[str, ...]:
    return _MIXTURES.get(name, (name,))


@lru_cache(4096)
def usual_scripts(language: str) -> frozenset[str]:
    """Empty where none is on record."""
    if not tag_is_valid(language) or (language not in LIKELY_SUBTAGS and language not in _AS_GIVEN):
        return frozenset()
    further = (script for script, languages in _FURTHER_SCRIPTS.items() if language in languages.split())
    return frozenset([*scripts_of(Language.get(language).maximize().script or ""), *further])
