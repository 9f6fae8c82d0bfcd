"""A file's decompressed bytes as a buffered stream that pauses at each gap and knows its offset."""

import codecs
import io
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING

from sakin.sources.decompress import Gap, Piece

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_BUFFER_BYTES = 1 << 14
_REMEMBERED_PIECES = 1024


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Iterator[Piece | Gap]) -> None:
        self._pieces = pieces
        self.waiting = memoryview(b"")
        self.position = 0
        self.gap: Gap | None = None
        # For recent pieces: position, length, and the offsets of their start and end in the file.
        self.marks: deque[tuple[int, int, int, int]] = deque(maxlen=_REMEMBERED_PIECES)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        if not self.waiting:
            piece = None if self.gap else next(self._pieces, None)
            if not isinstance(piece, Piece):
                self.gap = self.gap or piece
                return 0
            self.waiting = memoryview(piece.data)
            self.marks.append((self.position, len(piece.data), piece.start, piece.end))
        target = memoryview(buffer)
        count = min(len(target), len(self.waiting))
        target[:count], self.waiting = self.waiting[:count], self.waiting[count:]
        self.position += count
        return count


class Stream(io.BufferedReader):
    """Reading comes up short at a gap as at the end of the file; `cross_gap` tells which it was."""

    def __init__(self, pieces: Iterator[Piece | Gap]) -> None:
        self._source = _Pieces(_as_utf8(pieces))
        super().__init__(self._source, _BUFFER_BYTES)

    @property
    def gap(self) -> Gap | None:
        return self._source.gap

    def cross_gap(self) -> Gap | None:
        gap, self._source.gap = self._source.gap, None
        return gap

    def unread(self, data: bytes) -> None:
        source = self._source
        data += self.read(source.position - self.tell())
        source.waiting = memoryview(data + source.waiting)
        source.position -= len(data)

    def offset(self, position: int | None = None) -> int:
        """Where in the file a recent position lies: exact in a plain file and at a member's start."""
        position = self.tell() if position is None else position
        for first, length, start, end in reversed(self._source.marks):
            if first <= position:
                return start + (end - start) * (position - first) // length
        return self._source.marks[0][2] if self._source.marks else 0


def _as_utf8(pieces: Iterator[Piece | Gap]) -> Iterator[Piece | Gap]:
    """Windows saves text as UTF-16 or with a byte order mark; the readers see plain UTF-8."""
    decoder = None
    for number, piece in enumerate(pieces):
        if isinstance(piece, Piece):
            if number == 0 and piece.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
                decoder = codecs.getincrementaldecoder("utf-16")("replace")
            if decoder:
                piece = piece._replace(data=decoder.decode(piece.data).encode())
            elif number == 0:
                piece = piece._replace(data=piece.data.removeprefix(codecs.BOM_UTF8))
        if isinstance(piece, Gap) or piece.data:
            yield piece
