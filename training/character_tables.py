"""Writes the bundled table of character kinds and lower-case letters.

Its output is part of every signal and every band: a new table needs new stage versions.
"""

import string
import sys

import numpy as np
import regex

from sakin.text import characters as kind

QUOTES = "'\"`´‘’‚“”„«»「」『』（）〔〕【】《》〈〉"
AT_EITHER_END = regex.escape("…,:;!?¿؟¡()[]{}<>_#*&。？！，、；：～·।،۔؛٪—–" + QUOTES) + r"\p{So}"
CLASSES = {
    kind.SPACE: r"\p{White_Space}\x1c-\x1f",
    kind.LETTER: r"\p{L}",
    kind.UPPER: r"\p{Lu}\p{Lt}",
    kind.DIGIT: r"\p{Nd}",
    kind.MARK: r"\p{M}",
    kind.PUNCTUATION: r"\p{P}" + regex.escape(string.punctuation),
    kind.TERMINAL: r"\p{Sentence_Terminal}",
    kind.SYMBOL: r"\p{S}",
    kind.UNSPACED: r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}&&\p{L}",
    kind.OPENER: AT_EITHER_END + r"§%=\p{Sc}",
    kind.CLOSER: AT_EITHER_END,
    kind.PICTURE: r"\p{So}…",
    kind.CURRENCY: r"\p{Sc}",
    # Controls but for tab and newline; soft hyphen, line and paragraph separators, zero-width space, BOM.
    kind.INVISIBLE: r"\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u2028\u2029\u200b\ufeff\ufffe\uffff\p{Cs}",
}


def main() -> None:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    kinds = np.zeros(len(everything), np.uint16)
    for flag, members in CLASSES.items():
        for run in regex.finditer(f"[{members}]+", everything, regex.VERSION1):
            kinds[run.start() : run.end()] |= flag
    starts = np.flatnonzero(np.diff(kinds, prepend=kinds[0] + 1))
    capitals = [char for char in everything if char.lower() != char]
    np.savez_compressed(
        kind.TABLES,
        kinds=kinds[starts],
        run_lengths=np.diff(starts, append=len(kinds)),
        capitals=np.array([ord(char) for char in capitals], np.uint32),
        small_letters=np.array([ord(char.lower()[0]) for char in capitals], np.uint32),
    )


if __name__ == "__main__":
    main()
