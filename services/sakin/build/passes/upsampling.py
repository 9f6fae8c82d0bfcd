"""Gives each document a number of copies, by a curve over a signal."""

import numpy as np
import pyarrow as pa

from sakin.build.corpus import COPIES, Chunk, Corpus, Counts, live_rows, without
from sakin.build.passes.ranking import Ranking, prepare
from sakin.build.spec import Upsampling

STAGE = "upsample"


def _apply(chunk: Chunk, table: pa.Table, ranking: Ranking, settings: Upsampling, seed: int) -> tuple[pa.Table, Counts]:
    rows, values = ranking.values(table)
    if settings.over == "percentile":
        ranks, members = ranking.ranks(chunk)
        values = 100 * (1 - (ranks - 0.5) / members)
    points, heights = zip(*settings.curve, strict=True)
    # 1.3 copies are one, and a second for three documents in ten.
    draws = np.random.Generator(np.random.PCG64([seed, chunk.number])).random(len(rows))
    copies = np.ones(len(table), np.int32)
    copies[rows] = np.floor(np.interp(values, points, heights) + draws)
    counts = {
        "without_the_signal": len(live_rows(table, settings)) - len(rows),
        "added_copies": int(np.maximum(copies - 1, 0).sum()),
    }
    table = without(table, np.flatnonzero(copies == 0), STAGE, f"no_copies_by_{settings.signal}")
    return table.append_column(COPIES, pa.array(copies)), counts


def upsample(corpus: Corpus, settings: Upsampling, column: int) -> None:
    ranking = Ranking(STAGE, f"passes.{STAGE}", settings, column)
    prepare(corpus, ranking, with_ranks=settings.over == "percentile")
    corpus.rewrite(STAGE, _apply, ranking, settings, corpus.seed)
