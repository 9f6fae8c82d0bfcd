"""Lets one run at a time write to an output: by a lock on this machine, and a lease in object storage."""

import fcntl
import hashlib
import os
import shutil
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sakin.core import layout
from sakin.core.errors import SakinError, SnapshotError
from sakin.core.folders import cache_folder
from sakin.stores.objects import FolderStore, ObjectStore

_LEASE_SECONDS = 120


@contextmanager
def lease(store: ObjectStore, holder_file: Path) -> Iterator[None]:
    """The caller has locked `holder_file`'s folder, so a lease with its name is that of a dead run."""
    if not holder_file.exists():
        holder_file.write_text(uuid.uuid4().hex)
    own, released = f"{layout.LEASES}/{holder_file.read_text()}", threading.Event()

    def renew() -> None:
        store.write(own, b"%d" % (time.time() + _LEASE_SECONDS))

    def keep_renewing() -> None:
        while not released.wait(_LEASE_SECONDS / 4):
            with suppress(SakinError):
                renew()

    # Announce first and look second: of two runs that start together, at least one sees the other.
    renew()
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        for other in set(store.keys(layout.LEASES)) - {own}:
            if (left := int(store.read(other) or 0) - time.time()) > 0:
                raise SnapshotError(
                    f"{store.root} is being written by another run; if that run has died, try again in {left:.0f} s"
                )
            store.delete(other)
        yield
    finally:
        released.set()
        renewer.join()
        with suppress(SakinError):
            store.delete(own)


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
