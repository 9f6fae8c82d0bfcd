"""From the blocks' scores to the blocks that are kept. Code, formulas, tables and lists are kept whole."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import CODE_BYTES, CONTEXT, FORMULAS, LINK_BYTES, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import ASIDE, COMMENT, FOOTER, HIDDEN, LIST, NAV, PREFORMATTED, UNSEEN
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.places import HEADING_LEVEL, OUTER_LIST, TABLE
from sakin.stages.extract.native.scanner import Table, find
from sakin.stages.extract.native.shape import LENGTH, SINCE_ITS_COPY, Floats, Shape
from sakin.text.compiler import compiled, compiled_leaf

Mask = NDArray[np.bool_]

# A page has no content if no block scores this much, and all together promise fewer characters than this.
_LEAST_BEST_SCORE, _FEWEST_EXPECTED_CHARACTERS = 0.3, 1500
_NEAR_THE_BEST = 0.9  # however strict the choice, the best blocks are chosen
_APART = NAV | FOOTER | ASIDE | COMMENT | HIDDEN
_LONGEST_GAP = 3  # blocks between the content and a listing or formula that belongs to it
_ENOUGH_OF_A_TABLE, _ENOUGH_OF_A_LIST = 0.1, 0.5
_SHORTEST_DOUBLE, _FARTHEST_DOUBLE = 80, 3
_BACKSLASH = ord("\\")


@compiled_leaf
def _best_threshold(scores: Floats, lengths: Floats) -> float:
    """A block raises the expected F1 if its score is over half of that F1, which a few rounds settle."""
    threshold = 0.0
    for _ in range(5):
        content = found = chosen = 0.0
        for block, score in enumerate(scores):
            content += score * lengths[block]
            found += score * lengths[block] * (score >= threshold)
            chosen += lengths[block] * (score >= threshold)
        threshold = found / (chosen + content)
    return threshold


@compiled_leaf
def _complete_groups(places: Table, column: int, lengths: Floats, may_join: Mask, chosen: Mask) -> None:
    """A table with some cells missing says something else, so it is taken whole or not at all. Lists only grow."""
    start = 0
    while start < len(places):
        end, whole, taken = start, 0.0, 0.0
        while end < len(places) and places[end, column] == places[start, column]:
            whole, taken = whole + lengths[end], taken + lengths[end] * chosen[end]
            end += 1
        for block in range(start, end if places[start, column] else start):
            if column == TABLE:
                chosen[block] = taken >= _ENOUGH_OF_A_TABLE * whole
            else:
                chosen[block] |= may_join[block] and taken >= _ENOUGH_OF_A_LIST * whole
        start = end


@compiled_leaf
def _spread_to(is_technical: Mask, rows: Table, places: Table, step: int, chosen: Mask) -> None:
    """Going one way, chooses each listing or formula that is near a chosen block, and the headings between them."""
    last = -1
    for block in range(0 if step > 0 else len(rows) - 1, len(rows) if step > 0 else -1, step):
        is_near = last >= 0 and abs(block - last) <= _LONGEST_GAP + 1
        if is_technical[block] and is_near and not rows[block, CONTEXT] & ~rows[last, CONTEXT] & _APART:
            for between in range(last, block, step):
                chosen[between] |= places[between, HEADING_LEVEL] > 0
            chosen[block] = True
        last = block if chosen[block] else last


@compiled_leaf
def _leave_out_unseen(rows: Table, shape: Shape, chosen: Mask) -> None:
    """Hidden text stays only where it is most of the content, which a script was to show.

    A paragraph that has just been seen is a copy for another size of screen, or for an enlarged picture.
    """
    lengths, since_copy, balance = shape.of_text[LENGTH], shape.of_text[SINCE_ITS_COPY], 0.0
    for block in range(len(rows)):
        balance += chosen[block] * (lengths[block] if rows[block, CONTEXT] & UNSEEN else -lengths[block])
    for block in range(len(rows)):
        is_plain = not (rows[block, CONTEXT] & (PREFORMATTED | LIST) or shape.places[block, TABLE])
        is_double = is_plain and 0 < since_copy[block] <= _FARTHEST_DOUBLE and lengths[block] >= _SHORTEST_DOUBLE
        if (is_double and chosen[block - int(since_copy[block])]) or (balance < 0 and rows[block, CONTEXT] & UNSEEN):
            chosen[block] = False


@compiled
def choose_blocks(page: Page, shape: Shape, scores: Floats, strictness: float) -> Mask:
    (text, rows), lengths, best = page.blocks, shape.of_text[LENGTH], scores.max()
    chosen, is_technical, may_join = np.zeros((3, len(rows)), np.bool_)
    threshold = min(strictness * _best_threshold(scores, lengths), _NEAR_THE_BEST * best)
    expected = 0.0
    for block, score in enumerate(scores):
        expected += score * shape.prose[block]
    if best < _LEAST_BEST_SCORE * min(strictness, 1.0) and expected < _FEWEST_EXPECTED_CHARACTERS:
        return chosen
    for block in range(len(rows)):
        start, end = rows[block, TEXT_START], rows[block, TEXT_END]
        is_unlinked = 2 * rows[block, LINK_BYTES] < end - start
        has_tex = rows[block, FORMULAS] > 0 or find(text[:end], _BACKSLASH, start) < end
        is_technical[block] = is_unlinked and (has_tex or 10 * rows[block, CODE_BYTES] >= 7 * (end - start))
        may_join[block] = is_unlinked and not rows[block, CONTEXT] & _APART
        chosen[block] = scores[block] >= threshold
    for step in (1, -1):
        _spread_to(is_technical, rows, shape.places, step, chosen)
    for column in (TABLE, OUTER_LIST):
        _complete_groups(shape.places, column, lengths, may_join, chosen)
    _leave_out_unseen(rows, shape, chosen)
    return chosen
