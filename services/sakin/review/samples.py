"""A fair sample of each reason's drops."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow.compute as pc

from sakin.core.ledger import ERASE
from sakin.core.sampling import SAMPLE_CHARACTERS, sample_rank
from sakin.publish.receipt import Receipt
from sakin.publish.shard_files import Row, StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.review.marks import Line, differing_excerpt, marked_excerpt
from sakin.review.results import rows_at
from sakin.review.survey import every

_SHOWN = 5
_COLUMNS = ("position", "id", "url", "stage", "reason", "value", "limit", "detail", "duplicate_of", "text")

Reason = tuple[str, str]  # with its stage


class Sample(NamedTuple):
    row: Row
    lines: list[Line]
    original: Row | None = None
    original_lines: Sequence[Line] = ()


def _reasons(part: Receipt) -> set[Reason]:
    return {(stage, reason) for stage, reasons in part.ledger.dropped.items() for reason in reasons if stage != ERASE}


def _with_rare_reasons(snapshot: Snapshot, parts: Sequence[Receipt]) -> list[Receipt]:
    chosen, seen = list(parts), {reason for part in parts for reason in _reasons(part)}
    for part in snapshot.receipts:
        if not _reasons(part) <= seen:
            chosen.append(part)
            seen |= _reasons(part)
    return chosen


def samples_of(snapshot: Snapshot, parts: Sequence[Receipt]) -> dict[Reason, list[Sample]]:
    """The lowest ranks of all these parts are among the lowest of each, which have their text."""
    found: dict[Reason, list[Row]] = defaultdict(list)
    for part in _with_rare_reasons(snapshot, parts):
        drops = StoredShard(snapshot.store, part.dropped.path).read(_COLUMNS)
        for stage, reason in _reasons(part):
            is_own = pc.and_(pc.equal(drops["stage"], stage), pc.equal(drops["reason"], reason))
            rows = drops.filter(pc.and_(is_own, drops["id"].is_valid()))
            rows = rows.filter(rows["text"].is_valid()) or every(rows, max(len(rows) // _SHOWN, 1))
            best = found[stage, reason]
            best += rows.to_pylist()
            best.sort(key=lambda row: (row["text"] is None, sample_rank(snapshot.plan.seed, row["position"])))
            del best[_SHOWN:]
    winners = {row["duplicate_of"] for rows in found.values() for row in rows} - {None}
    originals = rows_at(snapshot, winners, ["id", "url", "text"])

    def sample(row: Row) -> Sample:
        if original := originals.get(row["duplicate_of"]):
            ours, theirs = row["text"], (original["text"] or "")[:SAMPLE_CHARACTERS]
            return Sample(row, differing_excerpt(ours, theirs), original, differing_excerpt(theirs, ours))
        return Sample(row, marked_excerpt(row["text"], row["reason"], row["detail"]))

    return {reason: list(map(sample, rows)) for reason, rows in found.items()}
