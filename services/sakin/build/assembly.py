"""Sends each document to its shards, and writes them in order, each with its index."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from sakin.build import formats
from sakin.build.corpus import ROW_BITS, Chunk, Workplace, live_rows, read_arrow, without
from sakin.build.encoding import TOKENS, Vocabulary
from sakin.build.schedule import SCHEDULE
from sakin.build.shuffle import database, found_in, rows_of, write_by_part
from sakin.build.spec import Spec
from sakin.build.splits import LEAKS
from sakin.core import layout
from sakin.publish.receipt import publish_file
from sakin.publish.shard_files import open_shard
from sakin.stores.objects import open_store

MIX = "mix"

_SCATTERED = "scattered"
_ABOUT = ("id", "source", "url", "language", "cluster_size")
_CONTENT = ("text", "date", "metadata")
_ROWS_AT_ONCE, _SIZE_A_ROW_GROUP, _SIZE_A_ROW = 512, 2 << 20, 100


class PlannedShard(NamedTuple):
    number: int
    phase: int
    within_phase: int
    name: str  # such as train/00003
    size: int


def _holds_text(spec: Spec) -> bool:
    return spec.output.format in ("parquet", "jsonl")


def scatter(chunk: Chunk, spec: Spec, shards: Sequence[PlannedShard], output: str) -> dict[str, Any]:
    """Also publishes the chunk's drops. Returns its ledger's figures and that file."""
    with database(chunk.work, schedule=SCHEDULE) as connection:
        query = f"FROM schedule WHERE document BETWEEN {chunk.first} AND {chunk.first + (1 << ROW_BITS) - 1}"
        uses = connection.sql(query).to_arrow_table()
    table, rows = chunk.read(), uses["document"].to_numpy() - chunk.first
    numbers = {(shard.phase, shard.within_phase): shard.number for shard in shards}
    parts = [numbers[pair] for pair in zip(uses["phase"].to_pylist(), uses["shard"].to_pylist(), strict=True)]
    columns = {name: uses[name] for name in ("document", "epoch", "start", "size")} | {
        "part": pa.array(parts, pa.int32())
    }
    columns |= {name: table[name].take(rows) for name in (*_ABOUT, *(_CONTENT if _holds_text(spec) else ()))}
    if spec.tokenizer:
        tokens = read_arrow(chunk.path(TOKENS, "arrow"))
        columns["tokens"] = tokens["tokens"].take(np.searchsorted(tokens["row"].to_numpy(), rows))
    write_by_part(chunk.path(_SCATTERED, "parquet"), pa.table(columns))
    if spec.holdout:
        table = without(
            table, np.unique(rows_of(found_in(chunk, LEAKS)["place"].to_numpy())), layout.HOLDOUT, "near_holdout"
        )
    table = without(table, np.setdiff1d(live_rows(table), rows), MIX, "not_needed")
    numbered = table.append_column("document", pa.array(chunk.first + np.arange(len(table))))
    drops = numbered.filter(table["reason"].is_valid()).select(["document", *_ABOUT, "stage", "reason", "duplicate_of"])
    counts = Counter(zip(*(drops[name].to_pylist() for name in ("source", "stage", "reason")), strict=True))
    figures = {
        "source": table["source"][0].as_py(),
        "read": len(table),
        "dropped": [[*key[1:], n] for key, n in counts.items()],
    }
    if not len(drops):
        return figures
    with tempfile.TemporaryDirectory(dir=chunk.work.folder) as scratch:
        with closing(open_shard(file := Path(scratch, "drops"), "parquet", drops.schema)) as shard:
            shard.write_table(drops)
        published = publish_file(open_store(output), f"{layout.DROPPED}/{chunk.number:06}.parquet", file, len(drops))
    return figures | {"file": published.model_dump()}


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Cut by the documents' sizes alone, so that the files do not depend on how DuckDB hands them over."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        start = 0
        for row, length in enumerate(batch["size"].to_pylist(), 1):
            if (size := size + length + _SIZE_A_ROW) >= _SIZE_A_ROW_GROUP:
                yield pa.Table.from_batches([*waiting, batch.slice(start, row - start)]).combine_chunks()
                waiting, size, start = [], 0, row
        waiting.append(batch.slice(start))
    if size:
        yield pa.Table.from_batches(waiting).combine_chunks()


def _token_bytes(rows: pa.Table) -> bytes:
    return b"".join(rows["tokens"].to_pylist())


def _as_documents(rows: pa.Table, vocabulary: Vocabulary | None) -> pa.Table:
    documents = rows.select(["id", "text", *_ABOUT[1:], *_CONTENT[1:]])
    if not vocabulary:
        return documents
    offsets = np.append(0, rows["size"].to_numpy().cumsum()).astype(np.int32)
    tokens = pa.ListArray.from_arrays(offsets, np.frombuffer(_token_bytes(rows), vocabulary.dtype))
    return documents.append_column("input_ids", tokens)


def write_shard(
    shard: PlannedShard, work: Workplace, spec: Spec, vocabulary: Vocabulary | None, output: str
) -> list[dict[str, Any]]:
    kind, ends = spec.output.format, [np.zeros(1, np.int64)]
    with tempfile.TemporaryDirectory(dir=work.folder) as scratch:
        data, index, extra = (Path(scratch, name) for name in ("data", "index", "extra"))
        with database(work, scattered=_SCATTERED) as connection, ExitStack() as stack:
            reader = connection.sql(f"FROM scattered WHERE part = {shard.number} ORDER BY start").to_arrow_reader(
                _ROWS_AT_ONCE
            )
            writers: dict[Path, Any] = {}

            def append(path: Path, table: pa.Table, shard_format: layout.ShardFormat) -> None:
                if path not in writers:
                    writers[path] = stack.enter_context(closing(open_shard(path, shard_format, table.schema)))
                writers[path].write_table(table)

            flat = None if _holds_text(spec) else stack.enter_context(data.open("wb"))
            if flat and vocabulary and kind == "npy":
                formats.begin_npy(flat, vocabulary.dtype, shard.size)
            for rows in _row_groups(reader):
                ends.append(ends[-1][-1] + rows["size"].to_numpy().cumsum())
                places = {"offset": ends[-1] - rows["size"].to_numpy(), "length": rows["size"]}
                append(
                    index, pa.table(places | {name: rows[name] for name in ("document", *_ABOUT, "epoch")}), "parquet"
                )
                if flat:
                    flat.write(_token_bytes(rows))
                else:
                    append(data, _as_documents(rows, vocabulary), "jsonl" if kind == "jsonl" else "parquet")
        offsets = np.concatenate(ends)
        files = {
            f"{shard.name}.{'bin' if kind == 'megatron' else kind}": data,
            f"{layout.INDEX}/{shard.name}.parquet": index,
        }
        if vocabulary and kind == "megatron":
            formats.write_megatron_index(
                files.setdefault(f"{shard.name}.idx", extra), offsets, vocabulary.dtype.itemsize
            )
        elif kind == "npy":
            formats.write_offsets(files.setdefault(f"{shard.name}.offsets.npy", extra), offsets)
        return [
            publish_file(open_store(output), key, file, len(offsets) - 1).model_dump() for key, file in files.items()
        ]
