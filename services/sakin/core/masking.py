"""Passes everything about a document, besides its text, through the recipe's masker."""

from collections.abc import Mapping
from datetime import date, time
from typing import Any

from sakin.core.document import Document
from sakin.core.stage import Masker

_SHORTEST_NUMBER = 10**6
_LARGEST_JSON_NUMBER = 2**63 - 1
_DEEPEST_FIELD = 100


class NoMasker:
    """Stands in where the user has turned the pii stage off."""

    def mask(self, text: str) -> str:
        return text

    def mask_url(self, url: str) -> str:
        return url


def mask_value(masker: Masker, value: Any, name: str = "", depth: int = 0) -> Any:
    """The value as masked JSON data. A field's name is its context: `phone` tells what its digits are."""
    if isinstance(value, str):
        if "%" in value and "/" in value and " " not in value:
            value = masker.mask_url(value)
        lead_in = f"{name}: "
        return masker.mask(lead_in + value).removeprefix(lead_in)
    if value is None or isinstance(value, float):
        return value
    if isinstance(value, int):
        masked = mask_value(masker, str(value), name) if abs(value) >= _SHORTEST_NUMBER else None
        return masked if masked and (masked != str(value) or abs(value) > _LARGEST_JSON_NUMBER) else value
    if isinstance(value, Mapping) and depth < _DEEPEST_FIELD:
        fields: dict[str, Any] = {}
        for key, item in value.items():
            masked_key = masker.mask(str(key))
            # Two addresses used as keys must not become one.
            unique_key = f"{masked_key} {len(fields)}" if masked_key in fields else masked_key
            fields[unique_key] = mask_value(masker, item, masked_key, depth + 1)
        return fields
    if isinstance(value, list | tuple) and depth < _DEEPEST_FIELD:
        return [mask_value(masker, item, name, depth + 1) for item in value]
    return mask_value(masker, as_text(value), name)


def as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def mask_envelope(masker: Masker, document: Document) -> None:
    document.id = mask_value(masker, document.id, "id")
    document.url = document.url and masker.mask_url(document.url)
    document.date = document.date and masker.mask(document.date)
    document.source = document.source and masker.mask(document.source)
    if document.metadata:
        document.metadata = mask_value(masker, document.metadata)
