"""Chooses a page's blocks by their scores and sets them as text."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import CONTEXT, FORMULAS, LINK_BYTES, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import ASIDE, COMMENT, FOOTER, FORM_FIELD, HIDDEN, NAV, PREFORMATTED
from sakin.stages.extract.native.inline import without_markers
from sakin.stages.extract.native.model import load_model, score_blocks
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.render import render
from sakin.stages.extract.native.selection import choose_blocks
from sakin.stages.extract.native.shape import shape_of
from sakin.stages.extract.settings import ExtractSettings
from sakin.text.characters import kinds_table

# The least score of a chosen block, as a multiple of the one that gives the best expected F1.
_STRICTNESS = {"precision": 1.55, "balanced": 1.13, "recall": 0.45}
_SHORTEST_COMMENT, _SHORTEST_PREVIEW_BLOCK = 20, 80
_PREVIEW_BLOCKS = 40


class NativeExtractor:
    def __init__(self, settings: ExtractSettings, model: Path) -> None:
        self._settings, self._model = settings, load_model(model)

    def __call__(self, _: bytes, page: Page) -> str:
        if not len(page.blocks.rows):
            return ""
        shape = shape_of(page, kinds_table())
        chosen = choose_blocks(page, shape, score_blocks(page, shape, self._model), _STRICTNESS[self._settings.favor])
        if self._settings.comments:
            in_comment = page.blocks.rows[:, CONTEXT] & (COMMENT | FORM_FIELD | NAV | ASIDE | HIDDEN) == COMMENT
            chosen |= in_comment & _is_prose(page, _SHORTEST_COMMENT)
        return render(
            page, shape.places, chosen, markdown=self._settings.format == "markdown", mark_code=self._settings.mark_code
        )


def _is_prose(page: Page, shortest: int) -> NDArray[np.bool_]:
    rows = page.blocks.rows
    sizes = rows[:, TEXT_END] - rows[:, TEXT_START]
    is_prose: NDArray[np.bool_] = (sizes >= shortest) & (2 * rows[:, LINK_BYTES] < sizes)
    return is_prose


def preview(page: Page) -> str:
    """Paragraphs from all over the page, without a model: enough to tell its language."""
    text, rows = page.blocks
    is_plain = (rows[:, CONTEXT] & (NAV | FOOTER | HIDDEN | PREFORMATTED) == 0) & (rows[:, FORMULAS] == 0)
    rows = rows[_is_prose(page, _SHORTEST_PREVIEW_BLOCK) & is_plain]
    spans = rows[:: len(rows) // _PREVIEW_BLOCKS + 1, : TEXT_END + 1].tolist()
    return without_markers(b" ".join([text.data[start:end] for start, end in spans]).decode(errors="replace"))
