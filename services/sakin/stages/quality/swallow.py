"""The quality stage for Japanese: the Swallow corpus's rules, and a share of particles in place of stop words."""

import unicodedata
from typing import Literal

from pydantic import Field

from sakin.core.document import SEGMENT_SEPARATOR, Document
from sakin.core.stage import Count, Share
from sakin.core.verdict import Keep, Verdict
from sakin.stages.quality.limits import Phrases, Ratio, RuleSet
from sakin.stages.quality.settings import NGRAM_REASONS, RepetitionLimits
from sakin.stages.quality.swallow_signals import SIGNALS, measure
from sakin.text.characters import classify
from sakin.text.compatibility import nfkc
from sakin.text.prose import prose_of

_FOOTER_LINES, _FOOTER_SHARE = 10, 0.3


class SwallowSettings(RepetitionLimits):
    reasons = {  # noqa: RUF012
        "min_japanese_characters": "too_short",
        "min_japanese_share": "little_japanese",
        "min_hiragana_share": "few_hiragana",
        "max_katakana_share": "mostly_katakana",
        "min_particle_share": "few_particles",
        "min_mean_sentence_length": "short_sentences",
        "max_mean_sentence_length": "long_sentences",
        "max_longest_sentence": "overlong_sentence",
        "max_ellipsis_sentence_share": "ellipsis_sentences",
        "max_repeated_line_share": "repeated_lines",
        "max_repeated_line_char_share": "repeated_line_chars",
        "max_repeated_sentence_share": "repeated_sentences",
        "max_repeated_sentence_char_share": "repeated_sentence_chars",
        **NGRAM_REASONS,
    }

    rule_set: Literal["swallow", "japanese_prose"] = "swallow"
    min_japanese_characters: Count | None = 400
    min_japanese_share: Share | None = 0.5
    min_hiragana_share: Share | None = 0.2
    max_katakana_share: Share | None = 0.5
    min_particle_share: Share | None = 0.05
    min_mean_sentence_length: Ratio | None = 20
    max_mean_sentence_length: Ratio | None = 90
    max_longest_sentence: Count | None = 200
    max_ellipsis_sentence_share: Share | None = 0.2
    max_repeated_sentence_share: Share | None = 0.30
    max_repeated_sentence_char_share: Share | None = 0.20
    footer_phrases: Phrases = Field(
        default=[
            *["all rights reserved", "無断転載", "禁じます", "この記事へのトラックバック", "この記事へのコメント"],
            *["コメントを書く", "ページの先頭へ", "プライバシーポリシー", "特定商取引法", "スポンサーリンク"],
        ]
    )


class JapaneseProseSettings(SwallowSettings):
    """The same signals, measured on prose alone. No line is removed, and only clearly broken prose is dropped."""

    spare_code_blocks: bool = True
    footer_phrases: Phrases = Field(default=[])

    # Too little of it
    min_japanese_characters: Count | None = 40
    # Looping
    max_repeated_10gram_share: Share | None = 0.25
    # Not sentences
    min_hiragana_share: Share | None = 0.1
    min_particle_share: Share | None = 0.04
    max_mean_sentence_length: Ratio | None = 300

    # Swallow's other limits
    min_japanese_share: Share | None = None
    max_katakana_share: Share | None = None
    min_mean_sentence_length: Ratio | None = None
    max_longest_sentence: Count | None = None
    max_ellipsis_sentence_share: Share | None = None
    max_repeated_line_share: Share | None = None
    max_repeated_line_char_share: Share | None = None
    max_repeated_sentence_share: Share | None = None
    max_repeated_sentence_char_share: Share | None = None
    max_top_2gram_share: Ratio | None = None
    max_top_3gram_share: Ratio | None = None
    max_top_4gram_share: Ratio | None = None
    max_repeated_5gram_share: Share | None = None
    max_repeated_6gram_share: Share | None = None
    max_repeated_7gram_share: Share | None = None
    max_repeated_8gram_share: Share | None = None
    max_repeated_9gram_share: Share | None = None


class SwallowStage(RuleSet[SwallowSettings]):
    Settings = SwallowSettings
    signals = SIGNALS

    def __init__(self, settings: SwallowSettings) -> None:
        super().__init__(settings)
        self._footer_phrases = [phrase.lower() for phrase in settings.footer_phrases]
        self.judge(Document("Loads the kernels."))

    def judge(self, document: Document) -> Verdict:
        segments = [*document.segments[:-1], *map(self._without_footer, document.segments[-1:])]
        text = SEGMENT_SEPARATOR.join(segments)
        reading = prose_of(text) if self.settings.spare_code_blocks else None
        prose = reading.text if reading and len(reading.chars) != len(text) else text
        # In one form whatever the recipe's, so that the verdict is the same before NFKC and after it.
        prose = prose if unicodedata.is_normalized("NFKC", prose) else nfkc(prose, spare_notation=False)
        values = measure(*classify(prose.replace("...", "…") if "." in prose else prose))
        signals = dict(zip(SIGNALS, values.tolist(), strict=True))
        if reading:
            signals["japanese_characters"] = reading.with_other_words(signals["japanese_characters"])
        return self.objection(document, signals) or Keep(segments if segments != document.segments else None, signals)

    def _without_footer(self, text: str) -> str:
        lines = text.rsplit("\n", _FOOTER_LINES)
        tail = text[len(lines[0]) :].lower()
        if not (phrases := [phrase for phrase in self._footer_phrases if phrase[0] in tail and phrase in tail]):
            return text

        def is_footer(line: str) -> bool:
            return sum(len(phrase) for phrase in phrases if phrase in line.lower()) > _FOOTER_SHARE * len(line)

        return "\n".join([lines[0], *(line for line in lines[1:] if not is_footer(line))]).rstrip()


class JapaneseProseStage(SwallowStage):
    Settings = JapaneseProseSettings
