"""The publish service: writes each decided part's shards and its receipt."""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sakin.core.batch import Batch, BatchHeader, Cursor
from sakin.core.layout import part_name
from sakin.core.ledger import DEDUP
from sakin.core.source import Problem
from sakin.mesh import metrics
from sakin.mesh.jobs import Job, Jobs, Outcome
from sakin.mesh.settings import PUBLISH
from sakin.mesh.tally import Passage, Tally
from sakin.publish.duplicates import EXACT, NEAR, Duplicates
from sakin.publish.part_files import commit_receipt, read_receipt, unpack_arrays
from sakin.publish.parts import write_part
from sakin.publish.staging import encode_batch, read_rows, read_summary
from sakin.stores.objects import FolderStore
from sakin.v1.topics_pb2 import Envelope


class Publisher:
    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs

    def handle(self, envelope: Envelope, still_ours: Callable[[], bool]) -> None:
        job, part = self._jobs.of(envelope), part_name(envelope.source, envelope.part)
        if job is None:
            return
        store = self._jobs.published(job.name)
        if read_receipt(store, part) is None:
            # In a folder, finished shards are renamed into place, which takes one file system.
            near = store.folder if isinstance(store, FolderStore) else None
            with tempfile.TemporaryDirectory(prefix=".work-", dir=near) as scratch:
                self._publish(job, envelope, part, Path(scratch))
        self._jobs.delete_all(self._jobs.work(job, "staged", part))
        self._jobs.delete_all(self._jobs.work(job, "large", part))
        self._jobs.private.delete(self._jobs.work(job, "sealed", part))

    def _publish(self, job: Job, envelope: Envelope, part: str, scratch: Path) -> None:
        started, store, outcome = time.perf_counter(), self._jobs.published(job.name), self._jobs.outcome(job, part)
        decision = self._jobs.private.read(self._jobs.work(job, "decided", part))
        assert outcome and decision
        files = (
            [self._empty_batch(job, envelope, outcome, scratch)]
            if outcome.set_aside
            else self._fetch(job, part, scratch)
        )
        batches = [summary for summary in map(read_summary, files) if summary]
        # Another replica may be clearing the part away, having published it.
        if [batch.header.start.batch for batch in batches] != list(range(len(files))) or not batches[
            -1
        ].header.ends_part:
            raise FileNotFoundError(0, f"staged batches of part {part} are missing")
        duplicates = Duplicates(*unpack_arrays(decision))
        receipt = write_part(store, job.plan, batches, lambda: map(read_rows, files), duplicates, scratch)
        if commit_receipt(store, receipt):
            tally, kept = _tally_duplicates(files, duplicates), receipt.kept
            tally.count_passage(DEDUP, Passage(documents_out=kept.rows))
            tally.count_passage(PUBLISH, Passage(kept.rows, 0, kept.rows, kept.bytes, time.perf_counter() - started))
            metrics.record(tally)
            metrics.PARTS.inc()

    def _fetch(self, job: Job, part: str, scratch: Path) -> list[Path]:
        files: list[Path] = []
        for data in self._jobs.read_in_turn(self._jobs.staged_keys(job, part)):
            files.append(scratch / f"{len(files)}.batch")
            files[-1].write_bytes(data or b"")
        return files

    def _empty_batch(self, job: Job, envelope: Envelope, outcome: Outcome, scratch: Path) -> Path:
        """Stands for a set-aside part, and names what is left of its source for `sakin retry`."""
        source, before = (
            self._jobs.source(job, envelope.source),
            self._jobs.outcome(job, part_name(envelope.source, envelope.part - 1)),
        )
        start = before.end if before and before.end else Cursor()
        problems = [
            Problem(
                file_key=file.key,
                message=f"set aside: {outcome.set_aside}"
                if number == outcome.file
                else f"{file.name}: set aside with its source",
                unread_from=file.skip + (start.item if number == start.file else 0),
                may_pass=True,
                at_fault=number == outcome.file,
            )
            for number, file in enumerate(source.files)
            if number >= start.file
        ]
        if problems and outcome.file is None:
            problems[0].message += f": {outcome.set_aside}"
        header = BatchHeader(source.number, start, start._replace(part=start.part + 1, finished=True))
        _, data = encode_batch(Batch(header, problems=problems), np.empty((0, 0), np.uint64), job.plan)
        (scratch / "empty.batch").write_bytes(data)
        return scratch / "empty.batch"


def _tally_duplicates(files: Sequence[Path], duplicates: Duplicates) -> Tally:
    tally, exact = Tally(), dict(zip(duplicates.positions.tolist(), duplicates.exact.tolist(), strict=True))
    for rows in map(read_rows, files) if exact else ():
        for position, language in zip(rows["position"].to_pylist(), rows["language"].to_pylist(), strict=True):
            if position in exact:
                tally.count_drop(DEDUP, EXACT if exact[position] else NEAR, language)
    return tally
