"""A stage's part in the mesh: takes a batch from its topic, has it judged, and passes it on."""

import logging
import time
from collections.abc import Callable

from sakin.core.layout import part_name
from sakin.mesh import metrics
from sakin.mesh.broker import DEAD_LETTERS, LARGEST_BODY, Broker
from sakin.mesh.engine import Refusal
from sakin.mesh.jobs import Job, Jobs
from sakin.mesh.lifecycle import Lifecycle
from sakin.mesh.sandbox import Sandbox, Unworkable
from sakin.mesh.settings import INGEST
from sakin.mesh.tasks import Advance, Advanced
from sakin.v1.topics_pb2 import Envelope

log = logging.getLogger("sakin")

_REFUSAL_PAUSE = 0.2


class Relay:
    def __init__(self, broker: Broker, jobs: Jobs, sandbox: Sandbox, life: Lifecycle) -> None:
        self.broker, self.jobs, self.sandbox, self.life = broker, jobs, sandbox, life

    def handle(self, stage: str, envelope: Envelope, still_ours: Callable[[], bool]) -> None:
        job, part = self.jobs.of(envelope), part_name(envelope.source, envelope.part)
        if job is None:
            return
        body = self.jobs.private.read(envelope.body_key) if envelope.body_key else envelope.body
        if body is None:
            if not self.jobs.outcome(job, part):  # else it is a replay, whose part has been cleared away
                self.give_up(job, envelope, "a batch is missing from private storage")
            return
        try:
            self.pass_on(job, self.sandbox.perform(Advance(job, stage, body)))
        except Refusal as refusal:
            self.refuse(job, stage, envelope, refusal)
        except Unworkable as error:
            self.give_up(job, envelope, f"{stage}: {error}")

    def pass_on(self, job: Job, advanced: Advanced) -> None:
        header, private = advanced.header, self.jobs.private
        for position, letter in advanced.dead_letters.items():
            self._post_dead_letter(job, header.source, position, letter)
        if advanced.next_stage is None:
            # A batch's first staged result wins.
            private.create(f"{self.jobs.work(job, 'staged', header.part)}/{header.start.batch:06}", advanced.body)
            if header.ends_part:
                private.write(self.jobs.work(job, "ends", header.part), b"%d" % (header.start.batch + 1))
        else:
            envelope = job.envelope(header.source, header.start.part, header.start.batch)
            if len(advanced.body) <= LARGEST_BODY:
                envelope.body = advanced.body
            else:
                envelope.body_key = (
                    f"{self.jobs.work(job, 'large', header.part)}/{header.start.batch}-{advanced.next_stage}"
                )
                private.write(envelope.body_key, advanced.body)
            self.broker.send(advanced.next_stage, [envelope])
        metrics.record(advanced.tally)

    def _post_dead_letter(self, job: Job, source: int, position: int, letter: bytes) -> None:
        envelope = job.envelope(source)
        envelope.body_key = f"{job.token}/{DEAD_LETTERS}/{position}.jsonl"
        envelope.body = letter if len(letter) <= LARGEST_BODY else b""
        self.jobs.private.write(envelope.body_key, letter)
        self.broker.send(DEAD_LETTERS, [envelope])
        metrics.DEAD_LETTERS.inc()
        log.error("the document at position %d of %s is a dead letter", position, job.name)

    def refuse(self, job: Job, service: str, envelope: Envelope, refusal: Refusal) -> None:
        """Sends the message round again, for a replica that has the snapshot's models."""
        if service != INGEST and self.jobs.outcome(job, part_name(envelope.source, envelope.part)):
            return None
        envelope.first_refused_at = envelope.first_refused_at or time.time()
        if time.time() - envelope.first_refused_at > self.broker.settings.refusal_seconds:
            return self.give_up(job, envelope, f"no {service} worker has what the snapshot began with: {refusal}")
        metrics.ERRORS.labels("refusal").inc()
        log.warning("cannot serve %s faithfully: %s", job.name, refusal)
        self.life.pause(_REFUSAL_PAUSE)
        envelope.refusals += 1
        return self.broker.send(service, [envelope])

    def give_up(self, job: Job, envelope: Envelope, cause: str, file: int | None = None) -> None:
        self.jobs.set_aside(job, envelope.source, envelope.part, cause, file)
        metrics.SET_ASIDE.inc()
        log.error("source %d of %s is set aside: %s", envelope.source, job.name, cause)
