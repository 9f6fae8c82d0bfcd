"""The pii stage: replaces personal data with markers such as [EMAIL]. It is also the recipe's masker."""

import html
import re
from functools import lru_cache, partial
from typing import Annotated, Literal, get_args
from urllib.parse import unquote

from pydantic import Field

from sakin.core.document import Document
from sakin.core.stage import ONE_OR_MANY, Stage, StageSettings
from sakin.core.verdict import Keep, Verdict
from sakin.stages.pii.finder import find_spans
from sakin.stages.pii.issued_secrets import rule_set
from sakin.stages.pii.window import Span
from sakin.stores.assets import checksum

Kind = Literal["email", "phone", "ip", "card", "iban", "ssn", "my_number", "secret", "address"]

# A redirect's target is encoded once more for each hop.
_MOST_DECODINGS = 4
_SHORT_TEXT = 256
_DISGUISE = re.compile(r"&(?:#\d{1,6}|#[xX][\da-fA-F]{1,5}|commat|period|shy|nbsp);|[\xad\u200b]")
_SECRET_NAMES = tuple(f"{name}: " for name in ("password", "passwd", "api key", "access token", "client secret"))


class PiiSettings(StageSettings):
    kinds: Annotated[list[Kind], ONE_OR_MANY, Field(min_length=1)] = Field(default=list(get_args(Kind)[:-1]))
    secret_rules: Literal["credsweeper"] | None = None


def _replace(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for span in spans:
        pieces += [text[done : span.start], f"[{span.kind.upper()}]"]
        done = span.end
    return "".join([*pieces, text[done:]]) if spans else text


def _covered(spans: list[Span]) -> int:
    return sum(span.end - span.start for span in spans)


@lru_cache(4096)
def _lead_in(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[^\W\d_a-z]+", name)).lower() + ": "


class PiiStage(Stage[PiiSettings]):
    Settings = PiiSettings
    libraries = ("phonenumbers", "python-stdnum", "publicsuffixlist")

    def __init__(self, settings: PiiSettings) -> None:
        super().__init__(settings)
        self._kinds = frozenset(settings.kinds)
        rules = rule_set() if settings.secret_rules else None
        self._find_spans = partial(find_spans, kinds=self._kinds, secret_rules=rules)
        self.assets = {"secret_rules": checksum(rules.path)} if rules else {}
        # Field names, file names and many values are the same from one document to the next.
        self._mask_short = lru_cache(4096)(self._mask)
        self.signals = tuple(f"pii_{kind}" for kind in get_args(Kind) if kind in self._kinds)
        self.mask("Loads the kernel and the domains for someone@example.com")

    def judge(self, document: Document) -> Verdict:
        counts = dict.fromkeys(self.signals, 0.0)
        segments = []
        for segment in document.segments:
            segment, spans = self._find(segment)
            for span in spans:
                counts[f"pii_{span.kind}"] += 1
            segments.append(_replace(segment, spans))
        return Keep(segments if any(counts.values()) else None, counts)

    def mask(self, text: str) -> str:
        return self._mask_short(text) if len(text) <= _SHORT_TEXT else self._mask(text)

    def _mask(self, text: str) -> str:
        return _replace(*self._find(text))

    def _find(self, text: str) -> tuple[str, list[Span]]:
        """Text that has not been normalised may hide an address behind entities; it is then given up decoded."""
        spans = self._find_spans(text)
        if "&" in text or "\xad" in text or "\u200b" in text:
            revealed = _DISGUISE.sub(lambda found: html.unescape(found[0]).strip("\xad\u200b"), text)
            if revealed != text and _covered(others := self._find_spans(revealed)) > _covered(spans):
                return revealed, others
        return text, spans

    def mask_field(self, name: str, value: str) -> str:
        """The name is context: `homePhone` tells what its digits are."""
        lead_in = _lead_in(name)
        if value and "secret" in self._kinds and lead_in.endswith(_SECRET_NAMES):
            return "[SECRET]"
        if "%" in value and "/" in value and " " not in value:
            value = self.mask_url(value)
        return self.mask(lead_in + value).removeprefix(lead_in)

    def mask_url(self, url: str) -> str:
        """The URL as it was if it is clean, and else decoded and masked."""
        decoded = url
        for _ in range(_MOST_DECODINGS):
            decoded = unquote(decoded)
        masked = self.mask(decoded)
        if "+" in masked:
            # In a query, a plus may be a space or the start of a phone number.
            spaced = masked.replace("=+", "=\0").replace("+", " ").replace("\0", "+")
            masked = _replace(masked, self._find_spans(spaced))
        return url if masked == decoded else masked
