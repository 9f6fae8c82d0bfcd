"""Follows the parts from their first staged batch to their receipt, in the order of their positions."""

from collections import defaultdict, deque
from collections.abc import Iterable

from sakin.core.layout import part_name
from sakin.core.ledger import DEDUP
from sakin.local.tasks import Decide, Write
from sakin.local.workspace import Workspace
from sakin.publish.duplicates import Duplicates
from sakin.publish.receipt import Receipt, StagedBatch
from sakin.publish.snapshot import Snapshot


class PartQueue:
    def __init__(self, snapshot: Snapshot, workspace: Workspace, first_parts: Iterable[tuple[int, int]]) -> None:
        """`first_parts` has each unfinished source, with its first part that has no receipt."""
        self._snapshot, self._workspace = snapshot, workspace
        self._undecided = deque(first_parts)  # its head is the watermark
        self._staged: dict[str, list[StagedBatch]] = defaultdict(list)
        self._batch_counts: dict[str, int] = {}  # known once a part's last batch is staged
        self._deciding = False
        self._to_write: deque[Write] = deque()
        self._uncommitted: dict[str, Receipt | None] = {}

    def stage(self, batch: StagedBatch) -> None:
        self._staged[batch.header.part].append(batch)
        if batch.header.ends_part:
            self._batch_counts[batch.header.part] = batch.header.start.batch + 1

    def next_task(self) -> Decide | Write | None:
        if self._undecided and not self._deciding:
            part = part_name(*self._undecided[0])
            if len(self._staged[part]) == self._batch_counts.get(part):
                self._deciding = True
                return Decide(sorted(self._staged.pop(part), key=lambda batch: batch.header.start.batch))
        return self._to_write.popleft() if self._to_write else None

    def decided(self, task: Decide, duplicates: Duplicates, cpu_seconds: float) -> None:
        last = task.batches[-1]
        last.cpu_seconds[DEDUP] = last.cpu_seconds.get(DEDUP, 0.0) + cpu_seconds
        source, part = self._undecided.popleft()
        if not last.header.end.finished:
            self._undecided.appendleft((source, part + 1))
        self._deciding = False
        self._uncommitted[last.header.part] = None
        self._to_write.append(Write(task.batches, duplicates))

    def written(self, receipt: Receipt) -> None:
        """Commits in order, so that no committed part has lost a document to a part that may be redone."""
        self._uncommitted[receipt.name] = receipt
        while ready := next(iter(self._uncommitted.values()), None):
            self._snapshot.commit(ready)
            self._workspace.discard(ready.name)
            del self._uncommitted[ready.name]
