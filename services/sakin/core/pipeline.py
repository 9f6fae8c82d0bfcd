"""Runs a recipe's stages over a batch. Counting, timing, errors and masking are written here, once."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from sakin.core.attempts import verdicts_of
from sakin.core.batch import Batch
from sakin.core.chat import restore_turns
from sakin.core.choice import Chosen, StageChoice
from sakin.core.document import Document
from sakin.core.errors import RecipeError
from sakin.core.layout import COLUMNS
from sakin.core.ledger import DEDUP, READ
from sakin.core.masking import mask_envelope
from sakin.core.recipe import Recipe
from sakin.core.sampling import DROP_SAMPLES, SAMPLE_CHARACTERS, sample_rank
from sakin.core.stage import NO_BAND, NO_MASKER, Bander, LanguageScreen, Masker, Stage
from sakin.core.verdict import ERROR, Drop, Dropped, Keep, Verdict, apply_verdict

NOT_EXTRACTED = "not_extracted"
OPTED_OUT, PROTECTED = "opted_out", "protected_work"
EXTRACT, LANGUAGE, PII = "extract", "language", "pii"

# A text that broke a stage could break the masker too, and an opt-out or a right covers samples.
NEVER_SAMPLED = (ERROR, OPTED_OUT, PROTECTED)
_UNTOUCHED: Verdict = Keep()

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
        needed = {*names} if hosted is None else {*hosted, *(_NEEDS[name] for name in hosted if name in _NEEDS)}
        settings = [(step.name, each) for step in recipe.steps for each in recipe.settings_of(step)]
        if any(name in needed and each.sends_text_out for name, each in settings):
            needed.add(PII)
        self._barring = {name for name, each in settings if each.bars_samples}
        if hosted is None or DEDUP in hosted:  # that service draws the samples
            needed |= self._barring
        self._extracts = EXTRACT in names
        self._chats = recipe.read.content == "chat"
        steps = [step for step in recipe.steps if step.name in needed]
        self.stages = {step.name: StageChoice(step, recipe.overrides, self, self._masker_for) for step in steps}
        self.masker = _as_masker(self.stages[PII].base if PII in self.stages else None)
        self.signals = tuple(dict.fromkeys(signal for stage in self.stages.values() for signal in stage.signals))
        self.labels = tuple(label for stage in self.stages.values() for label in stage.labels)
        _refuse_shared_columns(self.stages)
        self.notices = [notice for stage in self.stages.values() for notice in stage.notices]

    def screen(self, document: Document, declared: str, preview: Callable[[], str]) -> Drop | None:
        """The language stage's early word, unless the language found has settings of its own."""
        choice = self.stages.get(LANGUAGE)
        if choice is None or (stage := choice.choose(document)) is None:
            return None
        drop = cast(LanguageScreen, stage).screen(document, declared, preview)
        return drop if drop and drop.language and choice.choose(document, drop.language[0]) is stage else None

    def clean(self, batch: Batch, samples: int = 0) -> Batch:
        """Every stage but dedup, and masking, where no watchdog is kept."""
        self.refuse_unextracted(batch)
        self.filter(batch, list(self.stages))
        self.mask(batch, samples)
        return batch

    def refuse_unextracted(self, batch: Batch) -> None:
        if not self._extracts:
            _apply(batch, READ, [Keep() if each.html is None else Drop(NOT_EXTRACTED) for each in batch.documents])
        batch.count_characters(READ)

    def filter(
        self,
        batch: Batch,
        names: Sequence[str],
        heartbeat: Heartbeat = lambda stage: None,
        observer: Observer = unobserved,
    ) -> None:
        """Runs the named stages, but for dedup. `heartbeat` hears each stage's name as it starts."""
        for name in names:
            if name != DEDUP and batch.documents:
                with observer(name, batch), timed(batch, name):
                    _apply(batch, name, self._judge(name, batch.documents, partial(heartbeat, name)))
                    batch.count_characters(name)

    def _judge(self, name: str, documents: Sequence[Document], heartbeat: Callable[[], None]) -> list[Verdict]:
        choice, verdicts = self.stages[name], [_UNTOUCHED] * len(documents)

        def judge(stage: Chosen, places: Sequence[int]) -> None:
            group = [documents[at] for at in places]
            found = verdicts_of(stage, group, heartbeat) if isinstance(stage, Stage) else [_UNTOUCHED] * len(group)
            for at, verdict in zip(places, found, strict=True):
                verdicts[at] = _with_every_turn(verdict, documents[at]) if self._chats else verdict

        for stage, places in choice.split(documents).items():
            judge(stage, places)
            # The language that has just been found may have settings of its own for this very stage.
            for at in places if name == LANGUAGE else ():
                found = verdicts[at].language
                if found and (other := choice.choose(documents[at], found[0])) is not stage:
                    judge(other, [at])
                    verdicts[at] = replace(verdicts[at], language=verdicts[at].language or found)
        return verdicts

    def _masker_for(self, document: Document) -> Masker:
        stage = self.stages[PII].choose(document) if PII in self.stages else None
        return _as_masker(stage)

    def mask(
        self, batch: Batch, samples: int = DROP_SAMPLES, heartbeat: Callable[[int], None] = lambda position: None
    ) -> None:
        """Leaves nothing in the batch that may not be published. Only sampled drops keep their text."""
        with timed(batch, PII):
            _apply(batch, PII, [self._mask_kept(document, batch, heartbeat) for document in batch.documents])
            by_reason = defaultdict(list)
            for dropped in batch.dropped:
                document, masker = dropped.document, self._masker_for(dropped.document)
                heartbeat(document.position)
                document.metadata, document.html = {}, None
                try:
                    _mask_envelope(masker, document, batch)
                    dropped.drop.detail = dropped.drop.detail and masker.mask(dropped.drop.detail)
                except Exception:
                    withhold(dropped)
                by_reason[dropped.stage, dropped.drop.reason].append((document, masker))
            for (_, reason), documents in by_reason.items():
                documents.sort(key=lambda pair: sample_rank(self.recipe.seed, pair[0].position))
                for rank, (document, masker) in enumerate(documents):
                    heartbeat(document.position)
                    is_sampled = rank < samples and reason not in NEVER_SAMPLED
                    document.segments = self._sample(masker, document) if is_sampled else []
            batch.problems = [problem.masked(self.masker.mask) for problem in batch.problems]

    def _mask_kept(self, document: Document, batch: Batch, heartbeat: Callable[[int], None]) -> Verdict:
        heartbeat(document.position)
        try:
            _mask_envelope(self._masker_for(document), document, batch)
        except Exception as error:
            return Drop(ERROR, detail=f"its fields could not be masked: {type(error).__name__}")
        if self._chats:
            restore_turns(document.metadata, document.segments)
        return _UNTOUCHED

    def _sample(self, masker: Masker, document: Document) -> list[str]:
        stages = (self.stages[name].choose(document) for name in self._barring)
        with suppress(Exception):  # a drop can do without its sample
            if (text := document.text) and not any(stage and stage.bars_sample(document) for stage in stages):
                return [_masked_start(masker, text)]
        return []

    def bands(self, batch: Batch) -> NDArray[np.uint64]:
        """A row for each document that is left, filled up with NO_BAND; no columns if the recipe has no dedup."""
        documents, choice = batch.documents, self.stages.get(DEDUP)
        if choice is None:
            return np.empty((len(documents), 0), np.uint64)
        with timed(batch, DEDUP):
            found = [
                (list(places), cast(Bander, stage).bands([documents[at] for at in places]))
                for stage, places in choice.split(documents).items()
                if stage
            ]
            table = np.full((len(documents), max((bands.shape[1] for _, bands in found), default=1)), NO_BAND)
            for places, bands in found:
                table[places, : bands.shape[1]] = bands
            return table


def _refuse_shared_columns(stages: dict[str, StageChoice]) -> None:
    taken = dict.fromkeys(COLUMNS, "the output")
    for name, stage in stages.items():
        if clash := next((column for column in (*stage.signals, *stage.labels) if column in taken), None):
            raise RecipeError(f'{name} cannot have a signal named "{clash}": {taken[clash]} has such a column')
        taken |= dict.fromkeys((*stage.signals, *stage.labels), name)


def withhold(dropped: Dropped) -> None:
    """Leaves the drop's row nothing that would have to be masked."""
    document, dropped.drop.detail = dropped.document, "its names could not be masked"
    document.id, document.url, document.date, document.source, document.segments = "", None, None, None, []
    document.labels = {}


def _mask_envelope(masker: Masker, document: Document, batch: Batch) -> None:
    names = document.id, document.url
    mask_envelope(masker, document)
    if names != (document.id, document.url):
        batch.unmasked_names[document.position] = names


def _masked_start(masker: Masker, text: str) -> str:
    """A long text is masked well past the sample's end. What a cut may have hidden from the masker is left out."""
    if len(text) <= 3 * SAMPLE_CHARACTERS:
        return masker.mask(text)[:SAMPLE_CHARACTERS]
    return masker.mask(text[: 3 * SAMPLE_CHARACTERS])[:-SAMPLE_CHARACTERS][:SAMPLE_CHARACTERS]


def _as_masker(stage: Chosen) -> Masker:
    return cast(Masker, stage) if stage else NO_MASKER


def _with_every_turn(verdict: Verdict, document: Document) -> Verdict:
    if isinstance(verdict, Keep) and verdict.segments is not None and len(verdict.segments) != len(document.segments):
        return Drop(ERROR, detail="a stage must give back as many segments as the chat has turns")
    return verdict


def _apply(batch: Batch, stage: str, verdicts: Sequence[Verdict]) -> None:
    left = []
    for document, verdict in zip(batch.documents, verdicts, strict=True):
        apply_verdict(verdict, document)
        if isinstance(verdict, Drop):
            batch.dropped.append(Dropped(document, verdict.stage or stage, verdict))
        else:
            left.append(document)
    batch.documents = left
