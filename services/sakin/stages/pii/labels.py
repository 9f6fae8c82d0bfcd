"""Patterns for the words that tell what a number is."""

import re

from sakin.stages.pii.candidates import TO_ASCII

_HUMP = "(?-i:(?<=[a-z][a-z])(?=[A-Z]))"  # as in HomePhone, but not iPhone


def name_pattern(words: str, japanese: str = "", edge: str = _HUMP) -> str:
    unspaced = "".join(f"|{each}" for each in dict.fromkeys((japanese, japanese.translate(TO_ASCII))) if each)
    return rf"(?:(?:(?<![a-z])|{edge})(?:{words})(?:(?![a-z])|{edge}){unspaced})"


def lead_in(words: str, japanese: str = "", *, gap: int = 30) -> re.Pattern[str]:
    """Matches text that ends in one of the words and at most `gap` more characters, none of them a digit."""
    return re.compile(rf"{name_pattern(words, japanese, edge='(?!)')}\D{{0,{gap}}}\Z", re.IGNORECASE)


def label(words: str, japanese: str, *, gap: int = 30) -> re.Pattern[str]:
    """A lead-in that may also be part of a column's name, such as `HomePhone2:`."""
    return re.compile(rf"{name_pattern(words, japanese)}(?:[ _]?\d:)?\D{{0,{gap}}}\Z", re.IGNORECASE)
