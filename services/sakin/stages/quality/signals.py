"""The compiled pass that measures every quality signal of a text."""

import numpy as np
from numpy.typing import NDArray

from sakin.stages.quality.line_edits import LineRules, Mask, edit_lines
from sakin.stages.quality.repetition import LONGEST_NGRAM, count_occurrences, line_repeats, ngram_lengths
from sakin.text.characters import (
    DIGIT,
    LETTER,
    MARK,
    NEWLINE,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    TERMINAL,
    Chars,
    Indexes,
    Kinds,
    starts_with,
    to_chars,
)
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, first_occurrences, hash_spans
from sakin.text.lines import line_spans
from sakin.text.tokens import DOT, HYPHEN

Values = NDArray[np.float64]

# Each group is in the order in which its kernel returns it.
_CHARACTER_SIGNALS = ("hash_ratio", "ellipsis_ratio", "digit_symbol_share", "letter_share")
_WORD_SIGNALS = (
    *("words", "mean_word_length", "letter_token_share", "url_share"),
    *("stop_words", "stop_word_share", "top_word_share"),
)
_LINE_SIGNALS = (
    *("repeated_paragraph_share", "repeated_paragraph_char_share"),
    *("repeated_line_share", "repeated_line_char_share"),
    *("line_run", "bullet_line_share", "ellipsis_line_share"),
)
_EDITED_SIGNALS = (
    *("characters", "sentences", "terminal_line_share", "short_line_share"),
    *("edited_repeat_char_share", "newline_ratio"),
)
SIGNALS = (
    *_CHARACTER_SIGNALS,
    *_WORD_SIGNALS,
    *_LINE_SIGNALS,
    *_EDITED_SIGNALS,
    *("lorem_ipsum_lines", "curly_bracket_lines"),
    *(f"top_{n}gram_share" for n in range(2, 5)),
    *(f"repeated_{n}gram_share" for n in range(5, LONGEST_NGRAM + 1)),
)
_SIGNAL_COUNT = len(SIGNALS)

_HASH, _ELLIPSIS, _BULLET = map(ord, "#…•")
_THREE_DOTS, _HTTP, _HTTPS, _WWW = (to_chars(text).copy() for text in ("...", "http://", "https://", "www."))
_H, _W = ord("h"), ord("w")


@compiled
def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@compiled
def _character_signals(chars: Chars, kinds: Kinds, tokens: int) -> tuple[float, ...]:
    hashes = ellipses = dots = visible = letters = digits_and_symbols = 0
    for at in range(len(chars)):
        hashes += chars[at] == _HASH
        ellipses += chars[at] == _ELLIPSIS
        visible += kinds[at] & SPACE == 0
        letters += kinds[at] & (LETTER | MARK) != 0
        digits_and_symbols += kinds[at] & (DIGIT | SYMBOL | PUNCTUATION) != 0
    for char in chars:
        dots = dots + 1 if char == DOT else 0
        if dots == len(_THREE_DOTS):
            ellipses, dots = ellipses + 1, 0
    return (
        _share(hashes, tokens),
        _share(ellipses, tokens),
        _share(digits_and_symbols, visible),
        _share(letters, visible),
    )


@compiled_leaf
def _is_url(lower: Chars, start: int, end: int) -> bool:
    return (
        starts_with(lower, start, end, _HTTP)
        or starts_with(lower, start, end, _HTTPS)
        or starts_with(lower, start, end, _WWW)
    )


@compiled
def _word_signals(
    lower: Chars, kinds: Kinds, starts: Indexes, ends: Indexes, tokens: Hashes, firsts: Indexes, stop_list: Hashes
) -> tuple[float, ...]:
    """Words are the tokens that are not all punctuation. Each distinct token is looked at once."""
    words = word_characters = with_letter = url_characters = stop_words = stop_word_uses = top_word = 0
    for i, count in enumerate(count_occurrences(firsts)):
        if not count:
            continue
        start, end = starts[i], ends[i]
        anywhere, everywhere = 0, PUNCTUATION
        for at in range(start, end):
            anywhere |= kinds[at]
            everywhere &= kinds[at]
            if anywhere & LETTER:
                break
        if everywhere:
            continue
        words += count
        word_characters += count * (end - start)
        with_letter += count * (anywhere & LETTER != 0)
        top_word = max(top_word, count)
        if end - start > len(_HTTP) and lower[start] in (_H, _W) and _is_url(lower, start, end):
            url_characters += count * (end - start)
        for stop_word in stop_list:
            if stop_word == tokens[i]:
                stop_words += 1
                stop_word_uses += count
    return (
        float(words),
        _share(word_characters, words),
        _share(with_letter, len(tokens)),
        _share(url_characters, len(lower)),
        float(stop_words),
        _share(stop_word_uses, words),
        _share(top_word, words),
    )


@compiled
def _line_signals(chars: Chars, starts: Indexes, ends: Indexes) -> tuple[float, ...]:
    paragraph_share, paragraph_characters, line_share, line_characters, run = line_repeats(chars, starts, ends)
    bullets = ellipses = 0
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        if start < end:
            bullets += chars[start] in (_BULLET, HYPHEN)
            ellipses += chars[end - 1] == _ELLIPSIS or starts_with(chars, max(start, end - 3), end, _THREE_DOTS)
    return (
        paragraph_share,
        _share(paragraph_characters, len(chars)),
        line_share,
        _share(line_characters, len(chars)),
        float(run),
        _share(bullets, len(starts)),
        _share(ellipses, len(starts)),
    )


@compiled
def _edited_signals(chars: Chars, kinds: Kinds, sentences: int, tokens: int, short: int) -> tuple[float, ...]:
    starts, ends = line_spans(chars, kinds)
    lines = terminal_lines = short_lines = 0
    for line in range(len(starts)):
        if starts[line] < ends[line]:
            lines += 1
            terminal_lines += kinds[ends[line] - 1] & TERMINAL != 0
            short_lines += ends[line] - starts[line] <= short
    newlines = max(len(starts) - 1, 0)
    return (
        float(len(chars)),
        float(sentences),
        _share(terminal_lines, lines),
        _share(short_lines, lines),
        _share(line_repeats(chars, starts, ends)[3], len(chars) - newlines),
        _share(newlines, tokens),
    )


@compiled
def _count_kept(kinds: Kinds, kept: Mask, starts: Indexes, ends: Indexes, line_ends: Indexes) -> tuple[int, int]:
    """Sentences and tokens in what the edits leave. A sentence begins a line, or follows a full stop."""
    sentences = tokens = line = 0
    new_line, stopped = True, False
    for i, start in enumerate(starts):
        while start >= line_ends[line]:
            line += 1
            new_line = True
        if not kept[start]:
            continue
        tokens += 1
        if new_line or (stopped and not kinds[start] & PUNCTUATION):
            sentences += 1
            new_line = stopped = False
        stopped |= ends[i] - start == 1 and kinds[start] & TERMINAL != 0
    return sentences, tokens


@compiled
def _select(chars: Chars, kinds: Kinds, kept: Mask) -> tuple[Chars, Kinds]:
    kept_chars, kept_kinds = np.empty(len(chars), np.uint32), np.empty(len(chars), np.uint16)
    size = 0
    for at, keep in enumerate(kept):
        kept_chars[size], kept_kinds[size] = chars[at], kinds[at]
        size += keep
    while size and kept_chars[size - 1] == NEWLINE:
        size -= 1
    return kept_chars[:size], kept_kinds[:size]


@compiled
def measure(
    chars: Chars,
    lower: Chars,
    kinds: Kinds,
    starts: Indexes,
    ends: Indexes,
    rules: LineRules,
    stop_list: Hashes,
    short_line: int,
) -> tuple[Values, Mask]:
    """The values of SIGNALS, and which characters C4's edits leave. `starts` and `ends` are the tokens'."""
    tokens = hash_spans(chars, starts, ends)
    firsts = first_occurrences(tokens)
    line_starts, line_ends = line_spans(chars, kinds)
    kept = np.zeros(len(chars), np.bool_)
    lorem_lines, curly_lines = edit_lines(chars, lower, kinds, line_starts, line_ends, rules, kept)
    sentences, kept_tokens = _count_kept(kinds, kept, starts, ends, line_ends)
    kept_chars, kept_kinds = _select(chars, kinds, kept)
    measured = (
        _character_signals(chars, kinds, len(tokens))
        + _word_signals(lower, kinds, starts, ends, tokens, firsts, stop_list)
        + _line_signals(chars, line_starts, line_ends)
        + _edited_signals(kept_chars, kept_kinds, sentences, kept_tokens, short_line)
        + (float(lorem_lines), float(curly_lines))
    )
    values = np.empty(_SIGNAL_COUNT)
    for i, value in enumerate(measured):
        values[i] = value
    for i, length in enumerate(ngram_lengths(tokens, firsts, starts, ends)[2:]):
        values[len(measured) + i] = _share(length, len(chars))
    return values, kept
