"""Dedup across all inputs: documents that share a key form a cluster, of which the lowest number stays."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_64_intdigest

from sakin.build.corpus import (
    ROW_BITS,
    Chunk,
    Corpus,
    Counts,
    Numbers,
    Workplace,
    live_rows,
    texts_of,
    with_values,
    without,
)
from sakin.build.shuffle import REPEATS, WITHIN_BITS, places_of, shuffle
from sakin.build.spec import Duplicates
from sakin.core.document import Document
from sakin.core.ledger import DEDUP
from sakin.stages.dedup.stage import DedupSettings, DedupStage
from sakin.stores.objects import replacing
from sakin.text.characters import classify, lower_case
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import Hashes, combine
from sakin.text.shingles import shingles, simplified_words

DOCUMENTS_A_CHUNK = 20_000  # if they are short

_BITS, _SIMHASH_WORDS = 64, 2
# Equal fingerprints are made one first, or a thousand copies would give half a million pairs.
_WITHIN_RADIUS = """WITH kinds AS (SELECT key, mark, min(place) AS place FROM keys GROUP BY ALL)
    SELECT a.place, b.place AS first FROM kinds a JOIN kinds b USING (key)
        WHERE a.place > b.place AND bit_count(xor(a.mark, b.mark)) <= {radius}
    UNION ALL SELECT a.place, b.place FROM keys a JOIN kinds b USING (key, mark) WHERE a.place > b.place"""


@cache
def _bander(settings: str) -> DedupStage:
    return DedupStage(DedupSettings.model_validate_json(settings))


def band_keys(chunk: Chunk, table: pa.Table, rows: Numbers, settings: DedupSettings) -> dict[str, Any]:
    documents = [Document(text) for _, text in texts_of(table, rows)]
    if settings.exact_fields or settings.tokens == "code":
        columns = table.select(["id", "url", "date", "source", "language", "metadata"]).take(rows).to_pylist()
        for document, row in zip(documents, columns, strict=True):
            document.metadata = orjson.loads(row.pop("metadata") or "{}") | row
    bands = _bander(settings.model_dump_json()).bands(documents)
    return {"key": bands.ravel(), "place": places_of(chunk, rows).repeat(bands.shape[1])}


def _minhash_keys(chunk: Chunk, table: pa.Table, settings: Duplicates) -> dict[str, Any]:
    banding = settings.minhash.model_copy(update={"near": settings.minhash.near and settings.method == "minhash"})
    return band_keys(chunk, table, live_rows(table, settings), banding)


@compiled
def simhash(hashes: Hashes) -> np.uint64:
    """Each bit is that of most of the hashes."""
    fingerprint = np.uint64(0)
    for bit in range(_BITS):
        ones, place = np.uint64(0), np.uint64(bit)
        for value in hashes:
            ones += value >> place & np.uint64(1)
        fingerprint |= np.uint64(2 * ones > len(hashes)) << place
    return fingerprint


@compiled
def _block_keys(fingerprints: Hashes, masks: Hashes) -> Hashes:
    keys = np.empty((len(fingerprints), len(masks)), np.uint64)
    for row, fingerprint in enumerate(fingerprints):
        for column, mask in enumerate(masks):
            keys[row, column] = combine(mask, fingerprint & mask)
    return keys.ravel()


def _masks(radius: int) -> Hashes:
    """Cut into radius + 2 blocks, two fingerprints within the radius agree on two whole blocks."""
    blocks = [sum(1 << bit for bit in range(block, _BITS, radius + 2)) for block in range(radius + 2)]
    return np.array([first | second for first, second in combinations(blocks, 2)], np.uint64)


def _fingerprint(text: str) -> np.uint64:
    chars, kinds = classify(text)
    words = shingles(simplified_words(lower_case(chars), kinds, False), _SIMHASH_WORDS)
    return simhash(np.unique(words)) if len(words) else np.uint64(xxh3_64_intdigest(text.encode()))


def _simhash_keys(chunk: Chunk, table: pa.Table, settings: Duplicates) -> dict[str, Any]:
    rows, masks = live_rows(table, settings), _masks(settings.radius)
    marks = np.array([_fingerprint(text) for _, text in texts_of(table, rows)], np.uint64)
    places = places_of(chunk, rows).repeat(len(masks))
    return {"key": _block_keys(marks, masks), "place": places, "mark": marks.repeat(len(masks))}


@compiled_leaf
def _root(forest: Numbers, document: int) -> int:
    """An entry is the parent's number plus one; a root's is minus the others in its cluster."""
    root = document
    while forest[root] > 0:
        root = forest[root] - 1
    while forest[document] > 0:
        parent = forest[document] - 1
        forest[document] = root + 1
        document = parent
    return root


@compiled_leaf
def unite(forest: Numbers, ones: Numbers, others: Numbers) -> None:
    for at in range(len(ones)):
        one, other = _root(forest, ones[at]), _root(forest, others[at])
        if one != other:
            forest[min(one, other)] += forest[max(one, other)] - 1
            forest[max(one, other)] = min(one, other) + 1


@compiled_leaf
def _point_at_roots(forest: Numbers, documents: Numbers) -> None:
    for document in documents:
        _root(forest, document)


def _cluster(work: Workplace, chunks: int) -> None:
    """Union-find in a sparse file, of which only the duplicates' pages are ever touched."""

    def pairs() -> Iterator[list[Numbers]]:
        for file in sorted((work.folder / DEDUP / "found").glob("*.parquet")):
            for batch in pq.ParquetFile(file).iter_batches():
                yield [column.to_numpy() >> WITHIN_BITS for column in batch.columns]

    with replacing(work.folder / DEDUP / "forest") as temporary:
        forest = np.memmap(temporary, np.int64, "w+", shape=chunks << ROW_BITS)
        for ones, others in pairs():
            unite(np.asarray(forest), ones, others)
        for both in pairs():
            _point_at_roots(np.asarray(forest), np.concatenate(both))
        forest.flush()


def _apply(chunk: Chunk, table: pa.Table, settings: Duplicates) -> tuple[pa.Table, Counts]:
    forest, rows = np.memmap(chunk.work.folder / DEDUP / "forest", np.int64, "r"), live_rows(table, settings)
    entries = np.asarray(forest[chunk.first + rows])
    roots = np.where(entries > 0, entries - 1, chunk.first + rows)
    table = with_values(table, rows, cluster_size=1 - np.asarray(forest[roots]))
    return without(table, rows[entries > 0], DEDUP, "duplicate", duplicate_of=roots[entries > 0]), {}


def deduplicate(corpus: Corpus, settings: Duplicates) -> None:
    if settings.method == "simhash":
        query, keys = _WITHIN_RADIUS.format(radius=settings.radius), len(_masks(settings.radius))
        shuffle(corpus, DEDUP, query, DOCUMENTS_A_CHUNK * keys, _simhash_keys, settings)
    else:
        keys = 1 + settings.minhash.banding()[0]
        shuffle(corpus, DEDUP, REPEATS, DOCUMENTS_A_CHUNK * keys, _minhash_keys, settings)
    corpus.steps.once(f"{DEDUP}/cluster", _cluster, corpus.work, len(corpus.chunks))
    corpus.rewrite(DEDUP, _apply, settings)
