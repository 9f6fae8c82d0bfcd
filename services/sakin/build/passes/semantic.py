"""SemDeDup: embeds each document, clusters them by k-means, and compares them within a cluster and with benchmarks."""

import math
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sakin.build.corpus import Chunk, Corpus, Counts, Numbers, Workplace, live_rows, texts_of, with_values, without
from sakin.build.shuffle import WITHIN_BITS, database, found_in, places_of, rows_of, write_by_part
from sakin.build.spec import Semantic
from sakin.core.errors import RecipeError
from sakin.scorers.embeddings import Embedder, Vectors, unit_length
from sakin.stages.decontam.items import read_items
from sakin.stores.assets import fetch_asset
from sakin.stores.objects import replacing

NAME = "semantic"

_SETTING = f"passes.{NAME}"
_SAMPLE, _ROUNDS, _BLOCK = 100_000, 15, 1024
_MOST_CLUSTERS, _MOST_PARTS, _CLUSTERS_A_PART = _SAMPLE // 10, 256, 16
_SHORTEST_PASSAGE = 20


@cache
def _embedder(model: str, max_tokens: int) -> Embedder:
    return Embedder(model, max_tokens, _SETTING)


def _save(path: Path, **arrays: Vectors | Numbers) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def _nearest(vectors: Vectors, others: Vectors) -> tuple[Numbers, Vectors]:
    """For each vector, the most similar of the others, and the cosine."""
    nearest, cosines = np.zeros(len(vectors), np.int64), np.zeros(len(vectors), np.float32)
    for at in range(0, len(vectors), _BLOCK):
        similar = vectors[at : at + _BLOCK] @ others.T
        nearest[at : at + _BLOCK], cosines[at : at + _BLOCK] = similar.argmax(axis=1), similar.max(axis=1)
    return nearest, cosines


def _embed_benchmarks(work: Workplace, settings: Semantic) -> None:
    setting = f"{_SETTING}.benchmarks"
    items = (
        item
        for each in settings.benchmarks
        for item in read_items(fetch_asset(each.path, setting), each.fields, setting)
    )
    if not (texts := [text for item in items for text in item.main if len(text) >= _SHORTEST_PASSAGE]):
        raise RecipeError(f"{setting} has no item of {_SHORTEST_PASSAGE} characters or more")
    _save(work.folder / NAME / "items.npz", vectors=_embedder(settings.model, settings.max_tokens).embed(texts))


def _embed(chunk: Chunk, settings: Semantic) -> int:
    table, embedder = chunk.read(), _embedder(settings.model, settings.max_tokens)
    texts, contaminated = dict(texts_of(table, live_rows(table, settings))), []
    if settings.benchmarks:
        items = np.load(chunk.work.folder / NAME / "items.npz")["vectors"]
        # Line by line, since one item hardly moves a whole page's embedding.
        for row, text in list(texts.items()):
            passages = [line for line in text.split("\n") if len(line) >= _SHORTEST_PASSAGE]
            if (_nearest(embedder.embed(passages), items)[1] >= settings.benchmark_threshold).any():
                contaminated.append(row)
                del texts[row]
    rows, vectors = np.array(list(texts), np.int64), embedder.embed(list(texts.values()))
    _save(chunk.path(NAME, "npz"), rows=rows, vectors=vectors, contaminated=np.array(contaminated, np.int64))
    return len(rows)


def _find_centres(chunks: list[Chunk], count: int, clusters: int, seed: int) -> None:
    """Spherical k-means on a sample. The centres are then put in a chain, each the nearest to the one before."""
    rng, drawn = np.random.default_rng(seed), []
    for chunk in chunks:
        vectors = np.load(chunk.path(NAME, "npz"))["vectors"]
        drawn.append(vectors[rng.random(len(vectors)) * count < _SAMPLE])
    sample = np.concatenate(drawn)
    centres = sample[rng.choice(len(sample), min(clusters, len(sample)), replace=False)]
    for _ in range(_ROUNDS):
        sums = centres * np.float32(1e-3)  # so that an empty cluster stays where it is
        np.add.at(sums, _nearest(sample, centres)[0], sample)
        centres = unit_length(sums)
    for at in range(1, len(centres) - 1):
        following = at + int((centres[at:] @ centres[at - 1]).argmax())
        centres[[at, following]] = centres[[following, at]]
    _save(chunks[0].work.folder / NAME / "centres.npz", centres=centres)


def _assign(chunk: Chunk, parts: int) -> None:
    stored, centres = np.load(chunk.path(NAME, "npz")), np.load(chunk.work.folder / NAME / "centres.npz")["centres"]
    clusters, _ = _nearest(vectors := stored["vectors"], centres)
    columns = {
        "place": places_of(chunk, stored["rows"]),
        "cluster": clusters,
        "part": (clusters % parts).astype(np.int16),
    }
    packed = pa.array([vector.tobytes() for vector in vectors], pa.binary())
    write_by_part(chunk.path(f"{NAME}/members", "parquet"), pa.table(columns | {"vector": packed}))


def _earlier_twins(vectors: Vectors, threshold: float | None) -> Numbers:
    """For each, the most similar earlier one that reaches the threshold, or -1."""
    twins, best = np.full(len(vectors), -1), np.full(len(vectors), -np.inf)
    for at in range(0, len(vectors) if threshold is not None else 0, _BLOCK):
        rows = np.arange(at, min(at + _BLOCK, len(vectors)))
        for start in range(0, at + 1, _BLOCK):
            similar = vectors[rows] @ vectors[start : start + _BLOCK].T
            similar[start + np.arange(similar.shape[1]) >= rows[:, None]] = -np.inf
            better = similar.max(axis=1) > best[rows]
            twins[rows[better]], best[rows[better]] = (
                start + similar.argmax(axis=1)[better],
                similar.max(axis=1)[better],
            )
    return np.where(best >= (threshold or 0), twins, -1)


def _along_main_axis(vectors: Vectors) -> Vectors:
    """From 0 up to 1, in the direction in which the cluster spreads most."""
    spread = vectors - vectors.mean(axis=0)
    axis = spread[0]
    for _ in range(_ROUNDS):
        axis = unit_length(spread.T @ (spread @ axis))
    return (np.argsort(np.argsort(spread @ axis, kind="stable")) / len(vectors)).astype(np.float32)


def _compare(part: int, work: Workplace, settings: Semantic) -> None:
    schema = pa.schema({"place": pa.int64(), "twin": pa.int64(), "neighbourhood": pa.float64()})
    with (
        database(work, members=f"{NAME}/members") as connection,
        replacing(work.folder / NAME / "found" / f"{part}.parquet") as temporary,
        pq.ParquetWriter(temporary, schema) as file,
    ):
        for (cluster,) in connection.sql(f"SELECT DISTINCT cluster FROM members WHERE part = {part}").fetchall():
            query = f"SELECT place, vector FROM members WHERE part = {part} AND cluster = {cluster} ORDER BY place"
            members = connection.sql(query).to_arrow_table()
            places = members["place"].to_numpy()
            vectors = np.frombuffer(b"".join(members["vector"].to_pylist()), np.float32).reshape(len(places), -1)
            twins = _earlier_twins(vectors, settings.threshold)
            columns = [
                places,
                np.where(twins >= 0, places[twins], -1),
                cluster + _along_main_axis(vectors).astype(float),
            ]
            file.write_table(pa.table(columns, schema=schema))


def _apply(chunk: Chunk, table: pa.Table, compared: bool) -> tuple[pa.Table, Counts]:
    table = without(table, np.load(chunk.path(NAME, "npz"))["contaminated"], NAME, "paraphrased_benchmark")
    if compared:
        places, twins, neighbourhoods = (column.to_numpy() for column in found_in(chunk, NAME).columns)
        table = with_values(table, rows := rows_of(places), neighbourhood=neighbourhoods)
        table = without(table, rows[twins >= 0], NAME, "same_meaning", duplicate_of=twins[twins >= 0] >> WITHIN_BITS)
    return table, {}


def deduplicate_by_meaning(corpus: Corpus, settings: Semantic) -> None:
    steps = corpus.steps
    if settings.benchmarks:
        steps.once(f"{NAME}/benchmarks", _embed_benchmarks, corpus.work, settings)
    if count := sum(steps.map(f"{NAME}/embed", _embed, corpus.chunks, settings)):
        clusters = min(math.ceil(count / settings.cluster_size), _MOST_CLUSTERS)
        parts = min(math.ceil(clusters / _CLUSTERS_A_PART), _MOST_PARTS)
        steps.once(f"{NAME}/centres", _find_centres, corpus.chunks, count, clusters, corpus.seed)
        steps.map(f"{NAME}/assign", _assign, corpus.chunks, parts)
        steps.map(f"{NAME}/compare", _compare, range(parts), corpus.work, settings)
    corpus.rewrite(NAME, _apply, count > 0)
