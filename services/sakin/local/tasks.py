"""The four things that a worker process does: read a batch, clean it, decide a part, write it."""

import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import IO

import pyarrow as pa

from sakin.core.batch import Batch, BatchHeader, Cursor
from sakin.core.document import position_of
from sakin.core.ledger import READ
from sakin.core.pipeline import ERROR, Pipeline, timed
from sakin.core.verdict import Drop, Dropped
from sakin.local.watchdog import Watchdog
from sakin.local.workspace import Workspace
from sakin.publish.duplicates import Duplicates, find_duplicates, gather_bands
from sakin.publish.parts import write_part
from sakin.publish.receipt import Receipt, StagedBatch
from sakin.publish.snapshot import Snapshot
from sakin.publish.staging import encode_batch, read_rows
from sakin.sources.batches import RawBatch, SourceReader
from sakin.stores.disk_index import DiskIndex
from sakin.stores.objects import replacing


@dataclass
class Bench:
    """What a worker works with. It is made once and inherited, so that all workers share the models."""

    pipeline: Pipeline
    snapshot: Snapshot
    workspace: Workspace
    # Nameless files that carry raw batches between workers. They outlive a worker, and vanish with the run.
    trays: Sequence[IO[bytes]]
    reader: SourceReader | None = None

    def tray(self, number: int, mode: str) -> IO[bytes]:
        file = open(self.trays[number].fileno(), mode, closefd=False)  # noqa: SIM115
        file.seek(0)
        return file

    def staged_rows(self, batches: Sequence[StagedBatch]) -> Iterator[pa.RecordBatch]:
        return (read_rows(self.workspace.staged_file(batch.header)) for batch in batches)


@dataclass
class Read:
    source: int
    cursor: Cursor
    limit: int | None
    tray: int

    def perform(self, bench: Bench, watchdog: Watchdog) -> BatchHeader:
        reader = bench.reader
        if reader is None or (reader.source.number, reader.cursor) != (self.source, self.cursor):
            reader = SourceReader(bench.snapshot.sources[self.source], bench.pipeline.recipe, self.cursor, self.limit)
        raw = reader.next_batch()
        bench.reader = None if raw.header.end.finished else reader
        with bench.tray(self.tray, "wb") as tray:
            pickle.dump(raw, tray, pickle.HIGHEST_PROTOCOL)
        return raw.header


@dataclass
class Clean:
    header: BatchHeader
    tray: int
    # Once the batch has ended a worker, its documents go one by one, so that the next death has a culprit.
    alone: bool = False
    suspects: set[int] = field(default_factory=set)
    condemned: dict[int, tuple[str, str]] = field(default_factory=dict)  # by position: the stage and the cause

    def perform(self, bench: Bench, watchdog: Watchdog) -> StagedBatch:
        with bench.tray(self.tray, "rb") as tray:
            raw: RawBatch = pickle.load(tray)
        pipeline, batch = bench.pipeline, raw.empty_batch()
        with watchdog.watching():
            if self.alone:
                self._one_by_one(raw, batch, pipeline, watchdog)
            else:
                with timed(batch, READ):
                    for record in raw.records:
                        raw.parse_into(batch, record)
                pipeline.filter(batch, watchdog.beat)
            watchdog.beat("")
            pipeline.mask(batch)
            bands = pipeline.bands(batch)
        summary, data = encode_batch(batch, bands, pipeline.signals, pipeline.recipe.seed)
        with replacing(bench.workspace.staged_file(self.header)) as temporary:
            temporary.write_bytes(data)
        return summary

    def _one_by_one(self, raw: RawBatch, batch: Batch, pipeline: Pipeline, watchdog: Watchdog) -> None:
        for record in raw.records:
            single, position = Batch(self.header), position_of(self.header.source, record.number)
            stage, cause = self.condemned.get(position, (None, None))
            watchdog.beat(READ, position)
            raw.parse_into(single, record.refused(Drop(ERROR, detail=cause)) if stage == READ else record)
            if stage is None:
                pipeline.filter(single, partial(watchdog.beat, position=position))
            elif single.documents:
                single.dropped.append(Dropped(single.documents.pop(), stage, Drop(ERROR, detail=cause)))
            batch.absorb(single)


@dataclass
class Decide:
    batches: list[StagedBatch]

    def perform(self, bench: Bench, watchdog: Watchdog) -> tuple[Duplicates, float]:
        started, part = time.process_time(), self.batches[0].header.part
        bands, positions = gather_bands(bench.staged_rows(self.batches))
        bench.snapshot.write_bands(part, bands, positions)
        index = DiskIndex(bench.workspace.index)
        index.offer(part, bands, positions)
        return find_duplicates(index, bands, positions), time.process_time() - started


@dataclass
class Write:
    batches: list[StagedBatch]
    duplicates: Duplicates

    def perform(self, bench: Bench, watchdog: Watchdog) -> Receipt:
        read, signals = partial(bench.staged_rows, self.batches), bench.pipeline.signals
        return write_part(bench.snapshot, self.batches, read, self.duplicates, signals, bench.workspace.staging)


Task = Read | Clean | Decide | Write
