"""Merges the layers of a recipe and validates every setting."""

from collections.abc import Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from sakin.core.errors import RecipeError, suggest
from sakin.core.ledger import DEDUP, READ
from sakin.core.override import merged
from sakin.core.pipeline import PII
from sakin.core.recipe import NOT_STAGES, OVERRIDES, SEED, WRITE, ReadSettings, Recipe, Step, WriteSettings
from sakin.recipes.layers import Assignments, Layer, assignment_layers, recipe_layers, with_language_files
from sakin.recipes.overrides import resolve_overrides, switched_on
from sakin.recipes.stage_classes import BUILT_IN, built_in_stage, own_stage
from sakin.recipes.validation import validate


def load_recipe(
    recipe: str | Path | dict[str, Any] = "web", overrides: Assignments = (), only: str | Iterable[str] | None = None
) -> Recipe:
    base = [Layer("the recipe", recipe)] if isinstance(recipe, dict) else recipe_layers(str(recipe))
    layers = with_language_files([*base, *assignment_layers(overrides)])
    sections = _merge(layers)
    read = validate([READ], ReadSettings, sections.pop(READ, {}), layers)
    write = validate([WRITE], WriteSettings, sections.pop(WRITE, {}), layers)
    given = sections.pop(OVERRIDES, {})
    for name in switched_on(given):
        if name in BUILT_IN:
            sections.setdefault(name, {"enabled": False})
    steps = [_step(name, sections[name], layers) for name in _in_order(sections)]
    running = [step for step in steps if step.settings.enabled or step.name in switched_on(given)]
    running = running if only is None else _select(running, only)
    return Recipe(_seed(layers), read, write, tuple(running), resolve_overrides(given, steps, running, layers))


def _seed(layers: Sequence[Layer]) -> int:
    seed = next((layer.sections[SEED] for layer in reversed(layers) if SEED in layer.sections), 0)
    if not isinstance(seed, int) or not 0 <= seed < 2**63:
        raise RecipeError(f"seed: give a whole number from 0 up, not {seed!r}")
    return seed


def _merge(layers: Sequence[Layer]) -> dict[str, dict[str, Any]]:
    # Masking is on in every recipe that does not turn it off.
    given: dict[str, list[dict[str, Any]]] = {PII: [{}]}
    for layer in layers:
        for name, settings in layer.sections.items():
            if name == SEED:
                continue
            is_own = isinstance(settings, dict) and "use" in settings
            if not (is_own or name in (*BUILT_IN, *NOT_STAGES, *given)):
                hint = suggest(name, {*BUILT_IN, *NOT_STAGES, "extends", *given})
                raise RecipeError(f'{layer.origin}: there is no stage "{name}"; {hint}')
            if not isinstance(settings, dict | None):
                raise RecipeError(f"{layer.origin}: {name} takes settings, such as {name}.enabled=false")
            given.setdefault(name, []).append(settings or {})
    return {name: reduce(merged, settings, {}) for name, settings in given.items()}


def _in_order(sections: dict[str, dict[str, Any]]) -> list[str]:
    """A stage that the recipe adds runs after the stage that it names, and by default just before pii."""
    order = [READ, *BUILT_IN]
    for name in (name for name in sections if name not in BUILT_IN):
        earlier = order[: order.index(PII)]
        after = sections[name].get("after", earlier[-1])
        if after not in earlier:
            raise RecipeError(f"{name}.after: {PII} and {DEDUP} always run last; {suggest(str(after), earlier)}")
        order.insert(order.index(after) + 1, name)
    return [name for name in order if name in sections]


def _step(name: str, section: dict[str, Any], layers: Sequence[Layer]) -> Step:
    if name in BUILT_IN:
        family, use = built_in_stage(name), None
    else:
        use = str(section["use"])
        family = own_stage(name, use, [*(layer.folder for layer in layers if layer.folder), Path.cwd()])
        section = {key: value for key, value in section.items() if key not in ("use", "after")}
    stage_class = family.variant(section)
    return Step(name, family, stage_class, validate([name], stage_class.Settings, section, layers), use)


def _select(steps: list[Step], only: str | Iterable[str]) -> list[Step]:
    wanted = {name.strip() for name in (only.split(",") if isinstance(only, str) else only)} - {""}
    names = [step.name for step in steps]
    if unknown := sorted(wanted - {*names, PII}):
        raise RecipeError(f'--only: the recipe runs no stage "{unknown[0]}"; {suggest(unknown[0], names)}')
    return [step for step in steps if step.name in wanted or step.name == PII]
