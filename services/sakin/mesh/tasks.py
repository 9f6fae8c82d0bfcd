"""What a service asks of its child process."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from sakin.core.batch import Batch, BatchHeader, Cursor
from sakin.core.chat import restore_turns
from sakin.core.document import Document
from sakin.core.errors import SakinError
from sakin.core.ledger import DEDUP, READ
from sakin.core.masking import mask_value
from sakin.core.source import Source
from sakin.core.stage import NO_MASKER
from sakin.core.verdict import ERROR
from sakin.mesh.engine import Engine
from sakin.mesh.jobs import Job
from sakin.mesh.messages import from_message, pack_batch, to_verdict, unpack_batch
from sakin.mesh.tally import Passage, Tally
from sakin.publish.plan import Plan, plan_for
from sakin.publish.staging import encode_batch
from sakin.recipes.resolve import load_recipe
from sakin.sources.batches import SourceReader
from sakin.stores.allowed import only_from
from sakin.stores.band_index import Bands
from sakin.v1.stage_pb2 import ProcessRequest, ProcessResponse
from sakin.workers.isolation import Isolation
from sakin.workers.watchdog import Watchdog


class SourceFailure(SakinError):
    def __init__(self, cause: str, file: int) -> None:
        super().__init__(cause, file)


class Advanced(NamedTuple):
    header: BatchHeader
    next_stage: str | None  # None once the body is a staged batch
    body: bytes
    tally: Tally
    dead_letters: dict[int, bytes]  # by position


def _dead_letter(document: Document, *, is_chat: bool) -> bytes:
    """A row like those of a result, so that it can be read as input."""
    names = ("id", "position", "url", "date", "source", "language", "language_score")
    row = {name: getattr(document, name) for name in names} | {"metadata": mask_value(NO_MASKER, document.metadata)}
    if is_chat:
        restore_turns(row["metadata"], document.segments)
    page = {"html": document.html.decode(errors="replace")} if document.html else {}
    return orjson.dumps(row | page | {"text": document.text}, option=orjson.OPT_APPEND_NEWLINE)


def _advance(
    engine: Engine, job: Job, batch: Batch, first: str, tally: Tally, isolation: Isolation, watchdog: Watchdog
) -> Advanced:
    """Runs the hosted stages from `first` on, as far as they follow each other in the job's recipe."""
    pipeline, route = engine.pipeline(job.recipe, job.plan), job.route[job.route.index(first) :]
    leaves_for = next((stage for stage in route if stage not in engine.hosted), None)
    stages = route[: route.index(leaves_for) if leaves_for else -1]
    dropped_before = 0 if READ in tally.passages else len(batch.dropped)
    with watchdog.watching():
        isolation.filter(pipeline, stages, batch, watchdog, tally.watching)
        dead_letters = {}
        for each in batch.dropped[dropped_before:]:
            tally.count_drop(each.stage, each.drop.reason, each.document.language)
            if each.drop.reason == ERROR and each.stage != READ:
                dead_letters[each.document.position] = _dead_letter(each.document, is_chat=job.plan.has_chats)
        if leaves_for:
            return Advanced(batch.header, leaves_for, pack_batch(batch), tally, dead_letters)
        with tally.watching(DEDUP, batch):
            isolation.mask(pipeline, batch, watchdog)
            bands = pipeline.bands(batch)
    # What leaves dedup is known, and counted, only when the part is published.
    tally.passages[DEDUP] = tally.passages[DEDUP]._replace(documents_out=0, bytes_out=0)
    tally.count_signals(job.plan.signals, [*batch.documents, *(each.document for each in batch.dropped)])
    tally.count_labels(job.plan.labels, batch)
    _, staged = encode_batch(batch, bands, job.plan)
    return Advanced(batch.header, None, staged.to_pybytes(), tally, dead_letters)


@dataclass
class Advance:
    job: Job
    stage: str
    body: bytes
    isolation: Isolation = field(default_factory=Isolation)

    def perform(self, engine: Engine, watchdog: Watchdog) -> Advanced:
        return _advance(engine, self.job, unpack_batch(self.body), self.stage, Tally(), self.isolation, watchdog)


@dataclass
class Ingest:
    """Reads a source's next batch."""

    job: Job
    source: Source
    cursor: Cursor
    allowed: Sequence[str]
    isolation: Isolation = field(default_factory=Isolation)

    def perform(self, engine: Engine, watchdog: Watchdog) -> Advanced:
        started, pipeline = time.perf_counter(), engine.pipeline(self.job.recipe, self.job.plan)
        name = f"{self.job.token}/{self.source.number}"
        # Kept only if reading goes well: a reader that has raised would pass for one that has finished.
        (open_name, reader), engine.reader = engine.reader or ("", None), None
        if not (reader and open_name == name and reader.cursor == self.cursor):
            reader = SourceReader(self.source, pipeline.recipe, self.cursor)
        with only_from(self.allowed):
            raw = reader.next_batch()
        # Another attempt might read on, and all attempts must cut the same batches.
        if failure := next((problem for problem in raw.problems if problem.may_pass), None):
            keys = [file.key for file in self.source.files]
            raise SourceFailure(pipeline.masker.mask(failure.message), keys.index(failure.file_key))
        engine.reader, tally = (name, reader), Tally()
        with watchdog.watching():
            batch = self.isolation.parse(pipeline, raw, watchdog)
        size = sum(record.record.size for record in raw.records)
        tally.count_passage(
            READ, Passage(len(raw.records), size, len(batch.documents), size, time.perf_counter() - started)
        )
        return _advance(engine, self.job, batch, self.job.route[0], tally, self.isolation, watchdog)


@dataclass
class Judge:
    """Answers a gRPC request. Returns the response, and for dedup the kept documents' bands."""

    recipe: dict[str, Any]
    plan: Plan | None
    request: bytes
    isolation: Isolation = field(default_factory=Isolation)

    def perform(self, engine: Engine, watchdog: Watchdog) -> tuple[bytes, Bands | None]:
        pipeline = engine.pipeline(self.recipe, self.plan)
        documents = list(map(from_message, ProcessRequest.FromString(self.request).documents))
        for position, document in enumerate(documents):
            document.position = position
        batch = Batch(BatchHeader(0, Cursor(), Cursor()), documents)
        stages = [stage for stage in pipeline.stages if stage in engine.hosted and stage != DEDUP]
        with watchdog.watching():
            self.isolation.filter(pipeline, stages, batch, watchdog)
            bands = pipeline.bands(batch) if DEDUP in engine.hosted else None
        return ProcessResponse(verdicts=map(to_verdict, batch.outcomes())).SerializeToString(), bands


@dataclass
class Describe:
    recipe: dict[str, Any]
    plan: Plan | None = None
    isolation: Isolation = field(default_factory=Isolation)

    def perform(self, engine: Engine, watchdog: Watchdog) -> list[dict[str, Any]]:
        pipeline = engine.pipeline(self.recipe, self.plan)
        shown = plan_for(pipeline, "parquet", None).recipe
        return [
            {
                "name": name,
                "version": stage.version,
                "settings_json": orjson.dumps(shown[name]).decode(),
                "signals": list(stage.signals),
                "labels": list(stage.labels),
                "assets": dict(stage.assets),
            }
            for name, stage in pipeline.stages.items()
            if name in engine.hosted
        ]


@dataclass
class Resolve:
    """The service's own recipe. Resolving it imports the stages, which the parent is spared."""

    recipe: str
    overrides: dict[str, Any]
    isolation: Isolation = field(default_factory=Isolation)

    def perform(self, engine: Engine, watchdog: Watchdog) -> dict[str, Any]:
        return load_recipe(self.recipe, self.overrides).resolved()
