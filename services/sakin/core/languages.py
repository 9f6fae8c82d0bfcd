"""One spelling for each language: ISO 639-1 where it has a code, else ISO 639-3."""

from functools import lru_cache

from langcodes import Language
from langcodes.tag_parser import LanguageTagError

# Models name these either way.
_SAME = {"fil": "tl", "no": "nb"}
# langcodes would fold this label of lid.176 into another of its labels.
_AS_GIVEN = {"sh"}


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
