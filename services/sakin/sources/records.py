"""What a file reader yields: records that are cut out cheaply, and parsed later by any worker."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sakin.core.document import Document
from sakin.core.recipe import Content
from sakin.core.verdict import Drop

DAMAGED = "damaged"
TOO_LARGE = "too_large"
UNSUPPORTED = "unsupported_type"


class ReadOptions(NamedTuple):
    text_field: str
    id_field: str
    max_record_bytes: int
    content: Content = "text"


@dataclass(slots=True)
class Refused:
    """A record that gives no document. A drop's detail begins with its place in the file."""

    drop: Drop
    document: Document | None = None  # for its id and URL
    size: int = 0

    def parse(self, options: ReadOptions) -> "Refused":
        return self


class Record(Protocol):
    @property
    def size(self) -> int: ...

    def parse(self, options: ReadOptions) -> Document | Refused: ...


class UnreadableFile(Exception):
    """The whole file is of no use as it is. The message says why, and what to do."""


class FailedRead(UnreadableFile):
    """The disk or the network failed."""


def damaged(place: str, cause: str) -> Refused:
    return Refused(Drop(DAMAGED, detail=f"{place}: {cause}"))
