"""Writes and reads one shard file, as Parquet or JSONL."""

import io
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json
import pyarrow.parquet as pq

from sakin.core.chat import MESSAGES, unpack_message
from sakin.core.document import FORMAT, TOPIC
from sakin.core.errors import SnapshotError
from sakin.core.layout import COLUMNS, NUMBER_COLUMNS, ShardFormat
from sakin.stores.objects import FolderStore, ObjectStore

_REPEATING = ["language", "source", "stage", "reason", TOPIC, FORMAT]
_ROWS_AT_ONCE = 256
_LONGEST_LINE = 1 << 30

Row = dict[str, Any]


class ShardFile(Protocol):
    def write_table(self, table: pa.Table) -> None: ...

    def close(self) -> None: ...


class _JsonlFile:
    def __init__(self, path: Path) -> None:
        self._file = path.open("wb")

    def write_table(self, table: pa.Table) -> None:
        for rows in table.to_batches(_ROWS_AT_ONCE):
            for row in rows.to_pylist():
                if row.get("metadata"):
                    row["metadata"] = orjson.Fragment(row["metadata"])
                if row.get(MESSAGES):
                    row[MESSAGES] = list(map(unpack_message, row[MESSAGES]))
                self._file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))

    def close(self) -> None:
        self._file.close()


def open_shard(path: Path, shard_format: ShardFormat, schema: pa.Schema) -> ShardFile:
    if shard_format == "jsonl":
        return _JsonlFile(path)
    writer: ShardFile = pq.ParquetWriter(
        path,
        schema,
        compression="zstd",
        use_dictionary=_REPEATING,
        write_statistics=[name for name in schema.names if name not in ("text", "metadata", "detail")],
        write_batch_size=_ROWS_AT_ONCE,
        write_page_checksum=True,
    )
    return writer


def characters_in(rows: pa.Table) -> int:
    return int(pc.sum(pc.utf8_length(rows["text"]), min_count=0).as_py())


class StoredShard:
    """Fetched once; a local one is mapped."""

    def __init__(self, store: ObjectStore, key: str) -> None:
        self.address, self._is_parquet = f"{store.root}/{key}", key.endswith(".parquet")
        if isinstance(store, FolderStore) and Path(self.address).is_file():
            self.data = pa.memory_map(self.address).read_buffer()
        elif (data := store.read(key)) is not None:
            self.data = pa.py_buffer(data)
        else:
            raise SnapshotError(f"{self.address} is missing")

    def read(self, columns: Sequence[str], labels: Sequence[str] = ()) -> pa.Table:
        """`columns` are the usual ones and signals; `labels` are read too."""
        try:
            if self._is_parquet:
                return pq.ParquetFile(self.data).read([*columns, *labels], use_threads=False)
            types = [NUMBER_COLUMNS.get(name, "string" if name in COLUMNS else "float64") for name in columns]
            schema = pa.schema([*zip(columns, types, strict=True), *((name, "string") for name in labels)])
            if not self.data.size:
                return schema.empty_table()
            blocks = arrow_json.ReadOptions(use_threads=False, block_size=min(self.data.size, _LONGEST_LINE))
            fields = arrow_json.ParseOptions(schema, unexpected_field_behavior="ignore")
            return arrow_json.read_json(pa.BufferReader(self.data), blocks, fields)
        except (pa.ArrowException, OSError) as error:
            raise SnapshotError(f"{self.address} is damaged; `sakin verify` tells more") from error

    def rows_at(self, positions: Collection[int], columns: Sequence[str], labels: Sequence[str] = ()) -> list[Row]:
        """Each has its position too."""
        columns, wanted = list(dict.fromkeys(["position", *columns])), pa.array(list(positions), pa.int64())

        def among(rows: pa.Table) -> pa.Table:
            return rows.filter(pc.is_in(rows["position"], wanted))

        if not self._is_parquet:
            return list(among(self.read(columns, labels)).to_pylist())
        stored = pq.ParquetFile(self.data)
        group = partial(stored.read_row_group, use_threads=False)
        holders = (at for at in range(stored.num_row_groups) if among(group(at, ["position"])))
        return [row for at in holders for row in among(group(at, [*columns, *labels])).to_pylist()]

    def rewrite(self, file: Path, change: Callable[[list[Row]], list[Row]]) -> None:
        """`change` is given the rows, a group at a time, and then an empty list."""
        if self._is_parquet:
            stored = pq.ParquetFile(self.data)
            groups = (stored.read_row_group(at, use_threads=False).to_pylist() for at in range(stored.num_row_groups))
            with closing(open_shard(file, "parquet", stored.schema_arrow)) as shard:
                for rows in filter(None, map(change, chain(groups, [[]]))):
                    shard.write_table(pa.Table.from_pylist(rows, stored.schema_arrow))
            return
        groups = ([orjson.loads(line)] for line in io.BytesIO(self.data))
        with file.open("wb") as lines:
            for rows in map(change, chain(groups, [[]])):
                lines.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
