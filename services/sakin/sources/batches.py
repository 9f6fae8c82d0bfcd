"""Cuts a source into parts and batches by fixed counts, so that every reading cuts it alike."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from sakin.core.batch import Batch, BatchHeader, Cursor
from sakin.core.document import Document, position_of
from sakin.core.ledger import READ
from sakin.core.recipe import Recipe
from sakin.core.sampling import draw
from sakin.core.source import InputFile, Problem, Source
from sakin.core.verdict import ERROR, Drop, Dropped
from sakin.sources.file_reader import FileReader
from sakin.sources.records import DAMAGED, FailedRead, ReadOptions, Record, Refused, UnreadableFile

BATCH_BYTES = 4 << 20
BATCH_RECORDS = 2_000
# About one Common Crawl file.
PART_BYTES = 8 << 30
PART_RECORDS = 100_000


class Numbered(NamedTuple):
    number: int
    file: InputFile
    record: Record

    def refused(self, drop: Drop) -> "Numbered":
        return self._replace(record=Refused(drop))


@dataclass(slots=True)
class RawBatch:
    header: BatchHeader
    options: ReadOptions
    records: list[Numbered]
    problems: list[Problem]
    cpu_seconds: float

    def empty_batch(self) -> Batch:
        return Batch(self.header, problems=list(self.problems), cpu_seconds={READ: self.cpu_seconds})

    def parsed(self) -> Batch:
        batch = self.empty_batch()
        for record in self.records:
            self.parse_into(batch, record)
        return batch

    def parse_into(self, batch: Batch, numbered: Numbered) -> None:
        number, file, record = numbered
        try:
            parsed = record.parse(self.options)
        except Exception as error:
            parsed = Refused(Drop(ERROR, detail=f"{type(error).__name__}: {error}"))
        document = parsed if isinstance(parsed, Document) else parsed.document or Document()
        document.position = position_of(self.header.source, number)
        document.id = document.id or f"{self.header.source}-{number}"
        document.source = document.source or file.name
        if isinstance(parsed, Document):
            batch.documents.append(document)
            return
        batch.dropped.append(Dropped(document, READ, parsed.drop))
        if parsed.drop.reason == DAMAGED:
            batch.problems.append(Problem(file_key=file.key, message=f"{file.name}: {parsed.drop.detail}"))


class SourceReader:
    def __init__(self, source: Source, recipe: Recipe, cursor: Cursor, limit: int | None = None) -> None:
        """`limit` is the most records to take from the whole source."""
        self.source, self.cursor = source, cursor
        self._seed, self._limit = recipe.seed, limit
        self._options = ReadOptions(
            source.text_field, source.id_field, recipe.read.max_record_bytes, recipe.read.content
        )
        self._bytes_before = list(accumulate((file.size or 1 for file in source.files), initial=0))
        self._file_number, self._item = cursor.file, cursor.item
        self._file_reader: FileReader | None = None
        self._items = self._read_files()

    def __iter__(self) -> Iterator[RawBatch]:
        while not self.cursor.finished:
            yield self.next_batch()

    def next_batch(self) -> RawBatch:
        started, start, share = time.process_time(), self.cursor, self.source.share
        records: list[Numbered] = []
        problems: list[Problem] = []
        number, size, finished = start.record, 0, True
        for item in self._items:
            if isinstance(item, Problem):
                problems.append(item)
                continue
            if share == 1 or draw(self._seed, b"record", position_of(self.source.number, number)) < share:
                records.append(Numbered(number, self.source.files[self._file_number], item))
                if start.taken + len(records) == self._limit:
                    number += 1
                    break
            number += 1
            size += item.size
            if size >= BATCH_BYTES or number - start.record == BATCH_RECORDS:
                finished = False
                break
        self.cursor = self._cursor_after(number, len(records), size, finished)
        header = BatchHeader(self.source.number, start, self.cursor)
        return RawBatch(header, self._options, records, problems, time.process_time() - started)

    def _cursor_after(self, number: int, taken: int, size: int, finished: bool) -> Cursor:
        start = self.cursor
        end = start._replace(
            batch=start.batch + 1,
            file=self._file_number,
            item=self._item,
            record=number,
            taken=start.taken + taken,
            part_records=start.part_records + taken,
            part_bytes=start.part_bytes + int(size * self.source.share),
            progress=self._progress(),
            finished=finished,
        )
        if finished or end.part_records >= PART_RECORDS or end.part_bytes >= PART_BYTES:
            return end._replace(part=start.part + 1, batch=0, part_records=0, part_bytes=0)
        return end

    def _progress(self) -> float:
        if self._file_reader is None:
            return 1.0
        before, after = self._bytes_before[self._file_number : self._file_number + 2]
        return (before + (after - before) * self._file_reader.progress()) / self._bytes_before[-1]

    def _read_files(self) -> Iterator[Record | Problem]:
        while self._file_number < len(self.source.files):
            yield from self._read_file(self.source.files[self._file_number])
            self._file_number, self._item = self._file_number + 1, 0
        self._file_reader = None

    def _read_file(self, file: InputFile) -> Iterator[Record | Problem]:
        self._file_reader = FileReader(file, self._options)
        try:
            for record in islice(self._file_reader.records(), file.skip + self._item, None):
                self._item += 1
                yield record
        except UnreadableFile as error:
            message, may_pass = f"{file.name}: {error}", isinstance(error, FailedRead)
            yield Problem(file_key=file.key, message=message, unread_from=file.skip + self._item, may_pass=may_pass)
