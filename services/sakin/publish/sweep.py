"""Takes erased documents out of a part's shards. Doing it again, or after a crash, gives the same shards."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from collections.abc import Set as AbstractSet
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.core.ledger import ERASE, Ledger
from sakin.publish.erasures import Erasures
from sakin.publish.part_files import receipt_key
from sakin.publish.receipt import Receipt, Shard
from sakin.publish.shard_files import Row, StoredShard, characters_in
from sakin.publish.staging import DROPPED_COLUMNS
from sakin.stores.objects import ObjectStore

UNDER_WAY = "under way"  # in a receipt whose shards are being changed
REQUESTED = "requested"

_IDENTITY = ["position", "id", "url"]
_VERDICT = ("position", "stage", "reason", "value", "limit", "duplicate_of")


def covered(rows: pa.Table, erasures: Erasures, by: str = "position") -> set[int]:
    columns = (rows[name].to_pylist() for name in (by, "id", "url"))
    return {place for place, identifier, url in zip(*columns, strict=True) if erasures.cover(identifier, url)}


def sweep_in_place(
    store: ObjectStore, receipt: Receipt, added_columns: Sequence[str], erasures: Erasures, *, after_a_race: bool
) -> Receipt:
    def save(receipt: Receipt) -> Receipt:
        store.write(receipt_key(receipt.name), receipt.model_dump_json().encode())
        return receipt

    marked = receipt.model_copy(update={"erasures": UNDER_WAY})
    return save(sweep(store, marked if after_a_race else receipt, added_columns, erasures, lambda: save(marked)))


def sweep(
    store: ObjectStore,
    receipt: Receipt,
    added_columns: Sequence[str],
    erasures: Erasures,
    before_changing: Callable[[], object] = lambda: None,
    also: AbstractSet[int] = frozenset(),
) -> Receipt:
    """`also` are positions that the erasures cover although their rows do not show it."""
    kept, dropped = StoredShard(store, receipt.kept.path), StoredShard(store, receipt.dropped.path)
    documents, drops = kept.read(_IDENTITY), dropped.read([*_IDENTITY, "duplicate_of", "text"])
    leaving, nameless = (
        covered(rows, erasures) | also & {*rows["position"].to_pylist()} for rows in (documents, drops)
    )
    # A duplicate's sample is its original's text, so it stays only if that is here and stays.
    staying = {*documents["position"].to_pylist()} - leaving
    sampled = drops.filter(pc.and_(drops["text"].is_valid(), drops["duplicate_of"].is_valid())).to_pylist()
    textless = {row["position"] for row in sampled if row["duplicate_of"] not in staying}
    if not (leaving or nameless or textless or receipt.erasures == UNDER_WAY):
        return receipt.model_copy(update={"erasures": erasures.digest})
    before_changing()
    # The drops first: until the kept shard changes, it tells a second try what is to go.
    added = leaving.difference(drops["position"].to_pylist())
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "shard")
        dropped.rewrite(file, _change_of_drops(added_columns, sorted(added, reverse=True), nameless, textless))
        store.move_in(receipt.dropped.path, file)
        if leaving:
            kept.rewrite(file, lambda rows: [row for row in rows if row["position"] not in leaving])
            store.move_in(receipt.kept.path, file)
    return _recounted(store, receipt).model_copy(update={"erasures": erasures.digest})


def _change_of_drops(
    added_columns: Sequence[str], added: list[int], nameless: Collection[int], textless: Collection[int]
) -> Callable[[list[Row]], list[Row]]:
    """`added` is in falling order, and is used up."""
    blank = dict.fromkeys((*DROPPED_COLUMNS, *added_columns))

    def change(rows: list[Row]) -> list[Row]:
        changed = [
            blank | {name: row[name] for name in _VERDICT}
            if row["position"] in nameless
            else row | ({"text": None} if row["position"] in textless else {})
            for row in rows
        ]
        while added and (not rows or added[-1] < rows[-1]["position"]):
            verdict = {"position": added.pop(), "stage": ERASE, "reason": REQUESTED, "value": 1.0, "limit": 0.0}
            changed.append(blank | verdict)
        return sorted(changed, key=lambda row: row["position"])

    return change


def _recounted(store: ObjectStore, receipt: Receipt) -> Receipt:
    kept, dropped = StoredShard(store, receipt.kept.path), StoredShard(store, receipt.dropped.path)
    documents, drops = kept.read(["language", "text"]), dropped.read(["stage", "reason"])
    ledger = Ledger(read=receipt.ledger.read, kept=len(documents))
    for drop in drops.to_pylist():
        ledger.count_drop(drop["stage"], drop["reason"])
    if not ledger.balanced:
        raise SnapshotError(f"{kept.address} and its drops do not add up to the {ledger.read} records that were read")

    def shard(before: Shard, now: StoredShard, rows: int) -> Shard:
        checksum = f"sha256:{hashlib.sha256(now.data).hexdigest()}"
        return Shard(path=before.path, rows=rows, bytes=now.data.size, checksum=checksum)

    changes = {
        "ledger": ledger,
        "languages": dict(Counter(documents["language"].drop_null().to_pylist())),
        "characters": receipt.characters | {layout.KEPT: characters_in(documents)},
        "kept": shard(receipt.kept, kept, len(documents)),
        "dropped": shard(receipt.dropped, dropped, len(drops)),
    }
    return receipt.model_copy(update=changes)
