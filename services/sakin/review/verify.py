"""Checks that a result is whole: every file against its checksum, and the counts against each other."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.core.ledger import Ledger
from sakin.publish.erasures import read_erasures
from sakin.publish.part_files import stored_parts
from sakin.publish.receipt import Account, Shard
from sakin.review.results import find_results, is_build, open_snapshot
from sakin.stores.files import open_file
from sakin.stores.objects import ObjectStore

_FILES_AT_ONCE = 4


class Verified(NamedTuple):
    location: str
    files: int
    faults: list[str]


class _Contents(BaseModel):
    """What the manifests of snapshots and builds have in common."""

    ledger: Ledger
    shards: list[Shard]


def verify(location: str) -> list[Verified]:
    return [_verify(store) for store in find_results(location)]


def _verify(store: ObjectStore) -> Verified:
    present = store.sizes("")
    faults = [f"{key} is missing, so it is unfinished" for key in (layout.SUCCESS,) if key not in present]
    try:
        contents = _Contents.model_validate_json(store.read(layout.MANIFEST) or b"")
    except ValueError:
        return Verified(store.root, 0, [*faults, f"{layout.MANIFEST} is missing or damaged"])
    with ThreadPoolExecutor(_FILES_AT_ONCE) as threads:
        faults += filter(None, threads.map(partial(_damage, store, present), contents.shards))
    listed = {shard.path for shard in contents.shards}
    folders = {path.partition("/")[0] for path in listed if "/" in path}
    strays = (key for key in present.keys() - listed if key.partition("/")[0] in folders and "/." not in key)
    faults += [f"{key} is not in the manifest" for key in sorted(strays)]
    if not (ledger := contents.ledger).balanced:
        faults.append(f"the ledger has {ledger.read} read, but {ledger.kept} kept and {ledger.total_dropped} dropped")
    try:
        faults += () if is_build(store) else _disagreements(store, ledger, contents.shards)
    except SnapshotError as error:
        faults.append(str(error))
    return Verified(store.root, len(listed), faults)


def _damage(store: ObjectStore, present: dict[str, int], shard: Shard) -> str | None:
    if shard.path not in present:
        return f"{shard.path} is missing"
    if present[shard.path] != shard.bytes:
        return f"{shard.path} has {present[shard.path]} bytes, not {shard.bytes}"
    try:
        with open_file(f"{store.root}/{shard.path}") as file:
            checksum = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError as error:
        return f"{shard.path} cannot be read: {error.strerror or error}"
    return None if checksum == shard.checksum else f"{shard.path} does not match its checksum"


def _disagreements(store: ObjectStore, ledger: Ledger, shards: Sequence[Shard]) -> Iterator[str]:
    for folder, count in ((layout.KEPT, ledger.kept), (layout.DROPPED, ledger.total_dropped)):
        if (rows := sum(shard.rows for shard in shards if shard.path.startswith(folder))) != count:
            yield f"the ledger has {count} {folder}, but the shards have {rows} rows"
    receipts = open_snapshot(store).receipts
    committed = [shard for receipt in receipts for shard in (receipt.kept, receipt.dropped)]
    if committed != shards or Account().add_all(receipts).ledger != ledger:
        yield f"{layout.MANIFEST} does not match the receipts in {layout.STATE}"
    for part in sorted({receipt.name for receipt in receipts}.difference(stored_parts(store))):
        yield f"{layout.BANDS}/{part}.npz is missing, so the snapshot cannot be extended"
    digest = read_erasures(store).digest
    if digest and any(receipt.erasures != digest for receipt in receipts):
        yield "an erasure has not been carried out to its end; run `sakin erase` again"
