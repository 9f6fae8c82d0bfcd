"""The private folder in which a run stages its work."""

import shutil
from pathlib import Path

from sakin.core.batch import BatchHeader, Cursor
from sakin.publish.part_files import read_bands
from sakin.publish.receipt import StagedBatch
from sakin.publish.snapshot import Snapshot
from sakin.publish.staging import read_summary
from sakin.stores.disk_index import DiskIndex


class Workspace:
    def __init__(self, folder: Path, token: str) -> None:
        for stale in folder.iterdir():
            if stale.is_dir() and stale.name != token:
                shutil.rmtree(stale)
        self.staging, self.index = folder / token / "staged", folder / token / "index"
        self.staging.mkdir(parents=True, exist_ok=True)

    def staged_file(self, header: BatchHeader) -> Path:
        return self.staging / f"{header.name}.batch"

    def recover(self, cursors: dict[int, Cursor]) -> list[StagedBatch]:
        """The staged batches that follow each source's cursor without a hole. The cursors move past them."""
        recovered = []
        for file in sorted(self.staging.iterdir()):
            batch = read_summary(file) if file.suffix == ".batch" else None
            if batch and cursors.get(batch.header.source) == batch.header.start:
                cursors[batch.header.source] = batch.header.end
                recovered.append(batch)
            else:
                file.unlink()
        return recovered

    def discard(self, part: str) -> None:
        for file in self.staging.glob(f"{part}-*.batch"):
            file.unlink()

    def restore_index(self, snapshot: Snapshot) -> None:
        """Makes the index hold just the committed parts. It is a cache of their band files."""
        committed = {receipt.name for receipt in snapshot.receipts}
        if not DiskIndex(self.index).parts() <= committed:
            shutil.rmtree(self.index)
        index = DiskIndex(self.index)
        for part in sorted(committed - index.parts()):
            index.offer(part, *read_bands(snapshot.store, part))
