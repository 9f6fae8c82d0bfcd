"""One document's way through the stages."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sakin.core.batch import Batch, Cursor
from sakin.core.document import RECORDS_PER_SOURCE, Document
from sakin.core.errors import InputError, RecipeError
from sakin.core.ledger import DEDUP
from sakin.core.pipeline import NEVER_SAMPLED, PII, Pipeline
from sakin.core.recipe import Recipe
from sakin.core.rule import Rule
from sakin.core.source import Source
from sakin.core.verdict import Drop, Dropped
from sakin.publish.shard_files import Row, StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.publish.staging import DROPPED_COLUMNS
from sakin.publish.sweep import covered
from sakin.recipes.resolve import load_recipe
from sakin.review.erase import in_every_form, masker_of
from sakin.review.results import rows_at
from sakin.sources.batches import SourceReader
from sakin.sources.grouping import group_into_sources
from sakin.sources.inputs import expand_inputs
from sakin.stores.files import is_remote

log = logging.getLogger("sakin")

_KEPT_COLUMNS = ("position", "id", "url", "text", "language", "language_score")
_SCORE = "language_score"


class Passage(NamedTuple):
    """Its texts are masked."""

    stage: str
    signals: Mapping[str, float]
    rules: Sequence[Rule]
    before: str = ""
    after: str = ""


@dataclass
class Way:
    name: str
    language: str | None = None
    passages: list[Passage] = field(default_factory=list)
    stage: str | None = None  # that dropped it
    drop: Drop | None = None
    notes: list[str] = field(default_factory=list)
    labels: Mapping[str, str] = field(default_factory=dict)


def explain_files(inputs: Sequence[str], recipe: Recipe, text_field: str, first: int, count: int) -> Iterator[Way]:
    pipeline = Pipeline(recipe)
    files = expand_inputs(inputs, "\0", log.warning, recipe.read.content)
    sources = group_into_sources(files, 0, text_field, "id", pipeline.masker.mask)
    records = (record for source in sources for record in _records(source, pipeline, Cursor()))
    if not (chosen := list(islice(records, first - 1, first - 1 + count))):
        raise InputError(f"{files[0].name} has no record {first}")
    for batch in chosen:
        way = _follow(pipeline, batch)
        way.notes += ["Duplicates are decided only in a run."] * (DEDUP in pipeline.stages and not way.drop)
        yield way


def _records(source: Source, pipeline: Pipeline, cursor: Cursor, first: int = 0) -> Iterator[Batch]:
    for raw in SourceReader(source, pipeline.recipe, cursor):
        for problem in raw.problems:
            log.warning("problem: %s", pipeline.masker.mask(problem.message))
        for record in (record for record in raw.records if record.number >= first):
            raw.parse_into(batch := Batch(raw.header), record)
            yield batch


def _measured(document: Document) -> dict[str, float]:
    return document.signals | ({} if document.language_score is None else {_SCORE: document.language_score})


def _follow(pipeline: Pipeline, batch: Batch) -> Way:
    pipeline.refuse_unextracted(batch)
    outcome, passages, mask = batch.outcomes()[0], [], pipeline.masker.mask
    document = outcome.document if isinstance(outcome, Dropped) else outcome
    for name in (name for name in pipeline.stages if name != DEDUP and batch.documents):
        known, before, raw = _measured(document), mask(document.text), set(document.text.splitlines())
        pipeline.filter(batch, [name])
        stage = pipeline.stages[name].choose(document)
        signals = {key: value for key, value in _measured(document).items() if known.get(key) != value}
        after = mask(document.text)
        # A stage may lay bare what the masker missed before, so then only the new lines are shown.
        new = {line: mask(line) for line in document.text.splitlines() if line not in raw}
        if name == PII or any(line != masked for line, masked in new.items()):
            shown = set(new.values())
            before = "\n".join(line for line in after.splitlines() if line not in shown)
        passages.append(Passage(name, signals, stage.rules if stage else (), before, after))
    pipeline.mask(batch)
    way = Way(document.url or document.id, document.language, passages, labels=document.labels)
    if batch.dropped:
        way.stage, way.drop = batch.dropped[0].stage, batch.dropped[0].drop
        if way.drop.reason in NEVER_SAMPLED:
            way.passages = [passage._replace(before="", after="") for passage in passages]
    return way


def explain_stored(snapshot: Snapshot, ids: Sequence[str], urls: Sequence[str], count: int) -> Iterator[Way]:
    if not (rows := list(islice(_find(snapshot, ids, urls), count))):
        raise InputError(f"{snapshot.store.root} has no record with that id or URL")
    try:
        pipeline, hindrance = Pipeline(load_recipe(snapshot.plan.recipe)), "its input file is gone or has changed"
    except RecipeError as error:
        pipeline, hindrance = None, f"the recipe cannot be loaded here ({error})"
    for row in rows:
        way = pipeline and _replay(snapshot, pipeline, row)
        if not way:
            way = _as_stored(snapshot, row)
            way.notes.append(f"These are the stored signals, without edits: {hindrance}.")
        elif row.get("stage") != DEDUP and (way.stage, way.drop and way.drop.reason) != (
            row.get("stage"),
            row.get("reason"),
        ):
            way.notes.append("The stages decide otherwise today; the verdict is the stored one.")
        way.stage = row.get("stage")
        way.drop = Drop(row["reason"], row["value"], row["limit"], row["detail"]) if way.stage else None
        if (original := row.get("duplicate_of")) is not None:
            other = rows_at(snapshot, [original], ["id", "url"]).get(original, {})
            way.notes.append(f"It lost to position {original}: {other.get('url') or other.get('id') or 'erased'}")
        yield way


def _find(snapshot: Snapshot, ids: Sequence[str], urls: Sequence[str]) -> Iterator[Row]:
    wanted = in_every_form([masker_of(snapshot)], ids, urls, ())
    for receipt in snapshot.receipts:
        for shard, columns in ((receipt.kept, _KEPT_COLUMNS), (receipt.dropped, DROPPED_COLUMNS)):
            stored = StoredShard(snapshot.store, shard.path)
            if positions := covered(stored.read(["position", "id", "url"]), wanted):
                yield from stored.rows_at(positions, [*columns, *snapshot.plan.signals], snapshot.plan.labels)


def _replay(snapshot: Snapshot, pipeline: Pipeline, row: Row) -> Way | None:
    """Addresses are not stored, but a file's name is its address unless something in it was masked."""
    receipt, (number, record) = snapshot.receipt_at(row["position"]), divmod(row["position"], RECORDS_PER_SOURCE)
    source = snapshot.sources[number]
    for file in source.files:
        path, file.address = Path(file.name), file.name
        if not (is_remote(file.name) or (path.is_file() and path.stat().st_size == file.size)):
            return None
    ends = (
        each.end for each in snapshot.receipts if receipt and (each.source, each.part + 1) == (number, receipt.part)
    )
    batch = next(_records(source, pipeline, next(ends, Cursor()), record), None)
    way = batch and _follow(pipeline, batch)
    return way if way and way.name == (row["url"] or row["id"]) else None


def _as_stored(snapshot: Snapshot, row: Row) -> Way:
    measured = {name: row[name] for name in (_SCORE, *snapshot.plan.signals) if row[name] is not None}
    labels = {name: row[name] for name in snapshot.plan.labels if row[name] is not None}
    passages = [
        Passage(stage, signals, rules)
        for stage, rules in snapshot.plan.rules.items()
        if (signals := {rule.signal: measured[rule.signal] for rule in rules if rule.signal in measured})
    ]
    return Way(row["url"] or row["id"], row["language"], passages, labels=labels)
