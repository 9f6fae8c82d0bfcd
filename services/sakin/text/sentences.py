"""Where sentences end, and cutting them or other spans out of a text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

# A line that breaks off between two small letters was only wrapped.
_BOUNDARY = re.compile(r"""(?<![.!?])[.!?]++["'”’)]*+[ \t]++(?!\d)|[。！？]++[」』）]*+|\n(?!(?<=[a-z,]\n)[a-z])""")
_AFTER_TITLE = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|No|Tel|vs|e\.g|i\.e|etc|cf|[ap]\.m)\Z")


def sentence_boundaries(text: str) -> list[int]:
    """With the text's start and end. The space after a sentence belongs to it."""
    ends = (
        end.end()
        for end in _BOUNDARY.finditer(text)
        if end[0][0] != "." or not _AFTER_TITLE.search(text, max(end.start() - 5, 0), end.start())
    )
    return [0, *ends, len(text)]


def without_spans(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The spans are in order. Of the white space around a cut, the wider break stays."""
    pieces, done = [], 0
    for start, end in (*spans, (len(text), len(text))):
        pieces.append(text[done:start])
        done = max(done, end)
        pieces.append(text[start:done])
    left: list[str] = []
    gap = ""
    for number, piece in enumerate(pieces):
        core = piece.strip()
        before, after = piece[: len(piece) - len(piece.lstrip())], piece[len(piece.rstrip()) :]
        gap = max(gap, before, key=lambda space: (space.count("\n"), bool(space)))
        if number % 2 or not core:
            gap = max(gap, after, key=lambda space: (space.count("\n"), bool(space)))
        else:
            left += [gap if left else "", core]
            gap = after
    return "".join(left)


def without_sentences(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Without each sentence that a span touches."""
    ends = sentence_boundaries(text)
    return without_spans(
        text, sorted((ends[bisect_right(ends, start) - 1], ends[bisect_left(ends, end)]) for start, end in spans)
    )
