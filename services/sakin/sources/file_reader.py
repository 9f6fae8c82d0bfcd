"""Tells a file's format from its first bytes and its name, and yields its records."""

import io
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress

from sakin.core.document import Document
from sakin.core.errors import SakinError
from sakin.core.source import InputFile
from sakin.core.verdict import Drop
from sakin.sources import office
from sakin.sources.decompress import GZIP, ZSTD, pieces_of
from sakin.sources.jsonl import read_jsonl
from sakin.sources.pages import WholeFile, looks_binary, looks_like_html
from sakin.sources.records import (
    DAMAGED,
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
_ROWS = ("jsonl", "ndjson", "parquet")
_JSONL = ("jsonl", "ndjson", "json")
_HTML = ("html", "htm", "xhtml", "shtml")
_TEXT = ("txt", "text", "md", "markdown", "rst")
_BUNDLES = ("tar", "tgz", "zip", "wacz", "7z")
_MOST_DAMAGED = 10_000
_ARC_ADVICE = "an ARC file must be converted first: pip install warcio; warcio recompress FILE.arc.gz FILE.warc.gz"


def extensions_of(name: str) -> tuple[str | None, str | None]:
    """Of the format, and of the compression."""
    found = _EXTENSIONS.search(name.lower())
    return (found[1], found[2]) if found else (None, None)


def _is_replaced(listed: InputFile, opened: object) -> bool:
    """A date alone does not tell, since some servers give the time of the request."""
    version, size = getattr(opened, "version", None), getattr(opened, "size", None)
    if not (version and listed.version) or version.strip('"') in listed.version:
        return False
    return version.startswith('"') or size != listed.size


class FileReader:
    def __init__(self, file: InputFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        self._extension, self._compression = extensions_of(file.name)
        self.progress: Callable[[], float] = lambda: 0.0

    def records(self) -> Generator[Record, None, None]:
        """Raises UnreadableFile, perhaps after some records."""
        damaged_in_a_row = 0
        try:
            for record in self._code() if self._options.content == "code" else self._open():
                yield record
                is_damaged = isinstance(record, Refused) and record.drop.reason == DAMAGED
                if (damaged_in_a_row := (damaged_in_a_row + 1) * is_damaged) == _MOST_DAMAGED:
                    raise UnreadableFile(f"given up after {_MOST_DAMAGED:,} damaged records in a row")
        except (OSError, SakinError) as error:
            raise FailedRead(f"cannot be read: {describe_failure(error)}") from None

    def _document(self) -> Document:
        return Document(id=self._file.path or "", metadata=dict(self._file.fields or {}))

    def _code(self) -> Iterator[Record]:
        """Every file is taken as it is, but for tables of files."""
        if self._is_table_of_files():
            yield from self._open()
            return
        with open_file(self._file.address) as file:
            is_binary = looks_binary(file.peek(1))
            yield Refused(Drop("binary"), self._document()) if is_binary else self._whole(file, is_html=False)

    def _is_table_of_files(self) -> bool:
        """And not some repository's data."""
        fields, path = self._file.fields or {}, self._file.path or ""
        if "repo" not in fields:  # the user has named this very file
            return self._extension in (*_ROWS, "json")
        is_table = self._extension in _ROWS or (self._extension == "json" and bool(self._compression))
        if not is_table or ("license" in fields and path != fields["path"]):
            return False
        with suppress(UnreadableFile, StopIteration), closing(self._open()) as records:
            first = next(records).parse(self._options)
            return isinstance(first, Document) and ("path" in first.metadata or "/" not in path)
        return False

    def _open(self) -> Generator[Record, None, None]:
        extension = self._extension
        with open_file(self._file.address) as file:
            # Reading may go on in the middle of a file, days after it was listed.
            if _is_replaced(self._file, file.raw):
                raise UnreadableFile("it has been replaced since it was listed")
            if extension == "parquet" or file.peek(4).startswith(b"PAR1\x15"):
                from sakin.sources.parquet import ParquetRows

                rows = ParquetRows(file, self._options)
                self.progress = lambda: rows.progress
                yield from rows
                return
            stream = Stream(pieces_of(file, {"gz": GZIP, "zst": ZSTD}.get(self._compression or "")))
            size = self._file.size or getattr(file.raw, "size", None)
            self.progress = lambda: min(stream.offset() / size, 1.0) if size else 0.0
            yield from self._by_format(stream, extension)

    def _by_format(self, stream: Stream, extension: str | None) -> Iterator[Record]:
        head, documents = stream.peek(1).lstrip(), self._options.content == "documents"
        if head.startswith(b"filedesc://"):
            raise UnreadableFile(_ARC_ADVICE)
        if documents and extension in (*_BUNDLES, "json"):  # they lie about in any shared folder
            yield Refused(Drop(UNSUPPORTED, detail=f".{extension}"), self._document())
        elif extension in _BUNDLES:
            raise UnreadableFile(f"a .{extension} file is not looked into; unpack it first")
        elif documents and extension in office.EXTENSIONS:
            yield self._whole(stream, is_html=False)
        elif VERSION_LINE.match(head) or extension in ("warc", "wet", "wat"):
            yield from read_warc(stream, self._options.max_record_bytes)
        elif extension in _JSONL or (extension not in (*_HTML, "md") and not documents and _is_json_line(head)):
            yield from read_jsonl(stream, self._options)
        elif self._options.content == "chat":
            yield Refused(Drop(UNSUPPORTED, detail="chats are read from JSONL and Parquet"))
        elif extension in _HTML or looks_like_html(head):
            yield self._whole(stream, is_html=True)
        elif extension in _TEXT or not (extension or looks_binary(head)):
            yield self._whole(stream, is_html=False)
        else:
            yield Refused(
                Drop(UNSUPPORTED, detail=f".{extension}" if extension else "binary content"), self._document()
            )

    def _whole(self, file: io.BufferedReader, *, is_html: bool) -> Record:
        pieces, size, limit = [], 0, self._options.max_record_bytes
        while size <= limit and (piece := file.read1(1 << 16)):
            pieces.append(piece)
            size += len(piece)
        if isinstance(file, Stream) and (gap := file.cross_gap()):
            return damaged(f"offset {gap.offset}", gap.cause)
        if size > limit:
            return Refused(Drop(TOO_LARGE, size, limit), self._document())
        if self._options.content == "documents" and self._extension in office.EXTENSIONS:
            return office.OfficeFile(self._document(), b"".join(pieces), self._extension)
        return WholeFile(self._document(), b"".join(pieces), is_html)


def _is_json_line(head: bytes) -> bool:
    return bool(re.match(rb'\{ ?"[^"\n]*" ?:', head))
