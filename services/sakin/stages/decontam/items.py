"""Reads a benchmark, or a list of works, as items with one or more texts."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from sakin.core.errors import RecipeError, suggest
from sakin.stores.text_files import read_text
from sakin.text.tables import table_rows

_FORMAT = re.compile(r"\.(jsonl|ndjson|json|csv|tsv|parquet|txt|md)(?:\.(?:gz|bz2|zst))?\Z", re.IGNORECASE)
_ID_FIELDS = ("id", "task_id", "q_id", "question_id")
_MAIN_FIELDS = ("question", "prompt", "problem", "instruction", "query", "text", "input")
_DESCRIPTIONS = ("readme.md", "dataset_info.json", "dataset_infos.json")

Row = dict[str, Any]


class Item(NamedTuple):
    name: str
    main: list[str]  # these count even where they are shorter than an n-gram
    others: list[str]


def read_items(path: Path, fields: Sequence[str], setting: str) -> Iterator[Item]:
    """Of a file, or of every such file in a folder."""
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        found, within = _FORMAT.search(file.name), file.relative_to(path).as_posix() if path.is_dir() else ""
        is_work = file.suffix.lower() in (".pdf", ".html", ".htm", ".docx", ".epub")  # not to be missed in silence
        if path.is_dir() and (not (found or is_work) or file.name.lower() in _DESCRIPTIONS or "/." in f"/{within}"):
            continue
        if not found:
            raise RecipeError(f"{setting}: {file} is not named as JSONL, JSON, CSV, TSV, Parquet or text; convert it")
        for place, row in _rows(file, found[1].lower(), fields, setting):
            if missing := [name for name in fields if name.partition(".")[0] not in row and name not in row]:
                raise RecipeError(f'{setting}: {file}, {place}: no field "{missing[0]}"; {suggest(missing[0], row)}')
            name = next((str(row[name]) for name in _ID_FIELDS if row.get(name) is not None), place)
            yield _item(f"{within} {name}".strip(), row, fields)


def _item(name: str, row: Row, fields: Sequence[str]) -> Item:
    if fields:
        main, *others = [texts_in(_at(row, field)) for field in fields]
        return Item(name, main, [text for texts in others for text in texts])
    texts = {field: texts_in(value) for field, value in row.items() if field not in _ID_FIELDS}
    longest = max(texts, key=lambda field: sum(map(len, texts[field])), default="")
    main = texts.pop(next((field for field in texts if field.lower() in _MAIN_FIELDS), longest), [])
    return Item(name, main, [text for each in texts.values() for text in each])


def _at(value: Any, field: str) -> Any:
    if isinstance(value, list):
        return [_at(each, field) for each in value]
    step, _, rest = field.partition(".")
    return None if not isinstance(value, dict) else value[field] if field in value else _at(value.get(step), rest)


def texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for each in (value.values() if isinstance(value, dict) else value) for text in texts_in(each)]
    return [value] if isinstance(value, str) else []


def _rows(file: Path, kind: str, fields: Sequence[str], setting: str) -> Iterator[tuple[str, Row]]:
    if kind == "parquet":
        try:
            rows = pq.read_table(file).to_pylist()
        except (pa.ArrowException, OSError):
            raise RecipeError(f"{setting}: {file} is not a whole Parquet file") from None
        return ((f"row {number}", row) for number, row in enumerate(rows, 1))
    text = read_text(file, setting)
    if kind in ("txt", "md"):
        return iter([("", {"text": text})])
    return _table(text, kind, fields) if kind in ("csv", "tsv") else _json_rows(text, f"{setting}: {file}")


def _table(text: str, kind: str, fields: Sequence[str]) -> Iterator[tuple[str, Row]]:
    """Many have no header, so one is looked for only where fields are named. Columns count from 1."""
    rows, header = list(table_rows(text, is_tsv=kind == "tsv")), list[str]()
    if rows and not all(map(str.isdecimal, fields)):
        wanted = {field.casefold(): field for field in fields}
        headers = ([wanted.get(cell.strip().casefold(), cell.strip()) for cell in row] for _, row in rows)
        # A title may stand above it.
        at, header = next(((at, each) for at, each in enumerate(headers) if {*fields} <= {*each}), (0, rows[0][1]))
        del rows[: at + 1]
    for line, row in rows:
        cells = [*row, *[""] * (len(header) - len(row))]
        yield f"line {line}", dict(zip(header or map(str, range(1, len(row) + 1)), cells, strict=False))


def _json_rows(text: str, place: str) -> Iterator[tuple[str, Row]]:
    """JSON values one after another, each a row or a list of rows."""
    decoder, at, line = json.JSONDecoder(strict=False), 0, 1
    while start := re.compile(r"[^\s\ufeff]").search(text, at):
        line += text.count("\n", at, start.start())
        try:
            value, at = decoder.raw_decode(text, start.start())
        except (json.JSONDecodeError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply")
            raise RecipeError(f"{place}:{getattr(error, 'lineno', line)}: not valid JSON ({cause})") from None
        rows = value if isinstance(value, list) else [value]
        for number, row in enumerate(rows, 1):
            yield f"item {number}" if rows is value else f"line {line}", row if isinstance(row, dict) else {"text": row}
        line += text.count("\n", start.start(), at)
