"""Documents and batches as protocol buffers."""

from collections import Counter

import orjson

from sakin.core.batch import Batch
from sakin.core.document import Document
from sakin.core.masking import mask_value
from sakin.core.stage import NO_MASKER
from sakin.core.verdict import Drop, Dropped
from sakin.core.zstd import zstd
from sakin.publish.receipt import StagedBatch, first_problems
from sakin.v1 import document_pb2, topics_pb2

_OPTIONAL = ("html", "url", "date", "source", "language", "language_score")


def to_message(document: Document) -> document_pb2.Document:
    return document_pb2.Document(
        id=document.id,
        position=document.position,
        segments=document.segments,
        signals=document.signals,
        labels=document.labels,
        metadata_json=orjson.dumps(mask_value(NO_MASKER, document.metadata)).decode() if document.metadata else "",
        **{name: getattr(document, name) for name in _OPTIONAL},
    )


def from_message(message: document_pb2.Document) -> Document:
    metadata = orjson.loads(message.metadata_json) if message.metadata_json else None
    document = Document(message.segments, id=message.id, metadata=metadata)
    document.position, document.signals = message.position, dict(message.signals)
    document.labels = dict(message.labels)
    for name in _OPTIONAL:
        if message.HasField(name):
            setattr(document, name, getattr(message, name))
    return document


def to_verdict(outcome: Document | Dropped) -> document_pb2.Verdict:
    if isinstance(outcome, Document):
        return document_pb2.Verdict(document=to_message(outcome))
    drop = outcome.drop
    outcome.document.html = None  # nothing reads a dropped page again
    return document_pb2.Verdict(
        document=to_message(outcome.document),
        drop=document_pb2.Drop(
            stage=outcome.stage, reason=drop.reason, value=drop.value, limit=drop.limit, detail=drop.detail
        ),
    )


def pack_batch(batch: Batch) -> bytes:
    summary = StagedBatch(
        header=batch.header,
        problems=first_problems(batch.problems),
        cpu_seconds=batch.cpu_seconds,
        characters=batch.characters,
    )
    message = topics_pb2.Batch(
        summary_json=summary.model_dump_json(),
        documents=map(to_message, batch.documents),
        dropped=map(to_verdict, batch.dropped),
    )
    return zstd.compress(message.SerializeToString(), 1)


def unpack_batch(body: bytes) -> Batch:
    message = topics_pb2.Batch.FromString(zstd.decompress(body))
    summary = StagedBatch.model_validate_json(message.summary_json)
    dropped = [
        Dropped(
            from_message(verdict.document), drop.stage, Drop(drop.reason, drop.value, drop.limit, drop.detail or None)
        )
        for verdict in message.dropped
        for drop in [verdict.drop]
    ]
    return Batch(
        summary.header,
        list(map(from_message, message.documents)),
        dropped,
        summary.problems,
        summary.cpu_seconds,
        Counter(summary.characters),
    )
