"""Kernels that measure repeated paragraphs, lines and n-grams."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import Chars, Indexes
from sakin.text.compiler import compiled
from sakin.text.hashing import Hashes, combine, first_occurrences, hash_spans

LONGEST_TOP_NGRAM = 4
LONGEST_NGRAM = 10


@compiled
def _repeats(hashes: Hashes, lengths: Indexes) -> tuple[float, int]:
    """The share of items that repeat an earlier one, and their characters."""
    count = characters = 0
    for i, first in enumerate(first_occurrences(hashes)):
        if first != i:
            count += 1
            characters += lengths[i]
    return count / max(len(hashes), 1), characters


@compiled
def line_repeats(chars: Chars, starts: Indexes, ends: Indexes) -> tuple[float, int, float, int, int]:
    """Repeated paragraphs and lines, each by share and characters; then the longest run of one line."""
    lines, line_lengths = hash_spans(chars, starts, ends), np.empty(len(starts), np.int64)
    paragraphs, paragraph_lengths = np.zeros(len(starts), np.uint64), np.zeros(len(starts), np.int64)
    line_count = paragraph_count = paragraph_start = run = longest_run = 0
    for i in range(len(starts)):
        if starts[i] == ends[i]:
            continue
        if i == 0 or starts[i - 1] == ends[i - 1]:
            paragraph_count += 1
            paragraph_start = starts[i]
        paragraphs[paragraph_count - 1] = combine(paragraphs[paragraph_count - 1], lines[i])
        paragraph_lengths[paragraph_count - 1] = ends[i] - paragraph_start
        run = run + 1 if line_count and lines[line_count - 1] == lines[i] else 1
        longest_run = max(longest_run, run)
        lines[line_count], line_lengths[line_count] = lines[i], ends[i] - starts[i]
        line_count += 1
    paragraph_share, paragraph_characters = _repeats(paragraphs[:paragraph_count], paragraph_lengths)
    line_share, line_characters = _repeats(lines[:line_count], line_lengths)
    return paragraph_share, paragraph_characters, line_share, line_characters, longest_run


@compiled
def count_occurrences(firsts: Indexes) -> Indexes:
    """How often each item occurs, noted at its first occurrence."""
    counts = np.zeros(len(firsts), np.int64)
    for first in firsts:
        counts[first] += 1
    return counts


@compiled
def longer_repeats(
    n: int, tokens: Hashes, places: Indexes, hashes: Hashes, firsts: Indexes, counts: Indexes
) -> tuple[Indexes, Indexes]:
    """From the (n-1)-grams at `places` to the n-grams that may repeat; `places` and `hashes` are overwritten.

    An n-gram can repeat only where both of its (n-1)-grams do, so few places are left after a few steps.
    """
    left = 0
    for i in range(len(firsts) - 1):
        # Written whether it stays or not, since the processor cannot guess which.
        stays = (places[i + 1] == places[i] + 1) & (counts[firsts[i]] > 1) & (counts[firsts[i + 1]] > 1)
        places[left], hashes[left] = places[i], combine(hashes[i], tokens[places[i] + n - 1])
        left += stays
    firsts = first_occurrences(hashes[:left])
    return firsts, count_occurrences(firsts)


@compiled
def _top_ngram_length(n: int, places: Indexes, counts: Indexes, before: Indexes) -> int:
    """The commonest n-gram's length with spaces, times its count. The earliest wins a tie."""
    place, most = 0, 1
    for i, count in enumerate(counts):
        if count > most:
            place, most = places[i], count
    return int((before[place + n] - before[place] + n - 1) * most)


@compiled
def _repeated_length(n: int, places: Indexes, firsts: Indexes, before: Indexes) -> int:
    """Characters in repeated n-grams, scanning left to right and skipping past each repeat."""
    seen = np.zeros(len(places), np.bool_)
    length = resume = 0
    for i, place in enumerate(places):
        if place < resume:
            continue
        if seen[firsts[i]]:
            length += before[place + n] - before[place]
            resume = place + n
        seen[firsts[i]] = True
    return length


@compiled
def ngram_lengths(tokens: Hashes, token_firsts: Indexes, starts: Indexes, ends: Indexes) -> NDArray[np.int64]:
    """By n: the top n-gram's characters up to LONGEST_TOP_NGRAM, and repeated n-grams' characters above."""
    before = np.zeros(len(tokens) + 1, np.int64)  # characters in the tokens before each one
    places, hashes = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint64)
    for i in range(len(tokens)):
        before[i + 1] = before[i] + ends[i] - starts[i]
        places[i], hashes[i] = i, tokens[i]
    lengths = np.zeros(LONGEST_NGRAM + 1, np.int64)
    firsts, counts = token_firsts, count_occurrences(token_firsts)
    for n in range(2, min(LONGEST_NGRAM, len(tokens)) + 1):
        firsts, counts = longer_repeats(n, tokens, places, hashes, firsts, counts)
        if n <= LONGEST_TOP_NGRAM:
            lengths[n] = _top_ngram_length(n, places, counts, before)
        else:
            lengths[n] = _repeated_length(n, places[: len(firsts)], firsts, before)
    return lengths
