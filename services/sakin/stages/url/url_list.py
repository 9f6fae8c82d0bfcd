"""A list of hosts and URLs as sorted hashes in a cached file, which all workers map and share."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from sakin.core.errors import RecipeError
from sakin.stages.url.list_files import list_files, read_entries
from sakin.stores.assets import cache_folder, fetch_asset
from sakin.stores.objects import replacing

_CACHE_FORMAT = 1
_DIGEST_BYTES = 32


def _hash(entry: str) -> int:
    return xxh3_64_intdigest(entry.encode(errors="replace"))


def _compile(path: Path, categories: Sequence[str], compiled: Path) -> None:
    hashes = np.fromiter(map(_hash, read_entries(path, categories)), "<u8")
    if not len(hashes):
        raise RecipeError(f"{path}: the list is empty")
    hashes.sort()
    with replacing(compiled) as temporary, temporary.open("wb") as file:
        file.write(hashlib.sha256(hashes.data).digest())
        file.write(hashes.data)


class UrlList:
    def __init__(self, address: str, categories: Sequence[str], setting: str) -> None:
        path = fetch_asset(address, setting).resolve()
        files = [(file, (status := file.stat()).st_size, status.st_ctime_ns) for file in list_files(path)]
        key = _hash(repr((_CACHE_FORMAT, path, files, sorted(categories))))
        compiled = cache_folder() / "url-lists" / f"{key:016x}"
        if not compiled.exists():
            _compile(path, categories, compiled)
        with compiled.open("rb") as file:
            self.checksum = "sha256:" + file.read(_DIGEST_BYTES).hex()
        self._hashes = np.asarray(np.memmap(compiled, "<u8", "r", offset=_DIGEST_BYTES))

    def first_listed(self, entries: Sequence[str]) -> str | None:
        hashes = np.fromiter(map(_hash, entries), np.uint64)
        listed = self._hashes.take(self._hashes.searchsorted(hashes), mode="clip") == hashes
        return entries[int(listed.argmax())] if listed.any() else None
