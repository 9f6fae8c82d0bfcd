"""Repairs UTF-8 that was read as Latin-1 or Windows-1252."""

import re

import numpy as np

from sakin.text.characters import Chars
from sakin.text.compiler import compiled

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_CONTINUATIONS = _CONTINUATION_BYTES.decode("latin-1") + _CONTINUATION_BYTES.decode("cp1252", "ignore")
_SUSPECT = re.compile(f"[\xc2-\xf4][{_CONTINUATIONS}]|[\x80-\x9f]")
# As in Portuguese “IRMÃ”, which is right as it stands.
_END_OF_CAPITALS = re.compile(r"(?<=[A-Z]{2})[\xc2-\xde][”“’»…—–®™\xa0](?!\w)")
# ftfy wants more evidence than one of these, but no language writes them: Ã…land, BlÃ¥bær, Â£5, didnâ€™t.
_CERTAIN = re.compile(
    f"(?<![A-ZĐ])[ÂÃ][{_CONTINUATIONS}]|[ÂÃ][{_CONTINUATIONS}](?<![”“’»…—–®™\xa0])|â€[{_CONTINUATIONS}]"
)
_IS_CONTINUATION = np.zeros(ord(max(_CONTINUATIONS)) + 1, np.bool_)
_IS_CONTINUATION[[ord(char) for char in _CONTINUATIONS]] = True


@compiled
def may_hold_mojibake(chars: Chars) -> bool:
    """What `_SUSPECT` finds, many times faster."""
    after_lead_byte = False
    for char in chars:
        if 0x80 <= char < len(_IS_CONTINUATION) and (char < 0xA0 or (after_lead_byte and _IS_CONTINUATION[char])):
            return True
        after_lead_byte = 0xC2 <= char <= 0xF4
    return False


def _is_suspect(line: str) -> bool:
    return not line.isascii() and bool(_SUSPECT.search(line) and _SUSPECT.search(_END_OF_CAPITALS.sub("", line)))


def _as_written(misread: re.Match[str]) -> str:
    return b"".join(char.encode("latin-1" if char < "\u0100" else "cp1252") for char in misread[0]).decode()


def repair_mojibake(text: str) -> str:
    """ftfy changes a suspect line only where the repair is clearly better. What is certain is repaired in any case."""
    from ftfy import fix_encoding  # slow to import, and few texts need it

    lines = text.split("\n")
    return "\n".join(_CERTAIN.sub(_as_written, fix_encoding(line)) if _is_suspect(line) else line for line in lines)
