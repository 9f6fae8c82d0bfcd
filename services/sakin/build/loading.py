"""Finds a build's input files, and reads them into chunks."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import orjson
import pyarrow as pa

from sakin.build.corpus import BYTES_A_CHUNK, ROWS_A_CHUNK, SCHEMA, Workplace, write_arrow
from sakin.build.spec import SOURCE, Spec
from sakin.core import layout
from sakin.core.batch import Batch, Cursor
from sakin.core.document import Document
from sakin.core.errors import InputError
from sakin.core.languages import canonical_language
from sakin.core.ledger import READ
from sakin.core.masking import mask_value
from sakin.core.override import as_label
from sakin.core.pipeline import PII, Pipeline
from sakin.core.source import Source
from sakin.core.stage import NO_MASKER
from sakin.core.verdict import Drop, Dropped
from sakin.recipes.resolve import load_recipe
from sakin.sources.batches import SourceReader
from sakin.sources.earlier_results import result_of
from sakin.sources.grouping import group_into_sources
from sakin.sources.inputs import expand_inputs
from sakin.stores.files import open_file

log = logging.getLogger("sakin")

LOADED, NO_GROUP = "loaded", "none"

_UNIT_BYTES = 32 << 20
_PROBLEMS_NAMED = 10


@dataclass(frozen=True)
class Unit:
    """Files that one task reads."""

    input: str
    source: Source
    snapshot: str | None  # where they are a snapshot's
    is_masked: bool


@cache
def masking(*, on: bool = True) -> Pipeline:
    return Pipeline(load_recipe({PII: {"enabled": on}}))


def find_units(spec: Spec, output: str) -> list[Unit]:
    units: list[Unit] = []
    for name, given in spec.inputs.items():
        files = expand_inputs(given.path, output, log.warning, "text") if given.path else []
        for snapshot, run in groupby(files, lambda file: result_of(file.address)):
            fields = ("text", "id") if snapshot else (given.text_field, given.id_field)
            is_masked = bool(snapshot and manifest_of(snapshot)["recipe"][PII].get("enabled", True))
            for source in group_into_sources(list(run), len(units), *fields, masking().masker.mask, _UNIT_BYTES):
                units.append(Unit(name, source, snapshot, is_masked))
    return units


def manifest_of(snapshot: str) -> dict[str, Any]:
    with open_file(f"{snapshot}/{layout.MANIFEST}") as file:
        manifest: dict[str, Any] = orjson.loads(file.read())
    return manifest


def batches_of(unit: Unit, spec: Spec) -> Iterator[Batch]:
    pipeline = masking(on=spec.inputs[unit.input].mask and not unit.is_masked)
    for raw in SourceReader(unit.source, pipeline.recipe, Cursor()):
        batch = raw.parsed()
        if unread := [problem.message for problem in batch.problems if problem.unread_from is not None]:
            # A mix without that file would be another mix.
            message = unread[0].replace("--text-field", f"inputs.{unit.input}.text_field")
            raise InputError(masking().masker.mask(message))
        yield pipeline.clean(batch)


def _signal(document: Document, name: str) -> float | None:
    try:
        value = float(document.field(name))
    except (TypeError, ValueError):
        return None
    return value if math.isfinite(value) else None


def _row(outcome: Document | Dropped, unit: Unit, spec: Spec, signals: list[str]) -> dict[str, Any]:
    if isinstance(outcome, Document) and not outcome.text.strip():
        outcome = Dropped(outcome, READ, Drop("no_text"))
    document = outcome if isinstance(outcome, Document) else outcome.document
    language = document.language or document.metadata.get("language")
    language = canonical_language(language) if isinstance(language, str) and language else None
    row = {"id": document.id, "source": unit.input, "url": document.url, "date": document.date, "language": language}
    if isinstance(outcome, Dropped):
        return row | {"stage": outcome.stage, "reason": outcome.drop.reason}
    by = spec.mix.by if spec.mix else SOURCE
    group = unit.input if by == SOURCE else language if by == "language" else document.field(by)
    fields = {**document.labels, **document.metadata, **(document.signals if unit.snapshot else {})}
    return row | {
        "text": document.text,
        "metadata": orjson.dumps(mask_value(NO_MASKER, fields) if document.metadata else fields) if fields else None,
        "group": NO_GROUP if group is None else as_label(group),
        "signals": [_signal(document, name) for name in signals],
    }


def load(unit: Unit, spec: Spec, work: Workplace) -> dict[str, Any]:
    """Returns the names of the chunks' files, the number of documents, and what was wrong with the input."""
    files: list[str] = []
    problems: list[str] = []
    rows: list[dict[str, Any]] = []
    size, documents, signals = 0, 0, spec.signals()

    def flush() -> None:
        files.append(f"{unit.source.number:08}-{len(files):06}")
        write_arrow(work.folder / LOADED / f"{files[-1]}.arrow", pa.Table.from_pylist(rows, SCHEMA))
        rows.clear()

    for batch in batches_of(unit, spec):
        problems += [problem.message for problem in batch.problems][: _PROBLEMS_NAMED - len(problems)]
        for outcome in batch.outcomes():
            rows.append(row := _row(outcome, unit, spec, signals))
            documents += "text" in row
            size += len(row.get("text") or "") + len(row.get("metadata") or "")
            if size >= BYTES_A_CHUNK or len(rows) == ROWS_A_CHUNK:
                flush()
                size = 0
    if rows:
        flush()
    return {"files": files, "documents": documents, "problems": problems}
