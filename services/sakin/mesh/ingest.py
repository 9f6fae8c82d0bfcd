"""The ingest service: reads each source into batches, no faster than the stages take them."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from sakin.mesh.engine import Refusal
from sakin.mesh.jobs import Job, Reading
from sakin.mesh.lifecycle import Stopping
from sakin.mesh.relay import Relay
from sakin.mesh.sandbox import Unworkable
from sakin.mesh.settings import INGEST
from sakin.mesh.tasks import Advanced, Ingest, SourceFailure
from sakin.v1.topics_pb2 import Envelope

_CHECKPOINT_SECONDS = 5
_LAG_SECONDS = 1


class Ingester:
    def __init__(self, relay: Relay, allowed: Sequence[str]) -> None:
        self._relay, self._allowed = relay, allowed
        self._jobs, self._settings = relay.jobs, relay.broker.settings
        self._room = 0  # batches that may be sent before the lag is looked at again

    def handle(self, envelope: Envelope, still_ours: Callable[[], bool]) -> None:
        job = self._jobs.of(envelope)
        if job is None:
            return
        key = job.reading_key(envelope.source)
        reading = self._jobs.load(key, Reading) or Reading()
        try:
            self._read(job, envelope, key, reading, still_ours)
        except Refusal as refusal:
            self._relay.refuse(job, INGEST, envelope, refusal)
        except (SourceFailure, Unworkable) as failure:
            # Counted in storage, so that an outage of the storage itself never counts.
            reading.failures += 1
            self._jobs.save(key, reading)
            if reading.failures >= self._settings.source_attempts:
                self._relay.give_up(job, envelope, *failure.args)
            else:
                self._relay.life.pause(reading.failures)
                self._relay.broker.send(INGEST, [envelope])

    def _read(self, job: Job, envelope: Envelope, key: str, reading: Reading, still_ours: Callable[[], bool]) -> None:
        source, saved_at = self._jobs.source(job, envelope.source), time.monotonic()
        while not reading.cursor.finished:
            envelope.part, current = reading.cursor.part, self._jobs.of(envelope)
            if current and current.state == "paused":
                current = self._jobs.get(job.name, fresh=True)  # this message may be the one that resuming sent
            if current is None or current.state == "paused":
                break  # resuming sends the source again
            if not still_ours():
                self._jobs.save(key, reading)
                raise Stopping
            if not self._has_room(job):
                continue
            advanced: Advanced = self._relay.sandbox.perform(Ingest(job, source, reading.cursor, self._allowed))
            self._relay.life.persist(INGEST, partial(self._relay.pass_on, job, advanced))
            reading.cursor = advanced.header.end
            if time.monotonic() - saved_at > _CHECKPOINT_SECONDS:
                self._jobs.save(key, reading)
                saved_at = time.monotonic()
        self._jobs.save(key, reading)

    def _has_room(self, job: Job) -> bool:
        """Holding back keeps the topics short, so that retention never reaches unread work."""
        if self._room <= 0:
            lag = sum(self._relay.broker.lags(job.route).values())
            self._room = (self._settings.max_lag - lag + 3) // 4  # other replicas are sending too
            if self._room <= 0:
                self._relay.life.pause(_LAG_SECONDS)
                return False
        self._room -= 1
        return True
