"""What a piece of work did, counted where it is done and recorded once its output is safe."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from sakin.core.batch import Batch
from sakin.core.document import Document

SIGNAL_BOUNDS = (
    0,
    0.01,
    0.02,
    0.05,
    0.1,
    0.15,
    0.2,
    0.3,
    0.4,
    0.5,
    0.65,
    0.8,
    0.9,
    1,
    3,
    5,
    10,
    50,
    200,
    1e3,
    1e4,
    1e5,
)
UNKNOWN_LANGUAGE = "und"


class Passage(NamedTuple):
    documents_in: int = 0
    bytes_in: int = 0
    documents_out: int = 0
    bytes_out: int = 0
    seconds: float = 0.0


def _size(documents: Sequence[Document]) -> int:
    return sum(len(document.html) if document.html else sum(map(len, document.segments)) for document in documents)


@dataclass
class Tally:
    passages: dict[str, Passage] = field(default_factory=dict)
    drops: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    signals: dict[str, tuple[list[int], float]] = field(default_factory=dict)
    labels: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by label, value and outcome

    def count_labels(self, names: Sequence[str], batch: Batch) -> None:
        """Before dedup, which decides later."""
        for outcome, documents in (("kept", batch.documents), ("dropped", [each.document for each in batch.dropped])):
            self.labels.update(
                (name, each.labels[name], outcome) for each in documents for name in names if name in each.labels
            )

    def count_passage(self, stage: str, passage: Passage) -> None:
        before = self.passages.get(stage, Passage())
        self.passages[stage] = Passage._make(old + new for old, new in zip(before, passage, strict=True))

    @contextmanager
    def watching(self, stage: str, batch: Batch) -> Iterator[None]:
        started, entered, size = time.perf_counter(), len(batch.documents), _size(batch.documents)
        yield
        left = batch.documents
        self.count_passage(stage, Passage(entered, size, len(left), _size(left), time.perf_counter() - started))

    def count_drop(self, stage: str, reason: str, language: str | None) -> None:
        self.drops[stage, reason, language or UNKNOWN_LANGUAGE] += 1

    def count_signals(self, names: Sequence[str], documents: Sequence[Document]) -> None:
        rows = [[*map(each.signals.get, names), each.language_score] for each in documents]
        values = np.array(rows, np.float64).reshape(len(documents), len(names) + 1)
        # One more bucket than bounds for the largest values, and another for the missing ones.
        width = len(SIGNAL_BOUNDS) + 2
        buckets = np.searchsorted([*SIGNAL_BOUNDS, np.inf], values) + np.arange(len(names) + 1) * width
        counts = np.bincount(buckets.ravel(), minlength=(len(names) + 1) * width).reshape(-1, width)[:, :-1]
        totals = np.nansum(values, axis=0).tolist()
        self.signals = dict(zip([*names, "language_score"], zip(counts.tolist(), totals, strict=True), strict=True))
