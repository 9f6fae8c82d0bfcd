"""Keeps the workers busy. Each reads a source of its own while there are enough, and shares one when not."""

import resource
import tempfile
from collections import Counter, deque
from collections.abc import Callable
from contextlib import ExitStack
from multiprocessing.connection import wait
from typing import Any, NamedTuple

from sakin.core.batch import BatchHeader, Cursor
from sakin.core.errors import SakinError
from sakin.core.pipeline import Pipeline
from sakin.local.part_queue import PartQueue
from sakin.local.tasks import Bench, Clean, Decide, Read, Task
from sakin.local.workspace import Workspace
from sakin.publish.receipt import StagedBatch
from sakin.publish.snapshot import Snapshot
from sakin.workers.isolation import Isolation
from sakin.workers.process import MOST_UNEXPLAINED_DEATHS, Death, WorkerProcess

_BATCHES_AHEAD = 2  # for each worker that has no source of its own


class Progress(NamedTuple):
    done: float  # a share of the work that this run found to do
    records: int


class Worker(WorkerProcess):
    def __init__(self, bench: Bench) -> None:
        super().__init__(lambda: bench, "fork")
        self.task: Task | None = None
        self.source: int | None = None  # that it has open


class Scheduler:
    def __init__(self, pipeline: Pipeline, snapshot: Snapshot, workspace: Workspace) -> None:
        self._pipeline, self._snapshot, self._workspace = pipeline, snapshot, workspace
        self._limit = snapshot.plan.trial.limit if snapshot.plan.trial else None
        ends = {receipt.source: receipt.end for receipt in snapshot.receipts}
        unfinished = sorted(snapshot.sources.keys() - snapshot.finished_sources())
        self._cursors = {number: ends.get(number, Cursor()) for number in unfinished}
        self._parts = PartQueue(snapshot, workspace, [(number, at.part) for number, at in self._cursors.items()])
        for batch in workspace.recover(self._cursors):
            self._parts.stage(batch)
        self._taken = sum(cursor.taken for cursor in (ends | self._cursors).values())
        self._unopened = deque(number for number, cursor in self._cursors.items() if not cursor.finished)
        self._work = sum(snapshot.sources[number].weight * (1 - at.progress) for number, at in self._cursors.items())
        self._work_done, self._records = 0.0, 0
        self._to_clean: deque[Clean] = deque()
        self._to_repeat: deque[Task] = deque()
        self._free_trays: list[int] = []
        self._workers: list[Worker] = []
        self._deadly: set[tuple[int, Cursor]] = set()  # batches that ended the worker which read and cleaned them
        self._deaths: Counter[str] = Counter()

    def run(self, worker_count: int, report: Callable[[Progress], None]) -> None:
        with ExitStack() as stack:
            self._free_trays = list(range((_BATCHES_AHEAD + 1) * worker_count))
            _allow_open_files(8 * worker_count + 1024)
            trays = [stack.enter_context(tempfile.TemporaryFile(dir=self._workspace.staging)) for _ in self._free_trays]
            bench = Bench(self._pipeline, self._snapshot, self._workspace, trays)
            stack.callback(self._stop_workers)
            for _ in range(worker_count):
                self._workers.append(Worker(bench))
            report(self._progress())
            while busy := self._assign_tasks():
                for connection in wait(list(busy)):
                    self._take_result(busy[connection], bench)
                report(self._progress())

    def _stop_workers(self) -> None:
        for worker in self._workers:
            worker.stop()

    def _progress(self) -> Progress:
        by_input = self._work_done / self._work if self._work else 1.0
        return Progress(max(by_input, self._records / self._limit if self._limit else 0.0), self._records)

    def _assign_tasks(self) -> dict[Any, Worker]:
        # Readers first: the others can do nothing until they have read.
        for worker in sorted(self._workers, key=lambda worker: worker.source is None):
            if worker.task is None and (task := self._next_task(worker)):
                worker.task = task
                worker.assign(task)
        return {worker.connection: worker for worker in self._workers if worker.task}

    def _next_task(self, worker: Worker) -> Task | None:
        if task := self._to_repeat.popleft() if self._to_repeat else self._parts.next_task():
            return task
        if worker.source is None and self._unopened and self._may_open_source():
            worker.source = self._unopened.popleft()
        if worker.source is not None and self._free_trays:
            ahead = _BATCHES_AHEAD * sum(other.source is None for other in self._workers)
            if len(self._to_clean) <= ahead:
                cursor = self._cursors[worker.source]
                limit = self._limit and self._limit - self._taken + cursor.taken
                by_tray = ahead or (worker.source, cursor) in self._deadly
                return Read(worker.source, cursor, limit, self._free_trays.pop() if by_tray else None)
        return self._to_clean.popleft() if self._to_clean else None

    def _may_open_source(self) -> bool:
        """A limit means the first records, so its sources are read one after another."""
        return not self._limit or (self._taken < self._limit and all(each.source is None for each in self._workers))

    def _take_result(self, worker: Worker, bench: Bench) -> None:
        task, result = worker.task, worker.result()
        assert task
        worker.task = None
        if isinstance(result, Death):
            self._recover_from(result, task, worker.source)
            worker.stop()
            self._workers[self._workers.index(worker)] = Worker(bench)
        elif isinstance(task, Read):
            self._after_read(worker, task, result)
        elif isinstance(task, Clean):
            self._free_trays.append(task.tray)
            self._after_clean(result)
        elif isinstance(task, Decide):
            self._parts.decided(task, *result)
        else:
            self._parts.written(result)

    def _after_read(self, worker: Worker, task: Read, result: BatchHeader | StagedBatch) -> None:
        header = result.header if isinstance(result, StagedBatch) else result
        self._cursors[header.source] = header.end
        self._taken += header.end.taken - header.start.taken
        if isinstance(result, StagedBatch):
            self._after_clean(result)
        elif task.tray is not None:
            self._to_clean.append(Clean(header, task.tray, Isolation((task.source, task.cursor) in self._deadly)))
        if header.end.finished:
            worker.source = None

    def _after_clean(self, batch: StagedBatch) -> None:
        self._parts.stage(batch)
        self._records += batch.ledger.read
        source, start, end = batch.header
        self._work_done += self._snapshot.sources[source].weight * (end.progress - start.progress)

    def _recover_from(self, death: Death, task: Task, open_source: int | None) -> None:
        if open_source is not None:
            self._unopened.appendleft(open_source)
        if not isinstance(task, Read):
            self._to_repeat.append(task)
        elif task.tray is None:
            self._deadly.add((task.source, task.cursor))
        else:
            self._free_trays.append(task.tray)
        if isinstance(task, Clean) and task.isolation.note(death):
            return
        self._deaths[work := self._describe(task)] += 1
        if self._deaths[work] == MOST_UNEXPLAINED_DEATHS:
            raise SakinError(f"{work} failed {MOST_UNEXPLAINED_DEATHS} times: {death.cause}. Is memory short?")

    def _describe(self, task: Task) -> str:
        if isinstance(task, Read):
            file = self._snapshot.sources[task.source].files[task.cursor.file]
            return f"reading on from record {task.cursor.item} of {file.name}"
        if isinstance(task, Clean):
            return f"cleaning batch {task.header.name}"
        return f"publishing part {task.batches[0].header.part}"


def _allow_open_files(count: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
