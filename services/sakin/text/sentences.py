"""Cuts whole sentences out of a text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

_BOUNDARY = re.compile(r"""[.!?]++["'”’)]*+[ \t]++(?![a-z\d])|[。！？]++[」』）]*+|\n""")
_AFTER_TITLE = re.compile(r"\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|No|Tel|vs)\Z")


def without_sentences(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """Without each sentence that a span touches. A line that is left empty goes too."""
    ends = (
        end.end()
        for end in _BOUNDARY.finditer(text)
        if end[0][0] != "." or not _AFTER_TITLE.search(text, max(end.start() - 5, 0), end.start())
    )
    boundaries, pieces, done = [0, *ends, len(text)], [], 0
    for start, end in sorted(spans):
        start, end = boundaries[bisect_right(boundaries, start) - 1], boundaries[bisect_left(boundaries, end)]
        if start > done:
            pieces.append(text[done:start])
        if end > done and text[end - 1 : end] == "\n" and pieces and not pieces[-1].endswith("\n"):
            pieces[-1] = pieces[-1].rstrip(" \t") + "\n"
        done = max(done, end)
    return "".join([*pieces, text[done:]]).rstrip()
