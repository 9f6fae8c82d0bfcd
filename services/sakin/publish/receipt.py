"""The receipt that commits a part, and the summary of a staged batch that it is added up from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from sakin.core.batch import BatchHeader, Cursor
from sakin.core.layout import part_name
from sakin.core.ledger import Ledger
from sakin.core.source import Problem
from sakin.stores.assets import checksum
from sakin.stores.objects import ObjectStore

# The rest stand in the dropped shards, each with its place.
_PROBLEMS_NAMED_PER_FILE = 10


class Account(BaseModel):
    """What became of some records."""

    ledger: Ledger = Ledger()
    problems: list[Problem] = []
    cpu_seconds: dict[str, float] = {}
    languages: dict[str, int] = {}  # of the kept documents
    characters: dict[str, int] = {}  # of the text that has left each stage, and that is `kept`

    def add_all(self, others: Iterable["Account"]) -> Self:
        seconds: Counter[str] = Counter(self.cpu_seconds)
        problems, languages, characters = list(self.problems), Counter(self.languages), Counter(self.characters)
        for other in others:
            self.ledger.add(other.ledger)
            seconds.update(other.cpu_seconds)
            problems += other.problems
            languages.update(other.languages)
            characters.update(other.characters)
        self.cpu_seconds, self.problems = dict(seconds), first_problems(problems)
        self.languages, self.characters = dict(languages), dict(characters)
        return self


class StagedBatch(Account):
    header: BatchHeader
    unmasked_hashes: dict[int, list[str]] = {}  # by which an erasure knows the records whose names were masked


class Shard(BaseModel):
    path: str
    rows: int
    bytes: int
    checksum: str


def publish_file(store: ObjectStore, key: str, file: Path, rows: int) -> Shard:
    shard = Shard(path=key, rows=rows, bytes=file.stat().st_size, checksum=checksum(file))
    store.move_in(key, file)
    return shard


class Receipt(Account):
    source: int
    part: int
    end: Cursor
    kept: Shard
    dropped: Shard
    erasures: str = ""  # the digest of those that its shards obey

    @property
    def name(self) -> str:
        return part_name(self.source, self.part)


def first_problems(problems: Sequence[Problem]) -> list[Problem]:
    seen: Counter[str] = Counter()
    named = []
    for problem in problems:
        seen[problem.file_key] += 1
        if seen[problem.file_key] <= _PROBLEMS_NAMED_PER_FILE or problem.unread_from is not None:
            named.append(problem)
    return named
