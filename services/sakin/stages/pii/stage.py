"""The pii stage: finds personal data and acts on each kind. It is also the recipe's masker."""

import html
import re
from functools import lru_cache, partial
from typing import get_args
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from sakin.core.document import Document
from sakin.core.errors import RecipeError
from sakin.core.masking import is_json, mask_value
from sakin.core.stage import Stage
from sakin.core.verdict import Drop, Keep, Verdict
from sakin.stages.pii.finder import find_spans, joined
from sakin.stages.pii.issued_secrets import rule_set
from sakin.stages.pii.presidio import Presidio
from sakin.stages.pii.replacements import REPLACED, Replacements, canonical
from sakin.stages.pii.settings import Kind, PiiSettings
from sakin.stages.pii.window import Span
from sakin.stores.assets import checksum
from sakin.text.sentences import without_sentences

# A redirect's target is encoded once more for each hop.
_MOST_DECODINGS = 4
_SHORT_TEXT = 256
_ENTITY = re.compile(r"&(?:#\d{1,6}|#[xX][\da-fA-F]{1,5}|commat|period|shy|nbsp);")
_DISGUISE = re.compile(f"{_ENTITY.pattern}|[\xad\u200b]")
_SECRET_NAMES = tuple(f"{name}: " for name in ("password", "passwd", "api key", "access token", "client secret"))
_PERSON_FIELD = re.compile(
    r"\b(?:(?:first|last|full|given|family|real|sur|customer|contact|patient) ?name|authors?|byline|氏名): \Z"
)
_NOBODY = ("user", "bot", "assistant", "system", "admin", "anonymous", "unknown")
# A model takes many a lone word, such as a field's name or a setting, for a person.
_WORDS = re.compile(r"[^\W\d]\.? +[^\W\d]|[ぁ-ヿ\u3400-\u9fff]")


def _covered(spans: list[Span]) -> int:
    return sum(span.end - span.start for span in spans)


@lru_cache(4096)
def _lead_in(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[^\W\d_a-z]+", name)).lower() + ": "


class PiiStage(Stage[PiiSettings]):
    Settings = PiiSettings

    def __init__(self, settings: PiiSettings) -> None:
        super().__init__(settings)
        rules = rule_set() if settings.secret_rules else None
        self._find_spans = partial(find_spans, kinds=frozenset(settings.kinds), secret_rules=rules)
        self._presidio = Presidio(settings.models()) if settings.models() else None
        self._kinds = {*settings.kinds, *(settings.presidio_kinds if self._presidio else ())}
        if unsought := sorted(settings.actions.keys() - self._kinds):
            raise RecipeError(f"pii.actions.{unsought[0]}: nothing looks for it; see pii.kinds and pii.presidio")
        self._replacements = Replacements(settings.actions)
        self._dropping, self._cutting = (
            [kind for kind, action in settings.actions.items() if action == wanted]
            for wanted in ("drop_document", "drop_sentence")
        )
        # Field names, file names and many values are the same from one document to the next.
        self._mask_short = lru_cache(4096)(self._mask)
        self.signals = tuple(f"pii_{kind}" for kind in get_args(Kind) if kind in self._kinds)
        self.libraries = ["phonenumbers", "python-stdnum", "publicsuffixlist"]
        self.libraries += ["presidio-analyzer", "spacy"] if self._presidio else []
        assets = {"secret_rules": rules and checksum(rules.path), "key": self._replacements.key_checksum}
        self.assets = {name: digest for name, digest in assets.items() if digest}
        self.assets |= self._presidio.assets if self._presidio else {}
        if "en" in settings.presidio and not settings.presidio["en"]:
            self.notices = ("Names are not masked in English. Install a model, and --set pii.presidio.en=NAME.",)
        self._find_spans("Loads the kernel and the domains for someone@example.com")

    def judge(self, document: Document) -> Verdict:
        counts, segments = dict.fromkeys(self.signals, 0.0), document.segments
        found = [(text, self._with_models(text, spans, document.language)) for text, spans in map(self._find, segments)]
        for span in (span for _, spans in found for span in spans):
            counts[f"pii_{span.kind}"] += 1
        # A tool's turn is often JSON, whose escapes hide data and which must stay JSON.
        as_json = {
            at: mask_value(self, text) for at, text in enumerate(segments) if len(segments) > 1 and is_json(text)
        }
        if not (any(counts.values()) or as_json):
            return Keep(signals=counts)
        for kind in self._dropping:
            if count := counts[f"pii_{kind}"]:
                return Drop(f"has_{kind}", count, 0, signals=counts)
        segments = [as_json.get(at) or self._act(text, spans) for at, (text, spans) in enumerate(found)]
        emptied = any(before.strip() and not after.strip() for (before, _), after in zip(found, segments, strict=True))
        return Drop("nothing_left", 0, 1, signals=counts) if emptied else Keep(segments, counts)

    def _act(self, text: str, spans: list[Span]) -> str:
        text, places = self._replaced(text, spans)
        to_cut = [(start, end) for start, end, kind in places if kind in self._cutting]
        return without_sentences(text, to_cut) if to_cut else text

    def _replaced(self, text: str, spans: list[Span]) -> tuple[str, list[Span]]:
        """The new text, and where each replacement stands in it."""
        pieces, places, done, size = [], [], 0, 0
        for start, end, kind in spans:
            is_done = text[start - 1 : start] == ":" and REPLACED.search(text, max(start - 12, 0), end + 1)
            replacement = text[start:end] if is_done else self._replacements.replace(kind, text[start:end])
            pieces += [text[done:start], replacement]
            size, done = size + start - done + len(replacement), end
            places.append(Span(size - len(replacement), size, kind))
        return "".join([*pieces, text[done:]]) if spans else text, places

    def _find(self, text: str) -> tuple[str, list[Span]]:
        """Text that has not been normalised may hide an address behind entities; it is then given up decoded."""
        spans = self._find_spans(text)
        if ("&" in text and _ENTITY.search(text)) or "\xad" in text or "\u200b" in text:
            revealed = _DISGUISE.sub(lambda found: html.unescape(found[0]).strip("\xad\u200b"), text)
            if revealed != text and _covered(others := self._find_spans(revealed)) > _covered(spans):
                return revealed, others
        return text, spans

    def _with_models(self, text: str, spans: list[Span], language: str | None) -> list[Span]:
        if not self._presidio:
            return spans
        return joined(spans, [span for span in self._presidio.spans(text, language) if self._is_wanted(span, text)])

    def _is_wanted(self, span: Span, text: str) -> bool:
        """A name's lot is drawn by the name, so that it is masked everywhere or nowhere."""
        if span.kind not in self.settings.presidio_kinds or span.start == span.end:
            return False
        lot = xxh3_64_intdigest(canonical(span.kind, text[span.start : span.end]), self.settings.seed) >> 11
        return span.kind != "name" or lot < self.settings.name_probability * 2**53

    def mask(self, text: str) -> str:
        return self._mask_short(text, "") if len(text) <= _SHORT_TEXT else self._mask(text, "")

    def _mask(self, value: str, lead_in: str) -> str:
        (text, spans), skip = self._find(lead_in + value), len(lead_in)
        if not (spans or self._presidio):
            return value
        text, spans = (
            text[skip:],
            [Span(max(start - skip, 0), end - skip, kind) for start, end, kind in spans if end > skip],
        )
        return self._replaced(text, self._with_models(text, spans, None) if _WORDS.search(text) else spans)[0]

    def mask_field(self, name: str, value: str) -> str:
        """The name is context: `homePhone` tells what its digits are."""
        lead_in = _lead_in(name)
        if value and "secret" in self._kinds and lead_in.endswith(_SECRET_NAMES):
            return self._replacements.replace("secret", value)
        is_person = self._presidio and _PERSON_FIELD.search(lead_in) and value.lower() not in _NOBODY
        if is_person and self._is_wanted(Span(0, len(value), "name"), value):
            return self._replacements.replace("name", value)
        if "%" in value and "/" in value and " " not in value:
            value = self.mask_url(value)
        return self._mask_short(value, lead_in) if len(value) <= _SHORT_TEXT else self._mask(value, lead_in)

    def mask_url(self, url: str) -> str:
        """The URL as it was if it is clean, and else decoded and masked."""
        decoded = url
        for _ in range(_MOST_DECODINGS):
            decoded = unquote(decoded)
        text, spans = self._find(decoded)
        # In a query, a plus may be a space or the start of a phone number.
        spaced = text.replace("=+", "=\0").replace("+", " ").replace("\0", "+") if "+" in text else text
        spans = joined(spans, self._find_spans(spaced)) if "+" in text else spans
        spans = self._with_models(spaced, spans, None) if self._presidio and _WORDS.search(spaced) else spans
        return self._replaced(text, spans)[0] if spans else url
