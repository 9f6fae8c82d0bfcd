"""Listings such as `warc.paths.gz`, and the Common Crawl names that stand for them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sakin.core.errors import InputError
from sakin.sources.decompress import pieces_of
from sakin.sources.stream import Stream
from sakin.stores.files import PATIENCE_AT_START, common_crawl, is_remote, open_file, without_credentials

CRAWL_NAME = re.compile(r"CC-MAIN-\d{4}-\d\d")
_CRAWL_FOLDER = "crawl-data/"
_ENTRY = re.compile(rb"(?m)^[ \t]*+([^#\s][^\n]*)")
_LARGEST_LISTING = 128 << 20  # ten times a crawl's


def crawl_listing(name: str) -> str | None:
    return f"{common_crawl()}/{_CRAWL_FOLDER}{name}/warc.paths.gz" if CRAWL_NAME.fullmatch(name) else None


def snapshot_name(inputs: Sequence[str]) -> str:
    return inputs[0] if len(inputs) == 1 and CRAWL_NAME.fullmatch(inputs[0]) else "default"


def is_listing(address: str) -> bool:
    return without_credentials(address).endswith((".paths.gz", ".paths"))


def listed_addresses(listing: str) -> list[str]:
    with open_file(listing, PATIENCE_AT_START) as file:
        stream = Stream(pieces_of(file))
        content = stream.read(_LARGEST_LISTING + 1)
    if len(content) > _LARGEST_LISTING:
        raise InputError(f"{without_credentials(listing)}: a listing may have {_LARGEST_LISTING >> 20} MiB; split it")
    entries = [os.fsdecode(entry.rstrip()) for entry in _ENTRY.findall(content)]
    if stream.gap:
        raise InputError(f"{without_credentials(listing)}: offset {stream.gap.offset}: {stream.gap.cause}")
    remote = is_remote(listing)
    location = listing if remote else str(Path(listing).resolve())
    folder = location.partition("?")[0].rpartition("/")[0]
    # Common Crawl's entries start from the root of its site or bucket, or of a mirror of it.
    crawl_root = location.partition(f"/{_CRAWL_FOLDER}")[0] if f"/{_CRAWL_FOLDER}" in location else folder

    def locate(entry: str) -> str:
        if is_remote(entry):
            return entry
        address = f"{crawl_root if entry.startswith(_CRAWL_FOLDER) else folder}/{entry}"
        if remote:  # and so it can never name a file of this machine
            return address
        if entry.startswith(_CRAWL_FOLDER) and not Path(address).exists():
            return f"{common_crawl()}/{entry}"
        return str(Path(entry if entry.startswith("/") else address).resolve())

    return [locate(entry) for entry in entries]
