"""Checks a recipe's overrides against its stages."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from sakin.core.errors import RecipeError, suggest
from sakin.core.languages import language_setting
from sakin.core.override import HOST_KEY, LANGUAGE_KEY, Override, as_label
from sakin.core.recipe import OVERRIDES, WHEN, Step
from sakin.core.stage import as_list
from sakin.recipes.layers import Layer
from sakin.recipes.validation import origin_of, validate

_ENABLED, _AS_DEFAULT = "enabled", "as_default"
_BEFORE_LANGUAGE = ("url", "extract")


def switched_on(given: Mapping[str, Any]) -> set[str]:
    """The stages that run for some documents, whatever their own section says."""
    return {
        stage
        for override in given.values()
        if isinstance(override, Mapping) and override.get(_ENABLED, True)
        for stage, changes in override.items()
        if stage != WHEN and isinstance(changes, Mapping) and changes.get(_ENABLED) is True
    }


def resolve_overrides(
    given: Mapping[str, Any], steps: Sequence[Step], running: Sequence[Step], layers: Sequence[Layer]
) -> tuple[Override, ...]:
    by_name, overrides = {step.name: step for step in steps}, []
    for name, override in given.items():
        path = [OVERRIDES, name]
        if isinstance(override, Mapping) and not override.get(_ENABLED, True):
            continue
        if not isinstance(override, Mapping) or not isinstance(override.get(WHEN), Mapping):
            example = "{when: {language: de}, quality: {min_words: 30}}"
            raise RecipeError(f"{origin_of(path, layers)}: {OVERRIDES}.{name} needs `when`, as in {example}")
        sections = {}
        for stage, changes in override.items():
            if stage in (WHEN, _ENABLED, _AS_DEFAULT):
                continue
            if stage not in by_name or not isinstance(changes, Mapping):
                problem = "takes settings" if stage in by_name else f"is not in the recipe; {suggest(stage, by_name)}"
                raise RecipeError(f"{origin_of([*path, stage], layers)}: {OVERRIDES}.{name}: {stage} {problem}")
            if LANGUAGE_KEY in override[WHEN] and stage in _BEFORE_LANGUAGE:
                raise RecipeError(
                    f"{origin_of(path, layers)}: {OVERRIDES}.{name}: {stage} runs before the language is known"
                )
            if override.get(_AS_DEFAULT):
                changes = _without_later_settings(name, stage, changes, layers)
            sections[stage] = _checked([*path, stage], by_name[stage], changes, layers)
        if in_force := {step.name: sections[step.name] for step in running if sections.get(step.name)}:
            overrides.append(Override(name, _conditions([*path, WHEN], override[WHEN], layers), in_force))
    return tuple(overrides)


def _without_later_settings(
    name: str, stage: str, changes: Mapping[str, Any], layers: Sequence[Layer]
) -> dict[str, Any]:
    """A default gives way to what a later layer sets for the whole stage."""
    outranked: set[str] = set()
    for layer in layers:
        outranked |= set(layer.sections.get(stage) or ())
        own = (layer.sections.get(OVERRIDES) or {}).get(name) or {}
        outranked -= set(own.get(stage) or ())
    return {key: value for key, value in changes.items() if key not in outranked}


def _checked(path: list[str], step: Step, changes: Mapping[str, Any], layers: Sequence[Layer]) -> dict[str, Any]:
    stage_class, values = step.values_with([changes])
    settings = validate(path, stage_class.Settings, {**changes, **values}, layers)
    return _as_given(settings.model_dump(mode="json"), changes)


def _as_given(values: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """The validated values of just the keys that were given."""
    return {
        key: _as_given(values[key], value) if isinstance(value, Mapping) else values[key]
        for key, value in given.items()
        if key in values
    }


def _conditions(path: list[str], when: Mapping[str, Any], layers: Sequence[Layer]) -> dict[str, list[str]]:
    conditions = {}
    for key, wanted in when.items():
        values, place = as_list(wanted), f"{origin_of([*path, key], layers)}: {'.'.join([*path, key])}"
        if not values or any(isinstance(value, Mapping | list) for value in values):
            raise RecipeError(f"{place}: give a value, or a list of them")
        if key not in (known := (LANGUAGE_KEY, HOST_KEY)) and (meant := get_close_matches(key, known, 1, 0.85)):
            raise RecipeError(
                f"{place}: did you mean {meant[0]}? For an input field of this name, write metadata.{key}"
            )
        if key == HOST_KEY and any("/" in str(value) for value in values):
            raise RecipeError(f"{place}: give hosts such as example.org; `url` takes patterns for whole addresses")
        try:
            conditions[key] = [language_setting(each) if key == LANGUAGE_KEY else as_label(each) for each in values]
        except ValueError as error:
            raise RecipeError(f"{place}: {error}") from None
    return conditions
