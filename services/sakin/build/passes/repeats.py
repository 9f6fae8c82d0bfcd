"""Cuts out paragraphs, sentences and long substrings that stand earlier in the corpus."""

from typing import Any

import numpy as np
import pyarrow as pa

from sakin.build.corpus import BYTES_A_CHUNK, Chunk, Corpus, Counts, live_rows, texts_of, with_values, without
from sakin.build.passes.units import Settings, at_sentences, merged_spans, units_of
from sakin.build.shuffle import REPEATS, WITHIN_BITS, found_in, places_of, rows_of, shuffle
from sakin.build.spec import Sentences, Substrings
from sakin.text.sentences import without_spans

_BYTES_A_TOKEN, _BYTES_A_SENTENCE = 5, 100


def _keys(chunk: Chunk, table: pa.Table, settings: Settings) -> dict[str, Any]:
    keys, places = [np.empty(0, np.uint64)], [np.empty(0, np.int64)]
    for row, text in texts_of(table, live_rows(table, settings)):
        keys.append(units_of(text, settings).keys)
        places.append(places_of(chunk, row, np.arange(len(keys[-1]))))
    return {"key": np.concatenate(keys), "place": np.concatenate(places)}


def _apply(chunk: Chunk, table: pa.Table, name: str, settings: Settings) -> tuple[pa.Table, Counts]:
    places = found_in(chunk, name)["place"].to_numpy()
    rows, firsts = np.unique(rows_of(places), return_index=True)
    left, removed = [], 0
    for (_, text), own in zip(texts_of(table, rows), np.split(places, firsts)[1:], strict=True):
        units, repeated = units_of(text, settings), own & (1 << WITHIN_BITS) - 1
        spans = merged_spans(units.starts[repeated], units.ends[repeated])
        # Under min_tokens characters cannot be as many tokens, so what is given back is no repeat itself.
        cuts = at_sentences(text, spans, settings.min_tokens) if isinstance(settings, Substrings) else spans
        left.append(without_spans(text, cuts))
        removed += len(text) - len(left[-1])
    too_short = np.array([len(text) < settings.min_characters_left for text in left], np.bool_)
    table = without(with_values(table, rows, text=left), rows[too_short], name, "nothing_left")
    return table, {"documents_cut": len(rows), "characters_cut": removed}


def cut_repeats(corpus: Corpus, name: str, settings: Settings) -> None:
    is_window = isinstance(settings, Substrings)
    length = settings.min_tokens if isinstance(settings, Substrings) else 1
    length = settings.in_a_row if isinstance(settings, Sentences) else length
    # A unit that overlaps its own first occurrence would take that with it.
    query = f"SELECT place FROM ({REPEATS}) WHERE place >= first + {length}"
    shuffle(corpus, name, query, BYTES_A_CHUNK / (_BYTES_A_TOKEN if is_window else _BYTES_A_SENTENCE), _keys, settings)
    corpus.rewrite(name, _apply, name, settings)
