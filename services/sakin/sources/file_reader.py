"""Tells a file's format from its first bytes and its name, and yields its records."""

import re
from collections.abc import Callable, Generator, Iterator

from sakin.core.errors import SakinError
from sakin.core.source import InputFile
from sakin.core.verdict import Drop
from sakin.sources.decompress import GZIP, ZSTD, pieces_of
from sakin.sources.jsonl import read_jsonl
from sakin.sources.pages import WholeFile, looks_binary, looks_like_html
from sakin.sources.records import (
    TOO_LARGE,
    UNSUPPORTED,
    FailedRead,
    ReadOptions,
    Record,
    Refused,
    UnreadableFile,
    damaged,
)
from sakin.sources.stream import Stream
from sakin.sources.warc import VERSION_LINE, read_warc
from sakin.stores.files import describe_failure, open_file

_EXTENSIONS = re.compile(r"(?:\.(\w+))??(?:\.(gz|zstd?|bz2|xz))?\Z")
_JSONL = ("jsonl", "ndjson", "json")
_HTML = ("html", "htm", "xhtml", "shtml")
_TEXT = ("txt", "text", "md", "markdown", "rst")
_BUNDLES = ("tar", "tgz", "zip", "wacz", "7z")
_ARC_ADVICE = "an ARC file must be converted first: pip install warcio; warcio recompress FILE.arc.gz FILE.warc.gz"


class FileReader:
    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self.progress: Callable[[], float] = lambda: 0.0

    def records(self) -> Generator[Record, None, None]:
        """Raises UnreadableFile, perhaps after some records."""
        try:
            yield from self._open()
        except (OSError, SakinError) as error:
            raise FailedRead(f"cannot be read: {describe_failure(error)}") from None

    def _open(self) -> Iterator[Record]:
        found = _EXTENSIONS.search(self._file.name.lower())
        extension, compression = found.groups() if found else (None, None)
        with open_file(self._file.address) as file:
            if extension == "parquet" or file.peek(4).startswith(b"PAR1\x15"):
                from sakin.sources.parquet import ParquetRows

                rows = ParquetRows(file, self._options)
                self.progress = lambda: rows.progress
                yield from rows
                return
            stream = Stream(pieces_of(file, {"gz": GZIP, "zst": ZSTD}.get(compression or "")))
            size = self._file.size or getattr(file.raw, "size", None)
            self.progress = lambda: min(stream.offset() / size, 1.0) if size else 0.0
            yield from self._by_format(stream, extension)

    def _by_format(self, stream: Stream, extension: str | None) -> Iterator[Record]:
        head, limit = stream.peek(1).lstrip(), self._options.max_record_bytes
        if head.startswith(b"filedesc://"):
            raise UnreadableFile(_ARC_ADVICE)
        if extension in _BUNDLES:
            raise UnreadableFile(f"a .{extension} file is not looked into; unpack it first")
        if VERSION_LINE.match(head) or extension in ("warc", "wet", "wat"):
            yield from read_warc(stream, limit)
        elif extension in _JSONL or (extension not in (*_HTML, "md") and _is_json_line(head)):
            yield from read_jsonl(stream, self._options)
        elif extension in _HTML or looks_like_html(head):
            yield _whole_file(stream, limit, is_html=True)
        elif extension in _TEXT or not (extension or looks_binary(head)):
            yield _whole_file(stream, limit, is_html=False)
        else:
            yield Refused(Drop(UNSUPPORTED, detail=f".{extension}" if extension else "binary content"))


def _is_json_line(head: bytes) -> bool:
    return bool(re.match(rb'\{ ?"[^"\n]*" ?:', head))


def _whole_file(stream: Stream, limit: int, *, is_html: bool) -> Record:
    pieces, size = [], 0
    while size <= limit and (piece := stream.read1(1 << 16)):
        pieces.append(piece)
        size += len(piece)
    if gap := stream.cross_gap():
        return damaged(f"offset {gap.offset}", gap.cause)
    return Refused(Drop(TOO_LARGE, size, limit)) if size > limit else WholeFile(b"".join(pieces), is_html)
