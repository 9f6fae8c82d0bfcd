"""A snapshot's stored state: its plan, its registered sources, and the bands and receipts of its parts."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, RootModel

from sakin.core import layout
from sakin.core.document import RECORDS_PER_SOURCE
from sakin.core.errors import SnapshotError
from sakin.core.ledger import DEDUP
from sakin.core.source import InputFile, Problem, Source
from sakin.publish.erasures import read_erasures
from sakin.publish.part_files import START_AGAIN, commit_receipt, read_receipt, read_record, receipt_key
from sakin.publish.plan import Plan
from sakin.publish.receipt import Receipt
from sakin.publish.sweep import sweep_in_place
from sakin.stores.objects import ObjectStore, open_store

M = TypeVar("M", bound=BaseModel)

_NAME = re.compile(r"[^\W_][\w.=+-]{0,127}")
_READS_AT_ONCE = 8
_RECEIPTS_A_ROLL = 500
_MOST_CHANGES_NAMED = 10


class _Registration(RootModel[list[Source]]):
    """The sources of one submission, which are registered all or none."""


class _Roll(RootModel[list[Receipt]]):
    """Many receipts again in one file, so that a large snapshot opens in few reads."""


def snapshot_store(output: str, name: str) -> ObjectStore:
    if not output.strip():
        raise SnapshotError("the output is empty; give a folder or an s3:// prefix")
    if not _NAME.fullmatch(name):
        raise SnapshotError(f'"{name}" cannot name a snapshot; use letters, digits, dots and hyphens')
    return open_store(f"{output.rstrip('/')}/{name}")


class Snapshot:
    def __init__(self, store: ObjectStore, plan: Plan) -> None:
        """Opens the snapshot if it was begun under the same plan, and begins it if there is none."""
        self.store = store
        self.plan = self._open_plan(plan)
        self.check_plan(plan)
        registrations = self._load_all(layout.SOURCES, _Registration)
        self.sources = {source.number: source for registration in registrations for source in registration.root}
        self._latest = [source.number for source in registrations[-1].root] if registrations else []
        self.receipts = [receipt for roll in self._load_all(layout.ROLLS, _Roll) for receipt in roll.root]
        rolled = {receipt_key(receipt.name) for receipt in self.receipts}
        loose = {receipt.name: receipt for receipt in self._load_all(layout.RECEIPTS, Receipt, rolled)}
        self._take_receipts(loose.get)

    def _open_plan(self, plan: Plan) -> Plan:
        versioned = read_record(self.store, layout.PLAN, _Versioned)
        if versioned is None:
            if any(not key.startswith((layout.WORK, layout.STATE)) for key in self.store.keys("")):
                raise SnapshotError(f"{self.store.root} holds files that sakin did not write; choose another output")
            self.store.create(layout.PLAN, plan.model_dump_json(indent=2).encode())
        elif versioned.format_version > layout.FORMAT_VERSION:
            raise SnapshotError(f"{self.store.root} has format version {versioned.format_version}; upgrade sakin")
        return read_record(self.store, layout.PLAN, Plan) or plan

    def check_plan(self, plan: Plan) -> None:
        self._refuse("was made with other settings", plan.changes_from(self.plan))

    def _load_all(self, folder: str, model: type[M], but: Collection[str] = ()) -> list[M]:
        keys = [key for key in self.store.keys(folder) if key.endswith(".json") and key not in but]
        with ThreadPoolExecutor(_READS_AT_ONCE) as threads:
            return list(filter(None, threads.map(lambda key: read_record(self.store, key, model), keys)))

    def next_part(self) -> tuple[int, int]:
        """The source and part of the first receipt that is missing."""
        last = self.receipts[-1] if self.receipts else None
        if last and not last.end.finished:
            return last.source, last.part + 1
        number = last.source + 1 if last else 0
        # A sampled run passes over some numbers.
        return number if number in self.sources else min(filter(number.__lt__, self.sources), default=number), 0

    def is_stale(self) -> bool:
        """Whether someone else has deleted the snapshot, or added to it, since it was opened."""
        plan = read_record(self.store, layout.PLAN, Plan)
        added = self.store.read(_registration_key(max(self.sources, default=-1) + 1))
        return plan is None or plan.token != self.plan.token or added is not None

    def catch_up(self) -> None:
        """Takes in the receipts that others have written since."""
        self._take_receipts(partial(read_receipt, self.store))

    def _take_receipts(self, find: Callable[[str], Receipt | None]) -> None:
        while receipt := find(layout.part_name(*self.next_part())):
            self._remember(receipt)

    def _remember(self, receipt: Receipt) -> None:
        self.receipts.append(receipt)
        if len(self.receipts) % _RECEIPTS_A_ROLL == 0:
            self._write_roll(len(self.receipts))

    def _write_roll(self, end: int) -> None:
        roll = _Roll(self.receipts[end - _RECEIPTS_A_ROLL : end]).model_dump_json()
        self.store.write(f"{layout.ROLLS}/{end:09}.json", roll.encode())

    def obey_erasures(self) -> None:
        """Sweeps the parts that were written before the latest erasure, or whose sweep was interrupted."""
        erasures, has_raced = read_erasures(self.store), False
        while behind := [at for at, each in enumerate(self.receipts) if has_raced or each.erasures != erasures.digest]:
            for at in behind:
                receipt = read_receipt(self.store, self.receipts[at].name) or self.receipts[at]
                if has_raced or receipt.erasures != erasures.digest:
                    receipt = sweep_in_place(
                        self.store, receipt, self.plan.added_columns, erasures, after_a_race=has_raced
                    )
                self.receipts[at] = receipt
            for end in range(_RECEIPTS_A_ROLL, len(self.receipts) + 1, _RECEIPTS_A_ROLL):
                self._write_roll(end)
            # This sweep may have written over that of a newer erasure.
            obeyed, erasures = erasures, read_erasures(self.store)
            has_raced = erasures.digest != obeyed.digest

    def receipt_at(self, position: int) -> Receipt | None:
        """That of the part which holds the record."""
        place = divmod(position, RECORDS_PER_SOURCE)
        at = bisect_right(self.receipts, place, key=lambda each: (each.source, each.end.record))
        return next((each for each in self.receipts[at : at + 1] if each.source == place[0]), None)

    def _refuse(self, headline: str, changes: Sequence[str], advice: str = START_AGAIN) -> None:
        if changes:
            more = len(changes) - _MOST_CHANGES_NAMED
            lines = [*changes[:_MOST_CHANGES_NAMED], *([f"and {more} more"] if more > 0 else [])]
            raise SnapshotError("\n  ".join([f"{self.store.root} {headline}:", *lines]) + f"\n{advice}")

    def finished_sources(self) -> set[int]:
        trial, taken = self.plan.trial, sum(receipt.ledger.read for receipt in self.receipts)
        if trial and trial.limit is not None and taken >= trial.limit:
            return set(self.sources)
        return {receipt.source for receipt in self.receipts if receipt.end.finished}

    def open_problems(self) -> list[Problem]:
        """All but those that a later source has put right, by reading the file again or reading on."""
        latest = {file.key: (source.number, file.skip) for source in self.sources.values() for file in source.files}
        return [
            problem
            for receipt in self.receipts
            for problem in receipt.problems
            for number, skip in [latest[problem.file_key]]
            if number == receipt.source or (skip and problem.unread_from is None)
        ]

    def reconcile(self, files: Sequence[InputFile], text_field: str, id_field: str) -> list[InputFile]:
        """Checks the files against those registered, and returns the new ones and those to read again."""
        known = {file.key: (source, file) for source in self.sources.values() for file in source.files}
        problems = {problem.file_key: problem for problem in self.open_problems()}
        finished, changes, fresh = self.finished_sources(), [], []
        for file in files:
            if file.key not in known:
                fresh.append(file)
                continue
            source, before = known[file.key]
            before.address = file.address
            changed = _changes(source, before, file, text_field, id_field)
            problem = problems.get(file.key) if source.number in finished else None
            # A mended file is read anew if it gave nothing before, or if dedup will drop what it gave.
            if changed and problem and (problem.unread_from == 0 or DEDUP in self.plan.recipe):
                fresh.append(file)
            elif changed:
                changes += changed
            elif problem and problem.may_pass:
                fresh.append(file.model_copy(update={"skip": problem.unread_from}))
        self._refuse("was made from other input", changes)
        return fresh

    def refuse_unnamed_work(self) -> None:
        """Addresses are not stored, so an embedded run can resume only the files that it is given again."""
        finished = self.finished_sources()
        unfinished = (source for source in self.sources.values() if source.number not in finished)
        missing = [file.name for source in unfinished for file in source.files if not file.address]
        self._refuse(
            "has an interrupted run over files that are not in this input", missing, f"Name them too. {START_AGAIN}"
        )

    def register(self, sources: Sequence[Source]) -> None:
        self.store.delete(layout.SUCCESS)
        if not self.store.create(
            _registration_key(sources[0].number), _Registration(list(sources)).model_dump_json().encode()
        ):
            raise SnapshotError(f"{self.store.root} is being written by another run")
        self.sources |= {source.number: source for source in sources}
        self._latest = [source.number for source in sources]

    def commit(self, receipt: Receipt) -> None:
        if not commit_receipt(self.store, receipt):
            raise SnapshotError(f"{self.store.root} is being written by another run")
        self._remember(receipt)

    def withdraw_latest(self, empty_sources: Collection[int]) -> None:
        """Takes back the last registration, if all of it is among the sources that gave no document."""
        numbers = self._latest if all(number in empty_sources for number in self._latest) else []
        for key in reversed(self.store.keys(layout.ROLLS)):
            self.store.delete(key)
        for receipt in reversed(self.receipts):
            if receipt.source in numbers:
                self.store.delete(receipt_key(receipt.name))
        for number in numbers:
            self.store.delete(_registration_key(number))
            del self.sources[number]
        self.receipts = [receipt for receipt in self.receipts if receipt.source not in numbers]
        self.remove_uncommitted()
        if not self.sources:
            self.store.delete(layout.PLAN)

    def remove_uncommitted(self) -> None:
        """Deletes what an interrupted run wrote without a receipt, and checks that the rest is there."""
        committed = {receipt.name for receipt in self.receipts}
        folders = (layout.KEPT, layout.DROPPED, layout.BANDS)
        present = {key: size for folder in folders for key, size in self.store.sizes(folder).items()}
        shards = (shard for receipt in self.receipts for shard in (receipt.kept, receipt.dropped))
        self._refuse(
            "has lost or damaged shards", [each.path for each in shards if present.get(each.path) != each.bytes]
        )
        for key in present:
            part = re.fullmatch(r"\w+/(?:bands/)?(\d{8}-\d{5})\.\w+", key)
            if part and part[1] not in committed:
                self.store.delete(key)


class _Versioned(BaseModel):
    format_version: int


def _registration_key(first_source: int) -> str:
    return f"{layout.SOURCES}/{first_source:08}.json"


def _changes(source: Source, before: InputFile, now: InputFile, text_field: str, id_field: str) -> list[str]:
    if before.size is not None and now.size is not None and before.size != now.size:
        return [f"{before.name} had {before.size} bytes and now has {now.size}"]
    if before.version and now.version and before.version != now.version:
        return [f"{before.name} has changed: {before.version}, now {now.version}"]
    options = (("--text-field", source.text_field, text_field), ("--id-field", source.id_field, id_field))
    return [f"{before.name} was read with {option} {old}, now {new}" for option, old, new in options if old != new]
