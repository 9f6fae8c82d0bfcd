"""Cuts JSONL files into lines."""

import codecs
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import orjson

from sakin.core.document import Document
from sakin.core.verdict import Drop
from sakin.sources.records import TOO_LARGE, ReadOptions, Record, Refused, UnreadableFile, damaged
from sakin.sources.rows import document_from_row, missing_field
from sakin.sources.stream import Stream

_TRIAL_LINES = 1000
_NOT_JSONL = "one JSON value over many lines, not JSONL; convert it with: jq -c '{}' FILE > FILE.jsonl"


def _load(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        # Python's own json module writes NaN and lone surrogates, which the strict parser refuses.
        value = json.loads(line.removeprefix(codecs.BOM_UTF8).decode(), strict=False)
        whole = json.dumps(value, ensure_ascii=False).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return json.loads(whole)


@dataclass(slots=True)
class JsonLine:
    number: int
    line: bytes

    @property
    def size(self) -> int:
        return len(self.line)

    def parse(self, options: ReadOptions) -> Document | Refused:
        place = f"line {self.number}"
        try:
            row = _load(self.line)
        except UnicodeDecodeError as error:
            return damaged(place, f"byte {error.start + 1} is not UTF-8; save the file as UTF-8")
        except json.JSONDecodeError as error:
            return damaged(place, f"not valid JSON at column {error.pos + 1} ({error.msg})")
        except (RecursionError, ValueError):
            return damaged(place, "the JSON is nested too deeply, or holds too long a number")
        return document_from_row(row, options, place) if isinstance(row, dict) else damaged(place, "not a JSON object")


def read_jsonl(stream: Stream, options: ReadOptions) -> Iterator[Record]:
    head = stream.peek(1).lstrip()
    if re.match(rb'\[\s*[{"]', head):
        raise UnreadableFile(_NOT_JSONL.format(".[]"))
    if head.startswith((b"{\n", b"{\r\n")):
        raise UnreadableFile(_NOT_JSONL.format("."))
    if b"}\r{" in head and b"\n" not in head:
        raise UnreadableFile("its lines end in CR alone; convert it with: tr '\\r' '\\n' < FILE > FILE.jsonl")
    lines = _lines(stream, options.max_record_bytes)
    yield from _check_text_field(lines, options)
    yield from lines


def _check_text_field(lines: Iterator[Record], options: ReadOptions) -> list[Record]:
    """Reads up to the first line with the field, so that a wrong name is told at once and not after hours."""
    first, cause, size = [], None, 0
    for line in islice(lines, _TRIAL_LINES):
        first.append(line)
        parsed = line.parse(options)
        if isinstance(parsed, Document) and not parsed.id and options.id_field != "id":
            cause = cause or missing_field(options.id_field, parsed.metadata, "--id-field")
        elif isinstance(parsed, Document) or parsed.drop.reason == "no_text":
            return first
        elif parsed.drop.reason == "no_text_field":
            cause = cause or parsed.drop.detail
        if (size := size + line.size) > options.max_record_bytes:
            break
    if cause:
        raise UnreadableFile(cause)
    return first


def _lines(stream: Stream, limit: int) -> Iterator[Record]:
    number = 0
    while True:
        line = stream.readline(limit + 1)
        number += 1
        size = len(line)
        while size > limit and line and not line.endswith(b"\n"):
            line = stream.readline(limit)
            size += len(line)
        if not line.endswith(b"\n") and (gap := stream.cross_gap()):
            yield damaged(f"line {number}, offset {stream.offset()}", gap.cause)
        elif size > limit:
            yield Refused(Drop(TOO_LARGE, size, limit, f"line {number}"))
        elif not line:
            return
        elif line.isspace():
            ahead = stream.peek(1)
            number += stream.read(ahead.rfind(b"\n", 0, len(ahead) - len(ahead.lstrip())) + 1).count(b"\n")
        else:
            yield JsonLine(number, line) if b"{" in line else damaged(f"line {number}", "not a JSON object")
