"""The kernel for C4's rules, which remove lines and citation marks."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.quality.settings import QualitySettings
from sakin.text.characters import DIGIT, NEWLINE, SPACE, Chars, Indexes, Kinds, starts_with, to_chars
from sakin.text.compiler import compiled, compiled_leaf

Mask = NDArray[np.bool_]

_LOREM, _SCRIPT, _POLICY, _CURLY = 1, 2, 4, 8
_OPEN_CURLY, _OPEN_SQUARE, _CLOSE_SQUARE, _DOT = map(ord, "{[].")
_LINE_ENDS = tuple(map(ord, ".?!\"'"))
_EDIT, _CITATION_NEEDED = to_chars("[edit]").copy(), to_chars("[citation needed]").copy()
_PAIR_SLOTS = 1 << 14


class LineRules(NamedTuple):
    longest_word: int
    fewest_words: int
    needs_terminal: bool
    removes_citations: bool
    phrases: Chars  # end to end
    phrase_ends: Indexes
    phrase_flags: Indexes
    phrase_begins: Mask  # by the slot of a phrase's first two characters


@compiled
def _pair_slot(first: int, second: int) -> int:
    return (first * 128 + second) & (_PAIR_SLOTS - 1)


def line_rules(settings: QualitySettings) -> LineRules:
    groups: Iterable[tuple[int, list[str]]] = [
        (_LOREM, ["lorem ipsum"]),
        (_SCRIPT, settings.script_phrases if settings.edit_lines else []),
        (_POLICY, settings.policy_phrases if settings.edit_lines else []),
    ]
    flagged = [(flag, phrase.lower()) for flag, phrases in groups for phrase in phrases]
    begins = np.zeros(_PAIR_SLOTS, np.bool_)
    begins[[_pair_slot(ord(phrase[0]), ord(phrase[1])) for _, phrase in flagged]] = True
    return LineRules(
        longest_word=(settings.edit_lines and settings.line_max_word_length) or 2**62,
        fewest_words=(settings.edit_lines and settings.line_min_words) or 0,
        needs_terminal=settings.edit_lines and settings.line_needs_terminal_punctuation,
        removes_citations=settings.edit_lines and settings.remove_citations,
        phrases=to_chars("".join(phrase for _, phrase in flagged)),
        phrase_ends=np.cumsum([0, *(len(phrase) for _, phrase in flagged)]),
        phrase_flags=np.array([flag for flag, _ in flagged]),
        phrase_begins=begins,
    )


@compiled_leaf
def _count_words(kinds: Kinds) -> int:
    """Between white space, in a line that has none at its ends."""
    words, following = min(len(kinds), 1), kinds[1:]
    for at in range(len(following)):
        words += kinds[at] & ~following[at] & SPACE
    return words


@compiled_leaf
def _longest_word(kinds: Kinds) -> int:
    longest = length = 0
    for kind in kinds:
        length = 0 if kind & SPACE else length + 1
        longest = max(longest, length)
    return longest


@compiled_leaf
def _count(chars: Chars, wanted: int) -> int:
    count = 0
    for at in range(len(chars)):
        count += chars[at] == wanted
    return count


@compiled_leaf
def _find_phrases(lower: Chars, rules: LineRules) -> int:
    phrases, ends, begins = rules.phrases, rules.phrase_ends, rules.phrase_begins
    found, previous = _CURLY if _count(lower, _OPEN_CURLY) else 0, 0
    for at, char in enumerate(lower):
        if begins[_pair_slot(previous, char)]:
            for i in range(len(ends) - 1):
                if phrases[ends[i]] == previous and starts_with(
                    lower, at - 1, len(lower), phrases[ends[i] : ends[i + 1]]
                ):
                    found |= rules.phrase_flags[i]
        previous = char
    return found


@compiled_leaf
def _citation_length(chars: Chars, kinds: Kinds, start: int, end: int) -> int:
    at = start + 1
    while at < end and kinds[at] & DIGIT:
        at += 1
    if at < end and chars[at] == _CLOSE_SQUARE:
        return at + 1 - start
    if starts_with(chars, start, end, _EDIT):
        return len(_EDIT)
    return len(_CITATION_NEEDED) if starts_with(chars, start, end, _CITATION_NEEDED) else 0


@compiled_leaf
def _ends_sentence(chars: Chars, kept: Mask, start: int, end: int) -> bool:
    while end > start and not kept[end - 1]:
        end -= 1
    if end == start or (end - start > 2 and chars[end - 1] == chars[end - 2] == chars[end - 3] == _DOT):
        return False
    return chars[end - 1] in _LINE_ENDS


@compiled_leaf
def edit_lines(
    chars: Chars, lower: Chars, kinds: Kinds, starts: Indexes, ends: Indexes, rules: LineRules, kept: Mask
) -> tuple[int, int]:
    """Marks the characters that stay. Returns the number of lines with lorem ipsum, and with a curly bracket."""
    lorem_lines = curly_lines = 0
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        has_long_word = end - start > rules.longest_word and _longest_word(kinds[start:end]) > rules.longest_word
        if has_long_word or _count_words(kinds[start:end]) < rules.fewest_words:
            continue
        kept[start:end] = True
        if rules.removes_citations and _count(chars[start:end], _OPEN_SQUARE):
            for offset, char in enumerate(chars[start:end]):
                if char == _OPEN_SQUARE:
                    at = start + offset
                    kept[at : at + _citation_length(chars, kinds, at, end)] = False
        stays = not rules.needs_terminal or _ends_sentence(chars, kept, start, end)
        if stays:
            found = _find_phrases(lower[start:end], rules)
            lorem_lines += found & _LOREM != 0
            curly_lines += found & (_CURLY | _SCRIPT) == _CURLY
            stays = not found & (_SCRIPT | _POLICY)
        if not stays:
            kept[start:end] = False
            continue
        while end < len(chars) and chars[end] != NEWLINE:
            end += 1
        kept[end : end + 1] = True
    return lorem_lines, curly_lines
