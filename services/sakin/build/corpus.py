"""The corpus while it is being built: chunks of documents in files, which each pass writes anew."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sakin.build.spec import Pass
from sakin.build.steps import Steps
from sakin.stores.objects import replacing

# A document's number is its chunk's and its row's. Lower numbers have priority.
ROW_BITS = 16
ROWS_A_CHUNK, BYTES_A_CHUNK = 1 << ROW_BITS, 8 << 20
COPIES = "copies"  # a column that the last pass may add

Numbers = NDArray[np.int64]

SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("id", "text", "source", "url", "date", "language", "metadata", "group")),
        *((name, pa.string()) for name in ("stage", "reason")),
        *((name, pa.int64()) for name in ("cluster_size", "duplicate_of")),
        ("signals", pa.list_(pa.float64())),  # those that the spec names
        ("neighbourhood", pa.float64()),  # near for documents of like meaning
    ]
)


def write_arrow(path: Path, table: pa.Table) -> None:
    with replacing(path) as temporary, pa.ipc.new_file(str(temporary), table.schema) as file:
        file.write_table(table)


def read_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


@dataclass(frozen=True)
class Workplace:
    """A folder that every worker can reach."""

    folder: Path
    memory_mb: int

    def remove(self, *names: str) -> None:
        for name in names:
            shutil.rmtree(self.folder / name, ignore_errors=True)


@dataclass(frozen=True)
class Chunk:
    work: Workplace
    number: int
    file: str
    generation: str

    @property
    def first(self) -> int:
        return self.number << ROW_BITS

    def path(self, folder: str, suffix: str) -> Path:
        return self.work.folder / folder / f"{self.file}.{suffix}"

    def read(self) -> pa.Table:
        return read_arrow(self.path(self.generation, "arrow"))


def live_rows(table: pa.Table, scope: Pass | None = None) -> Numbers:
    """Those that no pass has dropped, of the inputs that this one is for."""
    live = table["reason"].is_null()
    if scope and scope.inputs:
        live = pc.and_(live, pc.is_in(table["source"], pa.array(scope.inputs)))
    return np.flatnonzero(live.to_numpy(zero_copy_only=False))


def texts_of(table: pa.Table, rows: Numbers) -> Iterator[tuple[int, str]]:
    return zip(rows.tolist(), table["text"].take(rows).to_pylist(), strict=True)


def with_values(table: pa.Table, rows: Sequence[int] | Numbers, **columns: Any) -> pa.Table:
    """Each column gets one value, or one for each row. The rows are in order."""
    chosen = np.zeros(len(table), np.bool_)
    chosen[rows] = True
    for name, given in columns.items() if len(rows) else ():
        values = given if isinstance(given, list | np.ndarray) else [given] * len(rows)
        column = pc.replace_with_mask(table[name].combine_chunks(), chosen, pa.array(values, table[name].type))
        table = table.set_column(table.schema.get_field_index(name), name, column)
    return table


def without(table: pa.Table, rows: Sequence[int] | Numbers, stage: str, reason: Any, **columns: Any) -> pa.Table:
    return with_values(table, rows, stage=stage, reason=reason, text=None, metadata=None, **columns)


Counts = Mapping[str, int]


def _rewrite(chunk: Chunk, generation: str, change: Callable[..., tuple[pa.Table, Counts]], *arguments: Any) -> Counts:
    table, counts = change(chunk, chunk.read(), *arguments)
    write_arrow(chunk.path(generation, "arrow"), table)
    return counts


class Corpus:
    def __init__(self, steps: Steps, work: Workplace, chunks: list[Chunk], seed: int) -> None:
        self.steps, self.work, self.chunks, self.seed = steps, work, chunks, seed
        self.edits: dict[str, dict[str, int]] = {}  # by pass

    def rewrite(self, name: str, change: Callable[..., tuple[pa.Table, Counts]], *arguments: Any) -> None:
        """Ends a pass. What it has kept in its own folder, and the corpus as it was, are deleted."""
        generation = f"after-{name}"
        for counts in self.steps.map(f"{name}/apply", _rewrite, self.chunks, generation, change, *arguments):
            for key, count in counts.items():
                self.edits.setdefault(name, {})[key] = self.edits.get(name, {}).get(key, 0) + count
        self.work.remove(name, self.chunks[0].generation)
        self.chunks = [replace(chunk, generation=generation) for chunk in self.chunks]
