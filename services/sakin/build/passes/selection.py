"""Selection by a stored signal: limits, and the top share of each language."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from sakin.build.corpus import Chunk, Corpus, Counts, Numbers, Workplace, live_rows, without
from sakin.build.shuffle import database, found_in, lot, places_of, rows_of, save, write_by_part
from sakin.build.spec import Selection
from sakin.core.errors import InputError

STAGE = "select"


def _values(table: pa.Table, settings: Selection, column: int) -> tuple[Numbers, NDArray[np.float64]]:
    """Of the documents that have the signal."""
    rows = live_rows(table, settings)
    values = pc.list_element(table["signals"].take(rows), column).to_numpy()
    return rows[~np.isnan(values)], values[~np.isnan(values)]


def _list_values(chunk: Chunk, name: str, settings: Selection, column: int) -> int:
    rows, values = _values(table := chunk.read(), settings, column)
    columns = {"place": places_of(chunk, rows), "value": values, "language": table["language"].take(rows)}
    write_by_part(chunk.path(f"{name}/values", "parquet"), pa.table(columns | {"part": np.zeros(len(rows), np.int16)}))
    return len(rows)


def _rank(work: Workplace, name: str, settings: Selection, seed: int) -> None:
    """Ties are drawn by lot, or a signal of whole numbers would favour the first input."""
    direction = "DESC" if settings.best == "highest" else "ASC"
    query = f"""SELECT place FROM scored
        QUALIFY row_number() OVER (PARTITION BY language ORDER BY value {direction}, {lot(seed, name, "place")})
            > round({settings.top_share} * count(*) OVER (PARTITION BY language))
        ORDER BY place"""
    with database(work, scored=f"{name}/values") as connection:
        save(connection.sql(query), work.folder / name / "found/0.parquet")


def _apply(chunk: Chunk, table: pa.Table, name: str, settings: Selection, column: int) -> tuple[pa.Table, Counts]:
    rows, values = _values(table, settings, column)
    counts, label = {"without_the_signal": len(live_rows(table, settings)) - len(rows)}, settings.signal
    if settings.top_share is not None:
        table = without(table, rows_of(found_in(chunk, name)["place"].to_numpy()), STAGE, f"outranked_{label}")
    if settings.min is not None:
        table = without(table, rows[values < settings.min], STAGE, f"low_{label}")
    if settings.max is not None:
        table = without(table, rows[values > settings.max], STAGE, f"high_{label}")
    return table, counts


def select(corpus: Corpus, number: int, settings: Selection, column: int) -> None:
    name = f"{STAGE}-{number}"
    if not sum(corpus.steps.map(f"{name}/values", _list_values, corpus.chunks, name, settings, column)):
        raise InputError(f'passes.select: no document has a signal or numeric field "{settings.signal}"')
    if settings.top_share is not None:
        corpus.steps.once(f"{name}/rank", _rank, corpus.work, name, settings, corpus.seed)
    corpus.rewrite(name, _apply, name, settings, column)
