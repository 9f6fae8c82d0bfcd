"""What the services share about each snapshot, in private storage."""

import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, RootModel

from sakin.core.batch import Cursor
from sakin.core.errors import SnapshotError
from sakin.core.layout import part_name
from sakin.core.ledger import DEDUP
from sakin.core.source import Source
from sakin.mesh.settings import MeshSettings
from sakin.publish.plan import Plan
from sakin.publish.snapshot import snapshot_store
from sakin.stores.objects import ObjectStore, open_store
from sakin.v1.topics_pb2 import Envelope

M = TypeVar("M", bound=BaseModel)

State = Literal["running", "paused", "cancelled", "published"]

_FRESH_SECONDS = 1
_REQUESTS_AT_ONCE, _BATCHES_AT_ONCE = 8, 16
_SOURCES_A_BLOCK = 200


class Job(BaseModel):
    """A snapshot as the mesh sees it. It keeps the recipe that it began with."""

    name: str
    plan: Plan
    recipe: dict[str, Any]  # unmasked, unlike the plan's
    state: State = "running"
    dispatched: int = 0  # sources below this are on the ingest topic
    last_status: str = ""  # as JSON, once it is closed: a finished snapshot need not be opened to be shown

    @property
    def token(self) -> str:
        return self.plan.token

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "paused")

    @property
    def route(self) -> list[str]:
        """It always ends at dedup, which stages the batches even where the recipe keeps duplicates."""
        return list(dict.fromkeys([*self.plan.stage_versions, DEDUP]))

    @property
    def watermark_key(self) -> str:
        return f"{self.token}/watermark.json"

    def block_key(self, source: int) -> str:
        return f"{self.token}/sources/block-{source // _SOURCES_A_BLOCK}.json"

    def reading_key(self, source: int) -> str:
        return f"{self.token}/readings/{source}.json"

    def envelope(self, source: int, part: int = 0, batch: int = 0) -> Envelope:
        return Envelope(
            snapshot=self.name,
            token=self.token,
            recipe_hash=self.plan.recipe_hash,
            source=source,
            part=part,
            batch=batch,
        )


class AddressedSource(BaseModel):
    source: Source
    addresses: list[str]


class _Block(RootModel[dict[int, AddressedSource | None]]):
    """Sources by number, many to an object. One of many files has an object of its own."""


class Reading(BaseModel):
    """How far ingest has got with a source: every batch before the cursor is in Kafka."""

    cursor: Cursor = Cursor()
    failures: int = 0


class Outcome(BaseModel):
    """Written once for each part: it is sealed, or it is set aside with the rest of its source."""

    end: Cursor | None = None
    set_aside: str | None = None  # the cause
    file: int | None = None  # the one at fault


class Watermark(BaseModel):
    """The lowest part that is not decided."""

    source: int = 0
    start: Cursor = Cursor()
    parts_below: int = 0

    @property
    def part(self) -> str:
        return part_name(self.source, self.start.part)

    def after(self, end: Cursor) -> "Watermark":
        source, start = (self.source + 1, Cursor()) if end.finished else (self.source, end)
        return Watermark(source=source, start=start, parts_below=self.parts_below + 1)


class Jobs:
    def __init__(self, settings: MeshSettings) -> None:
        self._output, self.private = settings.store, open_store(settings.private_root)
        self._cached: dict[str, tuple[float, Job | None]] = {}

    def published(self, name: str) -> ObjectStore:
        return snapshot_store(self._output, name)

    def load(self, key: str, model: type[M]) -> M | None:
        data = self.private.read(key)
        return None if data is None else model.model_validate_json(data)

    def save(self, key: str, value: BaseModel) -> None:
        self.private.write(key, value.model_dump_json().encode())

    def read_all(self, keys: Iterable[str]) -> list[bytes | None]:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            return list(threads.map(self.private.read, keys))

    def read_in_turn(self, keys: Sequence[str]) -> Iterator[bytes | None]:
        """A few at a time, since all of a part's batches would not fit in memory."""
        for at in range(0, len(keys), _BATCHES_AT_ONCE):
            yield from self.read_all(keys[at : at + _BATCHES_AT_ONCE])

    def get(self, name: str, *, fresh: bool = False) -> Job | None:
        read_at, job = self._cached.get(name, (0.0, None))
        if fresh or job is None or time.monotonic() - read_at > _FRESH_SECONDS:
            job = self.load(f"jobs/{name}.json", Job)
            self._cached[name] = time.monotonic(), job
        return job

    def of(self, envelope: Envelope) -> Job | None:
        """None if there is nothing left to do for the message."""
        for fresh in (False, True):
            job = self.get(envelope.snapshot, fresh=fresh) if envelope.snapshot else None
            if job and job.token == envelope.token and job.is_active:
                return job
        return None

    def put(self, job: Job) -> None:
        # Listed as active for at least as long as it is.
        if job.is_active:
            self.private.write(f"active/{job.name}", b"")
        self.save(f"jobs/{job.name}.json", job)
        if job.state == "published":  # a cancelled one stays until its last batches have been cleared away
            self.private.delete(f"active/{job.name}")

    def names(self, folder: Literal["jobs", "active"]) -> list[str]:
        names = (key.removeprefix(f"{folder}/") for key in self.private.keys(folder))
        return [name.removesuffix(".json" if folder == "jobs" else "") for name in names if not name.startswith(".")]

    def save_sources(self, job: Job, sources: Iterable[Source]) -> None:
        for key, members in groupby(sources, lambda source: job.block_key(source.number)):
            block = self.load(key, _Block) or _Block({})
            for source in members:
                addressed = AddressedSource(source=source, addresses=[file.address for file in source.files])
                block.root[source.number] = addressed if len(source.files) == 1 else None
                if len(source.files) > 1:
                    self.save(f"{job.token}/sources/{source.number}.json", addressed)
            self.save(key, block)

    def source(self, job: Job, number: int) -> Source:
        block = self.load(job.block_key(number), _Block) or _Block({})
        addressed = block.root.get(number) or self.load(f"{job.token}/sources/{number}.json", AddressedSource)
        if addressed is None:
            raise SnapshotError(f"source {number} of {job.name} was not read by the mesh; submit its files again")
        for file, address in zip(addressed.source.files, addressed.addresses, strict=True):
            file.address = address
        return addressed.source

    def is_all_staged(self, job: Job, part: str) -> bool:
        return len(self.staged_keys(job, part)) == int(self.private.read(self.work(job, "ends", part)) or -1)

    def outcome(self, job: Job, part: str) -> Outcome | None:
        return self.load(f"{job.token}/outcomes/{part}.json", Outcome)

    def settle(self, job: Job, part: str, outcome: Outcome) -> Outcome:
        """Returns the outcome that holds, which is the first."""
        created = self.private.create(f"{job.token}/outcomes/{part}.json", outcome.model_dump_json().encode())
        return outcome if created else self.outcome(job, part) or outcome

    def set_aside(self, job: Job, source: int, part: int, cause: str, file: int | None = None) -> None:
        """From the first of the source's parts, this one or later, that is not sealed already."""
        while (
            end := self.settle(job, part_name(source, part), Outcome(set_aside=cause, file=file)).end
        ) and not end.finished:
            part += 1

    # Everything under work/ holds text or bands in transit, and is deleted as soon as its part is published.
    def work(self, job: Job, kind: Literal["staged", "large", "sealed", "decided", "ends"], part: str = "") -> str:
        return f"{job.token}/work/{kind}/{part}".rstrip("/")

    def staged_keys(self, job: Job, part: str) -> list[str]:
        """In order, without the half-written files of a folder."""
        return [key for key in self.private.keys(self.work(job, "staged", part)) if "/." not in key]

    def delete_all(self, folder: str) -> None:
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            list(threads.map(self.private.delete, self.private.keys(folder)))
