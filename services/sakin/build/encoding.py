"""Tokenises each chunk, and lists the facts about its documents that the schedule is made from."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sakin.build.corpus import COPIES, Chunk, live_rows, write_arrow
from sakin.build.shuffle import write_by_part
from sakin.build.spec import Spec
from sakin.scorers.tokenizer import Tokenizer

TOKENS, FACTS = "tokens", "facts"

_TEXTS_AT_ONCE = 256


@dataclass(frozen=True)
class Vocabulary:
    file: Path  # where every worker can reach it
    size: int
    eos: int
    bos: int | None

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype("<u2" if self.size <= 2**16 else "<u4")


@cache
def _tokenizer(vocabulary: Vocabulary) -> Tokenizer:
    tokenizer = Tokenizer(vocabulary.file)
    tokenizer.reserve(vocabulary.eos, vocabulary.bos)
    return tokenizer


def _tokenised(texts: pa.ChunkedArray, vocabulary: Vocabulary) -> pa.Array:
    """Each document's tokens as bytes."""
    before, after = (
        np.array([] if mark is None else [mark], vocabulary.dtype).tobytes()
        for mark in (vocabulary.bos, vocabulary.eos)
    )
    documents = [
        before + tokens.astype(vocabulary.dtype).tobytes() + after
        for at in range(0, len(texts), _TEXTS_AT_ONCE)
        for tokens in _tokenizer(vocabulary).encode(texts.slice(at, _TEXTS_AT_ONCE).to_pylist())
    ]
    return pa.array(documents, pa.binary())


def encode(chunk: Chunk, spec: Spec, vocabulary: Vocabulary | None) -> int:
    """Returns how many documents have the value that they are to be ordered by."""
    rows = live_rows(table := chunk.read())
    live, order = table.take(rows), spec.ordering
    tokens = _tokenised(live["text"], vocabulary) if vocabulary else None
    if vocabulary:
        write_arrow(chunk.path(TOKENS, "arrow"), pa.table({"row": rows, "tokens": tokens}))
    sizes = pc.binary_length(tokens if vocabulary else live["text"]).to_numpy().astype(np.int64)
    rank = (
        pc.list_element(live["signals"], spec.signals().index(order.signal)) if order.signal else live["neighbourhood"]
    )
    facts = {"document": chunk.first + rows, "source": live["source"], "member_of": live["group"], "rank": rank}
    facts |= {"size": sizes // (vocabulary.dtype.itemsize if vocabulary else 1), "part": np.zeros(len(rows), np.int16)}
    facts |= {COPIES: live[COPIES]} if spec.passes.upsample else {}
    write_by_part(chunk.path(FACTS, "parquet"), pa.table(facts))
    return len(rank) - int(rank.null_count)
