"""Describes each block by its own text, its words, its place in the tree, and the kind of page that it is on."""

import numpy as np

from sakin.stages.extract.native.blocks import (
    CODE_BYTES,
    CONTEXT,
    ELEMENT,
    FIRST_TAG,
    FORMULAS,
    LAST_TAG,
    TEXT_END,
    TEXT_START,
)
from sakin.stages.extract.native.context import ARTICLE, COMMENT, CONTEXT_BITS, MAIN, TITLE, UNSEEN
from sakin.stages.extract.native.fields import LINKED_DATA, META_DATE, PAGE_TYPE
from sakin.stages.extract.native.mass import LEVELS, NEIGHBOURS, shift
from sakin.stages.extract.native.names import TAG, as_bytes, holds
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.places import HEADING_LEVEL, LIST_DEPTH, TABLE
from sakin.stages.extract.native.scanner import NAME
from sakin.stages.extract.native.shape import ENDS_SENTENCE, LENGTH, LINK_SHARE, OF_TEXT, Floats, Shape, sum_upwards
from sakin.text.compiler import compiled

_CONTAINERS = tuple(TAG[name] for name in ("p", "div", "li", "td", "h2", "h3"))
_ARTICLE_TYPE, _PRODUCT_TYPE = as_bytes("article"), as_bytes("product")

_OF_WORDS, _OF_PLACE, _OF_PAGE = 12 + 3 * LEVELS, 10 + 4 * LEVELS, 9
OWN_FEATURES = OF_TEXT + _OF_WORDS + _OF_PLACE + _OF_PAGE + CONTEXT_BITS + len(_CONTAINERS) + 3 * len(NEIGHBOURS)
_OF_STRUCTURE, _OF_DESCRIPTION = 13, 4
STRUCTURE_FEATURES = _OF_STRUCTURE + _OF_DESCRIPTION
_LONG_BLOCK, _FEWEST_SHARED_WORDS = 150, 6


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
        for level in range(LEVELS):
            node = above[node]
            for number, values in enumerate((low, high, total)):
                features[12 + 3 * level + number, block] = values[node]


@compiled
def _describe_place(page: Page, shape: Shape, features: Floats) -> None:
    rows, above, lengths = page.blocks.rows, shape.outline.above, shape.of_text[LENGTH]
    blocks = len(rows)
    length, held = sum_upwards(above, lengths), sum_upwards(above, np.ones(blocks, np.float32))
    linked = sum_upwards(above, lengths * shape.of_text[LINK_SHARE])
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
        node, levels_to_title = block, LEVELS
        for level in range(LEVELS):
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
    prose, lengths = shape.prose.sum() + 1, shape.of_text[LENGTH]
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
def describe_blocks(page: Page, shape: Shape, class_scores: Floats, text_scores: Floats, features: Floats) -> None:
    """Fills OWN_FEATURES rows."""
    rows, at = page.blocks.rows, OF_TEXT
    for number in range(OF_TEXT):
        shift(shape.of_text[number], 0, features[number])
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
    for offset in NEIGHBOURS:
        for feature in (LENGTH, LINK_SHARE, ENDS_SENTENCE):
            shift(shape.of_text[feature], offset, features[at])
            at += 1


@compiled
def _describe_by_description(shape: Shape, features: Floats) -> None:
    """A page's description is often its first paragraph, and then shows where the content begins."""
    shared, above, blocks = shape.in_description, shape.outline.above, len(shape.prose)
    best = int(shared.argmax())
    holds_best, node = np.zeros(len(above), np.bool_), best
    while not holds_best[node]:
        holds_best[node], node = True, above[node]
    for block in range(blocks):
        node, levels = block, 0
        while not holds_best[node] and levels < 2 * LEVELS:
            node, levels = above[node], levels + 1
        is_found = shared[best] >= _FEWEST_SHARED_WORDS
        features[0, block], features[1, block] = shared[block], shared[best]
        features[2, block], features[3, block] = (block - best, levels) if is_found else (-10_000, -1)


@compiled
def describe_structure(page: Page, shape: Shape, text_scores: Floats, features: Floats) -> None:
    """Fills STRUCTURE_FEATURES rows: code, formulas and tables, and whether the page has any content at all."""
    rows, places, lengths = page.blocks.rows, shape.places, shape.of_text[LENGTH]
    _describe_by_description(shape, features[_OF_STRUCTURE:])
    longest = long_blocks = sentences = code = worth = whole = 0.0
    for block in range(len(rows)):
        longest, whole = max(longest, shape.prose[block]), whole + shape.prose[block]
        long_blocks += shape.prose[block] > _LONG_BLOCK
        sentences += shape.of_text[ENDS_SENTENCE, block]
        code += lengths[block] * rows[block, CODE_BYTES] / (rows[block, TEXT_END] - rows[block, TEXT_START])
        for slot in shape.text_words[block]:
            worth += text_scores[slot] * shape.prose[block]
    for block in range(len(rows)):
        described = (
            rows[block, CODE_BYTES] / (rows[block, TEXT_END] - rows[block, TEXT_START]),
            float(rows[block, FORMULAS]),
            1.0 * (places[block, TABLE] > 0),
            float(places[block, HEADING_LEVEL]),
            float(places[block, LIST_DEPTH]),
            1.0 * (rows[block, CONTEXT] & UNSEEN != 0),
            float(places[min(block + 1, len(rows) - 1), HEADING_LEVEL]),
            float(places[max(block - 1, 0), HEADING_LEVEL]),
            longest,
            long_blocks,
            sentences,
            code / (whole + 1),
            worth / (whole + 1),
        )
        for number, value in enumerate(described):
            features[number, block] = value
