"""What two snapshots differ in: settings, funnels and kept documents."""

import tempfile
from collections.abc import Iterator
from typing import Any, NamedTuple

import duckdb

from sakin.core.ledger import Ledger
from sakin.core.recipe import differences
from sakin.publish.receipt import Account
from sakin.publish.shard_files import Row, StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.review.results import rows_at

NOT_READ = "not in its input, or erased"

_LIMITS: dict[str, Any] = {"memory_limit": "512MB"}

# Ids repeat, so the first of a name is paired with the first, and so on.
_PAIRED = """
CREATE TABLE pairs AS
WITH named AS (SELECT *, row_number() OVER (PARTITION BY side, name ORDER BY position) AS nth FROM records)
SELECT a.position AS a, b.position AS b, a.text AS a_text, b.text AS b_text, a.fate AS a_fate, b.fate AS b_fate
FROM (FROM named WHERE side = 0) a FULL JOIN (FROM named WHERE side = 1) b USING (name, nth)
WHERE a.text IS NOT NULL OR b.text IS NOT NULL
"""


class Group(NamedTuple):
    """Documents that one snapshot keeps and the other does not, for one reason."""

    fate: str
    documents: int
    examples: list[Row]


class Comparison(NamedTuple):
    settings: list[str]
    ledgers: tuple[Ledger, Ledger]
    same: int
    edited: int
    edited_examples: list[tuple[Row, Row]]
    only: tuple[list[Group], list[Group]]


def compare(first: Snapshot, second: Snapshot, examples: int) -> Comparison:
    def row(snapshot: Snapshot, position: int) -> Row:
        return rows_at(snapshot, [position], ["id", "url", "text"])[position]

    with tempfile.TemporaryDirectory() as scratch, duckdb.connect(f"{scratch}/db", config=_LIMITS) as database:
        database.sql("CREATE TABLE records (side INT, name UHUGEINT, position BIGINT, text UBIGINT, fate TEXT)")
        for side, snapshot in enumerate((first, second)):
            _load(database, side, snapshot)
        database.sql(_PAIRED)

        def only(snapshot: Snapshot, own: str, other: str) -> list[Group]:
            groups = database.sql(
                f"SELECT coalesce({other}_fate, '{NOT_READ}'), count(*), min_by({own}, hash({own}), {examples + 1}) "
                f"FROM pairs WHERE {other}_text IS NULL GROUP BY 1 ORDER BY 2 DESC, 1"
            ).fetchall()
            return [Group(fate, count, [row(snapshot, at) for at in some[:examples]]) for fate, count, some in groups]

        [(same, edited)] = database.sql(
            "SELECT count(*) FILTER (a_text = b_text), count(*) FILTER (a_text != b_text) FROM pairs"
        ).fetchall()
        places = database.sql(f"SELECT a, b FROM pairs WHERE a_text != b_text ORDER BY hash(a) LIMIT {examples}")
        return Comparison(
            list(_changes(first, second)),
            (Account().add_all(first.receipts).ledger, Account().add_all(second.receipts).ledger),
            same,
            edited,
            [(row(first, a), row(second, b)) for a, b in places.fetchall()],
            (only(first, "a", "b"), only(second, "b", "a")),
        )


def _changes(first: Snapshot, second: Snapshot) -> Iterator[str]:
    a, b = first.plan, second.plan
    yield from differences(a.recipe, b.recipe)
    for field, prefix in (("models", "the checksum of "), ("stage_versions", "the stage "), ("libraries", "")):
        before, now = getattr(a, field), getattr(b, field)
        yield from differences(before, before | {key: now[key] for key in before if key in now}, prefix)
    names = [[file.name for source in each.sources.values() for file in source.files] for each in (first, second)]
    if names[0] != names[1]:
        shared = len({*names[0]} & {*names[1]})
        yield f"the input was {len(names[0])} files and is now {len(names[1])}, of which {shared} are in both"


def _load(database: duckdb.DuckDBPyConnection, side: int, snapshot: Snapshot) -> None:
    for receipt in snapshot.receipts:
        for shard, columns, values in (
            (receipt.kept, ["text"], "hash(text), NULL"),
            (receipt.dropped, ["stage", "reason"], "NULL, stage || '/' || reason"),
        ):
            database.register(
                "shard", StoredShard(snapshot.store, shard.path).read(["id", "url", "position", *columns])
            )
            name = "md5_number(concat(id, ' ', url))"
            database.sql(f"INSERT INTO records SELECT {side}, {name}, position, {values} FROM shard")
