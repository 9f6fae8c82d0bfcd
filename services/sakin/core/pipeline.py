"""Runs a recipe's stages over a batch. Counting, timing, errors and masking are written here, once."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sakin.core.batch import Batch
from sakin.core.document import Document
from sakin.core.errors import Unavailable
from sakin.core.ledger import DEDUP, READ
from sakin.core.masking import NoMasker, mask_envelope
from sakin.core.recipe import Recipe
from sakin.core.sampling import DROP_SAMPLES, SAMPLE_CHARACTERS, sample_rank
from sakin.core.stage import Bander, BaseStage, LanguageScreen, Masker, Stage
from sakin.core.verdict import Drop, Dropped, Keep, Verdict, apply_verdict, is_well_formed

ERROR = "error"
NOT_EXTRACTED = "not_extracted"
EXTRACT, LANGUAGE, PII = "extract", "language", "pii"

_OUTAGE_SECONDS = 600
_LONGEST_PAUSE = 15

# Besides itself: a service masks what it reports or stages, and extraction asks about the language.
_NEEDS = {"ingest": PII, DEDUP: PII, EXTRACT: LANGUAGE}

Heartbeat = Callable[[str], None]
Observer = Callable[[str, Batch], AbstractContextManager[None]]


def unobserved(stage: str, batch: Batch) -> AbstractContextManager[None]:
    return nullcontext()


@contextmanager
def timed(batch: Batch, stage: str) -> Iterator[None]:
    start = time.process_time()
    yield
    batch.count_time(stage, time.process_time() - start)


class Pipeline:
    def __init__(self, recipe: Recipe, hosted: Collection[str] | None = None) -> None:
        """Loads the models and lists of every stage, or of those that one service hosts and needs."""
        self.recipe, names = recipe, [step.name for step in recipe.steps]
        needed = names if hosted is None else [*hosted, *(_NEEDS[name] for name in hosted if name in _NEEDS)]
        self._extracts = EXTRACT in names
        self.stages: dict[str, BaseStage[Any]] = {
            step.name: step.stage_class(step.settings) for step in recipe.steps if step.name in needed
        }
        masker, bander = self.stages.get(PII), self.stages.get(DEDUP)
        self.masker: Masker = masker if isinstance(masker, Masker) else NoMasker()
        self._bander = bander if isinstance(bander, Bander) else None
        if isinstance(screen := self.stages.get(LANGUAGE), LanguageScreen) and EXTRACT in self.stages:
            self.stages[EXTRACT].language_screen = screen
        self.signals = tuple(dict.fromkeys(signal for stage in self.stages.values() for signal in stage.signals))
        self.notices = [notice for stage in self.stages.values() for notice in stage.notices]

    def refuse_unextracted(self, batch: Batch) -> None:
        if not self._extracts:
            _apply(batch, READ, [Keep() if each.html is None else Drop(NOT_EXTRACTED) for each in batch.documents])

    def filter(
        self,
        batch: Batch,
        names: Sequence[str],
        heartbeat: Heartbeat = lambda stage: None,
        observer: Observer = unobserved,
    ) -> None:
        """Runs the named stages, but for dedup. `heartbeat` hears each stage's name as it starts."""
        for name in names:
            if isinstance(stage := self.stages[name], Stage) and batch.documents:
                with observer(name, batch), timed(batch, name):
                    _apply(batch, name, _verdicts(stage, batch.documents, partial(heartbeat, name)))

    def mask(self, batch: Batch, samples: int = DROP_SAMPLES) -> None:
        """Leaves nothing in the batch that may not be published. Only sampled drops keep their text."""
        with timed(batch, PII):
            for document in batch.documents:
                mask_envelope(self.masker, document)
            by_reason = defaultdict(list)
            for dropped in batch.dropped:
                dropped.document.metadata, dropped.document.html = {}, None
                mask_envelope(self.masker, dropped.document)
                dropped.drop.detail = dropped.drop.detail and self.masker.mask(dropped.drop.detail)
                by_reason[dropped.stage, dropped.drop.reason].append(dropped.document)
            for (_, reason), documents in by_reason.items():
                documents.sort(key=lambda document: sample_rank(self.recipe.seed, document.position))
                for rank, document in enumerate(documents):
                    # A text that broke a stage could break the masker too.
                    text = document.text if rank < samples and reason != ERROR else ""
                    document.segments = [self.masker.mask(text)[:SAMPLE_CHARACTERS]] if text else []
            batch.problems = [problem.masked(self.masker.mask) for problem in batch.problems]

    def bands(self, batch: Batch) -> NDArray[np.uint64]:
        """A row for each document that is left; no columns if the recipe has no dedup."""
        if self._bander is None:
            return np.empty((len(batch.documents), 0), np.uint64)
        with timed(batch, DEDUP):
            return self._bander.bands(batch.documents)


def _apply(batch: Batch, stage: str, verdicts: Sequence[Verdict]) -> None:
    left = []
    for document, verdict in zip(batch.documents, verdicts, strict=True):
        apply_verdict(verdict, document)
        if isinstance(verdict, Drop):
            batch.dropped.append(Dropped(document, verdict.stage or stage, verdict))
        else:
            left.append(document)
    batch.documents = left


def _verdicts(stage: Stage[Any], documents: Sequence[Document], heartbeat: Callable[[], None]) -> list[Verdict]:
    """A document becomes an error drop only after it has failed twice alone."""
    for _ in range(1 if len(documents) > 1 else 2):
        try:
            return _wait_out_outages(stage, documents, heartbeat)
        except Unavailable:
            raise
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"
    if len(documents) == 1:
        return [Drop(ERROR, detail=detail)]
    return [_verdicts(stage, [document], heartbeat)[0] for document in documents]


def _wait_out_outages(stage: Stage[Any], documents: Sequence[Document], heartbeat: Callable[[], None]) -> list[Verdict]:
    deadline, pause = time.monotonic() + _OUTAGE_SECONDS, 0.1
    while True:
        heartbeat()
        try:
            verdicts = stage.process(documents)
        except Unavailable:
            if time.monotonic() > deadline:
                raise
            heartbeat()
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            continue
        if len(verdicts) != len(documents) or not all(map(is_well_formed, verdicts)):
            raise TypeError("each document needs a Keep or a Drop, with numbers as its figures and a reason_like_this")
        return verdicts
