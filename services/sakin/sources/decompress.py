"""Decompresses a file member by member, and finds the next member after a damaged one."""

import bz2
import lzma
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import partial
from typing import BinaryIO, NamedTuple, Protocol, cast

from isal import igzip_lib

from sakin.core.zstd import zstd

_READ_BYTES = 1 << 16
_MOST_OUTPUT = 1 << 20
_REMEMBERED_BYTES = 1 << 22
_FREELY_EXPANDED, _MOST_EXPANSION = 2 << 30, 200  # web text expands some five times
_CAREFUL_STEP = 64
_LARGEST_DICTIONARY = 1 << 24
_ZSTD_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_ZSTD_WINDOW = {zstd.DecompressionParameter.window_log_max.value: 31}  # files packed with --long

DECOMPRESSION_ERRORS = (OSError, EOFError, cast(type[Exception], igzip_lib.IsalError), zstd.ZstdError, lzma.LZMAError)


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class Codec(NamedTuple):
    name: str
    magic: bytes
    new: Callable[[], Decompressor]


GZIP = Codec("gzip", b"\x1f\x8b\x08", lambda: igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP))
ZSTD = Codec("zstd", b"\x28\xb5\x2f\xfd", lambda: zstd.ZstdDecompressor(options=_ZSTD_WINDOW))
_CODECS = (GZIP, ZSTD, Codec("xz", b"\xfd7zXZ\0", lzma.LZMADecompressor), Codec("bzip2", b"BZh", bz2.BZ2Decompressor))


class Piece(NamedTuple):
    """Decompressed bytes, and the offsets in the file between which they came from."""

    data: bytes
    start: int
    end: int


class Gap(NamedTuple):
    """Data is missing here."""

    offset: int
    cause: str
    # The member had given data, so the bytes just before the gap have not passed its checksum.
    mid_member: bool


def pieces_of(file: BinaryIO, expected: Codec | None = None) -> Iterator[Piece | Gap]:
    """The compression is told by the first bytes; `expected` helps where those are the damaged ones."""
    head = file.read(_READ_BYTES)
    codec = next((codec for codec in _CODECS if head.startswith(codec.magic)), None)
    if head.startswith(_ZSTD_DICTIONARY_FRAME):
        size = 8 + min(int.from_bytes(head[4:8], "little"), _LARGEST_DICTIONARY)
        head += file.read(max(size - len(head), 0))
        codec = ZSTD._replace(new=_with_dictionary(head[8:size]))
    elif head[1:4] == _ZSTD_DICTIONARY_FRAME[1:]:  # any other skippable frame
        codec = ZSTD
    elif not codec and expected and b"\0" in head and expected.magic in head:
        codec = expected
    return _Members(file, head, codec).pieces() if codec else _plain(file, head)


def _with_dictionary(stored: bytes) -> Callable[[], Decompressor]:
    """A .warc.zst file may carry its own dictionary, itself perhaps compressed."""
    try:
        content = ZSTD.new().decompress(stored, _LARGEST_DICTIONARY) if stored.startswith(ZSTD.magic) else stored
        return partial(zstd.ZstdDecompressor, zstd.ZstdDict(content), _ZSTD_WINDOW)
    except (zstd.ZstdError, ValueError):
        return ZSTD.new  # each frame that needs the dictionary is then reported as corrupt


def _plain(file: BinaryIO, data: bytes) -> Iterator[Piece]:
    offset = 0
    while data:
        yield Piece(data, offset, offset + len(data))
        offset += len(data)
        data = file.read(_READ_BYTES)


class _Members:
    def __init__(self, file: BinaryIO, head: bytes, codec: Codec) -> None:
        self._file, self._codec = file, codec
        self._pending, self._offset = head, 0  # bytes read but not yet fed, and where they begin

    def pieces(self) -> Iterator[Piece | Gap]:
        in_gap = False
        while self._skip_padding():
            gap = yield from self._member()
            # Bytes that only look like a member's start belong to the gap before them.
            if gap and (gap.mid_member or not in_gap):
                yield gap
            in_gap = gap is not None

    def _take(self) -> bytes:
        data, self._pending = self._pending or self._file.read(_READ_BYTES), b""
        self._offset += len(data)
        return data

    def _put_back(self, data: bytes) -> None:
        self._pending, self._offset = data + self._pending, self._offset - len(data)

    def _skip_padding(self) -> bool:
        while data := self._take():
            if data := data.lstrip(b"\0\r\n"):
                self._put_back(data)
                return True
        return False

    def _member(self) -> Generator[Piece, None, Gap | None]:
        decompressor, first = self._codec.new(), self._offset
        remembered: list[bytes] = []
        produced, cause = 0, None
        while not (decompressor.eof or cause):
            start, hungry = self._offset, decompressor.needs_input
            fed = self._take() if hungry else b""
            if fed:
                remembered.append(fed)
                del remembered[: -_REMEMBERED_BYTES // _READ_BYTES]
            try:
                data = decompressor.decompress(fed, _MOST_OUTPUT)
            except DECOMPRESSION_ERRORS:
                cause = f"corrupt {self._codec.name} data"
                whole = self._offset - sum(map(len, remembered)) == first
                data = self._salvage(b"".join(remembered))[produced:] if whole else b""
            if decompressor.eof and not cause:
                self._put_back(decompressor.unused_data)
            elif hungry and not (fed or data or cause):
                cause = f"the {self._codec.name} data is cut off"
            elif produced > max(_FREELY_EXPANDED, _MOST_EXPANSION * (self._offset - first)):
                cause = f"a {self._codec.name} bomb: the data expands more than {_MOST_EXPANSION} times"
            if data:
                produced += len(data)
                yield Piece(data, start, self._offset)
        if not cause:
            return None
        gap = Gap(first if self._offset - first <= _REMEMBERED_BYTES else start, cause, produced > 0)
        # A damaged member may have run on into the good ones after it.
        self._put_back(b"".join(remembered)[1:])
        self._find_next_member()
        return gap

    def _salvage(self, member: bytes) -> bytes:
        """A failing call returns nothing, so go again in small steps for what lies before the damage."""
        decompressor, pieces, size = self._codec.new(), [], 0
        with suppress(*DECOMPRESSION_ERRORS):
            for start in range(0, len(member), _CAREFUL_STEP):
                pieces.append(decompressor.decompress(member[start : start + _CAREFUL_STEP], _MOST_OUTPUT))
                if (size := size + len(pieces[-1])) > 8 * _REMEMBERED_BYTES:
                    break
        return b"".join(pieces)

    def _find_next_member(self) -> None:
        magic, tail = self._codec.magic, b""
        while data := self._take():
            data = tail + data
            if (at := data.find(magic)) >= 0:
                self._put_back(data[at:])
                return
            tail = data[-len(magic) :]
