"""k-anonymity: a name beside an address is masked, with it, unless k documents have the pair."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from sakin.build.corpus import Chunk, Corpus, Counts, live_rows, texts_of, with_values
from sakin.build.passes.duplicates import DOCUMENTS_A_CHUNK
from sakin.build.shuffle import found_in, places_of, rows_of, shuffle
from sakin.build.spec import Anonymity
from sakin.stages.pii.addresses import postal_addresses
from sakin.stages.pii.finder import joined
from sakin.stages.pii.presidio import Presidio
from sakin.stages.pii.replacements import canonical
from sakin.stages.pii.window import Span

NAME = "anonymity"

_RARE = """SELECT place, name_start, name_end, address_start, address_end FROM keys
    WHERE key IN (SELECT key FROM keys GROUP BY key HAVING count(DISTINCT place) < {k})"""
_SPANS = ("name_start", "name_end", "address_start", "address_end")


@cache
def _presidio(*models: tuple[str, str]) -> Presidio:
    return Presidio(dict(models))


def _pairs(text: str, language: str | None, settings: Anonymity) -> Iterator[tuple[Span, Span]]:
    found = list(_presidio(*settings.presidio.items()).spans(text, language))
    addresses = joined([*postal_addresses(text), *(span for span in found if span.kind == "address")], [])
    names = sorted(span for span in found if span.kind == "name")
    for address in addresses:
        first = bisect_left(names, address.start - settings.max_distance, key=lambda name: name.end)
        last = bisect_left(names, address.end + settings.max_distance, key=lambda name: name.start)
        # A street may be named after someone.
        yield from ((name, address) for name in names[first:last] if not address.start <= name.start < address.end)


def _keys(chunk: Chunk, table: pa.Table, settings: Anonymity) -> dict[str, Any]:
    found, languages = [], table["language"].to_pylist()
    for row, text in texts_of(table, live_rows(table, settings)):
        for pair in _pairs(text, languages[row], settings):
            key = xxh3_64_intdigest(b"".join(canonical(kind, text[start:end]) for start, end, kind in pair))
            found.append((key, places_of(chunk, row), *pair[0][:2], *pair[1][:2]))
    keys, *others = np.array(found, np.uint64).reshape(-1, 2 + len(_SPANS)).T
    return {"key": keys} | {name: each.astype(np.int64) for name, each in zip(("place", *_SPANS), others, strict=True)}


def _apply(chunk: Chunk, table: pa.Table) -> tuple[pa.Table, Counts]:
    found, by_row = found_in(chunk, NAME), defaultdict[int, list[Span]](list)
    for row, pair in zip(rows_of(found["place"].to_numpy()).tolist(), found.to_pylist(), strict=True):
        by_row[row] += [Span(pair[f"{kind}_start"], pair[f"{kind}_end"], kind) for kind in ("name", "address")]
    rows, masked, fields = np.array(sorted(by_row), np.int64), [], []
    for row, text in texts_of(table, rows):
        pieces, done, metadata = [], 0, table["metadata"][row].as_py()
        for start, end, kind in joined(by_row[row], []):
            pieces += [text[done:start], marker := f"[{kind.upper()}]"]
            metadata, done = metadata and metadata.replace(orjson.dumps(text[start:end]).decode()[1:-1], marker), end
        masked.append("".join([*pieces, text[done:]]))
        fields.append(metadata)
    return with_values(table, rows, text=masked, metadata=fields), {"pairs_masked": len(found)}


def anonymise(corpus: Corpus, settings: Anonymity) -> None:
    shuffle(corpus, NAME, _RARE.format(k=settings.k), DOCUMENTS_A_CHUNK, _keys, settings)
    corpus.rewrite(NAME, _apply)
