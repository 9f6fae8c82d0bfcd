"""Chooses a page's blocks by their scores and sets them as text."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.stages.extract.native.blocks import CONTEXT, LINK_BYTES, TEXT_END, TEXT_START
from sakin.stages.extract.native.context import ASIDE, COMMENT, FOOTER, FORM_FIELD, HIDDEN, NAV
from sakin.stages.extract.native.model import load_model, score_blocks
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.render import render
from sakin.stages.extract.native.shape import shape_of
from sakin.stages.extract.settings import ExtractSettings
from sakin.text.characters import kinds_table

_LEAST_SCORE = {"precision": 0.7, "balanced": 0.45, "recall": 0.2}
# On a page where the model is sure of nothing, the best blocks are still its content.
_NEAR_THE_BEST, _HOPELESS = 0.8, 0.1
_SHORTEST_COMMENT, _SHORTEST_PREVIEW_BLOCK = 20, 80
_PREVIEW_BLOCKS = 40


class NativeExtractor:
    def __init__(self, settings: ExtractSettings, model: Path) -> None:
        self._settings, self._model = settings, load_model(model)

    def __call__(self, _: bytes, page: Page) -> str:
        if not len(page.blocks.rows):
            return ""
        scores = score_blocks(page, shape_of(page, kinds_table()), self._model)
        chosen = scores >= max(min(_LEAST_SCORE[self._settings.favor], _NEAR_THE_BEST * scores.max()), _HOPELESS)
        if self._settings.comments:
            in_comment = page.blocks.rows[:, CONTEXT] & (COMMENT | FORM_FIELD | NAV | ASIDE | HIDDEN) == COMMENT
            chosen |= in_comment & _is_prose(page, _SHORTEST_COMMENT)
        return render(page, chosen, markdown=self._settings.format == "markdown", fences=self._settings.mark_code)


def _is_prose(page: Page, shortest: int) -> NDArray[np.bool_]:
    rows = page.blocks.rows
    sizes = rows[:, TEXT_END] - rows[:, TEXT_START]
    is_prose: NDArray[np.bool_] = (sizes >= shortest) & (2 * rows[:, LINK_BYTES] < sizes)
    return is_prose


def preview(page: Page) -> str:
    """Paragraphs from all over the page, without a model: enough to tell its language."""
    text, rows = page.blocks
    rows = rows[_is_prose(page, _SHORTEST_PREVIEW_BLOCK) & (rows[:, CONTEXT] & (NAV | FOOTER | HIDDEN) == 0)]
    spans = rows[:: len(rows) // _PREVIEW_BLOCKS + 1, : TEXT_END + 1].tolist()
    return b" ".join([text.data[start:end] for start, end in spans]).decode(errors="replace")
