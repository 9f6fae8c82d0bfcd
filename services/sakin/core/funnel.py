"""A ledger as the steps by which documents thin out."""

from collections.abc import Iterable, Mapping

from pydantic import BaseModel

from sakin.core.ledger import READ, Ledger


class FunnelStep(BaseModel):
    stage: str
    entered: int
    dropped: int
    reasons: dict[str, int]  # the commonest first
    cpu_seconds: float


def funnel_of(ledger: Ledger, stages: Iterable[str], cpu_seconds: Mapping[str, float]) -> list[FunnelStep]:
    steps, left = [], ledger.read
    for stage in dict.fromkeys([READ, *stages, *ledger.dropped]):
        reasons = dict(sorted(ledger.dropped.get(stage, {}).items(), key=lambda item: (-item[1], item[0])))
        dropped, seconds = sum(reasons.values()), cpu_seconds.get(stage, 0.0)
        steps.append(FunnelStep(stage=stage, entered=left, dropped=dropped, reasons=reasons, cpu_seconds=seconds))
        left -= dropped
    return steps
