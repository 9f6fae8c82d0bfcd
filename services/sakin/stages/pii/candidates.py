"""One compiled scan for the few places that are worth a closer look."""

import numpy as np
from numpy.typing import NDArray

from sakin.text.characters import Chars
from sakin.text.compiler import compiled, compiled_leaf

AT_SIGN, NUMBER, HEX_GROUPS, LONG_TOKEN, COUNTRY_AND_CHECK = range(5)
# Letters without which a search of the whole text is in vain: "(at", " dot", "assw" and "-BEG".
BRACKETED_AT, SPOKEN_DOT, PASSWORD, PRIVATE_KEY = (1 << bit for bit in range(4))

_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_LOOK_ALIKES = dict.fromkeys(map(ord, "‐‑‒–—―−ーｰ"), ord("-")) | dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000"), 32)
# Character for character, so that spans found in folded text hold in the original.
TO_ASCII = _FULL_WIDTH | _LOOK_ALIKES

_DIGIT, _SMALL, _CAPITAL, _HEX, _SEPARATOR, _DOT, _COLON, _AT, _IN_TOKEN = (1 << bit for bit in range(9))
_LETTER = _SMALL | _CAPITAL
_PERCENT, _FOUR, _ZERO = map(ord, "%40")
_CASE, _SPACE, _ROUND, _CURLY, _DASH, _A, _B, _D, _E, _G, _O, _S, _T, _W = map(np.uint32, b"  ({-abdegostw")
_1, _2, _3 = map(np.uint64, (1, 2, 3))


def _class_table() -> NDArray[np.uint16]:
    table = np.zeros(0x10000, np.uint16)
    small = "abcdefghijklmnopqrstuvwxyz"
    for members, flags in [
        ("0123456789", _DIGIT | _HEX | _IN_TOKEN),
        (small, _SMALL | _IN_TOKEN),
        (small.upper(), _CAPITAL | _IN_TOKEN),
        ("abcdefABCDEF", _HEX),
        (" -./()・", _SEPARATOR),
        ("_-+/.", _IN_TOKEN),
        (".", _DOT),
        (":", _COLON),
        ("@", _AT),
    ]:
        table[[ord(member) for member in members]] |= flags
    table[list(TO_ASCII)] = table[list(TO_ASCII.values())]
    return table


_CLASSES = _class_table()
_FEWEST_DIGITS = 7
_MOST_SEPARATORS = 3
_SHORTEST_TOKEN = 16

Classes = NDArray[np.uint16]


@compiled
def _number_end(classes: Classes, start: int) -> tuple[int, bool]:
    """Where digits with separators between them end, and whether they could be more than a quantity."""
    end, digits, dots = start, 0, 0
    for at in range(start, len(classes)):
        if classes[at] & _DIGIT:
            end, digits = at + 1, digits + 1
        elif not classes[at] & _SEPARATOR or at - end >= _MOST_SEPARATORS:
            break
        dots += classes[at] & _DOT != 0
    return end, digits >= _FEWEST_DIGITS or (digits >= 4 and dots >= 3)


@compiled
def _hex_groups(classes: Classes, colon: int) -> tuple[int, int, bool]:
    start = end = colon
    while start and classes[start - 1] & _HEX:
        start -= 1
    colons, doubled = 0, False
    while classes[end] & (_HEX | _COLON | _DOT):
        colons += classes[end] & _COLON != 0
        doubled |= classes[end] & classes[end + 1] & _COLON != 0
        end += 1
    return start, end, end - start > 5 and (doubled or colons >= 6)


@compiled
def _looks_random(classes: Classes) -> bool:
    capitals = 0
    for kind in classes:
        if kind & _DIGIT:
            return True
        capitals += kind & _CAPITAL != 0
    return capitals > 3


@compiled
def _follows_two_letters(classes: Classes, at: int) -> bool:
    if at < 2 or not (classes[at - 1] & _LETTER and classes[at - 2] & _LETTER):
        return False
    return at == 2 or not classes[at - 3] & (_LETTER | _DIGIT)


@compiled_leaf
def find_hints(chars: Chars) -> int:
    hints = 0
    for at in range(np.uint64(max(len(chars) - 3, 0))):
        first, second, third, fourth = chars[at], chars[at + _1] | _CASE, chars[at + _2] | _CASE, chars[at + _3] | _CASE
        opens = (first == _ROUND) | (first | _CASE == _CURLY)
        hints |= BRACKETED_AT * (opens & (((second == _A) & (third == _T)) | ((third == _A) & (fourth == _T))))
        hints |= SPOKEN_DOT * ((first == _SPACE) & (second == _D) & (third == _O) & (fourth == _T))
        hints |= PASSWORD * ((first | _CASE == _A) & (second == _S) & (third == _S) & (fourth == _W))
        hints |= PRIVATE_KEY * ((first == _DASH) & (second == _B) & (third == _E) & (fourth == _G))
    return hints


@compiled
def find_candidates(chars: Chars) -> list[tuple[int, int, int]]:
    """The shape, start and end of each."""
    classes = np.zeros(len(chars) + 2, np.uint16)  # the padding ends every run
    for at, char in enumerate(chars):
        classes[at] = _CLASSES[min(char, len(_CLASSES) - 1)]
    found = []
    token_length = number_end = groups_end = 0
    for at, kind in enumerate(classes):
        if token_length >= _SHORTEST_TOKEN and not kind & _IN_TOKEN and _looks_random(classes[at - token_length : at]):
            found.append((LONG_TOKEN, at - token_length, at))
        token_length = (token_length + 1) * (kind & _IN_TOKEN != 0)
        if not kind & (_DIGIT | _COLON | _AT):
            continue
        if kind & _AT:
            found.append((AT_SIGN, at, at + 1))
        elif kind & _COLON:
            if at >= groups_end:
                start, groups_end, plausible = _hex_groups(classes, at)
                if plausible:
                    found.append((HEX_GROUPS, start, groups_end))
        elif at >= number_end:
            if classes[at + 1] & _DIGIT:
                if at and chars[at - 1] == _PERCENT and chars[at] == _FOUR and chars[at + 1] == _ZERO:
                    found.append((AT_SIGN, at - 1, at + 2))
                elif _follows_two_letters(classes, at):
                    found.append((COUNTRY_AND_CHECK, at - 2, at + 2))
            number_end, plausible = _number_end(classes, at)
            if plausible:
                found.append((NUMBER, at, number_end))
    return found
