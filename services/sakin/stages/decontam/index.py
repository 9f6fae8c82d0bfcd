"""The hashed n-grams of all items, and the search for them in a text."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from sakin.stages.decontam.items import Item
from sakin.stages.decontam.ngrams import (
    Bytes,
    Window,
    Words,
    cut_words,
    folding,
    item_hashes,
    powers_up_to,
    run_hash,
    window_ends,
)
from sakin.text.characters import to_chars
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes

_BITS_A_KEY = 32
_NO_HASHES = np.empty(0, np.uint64)


class _Keys(NamedTuple):
    """Sorted, behind a bit for each range of values that answers most questions from the processor's cache."""

    hashes: Hashes
    bits: Bytes
    shift: np.uint64


def _keys(hashes: Hashes) -> _Keys:
    width = max((len(hashes) * _BITS_A_KEY).bit_length() - 1, 3)
    bits, ranges = np.zeros(1 << (width - 3), np.uint8), hashes >> np.uint64(64 - width)
    np.bitwise_or.at(bits, ranges >> np.uint64(3), (np.uint64(1) << (ranges & np.uint64(7))).astype(np.uint8))
    return _Keys(hashes, bits, np.uint64(64 - width))


@compiled_leaf
def _place_of(keys: _Keys, value: np.uint64) -> int:
    bit = np.int64(value >> keys.shift)
    if not keys.bits[bit >> 3] >> (bit & 7) & 1:
        return -1
    # The hashes are spread evenly, so a guess is never far off.
    at, step = int(value / 2.0**64 * (len(keys.hashes) - 1)), 16
    low = high = at
    while low > 0 and keys.hashes[low] > value:
        low, step = max(low - step, 0), step * 2
    while high < len(keys.hashes) - 1 and keys.hashes[high] < value:
        high, step = min(high + step, len(keys.hashes) - 1), step * 2
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if keys.hashes[middle] < value else (low, middle)
    return low if keys.hashes[low] == value else -1


@compiled
def _search(
    words: Words, powers: Hashes, keys: _Keys, anchors: _Keys, ngram: Window, shortest: Window
) -> list[tuple[int, int, int]]:
    """Each match's place among the keys, and its start and end in the text."""
    found, ends = [], window_ends(words.kinds, ngram)
    for start, end in enumerate(ends):
        place = _place_of(keys, run_hash(words.sums, powers, start, end))
        if place >= 0:
            found.append((place, words.starts[start], words.ends[end - 1]))
    for start, first in enumerate(window_ends(words.kinds if len(anchors.hashes) else words.kinds[:0], shortest)):
        if _place_of(anchors, run_hash(words.sums, powers, start, first)) >= 0:
            for end in range(first, ends[start] if start < len(ends) else len(words.kinds) + 1):
                place = _place_of(keys, run_hash(words.sums, powers, start, end))
                if place >= 0:
                    found.append((place, words.starts[start], words.ends[end - 1]))
    return found


class Match(NamedTuple):
    item: int
    start: int
    end: int


class NgramIndex:
    def __init__(self, ngram: Window, shortest: Window) -> None:
        self._windows, self._powers = (ngram, shortest), powers_up_to(max(ngram))
        self._hashes: list[Hashes] = []
        self._anchors = [_NO_HASHES]
        self._items: list[int] = []
        self._texts_seen: set[int] = set()
        self._owners: NDArray[np.int32] = np.empty(0, np.int32)
        self._keys = self._anchor_keys = _keys(_NO_HASHES)

    def hashes_of(self, text: str) -> tuple[Hashes, Hashes]:
        return item_hashes(cut_words(to_chars(text), folding()), self._powers, *self._windows)

    def add(self, number: int, item: Item) -> None:
        """A short question may be found alone, or by the choices that follow it."""
        texts, has_ngrams = [(text, True) for text in item.main] + [(text, False) for text in item.others], False
        for text, is_main in texts:
            hashes, anchors = self.hashes_of(text)
            has_ngrams |= is_main and len(hashes) > len(anchors)
            if is_main or not len(anchors):
                self._add(number, text, hashes, anchors)
        if not has_ngrams and len(texts) > 1:
            text = "\n".join(text for text, _ in texts)
            self._add(number, text, *self.hashes_of(text))

    def _add(self, number: int, text: str, hashes: Hashes, anchors: Hashes) -> None:
        # A passage that many questions share is one text, and no boilerplate.
        if len(hashes) and (digest := xxh3_64_intdigest(text.encode(errors="replace"))) not in self._texts_seen:
            self._texts_seen.add(digest)
            self._hashes.append(np.unique(hashes))
            self._anchors.append(anchors)
            self._items.append(number)

    def finish(self, most_texts: int, ignored: Iterable[str]) -> NDArray[np.int32]:
        """Leaves out what stands in more than `most_texts` texts. Returns the items that can be found."""
        every = np.concatenate([_NO_HASHES, *self._hashes])
        texts = np.repeat(np.arange(len(self._hashes), dtype=np.int32), [len(hashes) for hashes in self._hashes])
        hashes, firsts, kinds, counts = np.unique(every, return_index=True, return_inverse=True, return_counts=True)
        telling = counts <= most_texts
        # A text that others merely add to is an item with variants, and no boilerplate.
        telling[kinds[~np.isin(texts, texts[telling[kinds]])]] = True
        telling &= ~np.isin(hashes, np.concatenate([_NO_HASHES, *(self.hashes_of(text)[0] for text in ignored)]))
        owners = np.array(self._items, np.int32)[texts]
        findable = np.unique(owners[telling[kinds]])
        self._keys, self._owners = _keys(hashes[telling]), owners[firsts[telling]]
        self._anchor_keys = _keys(np.unique(np.concatenate(self._anchors)))
        self._hashes, self._anchors, self._items, self._texts_seen = [], [], [], set()
        return findable

    def __len__(self) -> int:
        return len(self._owners)

    def search(self, text: str) -> list[Match]:
        words = cut_words(to_chars(text), folding())
        found = _search(words, self._powers, self._keys, self._anchor_keys, *self._windows)
        return [Match(int(self._owners[place]), start, end) for place, start, end in found]
