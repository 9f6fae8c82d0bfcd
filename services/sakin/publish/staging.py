"""A cleaned and masked batch as an Arrow file, which waits there until its part is decided."""

from math import nan
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from numpy.typing import NDArray

from sakin.core import chat
from sakin.core.batch import Batch
from sakin.core.document import Document
from sakin.core.sampling import sample_rank
from sakin.publish.erasures import hashes_of
from sakin.publish.plan import Plan
from sakin.publish.receipt import StagedBatch, first_problems
from sakin.stores.band_index import Bands

_SUMMARY = b"summary"
_DOCUMENT_COLUMNS = pa.struct(
    [
        ("id", pa.string()),
        ("position", pa.int64()),
        ("text", pa.string()),
        ("url", pa.string()),
        ("date", pa.string()),
        ("language", pa.string()),
        ("language_score", pa.float64()),
        ("source", pa.string()),
        ("metadata", pa.string()),
        (chat.MESSAGES, pa.list_(pa.struct([(name, pa.string()) for name in ("role", "content", "extra")]))),
        ("sample_rank", pa.float64()),
    ]
)
# Null in the rows of documents that no stage has dropped.
DROP_COLUMNS = pa.struct(
    [
        ("stage", pa.string()),
        ("reason", pa.string()),
        ("value", pa.float64()),
        ("limit", pa.float64()),
        ("detail", pa.string()),
    ]
)
DROPPED_COLUMNS = (
    *("id", "position", "url", *DROP_COLUMNS.names, "duplicate_of"),
    *("text", "date", "language", "language_score", "source"),
)


def _row(document: Document, columns: frozenset[str], plan: Plan, *, is_chat: bool) -> tuple[Any, ...]:
    metadata, messages = document.metadata, None
    if is_chat:
        messages = list(map(chat.pack_message, chat.messages_of(metadata)))
        metadata = {name: value for name, value in metadata.items() if name != chat.MESSAGES}
    if not columns.issuperset(document.signals):
        # Such as an earlier run's: they have no column here, but are not lost.
        metadata = metadata | {
            name: float(value) for name, value in sorted(document.signals.items()) if name not in columns
        }
    if unlisted := document.labels.keys() - plan.labels:
        metadata = {name: document.labels[name] for name in sorted(unlisted)} | metadata
    return (
        document.id,
        document.position,
        document.text if document.segments else None,
        document.url,
        document.date,
        document.language,
        document.language_score,
        document.source,
        orjson.dumps(metadata) if metadata else None,
        messages,
        sample_rank(plan.seed, document.position),
    )


def _as_column(matrix: NDArray[Any]) -> pa.Array:
    offsets = np.arange(len(matrix) + 1, dtype=np.int32) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets, matrix.ravel())


def as_matrix(column: pa.Array | pa.ChunkedArray, width: int) -> NDArray[Any]:
    """The `signals` or `bands` column as an array with a row for each document."""
    whole = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    matrix: NDArray[Any] = whole.flatten().to_numpy().reshape(len(column), width)
    return matrix


def encode_batch(batch: Batch, bands: Bands, plan: Plan) -> tuple[StagedBatch, pa.Buffer]:
    """The rows of the remaining documents come first, then those of the drops."""
    documents = [*batch.documents, *(dropped.document for dropped in batch.dropped)]
    drops = [
        (each.stage, each.drop.reason, each.drop.value, each.drop.limit, each.drop.detail) for each in batch.dropped
    ]
    signals, is_chat = plan.signals, plan.has_chats
    names, unmeasured = frozenset(signals), dict.fromkeys(signals, nan)
    measured = [list((unmeasured | document.signals).values())[: len(signals)] for document in documents]
    arrays = [
        *pa.array(
            [_row(document, names, plan, is_chat=is_chat) for document in documents], _DOCUMENT_COLUMNS
        ).flatten(),
        *pa.array([None] * len(batch.documents) + drops, DROP_COLUMNS).flatten(),
        _as_column(np.array(measured, np.float64).reshape(len(documents), len(signals))),
        _as_column(np.concatenate([bands, np.zeros((len(drops), bands.shape[1]), np.uint64)])),
        *(pa.array([document.labels.get(name) for document in documents], pa.string()) for name in plan.labels),
    ]
    rows = pa.record_batch(arrays, [*_DOCUMENT_COLUMNS.names, *DROP_COLUMNS.names, "signals", "bands", *plan.labels])
    summary = StagedBatch(
        header=batch.header,
        ledger=batch.ledger(),
        problems=first_problems(batch.problems),
        cpu_seconds=batch.cpu_seconds,
        characters=batch.characters,
        unmasked_hashes={position: list(hashes_of(*names)) for position, names in batch.unmasked_names.items()},
    )
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, rows.schema.with_metadata({_SUMMARY: summary.model_dump_json()})) as writer:
        writer.write_batch(rows)
    return summary, sink.getvalue()


def _open(file: Path | bytes) -> pa.ipc.RecordBatchFileReader:
    return pa.ipc.open_file(pa.memory_map(str(file)) if isinstance(file, Path) else file)


def read_summary(file: Path | bytes) -> StagedBatch | None:
    """None if the file is not whole, as after a power cut."""
    try:
        return StagedBatch.model_validate_json(_open(file).schema.metadata[_SUMMARY])
    except (pa.ArrowException, OSError):
        return None


def read_rows(file: Path | bytes) -> pa.RecordBatch:
    """Mapped, so that only the columns that are used are read."""
    return _open(file).get_batch(0)
