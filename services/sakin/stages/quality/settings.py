"""The limits of FineWeb's rules, and of the further ones."""

from typing import Annotated, Literal

from pydantic import Field

from sakin.core.stage import ONE_OR_MANY, Count, Share
from sakin.stages.quality.limits import Limits, Phrases, Ratio

NGRAM_REASONS = {
    **{f"max_top_{n}gram_share": f"top_{n}gram" for n in range(2, 5)},
    **{f"max_repeated_{n}gram_share": f"repeated_{n}grams" for n in range(5, 11)},
}
REASONS = {
    "max_repeated_paragraph_share": "repeated_paragraphs",
    "max_repeated_paragraph_char_share": "repeated_paragraph_chars",
    "max_repeated_line_share": "repeated_lines",
    "max_repeated_line_char_share": "repeated_line_chars",
    **NGRAM_REASONS,
    "min_words": "too_few_words",
    "max_words": "too_many_words",
    "min_mean_word_length": "short_words",
    "max_mean_word_length": "long_words",
    "max_hash_ratio": "many_hashes",
    "max_ellipsis_ratio": "many_ellipses",
    "max_bullet_line_share": "mostly_bullets",
    "max_ellipsis_line_share": "ellipsis_lines",
    "min_letter_token_share": "few_letter_tokens",
    "min_stop_words": "no_stop_words",
    "max_lorem_ipsum_lines": "lorem_ipsum",
    "max_curly_bracket_lines": "curly_bracket",
    "min_sentences": "too_few_sentences",
    "min_terminal_line_share": "unpunctuated_lines",
    "max_short_line_share": "short_lines",
    "max_edited_repeat_char_share": "repeats_after_edit",
    "max_newline_ratio": "list_like",
    "min_characters": "too_short",
    "max_digit_symbol_share": "digits_and_symbols",
    "max_top_word_share": "one_word_dominates",
    "max_line_run": "line_run",
    "min_stop_word_share": "few_stop_words",
    "min_letter_share": "few_letters",
    "max_url_share": "mostly_urls",
    "max_misread_word_share": "ocr_damage",
}


class RepetitionLimits(Limits):
    """Gopher's, which Swallow took over for characters."""

    max_repeated_line_share: Share | None = 0.30
    max_repeated_line_char_share: Share | None = 0.20
    max_top_2gram_share: Ratio | None = 0.20
    max_top_3gram_share: Ratio | None = 0.18
    max_top_4gram_share: Ratio | None = 0.16
    max_repeated_5gram_share: Share | None = 0.15
    max_repeated_6gram_share: Share | None = 0.14
    max_repeated_7gram_share: Share | None = 0.13
    max_repeated_8gram_share: Share | None = 0.12
    max_repeated_9gram_share: Share | None = 0.11
    max_repeated_10gram_share: Share | None = 0.10


class QualitySettings(RepetitionLimits):
    """The defaults are FineWeb's."""

    reasons = REASONS

    rule_set: Literal["fineweb", "prose", "swallow", "japanese_prose"] = "fineweb"  # each has its own settings class
    split_unspaced: bool = False

    # Gopher: repetition
    max_repeated_paragraph_share: Share | None = 0.30
    max_repeated_paragraph_char_share: Share | None = 0.20

    # Gopher: quality
    min_words: Count | None = 50
    max_words: Count | None = 100_000
    min_mean_word_length: Ratio | None = 3
    max_mean_word_length: Ratio | None = 10
    max_hash_ratio: Ratio | None = 0.1
    max_ellipsis_ratio: Ratio | None = 0.1
    max_bullet_line_share: Share | None = 0.9
    max_ellipsis_line_share: Share | None = 0.3
    min_letter_token_share: Share | None = 0.8
    min_stop_words: Count | None = 2
    stop_word_list: Annotated[list[str], ONE_OR_MANY] = Field(
        default=["the", "be", "to", "of", "and", "that", "have", "with"]
    )

    # C4: lines that are removed
    edit_lines: bool = True
    line_max_word_length: Count | None = 1000
    line_min_words: Count | None = 3
    line_needs_terminal_punctuation: bool = False
    remove_citations: bool = True
    script_phrases: Phrases = Field(default=["javascript"])
    policy_phrases: Phrases = Field(
        default=[
            *["terms of use", "privacy policy", "cookie policy"],
            *["uses cookies", "use of cookies", "use cookies"],
        ]
    )

    # C4: documents
    max_lorem_ipsum_lines: Count | None = 0
    max_curly_bracket_lines: Count | None = 0
    min_sentences: Count | None = 5

    # FineWeb, on the edited text
    min_terminal_line_share: Share | None = 0.12
    max_short_line_share: Share | None = 0.67
    short_line_length: Count = 30
    max_edited_repeat_char_share: Share | None = 0.01
    max_newline_ratio: Ratio | None = 0.3

    # Further rules
    min_characters: Count | None = None
    max_digit_symbol_share: Share | None = None
    max_top_word_share: Share | None = None
    max_line_run: Count | None = None
    min_stop_word_share: Share | None = None
    min_letter_share: Share | None = None
    max_url_share: Share | None = None
    max_misread_word_share: Share | None = None

    @property
    def edits_text(self) -> bool:
        edits = (self.line_max_word_length, self.line_min_words, self.line_needs_terminal_punctuation)
        return self.edit_lines and any((*edits, self.remove_citations, self.script_phrases, self.policy_phrases))


class ProseSettings(QualitySettings):
    """The same signals, measured on prose alone. No line is edited, and only clearly broken prose is dropped."""

    spare_code_blocks: bool = True

    # Too little of it
    min_words: Count | None = 50
    # Looping
    max_repeated_line_char_share: Share | None = 0.4
    max_repeated_5gram_share: Share | None = 0.45
    # Garbled, or not sentences
    max_mean_word_length: Ratio | None = 30
    min_letter_share: Share | None = 0.7
    min_stop_word_share: Share | None = 0.08
    stop_word_list: Annotated[list[str], ONE_OR_MANY] = Field(
        default=[
            *["the", "be", "to", "of", "and", "that", "have", "with", "a", "is", "in", "it", "for", "on", "are"],
            *["as", "or", "if", "by", "was", "not", "this", "you", "we", "I", "The", "This", "A", "If", "In", "It"],
        ]
    )

    # C4's edits
    line_max_word_length: Count | None = None
    line_min_words: Count | None = None
    remove_citations: bool = False
    script_phrases: Phrases = Field(default=[])
    policy_phrases: Phrases = Field(default=[])

    # FineWeb's other limits
    max_repeated_line_share: Share | None = None
    max_top_2gram_share: Ratio | None = None
    max_top_3gram_share: Ratio | None = None
    max_top_4gram_share: Ratio | None = None
    max_repeated_6gram_share: Share | None = None
    max_repeated_7gram_share: Share | None = None
    max_repeated_8gram_share: Share | None = None
    max_repeated_9gram_share: Share | None = None
    max_repeated_10gram_share: Share | None = None
    max_repeated_paragraph_share: Share | None = None
    max_repeated_paragraph_char_share: Share | None = None
    max_words: Count | None = None
    min_mean_word_length: Ratio | None = None
    max_hash_ratio: Ratio | None = None
    max_ellipsis_ratio: Ratio | None = None
    max_bullet_line_share: Share | None = None
    max_ellipsis_line_share: Share | None = None
    min_letter_token_share: Share | None = None
    min_stop_words: Count | None = None
    max_lorem_ipsum_lines: Count | None = None
    max_curly_bracket_lines: Count | None = None
    min_sentences: Count | None = None
    min_terminal_line_share: Share | None = None
    max_short_line_share: Share | None = None
    max_edited_repeat_char_share: Share | None = None
    max_newline_ratio: Ratio | None = None
