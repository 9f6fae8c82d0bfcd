"""The quality stage: measures a document, then applies the rules that are on."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sakin.core.document import SEGMENT_SEPARATOR, Document
from sakin.core.stage import BaseStage
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.quality import misreading
from sakin.stages.quality.limits import RuleSet
from sakin.stages.quality.line_edits import Mask, line_rules
from sakin.stages.quality.settings import QualitySettings
from sakin.stages.quality.signals import SIGNALS, measure
from sakin.stages.quality.swallow import SwallowStage
from sakin.text.characters import Chars, classify, lower_case, to_text
from sakin.text.code_blocks import split_code_blocks
from sakin.text.hashing import hash_word
from sakin.text.tokens import split_unspaced, token_spans


class QualityStage(RuleSet[QualitySettings]):
    Settings = QualitySettings

    @classmethod
    def variant(cls, settings: Mapping[str, Any]) -> type[BaseStage[Any]]:
        return SwallowStage if settings.get("rule_set") == "swallow" else cls

    def __init__(self, settings: QualitySettings) -> None:
        super().__init__(settings)
        self._reads_ocr = settings.max_misread_word_share is not None
        self.signals = (*SIGNALS, misreading.SIGNAL) if self._reads_ocr else SIGNALS
        self._line_rules = line_rules(settings)
        self._stop_list = np.array(sorted({hash_word(word) for word in settings.stop_word_list}), np.uint64)
        self.judge(Document("Loads the kernels."))

    def judge(self, document: Document) -> Verdict:
        spare = self.settings.spare_code_blocks
        segments = [split_code_blocks(segment) if spare else [segment] for segment in document.segments]
        prose = [piece for pieces in segments for piece in pieces[::2]]
        chars, kinds = classify(SEGMENT_SEPARATOR.join(prose))
        starts, ends = token_spans(chars, kinds)
        if self.settings.split_unspaced:
            starts, ends = split_unspaced(kinds, starts, ends)
        limits = self._line_rules, self._stop_list, self.settings.short_line_length
        values, kept = measure(chars, lower_case(chars), kinds, starts, ends, *limits)
        signals = dict(zip(SIGNALS, values.tolist(), strict=True))
        if self._reads_ocr:
            signals[misreading.SIGNAL] = misreading.misread_word_share(chars, kinds)
        if drop := self.objection(document, signals):
            return drop
        if not self.settings.edit_lines:
            return Keep(signals=signals)
        edited = _edited_pieces(prose, chars, kept)
        for pieces in segments:
            pieces[::2] = [next(edited) for _ in pieces[::2]]
        texts = ["\n".join(filter(None, pieces)) for pieces in segments]
        return Keep(texts, signals) if any(texts) else Drop("no_lines_left", 0, 1, signals=signals)


def _edited_pieces(prose: list[str], chars: Chars, kept: Mask) -> Iterator[str]:
    start = 0
    for piece in prose:
        end = start + len(piece)
        yield to_text(chars[start:end][kept[start:end]]).strip()
        start = end + len(SEGMENT_SEPARATOR)
