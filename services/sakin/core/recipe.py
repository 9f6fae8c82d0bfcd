"""A resolved recipe: every stage that runs, in order, with every setting filled in."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, ConfigDict, Field

from sakin.core.stage import BaseStage, StageSettings


class ReadSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    max_record_bytes: Annotated[int, Field(ge=1024, le=2**30)] = 16 * 2**20


@dataclass(frozen=True)
class Step:
    name: str
    stage_class: type[BaseStage[Any]]
    settings: StageSettings
    use: str | None = None  # the import path of a user's own stage


@dataclass(frozen=True)
class Recipe:
    seed: int
    read: ReadSettings
    steps: tuple[Step, ...]

    def resolved(self) -> dict[str, Any]:
        """As plain data in the form of a recipe file."""
        sections: dict[str, Any] = {"seed": self.seed, "read": self.read.model_dump(mode="json")}
        previous = "read"
        for step in self.steps:
            origin = {"use": step.use, "after": previous} if step.use else {}
            sections[step.name] = origin | step.settings.model_dump(mode="json", exclude={"enabled"})
            previous = step.name
        # Masking is the one stage that a recipe has without naming it.
        return sections | ({} if "pii" in sections else {"pii": {"enabled": False}})


def differences(before: Mapping[str, Any], now: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """A line for each dotted key whose value differs."""
    for key in {**before, **now}:
        old, new = before.get(key), now.get(key)
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            yield from differences(old, new, f"{prefix}{key}.")
        elif old != new:
            yield f"{prefix}{key} was {_shown(old)} and is now {_shown(new)}"


def _shown(value: Any) -> str:
    return "on" if isinstance(value, Mapping) else "off" if value is None else orjson.dumps(value).decode()
