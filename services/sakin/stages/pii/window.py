"""A candidate with the text around it, and the spans that are found in it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sakin.stages.pii.candidates import TO_ASCII
from sakin.stages.pii.tables import Headed, Heading, Tables

_MARGIN = 128
_CONTEXT = 48


class Span(NamedTuple):
    start: int
    end: int
    kind: str


class Window:
    """Full-width forms are folded to ASCII in `text`; `start` and `end` are the candidate's, within it."""

    def __init__(self, document: str, start: int, end: int, tables: Tables | None) -> None:
        self._offset, self._tables = max(start - _MARGIN, 0), tables
        text = document[self._offset : end + _MARGIN]
        self.text = text if text.isascii() else text.translate(TO_ASCII)
        self.start, self.end = start - self._offset, end - self._offset

    def matches(self, pattern: re.Pattern[str], since: int = 0) -> Iterator[re.Match[str]]:
        """Within the candidate and the signs before it, such as `(+`; patterns may look just past its end."""
        return pattern.finditer(self.text, max(self.start - 2, since), self.end + 2)

    def follows(self, words: re.Pattern[str], at: int) -> bool:
        return bool(words.search(self.text, max(at - _CONTEXT, 0), at))

    def headed(self, heading: Heading, at: int) -> Headed:
        return self._tables.headed(heading, self._offset + at) if self._tables else Headed.NOT

    def is_near(self, pattern: re.Pattern[str], at: int) -> bool:
        return bool(pattern.search(self.text, max(at - _MARGIN, 0), at + _MARGIN))

    def span(self, kind: str, start: int, end: int) -> Span:
        return Span(self._offset + start, self._offset + end, kind)
