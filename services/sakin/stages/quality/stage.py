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
from sakin.stages.quality.settings import ProseSettings, QualitySettings
from sakin.stages.quality.signals import SIGNALS, measure
from sakin.stages.quality.swallow import JapaneseProseStage, SwallowStage
from sakin.text.characters import Chars, classify, lower_case, to_text
from sakin.text.hashing import hash_word
from sakin.text.prose import Prose, prose_of, split_code_blocks
from sakin.text.tokens import split_unspaced, token_spans


class QualityStage(RuleSet[QualitySettings]):
    Settings = QualitySettings

    @classmethod
    def variant(cls, settings: Mapping[str, Any]) -> type[BaseStage[Any]]:
        return _RULE_SETS.get(str(settings.get("rule_set")), cls)

    def __init__(self, settings: QualitySettings) -> None:
        super().__init__(settings)
        self._reads_ocr = settings.max_misread_word_share is not None
        self.signals = (*SIGNALS, misreading.SIGNAL) if self._reads_ocr else SIGNALS
        self._line_rules = line_rules(settings)
        self._stop_list = np.array(sorted({hash_word(word) for word in settings.stop_word_list}), np.uint64)
        self.judge(Document("Loads the kernels."))

    def judge(self, document: Document) -> Verdict:
        if self.settings.edits_text:
            return self._judge_and_edit(document)
        text = document.text
        prose = prose_of(text) if self.settings.spare_code_blocks else Prose(*classify(text), 0)
        signals, _ = self._measure(prose)
        return self.objection(document, signals) or Keep(signals=signals)

    def _measure(self, prose: Prose) -> tuple[dict[str, float], Mask]:
        chars, kinds = prose.chars, prose.kinds
        starts, ends = token_spans(chars, kinds)
        if self.settings.split_unspaced:
            starts, ends = split_unspaced(kinds, starts, ends)
        limits = self._line_rules, self._stop_list, self.settings.short_line_length
        values, kept = measure(chars, lower_case(chars), kinds, starts, ends, *limits)
        signals = dict(zip(SIGNALS, values.tolist(), strict=True))
        signals["words"] = prose.with_other_words(signals["words"])
        if self._reads_ocr:
            signals[misreading.SIGNAL] = misreading.misread_word_share(chars, kinds)
        return signals, kept

    def _judge_and_edit(self, document: Document) -> Verdict:
        """C4 edits whole lines, so here only fenced code can be spared."""
        spare = self.settings.spare_code_blocks
        segments = [split_code_blocks(segment) if spare else [segment] for segment in document.segments]
        prose = [piece for pieces in segments for piece in pieces[::2]]
        chars, kinds = classify(SEGMENT_SEPARATOR.join(prose))
        signals, kept = self._measure(Prose(chars, kinds, 0))
        if drop := self.objection(document, signals):
            return drop
        edited = _edited_pieces(prose, chars, kept)
        for pieces in segments:
            pieces[::2] = [next(edited) for _ in pieces[::2]]
        texts = ["\n".join(filter(None, pieces)) for pieces in segments]
        return Keep(texts, signals) if any(texts) else Drop("no_lines_left", 0, 1, signals=signals)


class ProseStage(QualityStage):
    Settings = ProseSettings


_RULE_SETS: dict[str, type[BaseStage[Any]]] = {
    "fineweb": QualityStage,
    "prose": ProseStage,
    "swallow": SwallowStage,
    "japanese_prose": JapaneseProseStage,
}


def _edited_pieces(prose: list[str], chars: Chars, kept: Mask) -> Iterator[str]:
    start = 0
    for piece in prose:
        end = start + len(piece)
        yield to_text(chars[start:end][kept[start:end]]).strip()
        start = end + len(SEGMENT_SEPARATOR)
