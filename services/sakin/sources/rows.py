"""From a row of fields, as JSONL, Parquet and Python callers give them, to a document."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

from sakin.core.document import Document
from sakin.core.masking import as_text, as_whole
from sakin.core.verdict import Drop
from sakin.sources.records import TOO_LARGE, ReadOptions, Refused

_OWN_COLUMNS = frozenset({"id", "position", "text", "source", "language", "language_score", "metadata"})
_MOST_FIELDS_NAMED = 30


def missing_field(text_field: str, found: Iterable[str], option: str = "--text-field") -> str:
    names = ", ".join(list(map(str, found))[:_MOST_FIELDS_NAMED]) or "none"
    return f'no "{text_field}" field (found: {names}); use {option}'


def take_field(row: dict[str, Any], name: str) -> Any:
    """Removes and returns a field, which may be nested: `article.body`. Raises KeyError if there is none."""
    parent, _, rest = name.partition(".")
    if name not in row and rest and isinstance(row.get(parent), dict):
        row[parent] = dict(row[parent])  # the caller's own may be shared
        return take_field(row[parent], rest)
    return row.pop(name)


def _take_text(row: dict[str, Any], name: str) -> str | None:
    if name not in row and "." not in name:
        return None
    try:
        value = take_field(row, name)
    except KeyError:
        return None
    return value if value is None or isinstance(value, str) else as_text(as_whole(value))


def document_from_row(row: dict[str, Any], options: ReadOptions, place: str) -> Document | Refused:
    """Uses up `row`: what is left of it becomes the document's metadata."""
    is_own = row.keys() >= _OWN_COLUMNS
    try:
        text = take_field(row, options.text_field)
    except KeyError:
        return Refused(Drop("no_text_field", detail=f"{place}: {missing_field(options.text_field, row)}"))
    document = Document(id=_take_text(row, options.id_field) or "")
    if is_own:
        row = _take_own_columns(row, document)
    elif isinstance(nested := row.get("metadata"), dict):  # as datatrove and Dolma write it
        del row["metadata"]
        clashing = {name: value for name, value in nested.items() if name in row}
        row = nested | row | ({"metadata": clashing} if clashing else {})
    document.url, document.date = _take_text(row, "url"), _take_text(row, "date")
    document.metadata = row
    if not isinstance(text, str | bytes):
        found = "null" if text is None else f"of type {type(text).__name__}"
        return Refused(Drop("no_text", 0, 1, f'{place}: "{options.text_field}" is {found}'), document)
    if len(text) > options.max_record_bytes:
        return Refused(Drop(TOO_LARGE, len(text), options.max_record_bytes, place), document)
    document.segments = [text if isinstance(text, str) else as_text(text)]
    return document


def _take_own_columns(row: dict[str, Any], document: Document) -> dict[str, Any]:
    """A row of an earlier result gets back its source, language and signals, and its input's fields."""
    del row["position"]
    document.source, document.language = _take_text(row, "source"), _take_text(row, "language")
    document.language_score = row.pop("language_score")
    metadata, page = row.pop("metadata"), _take_text(row, "html")  # a dead letter may be a page still
    document.html = page.encode() if page else None
    document.signals = {name: row.pop(name) for name in list(row) if isinstance(row[name], float)}
    rest = {name: value for name, value in row.items() if value is not None}
    return (orjson.loads(metadata) if isinstance(metadata, str) else metadata or {}) | rest


@dataclass(slots=True)
class Row:
    number: int
    fields: dict[str, Any]
    size: int

    def parse(self, options: ReadOptions) -> Document | Refused:
        return document_from_row(self.fields, options, f"row {self.number}")
