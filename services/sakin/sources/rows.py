"""From a row of fields, as JSONL, Parquet and Python callers give them, to a document."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from sakin.core import chat
from sakin.core.document import FORMAT, TOPIC, Document
from sakin.core.masking import DEEPEST_FIELD, as_text, as_whole, mask_value, nests_too_deeply
from sakin.core.stage import NO_MASKER
from sakin.core.verdict import Drop
from sakin.sources.records import TOO_LARGE, ReadOptions, Refused
from sakin.text.licenses import all_of

TEXT = "text"

_OWN_COLUMNS = frozenset({"id", "position", "text", "source", "language", "language_score", "metadata"})
_MOST_FIELDS_NAMED = 30
_TEXT_FIELDS = {"code": ("content", "code", TEXT), "chat": chat.CHAT_FIELDS}
# As The Stack and its kin name them.
_CODE_FIELDS = {
    "path": ("file_path", "filename", "max_stars_repo_path"),
    "repo": ("repo_name", "repository", "repository_name", "max_stars_repo_name"),
    "license": ("licenses", "detected_licenses", "max_stars_repo_licenses"),
}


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


def text_fields(options: ReadOptions) -> tuple[str, ...]:
    """Those that may hold the text, the usual one first."""
    return _TEXT_FIELDS.get(options.content, (TEXT,)) if options.text_field == TEXT else (options.text_field,)


def document_from_row(row: dict[str, Any], options: ReadOptions, place: str) -> Document | Refused:
    """Uses up `row`: what is left of it becomes the document's metadata."""
    if nests_too_deeply(row):
        return Refused(Drop("too_deep", DEEPEST_FIELD + 1, DEEPEST_FIELD, place))
    if options.content == "chat":
        return _chat_from_row(row, options, place)
    is_own, fields = row.keys() >= _OWN_COLUMNS, text_fields(options)
    field = fields[0] if len(fields) == 1 else next((name for name in fields if name in row), fields[0])
    try:
        text = take_field(row, field)
    except KeyError:
        return Refused(Drop("no_text_field", detail=f"{place}: {missing_field(field, row)}"))
    document = _envelope(row, options, is_own=is_own)
    if not isinstance(text, str | bytes):
        found = "null" if text is None else f"of type {type(text).__name__}"
        return Refused(Drop("no_text", 0, 1, f'{place}: "{field}" is {found}'), document)
    if len(text) > options.max_record_bytes:
        return Refused(Drop(TOO_LARGE, len(text), options.max_record_bytes, place), document)
    document.segments = [text if isinstance(text, str) else as_text(text)]
    if options.content == "code":
        _name_code_fields(document.metadata)
    return document


def _envelope(row: dict[str, Any], options: ReadOptions, *, is_own: bool) -> Document:
    document = Document(id=_take_text(row, options.id_field) or "")
    if is_own:
        row = _take_own_columns(row, document)
    elif isinstance(nested := row.get("metadata"), dict):  # as datatrove and Dolma write it
        del row["metadata"]
        clashing = {name: value for name, value in nested.items() if name in row}
        row = nested | row | ({"metadata": clashing} if clashing else {})
    document.url, document.date = _take_text(row, "url"), _take_text(row, "date")
    document.metadata = row
    return document


def _name_code_fields(fields: dict[str, Any]) -> None:
    for name, others in _CODE_FIELDS.items():
        value = next((fields[other] for other in (name, *others) if fields.get(other)), None)
        if value:
            fields[name] = all_of(list(map(str, value))) if isinstance(value, list) else value


def _chat_from_row(row: dict[str, Any], options: ReadOptions, place: str) -> Document | Refused:
    if is_own := row.keys() >= _OWN_COLUMNS:
        del row[TEXT]
    turns = row.pop(chat.MESSAGES, None) if is_own else None
    document = _envelope(row, options, is_own=is_own)
    # A copy, since the turns are taken out of it and the caller's may be shared.
    record = document.metadata = mask_value(NO_MASKER, document.metadata)
    chat.spell_out_numbers(record)
    if turns and not chat.chat_fields(record):
        record[chat.MESSAGES] = list(map(chat.unpack_message, turns))
    elif options.text_field != TEXT:
        with suppress(KeyError):
            record[chat.MESSAGES] = take_field(record, options.text_field)
    if not chat.chat_fields(record):
        if given := next((name for name in (*text_fields(options), chat.MESSAGES) if name in record), None):
            return Refused(Drop("no_text", 0, 1, f'{place}: it has "{given}", but not a whole chat'), document)
        return Refused(Drop("no_text_field", detail=f"{place}: {missing_field(text_fields(options)[0], record)}"))
    answered = chat.has_answer(record)
    chat.take_turns(document)
    if (size := sum(map(len, document.segments))) > options.max_record_bytes:
        document.segments = []
        return Refused(Drop(TOO_LARGE, size, options.max_record_bytes, place), document)
    return document if answered else Refused(Drop("no_answer", 0, 1, place), document)


def _take_own_columns(row: dict[str, Any], document: Document) -> dict[str, Any]:
    """A row of an earlier result gets back its source, language, signals and labels, and its input's fields."""
    del row["position"]
    document.source, document.language = _take_text(row, "source"), _take_text(row, "language")
    document.language_score = row.pop("language_score")
    metadata, page = row.pop("metadata"), _take_text(row, "html")  # a dead letter may be a page still
    document.html = page.encode() if page else None
    document.signals = {name: row.pop(name) for name in list(row) if isinstance(row[name], float)}
    document.labels = {name: row.pop(name) for name in (TOPIC, FORMAT) if isinstance(row.get(name), str)}
    rest = {name: value for name, value in row.items() if value is not None}
    return (orjson.loads(metadata) if isinstance(metadata, str) else metadata or {}) | rest


@dataclass(slots=True)
class Row:
    number: int
    fields: dict[str, Any]
    size: int

    def parse(self, options: ReadOptions) -> Document | Refused:
        return document_from_row(self.fields, options, f"row {self.number}")
