"""The private folder in which a run stages its work, held by one run at a time."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sakin.core import layout
from sakin.core.batch import BatchHeader, Cursor
from sakin.core.errors import SnapshotError
from sakin.core.folders import cache_folder
from sakin.local.lease import lease
from sakin.publish.part_files import read_bands
from sakin.publish.receipt import StagedBatch
from sakin.publish.snapshot import Snapshot
from sakin.publish.staging import read_summary
from sakin.stores.disk_index import DiskIndex
from sakin.stores.objects import FolderStore, ObjectStore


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


@contextmanager
def exclusive_folder(store: ObjectStore) -> Iterator[Path]:
    """Inside a local snapshot, so that finished files can be renamed into place; else in the cache."""
    local = isinstance(store, FolderStore)
    digest = hashlib.sha256(os.fsencode(store.root)).hexdigest()[:24]
    folder = Path(store.root, layout.WORK) if local else cache_folder() / "work" / digest
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        lock = stack.enter_context((folder / "lock").open("w"))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SnapshotError(f"{store.root} is being written by another run") from None
        # Or the workers of a killed run would keep the next one out.
        os.register_at_fork(after_in_child=lock.close)
        try:
            if not local:
                stack.enter_context(lease(store, folder / "holder"))
            yield folder
        finally:
            if local and not Path(store.root, layout.PLAN).exists():
                _remove_unused(folder)


def _remove_unused(folder: Path) -> None:
    """A run that was refused, or that gave nothing, leaves nothing behind."""
    shutil.rmtree(folder, ignore_errors=True)
    own = (layout.KEPT, layout.DROPPED, layout.SOURCES, layout.RECEIPTS, layout.BANDS, layout.STATE, "")
    for name in own:
        with suppress(OSError):
            (folder.parent / name).rmdir()
