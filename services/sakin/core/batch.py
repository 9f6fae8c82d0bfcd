"""A batch: a slice of a part that keeps its identity through every stage."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from sakin.core.document import Document
from sakin.core.layout import part_name
from sakin.core.ledger import Ledger
from sakin.core.source import Problem
from sakin.core.verdict import Dropped


class Cursor(NamedTuple):
    """A place between two batches of a source, from which reading can go on."""

    part: int = 0
    batch: int = 0  # within the part
    file: int = 0
    item: int = 0  # within the file
    record: int = 0  # within the source
    taken: int = 0  # records that sampling has let through
    part_records: int = 0
    part_bytes: int = 0
    progress: float = 0.0  # the share of the source that lies behind
    finished: bool = False


class BatchHeader(NamedTuple):
    source: int
    start: Cursor
    end: Cursor

    @property
    def part(self) -> str:
        return part_name(self.source, self.start.part)

    @property
    def name(self) -> str:
        return f"{self.part}-{self.start.batch:06}"

    @property
    def ends_part(self) -> bool:
        return self.end.part > self.start.part


@dataclass(slots=True)
class Batch:
    header: BatchHeader
    documents: list[Document] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    cpu_seconds: dict[str, float] = field(default_factory=dict)
    characters: Counter[str] = field(default_factory=Counter)  # of the text that has left each stage
    # The ids and URLs that masking has changed, as they were, by position. Erasures must still find them.
    unmasked_names: dict[int, tuple[str, str | None]] = field(default_factory=dict)

    def count_time(self, stage: str, seconds: float) -> None:
        self.cpu_seconds[stage] = self.cpu_seconds.get(stage, 0.0) + seconds

    def count_characters(self, stage: str) -> None:
        self.characters[stage] += sum(len(document.text) for document in self.documents)

    def absorb(self, other: "Batch") -> None:
        self.documents += other.documents
        self.dropped += other.dropped
        self.problems += other.problems
        self.characters.update(other.characters)
        for stage, seconds in other.cpu_seconds.items():
            self.count_time(stage, seconds)

    def outcomes(self) -> list[Document | Dropped]:
        """In the order of their positions."""
        both: list[Document | Dropped] = [*self.documents, *self.dropped]
        return sorted(both, key=lambda each: (each.document if isinstance(each, Dropped) else each).position)

    def ledger(self) -> Ledger:
        ledger = Ledger(read=len(self.documents) + len(self.dropped), kept=len(self.documents))
        for dropped in self.dropped:
            ledger.count_drop(dropped.stage, dropped.drop.reason)
        return ledger
