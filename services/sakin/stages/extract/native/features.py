"""Describes each block by numbers: first on its own, then by where some mass of content lies around it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import (
    BOLD_BYTES,
    CONTEXT,
    ELEMENT,
    FIRST_TAG,
    ITALIC_BYTES,
    LAST_TAG,
    LINK_BYTES,
    LINKS,
    TEXT_END,
    TEXT_START,
)
from sakin.stages.extract.native.characters import read_utf8
from sakin.stages.extract.native.context import ARTICLE, COMMENT, CONTEXT_BITS, MAIN, TITLE
from sakin.stages.extract.native.fields import LINKED_DATA, META_DATE, PAGE_TITLE, PAGE_TYPE
from sakin.stages.extract.native.names import TAG, Bytes, as_bytes, holds
from sakin.stages.extract.native.outline import Outline, outline_of
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import NAME, Table
from sakin.stages.extract.native.words import Slots, class_words, fill_text_words, text_words
from sakin.text.characters import DIGIT, LETTER, PUNCTUATION, TERMINAL, UNSPACED, UPPER, Kinds
from sakin.text.compiler import compiled
from sakin.text.hashing import combine, first_occurrences

Floats = NDArray[np.float32]

_LEVELS = 4  # of ancestors
_NEIGHBOURS = (-2, -1, 1, 2)
_WINDOWS = (3, 12)
_CONTAINERS = tuple(TAG[name] for name in ("p", "div", "li", "td", "h2", "h3"))
_ARTICLE_TYPE, _PRODUCT_TYPE = as_bytes("article"), as_bytes("product")
_ONE = np.float32(1)
_COLON = ord(":")
# A Chinese or Japanese character says about as much as three letters.
_UNSPACED_WEIGHT = 3
_SHORTEST_PROSE = 40
_TITLE_WORDS = 24

_OF_TEXT, _OF_WORDS, _OF_PLACE, _OF_PAGE = 16, 12 + 3 * _LEVELS, 10 + 4 * _LEVELS, 9
OWN_FEATURES = _OF_TEXT + _OF_WORDS + _OF_PLACE + _OF_PAGE + CONTEXT_BITS + len(_CONTAINERS) + 3 * len(_NEIGHBOURS)
MASS_FEATURES = 13 + 2 * _LEVELS + len(_NEIGHBOURS) + 2 * len(_WINDOWS)
_LENGTH, _LINK_SHARE, _ENDS_SENTENCE = range(3)  # the first features of the text


class Shape(NamedTuple):
    """What is known of a page before any model looks at it."""

    outline: Outline
    class_words: Slots
    text_words: Slots
    template: Table  # for each node, the first that has the same path of tags and classes
    of_text: Floats  # features in rows, blocks in columns
    prose: Floats  # each block's characters, as far as they look like running text


@compiled
def _count_kinds(text: Bytes, at: int, end: int, kinds: Kinds) -> tuple[int, int, int, int, int, int, int, int]:
    length = letters = capitals = digits = punctuation = sentences = char = checksum = 0
    while at < end:
        char, at = read_utf8(text, at, end)
        kind = kinds[char]
        length += _UNSPACED_WEIGHT if kind & UNSPACED else 1
        letters += _UNSPACED_WEIGHT if kind & UNSPACED else kind & LETTER != 0
        capitals += kind & UPPER != 0
        digits += kind & DIGIT != 0
        punctuation += kind & PUNCTUATION != 0
        sentences += kind & TERMINAL != 0
        checksum = checksum * 1_000_003 + char
    return length, letters, capitals, digits, punctuation, sentences, char, checksum


@compiled
def _describe_text(page: Page, kinds: Kinds, words: Slots) -> Floats:
    text, rows = page.blocks
    features, checksums = np.zeros((_OF_TEXT, len(rows)), np.float32), np.empty(len(rows), np.uint64)
    title, (title_start, title_end) = np.zeros(_TITLE_WORDS, np.uint16), page.fields[PAGE_TITLE]
    title = title[: fill_text_words(page.scanned.page, title_start, title_end, kinds, title)]
    for block in range(len(rows)):
        start, end = rows[block, TEXT_START], rows[block, TEXT_END]
        length, letters, capitals, digits, marks, sentences, last, checksum = _count_kinds(text, start, end, kinds)
        checksums[block], size, in_title, word_count = checksum, end - start, 0, 0
        for word in words[block]:
            word_count += word != 0
            for other in title:
                in_title += word == other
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
            in_title / max(word_count, 1),
            (rows[block, LAST_TAG] - rows[block, FIRST_TAG]) / length,
        )
        for number, value in enumerate(described):
            features[number, block] = value
    for block, first in enumerate(first_occurrences(checksums)):
        if first != block:
            features[-2, block], features[-1, first] = block - first, features[-1, first] + 1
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
    prose = np.empty(len(words), np.float32)
    for block in range(len(prose)):
        unlinked = of_text[_LENGTH, block] * max(1 - of_text[_LINK_SHARE, block], 0)
        prose[block] = unlinked if unlinked >= _SHORTEST_PROSE else unlinked / 8
    return Shape(outline, classes, words, _templates(page, outline, classes), of_text, prose)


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


@compiled
def _describe_words(shape: Shape, class_scores: Floats, text_scores: Floats, features: Floats) -> None:
    above, blocks = shape.outline.above, len(shape.prose)
    low, high, total = (
        np.zeros(len(above), np.float32),
        np.zeros(len(above), np.float32),
        np.zeros(len(above), np.float32),
    )
    for number, node in enumerate(shape.outline.node_of):
        least = most = np.float32(0)
        for slot in shape.class_words[number]:
            least, most = min(least, class_scores[slot]), max(most, class_scores[slot])
        low[node], high[node], total[node] = min(low[node], least), max(high[node], most), total[node] + least + most
    path_low, path_high, path_total, faded = low.copy(), high.copy(), total.copy(), total.copy()
    path_low[blocks] = path_high[blocks] = path_total[blocks] = faded[blocks] = 0  # the root says nothing of a block
    for step in range(1, len(above)):
        node = (blocks + step) % len(above)
        path_low[node], path_high[node] = min(low[node], path_low[above[node]]), max(high[node], path_high[above[node]])
        path_total[node] += path_total[above[node]]
        faded[node] += faded[above[node]] * 0.6
    for block in range(blocks):
        count, least, most, summed = 0, np.float32(0), np.float32(0), np.float32(0)
        for slot in shape.text_words[block]:
            score = text_scores[slot]
            count, least, most, summed = count + (slot != 0), min(least, score), max(most, score), summed + score
        for number, value in enumerate((least, most, summed, text_scores[shape.text_words[block, 0]])):
            features[number, block] = value
        features[4, block] = summed / max(count, 1)
        for number, values in enumerate((low, high, total, path_low, path_high, path_total, faded)):
            features[5 + number, block] = values[block]
        node = block
        for level in range(_LEVELS):
            node = above[node]
            for number, values in enumerate((low, high, total)):
                features[12 + 3 * level + number, block] = values[node]


@compiled
def _describe_place(page: Page, shape: Shape, features: Floats) -> None:
    rows, above, lengths = page.blocks.rows, shape.outline.above, shape.of_text[_LENGTH]
    blocks = len(rows)
    length, held = sum_upwards(above, lengths), sum_upwards(above, np.ones(blocks, np.float32))
    linked = sum_upwards(above, lengths * shape.of_text[_LINK_SHARE])
    alike, first_block = np.zeros(len(above), np.float32), np.full(len(above), blocks, np.int32)
    for first in shape.template:
        alike[first] += 1
    title = -1
    for block in range(blocks):
        title = block if title < 0 and rows[block, CONTEXT] & TITLE else title
        node = block
        while first_block[node] == blocks:
            first_block[node], node = block, above[node]
    for block in range(blocks):
        following = min(block + 1, blocks - 1)
        described = (
            block / blocks,
            float(block - title) if title >= 0 else -1e4,
            np.float64(alike[shape.template[block]]),
            float(page.tree.depth[rows[block, ELEMENT]]),
            float(block - first_block[above[block]]),
            float(rows[block, FIRST_TAG] - rows[max(block - 1, 0), LAST_TAG]),
            float(rows[following, FIRST_TAG] - rows[block, LAST_TAG]),
            1.0 * (above[block] == above[max(block - 1, 0)]),
            1.0 * (above[block] == above[following]),
        )
        for number, value in enumerate(described):
            features[number, block] = value
        node, levels_to_title = block, _LEVELS
        for level in range(_LEVELS):
            node = above[node]
            if first_block[node] <= title < first_block[node] + held[node]:
                levels_to_title = min(levels_to_title, level)
            for number, value in enumerate(
                (held[node], linked[node] / length[node], length[node] / held[node], alike[shape.template[node]])
            ):
                features[10 + 4 * level + number, block] = value
        features[9, block] = levels_to_title


@compiled
def _describe_page(page: Page, shape: Shape, features: Floats) -> None:
    contexts, (start, end) = page.blocks.rows[:, CONTEXT], page.fields[PAGE_TYPE]
    prose, lengths = shape.prose.sum() + 1, shape.of_text[_LENGTH]
    features[0], features[1], features[2] = len(contexts), prose, prose / lengths.sum()
    for number, flag in enumerate((COMMENT, ARTICLE, MAIN)):
        within = 0.0
        for block, context in enumerate(contexts):
            within += shape.prose[block] if context & flag else 0
        features[3 + number] = within / prose
    features[6] = holds(page.scanned.page, start, end, _ARTICLE_TYPE)
    features[7] = holds(page.scanned.page, start, end, _PRODUCT_TYPE)
    features[8] = page.fields[META_DATE, 1] + page.fields[LINKED_DATA, 1] > 0


@compiled
def _shift(values: Floats, offset: int, shifted: Floats) -> None:
    for block in range(len(values)):
        shifted[block] = values[block + offset] if 0 <= block + offset < len(values) else -1


@compiled
def describe_blocks(page: Page, shape: Shape, class_scores: Floats, text_scores: Floats, features: Floats) -> None:
    """Fills OWN_FEATURES rows."""
    rows, at = page.blocks.rows, _OF_TEXT
    for number in range(_OF_TEXT):
        _shift(shape.of_text[number], 0, features[number])
    _describe_words(shape, class_scores, text_scores, features[at:])
    _describe_place(page, shape, features[at + _OF_WORDS :])
    _describe_page(page, shape, features[at + _OF_WORDS + _OF_PLACE :])
    at += _OF_WORDS + _OF_PLACE + _OF_PAGE
    for block in range(len(rows)):
        for bit in range(CONTEXT_BITS):
            features[at + bit, block] = rows[block, CONTEXT] >> bit & 1
        tag = page.scanned.tags[page.tree.container[rows[block, ELEMENT]], NAME]
        for number, container in enumerate(_CONTAINERS):
            features[at + CONTEXT_BITS + number, block] = tag == container
    at += CONTEXT_BITS + len(_CONTAINERS)
    for offset in _NEIGHBOURS:
        for feature in (_LENGTH, _LINK_SHARE, _ENDS_SENTENCE):
            _shift(shape.of_text[feature], offset, features[at])
            at += 1


@compiled
def _running_sum(values: Floats) -> Floats:
    sums = np.zeros(len(values) + 1, np.float32)
    for at, value in enumerate(values):
        sums[at + 1] = sums[at] + value
    return sums


@compiled
def _distances_to_strong(mass: Floats, before: Floats, after: Floats) -> None:
    since = until = 1000
    for block in range(len(mass)):
        mirrored = len(mass) - 1 - block
        before[block], after[mirrored] = since, until
        since = 1 if mass[block] >= 2 * _SHORTEST_PROSE else min(since + 1, 1000)
        until = 1 if mass[mirrored] >= 2 * _SHORTEST_PROSE else min(until + 1, 1000)


@compiled
def describe_mass(shape: Shape, mass: Floats, features: Floats) -> None:
    """Fills MASS_FEATURES rows. `mass` is the characters of each block that count as content."""
    above, template, lengths, blocks = shape.outline.above, shape.template, shape.of_text[_LENGTH], len(mass)
    held, length, density = sum_upwards(above, mass), sum_upwards(above, lengths), mass / lengths
    whole, mass_before, length_before = held[blocks] + _ONE, _running_sum(mass), _running_sum(lengths)
    direct, alike_mass, alike_length = np.zeros((3, len(above)), np.float32)
    for block in range(blocks):
        direct[above[block]] += mass[block]
        direct[above[above[block]]] += mass[block] / 2
        alike_mass[template[block]] += mass[block]
        alike_length[template[block]] += lengths[block]
    # For each node: the richest container around it, and the share of the smallest that holds half the mass.
    best, richest, majority = direct.max() + _ONE, direct.copy(), np.ones(len(above), np.float32)
    for node in range(blocks + 1, len(above)):
        richest[node] = max(direct[node], richest[above[node]] if above[node] != blocks else 0)
        majority[node] = held[node] / whole if 2 * held[node] > whole else majority[above[node]]
    core, heaviest = majority.min(), alike_mass.max() + _ONE
    _distances_to_strong(mass, features[11], features[12])
    for block in range(blocks):
        parent, kind = above[block], template[block]
        described = (
            density[block],
            mass[block] / whole,
            mass_before[block] / whole,
            whole,
            direct[parent] / best,
            richest[parent] / best,
            majority[parent] - core,
            core,
            alike_mass[kind] / whole,
            alike_mass[kind] / heaviest,
            alike_mass[kind] / alike_length[kind],
        )
        for number, value in enumerate(described):
            features[number, block] = value
        node, at = block, 13
        for _ in range(_LEVELS):
            node = above[node]
            features[at, block], features[at + 1, block] = held[node] / whole, held[node] / length[node]
            at += 2
        for reach in _WINDOWS:
            for first, last in ((max(block - reach, 0), block), (block + 1, min(block + 1 + reach, blocks))):
                features[at, block] = (mass_before[last] - mass_before[first]) / (
                    length_before[last] - length_before[first] + 1
                )
                at += 1
    for number, offset in enumerate(_NEIGHBOURS):
        _shift(density, offset, features[MASS_FEATURES - len(_NEIGHBOURS) + number])
