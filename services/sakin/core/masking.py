"""Passes everything about a document, besides its text, through the recipe's masker."""

from collections.abc import Mapping
from datetime import date, time
from typing import Any

import orjson

from sakin.core.document import Document
from sakin.core.stage import Masker

_SHORTEST_NUMBER = 10**6
DEEPEST_FIELD = 100
_DEEPEST_MASKED = 2 * DEEPEST_FIELD  # a field's text may be JSON again


def mask_value(masker: Masker, value: Any, name: str = "", depth: int = 0) -> Any:
    """The value as masked JSON data. A field's name is its context: `phone` tells what its digits are."""
    if isinstance(value, str):
        if depth < DEEPEST_FIELD and is_json(value):
            # Such as a tool call's arguments, whose escapes hide data and which must stay JSON.
            cleaned = mask_value(masker, inner := orjson.loads(value), name, depth + 1)
            return value if cleaned == inner else orjson.dumps(cleaned).decode()
        return masker.mask_field(name, value)
    if value is None or (isinstance(value, float) and not value.is_integer()):
        return value
    if isinstance(value, int | float):
        whole = as_whole(value)
        masked = masker.mask_field(name, str(whole)) if abs(value) >= _SHORTEST_NUMBER else None
        return (
            masked
            if masked and (masked != str(whole) or (isinstance(value, int) and value.bit_length() > 63))
            else value
        )
    if depth > _DEEPEST_MASKED:
        return "[nested too deeply]"
    if isinstance(value, Mapping):
        fields: dict[str, Any] = {}
        for key, item in value.items():
            masked_key = masker.mask(str(key))
            # Two addresses used as keys must not become one.
            unique_key = f"{masked_key} {len(fields)}" if masked_key in fields else masked_key
            fields[unique_key] = mask_value(masker, item, f"{name} {masked_key}", depth + 1)
        return fields
    if isinstance(value, list | tuple):
        return [mask_value(masker, item, name, depth + 1) for item in value]
    return masker.mask_field(name, as_text(value))


def is_json(text: str) -> bool:
    try:
        return text.startswith(("{", "[")) and bool(value := orjson.loads(text)) and not nests_too_deeply(value)
    except orjson.JSONDecodeError:
        return False


def nests_too_deeply(value: dict[str, Any] | list[Any]) -> bool:
    level = [value]
    for _ in range(DEEPEST_FIELD):
        items = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in items if isinstance(item, (dict, list))]):
            return False
    return True


def as_whole(value: Any) -> Any:
    """pandas saves a column of whole numbers as floats as soon as one of them is missing."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**63 else value


def as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value.isoformat() if isinstance(value, date | time) else str(value)


def mask_envelope(masker: Masker, document: Document) -> None:
    document.id = mask_value(masker, document.id, "id")
    document.url = document.url and masker.mask_url(document.url)
    document.date = document.date and masker.mask(document.date)
    document.source = document.source and masker.mask(document.source)
    document.labels = {name: masker.mask_field(name, label) for name, label in document.labels.items()}
    if document.metadata:
        document.metadata = mask_value(masker, document.metadata)
