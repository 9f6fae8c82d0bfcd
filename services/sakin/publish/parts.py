"""Writes a decided part: its kept shard and its dropped shard, with the receipt that will commit them."""

import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sakin.core import layout
from sakin.core.chat import MESSAGES
from sakin.core.ledger import DEDUP
from sakin.core.recipe import WRITE
from sakin.core.sampling import DROP_SAMPLES, SAMPLE_CHARACTERS
from sakin.publish.duplicates import EXACT, NEAR, Duplicates
from sakin.publish.erasures import read_erasures
from sakin.publish.language_groups import by_language
from sakin.publish.plan import Plan
from sakin.publish.receipt import Account, Receipt, Shard, StagedBatch, publish_file
from sakin.publish.shard_files import characters_in, open_shard
from sakin.publish.staging import DROP_COLUMNS, DROPPED_COLUMNS, as_matrix
from sakin.publish.sweep import sweep
from sakin.stores.band_index import Positions
from sakin.stores.objects import FolderStore, ObjectStore

PUBLISH = "publish"

_KEPT_COLUMNS = ("id", "position", "text", "url", "date", "language", "language_score", "source", "metadata")
_ROW_GROUP_BYTES = 8 << 20

ReadBatches = Callable[[], Iterable[pa.RecordBatch]]


def kept_columns(has_chats: bool) -> tuple[str, ...]:
    return (*_KEPT_COLUMNS, MESSAGES) if has_chats else _KEPT_COLUMNS


def write_part(
    store: ObjectStore,
    plan: Plan,
    batches: Sequence[StagedBatch],
    read: ReadBatches,
    duplicates: Duplicates,
    scratch: Path,
) -> Receipt:
    started, last, shard_format = time.process_time(), batches[-1].header, plan.format
    account, signals = Account().add_all(batches), plan.signals
    # What has been erased must not be seen in the snapshot, even for a moment.
    erasures = read_erasures(store)
    target = FolderStore(scratch / f"held-{last.part}") if erasures.digest else store
    for reason, count in ((EXACT, int(duplicates.exact.sum())), (NEAR, int((~duplicates.exact).sum()))):
        if count:
            account.ledger.count_drop(DEDUP, reason, count)
            account.ledger.kept -= count

    def publish(folder: str, tables: Iterator[pa.Table]) -> Shard:
        key, file = f"{folder}/{last.part}.{shard_format}", scratch / f"{folder}-{last.part}.tmp"
        table, rows = next(tables), 0
        with closing(open_shard(file, shard_format, table.schema)) as shard:
            while table is not None:
                if len(table):
                    shard.write_table(table)
                rows += len(table)
                table = next(tables, None)
        return publish_file(target, key, file, rows)

    characters: list[int] = []

    def kept_rows() -> Iterator[pa.Table]:
        for rows in _row_groups(read()):
            yield (table := _kept(rows, duplicates, (*kept_columns(plan.has_chats), *plan.labels), signals))
            characters.append(characters_in(table))
            counts = table["language"].drop_null().value_counts().to_pylist()
            account.languages = dict(Counter(account.languages) + Counter({c["values"]: c["counts"] for c in counts}))

    grouped = plan.recipe[WRITE]["group_by_language"]
    kept = publish(layout.KEPT, by_language(kept_rows(), _ROW_GROUP_BYTES) if grouped else kept_rows())
    sampled = _sampled_positions(_drops(rows, duplicates) for rows in _row_groups(_without_text(read())))
    drops = (_dropped(_drops(rows, duplicates), sampled, plan) for rows in _row_groups(read()))
    dropped = publish(layout.DROPPED, drops)
    if (kept.rows, dropped.rows) != (account.ledger.kept, account.ledger.total_dropped):
        raise AssertionError(f"part {last.part}: the shards do not match the ledger")
    account.cpu_seconds[PUBLISH] = time.process_time() - started
    account.characters |= dict.fromkeys((DEDUP, layout.KEPT), sum(characters))
    receipt = Receipt(
        **dict(account), source=last.source, part=last.start.part, end=last.end, kept=kept, dropped=dropped
    )
    if erasures.digest:
        hidden = (pair for batch in batches for pair in batch.unmasked_hashes.items())
        also = {position for position, hashes in hidden if not erasures.hashes.isdisjoint(hashes)}
        receipt = sweep(target, receipt, plan.added_columns, erasures, also=also)
        for shard in (kept, dropped):
            store.move_in(shard.path, Path(target.root, shard.path))
        shutil.rmtree(target.root)
    return receipt


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    group, size = [], 0
    for rows in batches:
        group.append(rows)
        if (size := size + rows.get_total_buffer_size()) >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)


def _without_text(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    # Copied, so that no file stays mapped.
    return (pa.concat_batches([rows.select(["position", "sample_rank", *DROP_COLUMNS.names])]) for rows in batches)


def _with_signals(rows: pa.Table, columns: Sequence[str], signals: Sequence[str]) -> pa.Table:
    values = np.asfortranarray(as_matrix(rows["signals"], len(signals)))
    measured = {name: pa.array(values[:, at], mask=np.isnan(values[:, at])) for at, name in enumerate(signals)}
    return pa.table({name: rows[name] for name in columns} | measured)


def _is_among(rows: pa.Table, positions: Positions) -> NDArray[np.bool_]:
    return np.isin(rows["position"].to_numpy(), positions)


def _kept(rows: pa.Table, duplicates: Duplicates, columns: Sequence[str], signals: Sequence[str]) -> pa.Table:
    stays = rows["stage"].is_null().to_numpy() & ~_is_among(rows, duplicates.positions)
    return _with_signals(rows.select([*columns, "signals"]).filter(stays), columns, signals)


def _drops(rows: pa.Table, duplicates: Duplicates) -> pa.Table:
    """The stages' drops and the duplicates, in the order of their positions."""
    by_stages = rows.filter(rows["stage"].is_valid())
    copies = rows.filter(_is_among(rows, duplicates.positions))
    at = np.searchsorted(duplicates.positions, copies["position"].to_numpy())
    verdicts = {
        "stage": pa.repeat(DEDUP, len(at)),
        "reason": pa.array([NEAR, EXACT]).take(duplicates.exact[at].astype(np.int8)),
        "value": pa.array(duplicates.bands_lost[at].astype(np.float64)),
        "limit": pa.repeat(0.0, len(at)),
        "duplicate_of": pa.array(duplicates.originals[at]),
    }
    copies = pa.table({name: copies[name] for name in copies.column_names} | verdicts)
    by_stages = by_stages.append_column("duplicate_of", pa.nulls(len(by_stages), pa.int64()))
    both = pa.concat_tables([by_stages, copies])
    return both.take(np.argsort(both["position"].to_numpy()))


def _sampled_positions(drops: Iterable[pa.Table]) -> Positions:
    """For each reason, those that rank lowest in the whole part. Each was among the lowest of its batch."""
    lowest: dict[str, list[tuple[float, int]]] = {}
    for table in drops:
        reasons = pc.binary_join_element_wise(table["stage"], table["reason"], "/")
        for reason in reasons.unique():
            rows = table.filter(pc.equal(reasons, reason))
            ranks, positions = rows["sample_rank"].to_numpy(), rows["position"].to_numpy()
            best = [(ranks[at], positions[at]) for at in np.argsort(ranks)[:DROP_SAMPLES]]
            lowest[reason.as_py()] = sorted([*lowest.get(reason.as_py(), []), *best])[:DROP_SAMPLES]
    return np.array([position for samples in lowest.values() for _, position in samples], np.int64)


def _dropped(drops: pa.Table, sampled: Positions, plan: Plan) -> pa.Table:
    texts = pc.if_else(_is_among(drops, sampled), drops["text"], pa.scalar(None, pa.string()))
    drops = drops.drop_columns("text").append_column("text", pc.utf8_slice_codeunits(texts, 0, SAMPLE_CHARACTERS))
    return _with_signals(drops, (*DROPPED_COLUMNS, *plan.labels), plan.signals)
