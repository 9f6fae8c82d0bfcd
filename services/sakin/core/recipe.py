"""A resolved recipe: every stage that runs, in order, with every setting filled in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated, Any, Literal

import orjson
from pydantic import Field

from sakin.core.override import Override, merged
from sakin.core.stage import BaseStage, Settings, StageSettings

SEED, WRITE, OVERRIDES, WHEN = "seed", "write", "overrides", "when"
NOT_STAGES = (SEED, "read", WRITE, OVERRIDES)

Content = Literal["text", "code", "chat", "documents"]


class ReadSettings(Settings):
    content: Content = "text"
    max_record_bytes: Annotated[int, Field(ge=1024, le=2**30)] = 16 * 2**20


class WriteSettings(Settings):
    group_by_language: bool = False


@dataclass(frozen=True)
class Step:
    name: str
    family: type[BaseStage[Any]]  # whose `variant` gives the class
    stage_class: type[BaseStage[Any]]
    settings: StageSettings
    use: str | None = None  # of a stage that the recipe adds

    def values_with(self, changes: Sequence[Mapping[str, Any]]) -> tuple[type[BaseStage[Any]], dict[str, Any]]:
        """The class that the changes lead to, and those of the settings that it has."""
        values, alternatives = self.settings.model_dump(), self.settings.alternatives
        if self.family.variant(reduce(merged, changes, values)) is not self.stage_class:
            values = self.settings.model_dump(exclude_defaults=True)  # the other class has defaults of its own
        for change in changes:
            if any(change.keys() & group for group in alternatives):
                replaced = {key for group in alternatives if not change.keys() & group for key in group}
                values = {key: value for key, value in values.items() if key not in replaced}
            values = merged(values, change)
        stage_class = self.family.variant(values)
        return stage_class, {key: value for key, value in values.items() if key in stage_class.Settings.model_fields}

    def overridden(self, changes: Sequence[Mapping[str, Any]]) -> "Step":
        if not changes:
            return self
        stage_class, values = self.values_with(changes)
        return replace(self, stage_class=stage_class, settings=stage_class.Settings.model_validate(values))


@dataclass(frozen=True)
class Recipe:
    seed: int
    read: ReadSettings
    write: WriteSettings
    steps: tuple[Step, ...]
    overrides: tuple[Override, ...]

    def resolved(self) -> dict[str, Any]:
        """As plain data in the form of a recipe file."""
        sections: dict[str, Any] = {SEED: self.seed, "read": self.read.model_dump(mode="json")}
        previous = "read"
        for step in self.steps:
            origin = {"use": step.use, "after": previous} if step.use else {}
            hidden = {"enabled"} if step.settings.enabled else set()
            sections[step.name] = origin | step.settings.model_dump(mode="json", exclude=hidden)
            previous = step.name
        # Masking is the one stage that a recipe has without naming it.
        sections.setdefault("pii", {"enabled": False})
        overrides = {each.name: {WHEN: dict(each.when), **each.sections} for each in self.overrides}
        return sections | {WRITE: self.write.model_dump(mode="json"), OVERRIDES: overrides}

    def settings_of(self, step: Step) -> Iterator[StageSettings]:
        """Its own, and those that each override gives it."""
        yield step.settings
        for override in self.overrides:
            if step.name in override.sections:
                yield step.overridden([override.sections[step.name]]).settings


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
