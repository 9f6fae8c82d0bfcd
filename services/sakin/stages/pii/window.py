"""A candidate with the text around it, and the spans that are found in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from sakin.stages.pii.candidates import TO_ASCII

_MARGIN = 128
_CONTEXT = 48
_WORD = re.compile(r"\S+")


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Window:
    """Full-width forms are folded to ASCII in `text`; `start` and `end` are the candidate's, within it."""

    def __init__(self, document: str, start: int, end: int, heading: str = "") -> None:
        self._offset, self._heading = max(start - _MARGIN, 0), heading
        text = document[self._offset : end + _MARGIN]
        self.text = text if text.isascii() else text.translate(TO_ASCII)
        self.start, self.end = start - self._offset, end - self._offset

    def matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Within the candidate and the signs before it, such as `(+`; patterns may look just past its end."""
        return pattern.finditer(self.text, max(self.start - 2, 0), self.end + 2)

    def follows(self, words: re.Pattern[str], at: int) -> bool:
        return bool(words.search(self.text, max(at - _CONTEXT, 0), at))

    def is_called(self, words: re.Pattern[str], at: int) -> bool:
        """By the words before it, or by its table's heading."""
        return self.follows(words, at) or bool(self._heading and _mentions(self._heading, words))

    def is_near(self, pattern: re.Pattern[str], at: int) -> bool:
        return bool(pattern.search(self.text, max(at - _MARGIN, 0), at + _MARGIN))

    def span(self, kind: str, start: int, end: int) -> Span:
        return Span(self._offset + start, self._offset + end, kind)


@lru_cache(256)
def _mentions(heading: str, words: re.Pattern[str]) -> bool:
    heading = heading[:_MARGIN].translate(TO_ASCII)
    return any(words.search(heading, 0, word.end()) for word in _WORD.finditer(heading))


def lead_in(words: str, japanese: str = "", *, gap: int = 30) -> re.Pattern[str]:
    """Matches text that ends in one of the words and at most `gap` more characters, none of them a digit."""
    unspaced = f"|{japanese.translate(TO_ASCII)}" if japanese else ""
    return re.compile(rf"(?:(?<![a-z])(?:{words})(?![a-z]){unspaced})\D{{0,{gap}}}\Z", re.IGNORECASE)
