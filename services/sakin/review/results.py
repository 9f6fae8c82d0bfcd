"""Finds and opens the results that a command names."""

from collections.abc import Collection, Sequence

import orjson

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.publish.part_files import read_record
from sakin.publish.plan import Plan
from sakin.publish.shard_files import Row, StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.stores.objects import ObjectStore, open_store


def name_of(store: ObjectStore) -> str:
    return store.root.rpartition("/")[2]


def find_results(location: str) -> list[ObjectStore]:
    """The snapshot or build there, or else those that lie directly in it."""
    store, marks = open_store(location), (layout.PLAN, layout.MANIFEST)
    try:
        if any(store.read(mark) is not None for mark in marks):
            return [store]
        names = {name for key in store.keys("") for name, _, rest in [key.partition("/")] if rest in marks}
    except OSError as error:
        raise SnapshotError(f"{store.root} cannot be read as a result: {error.strerror}") from None
    if not names:
        raise SnapshotError(f"{store.root} holds no result of sakin; give the OUT of a run, or a snapshot in it")
    return [open_store(f"{store.root}/{name}") for name in sorted(names)]


def is_build(store: ObjectStore) -> bool:
    try:
        return bool(orjson.loads(store.read(layout.PLAN) or store.read(layout.MANIFEST) or b"").get("kind") == "build")
    except ValueError:
        return False


def open_snapshot(store: ObjectStore) -> Snapshot:
    if is_build(store):
        raise SnapshotError(f"{store.root} is a build; give a snapshot")
    if (plan := read_record(store, layout.PLAN, Plan)) is None:
        raise SnapshotError(f"{store.root} has lost its {layout.STATE} folder")
    return Snapshot(store, plan)


def one_snapshot(location: str) -> Snapshot:
    if len(stores := find_results(location)) > 1:
        raise SnapshotError(f"{location} holds several results; name one, such as {stores[-1].root}")
    return open_snapshot(stores[0])


def rows_at(snapshot: Snapshot, positions: Collection[int], columns: Sequence[str]) -> dict[int, Row]:
    """The kept or dropped records, by position."""
    receipts = {each.name: each for each in map(snapshot.receipt_at, positions) if each}
    found: dict[int, Row] = {}
    for shard in (shard for each in receipts.values() for shard in (each.kept, each.dropped)):
        found |= {row["position"]: row for row in StoredShard(snapshot.store, shard.path).rows_at(positions, columns)}
    return found
