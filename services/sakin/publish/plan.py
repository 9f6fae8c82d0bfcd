"""The plan: everything that decides a snapshot's content, fixed when the snapshot begins."""

import hashlib
import uuid
from importlib.metadata import version
from typing import Any

import orjson
from pydantic import BaseModel, Field

from sakin.core.layout import FORMAT_VERSION, ShardFormat
from sakin.core.masking import mask_value
from sakin.core.pipeline import Pipeline
from sakin.core.recipe import differences
from sakin.core.rule import Rule
from sakin.core.stage import StageSettings
from sakin.stores.files import without_credentials

_LIBRARIES = ("sakin", "numpy", "numba", "pyarrow")


class Trial(BaseModel):
    """A run over a part of its input."""

    limit: int | None
    sample: float | None
    input_files: int
    input_digest: str
    input_weight: float


class Plan(BaseModel):
    format_version: int = FORMAT_VERSION
    # Tells this snapshot from an earlier one of the same name.
    token: str = Field(default_factory=lambda: uuid.uuid4().hex)
    format: ShardFormat
    recipe: dict[str, Any]  # masked
    recipe_hash: str
    seed: int
    stage_versions: dict[str, int]
    models: dict[str, str]  # checksums of models and lists
    libraries: dict[str, str]
    signals: list[str]
    labels: list[str] = []
    rules: dict[str, list[Rule]] = {}  # by stage, without the overrides
    trial: Trial | None
    # What a snapshot that is older than a setting is taken to have for it.
    defaults: dict[str, dict[str, Any]] = Field(default={}, exclude=True)

    @property
    def added_columns(self) -> list[str]:
        """Those that the stages add to kept and dropped rows alike."""
        return [*self.labels, *self.signals]

    @property
    def has_chats(self) -> bool:
        return bool(self.recipe["read"]["content"] == "chat")

    def changes_from(self, stored: "Plan") -> list[str]:
        """Why work done under `stored` cannot be continued under this plan. Library versions may differ."""
        filled = {
            name: self.defaults[name] | section for name, section in stored.recipe.items() if name in self.defaults
        }
        changes = list(differences(stored.recipe | filled, self.recipe))
        if self.recipe == stored.recipe and self.recipe_hash != stored.recipe_hash:
            changes.append("a setting that holds personal data has changed")
        if not changes:
            changes += differences(stored.models, self.models, "the checksum of ")
            changes += differences(stored.stage_versions, self.stage_versions, "the version of the stage ")
        changes += differences(stored._options(), self._options(), "--")
        if stored.trial and self.trial and stored.trial.input_digest != self.trial.input_digest:
            changes.append("the input files of this trial run are not the same")
        return changes

    def _options(self) -> dict[str, Any]:
        return {"format": self.format} | (self.trial.model_dump(include={"limit", "sample"}) if self.trial else {})


def without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: without_secrets(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_secrets(item) for item in value]
    return without_credentials(value) if isinstance(value, str) else value


def _defaults(settings: StageSettings) -> dict[str, Any]:
    return type(settings).model_construct().model_dump(mode="json", exclude={"enabled"}, warnings=False)


def plan_for(pipeline: Pipeline, shard_format: ShardFormat, trial: Trial | None) -> Plan:
    recipe, stages = without_secrets(pipeline.recipe.resolved()), pipeline.stages
    libraries = [*_LIBRARIES, *(library for stage in stages.values() for library in stage.libraries)]
    return Plan(
        format=shard_format,
        recipe=mask_value(pipeline.masker, recipe),
        recipe_hash=hashlib.sha256(orjson.dumps(recipe)).hexdigest(),
        seed=pipeline.recipe.seed,
        stage_versions={name: stage.version for name, stage in stages.items()},
        models={f"{name}.{key}": digest for name, stage in stages.items() for key, digest in stage.assets.items()},
        libraries={library: version(library) for library in libraries},
        signals=list(pipeline.signals),
        labels=list(pipeline.labels),
        rules={name: list(stage.base.rules) for name, stage in stages.items() if stage.base and stage.base.rules},
        trial=trial,
        defaults={step.name: _defaults(step.settings) for step in pipeline.recipe.steps},
    )
