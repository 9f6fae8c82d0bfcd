"""The kernel that tells words which OCR has misread, by their shape alone."""

from sakin.text.characters import DIGIT, LETTER, MARK, SPACE, UNSPACED, UPPER, Chars, Kinds
from sakin.text.compiler import compiled_leaf

SIGNAL = "misread_word_share"

_TECHNICAL = tuple(map(ord, "/@_=#<>"))  # an address or a piece of code
_AT_HOME_IN_WORDS = tuple(map(ord, "-‐‑–—'’ʼ`.,:&+()·…\xad\u200c\u200d"))
_SPECKS = tuple(map(ord, ".,;:'‘’“”~^_¬¦°"))  # what dirt on a page is read as
_VOWELS = tuple(map(ord, "aeiouywr"))  # r as in Czech, w as in Welsh
_UNKNOWN, _LAST_ASCII, _DOT = 0xFFFD, 0x7F, ord(".")
_LETTERS_IN_A_ROW = 4


@compiled_leaf
def _is_small(kind: int) -> bool:
    return kind & (LETTER | UPPER) == LETTER


@compiled_leaf
def _is_misread(chars: Chars, kinds: Kinds) -> bool:
    """Of a word that begins and ends with a letter or a digit."""
    size, digits, consonants, faults = len(chars), 0, 0, 0
    for at in range(size):
        char, kind = chars[at], kinds[at]
        if char in _TECHNICAL or kind & UNSPACED:
            return False
        digits += kind & DIGIT != 0
        consonants = consonants + 1 if _is_small(kind) and char <= _LAST_ASCII and char not in _VOWELS else 0
        faults += consonants == size > 2
        before, after = kinds[at - 1] if at else 0, kinds[at + 1] if at + 1 < size else 0
        if kind & DIGIT:  # w0rd, 1ike; but not 1st or 5km
            faults += _is_small(after) and (before & LETTER != 0 or (at == 0 and size > 3))
        elif kind & UPPER:  # tHe, worD; but not JavaScript
            faults += _is_small(before) and size - at < 3 and not after & UPPER
        elif not kind & (LETTER | MARK):
            faults += (before | after) & LETTER != 0 and char not in _AT_HOME_IN_WORDS
    return faults > 0 and 3 * digits <= size


@compiled_leaf
def misread_word_share(chars: Chars, kinds: Kinds) -> float:
    words = misread = lone_letters = at = 0
    while at < len(chars):
        start, unknown = at, False
        while at < len(chars) and not kinds[at] & SPACE:
            unknown |= chars[at] == _UNKNOWN
            at += 1
        end, at = at, at + 1
        is_speck = 0 < end - start < 3 and (chars[start] in _SPECKS or chars[end - 1] in _SPECKS)
        is_lone_letter = end - start == 1 and kinds[start] & (LETTER | UNSPACED) == LETTER
        while start < end and not kinds[start] & (LETTER | DIGIT):
            start += 1
        while start < end and not kinds[end - 1] & (LETTER | DIGIT | MARK):
            end -= 1
        if start < end or unknown:
            lone_letters = lone_letters + 1 if is_lone_letter else 0  # as in "t o r n"
            words += 1
            misread += unknown or lone_letters >= _LETTERS_IN_A_ROW or _is_misread(chars[start:end], kinds[start:end])
            words += (end - start) // 2 if kinds[start] & UNSPACED else 0
        elif is_speck and not (start > 2 and chars[start - 3] == chars[start - 1] == _DOT):  # not a row of leaders
            words, misread = words + 1, misread + 1
    return misread / max(words, 1)
