"""What takes the place of personal data: a marker, a part of it, a keyed hash, a cipher text or a made-up value."""

import base64
import hashlib
import hmac
import os
import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal

from sakin.core.errors import RecipeError, SakinError
from sakin.core.extras import require_extra

Action = Literal["marker", "remove", "partial", "hash", "encrypt", "fake", "drop_sentence", "drop_document"]

KEY_VARIABLE = "SAKIN_PII_KEY"

_KEYED = ("hash", "encrypt", "fake")
_SHORTEST_KEY = 16
_NUMBERS = ("phone", "card", "iban", "ssn", "my_number")
_SHOWN_DIGITS = 4
_CIPHER_TEXT = re.compile(r"\[([A-Z_]+):([a-z2-7]{28,})\]")
# What an earlier run has left must survive this one.
REPLACED = re.compile(r"\[[A-Z_]+:[a-z\d]{16,}\]\Z")
_MADE_UP = re.compile(r"user\d+@example\.(?:com|org|net)|\d{3}-555-01\d\d|0000\d{12}|000-\d\d-\d{4}|EXAMPLE\w{16}")
_JAPANESE = re.compile("[ぁ-ヿ\u3400-\u9fff]")
_GIVEN_NAMES = ("Alex", "Sam", "Robin", "Jamie", "Morgan", "Casey", "Jordan", "Taylor", "Chris", "Pat", "Lee", "Kim")
_SURNAMES = ("Doe", "Roe", "Poe", "Bloggs", "Public", "Sample", "Example", "Citizen")
_JAPANESE_GIVEN_NAMES, _JAPANESE_SURNAMES = (
    ("太郎", "花子", "一郎", "春子", "次郎", "夏子"),
    ("甲野", "乙山", "丙川", "丁田", "見本"),
)


def _one_of(choices: tuple[str, ...], number: int) -> str:
    return choices[number % len(choices)]


def _fake_name(value: str, n: int) -> str:
    if _JAPANESE.search(value):
        return _one_of(_JAPANESE_SURNAMES, n) + _one_of(_JAPANESE_GIVEN_NAMES, n >> 8)
    return f"{_one_of(_GIVEN_NAMES, n)} {_one_of(_SURNAMES, n >> 8)}" if " " in value else _one_of(_GIVEN_NAMES, n)


def _fake_ip(value: str, n: int) -> str:
    if ":" in value:
        return f"2001:db8::{n % 0xFFFF:x}:{(n >> 16) % 0xFFFF:x}"
    return f"{_one_of(('192.0.2', '198.51.100', '203.0.113'), n)}.{(n >> 8) % 254 + 1}"


# From ranges that are set aside for examples, or that no issuer gives out.
_FAKES: dict[str, Callable[[str, int], str]] = {
    "email": lambda value, n: f"user{n % 10**8}@example.{_one_of(('com', 'org', 'net'), n >> 32)}",
    "phone": lambda value, n: f"{200 + n % 800}-555-01{(n >> 16) % 100:02}",
    "ip": _fake_ip,
    "card": lambda value, n: f"0000{n % 10**12:012}",
    "iban": lambda value, n: f"XX00{n % 10**16:016}",
    "ssn": lambda value, n: f"000-{n % 100:02}-{(n >> 16) % 10**4:04}",
    "my_number": lambda value, n: f"0000-{n % 10**4:04}-XXXX",
    "secret": lambda value, n: f"EXAMPLE{n:016X}",
    "address": lambda value, n: (
        f"見本県見本市{n % 9 + 1}丁目" if _JAPANESE.search(value) else f"{n % 999 + 1} Example Street"
    ),
    "name": _fake_name,
}


@lru_cache(1)
def _stretched(phrase: str) -> bytes:
    """Slowly, since the manifest has a checksum of the result."""
    return hashlib.scrypt(phrase.encode(), salt=b"sakin pii", n=2**14, r=8, p=1, dklen=96)


def _key(needed_by: str) -> bytes:
    phrase = os.environ.get(KEY_VARIABLE, "").strip()
    if len(phrase) < _SHORTEST_KEY:
        raise RecipeError(f"{needed_by} needs a secret of {_SHORTEST_KEY} or more characters in {KEY_VARIABLE}")
    return _stretched(phrase)


def _cipher(key: bytes) -> Any:
    require_extra("presidio", "encryption", "cryptography")
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    return AESSIV(key[32:])  # the same value gives the same cipher text, so that runs repeat


def decrypt(text: str) -> str:
    """Puts back what the action `encrypt` has replaced."""
    cipher = _cipher(_key("decrypting"))
    from cryptography.exceptions import InvalidTag

    def plain(found: re.Match[str]) -> str:
        try:
            data = base64.b32decode(found[2].upper() + "=" * (-len(found[2]) % 8))
            return str(cipher.decrypt(data, [found[1].encode()]).decode())
        except (InvalidTag, ValueError):
            raise SakinError(f"{found[0]} is cut off, or was not encrypted with this {KEY_VARIABLE}") from None

    return _CIPHER_TEXT.sub(plain, text)


def _partial(kind: str, value: str) -> str:
    if kind == "email":
        return f"{value[0]}***@***"
    if kind == "ip" and "." in value:
        return f"{value.partition('.')[0]}.*.*.*"
    signs = [at for at, char in enumerate(value) if char.isalnum()]
    # Never more than a third, and nothing of a secret.
    shown = signs[len(signs) - min(_SHOWN_DIGITS, len(signs) // 3) :] if kind in _NUMBERS else signs[: kind == "name"]
    return "".join("*" if char.isalnum() and at not in shown else char for at, char in enumerate(value))


class Replacements:
    def __init__(self, actions: Mapping[Any, Action]) -> None:
        self._actions = actions
        keyed = next((f"pii.actions.{kind}: {action}" for kind, action in actions.items() if action in _KEYED), None)
        self._key = _key(keyed) if keyed else b""
        self._cipher = _cipher(self._key) if "encrypt" in actions.values() else None
        self.key_checksum = f"sha256:{hashlib.sha256(self._key).hexdigest()}" if keyed else None

    def replace(self, kind: str, value: str) -> str:
        """Where there is no sentence or document to drop, as in a field, those actions leave a marker."""
        action, marker = self._actions.get(kind, "marker"), kind.upper()
        if action == "remove":
            return ""
        if action == "fake" and _MADE_UP.fullmatch(value):
            return value
        if action == "partial":
            return _partial(kind, value)
        if action == "encrypt" and self._cipher:
            data = self._cipher.encrypt(value.encode(errors="replace"), [marker.encode()])
            return f"[{marker}:{base64.b32encode(data).decode().rstrip('=').lower()}]"
        if action in _KEYED:
            number = int.from_bytes(hmac.digest(self._key[:32], canonical(kind, value), "sha256")[:8])
            return f"[{marker}:{number:016x}]" if action == "hash" else _FAKES[kind](value, number)
        return f"[{marker}]"


def canonical(kind: str, value: str) -> bytes:
    """The same for one value whatever its case, width and separators."""
    plain = unicodedata.normalize("NFKC", value)
    plain = plain if kind == "secret" else re.sub(r"\W" if kind in _NUMBERS else r"\s", "", plain.lower())
    return f"{kind} {plain}".encode(errors="replace")
