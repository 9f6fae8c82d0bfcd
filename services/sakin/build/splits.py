"""Sets the holdout aside, and takes its near-duplicates out of what is trained on."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sakin.build.corpus import ROW_BITS, Chunk, Corpus, Numbers, Workplace, live_rows, texts_of
from sakin.build.encoding import FACTS
from sakin.build.passes.duplicates import DOCUMENTS_A_CHUNK, band_keys
from sakin.build.passes.units import units_of
from sakin.build.shuffle import WITHIN_BITS, database, lot, places_of, save, shuffle
from sakin.build.spec import Spec, Substrings
from sakin.core.errors import RecipeError
from sakin.core.layout import HOLDOUT
from sakin.stages.dedup.stage import DedupSettings
from sakin.text.prose import split_code_blocks

LEAKS = "leaks"

# Wider than dedup's, since a lost training document costs far less than a leak: half at a similarity of 0.55.
_BANDING = DedupSettings(bands=25, rows=6)
_LEAKING = "SELECT DISTINCT place FROM keys WHERE NOT held AND key IN (SELECT key FROM keys WHERE held)"

# A long document that holds a held-out one is not similar to it, but has most of its passages.
_PASSAGES, _PASSAGE, _ONE_PASSAGE_IN, _PASSAGES_A_CHUNK = "passages", Substrings(min_tokens=20), 8, 200_000
# A passage that many held-out documents have is boilerplate.
_SHARED = """SELECT keys.place, own.place AS original, own.total FROM keys JOIN (
    SELECT key, place, total FROM keys WHERE held QUALIFY count(*) OVER (PARTITION BY key) <= 3) own USING (key)
    WHERE NOT held"""


def _hold_out(work: Workplace, spec: Spec) -> None:
    wanted = spec.holdout_tokens()
    with database(work, facts=FACTS) as connection:
        sizes = dict(connection.sql("SELECT source, sum(size) FROM facts GROUP BY ALL").fetchall())
        for name, tokens in wanted.items():
            if tokens and tokens >= sizes.get(name, 0):
                raise RecipeError(f"holdout: {name} has {sizes.get(name, 0):,} tokens, so {tokens:,} would leave none")
        connection.register("wanted", pa.table({"source": list(wanted), "tokens": list(wanted.values())}))
        query = f"""SELECT document FROM facts JOIN wanted USING (source)
            QUALIFY sum(size) OVER (PARTITION BY source ORDER BY {lot(spec.seed, HOLDOUT, "document")}, document) - size
                < tokens ORDER BY document"""
        save(connection.sql(query), work.folder / HOLDOUT / "0.parquet")
    with database(work, facts=FACTS, held=HOLDOUT) as connection:
        left = connection.sql("SELECT DISTINCT source FROM facts WHERE document NOT IN (FROM held)").fetchall()
    if emptied := sorted(sizes.keys() - {name for (name,) in left}):
        raise RecipeError(
            f"holdout: documents are whole, and those of {emptied[0]} are so long that it would leave none"
        )


def _held(chunk: Chunk, places: Numbers) -> NDArray[np.bool_]:
    with database(chunk.work, held=HOLDOUT) as connection:
        query = f"FROM held WHERE document BETWEEN {chunk.first} AND {chunk.first + (1 << ROW_BITS) - 1}"
        return np.isin(places >> WITHIN_BITS, connection.sql(query).fetchnumpy()["document"])


def _bands(chunk: Chunk, table: pa.Table) -> dict[str, Any]:
    keys = band_keys(chunk, table, live_rows(table), _BANDING)
    return keys | {"held": _held(chunk, keys["place"])}


def _passages(chunk: Chunk, table: pa.Table) -> dict[str, Any]:
    rows, found = live_rows(table), [np.empty(0, np.uint64)]
    for _, text in texts_of(table, rows):
        keys = units_of(text, _PASSAGE, split_code_blocks).keys
        found.append(np.unique(keys[keys % np.uint64(_ONE_PASSAGE_IN) == 0]))
    counts = np.array([len(keys) for keys in found[1:]], np.int64)
    places = places_of(chunk, rows).repeat(counts)
    return {"key": np.concatenate(found), "place": places, "total": counts.repeat(counts), "held": _held(chunk, places)}


def _add_containers(work: Workplace) -> None:
    with database(work, shared=f"{_PASSAGES}/found") as connection:
        query = "SELECT DISTINCT place FROM shared GROUP BY place, original, total HAVING 2 * count(*) >= total"
        save(connection.sql(query), work.folder / LEAKS / "found" / "containers.parquet")


def split(corpus: Corpus, spec: Spec) -> None:
    corpus.steps.once(HOLDOUT, _hold_out, corpus.work, spec)
    shuffle(corpus, LEAKS, _LEAKING, DOCUMENTS_A_CHUNK * _BANDING.bands, _bands)
    shuffle(corpus, _PASSAGES, _SHARED, _PASSAGES_A_CHUNK, _passages)
    corpus.steps.once("containers", _add_containers, corpus.work)
