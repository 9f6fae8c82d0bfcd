"""Cuts a text into the units whose repeats are looked for: paragraphs, runs of sentences, windows of tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from sakin.build.spec import Repeats, Sentences, Substrings
from sakin.text.characters import Indexes, classify
from sakin.text.compiler import compiled
from sakin.text.hashing import Hashes, combine, hash_spans
from sakin.text.lines import line_spans
from sakin.text.prose import split_blocks
from sakin.text.sentences import sentence_boundaries
from sakin.text.tokens import split_unspaced, token_spans

_BASE = np.uint64(0x9E3779B97F4A7C15)

Settings = Repeats | Sentences | Substrings


class Units(NamedTuple):
    keys: Hashes
    starts: Indexes
    ends: Indexes


def _stirred(keys: Hashes) -> Hashes:
    return (keys ^ keys >> np.uint64(32)) * _BASE


def _paragraphs(text: str, settings: Repeats) -> Units:
    chars, kinds = classify(text)
    starts, ends = line_spans(chars, kinds)
    long = ends - starts >= max(settings.min_characters, 1)
    return Units(_stirred(hash_spans(chars, starts[long], ends[long])), starts[long], ends[long])


def _sentences(text: str, settings: Sentences) -> Units:
    spans = [(start, end) for start, end in pairwise(sentence_boundaries(text)) if text[start:end].strip()]
    runs = ((first[0], last[1]) for first, last in zip(spans, spans[settings.in_a_row - 1 :], strict=False))
    found = [
        (xxh3_64_intdigest(run.encode()), start, end)
        for start, end in runs
        if len(run := " ".join(text[start:end].split())) >= settings.min_characters
    ]
    keys, starts, ends = np.array(found, np.uint64).reshape(-1, 3).T
    return Units(keys, starts.astype(np.int64), ends.astype(np.int64))


@compiled
def window_hashes(tokens: Hashes, size: int) -> Hashes:
    """Rolling, so that a window costs one step however long it is."""
    hashes, running, power = np.empty(max(len(tokens) - size + 1, 0), np.uint64), np.uint64(0), np.uint64(1)
    for _ in range(size):
        power *= _BASE
    for at, token in enumerate(tokens):
        running = running * _BASE + combine(token, token)
        if at >= size:
            running -= combine(tokens[at - size], tokens[at - size]) * power
        if at >= size - 1:
            hashes[at - size + 1] = combine(running, running)
    return hashes


def _windows(text: str, settings: Substrings) -> Units:
    chars, kinds = classify(text)
    starts, ends = split_unspaced(kinds, *token_spans(chars, kinds))
    keys = window_hashes(hash_spans(chars, starts, ends), settings.min_tokens)
    return Units(keys, starts[: len(keys)], ends[len(ends) - len(keys) :])


def _in_prose(text: str, settings: Settings) -> Units:
    if isinstance(settings, Substrings):
        return _windows(text, settings)
    return _sentences(text, settings) if isinstance(settings, Sentences) else _paragraphs(text, settings)


def units_of(text: str, settings: Settings, split: Callable[[str], list[str]] = split_blocks) -> Units:
    """Fenced code, tables and displayed formulas have none: without their repeated lines they are broken."""
    pieces, offset, found = split(text), 0, []
    if len(pieces) == 1:
        return _in_prose(text, settings)
    for number, piece in enumerate(pieces):
        if number % 2 == 0:
            keys, starts, ends = _in_prose(piece, settings)
            found.append((keys, starts + offset, ends + offset))
        offset += len(piece)
    return Units(*map(np.concatenate, zip(*found, strict=True)))


def merged_spans(starts: Indexes, ends: Indexes) -> list[tuple[int, int]]:
    """Of spans that are in order by both ends."""
    breaks = np.flatnonzero(starts[1:] > ends[:-1] + 1)
    return list(zip(starts[np.append(0, breaks + 1)].tolist(), ends[np.append(breaks, -1)].tolist(), strict=True))


def at_sentences(text: str, spans: Sequence[tuple[int, int]], reach: int) -> Iterator[tuple[int, int]]:
    """A span gives back a short piece at either end, where that leaves the sentence around it whole."""
    boundaries = sentence_boundaries(text)
    for start, end in spans:
        after = boundaries[bisect_left(boundaries, start)]
        before = boundaries[bisect_right(boundaries, end) - 1]
        opens = not text[max(boundaries[bisect_right(boundaries, start) - 1], start - reach) : start].strip()
        closes = not text[end : min(boundaries[bisect_left(boundaries, end)], end + reach)].strip()
        new_start = after if not opens and after - start < reach else start
        new_end = before if not closes and end - before < reach else end
        yield (new_start, new_end) if new_start < new_end else (start, end)
