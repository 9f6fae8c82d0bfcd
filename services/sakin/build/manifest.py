"""A build's plan, which fixes its content, and the manifest and card that describe its result."""

from typing import Any, Literal

import yaml
from pydantic import BaseModel

from sakin.core.funnel import FunnelStep, funnel_of
from sakin.core.layout import FORMAT_VERSION, MANIFEST
from sakin.core.ledger import Ledger
from sakin.publish.receipt import Shard


class BuildPlan(BaseModel):
    format_version: int = FORMAT_VERSION
    kind: Literal["build"] = "build"
    spec: dict[str, Any]  # masked
    priority: list[str]
    files: dict[str, str]  # a digest of each input's files and their versions
    models: dict[str, str]


class Portion(BaseModel):
    phase: str
    group: str
    available: int
    planned: int
    planned_share: float
    tokens: int | None = None
    share: float | None = None

    @property
    def epochs(self) -> float:
        return (self.planned if self.tokens is None else self.tokens) / (self.available or 1)


class BuildManifest(BuildPlan):
    libraries: dict[str, str]
    snapshots: dict[str, dict[str, Any]]  # by location: how each was made
    tokenizer: dict[str, Any] | None
    notices: list[str]
    problems: list[str]
    ledger: Ledger
    inputs: dict[str, Ledger]
    edits: dict[str, dict[str, int]]
    mix: list[Portion]
    holdout: dict[str, int]
    shards: list[Shard]

    def funnel(self) -> list[FunnelStep]:
        return funnel_of(self.ledger, (), {})


def _table(head: list[str], rows: list[list[Any]]) -> str:
    """A group's name may come from a crawled field, so it is set as code."""

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return f"`{' '.join(value.replace('`', ' ').replace('|', ' ').split())}`"
        return f"{value:,}" if isinstance(value, int) else f"{value or 0:.4g}"

    lines = [head, ["---"] * len(head), *(list(map(cell, row)) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _block(data: Any) -> str:
    text = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    return "".join(f"    {line}\n" for line in text.splitlines())


def render_card(manifest: BuildManifest) -> str:
    unit, kind = "tokens" if manifest.tokenizer else "bytes", manifest.spec["output"]["format"]
    splits = [
        {"split": split, "path": f"{split}/*.{kind}"} for split in ("train", "holdout")[: 1 + bool(manifest.holdout)]
    ]
    header = {"configs": [{"config_name": "default", "data_files": splits}]} if kind in ("parquet", "jsonl") else {}
    inputs = [[name, each.read, each.total_dropped, each.kept] for name, each in manifest.inputs.items()]
    mix = [[each.phase, each.group, each.available, each.tokens or 0, each.share, each.epochs] for each in manifest.mix]
    drops = [[step.stage, reason, count] for step in manifest.funnel() for reason, count in step.reasons.items()]
    sections = {
        "Sources": _table(["Input", "Documents", "Dropped", "Used"], inputs),
        "Mix": _table(["Phase", "Group", f"Available {unit}", "Taken", "Share", "Epochs"], mix),
        "Dropped in this build": _table(["Pass", "Reason", "Documents"], drops)
        + "\n"
        + _block({"edits": manifest.edits}),
        "Tokenizer": _block({"tokenizer": manifest.tokenizer, "notices": manifest.notices}),
        "This build's settings": _block({key: getattr(manifest, key) for key in ("spec", "models", "libraries")}),
        "The snapshots' filters, with their versions, limits and counts": _block(manifest.snapshots),
    }
    train, held = sum(each.tokens or 0 for each in manifest.mix), sum(manifest.holdout.values())
    summary = f"{train:,} {unit} to train on and {held:,} held out, built by sakin. `{MANIFEST}` has the checksums."
    body = "".join(f"\n## {title}\n\n{text}" for title, text in sections.items())
    front = f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n" if header else ""
    return f"{front}{summary}\n{body}"
