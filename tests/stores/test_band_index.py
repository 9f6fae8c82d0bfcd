"""One contract for every band index."""

import random

import numpy as np
import pytest

from sakin.stores.band_index import NOBODY, MemoryIndex
from sakin.stores.disk_index import DiskIndex


@pytest.fixture(params=["memory", "disk"])
def index(request, tmp_path, monkeypatch):
    monkeypatch.setattr("sakin.stores.disk_index._WINDOW", 16)
    return MemoryIndex() if request.param == "memory" else DiskIndex(tmp_path)


def random_parts(seed):
    rng = np.random.default_rng(seed)
    pool = np.append(rng.integers(0, 2**64, 400, np.uint64), np.array([0, 2**64 - 1], np.uint64))
    sizes = [0, *rng.integers(1, 40, 9)]
    return [(f"part-{n}", rng.choice(pool, (size, 3)), np.arange(size) + n * 10**10) for n, size in enumerate(sizes)]


@pytest.mark.parametrize("seed", range(5))
def test_the_lowest_position_holds_a_band_whatever_the_order_and_the_replays(index, seed):
    parts, lowest = random_parts(seed), {}
    for _, bands, positions in parts:
        for row, position in zip(bands.tolist(), positions.tolist(), strict=True):
            lowest = dict.fromkeys(row, position) | lowest
    for part in random.Random(seed).sample(parts * 2, 2 * len(parts)):
        index.offer(*part)
    asked = np.array([[*lowest, 12345]], np.uint64)
    assert index.holders(asked).tolist() == [[*lowest.values(), NOBODY]]
    assert index.parts() == {name for name, _, _ in parts}
