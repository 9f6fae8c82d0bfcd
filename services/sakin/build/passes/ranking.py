"""Each document's value of a signal, and its rank by that value among the documents of its group."""

from typing import NamedTuple

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sakin.build.corpus import Chunk, Corpus, Numbers, Workplace, live_rows
from sakin.build.shuffle import database, found_in, lot, places_of, save, write_by_part
from sakin.build.spec import CLUSTER_SIZE, BySignal
from sakin.core.document import ADULT_SCORE, FORMAT, QUALITY_SCORE, TOPIC, Document
from sakin.core.errors import InputError, suggest

_COLUMNS = ("language", "source")


class Ranking(NamedTuple):
    name: str  # of its folder
    setting: str  # for errors
    settings: BySignal
    column: int  # among the corpus's signals

    def values(self, table: pa.Table) -> tuple[Numbers, NDArray[np.float64]]:
        """The rows that have the signal, and its values."""
        rows = live_rows(table, self.settings)
        values = pc.list_element(table["signals"].take(rows), self.column)
        if self.settings.signal == CLUSTER_SIZE:  # as the dedup pass has counted it, or else the input
            values = pc.coalesce(table[CLUSTER_SIZE].take(rows).cast(pa.float64()), values)
        numbers = values.to_numpy()
        return rows[~np.isnan(numbers)], numbers[~np.isnan(numbers)]

    def ranks(self, chunk: Chunk) -> tuple[Numbers, Numbers]:
        """For the rows of `values`: each one's rank, the best being 1, and the size of its group."""
        found = found_in(chunk, self.name)
        return found["rank"].to_numpy(), found["members"].to_numpy()


def _groups(documents: pa.Table, field: str) -> list[object]:
    if field in _COLUMNS:
        return list(documents[field].to_pylist())
    fields = (orjson.loads(metadata or "{}") for metadata in documents["metadata"].to_pylist())
    return [Document(metadata=each).field(field) for each in fields]


def _list_values(chunk: Chunk, ranking: Ranking) -> dict[str, int]:
    """Returns how many documents have the signal, and each of the fields that make the groups."""
    rows, values = ranking.values(table := chunk.read())
    documents = table.select([*_COLUMNS, "metadata"]).take(rows)
    fields = {field: _groups(documents, field) for field in ranking.settings.grouped_by}
    groups = [orjson.dumps([each[row] for each in fields.values()]) for row in range(len(rows))]
    columns = {"place": places_of(chunk, rows), "value": values, "member_of": pa.array(groups, pa.string())}
    write_by_part(
        chunk.path(f"{ranking.name}/values", "parquet"), pa.table(columns | {"part": np.zeros(len(rows), np.int16)})
    )
    given = {field: len(each) - each.count(None) for field, each in fields.items() if field not in _COLUMNS}
    return {ranking.settings.signal: len(rows)} | given


def _rank(work: Workplace, ranking: Ranking, seed: int) -> None:
    """Ties are drawn by lot, or a signal of whole numbers would favour the first input."""
    order = f"value {'DESC' if ranking.settings.best == 'highest' else 'ASC'}, {lot(seed, ranking.name, 'place')}"
    query = f"""SELECT place, row_number() OVER (PARTITION BY member_of ORDER BY {order}) AS rank,
        count(*) OVER (PARTITION BY member_of) AS members FROM scored ORDER BY place"""
    with database(work, scored=f"{ranking.name}/values") as connection:
        save(connection.sql(query), work.folder / ranking.name / "found/0.parquet")


def _advice(missing: str) -> str:
    if missing == CLUSTER_SIZE:
        return "the pass dedup counts it"
    return suggest(missing, {QUALITY_SCORE, ADULT_SCORE, TOPIC, FORMAT, *_COLUMNS} - {missing})


def prepare(corpus: Corpus, ranking: Ranking, *, with_ranks: bool) -> None:
    counts = corpus.steps.map(f"{ranking.name}/values", _list_values, corpus.chunks, ranking)
    for name in counts[0]:
        if not any(each[name] for each in counts):
            kind = "a signal or numeric field" if name == ranking.settings.signal else "a label or field"
            raise InputError(f'{ranking.setting}: no document has {kind} "{name}"; {_advice(name)}')
    if with_ranks:
        corpus.steps.once(f"{ranking.name}/rank", _rank, corpus.work, ranking, corpus.seed)
