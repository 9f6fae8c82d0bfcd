"""Decides which documents are trained on, how often, in what order and in which shard."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa

from sakin.build.allocation import Allotment
from sakin.build.corpus import Workplace
from sakin.build.encoding import FACTS
from sakin.build.shuffle import WITHIN_BITS, database, lot, save
from sakin.build.spec import Spec
from sakin.build.splits import LEAKS
from sakin.core.layout import HOLDOUT

SCHEDULE = "schedule"
HELD_OUT = -1  # in place of a phase's number


@contextmanager
def _splits(work: Workplace, spec: Spec) -> Iterator[Any]:
    """With the views `held`, and `train`, which has a row for each copy of a document."""
    folders = {"holdout": HOLDOUT, "leaks": f"{LEAKS}/found"} if spec.holdout else {}
    held = "document IN (FROM holdout)" if folders else "false"
    leaking = f"document IN (SELECT place >> {WITHIN_BITS} FROM leaks)" if folders else "false"
    copies = "unnest(range(copies)) AS copy" if spec.passes.upsample else "1 AS copies, 0 AS copy"
    with database(work, facts=FACTS, **folders) as connection:
        connection.execute(f"CREATE VIEW held AS FROM facts WHERE {held}")
        connection.execute(f"CREATE VIEW train AS SELECT *, {copies} FROM facts WHERE NOT ({held}) AND NOT ({leaking})")
        yield connection


def available_tokens(work: Workplace, spec: Spec) -> dict[str, int]:
    with _splits(work, spec) as connection:
        return dict(
            connection.sql("SELECT member_of, sum(size) FROM train GROUP BY ALL ORDER BY min(document)").fetchall()
        )


def _stretches(allotments: Sequence[Allotment]) -> pa.Table:
    """A group is one stream, epoch after epoch, and each phase takes the next stretch. So no document is favoured."""
    phases, used, rows = list(dict.fromkeys(each.phase for each in allotments)), Counter[str](), []
    for phase, group, available, tokens, _ in allotments:
        start, used[group] = used[group], used[group] + tokens
        for epoch in range(start // available, -(-used[group] // available)) if tokens else ():
            low, high = max(start - epoch * available, 0), min(used[group] - epoch * available, available)
            rows.append({"member_of": group, "phase": phases.index(phase), "epoch": epoch, "low": low, "high": high})
    return pa.Table.from_pylist(rows)


def _order(spec: Spec) -> str:
    order, drawn = spec.ordering, lot(spec.seed, "order", "document", "epoch")
    direction = "DESC" if order.descending else "ASC"
    keys = {"shuffle": drawn, "input": "epoch", "similarity": "epoch, rank"}
    return f"{keys.get(order.by, f'rank {direction} NULLS FIRST, {drawn}')}, document, epoch"


def make_schedule(work: Workplace, spec: Spec, allotments: Sequence[Allotment]) -> dict[str, list[Any]]:
    """Returns each shard's phase, documents and size; and the tokens that each group really gives to each phase."""
    # A document belongs to the stretch in which its middle lies.
    query = f"""
        WITH epochs AS (SELECT DISTINCT member_of, epoch FROM stretches),
        streams AS (
            SELECT *, sum(size) OVER (
                PARTITION BY member_of, epoch ORDER BY {lot(spec.seed, "epoch", "document", "use")}, document, use
            ) - size / 2 AS middle
            FROM (SELECT *, epoch * copies + copy AS use FROM train JOIN epochs USING (member_of))),
        taken AS (
            SELECT document, member_of, size, rank, use AS epoch, phase
                FROM streams JOIN stretches USING (member_of, epoch) WHERE middle >= low AND middle < high
            UNION ALL SELECT document, member_of, size, rank, 0, {HELD_OUT} FROM held),
        placed AS (
            SELECT *, (sum(size) OVER (PARTITION BY phase ORDER BY {_order(spec)}) - size)::BIGINT AS start
            FROM taken)
        SELECT document, member_of, size, epoch::INTEGER AS epoch, phase, start,
            start // {spec.output.shard_size} AS shard
        FROM placed ORDER BY document"""
    with _splits(work, spec) as connection:
        connection.register("stretches", _stretches(allotments))
        save(connection.sql(query), work.folder / SCHEDULE / "0.parquet")
    with database(work, schedule=SCHEDULE) as connection:
        shards = "SELECT phase, shard, count(*), sum(size) FROM schedule GROUP BY ALL ORDER BY ALL"
        given = "SELECT phase, member_of, sum(size) FROM schedule GROUP BY ALL ORDER BY ALL"
        return {"shards": connection.sql(shards).fetchall(), "given": connection.sql(given).fetchall()}
