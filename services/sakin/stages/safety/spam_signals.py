"""The kernel that measures keyword stuffing, and the hosts that a text spells out."""

import re

import numpy as np

from sakin.text.characters import LETTER, MARK, UNSPACED, Chars, Kinds
from sakin.text.compiler import compiled
from sakin.text.hashing import EMPTY_HASH, add_char, first_occurrences

TOP_KEYWORDS = 5

_SHORTEST_KEYWORD, _SHORTEST_UNSPACED = 4, 2
_FIRST_HIRAGANA, _LAST_HIRAGANA = 0x3041, 0x309F
_HOST = re.compile(r"://(?:www\.)?([\w.-]+)")


@compiled
def keyword_share(lower: Chars, kinds: Kinds) -> tuple[float, int]:
    """The share of the letters that lie in the five weightiest keywords, and the number of words.

    Short words, and in Japanese hiragana, are grammar and never keywords.
    """
    words, lengths = np.empty(len(lower) // 2 + 1, np.uint64), np.empty(len(lower) // 2 + 1, np.int64)
    count = keywords = letters = length = 0
    word = EMPTY_HASH
    for at in range(len(lower) + 1):
        kind = kinds[at] if at < len(lower) else 0
        letters += kind & (LETTER | MARK) != 0
        if kind & (LETTER | MARK) and not _FIRST_HIRAGANA <= lower[at] <= _LAST_HIRAGANA:
            word, length = add_char(word, lower[at]), length + 1
        elif length:
            words[keywords], lengths[keywords] = word, length
            is_unspaced = kinds[at - 1] & UNSPACED != 0
            keywords += length >= (_SHORTEST_UNSPACED if is_unspaced else _SHORTEST_KEYWORD)
            count += (length + 1) // _SHORTEST_UNSPACED if is_unspaced else 1
            word, length = EMPTY_HASH, 0
    weights = np.zeros(keywords + 1, np.int64)
    for at, first in enumerate(first_occurrences(words[:keywords])):
        weights[first] += lengths[at] * (first != at)  # a word that stands once is not stuffed
    stuffed = 0
    for _ in range(TOP_KEYWORDS):
        heaviest = weights.argmax()
        stuffed, weights[heaviest] = stuffed + weights[heaviest], 0
    return stuffed / max(letters, 1), count


def hosts_in(lower: str) -> int:
    return len(set(_HOST.findall(lower))) if "/" in lower else 0
