"""The normalize stage."""

import re
from typing import Literal

from sakin.core.document import LINKED_HOSTS, Document
from sakin.core.stage import Stage, StageSettings
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.normalize import japanese
from sakin.stages.normalize.markup import remove_markup
from sakin.stages.normalize.mojibake import may_hold_mojibake, repair_mojibake
from sakin.text.characters import INVISIBLE, classify, kinds_within
from sakin.text.compatibility import nfc, nfkc
from sakin.text.prose import outside_code

_NAMES_MARKUP = re.compile(r"\b(?:html|markup|tags|ampersands?)\b|タグ|マークアップ", re.IGNORECASE)
_LINE_END = re.compile("\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*+[a-zA-Z]")
_REMOVED = "\x00-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\ud800-\udfff"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# In Thai, Lao, Burmese and Khmer a zero-width space is the word boundary.
_INVISIBLE = re.compile(f"[{_REMOVED}\u200b](?<![{_SOUTHEAST_ASIAN}]\u200b)")
# Joiners shape Arabic and Indic letters and join emoji. Beside these letters, they only hide a word from a search.
_ALPHABETS = "0-9A-Za-zÀ-ɏͰ-ԯぁ-ヿ\u4e00-\u9fff"
_STRAY_JOINERS = re.compile(f"(?<=[{_ALPHABETS}])[\u200c\u200d]++(?![^{_ALPHABETS}\\s.,@])")


class NormalizeSettings(StageSettings):
    form: Literal["NFC", "NFKC"] | None = "NFC"
    spare_code: bool = False
    spare_notation: bool = True
    remove_stray_joiners: bool = False
    repair_mojibake: bool = True
    decode_entities: bool = True
    remove_tags: bool = True
    japanese_marks: bool = False
    expand_iteration_marks: bool = False
    modernise_kanji: bool = False


def _remove_invisible(text: str) -> str:
    return _INVISIBLE.sub("", _COLOUR_CODE.sub("", _LINE_END.sub("\n", text)))


class NormalizeStage(Stage[NormalizeSettings]):
    Settings = NormalizeSettings
    version = 2
    libraries = ("ftfy",)

    def __init__(self, settings: NormalizeSettings) -> None:
        super().__init__(settings)
        steps = (
            (settings.japanese_marks, japanese.unify_marks),
            (settings.expand_iteration_marks, japanese.expand_iteration_marks),
            (settings.modernise_kanji, japanese.modernise_kanji),
        )
        self._japanese_steps = [step for wanted, step in steps if wanted]
        self.normalize("Loads the kernels, e\u0301 too.")

    def judge(self, document: Document) -> Verdict:
        segments = [
            self.normalize(segment, is_extracted=LINKED_HOSTS in document.signals) for segment in document.segments
        ]
        if not any(map(str.strip, segments)):
            return Drop("no_text", 0, 1)
        return Keep(segments if segments != document.segments else None)

    def normalize(self, text: str, *, is_extracted: bool = False) -> str:
        settings, given = self.settings, text
        chars, kinds = classify(text)
        # First, because mojibake is partly made of control characters and soft hyphens.
        if settings.repair_mojibake and not text.isascii() and may_hold_mojibake(chars):
            repaired = repair_mojibake(text)
            # Mojibake that stands only in code is an example, and stays.
            is_example = repaired != text and "`" in text and outside_code(text, repair_mojibake) == text
            text = text if is_example else repaired
        if text is not given or kinds_within(kinds, 0, len(kinds)) & INVISIBLE:
            text = _remove_invisible(text)
        plain = remove_markup(text, tags=settings.remove_tags, entities=settings.decode_entities)
        # Tags that survive extraction were visible on the page. On a page about markup they are examples, and stay.
        if plain is not text and not (is_extracted and _NAMES_MARKUP.search(text)):
            text = _remove_invisible(plain)  # an entity may have stood for one
        if settings.remove_stray_joiners and ("\u200c" in text or "\u200d" in text):
            text = _STRAY_JOINERS.sub("", text)
        return outside_code(text, self._reform) if settings.spare_code and not text.isascii() else self._reform(text)

    def _reform(self, text: str) -> str:
        for step in self._japanese_steps:
            text = step(text)
        if self.settings.form == "NFKC":
            return nfkc(text, spare_notation=self.settings.spare_notation)
        return nfc(text) if self.settings.form else text
