"""Reads documents to train on, from any input that a run takes."""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

from sakin.core.batch import Cursor
from sakin.core.document import Document
from sakin.core.errors import InputError
from sakin.core.ledger import Ledger
from sakin.core.pipeline import Pipeline
from sakin.core.recipe import Recipe
from sakin.sources.batches import SourceReader
from sakin.sources.diagnosis import why_no_documents
from sakin.sources.grouping import group_into_sources
from sakin.sources.inputs import expand_inputs

log = logging.getLogger("sakin")


def read_documents(inputs: Sequence[str], recipe: Recipe, text_field: str, limit: int) -> Iterator[Document]:
    """The first that the recipe's stages keep, masked."""
    documents = _documents(inputs, Pipeline(recipe), text_field)
    yield from islice(documents, limit)
    if next(documents, None):
        log.warning("Only the first %s documents are used; shuffle sorted input, or raise --limit.", f"{limit:,}")


def _documents(inputs: Sequence[str], pipeline: Pipeline, text_field: str) -> Iterator[Document]:
    files = expand_inputs(inputs, "\0", log.warning, pipeline.recipe.read.content)
    ledger = Ledger()
    for source in group_into_sources(files, 0, text_field, "id", pipeline.masker.mask):
        for raw in SourceReader(source, pipeline.recipe, Cursor()):
            batch = pipeline.clean(raw.parsed())
            ledger.add(batch.ledger())
            for problem in batch.problems:
                log.warning("problem: %s", problem.message)
            yield from batch.documents
    if not ledger.kept:
        raise InputError(f"{', '.join(file.name for file in files[:3])}: {why_no_documents(ledger, [], sampled=False)}")
