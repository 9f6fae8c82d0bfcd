"""The account of a run: records read = kept + dropped."""

from pydantic import BaseModel

READ = "read"
DEDUP = "dedup"
ERASE = "erase"


class Ledger(BaseModel):
    read: int = 0
    kept: int = 0
    dropped: dict[str, dict[str, int]] = {}  # by stage, then by reason

    def count_drop(self, stage: str, reason: str, count: int = 1) -> None:
        reasons = self.dropped.setdefault(stage, {})
        reasons[reason] = reasons.get(reason, 0) + count

    def add(self, other: "Ledger") -> None:
        self.read += other.read
        self.kept += other.kept
        for stage, reasons in other.dropped.items():
            for reason, count in reasons.items():
                self.count_drop(stage, reason, count)

    def dropped_by(self, stage: str) -> int:
        return sum(self.dropped.get(stage, {}).values())

    @property
    def total_dropped(self) -> int:
        return sum(map(self.dropped_by, self.dropped))

    @property
    def balanced(self) -> bool:
        return self.read == self.kept + self.total_dropped
