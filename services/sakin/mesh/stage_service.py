"""StageService: judges documents on request, without touching a snapshot or the index."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
import orjson

from sakin.core.errors import InputError, SnapshotError
from sakin.core.ledger import DEDUP
from sakin.mesh.jobs import Job, Jobs, Watermark
from sakin.mesh.sandbox import Sandbox
from sakin.mesh.tasks import Describe, Judge
from sakin.publish.duplicates import EXACT, NEAR, find_duplicates
from sakin.stores.band_index import NOBODY, Bands, MemoryIndex
from sakin.stores.redis_index import IndexBehind, RedisIndex
from sakin.stores.redis_server import RedisServer
from sakin.v1 import stage_pb2 as api
from sakin.v1.document_pb2 import Drop

_AFTER_EVERY_POSITION = 2**62


class StageService:
    def __init__(self, hosted: Sequence[str], recipe: dict[str, Any], jobs: Jobs, redis: RedisServer) -> None:
        self._hosted, self._recipe, self._jobs, self._redis = hosted, recipe, jobs, redis
        # Its own, so that a request neither waits behind the topics' batches nor ends their worker.
        self.sandbox = Sandbox(hosted)

    def _job(self, name: str) -> Job | None:
        self._jobs.published(name or "default")  # checks the name
        if name and not self._jobs.get(name):
            raise SnapshotError(f'there is no snapshot "{name}"')
        return self._jobs.get(name) if name else None

    def describe(self, request: api.DescribeRequest) -> api.DescribeResponse:
        job = self._job(request.snapshot)
        stages = self.sandbox.perform(Describe(job.recipe, job.plan) if job else Describe(self._recipe))
        return api.DescribeResponse(service="+".join(self._hosted), version=version("sakin"), stages=stages)

    def process(self, request: api.ProcessRequest) -> api.ProcessResponse:
        for number, document in enumerate(request.documents):
            if not _is_json_object(document.metadata_json or "{}"):
                raise InputError(f"document {number}: metadata_json is not a JSON object")
        job = self._job(request.snapshot)
        task = Judge(job.recipe if job else self._recipe, job.plan if job else None, request.SerializeToString())
        data, bands = self.sandbox.perform(task)
        response = api.ProcessResponse.FromString(data)
        if bands is not None and bands.size:
            self._mark_duplicates(response, bands, job)
        for verdict, document in zip(response.verdicts, request.documents, strict=True):
            verdict.document.position = document.position
        return response

    def _mark_duplicates(self, response: api.ProcessResponse, bands: Bands, job: Job | None) -> None:
        """As if the documents came, in their order, after everything in the snapshot."""
        kept = [verdict for verdict in response.verdicts if not verdict.HasField("drop")]
        positions, index = _AFTER_EVERY_POSITION + np.arange(len(kept)), MemoryIndex()
        index.offer("request", bands, positions)
        if job:
            mark = self._jobs.load(job.watermark_key, Watermark) or Watermark()
            try:
                held = RedisIndex(self._redis, job.token, mark.parts_below).holders(bands).ravel()
            except IndexBehind:
                raise SnapshotError(
                    f"the bands of {job.name} are not in Redis; adding a file brings them back"
                ) from None
            index.offer("snapshot", bands.reshape(-1, 1)[held != NOBODY], held[held != NOBODY])
        for position, original, exact, lost in zip(*find_duplicates(index, bands, positions), strict=True):
            twin = f"position {original}" if original < _AFTER_EVERY_POSITION else "an earlier document of the request"
            drop = Drop(stage=DEDUP, reason=EXACT if exact else NEAR, value=float(lost), detail=twin)
            kept[position - _AFTER_EVERY_POSITION].drop.CopyFrom(drop)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except ValueError:
        return False
