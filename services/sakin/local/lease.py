"""Keeps runs on other machines out of a snapshot in object storage."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sakin.core import layout
from sakin.core.errors import SakinError, SnapshotError
from sakin.stores.objects import ObjectStore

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
