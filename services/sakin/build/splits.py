"""Sets the holdout aside, and takes its near-duplicates out of what is trained on."""

from typing import Any

import numpy as np
import pyarrow as pa

from sakin.build.corpus import ROW_BITS, Chunk, Corpus, Workplace, live_rows
from sakin.build.encoding import FACTS
from sakin.build.passes.duplicates import DOCUMENTS_A_CHUNK, band_keys
from sakin.build.shuffle import WITHIN_BITS, database, lot, save, shuffle
from sakin.build.spec import Spec
from sakin.core.errors import RecipeError
from sakin.stages.dedup.stage import DedupSettings

HOLDOUT, LEAKS = "holdout", "leaks"

# Wider than dedup's, since a lost training document costs far less than a leak: half at a similarity of 0.55.
_BANDING = DedupSettings(bands=25, rows=6)
_LEAKING = "SELECT DISTINCT place FROM keys WHERE NOT held AND key IN (SELECT key FROM keys WHERE held)"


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


def _keys(chunk: Chunk, table: pa.Table) -> dict[str, Any]:
    with database(chunk.work, held=HOLDOUT) as connection:
        query = f"FROM held WHERE document BETWEEN {chunk.first} AND {chunk.first + (1 << ROW_BITS) - 1}"
        held = connection.sql(query).fetchnumpy()["document"]
    keys = band_keys(chunk, table, live_rows(table), _BANDING)
    return keys | {"held": np.isin(keys["place"] >> WITHIN_BITS, held)}


def split(corpus: Corpus, spec: Spec) -> None:
    corpus.steps.once(HOLDOUT, _hold_out, corpus.work, spec)
    shuffle(corpus, LEAKS, _LEAKING, DOCUMENTS_A_CHUNK * _BANDING.bands, _keys)
