"""A snapshot's stored state: its plan, its registered sources, and the bands and receipts of its parts."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TypeVar

import numpy as np
import orjson
from pydantic import BaseModel, RootModel

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.core.ledger import DEDUP
from sakin.core.source import InputFile, Problem, Source
from sakin.publish.plan import Plan
from sakin.publish.receipt import Receipt
from sakin.stores.band_index import Bands, Positions
from sakin.stores.objects import ObjectStore, open_store

M = TypeVar("M", bound=BaseModel)

_NAME = re.compile(r"[^\W_][\w.=+-]{0,127}")
_ADVICE = "Use another --snapshot or output, or delete this one to start again."
_MOST_CHANGES_NAMED = 10


class _Registration(RootModel[list[Source]]):
    """The sources of one submission, which are registered all or none."""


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
        registrations = self._load_all(layout.SOURCES, _Registration)
        self.sources = {source.number: source for registration in registrations for source in registration.root}
        self._latest = [source.number for source in registrations[-1].root] if registrations else []
        self.receipts = self._load_all(layout.RECEIPTS, Receipt)

    def _open_plan(self, plan: Plan) -> Plan:
        data = self.store.read(layout.PLAN)
        if data is None:
            if any(not key.startswith((layout.WORK, layout.STATE)) for key in self.store.keys("")):
                raise SnapshotError(f"{self.store.root} holds files that sakin did not write; choose another output")
            self.store.create(layout.PLAN, plan.model_dump_json(indent=2).encode())
            return self._open_plan(plan)
        if (stored_version := self._parse(layout.PLAN, data, _Versioned).format_version) > layout.FORMAT_VERSION:
            raise SnapshotError(f"{self.store.root} has format version {stored_version}; upgrade sakin to open it")
        stored = self._parse(layout.PLAN, data, Plan)
        self._refuse("was made with other settings", plan.changes_from(stored))
        return stored

    def _parse(self, key: str, data: bytes, model: type[M]) -> M:
        try:
            return model.model_validate(orjson.loads(data))
        except ValueError:
            raise SnapshotError(f"{self.store.root}/{key} is damaged. {_ADVICE}") from None

    def _load_all(self, folder: str, model: type[M]) -> list[M]:
        keys = [key for key in self.store.keys(folder) if key.endswith(".json")]
        return [self._parse(key, self.store.read(key) or b"", model) for key in keys]

    def _refuse(self, headline: str, changes: Sequence[str], advice: str = _ADVICE) -> None:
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
        missing = [file.name for source, file in known.values() if source.number not in finished and not file.address]
        self._refuse(
            "has an interrupted run over files that are not in this input", missing, f"Name them too. {_ADVICE}"
        )
        return fresh

    def register(self, sources: Sequence[Source], mask: Callable[[str], str]) -> None:
        for file in (file for source in sources for file in source.files):
            file.name = mask(file.name)
        self.store.delete(layout.SUCCESS)
        if not self.store.create(
            _registration_key(sources[0].number), _Registration(list(sources)).model_dump_json().encode()
        ):
            raise SnapshotError(f"{self.store.root} is being written by another run")
        self.sources |= {source.number: source for source in sources}
        self._latest = [source.number for source in sources]

    def commit(self, receipt: Receipt) -> None:
        if not self.store.create(_receipt_key(receipt.name), receipt.model_dump_json().encode()):
            raise SnapshotError(f"{self.store.root} is being written by another run")
        self.receipts.append(receipt)

    def withdraw_latest(self, empty_sources: Collection[int]) -> None:
        """Takes back the last registration, if all of it is among the sources that gave no document."""
        numbers = self._latest if all(number in empty_sources for number in self._latest) else []
        for receipt in reversed(self.receipts):
            if receipt.source in numbers:
                self.store.delete(_receipt_key(receipt.name))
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

    def write_bands(self, part: str, bands: Bands, positions: Positions) -> None:
        file = io.BytesIO()
        np.savez(file, bands=bands, positions=positions)
        self.store.write(_bands_key(part), file.getvalue())

    def read_bands(self, parts: Iterable[str]) -> Iterable[tuple[str, Bands, Positions]]:
        for part in parts:
            data = self.store.read(_bands_key(part))
            if data is None:
                raise SnapshotError(f"{self.store.root}/{_bands_key(part)} is missing. {_ADVICE}")
            with np.load(io.BytesIO(data)) as arrays:
                yield part, arrays["bands"], arrays["positions"]


class _Versioned(BaseModel):
    format_version: int


def _registration_key(first_source: int) -> str:
    return f"{layout.SOURCES}/{first_source:08}.json"


def _receipt_key(part: str) -> str:
    return f"{layout.RECEIPTS}/{part}.json"


def _bands_key(part: str) -> str:
    return f"{layout.BANDS}/{part}.npz"


def _changes(source: Source, before: InputFile, now: InputFile, text_field: str, id_field: str) -> list[str]:
    if before.size is not None and now.size is not None and before.size != now.size:
        return [f"{before.name} had {before.size} bytes and now has {now.size}"]
    if before.version and now.version and before.version != now.version:
        return [f"{before.name} has changed: {before.version}, now {now.version}"]
    options = (("--text-field", source.text_field, text_field), ("--id-field", source.id_field, id_field))
    return [f"{before.name} was read with {option} {old}, now {new}" for option, old, new in options if old != new]
