"""Cleans documents that a Python program has in hand, without files or worker processes."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from sakin.core import pipeline
from sakin.core.batch import Batch, BatchHeader, Cursor
from sakin.core.document import Document
from sakin.core.errors import InputError
from sakin.core.ledger import DEDUP, READ, Ledger
from sakin.core.verdict import Drop, Dropped
from sakin.publish.duplicates import EXACT, NEAR, find_duplicates
from sakin.recipes.layers import Assignments
from sakin.recipes.resolve import load_recipe
from sakin.sources.batches import BATCH_BYTES
from sakin.sources.records import ReadOptions, Refused
from sakin.sources.rows import document_from_row
from sakin.stores.band_index import MemoryIndex

_BATCH_DOCUMENTS = 256

Item = str | Mapping[str, Any] | Document


class Pipeline:
    """Remembers what it has seen, so later calls are deduplicated against earlier ones."""

    def __init__(
        self,
        recipe: str | os.PathLike[str] = "web",
        *,
        set: Assignments = (),
        only: str | Iterable[str] | None = None,
        text_field: str = "text",
        id_field: str = "id",
    ) -> None:
        self._stages = pipeline.Pipeline(load_recipe(os.fspath(recipe), set, only))
        read = self._stages.recipe.read
        self._options = ReadOptions(text_field, id_field, read.max_record_bytes, read.content)
        self._index = MemoryIndex()
        self.ledger = Ledger()

    def clean(self, items: Iterable[Item]) -> Iterator[Document]:
        """The kept documents, in order. Items are strings, mappings or Documents, and are not changed."""
        return (outcome for outcome in self.judge(items) if isinstance(outcome, Document))

    def judge(self, items: Iterable[Item]) -> Iterator[Document | Dropped]:
        """One outcome for each item, in order: the kept document, or why it was dropped."""
        if isinstance(items, str | Mapping | Document):
            raise TypeError("give an iterable of documents, such as a list")
        batch, size = _new_batch(), 0
        for item in items:
            size += self._add(batch, item)
            if size >= BATCH_BYTES or len(batch.documents) + len(batch.dropped) == _BATCH_DOCUMENTS:
                yield from self._outcomes(batch)
                batch, size = _new_batch(), 0
        yield from self._outcomes(batch)

    def _add(self, batch: Batch, item: Item) -> int:
        position = self.ledger.read + len(batch.documents) + len(batch.dropped)
        parsed: Document | Refused
        if isinstance(item, Document):
            parsed = copy.copy(item)
            parsed.signals, parsed.labels = dict(item.signals), dict(item.labels)
        else:
            row = dict(item) if isinstance(item, Mapping) else {self._options.text_field: item}
            parsed = document_from_row(row, self._options, f"item {position}")
        if isinstance(parsed, Refused) and parsed.drop.reason == "no_text_field" and position == 0:
            raise InputError(self._stages.masker.mask(str(parsed.drop.detail)).replace("--text-field", "text_field="))
        document = parsed if isinstance(parsed, Document) else parsed.document or Document()
        document.position, document.id = position, document.id or f"0-{position}"
        if isinstance(parsed, Refused):
            batch.dropped.append(Dropped(document, READ, parsed.drop))
        else:
            batch.documents.append(document)
        return len(document.html or document.text)

    def _outcomes(self, batch: Batch) -> list[Document | Dropped]:
        self._stages.clean(batch, samples=_BATCH_DOCUMENTS)
        bands, left = self._stages.bands(batch), {document.position: document for document in batch.documents}
        positions = np.array(list(left), np.int64)
        self._index.offer(batch.header.part, bands, positions)
        duplicates = find_duplicates(self._index, bands, positions)
        for position, original, exact, lost in zip(*(column.tolist() for column in duplicates), strict=True):
            batch.dropped.append(Dropped(left.pop(position), DEDUP, Drop(EXACT if exact else NEAR, lost), original))
        batch.documents = list(left.values())
        self.ledger.add(batch.ledger())
        return batch.outcomes()


def _new_batch() -> Batch:
    return Batch(BatchHeader(0, Cursor(), Cursor()))
