"""Merges the layers of a recipe and validates every setting."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sakin.core.errors import RecipeError, suggest
from sakin.core.ledger import DEDUP, READ
from sakin.core.pipeline import PII
from sakin.core.recipe import ReadSettings, Recipe, Step
from sakin.core.stage import NAMES_FILES
from sakin.recipes.layers import Layer, Overrides, override_layers, recipe_layers
from sakin.recipes.stage_classes import BUILT_IN, built_in_stage, own_stage

M = TypeVar("M", bound=BaseModel)
# Each setting's value, with the layer that gave it.
Section = dict[str, tuple[Any, Layer]]

_SEED = "seed"


def load_recipe(
    recipe: str | Path | dict[str, Any] = "web", overrides: Overrides = (), only: str | Iterable[str] | None = None
) -> Recipe:
    base = [Layer("the recipe", recipe)] if isinstance(recipe, dict) else recipe_layers(str(recipe))
    layers = [*base, *override_layers(overrides)]
    sections = _merge(layers)
    read = _validate(READ, ReadSettings, sections.pop(READ, {}))
    folders = [*(layer.folder for layer in layers if layer.folder), Path.cwd()]
    steps = [_step(name, sections[name], folders) for name in _in_order(sections)]
    steps = [step for step in steps if step.settings.enabled]
    return Recipe(_seed(layers), read, tuple(steps if only is None else _select(steps, only)))


def _seed(layers: list[Layer]) -> int:
    seed = next((layer.sections[_SEED] for layer in reversed(layers) if _SEED in layer.sections), 0)
    if not isinstance(seed, int) or not 0 <= seed < 2**63:
        raise RecipeError(f"seed: give a whole number from 0 up, not {seed!r}")
    return seed


def _merge(layers: list[Layer]) -> dict[str, Section]:
    # Masking is on in every recipe that does not turn it off.
    sections: dict[str, Section] = {PII: {}}
    for layer in layers:
        for name, settings in layer.sections.items():
            if name == _SEED:
                continue
            is_own = isinstance(settings, dict) and "use" in settings
            if not (is_own or name in (*BUILT_IN, READ, *sections)):
                hint = suggest(name, {*BUILT_IN, READ, _SEED, "extends", *sections})
                raise RecipeError(f'{layer.origin}: there is no stage "{name}"; {hint}')
            if not isinstance(settings, dict | None):
                raise RecipeError(f"{layer.origin}: {name} takes settings, such as {name}.enabled=false")
            sections.setdefault(name, {}).update({str(key): (value, layer) for key, value in (settings or {}).items()})
    return sections


def _in_order(sections: dict[str, Section]) -> list[str]:
    """A user's stage runs after the stage that it names, and by default just before pii."""
    order = [READ, *BUILT_IN]
    for name in (name for name in sections if name not in BUILT_IN):
        earlier = order[: order.index(PII)]
        after = sections[name]["after"][0] if "after" in sections[name] else earlier[-1]
        if after not in earlier:
            raise RecipeError(f"{name}.after: {PII} and {DEDUP} always run last; {suggest(str(after), earlier)}")
        order.insert(order.index(after) + 1, name)
    return [name for name in order if name in sections]


def _step(name: str, section: Section, folders: list[Path]) -> Step:
    if name in BUILT_IN:
        stage_class, use = built_in_stage(name).variant({key: value for key, (value, _) in section.items()}), None
    else:
        use = str(section["use"][0])
        stage_class = own_stage(name, use, folders)
        section = {key: given for key, given in section.items() if key not in ("use", "after")}
    return Step(name, stage_class, _validate(name, stage_class.Settings, section), use)


def _validate(name: str, model: type[M], section: Section) -> M:
    values = {}
    for key, (value, layer) in section.items():
        if key not in model.model_fields:
            hint = suggest(f"{name}.{key}", (f"{name}.{known}" for known in model.model_fields))
            raise RecipeError(f"{layer.origin}: there is no setting {name}.{key}; {hint}")
        names_files = layer.folder and NAMES_FILES in model.model_fields[key].metadata
        values[key] = _from_folder(layer.folder, value) if layer.folder and names_files else value
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if first["loc"] and (key := str(first["loc"][0])) in section:
            raise RecipeError(f"{section[key][1].origin}: {name}.{key} is {first['input']!r}: {cause}") from None
        raise RecipeError(f"{'.'.join([name, *map(str, first['loc'])])}: {cause}") from None


def _from_folder(folder: Path, value: Any) -> Any:
    if isinstance(value, list):
        return [_from_folder(folder, item) for item in value]
    return str(folder / Path(value).expanduser()) if isinstance(value, str) and "://" not in value else value


def _select(steps: list[Step], only: str | Iterable[str]) -> list[Step]:
    wanted = {name.strip() for name in (only.split(",") if isinstance(only, str) else only)} - {""}
    names = [step.name for step in steps]
    if unknown := sorted(wanted - {*names, PII}):
        raise RecipeError(f'--only: the recipe runs no stage "{unknown[0]}"; {suggest(unknown[0], names)}')
    return [step for step in steps if step.name in wanted or step.name == PII]
