"""Cuts a sample down for reading, and marks the lines that its reason is about. For display only."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

_MOST_LINES, _LONGEST_LINE, _MOST_CHARACTERS = 14, 400, 1600
_MOSTLY = 0.8
_ELLIPSIS = r"\.\.\.|…"
_PATTERNS = {
    "many_hashes": "#",
    "many_ellipses": _ELLIPSIS,
    "ellipsis_sentences": _ELLIPSIS,
    "ellipsis_lines": rf"(?:{_ELLIPSIS})$",
    "mostly_bullets": r"^[-*•●▪]",
    "lorem_ipsum": "(?i)lorem ipsum",
    "curly_bracket": r"\{",
    "unpunctuated_lines": r"[^.?!\"'。！？]$",
    "short_lines": r"^.{1,30}$",
    "mostly_urls": r"https?://|www\.",
    "link_farm": r"https?://|www\.",
    "overlong_sentence": r"(?:^|[。！？])[^。！？]{200}",
    "minified": r"^.{200}",
}


class Line(NamedTuple):
    text: str
    is_marked: bool = False


GAP = Line("⋯")


def _grams(line: str, size: int) -> list[tuple[str, ...]]:
    words = line.split() if " " in line else list(line)
    return list(zip(*(words[at:] for at in range(size)), strict=False))


def _offence(lines: Sequence[str], reason: str, detail: str | None) -> Callable[[str], object]:
    if size := re.fullmatch(r"(top|repeated)_(\d+)grams?", reason):
        counts = Counter(gram for line in lines for gram in _grams(line, int(size[2])))
        repeats = {gram for gram, count in counts.most_common(1 if size[1] == "top" else None) if count > 1}
        return lambda line: repeats.intersection(_grams(line, int(size[2])))
    if reason.startswith("repeat") or reason == "line_run":
        copies = Counter(lines)
        return lambda line: copies[line] > 1
    if reason in ("few_letter_tokens", "few_letters", "digits_and_symbols"):
        return lambda line: sum(map(str.isalpha, line)) < _MOSTLY * len("".join(line.split()))
    if reason.endswith("_words") and detail:
        return lambda line: any(word in line.lower() for word in detail.split(", "))
    return re.compile(_PATTERNS.get(reason, "(?!)")).search


def _excerpt(lines: Sequence[Line]) -> list[Line]:
    """The beginning, and then the marked lines."""
    marked = [at for at, line in enumerate(lines) if line.is_marked]
    shown, size, previous = [], 0, -1
    for at in sorted({*range(min(len(lines), 2 if marked else _MOST_LINES)), *marked})[:_MOST_LINES]:
        if size < _MOST_CHARACTERS:
            text = lines[at].text
            cut = lines[at]._replace(text=text[:_LONGEST_LINE] + "…" * (len(text) > _LONGEST_LINE))
            shown += [GAP, cut] if at > previous + 1 else [cut]
            size, previous = size + len(cut.text), at
    return shown + [GAP] * (previous + 1 < len(lines))


def _lines(text: str | None) -> list[str]:
    return list(filter(None, map(str.strip, (text or "").splitlines())))


def marked_excerpt(text: str | None, reason: str, detail: str | None) -> list[Line]:
    offends = _offence(lines := _lines(text), reason, detail)
    return _excerpt([Line(line, bool(offends(line))) for line in lines])


def differing_excerpt(text: str | None, other: str | None) -> list[Line]:
    """Marks the lines that the other text lacks."""
    theirs = set(_lines(other))
    return _excerpt([Line(line, bool(theirs) and line not in theirs) for line in _lines(text)])
