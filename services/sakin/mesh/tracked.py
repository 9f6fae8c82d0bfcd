"""One snapshot as the control service follows it: registering, dispatching, and finishing."""

import logging
import time
from collections.abc import Sequence

import orjson
from google.protobuf.json_format import MessageToJson

from sakin.core import layout
from sakin.core.batch import Cursor
from sakin.core.errors import SnapshotError
from sakin.core.funnel import funnel_of
from sakin.core.ledger import READ
from sakin.core.source import InputFile, Source
from sakin.core.stage import Masker
from sakin.core.verdict import ERROR
from sakin.mesh import metrics
from sakin.mesh.broker import DEAD_LETTERS, Broker
from sakin.mesh.jobs import Job, Jobs, Reading, State, Watermark
from sakin.mesh.settings import INGEST
from sakin.publish.receipt import Account
from sakin.publish.snapshot import Snapshot
from sakin.review.finish import finish
from sakin.sources.diagnosis import why_no_documents
from sakin.sources.grouping import group_into_sources
from sakin.sources.inputs import input_file
from sakin.v1.control_pb2 import SnapshotStatus

log = logging.getLogger("sakin")

_MOST_PROBLEMS_SHOWN = 50


class Tracked:
    def __init__(self, job: Job, snapshot: Snapshot, jobs: Jobs, broker: Broker) -> None:
        self.job, self.snapshot, self._jobs, self._broker = job, snapshot, jobs, broker
        self._account, self._counted = Account(), 0
        self._weight, self._weight_done = sum(source.weight for source in snapshot.sources.values()), 0.0
        self._problems: list[str] | None = None
        self.unserved: list[str] = []
        self._count_receipts()
        self._pace_from = time.monotonic(), self._weight_done
        self._quiet = time.monotonic(), len(snapshot.receipts)  # since when, and with how many receipts

    def set_state(self, state: State) -> None:
        if self.job.state == "cancelled":
            raise SnapshotError(f"{self.job.name} was cancelled; delete it or use another name")
        # Sources that ingest let go of during a pause are sent again; it goes on from its checkpoints.
        resumed = (self.job.state, state) == ("paused", "running")
        dispatched = 0 if resumed else self.job.dispatched
        job = self.job.model_copy(update={"state": state, "dispatched": dispatched, "last_status": ""})
        self._jobs.put(job)
        self.job, self._pace_from = job, (time.monotonic(), self._weight_done)

    def add(
        self, runs: Sequence[Sequence[InputFile]], fields: tuple[str, str], masker: Masker, note: str | None
    ) -> int:
        """Each run of files is grouped into sources by itself."""
        sources: list[Source] = []
        for files in runs:
            sources += group_into_sources(list(files), len(self.snapshot.sources) + len(sources), *fields, masker.mask)
        if not sources:
            return 0
        for source in sources:
            source.note = note
        # Addresses first and the registration last, so that a crash between them leaves nothing half done.
        self._jobs.save_sources(self.job, sources)
        if not self.job.is_active:
            self.set_state("running")
        self.snapshot.register(sources)
        self._weight, self._problems = self._weight + sum(source.weight for source in sources), None
        return sum(len(source.files) for source in sources)

    def retry(self, masker: Masker) -> int:
        added, failed = 0, {problem.file_key: problem for problem in self.snapshot.open_problems() if problem.may_pass}
        latest = {file.key: number for number, source in self.snapshot.sources.items() for file in source.files}
        for number in sorted({latest[key] for key in failed}):
            source = self._jobs.source(self.job, number)
            files = [
                file.model_copy(update={"skip": failed[file.key].unread_from})
                for file in source.files
                if file.key in failed and latest[file.key] == number
            ]
            # The file at fault goes alone, so that it cannot take the others with it again.
            runs = [[file for file in files if failed[file.key].at_fault == alone] for alone in (False, True)]
            added += self.add(runs, (source.text_field, source.id_field), masker, f"retry of source {number}")
        private = self._jobs.private
        sizes = private.sizes(f"{self.job.token}/{DEAD_LETTERS}")
        letters = [
            input_file(f"{private.root}/{key}", size) for key, size in sizes.items() if self._is_published_error(key)
        ]
        for letter in letters:
            letter.name = f"{DEAD_LETTERS}/{letter.name.rpartition('/')[2]}"
        new_letters = [letter for letter in letters if letter.key not in latest]
        return added + self.add([new_letters], ("text", "id"), masker, "retry of dead letters")

    def _is_published_error(self, letter_key: str) -> bool:
        """A letter from a part that was then set aside, or is still open, would be read twice."""
        position = letter_key.rpartition("/")[2].partition(".")[0]
        holder = self.snapshot.receipt_at(int(position or -1))
        return bool(holder and any(ERROR in reasons for reasons in holder.ledger.dropped.values()))

    def step(self) -> None:
        self.snapshot.catch_up()
        self._count_receipts()
        name, total, done = self.job.name, len(self.snapshot.sources), self.snapshot.next_part()[0]
        metrics.WATERMARK.labels(name).set(done)
        metrics.WAITING.labels(name).set(total - done if self.job.state == "running" else 0)
        # A window at a time, so that snapshots share the mesh and staging stays small.
        due = range(max(self.job.dispatched, done), min(total, done + self._broker.settings.source_window))
        if due and self.job.state == "running":
            self._broker.send(INGEST, map(self.job.envelope, due))
            self.job.dispatched = due.stop
            self._jobs.put(self.job)
        if self.job.state == "cancelled":
            # Workers may still be finishing batches and shards that they had in hand.
            if time.monotonic() - self._pace_from[0] > self._broker.settings.settle_seconds:
                self._close()
        elif done >= total:
            self._close()

    def note_lag(self, lag: int) -> None:
        """Unfinished work with empty topics means that Kafka has lost messages, so the work is sent again."""
        receipts, now = self.snapshot.receipts, time.monotonic()
        if lag or self.job.state != "running" or len(receipts) != self._quiet[1]:
            self._quiet = now, len(receipts)
        elif now - self._quiet[0] > self._broker.settings.settle_seconds:
            self._quiet = now, len(receipts)
            self._send_again()

    def _send_again(self) -> None:
        job, jobs, receipts, (first, part) = self.job, self._jobs, self.snapshot.receipts, self.snapshot.next_part()
        start = receipts[-1].end if part else Cursor()
        jobs.save(job.watermark_key, Watermark(source=first, start=start, parts_below=len(receipts)))
        for number in range(first, job.dispatched):
            cursor = start if number == first else Cursor()
            name = layout.part_name(number, cursor.part)
            # A part that is all there waits for something else, such as Redis.
            if not (jobs.outcome(job, name) or jobs.is_all_staged(job, name)):
                log.warning("part %s of %s has lost batches, and is read again", name, job.name)
                jobs.save(job.reading_key(number), Reading(cursor=cursor))
                self._broker.send(INGEST, [job.envelope(number)])

    def _close(self) -> None:
        whole = self.job.state != "cancelled"
        finish(self.snapshot, self.job.name, whole=whole)
        self._jobs.delete_all(f"{self.job.token}/work")
        self._forget_retried_letters()
        self.job.state = "published" if whole else "cancelled"
        self.job.last_status = MessageToJson(self.status())
        self._jobs.put(self.job)
        self._jobs.private.delete(f"active/{self.job.name}")
        metrics.WAITING.labels(self.job.name).set(0)
        log.info("%s is %s in %s/%s", self.job.name, self.job.state, self.snapshot.store.root, layout.KEPT)

    def _forget_retried_letters(self) -> None:
        unread = {problem.file_key for problem in self.snapshot.open_problems()}
        for source in self.snapshot.sources.values():
            for file in source.files if source.note else ():
                if file.name.startswith(DEAD_LETTERS) and file.key not in unread:
                    self._jobs.private.delete(f"{self.job.token}/{file.name}")

    def _count_receipts(self) -> None:
        if new := self.snapshot.receipts[self._counted :]:
            self._account.add_all(new)
            self._account.problems, self._counted, self._problems = [], len(self.snapshot.receipts), None
            self._weight_done += sum(self.snapshot.sources[each.source].weight for each in new if each.end.finished)

    def _open_problems(self) -> list[str]:
        if self._problems is None:
            found = sorted(self.snapshot.open_problems(), key=lambda problem: not problem.at_fault)
            ledger, self._problems = self._account.ledger, [problem.message for problem in found]
            failed = sum(reasons.get(ERROR, 0) for reasons in ledger.dropped.values())
            files = (file for source in self.snapshot.sources.values() if source.note for file in source.files)
            if (letters := failed - sum(file.name.startswith(DEAD_LETTERS) for file in files)) > 0:
                self._problems.append(f"{letters} documents broke a stage and are dead letters; see `sakin retry`")
        ledger = self._account.ledger
        if self.job.state == "published" and ledger.read == ledger.dropped_by(READ):
            return [why_no_documents(ledger, self._problems, sampled=False)]
        return self._problems

    def status(self) -> SnapshotStatus:
        since, weight_then = self._pace_from
        pace, problems = (self._weight_done - weight_then) / (time.monotonic() - since), self._open_problems()
        funnel = funnel_of(self._account.ledger, self.job.plan.stage_versions, self._account.cpu_seconds)
        return SnapshotStatus(
            name=self.job.name,
            state=self.job.state,
            location=self.snapshot.store.root,
            sources=len(self.snapshot.sources),
            sources_done=self.snapshot.next_part()[0],
            records_read=self._account.ledger.read,
            records_kept=self._account.ledger.kept,
            done=min(self._weight_done / (self._weight or 1), 1),
            seconds_left=(self._weight - self._weight_done) / pace if pace and self.job.state == "running" else None,
            problem_count=len(problems),
            problems=problems[:_MOST_PROBLEMS_SHOWN],
            unserved=self.unserved if self.job.is_active else [],
            funnel_json=orjson.dumps([step.model_dump() for step in funnel]).decode(),
        )
