"""The pipelines of a service. They live in a child process, so that a crash or a hang costs only the child."""

import gc
import logging
from collections.abc import Sequence
from typing import Any

import orjson

from sakin.core.errors import SakinError
from sakin.core.pipeline import Pipeline
from sakin.core.recipe import differences
from sakin.publish.plan import Plan, plan_for
from sakin.recipes.resolve import load_recipe
from sakin.sources.batches import SourceReader

_PIPELINES_KEPT = 8


class Refusal(SakinError):
    """This worker's models or stages are not those that the snapshot began with."""


class Engine:
    def __init__(self, hosted: Sequence[str]) -> None:
        logging.lastResort = logging.NullHandler()  # libraries log pieces of pages
        gc.set_threshold(200_000)
        self.hosted = hosted
        self.reader: tuple[str, SourceReader] | None = None
        self._pipelines: dict[bytes, Pipeline] = {}

    def pipeline(self, recipe: dict[str, Any], plan: Plan | None) -> Pipeline:
        key = orjson.dumps([recipe, plan and [plan.models, plan.stage_versions]])
        self._pipelines[key] = self._pipelines.pop(key) if key in self._pipelines else self._load(recipe, plan)
        if len(self._pipelines) > _PIPELINES_KEPT:
            del self._pipelines[next(iter(self._pipelines))]
        return self._pipelines[key]

    def _load(self, recipe: dict[str, Any], plan: Plan | None) -> Pipeline:
        try:
            pipeline = Pipeline(load_recipe(recipe), self.hosted)
        except SakinError as error:
            raise Refusal(str(error)) from None
        here = plan_for(pipeline, "parquet", None)
        for mine, theirs in ((here.models, plan.models), (here.stage_versions, plan.stage_versions)) if plan else ():
            if changes := list(differences({key: theirs.get(key) for key in mine}, mine)):
                raise Refusal("; ".join(changes))
        return pipeline
