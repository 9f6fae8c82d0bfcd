"""Cuts WARC and WET files into records, and finds the next record after a damaged one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from sakin.core.document import Document
from sakin.core.verdict import Drop
from sakin.sources.http_response import parse_body, parse_response
from sakin.sources.records import TOO_LARGE, ReadOptions, Record, Refused, UnreadableFile, damaged
from sakin.sources.stream import Stream

VERSION_LINE = re.compile(rb"WARC/[01]\.\d\d?\r?\n")
_RECORD_START = re.compile(VERSION_LINE.pattern + rb"(?=WARC-|Content-)")
_LENGTH = re.compile(rb"\d{1,18}")
_LINE_ENDS = re.compile(rb"[\r\n]+")
_LONGEST_START = 32
_LONGEST_HEADER_LINE = 1 << 16
_MOST_HEADERS = 200
_SCAN_BYTES = 1 << 16
_RECORD_END = b"\r\n\r\n"

Headers = dict[bytes, bytes]


class _Broken(Exception):
    pass


@dataclass(slots=True)
class WarcRecord:
    headers: Headers
    block: bytes

    @property
    def size(self) -> int:
        return len(self.block)

    def parse(self, options: ReadOptions) -> Document | Refused:
        document, kind = _document_of(self.headers), self.headers[b"warc-type"]
        if kind == b"revisit":
            return Refused(Drop("revisit"), document)
        if kind == b"response":
            identified = _header(self.headers, b"warc-identified-payload-type").lower()
            return parse_response(document, self.block, identified, options.max_record_bytes)
        return parse_body(document, self.block, _header(self.headers, b"content-type").lower())


def _header(headers: Headers, name: bytes) -> str:
    return headers.get(name, b"").decode(errors="replace")


def _document_of(headers: Headers) -> Document:
    return Document(
        id=_header(headers, b"warc-record-id"),
        url=_header(headers, b"warc-target-uri").strip("<>") or None,  # wget writes the brackets
        date=_header(headers, b"warc-date") or None,
        metadata={"truncated": _header(headers, b"warc-truncated")} if b"warc-truncated" in headers else None,
    )


def _holds_content(headers: Headers) -> bool:
    kind = headers[b"warc-type"]
    if kind == b"resource":  # crawlers store their own logs so, under other schemes
        return headers.get(b"warc-target-uri", b"").lstrip(b"<").startswith((b"http", b"file", b"ftp"))
    return kind in (b"response", b"conversion", b"revisit")


def read_warc(stream: Stream, limit: int) -> Iterator[Record]:
    has_content = False
    while True:
        _skip_blank_lines(stream)
        start = stream.tell()
        if not stream.peek(1):
            if not (gap := stream.cross_gap()):
                return
            yield damaged(f"offset {gap.offset}", gap.cause)
            _find_next_record(stream)
            continue
        try:
            record = _read_record(stream, limit)
        except _Broken as broken:
            offset = stream.offset(start)
            # Broken framing is often just the first sign of damaged compression, which is the real cause.
            gap = None if _find_next_record(stream) else stream.cross_gap()
            yield damaged(f"offset {offset}", gap.cause if gap else str(broken))
            _find_next_record(stream)
            continue
        if isinstance(record, Refused) or _holds_content(record.headers):
            has_content = True
            yield record
        elif not has_content and record.block.startswith((b'{"Container"', b'{"Envelope"')):
            raise UnreadableFile("a WAT file holds only metadata and no text; use the crawl's WARC or WET files")


def _read_record(stream: Stream, limit: int) -> WarcRecord | Refused:
    headers = _read_headers(stream)
    length = int(headers[b"content-length"])
    if length > limit:
        # Searched through rather than skipped: if the length is corrupt, good records lie within it.
        start = stream.tell()
        _find_next_record(stream)
        if stream.tell() - start < length:
            raise _Broken("the record is shorter than its Content-Length")
        return Refused(Drop(TOO_LARGE, length, limit), _document_of(headers))
    block = stream.read(length)
    ending = _skip_blank_lines(stream)
    following = stream.readline(_LONGEST_START) if stream.peek(1)[:6] != b"WARC/1" else None
    if following:
        stream.unread(following)
    at_next_record = following is None or VERSION_LINE.match(following)
    if len(block) == length and at_next_record:
        return WarcRecord(headers, block)
    if swallowed := _RECORD_START.search(block):
        stream.unread(block[swallowed.start() :] + ending)
        raise _Broken("the record is shorter than its Content-Length")
    if len(block) < length or (not following and stream.gap and stream.gap.mid_member):
        raise _Broken("the record is cut off")
    if following and not ending.startswith(_RECORD_END):
        raise _Broken("the record does not end where its Content-Length says")
    return WarcRecord(headers, block)


def _read_headers(stream: Stream) -> Headers:
    line = stream.readline(_LONGEST_START)
    if not VERSION_LINE.match(line):
        stream.unread(line[1:])
        raise _Broken("no WARC record begins here")
    lines: list[bytes] = []
    while (line := stream.readline(_LONGEST_HEADER_LINE)).strip(b"\r\n") and len(lines) < _MOST_HEADERS:
        lines.append(line)
    # A header that breaks off runs into the next record's.
    if next_record := _RECORD_START.search(block := b"".join(lines)):
        types = block.lower().count(b"warc-type:")
        if types > 1 or b"warc-type:" not in block[: next_record.start()].lower():
            stream.unread(block[next_record.start() :] + line)
            raise _Broken("the record's header is cut off")
    if not line:
        raise _Broken("the record is cut off")
    headers = {name.lower(): value.strip() for name, _, value in (each.partition(b":") for each in lines)}
    if b"warc-type" not in headers or not _LENGTH.fullmatch(headers.get(b"content-length", b"")):
        raise _Broken("the record's header is corrupt")
    return headers


def _skip_blank_lines(stream: Stream) -> bytes:
    """Returns the first of what was skipped."""
    skipped = b""
    while blank := _LINE_ENDS.match(stream.peek(1)):
        skipped = (skipped + stream.read(blank.end()))[: len(_RECORD_END)]
    return skipped


def _find_next_record(stream: Stream) -> bool:
    """Stops before the next record, or else at a gap or the end."""
    tail = b""
    while data := stream.read(_SCAN_BYTES):
        data = tail + data
        if found := _RECORD_START.search(data):
            stream.unread(data[found.start() :])
            return True
        tail = data[-_LONGEST_START:]
    return False
