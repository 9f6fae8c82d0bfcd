"""Brings equal keys together: each chunk writes its keys by partition, and DuckDB answers a query on each partition."""

import glob
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from sakin.build.corpus import ROW_BITS, Chunk, Corpus, Workplace
from sakin.core.errors import SakinError
from sakin.stores.objects import replacing

# A place is a document's number, and that of a paragraph, sentence or token in it.
WITHIN_BITS = 24

REPEATS = """SELECT place, first FROM keys JOIN (
    SELECT key, min(place) AS first FROM keys GROUP BY key HAVING count(*) > 1) USING (key) WHERE place > first"""

_KEYS_A_PARTITION, _MOST_PARTITIONS = 2_000_000, 256


@contextmanager
def database(work: Workplace, **folders: str) -> Iterator[Any]:
    """With a view of each folder's Parquet files. One thread, since the workers are the parallelism."""
    with tempfile.TemporaryDirectory(dir=work.folder, prefix="spill-") as spill:
        limits: dict[str, Any] = {"threads": 1, "memory_limit": f"{work.memory_mb}MB", "temp_directory": spill}
        with duckdb.connect(config={**limits, "autoinstall_known_extensions": False}) as connection:
            connection.execute("SET enable_progress_bar = false; SET enable_external_file_cache = false")
            for view, folder in folders.items():
                connection.read_parquet(f"{glob.escape(str(work.folder / folder))}/*.parquet").create_view(view)
            try:
                yield connection
            except duckdb.OutOfMemoryException:
                raise SakinError(f"a sort or join needs more than memory_mb ({work.memory_mb}); raise it") from None
            except duckdb.IOException as error:
                raise OSError(str(error)) from None


def lot(seed: int, purpose: str, *columns: str) -> str:
    """SQL for a draw that, unlike DuckDB's own hash, is the same in every version."""
    return f"md5_number_lower(concat_ws(' ', {seed}, '{purpose}', {', '.join(columns)}))"


def save(relation: Any, path: Path) -> None:
    with replacing(path) as temporary:
        relation.write_parquet(str(temporary), row_group_size=16_384)


def write_by_part(path: Path, table: pa.Table, compression: str = "none") -> None:
    """A row group for each value of `part`, so that a reader of one skips the others."""
    parts = table["part"].to_numpy()
    order = np.argsort(parts, kind="stable")
    options = {"compression": compression, "use_dictionary": ["part"], "write_statistics": ["part"]}
    with replacing(path) as temporary, pq.ParquetWriter(temporary, table.schema, **options) as file:
        for rows in np.split(order, np.flatnonzero(np.diff(parts[order])) + 1) if len(order) else ():
            file.write_table(table.take(rows))


def places_of(chunk: Chunk, rows: NDArray[np.int64] | int, within: NDArray[np.int64] | int = 0) -> Any:
    return (chunk.first + rows) << WITHIN_BITS | within


def rows_of(places: NDArray[np.int64]) -> NDArray[np.int64]:
    return places >> WITHIN_BITS & (1 << ROW_BITS) - 1


def _emit(chunk: Chunk, name: str, parts: int, keys_of: Callable[..., dict[str, Any]], *arguments: Any) -> None:
    columns = keys_of(chunk, chunk.read(), *arguments)
    part = ((columns["key"] >> np.uint64(20)) % np.uint64(parts)).astype(np.int16)
    write_by_part(chunk.path(f"{name}/keys", "parquet"), pa.table(columns | {"part": part}))


def _answer(part: int, work: Workplace, name: str, query: str) -> None:
    with database(work, every_key=f"{name}/keys") as connection:
        connection.execute(f"CREATE VIEW keys AS FROM every_key WHERE part = {part}")
        save(connection.sql(f"FROM ({query}) ORDER BY place"), work.folder / name / "found" / f"{part}.parquet")


def shuffle(
    corpus: Corpus, name: str, query: str, keys_a_chunk: float, keys_of: Callable[..., dict[str, Any]], *arguments: Any
) -> None:
    """`keys_of` gives a chunk's `key` and `place` columns. The query's rows have a `place`, for `found_in`."""
    parts = min(math.ceil(keys_a_chunk * len(corpus.chunks) / _KEYS_A_PARTITION), _MOST_PARTITIONS)
    corpus.steps.map(f"{name}/keys", _emit, corpus.chunks, name, parts, keys_of, *arguments)
    corpus.steps.map(f"{name}/join", _answer, range(parts), corpus.work, name, query)
    corpus.work.remove(f"{name}/keys")


def found_in(chunk: Chunk, name: str) -> pa.Table:
    """In the order of their places."""
    low, high = places_of(chunk, 0), places_of(chunk, 1 << ROW_BITS)
    with database(chunk.work, found=f"{name}/found") as connection:
        return connection.sql(f"FROM found WHERE place >= {low} AND place < {high} ORDER BY ALL").to_arrow_table()
