"""A list of hosts and URLs as sorted hashes in a cached file, which all workers map and share."""

import hashlib
import re
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import orjson
from xxhash import xxh3_64_intdigest

from sakin.core.errors import RecipeError, suggest
from sakin.core.folders import cache_folder
from sakin.stores.assets import fetch_asset
from sakin.stores.list_files import categories_in, host_and_path, list_files, read_entries
from sakin.stores.objects import replacing

LONGEST_URL = 4096

_CACHE_FORMAT = 1
_PATH_STEP = re.compile(r"(?<=.)[/?]|$")


def _hash(entry: str) -> int:
    return xxh3_64_intdigest(entry.encode(errors="replace"))


def covering_entries(url: str) -> list[str]:
    """Every list entry that would cover the URL: its host and parent domains, then each step of its path."""
    host, path = host_and_path(url[:LONGEST_URL])
    labels = host.split(".")
    domains = [".".join(labels[first:]) for first in range(len(labels))]
    return domains + [host + path[: step.start()] for step in _PATH_STEP.finditer(path) if path]


def _compile(path: Path, categories: Sequence[str], compiled: Path) -> None:
    """A line of JSON, padded to whole hashes, and then the hashes."""
    try:
        hashes, found = np.fromiter(map(_hash, read_entries(path, categories)), "<u8"), categories_in(path)
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise RecipeError(f"{path}: cannot be read as a list: {error}") from None
    if not len(hashes) and not (found and categories):
        raise RecipeError(f"{path}: has no entries; a folder needs files named domains or urls, as UT1's has")
    hashes.sort()
    header = orjson.dumps({"checksum": f"sha256:{hashlib.sha256(hashes.data).hexdigest()}", "found": sorted(found)})
    with replacing(compiled) as temporary, temporary.open("wb") as file:
        file.write(header.ljust(len(header) | 7) + b"\n")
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
            header = orjson.loads(file.readline())
            self._hashes = np.asarray(np.memmap(compiled, np.uint8, "r"))[file.tell() :].view("<u8")
        self.checksum: str = header["checksum"]
        self.categories: list[str] = header["found"]

    def first_listed(self, entries: Sequence[str]) -> str | None:
        if not (len(self._hashes) and entries):
            return None
        hashes = np.fromiter(map(_hash, entries), np.uint64)
        listed = self._hashes.take(self._hashes.searchsorted(hashes), mode="clip") == hashes
        return entries[int(listed.argmax())] if listed.any() else None


def load_lists(addresses: Sequence[str], categories: Sequence[str], section: str, key: str = "lists") -> list[UrlList]:
    lists = [UrlList(address, categories, f"{section}.{key}") for address in addresses]
    known = {category for each in lists for category in each.categories}
    if known and (unknown := sorted(set(categories) - known)):
        raise RecipeError(f'{section}.categories: no block list has "{unknown[0]}"; {suggest(unknown[0], known)}')
    return lists
