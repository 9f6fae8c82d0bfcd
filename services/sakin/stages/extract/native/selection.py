"""From the blocks' scores to the blocks that are kept. A table, a list or a listing is kept with what it belongs to."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import CODE_BYTES, CONTEXT, FORMULAS, LINK_BYTES, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import ASIDE, COMMENT, FOOTER, HIDDEN, NAV, UNSEEN
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.places import HEADING_LEVEL, OUTER_LIST, TABLE
from sakin.stages.extract.native.scanner import Table, find
from sakin.stages.extract.native.shape import Floats
from sakin.text.compiler import compiled

Mask = NDArray[np.bool_]

# On a page where the model is sure of nothing, the best blocks are still its content.
_NEAR_THE_BEST, _HOPELESS = 0.8, 0.1
_APART = NAV | FOOTER | ASIDE | COMMENT | HIDDEN
_LONGEST_GAP, _LONGEST_CONNECTOR = 3, 120
_BACKSLASH = ord("\\")


@compiled
def _complete_groups(groups: Table, sizes: Table, may_join: Mask, chosen: Mask) -> None:
    """Chooses the rest of each run of blocks in one table or list, if a good part of it is chosen."""
    start = 0
    while start < len(groups):
        end = start + 1
        while end < len(groups) and groups[end] == groups[start]:
            end += 1
        if groups[start] and 2 * (sizes[start:end] * chosen[start:end]).sum() >= sizes[start:end].sum():
            chosen[start:end] |= may_join[start:end]
        start = end


@compiled
def _spread_to(wanted: Mask, may_bridge: Mask, apart: Table, chosen: Mask) -> None:
    """Chooses each wanted block that follows a chosen one, with up to a few short blocks between them."""
    last = -_LONGEST_GAP - 2
    for block in range(len(chosen)):
        is_near = block - last <= _LONGEST_GAP + 1 and not apart[block] & ~apart[last]
        if wanted[block] and is_near:
            chosen[last:block] |= may_bridge[last:block]
            chosen[block] = True
        if chosen[block]:
            last = block


@compiled
def choose_blocks(page: Page, places: Table, scores: Floats, least_score: float) -> Mask:
    text, rows = page.blocks
    chosen = scores >= max(min(least_score, _NEAR_THE_BEST * scores.max()), _HOPELESS)
    sizes, apart = rows[:, TEXT_END] - rows[:, TEXT_START], rows[:, CONTEXT] & _APART
    is_unlinked, is_unseen = 2 * rows[:, LINK_BYTES] < sizes, rows[:, CONTEXT] & UNSEEN != 0
    is_technical = (10 * rows[:, CODE_BYTES] >= 7 * sizes) | (rows[:, FORMULAS] > 0)
    for block in range(len(rows)):
        end = rows[block, TEXT_END]
        is_technical[block] |= find(text[:end], _BACKSLASH, rows[block, TEXT_START]) < end
    is_technical &= is_unlinked
    may_bridge = is_unlinked & (sizes <= _LONGEST_CONNECTOR) & (places[:, HEADING_LEVEL] > 0)
    _spread_to(is_technical, may_bridge, apart, chosen)
    _spread_to(is_technical[::-1].copy(), may_bridge[::-1].copy(), apart[::-1].copy(), chosen[::-1])
    _complete_groups(places[:, TABLE].copy(), sizes, np.ones_like(chosen), chosen)
    _complete_groups(places[:, OUTER_LIST].copy(), sizes, is_unlinked & (apart == 0), chosen)
    # Hidden text stays only where it is most of the content, which a script was to show.
    if 2 * (sizes * (chosen & is_unseen)).sum() < (sizes * chosen).sum():
        chosen &= ~is_unseen
    return chosen
