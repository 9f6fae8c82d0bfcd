"""Means with 95% intervals that allow for chance both in the seeds and in the test items."""

from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Student's t at 97.5%, from 1 degree of freedom. Beyond these, the last errs on the wide side.
_T = (12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23)


class Estimate(NamedTuple):
    mean: float
    margin: float

    @property
    def is_within_noise(self) -> bool:
        return abs(self.mean) <= self.margin


def estimate(scores: NDArray[np.float64]) -> Estimate:
    """A row a seed, and a column an item."""
    by_seed, by_item = (
        (_T[min(len(means) - 1, len(_T)) - 1] ** 2 * means.var(ddof=1) / len(means) if len(means) > 1 else np.inf)
        for means in (scores.mean(axis=1), scores.mean(axis=0))
    )
    return Estimate(float(scores.mean()), sqrt(by_seed + by_item))
