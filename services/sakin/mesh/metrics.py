"""Every metric of the mesh."""

import threading
from collections.abc import Iterator
from itertools import accumulate

from prometheus_client import REGISTRY, Counter, Gauge, Histogram, disable_created_metrics
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from sakin.mesh.tally import SIGNAL_BOUNDS, Tally

disable_created_metrics()  # type: ignore[no-untyped-call]

DOCUMENTS_IN = Counter("sakin_documents_in", "Documents that entered a stage.", ["stage"])
DOCUMENTS_OUT = Counter("sakin_documents_out", "Documents that left a stage.", ["stage"])
BYTES_IN = Counter("sakin_bytes_in", "Size of what entered a stage: bytes of HTML, characters of text.", ["stage"])
BYTES_OUT = Counter("sakin_bytes_out", "Size of what left a stage.", ["stage"])
DROPS = Counter("sakin_drops", "Documents dropped.", ["stage", "reason", "language"])
LABELS = Counter("sakin_labels", "Documents by topic and format, before dedup.", ["label", "value", "outcome"])
BATCH_SECONDS = Histogram(
    "sakin_batch_seconds",
    "Time for one batch in a stage.",
    ["stage"],
    buckets=(0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 60),
)
KAFKA_BYTES = Counter("sakin_kafka_bytes", "Bytes produced.", ["topic"])
LAG = Gauge("sakin_lag_messages", "Messages that a topic's consumers have not finished.", ["topic"])
ERRORS = Counter("sakin_errors", "Failed attempts, each of which is tried again.", ["doing"])
DEAD_LETTERS = Counter("sakin_dead_letters", "Documents that broke a stage.")
SET_ASIDE = Counter("sakin_sources_set_aside", "Sources that were given up on.")
WATERMARK = Gauge("sakin_watermark", "The lowest source that is not wholly published.", ["snapshot"])
WAITING = Gauge("sakin_sources_waiting", "Sources of a running snapshot at or above the watermark.", ["snapshot"])
PARTS = Counter("sakin_parts_published", "Parts that have their receipt.")
INDEX_BANDS = Gauge("sakin_index_bands", "Bands in Redis.", ["snapshot"])
INDEX_REPLAYS = Counter("sakin_index_replays", "Parts offered again because Redis had lost them.")
REDIS_USED = Gauge("sakin_redis_used_bytes", "Memory in use on the Redis primaries.")
REDIS_LIMIT = Gauge("sakin_redis_limit_bytes", "Their maxmemory, or else their machines' memory.")

ERRORS.labels("worker")  # so that no errors show as zero, and not as no data

_MOST_SERIES = 2000  # of drops and of labels together


class _Signals(Collector):
    """Filled a batch at a time, since observing forty values a document would cost more than measuring them."""

    def __init__(self) -> None:
        self.counts: dict[str, list[int]] = {}
        self.sums: dict[str, float] = {}

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily("sakin_signal", "The values of each signal.", labels=["signal"])
        for name, counts in list(self.counts.items()):
            bounds = [*map(str, map(float, SIGNAL_BOUNDS)), "+Inf"]
            family.add_metric([name], list(zip(bounds, accumulate(counts), strict=True)), self.sums[name])
        yield family


_signals, _series, _lock = _Signals(), set[tuple[str, str, str]](), threading.Lock()
REGISTRY.register(_signals)


def record(tally: Tally) -> None:
    for stage, passage in tally.passages.items():
        for metric, amount in zip((DOCUMENTS_IN, BYTES_IN, DOCUMENTS_OUT, BYTES_OUT), passage, strict=False):
            metric.labels(stage).inc(amount)
        BATCH_SECONDS.labels(stage).observe(passage.seconds)
    with _lock:
        for counter, counts_by_labels in ((DROPS, tally.drops), (LABELS, tally.labels)):
            for labels, count in counts_by_labels.items():
                if len(_series) < _MOST_SERIES:
                    _series.add(labels)
                counter.labels(*(labels if labels in _series else (labels[0], "other", "other"))).inc(count)
        for name, (counts, total) in tally.signals.items():
            _signals.sums[name] = _signals.sums.get(name, 0.0) + total
            before = _signals.counts.get(name, [0] * len(counts))
            _signals.counts[name] = [old + new for old, new in zip(before, counts, strict=True)]
