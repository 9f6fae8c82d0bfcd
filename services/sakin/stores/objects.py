"""Object storage: a folder or an S3 prefix behind one small interface. Every write is all or nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Protocol

from sakin.core.errors import SnapshotError


class ObjectStore(Protocol):
    root: str

    def read(self, key: str) -> bytes | None: ...

    def write(self, key: str, data: bytes) -> None: ...

    def create(self, key: str, data: bytes) -> bool:
        """Writes only if nothing has the key yet, and says whether it did."""

    def move_in(self, key: str, file: Path) -> None:
        """Stores a finished local file, which is gone afterwards."""

    def sizes(self, folder: str) -> dict[str, int]:
        """Everything under the folder, sorted by key."""

    def keys(self, folder: str) -> list[str]:
        return list(self.sizes(folder))

    def delete(self, key: str) -> None: ...


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file to write, which takes the name `path` only when it is complete."""
    with _temporary_beside(path) as temporary:
        yield temporary
        temporary.replace(path)


@contextmanager
def _temporary_beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class FolderStore(ObjectStore):
    def __init__(self, root: Path) -> None:
        self.folder = root
        self.root = str(root)

    def read(self, key: str) -> bytes | None:
        try:
            return (self.folder / key).read_bytes()
        except FileNotFoundError:
            return None

    def write(self, key: str, data: bytes) -> None:
        with _temporary_beside(self.folder / key) as temporary:
            temporary.write_bytes(data)
            self.move_in(key, temporary)

    def create(self, key: str, data: bytes) -> bool:
        with _temporary_beside(self.folder / key) as temporary:
            temporary.write_bytes(data)
            flush_to_disk(temporary)
            try:
                (self.folder / key).hardlink_to(temporary)
            except FileExistsError:
                return False
        return True

    def move_in(self, key: str, file: Path) -> None:
        target = self.folder / key
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.stat().st_dev != target.parent.stat().st_dev:  # only a rename is all or nothing
            with _temporary_beside(target) as near:
                return self.move_in(key, Path(shutil.move(file, near)))
        flush_to_disk(file)
        file.replace(target)
        return flush_to_disk(target.parent)

    def sizes(self, folder: str) -> dict[str, int]:
        found = {}
        for path in (self.folder / folder).rglob("*"):
            with suppress(FileNotFoundError):  # another writer's temporary file
                if path.is_file():
                    found[path.relative_to(self.folder).as_posix()] = path.stat().st_size
        return dict(sorted(found.items()))

    def delete(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)


def open_store(root: str) -> ObjectStore:
    if root.startswith("s3://"):
        from sakin.stores.s3 import S3Store

        return S3Store(root)
    if "://" in root:
        raise SnapshotError(f"{root.partition(':')[0]}:// cannot be written to; give a folder or an s3:// prefix")
    return FolderStore(Path(root).expanduser().resolve())
