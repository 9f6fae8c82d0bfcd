"""The control service: takes submissions, and sees each snapshot through to its manifest."""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import cast, get_args

from google.protobuf.json_format import Parse

from sakin.core import layout
from sakin.core.errors import SakinError, SnapshotError
from sakin.core.layout import ShardFormat
from sakin.core.ledger import READ
from sakin.core.pipeline import PII, Pipeline
from sakin.core.recipe import Content, Recipe
from sakin.core.source import InputFile
from sakin.core.stage import Masker
from sakin.mesh.admission import allowed_prefixes, requested_recipe
from sakin.mesh.broker import Broker
from sakin.mesh.jobs import Job, Jobs
from sakin.mesh.lifecycle import tolerating
from sakin.mesh.settings import INGEST, PUBLISH
from sakin.mesh.tracked import Tracked
from sakin.publish.plan import plan_for
from sakin.publish.snapshot import Snapshot
from sakin.recipes.resolve import load_recipe
from sakin.sources.inputs import expand_inputs
from sakin.sources.listings import snapshot_name
from sakin.stores.allowed import only_from
from sakin.stores.redis_index import RedisIndex
from sakin.stores.redis_server import RedisServer
from sakin.v1 import control_pb2 as api


class Control:
    def __init__(self, broker: Broker, jobs: Jobs, redis: RedisServer) -> None:
        self._broker, self._jobs, self._redis, self._settings = broker, jobs, redis, broker.settings
        self.recipe = load_recipe(self._settings.recipe, self._settings.set)
        self.notices = Pipeline(self.recipe).notices
        self.allowed = allowed_prefixes(self._settings)
        self._tracked: dict[str, Tracked] = {}
        self._lock = threading.RLock()

    @contextmanager
    def _open(self, name: str) -> Iterator[Tracked]:
        with self._lock:
            if not (tracked := self._find(name)):
                raise SnapshotError(f'there is no snapshot "{name}" in {self._settings.store}')
            try:
                yield tracked
            except Exception:
                self._tracked.pop(name, None)  # what is in memory may be ahead of storage
                raise

    def _find(self, name: str) -> Tracked | None:
        store, tracked = self._jobs.published(name), self._tracked.get(name)
        if tracked and (tracked.job.state == "running" or not tracked.snapshot.is_stale()):
            return tracked
        self._tracked.pop(name, None)
        if job := self.job(name):
            self._tracked[name] = Tracked(job, Snapshot(store, job.plan), self._jobs, self._broker)
        return self._tracked.get(name)

    def job(self, name: str) -> Job | None:
        """None too if the user has deleted the snapshot."""
        plan, job = self._jobs.published(name).read(layout.PLAN), self._jobs.get(name, fresh=True)
        return job if job and job.token.encode() in (plan or b"") else None

    def step(self) -> None:
        for name in self._jobs.names("active"):
            with self._lock, tolerating("following", name):
                if (tracked := self._find(name)) and tracked.job.state != "published":
                    with self._open(name):
                        tracked.step()
                    # A crawl's receipts take a gigabyte, and crawls keep coming.
                    if tracked.job.last_status and name not in (watch.snapshot for watch in self._settings.watch):
                        del self._tracked[name]
                else:
                    self._jobs.private.delete(f"active/{name}")

    def check_lag(self) -> None:
        with self._lock:
            stages = {stage for tracked in self._tracked.values() for stage in tracked.job.route}
        lags = self._broker.lags({INGEST, PUBLISH, *stages, *(step.name for step in self.recipe.steps)})
        unserved = self._broker.without_replicas(service for service, lag in lags.items() if lag)
        with self._lock:
            for tracked in self._tracked.values():
                services = (INGEST, *tracked.job.route, PUBLISH)
                tracked.unserved = [service for service in services if service in unserved]
                tracked.note_lag(sum(lags.get(service, 1) for service in services))

    def expand(
        self, inputs: Sequence[str], name: str, content: Content, known: Collection[str] = ()
    ) -> list[InputFile]:
        with only_from(self.allowed):
            return expand_inputs(inputs, self._jobs.published(name).root, lambda notice: None, content, known)

    def known_files(self, name: str) -> set[str]:
        with self._lock:
            sources = tracked.snapshot.sources.values() if (tracked := self._find(name)) else ()
            return {file.key for source in sources for file in source.files}

    def submit(self, request: api.SubmitRequest) -> api.SubmitResponse:
        name = request.snapshot or snapshot_name(request.inputs)
        if request.format not in ("", *get_args(ShardFormat)):
            raise SakinError(f'there is no --format "{request.format}"')
        job = self.job(name)
        changes = request.recipe or request.overrides or request.only or not job
        recipe = requested_recipe(request, self.recipe, job.recipe if job else None, self.allowed) if changes else None
        content = recipe.read.content if recipe else job.recipe[READ]["content"] if job else "text"
        return self.add(name, self.expand(request.inputs, name, content), recipe, request)

    def add(
        self, name: str, files: list[InputFile], recipe: Recipe | None, request: api.SubmitRequest
    ) -> api.SubmitResponse:
        """Without a recipe, the snapshot must exist and keeps its own."""
        fields = request.text_field or "text", request.id_field or "id"
        pipeline = Pipeline(recipe) if recipe else None
        with self._lock:
            job = self.job(name)
            shard_format = cast(ShardFormat, request.format or (job.plan.format if job else "parquet"))
            if job is None:
                assert pipeline
                plan = Snapshot(self._jobs.published(name), plan_for(pipeline, shard_format, None)).plan
                self._jobs.put(Job(name=name, plan=plan, recipe=pipeline.recipe.resolved(), state="published"))
            with self._open(name) as tracked:
                asked = plan_for(pipeline, shard_format, None) if pipeline else tracked.job.plan
                tracked.snapshot.check_plan(asked.model_copy(update={"format": shard_format}))
                if not tracked.job.is_active and tracked.snapshot.next_part()[0] < len(tracked.snapshot.sources):
                    raise SnapshotError(f"{name} was cancelled, or has an unfinished `sakin run`; use another name")
                fresh = tracked.snapshot.reconcile(files, *fields)
                added = tracked.add([fresh], fields, _masker(tracked.job), None)
                return api.SubmitResponse(
                    status=tracked.status(), files_added=added, notices=pipeline.notices if pipeline else []
                )

    def status(self, request: api.StatusRequest) -> api.StatusResponse:
        names = [request.snapshot] if request.snapshot else self._jobs.names("jobs")
        statuses = [self._status(name) for name in names if name == request.snapshot or self.job(name)]
        return api.StatusResponse(snapshots=statuses)

    def _status(self, name: str) -> api.SnapshotStatus:
        if (job := self.job(name)) and job.last_status:
            return Parse(job.last_status, api.SnapshotStatus())
        with self._open(name) as tracked:
            return tracked.status()

    def change(self, request: api.ChangeRequest) -> api.ChangeResponse:
        with self._open(request.snapshot) as tracked:
            job, added, active = tracked.job, 0, tracked.job.is_active
            if request.action == api.ACTION_RETRY:
                added = tracked.retry(_masker(job))
            elif request.action == api.ACTION_RELEASE:
                if active:
                    raise SnapshotError(f"{job.name} is {job.state}, and still needs its bands")
                RedisIndex(self._redis, job.token).release()
            elif request.action == api.ACTION_CANCEL and job.state == "cancelled":
                pass
            elif not active:
                raise SnapshotError(f"{job.name} is {job.state} already")
            elif request.action == api.ACTION_CANCEL:
                tracked.set_state("cancelled")
            elif request.action in (api.ACTION_PAUSE, api.ACTION_RESUME):
                tracked.set_state("paused" if request.action == api.ACTION_PAUSE else "running")
            else:
                raise SakinError("this service does not know that action")
            return api.ChangeResponse(status=tracked.status(), files_added=added)


def _masker(job: Job) -> Masker:
    return Pipeline(load_recipe(job.recipe), [PII]).masker
