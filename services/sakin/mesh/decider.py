"""The stateful half of the dedup service: seals whole parts, and decides them in order against the band index.

Every step is idempotent, so any number of replicas may take it. Claims in Redis only spare them double work.
"""

import logging

from sakin.core.batch import Cursor
from sakin.mesh import metrics
from sakin.mesh.broker import Broker
from sakin.mesh.jobs import Job, Jobs, Outcome, Watermark
from sakin.mesh.lifecycle import Lifecycle, tolerating
from sakin.mesh.settings import PUBLISH
from sakin.publish.duplicates import find_duplicates, gather_bands
from sakin.publish.part_files import pack_arrays, read_bands, read_receipt, stored_parts, unpack_arrays, write_bands
from sakin.publish.staging import read_rows, read_summary
from sakin.stores.redis_index import IndexBehind, RedisIndex
from sakin.stores.redis_server import RedisServer

log = logging.getLogger("sakin")


class Decider:
    def __init__(self, broker: Broker, jobs: Jobs, redis: RedisServer, life: Lifecycle) -> None:
        self._broker, self._jobs, self._redis, self._life = broker, jobs, redis, life
        self._private = jobs.private

    def step(self) -> None:
        for job in map(self._jobs.get, self._jobs.names("active")):
            if job and job.is_active:
                with tolerating("deciding", job.name):
                    self._step(job)

    def _step(self, job: Job) -> None:
        for key in self._private.keys(self._jobs.work(job, "ends")):
            with self._redis.claim(key) as ours:
                if ours and "/." not in key:
                    self._life.beat()
                    self._seal(job, key.rpartition("/")[2])
        with self._redis.claim(job.token) as ours:
            while ours and not self._life.stopping.is_set() and self._advance(job):
                self._life.beat()

    def _seal(self, job: Job, part: str) -> None:
        if not self._jobs.outcome(job, part):
            if not self._jobs.is_all_staged(job, part):
                return
            keys = self._jobs.staged_keys(job, part)
            bands, positions = gather_bands(read_rows(data or b"") for data in self._jobs.read_in_turn(keys))
            last = read_summary(self._private.read(keys[-1]) or b"")
            assert last
            self._private.write(self._jobs.work(job, "sealed", part), pack_arrays(bands, positions))
            self._jobs.settle(job, part, Outcome(end=last.header.end))
        self._private.delete(self._jobs.work(job, "ends", part))

    def _advance(self, job: Job) -> bool:
        key, store = job.watermark_key, self._jobs.published(job.name)
        mark = self._jobs.load(key, Watermark) or Watermark()
        # A part may have its receipt from `sakin run`, or from before another replica set the mark back.
        if receipt := read_receipt(store, mark.part):
            self._jobs.save(key, mark.after(receipt.end))
            return True
        outcome = self._jobs.outcome(job, mark.part)
        if outcome is None:
            return False
        decision_key = self._jobs.work(job, "decided", mark.part)
        if self._private.read(decision_key) is None:
            self._private.create(decision_key, self._decide(job, mark, outcome))
        self._broker.send(PUBLISH, [job.envelope(mark.source, mark.start.part)])
        self._jobs.save(key, mark.after(outcome.end or Cursor(finished=True)))
        return True

    def _decide(self, job: Job, mark: Watermark, outcome: Outcome) -> bytes:
        store, index = self._jobs.published(job.name), RedisIndex(self._redis, job.token, mark.parts_below + 1)
        if outcome.set_aside:
            bands, positions = gather_bands([])
        else:
            bands, positions = unpack_arrays(self._private.read(self._jobs.work(job, "sealed", mark.part)) or b"")
        write_bands(store, mark.part, bands, positions)
        index.offer(mark.part, bands, positions)
        try:
            duplicates = find_duplicates(index, bands, positions)
        except IndexBehind:
            self.replay(job, index, mark.part)
            duplicates = find_duplicates(index, bands, positions)
        metrics.INDEX_BANDS.labels(job.name).set(index.size())
        return pack_arrays(*duplicates)

    def replay(self, job: Job, index: RedisIndex, last_part: str) -> None:
        store, held = self._jobs.published(job.name), index.parts()
        lost = [part for part in stored_parts(store) if part <= last_part and part not in held]
        log.warning("Redis lacks %d parts of %s; they are offered again from storage", len(lost), job.name)
        for part in lost:
            self._life.pause(0)
            index.offer(part, *read_bands(store, part))
            metrics.INDEX_REPLAYS.inc()

    def report_memory(self) -> None:
        used, limit = self._redis.memory()
        metrics.REDIS_USED.set(used)
        metrics.REDIS_LIMIT.set(limit)
