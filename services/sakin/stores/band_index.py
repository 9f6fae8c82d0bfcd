"""The band index: for each band, the lowest position that has offered it."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Bands = NDArray[np.uint64]
Positions = NDArray[np.int64]

NOBODY = np.iinfo(np.int64).max


class BandIndex(Protocol):
    def offer(self, part: str, bands: Bands, positions: Positions) -> None:
        """Takes a part's bands, a row for each position. Order and repetition change nothing."""

    def holders(self, bands: Bands) -> Positions:
        """The lowest position for each band, in the same shape; NOBODY where none has offered it."""

    def parts(self) -> set[str]:
        """The parts whose bands are in."""


def lowest_by_band(bands: Bands, positions: Positions) -> tuple[Bands, Positions]:
    """The distinct bands in order, each with the lowest of its positions."""
    if not len(bands):
        return bands, positions
    order = np.argsort(bands)
    bands = bands[order]
    firsts = np.flatnonzero(np.concatenate([[True], bands[1:] != bands[:-1]]))
    return bands[firsts], np.minimum.reduceat(positions[order], firsts)


class MemoryIndex:
    """For one pass over documents in memory."""

    def __init__(self) -> None:
        self._holders: dict[int, int] = {}
        self._parts: set[str] = set()

    def offer(self, part: str, bands: Bands, positions: Positions) -> None:
        holders = self._holders
        for row, position in zip(bands.tolist(), positions.tolist(), strict=True):
            for band in row:
                if holders.setdefault(band, position) > position:
                    holders[band] = position
        self._parts.add(part)

    def holders(self, bands: Bands) -> Positions:
        found = [self._holders.get(band, NOBODY) for band in bands.ravel().tolist()]
        return np.array(found, np.int64).reshape(bands.shape)

    def parts(self) -> set[str]:
        return set(self._parts)
