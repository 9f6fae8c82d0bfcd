"""The embedded band index: a few immutable sorted runs on disk, merged as they grow.

It is read a window at a time, so memory does not grow with it. One process may use it at a time.
"""

import uuid
from bisect import bisect_left
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from sakin.stores.band_index import NOBODY, Bands, Positions, lowest_by_band
from sakin.stores.objects import FolderStore

_ENTRY = np.dtype([("band", "<u8"), ("position", "<i8")])
_WINDOW = 1 << 19
_CATALOGUE = "catalogue.json"


class _Catalogue(BaseModel):
    """Replacing it commits an offer."""

    runs: list[str] = []
    parts: list[str] = []


class DiskIndex:
    def __init__(self, folder: Path) -> None:
        self._store = FolderStore(folder)
        self._folder = folder
        self._catalogue = _Catalogue.model_validate_json(self._store.read(_CATALOGUE) or b"{}")

    def parts(self) -> set[str]:
        return set(self._catalogue.parts)

    def offer(self, part: str, bands: Bands, positions: Positions) -> None:
        if part in self._catalogue.parts:
            return
        runs = list(self._catalogue.runs)
        if bands.size:
            runs.append(self._new_run())
            self._store.write(runs[-1], _pack(bands.ravel(), np.repeat(positions, bands.shape[1])))
        while len(runs) > 1 and self._length(runs[-2]) <= 2 * self._length(runs[-1]):
            runs[-2:] = [self._merge(runs[-2:])]
        catalogue = _Catalogue(runs=runs, parts=[*self._catalogue.parts, part])
        self._store.write(_CATALOGUE, catalogue.model_dump_json().encode())
        self._catalogue = catalogue
        for key in set(self._store.keys("")) - {_CATALOGUE, *runs}:
            self._store.delete(key)

    def holders(self, bands: Bands) -> Positions:
        order = np.argsort(bands, axis=None)
        wanted = bands.ravel()[order]
        lowest = np.full(len(wanted), NOBODY)
        for run in self._catalogue.runs:
            for start in range(0, self._length(run), _WINDOW):
                window = self._map(run)[start : start + _WINDOW]
                held = window["band"]
                within = slice(np.searchsorted(wanted, held[0]), np.searchsorted(wanted, held[-1], "right"))
                found = window[np.searchsorted(held, wanted[within])]
                positions = np.where(found["band"] == wanted[within], found["position"], NOBODY)
                lowest[within] = np.minimum(lowest[within], positions)
        holders = np.empty_like(lowest)
        holders[order] = lowest
        return holders.reshape(bands.shape)

    def _new_run(self) -> str:
        return f"{uuid.uuid4().hex}.run"

    def _length(self, run: str) -> int:
        return (self._folder / run).stat().st_size // _ENTRY.itemsize

    def _map(self, run: str) -> NDArray[np.void]:
        """Mapped anew for each window, so that the pages of the last one are let go."""
        return np.memmap(self._folder / run, _ENTRY, "r")

    def _merge(self, runs: list[str]) -> str:
        # Bands are hashes, so equal slices of their range hold about equally many.
        slices = sum(map(self._length, runs)) // _WINDOW + 1
        edges = [2**64 * number // slices for number in range(slices + 1)]
        merged = self._folder / ".merging"
        with merged.open("wb") as file:
            for low, high in pairwise(edges):
                entries = np.concatenate([_between(self._map(run), low, high) for run in runs])
                file.write(_pack(entries["band"], entries["position"]))
        self._store.move_in(name := self._new_run(), merged)
        return name


def _between(entries: NDArray[np.void], low: int, high: int) -> NDArray[np.void]:
    bands = entries["band"]
    return entries[bisect_left(bands, low, key=int) : bisect_left(bands, high, key=int)]


def _pack(bands: Bands, positions: Positions) -> bytes:
    bands, positions = lowest_by_band(bands, positions)
    entries = np.empty(len(bands), _ENTRY)
    entries["band"], entries["position"] = bands, positions
    return entries.tobytes()
