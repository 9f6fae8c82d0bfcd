"""The manifest, which sums up a snapshot's receipts."""

from typing import Any

from pydantic import BaseModel

from sakin.core.funnel import FunnelStep, funnel_of
from sakin.core.layout import ShardFormat
from sakin.core.ledger import DEDUP, ERASE, READ, Ledger
from sakin.core.source import Problem, Source
from sakin.publish.plan import Trial
from sakin.publish.receipt import Account, Shard
from sakin.publish.snapshot import Snapshot


class Projection(BaseModel):
    """What the whole input of a trial run would give. Duplicates grow faster than this, so yield is at most so."""

    records: int
    kept: int
    kept_bytes: int
    core_hours: float


class Manifest(BaseModel):
    format_version: int
    snapshot: str
    format: ShardFormat
    seed: int
    recipe: dict[str, Any]
    recipe_hash: str
    stage_versions: dict[str, int]
    models: dict[str, str]
    libraries: dict[str, str]
    signals: list[str]
    labels: list[str] = []
    trial: Trial | None
    projection: Projection | None
    ledger: Ledger
    languages: dict[str, int]  # of the kept documents, the commonest first
    characters: dict[str, int] = {}  # of the text that has left each stage, and that is `kept`
    problems: list[Problem]
    cpu_seconds: dict[str, float]
    sources: list[Source]
    shards: list[Shard]

    def funnel(self) -> list[FunnelStep]:
        return funnel_of(self.ledger, self.stage_versions, self.cpu_seconds)


def manifest_of(snapshot: Snapshot, name: str) -> Manifest:
    plan, account = snapshot.plan, Account().add_all(snapshot.receipts)
    read = {receipt.source for receipt in snapshot.receipts}
    stages = [
        stage for stage in dict.fromkeys([READ, *plan.stage_versions, DEDUP, ERASE]) if stage in account.ledger.dropped
    ]
    account.ledger.dropped = {stage: dict(sorted(account.ledger.dropped[stage].items())) for stage in stages}
    return Manifest(
        **plan.model_dump(exclude={"token", "rules"}),
        snapshot=name,
        projection=_project(snapshot, plan.trial, account) if plan.trial else None,
        ledger=account.ledger,
        languages=dict(sorted(account.languages.items(), key=lambda item: (-item[1], item[0]))),
        characters=dict(sorted(account.characters.items())),
        problems=snapshot.open_problems(),
        cpu_seconds={stage: round(seconds, 3) for stage, seconds in account.cpu_seconds.items()},
        sources=[source for source in snapshot.sources.values() if source.number in read],
        shards=[shard for receipt in snapshot.receipts for shard in (receipt.kept, receipt.dropped)],
    )


def _project(snapshot: Snapshot, trial: Trial, account: Account) -> Projection | None:
    ends = {receipt.source: receipt.end for receipt in snapshot.receipts}
    passed = sum(snapshot.sources[number].weight * end.progress for number, end in ends.items())
    if not passed or not account.ledger.read:
        return None
    # Reading costs time for every record that is passed, and the rest only for those that are taken.
    by_input = trial.input_weight / passed
    by_records = by_input * sum(end.record for end in ends.values()) / account.ledger.read
    reading = account.cpu_seconds.get(READ, 0.0)
    return Projection(
        records=round(account.ledger.read * by_records),
        kept=round(account.ledger.kept * by_records),
        kept_bytes=round(sum(receipt.kept.bytes for receipt in snapshot.receipts) * by_records),
        core_hours=(reading * by_input + (sum(account.cpu_seconds.values()) - reading) * by_records) / 3600,
    )
