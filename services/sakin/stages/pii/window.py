"""A candidate with the text around it, and the spans that are found in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sakin.stages.pii.candidates import TO_ASCII

_MARGIN = 128
_CONTEXT = 48


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Window:
    """Full-width forms are folded to ASCII in `text`; `start` and `end` are the candidate's, within it."""

    def __init__(self, document: str, start: int, end: int) -> None:
        self._offset = max(start - _MARGIN, 0)
        text = document[self._offset : end + _MARGIN]
        self.text = text if text.isascii() else text.translate(TO_ASCII)
        self.start, self.end = start - self._offset, end - self._offset

    def matches(self, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Within the candidate and the signs before it, such as `(+`; patterns may look just past its end."""
        return pattern.finditer(self.text, max(self.start - 2, 0), self.end + 2)

    def follows(self, words: re.Pattern[str], at: int) -> bool:
        return bool(words.search(self.text, max(at - _CONTEXT, 0), at))

    def is_near(self, pattern: re.Pattern[str], at: int) -> bool:
        return bool(pattern.search(self.text, max(at - _MARGIN, 0), at + _MARGIN))

    def span(self, kind: str, start: int, end: int) -> Span:
        return Span(self._offset + start, self._offset + end, kind)


def lead_in(words: str, japanese: str = "", *, gap: int = 30) -> re.Pattern[str]:
    """Matches text that ends in one of the words and at most `gap` more characters, none of them a digit."""
    unspaced = f"|{japanese.translate(TO_ASCII)}" if japanese else ""
    return re.compile(rf"(?:(?<![a-z])(?:{words})(?![a-z]){unspaced})\D{{0,{gap}}}\Z", re.IGNORECASE)
