"""Writes tables to one shard file, as Parquet or JSONL."""

from pathlib import Path
from typing import Protocol

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from sakin.core.chat import MESSAGES, unpack_message
from sakin.core.layout import ShardFormat

_REPEATING = ["language", "source", "stage", "reason"]
_ROWS_AT_ONCE = 256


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
