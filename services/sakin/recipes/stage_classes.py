"""Finds a stage's class: a built-in one by its name, a user's own by its import path."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from sakin.core.errors import RecipeError
from sakin.core.ledger import DEDUP
from sakin.core.pipeline import PII
from sakin.core.stage import BaseStage, Stage

# In the order in which they run. Named by path, so that only the stages in use are imported.
BUILT_IN = {
    "url": "sakin.stages.url.stage:UrlStage",
    "extract": "sakin.stages.extract.stage:ExtractStage",
    "language": "sakin.stages.language.stage:LanguageStage",
    "normalize": "sakin.stages.normalize.stage:NormalizeStage",
    "code": "sakin.stages.code.stage:CodeStage",
    "quality": "sakin.stages.quality.stage:QualityStage",
    "safety": "sakin.stages.safety.stage:SafetyStage",
    "score": "sakin.stages.score.stage:ScoreStage",
    "decontam": "sakin.stages.decontam.stage:DecontamStage",
    "pii": "sakin.stages.pii.stage:PiiStage",
    "dedup": "sakin.stages.dedup.stage:DedupStage",
}


def built_in_stage(name: str) -> type[BaseStage[Any]]:
    module, _, attribute = BUILT_IN[name].partition(":")
    stage_class: type[BaseStage[Any]] = getattr(import_module(module), attribute)
    return stage_class


def own_stage(name: str, use: str, folders: list[Path]) -> type[BaseStage[Any]]:
    """`use` is a built-in stage, or `module:Class`. The module may be installed, or lie in one of the folders."""
    if use in BUILT_IN.keys() - {PII, DEDUP}:
        return built_in_stage(use)
    module, _, attribute = use.rpartition(":" if ":" in use else ".")
    sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]
    try:
        stage_class = getattr(import_module(module), attribute)
    except (ImportError, AttributeError, ValueError) as error:
        raise RecipeError(f"{name}.use: cannot import {use} (write it as module:Class): {error}") from error
    if not (isinstance(stage_class, type) and issubclass(stage_class, Stage)):
        raise RecipeError(f"{name}.use: {use} is not a subclass of sakin.Stage")
    return stage_class
