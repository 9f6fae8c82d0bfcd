"""What is known of a page before any model looks at it: its outline, its words, and each block's text in numbers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import (
    BOLD_BYTES,
    FIRST_TAG,
    ITALIC_BYTES,
    LAST_TAG,
    LINK_BYTES,
    LINKS,
    TEXT_END,
    TEXT_START,
)
from sakin.stages.extract.native.characters import read_utf8
from sakin.stages.extract.native.fields import DESCRIPTION, PAGE_TITLE
from sakin.stages.extract.native.names import Bytes
from sakin.stages.extract.native.outline import Outline, outline_of
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.places import places_of
from sakin.stages.extract.native.scanner import Table
from sakin.stages.extract.native.text_runs import LAST_MARKER
from sakin.stages.extract.native.words import Slots, class_words, fill_text_words, text_words
from sakin.text.characters import DIGIT, LETTER, PUNCTUATION, TERMINAL, UNSPACED, UPPER, Kinds
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import combine, first_occurrences

Floats = NDArray[np.float32]

OF_TEXT = 16  # features
LENGTH, LINK_SHARE, ENDS_SENTENCE = range(3)  # the first of them
SINCE_ITS_COPY, _COPIES = 14, 15  # the last: blocks since the first with the same text, and later ones with it
SHORTEST_PROSE = 40

_COLON = ord(":")
# A Chinese or Japanese character says about as much as three letters.
_UNSPACED_WEIGHT = 3
_FIELD_WORDS, _WORD_BITS = 24, 4096


class Shape(NamedTuple):
    outline: Outline
    class_words: Slots
    text_words: Slots
    template: Table  # for each node, the first that has the same path of tags and classes
    of_text: Floats  # features in rows, blocks in columns
    prose: Floats  # each block's characters, as far as they look like running text
    places: Table
    in_description: Table  # how many of each block's first words are in the page's description


@compiled_leaf
def _count_kinds(text: Bytes, at: int, end: int, kinds: Kinds) -> tuple[int, int, int, int, int, int, int, int]:
    length = letters = capitals = digits = punctuation = sentences = char = checksum = 0
    while at < end:
        read, at = read_utf8(text, at, end)
        if read <= LAST_MARKER:
            continue
        char, kind = read, kinds[read]
        length += _UNSPACED_WEIGHT if kind & UNSPACED else 1
        letters += _UNSPACED_WEIGHT if kind & UNSPACED else kind & LETTER != 0
        capitals += kind & UPPER != 0
        digits += kind & DIGIT != 0
        punctuation += kind & PUNCTUATION != 0
        sentences += kind & TERMINAL != 0
        checksum = checksum * 1_000_003 + char
    return length, letters, capitals, digits, punctuation, sentences, char, checksum


@compiled
def _count_shared_words(page: Page, field: int, kinds: Kinds, words: Slots) -> Table:
    """For each block, how many of its first words are among the first of a field such as the title."""
    own, is_own = np.zeros(_FIELD_WORDS, np.uint16), np.zeros(_WORD_BITS, np.bool_)
    for word in own[: fill_text_words(page.scanned.page, page.fields[field, 0], page.fields[field, 1], kinds, own)]:
        is_own[word % _WORD_BITS] = True
    is_own[0], counts = False, np.zeros(len(words), np.int32)
    for block in range(len(words)):
        for word in words[block]:
            counts[block] += is_own[word % _WORD_BITS]
    return counts


@compiled
def _describe_text(page: Page, kinds: Kinds, words: Slots) -> Floats:
    text, rows = page.blocks
    features, checksums = np.zeros((OF_TEXT, len(rows)), np.float32), np.empty(len(rows), np.uint64)
    in_title = _count_shared_words(page, PAGE_TITLE, kinds, words)
    for block in range(len(rows)):
        start, end = rows[block, TEXT_START], rows[block, TEXT_END]
        length, letters, capitals, digits, marks, sentences, last, checksum = _count_kinds(text, start, end, kinds)
        checksums[block], size, word_count = checksum, end - start, 0
        for word in words[block]:
            word_count += word != 0
        described = (
            float(length),
            rows[block, LINK_BYTES] / size,
            1.0 * (kinds[last] & TERMINAL != 0),
            1.0 * (last == _COLON),
            letters / length,
            capitals / length,
            digits / length,
            marks / length,
            float(sentences),
            rows[block, BOLD_BYTES] / size,
            rows[block, ITALIC_BYTES] / size,
            float(rows[block, LINKS]),
            in_title[block] / max(word_count, 1),
            (rows[block, LAST_TAG] - rows[block, FIRST_TAG]) / length,
        )
        for number, value in enumerate(described):
            features[number, block] = value
    for block, first in enumerate(first_occurrences(checksums)):
        if first != block:
            features[SINCE_ITS_COPY, block], features[_COPIES, first] = block - first, features[_COPIES, first] + 1
    return features


@compiled
def _templates(page: Page, outline: Outline, words: Slots) -> Table:
    above, blocks = outline.above, len(page.blocks.rows)
    own = np.zeros(len(above), np.uint64)
    for number, node in enumerate(outline.node_of):
        element = outline.elements[number]
        if page.tree.container[element] == element:
            # The first words only: the later ones tend to tell siblings apart.
            own[node] = combine(
                own[node], np.uint64(words[number, 0] + (words[number, 1] << 16) + (words[number, 2] << 32))
            )
    for step in range(1, len(above)):
        node = (blocks + step) % len(above)  # parents first
        own[node] = combine(own[above[node]], own[node])
    return first_occurrences(own).astype(np.int32)


@compiled
def shape_of(page: Page, kinds: Kinds) -> Shape:
    outline, words = outline_of(page), text_words(page.blocks, kinds)
    classes, of_text = class_words(page.scanned, outline.elements), _describe_text(page, kinds, words)
    in_description = _count_shared_words(page, DESCRIPTION, kinds, words)
    prose = np.empty(len(words), np.float32)
    for block in range(len(prose)):
        unlinked = of_text[LENGTH, block] * max(1 - of_text[LINK_SHARE, block], 0)
        prose[block] = unlinked if unlinked >= SHORTEST_PROSE else unlinked / 8
    return Shape(
        outline, classes, words, _templates(page, outline, classes), of_text, prose, places_of(page), in_description
    )


@compiled
def sum_upwards(above: Table, values: Floats) -> Floats:
    """For each node, the sum over the blocks in it."""
    sums, blocks = np.zeros(len(above), np.float32), len(values)
    for block, value in enumerate(values):
        sums[block] = value
        sums[above[block]] += value
    for node in range(len(above) - 1, blocks, -1):
        sums[above[node]] += sums[node]
    return sums
