"""Decides a part's duplicates: a document is one if a lower position holds any of its bands."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sakin.core.stage import NO_BAND
from sakin.publish.staging import as_matrix
from sakin.stores.band_index import BandIndex, Bands, Positions

EXACT, NEAR = "exact_duplicate", "near_duplicate"


class Duplicates(NamedTuple):
    """In the order of their positions."""

    positions: Positions
    originals: Positions
    exact: NDArray[np.bool_]
    bands_lost: NDArray[np.int64]


def gather_bands(batches: Iterable[pa.RecordBatch]) -> tuple[Bands, Positions]:
    """Of the documents that no stage has dropped."""
    bands, positions = [], []
    for rows in batches:
        if left := rows.slice(0, rows["stage"].null_count):
            bands.append(as_matrix(left["bands"], len(left["bands"][0])).copy())
            positions.append(left["position"].to_numpy().copy())
    if not bands:
        return np.empty((0, 0), np.uint64), np.empty(0, np.int64)
    width = max(each.shape[1] for each in bands)
    filled = [np.pad(each, ((0, 0), (0, width - each.shape[1])), constant_values=NO_BAND) for each in bands]
    return np.concatenate(filled), np.concatenate(positions)


def find_duplicates(index: BandIndex, bands: Bands, positions: Positions) -> Duplicates:
    """The part, and every part below it, must have been offered to the index."""
    holders = index.holders(bands) if bands.size else positions[:, None]
    if bands.size:
        holders = np.where(bands == NO_BAND, positions[:, None], holders)
    lost = holders < positions[:, None]
    rows = lost.any(axis=1)
    holders, exact = holders[rows], lost[rows, 0]
    return Duplicates(
        positions[rows], np.where(exact, holders[:, 0], holders.min(axis=1)), exact, lost[rows].sum(axis=1)
    )
