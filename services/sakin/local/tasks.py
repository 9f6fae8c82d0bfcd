"""The four things that a worker process does: read a batch, clean it, decide a part, write it."""

import pickle
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import IO

import pyarrow as pa

from sakin.core.batch import BatchHeader, Cursor
from sakin.core.pipeline import Pipeline
from sakin.local.workspace import Workspace
from sakin.publish.duplicates import Duplicates, find_duplicates, gather_bands
from sakin.publish.part_files import write_bands
from sakin.publish.parts import write_part
from sakin.publish.receipt import Receipt, StagedBatch
from sakin.publish.snapshot import Snapshot
from sakin.publish.staging import encode_batch, read_rows
from sakin.sources.batches import RawBatch, SourceReader
from sakin.stores.disk_index import DiskIndex
from sakin.stores.objects import replacing
from sakin.workers.isolation import Isolation
from sakin.workers.watchdog import Watchdog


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
    tray: int | None  # without one, the reader cleans the batch itself

    def perform(self, bench: Bench, watchdog: Watchdog) -> BatchHeader | StagedBatch:
        reader = bench.reader
        if reader is None or (reader.source.number, reader.cursor) != (self.source, self.cursor):
            reader = SourceReader(bench.snapshot.sources[self.source], bench.pipeline.recipe, self.cursor, self.limit)
        raw = reader.next_batch()
        bench.reader = None if raw.header.end.finished else reader
        if self.tray is None:
            return _clean(raw, bench, Isolation(), watchdog)
        with bench.tray(self.tray, "wb") as tray:
            pickle.dump(raw, tray, pickle.HIGHEST_PROTOCOL)
        return raw.header


@dataclass
class Clean:
    header: BatchHeader
    tray: int
    isolation: Isolation

    def perform(self, bench: Bench, watchdog: Watchdog) -> StagedBatch:
        with bench.tray(self.tray, "rb") as tray:
            return _clean(pickle.load(tray), bench, self.isolation, watchdog)


def _clean(raw: RawBatch, bench: Bench, isolation: Isolation, watchdog: Watchdog) -> StagedBatch:
    pipeline = bench.pipeline
    with watchdog.watching():
        batch = isolation.parse(pipeline, raw, watchdog)
        isolation.filter(pipeline, list(pipeline.stages), batch, watchdog)
        isolation.mask(pipeline, batch, watchdog)
        bands = pipeline.bands(batch)
    summary, data = encode_batch(batch, bands, bench.snapshot.plan)
    with replacing(bench.workspace.staged_file(raw.header)) as temporary:
        temporary.write_bytes(data)
    return summary


@dataclass
class Decide:
    batches: list[StagedBatch]

    def perform(self, bench: Bench, watchdog: Watchdog) -> tuple[Duplicates, float]:
        started, part = time.process_time(), self.batches[0].header.part
        bands, positions = gather_bands(bench.staged_rows(self.batches))
        write_bands(bench.snapshot.store, part, bands, positions)
        index = DiskIndex(bench.workspace.index)
        index.offer(part, bands, positions)
        return find_duplicates(index, bands, positions), time.process_time() - started


@dataclass
class Write:
    batches: list[StagedBatch]
    duplicates: Duplicates

    def perform(self, bench: Bench, watchdog: Watchdog) -> Receipt:
        snapshot, read = bench.snapshot, partial(bench.staged_rows, self.batches)
        return write_part(snapshot.store, snapshot.plan, self.batches, read, self.duplicates, bench.workspace.staging)


Task = Read | Clean | Decide | Write
