"""Finds listed words and phrases, on word boundaries, in English and Japanese alike."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from sakin.text.compatibility import nfkc

BUNDLED = Path(__file__).with_name("words")

_PREFIX, _EXCEPTION = "*", "!"
_KATAKANA = re.compile("[ァ-ヺー]")
_SPACED = re.compile(r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff]")
_REST_OF_WORD = re.compile(rf"{_SPACED.pattern}*")


class _Entry(NamedTuple):
    word: str
    categories: set[str]  # none for an exception
    is_prefix: bool


class Found(NamedTuple):
    characters: int
    words: set[str]


def _joins(first: str, second: str) -> bool:
    """Whether two neighbours belong to one word. Katakana words are set off by the script around them."""
    return any(script.match(first) and script.match(second) for script in (_SPACED, _KATAKANA))


class WordLists:
    def __init__(self, lists: Mapping[str, Iterable[str]]) -> None:
        """`porn*` takes any ending. `!ばかり` is a longer, harmless word that holds a listed one."""
        categories: dict[str, set[str]] = defaultdict(set)
        prefixes: set[str] = set()
        for category, entries in lists.items():
            for entry in entries:
                if word := " ".join(nfkc(entry, spare_notation=False).lower().strip(_PREFIX + _EXCEPTION).split()):
                    categories[word] |= set() if entry.startswith(_EXCEPTION) else {category}
                    prefixes |= {word} if entry.endswith(_PREFIX) else set()
        self._entries = [_Entry(word, found, word in prefixes) for word, found in categories.items()]
        self._automaton = AhoCorasick(list(categories), MatchKind.LeftmostLongest, implementation=Implementation.DFA)

    def find(self, lower: str) -> dict[str, Found]:
        found: dict[str, Found] = {}
        for number, start, end in self._automaton.find_matches_as_indexes(lower):
            word, categories, is_prefix = self._entries[number]
            if is_prefix and (rest := _REST_OF_WORD.match(lower, end, end + 20)):
                end = rest.end()
            if not (_joins(lower[start - 1 : start], word[0]) or _joins(word[-1], lower[end : end + 1])):
                for category in categories:
                    characters, words = found.get(category) or Found(0, set())
                    words.add(word)
                    found[category] = Found(characters + end - start, words)
        return found
