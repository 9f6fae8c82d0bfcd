"""Hashed word n-grams of simplified text: lower case, numbers folded, no punctuation."""

import numpy as np

from sakin.text.characters import DIGIT, LETTER, MARK, UNSPACED, Chars, Kinds
from sakin.text.compiler import compiled
from sakin.text.hashing import EMPTY_HASH, Hashes, add_char, combine

_ANY_NUMBER = np.uint64(0)
_IN_WORD = LETTER | DIGIT | MARK


@compiled
def simplified_words(lower: Chars, kinds: Kinds, fold_numbers: bool) -> Hashes:
    """In scripts without spaces each letter is a word, together with its marks (so バ is not ハ)."""
    words, is_number = np.empty(len(lower), np.uint64), np.empty(len(lower), np.bool_)
    count = numbers = at = 0
    while at < len(lower):
        first = shared = kinds[at]
        word = add_char(EMPTY_HASH, lower[at])
        at += 1
        if not first & _IN_WORD:
            continue
        continues = MARK if first & UNSPACED else _IN_WORD
        while at < len(lower) and kinds[at] & continues and not kinds[at] & UNSPACED:
            word = add_char(word, lower[at])
            shared &= kinds[at]
            at += 1
        words[count], is_number[count] = word, shared & DIGIT
        numbers += shared & DIGIT != 0
        count += 1
    # Where numbers are the content, folding them would make all such texts alike.
    if fold_numbers and 2 * numbers < count:
        for i in range(count):
            if is_number[i]:
                words[i] = _ANY_NUMBER
    return words[:count]


@compiled
def shingles(words: Hashes, size: int) -> Hashes:
    """A text of fewer than `size` words is one shingle, and a text without words has none."""
    size = min(size, len(words))
    hashes = np.zeros(len(words) - size + 1 if size else 0, np.uint64)
    for offset in range(size):
        following = words[offset:]
        for i in range(len(hashes)):
            hashes[i] = combine(hashes[i], following[i])
    return hashes
