"""Writes the bundled tables of character kinds, lower-case letters and scripts.

Its output is part of every signal and every band: a new table needs new stage versions.
"""

import string
import sys

import numpy as np
import regex
from regex._regex_core import PROPERTIES

from sakin.text import characters as kind
from sakin.text import scripts

NO_SCRIPTS = ("Zyyy", "Zinh", "Zzzz", "Qaai", "Qaac", "Miao")  # shared characters, and aliases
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
    write_scripts(everything)


def write_scripts(everything: str) -> None:
    names, found = [""], np.zeros(len(everything), np.uint8)
    # The library's own list of values, in which ISO 15924's are those of four letters.
    for name in sorted(name.title() for name in PROPERTIES["SCRIPT"][1] if len(name) == 4):
        letters = regex.finditer(rf"[\p{{sc={name}}}&&[\p{{L}}\p{{M}}]]+", everything, regex.VERSION1)
        if name not in NO_SCRIPTS and (runs := list(letters)):
            for run in runs:
                found[run.start() : run.end()] = len(names)
            names.append(name)
    starts = np.flatnonzero(np.diff(found, prepend=1))
    np.savez_compressed(
        scripts.TABLE, names=names, scripts=found[starts], run_lengths=np.diff(starts, append=len(found))
    )


if __name__ == "__main__":
    main()
