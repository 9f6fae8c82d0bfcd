"""The records that the report's figures are counted on: all of a small snapshot, an even spread of a large one."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sakin.publish.receipt import Receipt
from sakin.publish.shard_files import StoredShard
from sakin.publish.snapshot import Snapshot

MOST_RECORDS = 50_000
_FEWEST_PARTS, _MOST_PARTS = 8, 64
_OF_ALL = ("url", "language", "language_score")


@dataclass(frozen=True)
class Survey:
    parts: list[Receipt]
    stride: int  # every so many of their records are taken
    rows: pa.Table  # `stage` is null in the kept ones
    weight: float  # the snapshot's records for each of these

    def numbers(self, column: str) -> NDArray[np.float64]:
        """NaN where nothing was measured."""
        return np.asarray(self.rows[column].to_numpy(), np.float64)

    def names(self, column: str) -> NDArray[Any]:
        encoded = self.rows[column].fill_null("").combine_chunks().dictionary_encode()
        names: NDArray[Any] = np.array(encoded.dictionary.to_pylist(), object)[encoded.indices.to_numpy()]
        return names


def _spread(receipts: Sequence[Receipt], records: int) -> list[Receipt]:
    count = min(max(ceil(len(receipts) * MOST_RECORDS / max(records, 1)), _FEWEST_PARTS), _MOST_PARTS, len(receipts))
    return [receipts[(2 * at + 1) * len(receipts) // (2 * count)] for at in range(count)]


def every(rows: pa.Table, stride: int) -> pa.Table:
    """From each run of `stride` rows one, at a seeded place, so that a pattern in the input cannot mislead."""
    places = np.arange(0, len(rows), stride)
    places += np.random.default_rng(0).integers(stride, size=len(places))
    return rows.take(places[places < len(rows)])


def survey_of(snapshot: Snapshot) -> Survey | None:
    receipts = [receipt for receipt in snapshot.receipts if receipt.ledger.read]
    records = sum(receipt.ledger.read for receipt in receipts)
    if not (parts := _spread(receipts, records)):
        return None
    stride, shared = ceil(sum(part.ledger.read for part in parts) / MOST_RECORDS), [*_OF_ALL, *snapshot.plan.signals]
    tables = [
        every(StoredShard(snapshot.store, shard.path).read([*shared, *columns], snapshot.plan.labels), stride)
        for part in parts
        for shard, columns in ((part.dropped, ("stage", "reason", "value")), (part.kept, ()))
    ]
    rows = pa.concat_tables(tables, promote_options="default")
    return Survey(parts, stride, rows, records / len(rows))
