"""Finds the document that ends a worker, so that the rest of its batch can go on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from sakin.core.batch import Batch
from sakin.core.document import position_of
from sakin.core.ledger import READ
from sakin.core.pipeline import PII, Observer, Pipeline, timed, unobserved, withhold
from sakin.core.verdict import ERROR, Drop, Dropped
from sakin.sources.batches import RawBatch
from sakin.workers.process import Death
from sakin.workers.watchdog import Watchdog

# After so many deaths a document is dropped; after one more, its row loses its names too.
_CONDEMNED, _NAMELESS = 2, 3


@dataclass
class Isolation:
    """Once a batch has ended a worker, its documents go one by one, so that the next death has a culprit."""

    alone: bool = False
    deaths: Counter[int] = field(default_factory=Counter)  # by the position to blame
    condemned: dict[int, tuple[str, Drop]] = field(default_factory=dict)  # by position, with the stage

    def note(self, death: Death) -> bool:
        """Whether a document is to blame, and something is left to try."""
        self.alone = True
        if not death.culprit:
            return False
        stage, position = death.culprit
        self.deaths[position] += 1
        if self.deaths[position] == _CONDEMNED:
            self.condemned[position] = stage, Drop(ERROR, detail=death.cause)
        return self.deaths[position] <= _NAMELESS

    def parse(self, pipeline: Pipeline, raw: RawBatch, watchdog: Watchdog) -> Batch:
        batch = raw.empty_batch()
        with timed(batch, READ):
            for record in raw.records:
                if self.alone:
                    watchdog.beat(READ, position := position_of(raw.header.source, record.number))
                    stage, drop = self.condemned.get(position, (None, None))
                    record = record.refused(drop) if drop and stage == READ else record
                raw.parse_into(batch, record)
            pipeline.refuse_unextracted(batch)
        return batch

    def filter(
        self,
        pipeline: Pipeline,
        stages: Sequence[str],
        batch: Batch,
        watchdog: Watchdog,
        observer: Observer = unobserved,
    ) -> None:
        if not self.alone:
            return pipeline.filter(batch, stages, watchdog.beat, observer)
        documents, batch.documents = batch.documents, []
        for document in documents:
            if document.position in self.condemned:
                batch.dropped.append(Dropped(document, *self.condemned[document.position]))
                continue
            single = Batch(batch.header, [document])
            pipeline.filter(single, stages, partial(watchdog.beat, position=document.position), observer)
            batch.absorb(single)
        return watchdog.beat("")

    def mask(self, pipeline: Pipeline, batch: Batch, watchdog: Watchdog) -> None:
        if not self.alone:
            return pipeline.mask(batch)
        for each in batch.dropped:
            if self.deaths[each.document.position] >= _NAMELESS:
                withhold(each)
            elif each.document.position in self.condemned:
                each.document.segments = []  # an earlier service may have dropped it, for a reason that is sampled
        pipeline.mask(batch, heartbeat=partial(watchdog.beat, PII))
        return watchdog.beat("")
