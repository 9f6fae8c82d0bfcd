"""Selection by a stored signal: limits, and the top share of each group."""

import numpy as np
import pyarrow as pa

from sakin.build.corpus import Chunk, Corpus, Counts, live_rows, without
from sakin.build.passes.ranking import Ranking, prepare
from sakin.build.spec import Selection

STAGE = "select"


def _apply(chunk: Chunk, table: pa.Table, ranking: Ranking, settings: Selection) -> tuple[pa.Table, Counts]:
    rows, values = ranking.values(table)
    counts, label = {"without_the_signal": len(live_rows(table, settings)) - len(rows)}, settings.signal
    if settings.top_share is not None:
        ranks, members = ranking.ranks(chunk)
        wanted = np.floor(settings.top_share * members + 0.5)
        if settings.within and settings.top_share:  # a small topic must not vanish
            wanted = np.maximum(wanted, 1)
        table = without(table, rows[ranks > wanted], STAGE, f"outranked_{label}")
    if settings.min is not None:
        table = without(table, rows[values < settings.min], STAGE, f"low_{label}")
    if settings.max is not None:
        table = without(table, rows[values > settings.max], STAGE, f"high_{label}")
    return table, counts


def select(corpus: Corpus, number: int, settings: Selection, column: int) -> None:
    ranking = Ranking(f"{STAGE}-{number}", "passes.select", settings, column)
    prepare(corpus, ranking, with_ranks=settings.top_share is not None)
    corpus.rewrite(ranking.name, _apply, ranking, settings)
