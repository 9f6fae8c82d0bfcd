"""Reads a recipe file, the recipes that it extends, and overrides, as layers of settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sakin.core.errors import RecipeError, suggest

_FOLDER = Path(__file__).parent

Overrides = Mapping[str, Any] | Iterable[str]


class Layer(NamedTuple):
    origin: str  # named in errors
    sections: dict[str, Any]
    folder: Path | None = None  # of a user's recipe file


def bundled_recipes() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.yaml"))


def summary_of(name: str) -> str:
    return (_FOLDER / f"{name}.yaml").read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def recipe_layers(recipe: str, beside: Path = Path(), extended_by: tuple[Path, ...] = ()) -> list[Layer]:
    """The most basic first."""
    bundled = recipe in bundled_recipes()
    path = _FOLDER / f"{recipe}.yaml" if bundled else beside / Path(recipe).expanduser()
    if not path.is_file():
        raise RecipeError(f'there is no recipe or file "{recipe}"; {suggest(recipe, bundled_recipes())}')
    if path.resolve() in extended_by:
        raise RecipeError(f"{path}: the recipe extends itself")
    sections = _parse(path)
    base = sections.pop("extends", None)
    layers = recipe_layers(str(base), path.parent, (*extended_by, path.resolve())) if base else []
    return [*layers, Layer(recipe, sections, None if bundled else path.resolve().parent)]


class _UniqueKeyLoader(yaml.SafeLoader):
    """YAML would let the second of two `quality:` sections silently replace the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in names[:number]:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _parse(path: Path) -> dict[str, Any]:
    try:
        sections = yaml.load(path.read_bytes(), _UniqueKeyLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise RecipeError(f"{path}:{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise RecipeError(f"{path}: not UTF-8 text: {' '.join(str(error).split())}") from None
    if not isinstance(sections, dict):
        raise RecipeError(f"{path}: a recipe maps stage names to settings, and may begin with `extends: web`")
    return {str(name): section for name, section in sections.items()}


def override_layers(overrides: Overrides) -> list[Layer]:
    """From `{"quality.min_words": 30}`, or from `["quality.min_words=30"]` with values in YAML."""
    overrides = [overrides] if isinstance(overrides, str) else overrides
    pairs = overrides.items() if isinstance(overrides, Mapping) else map(_parse_assignment, overrides)
    layers = []
    for key, value in pairs:
        section, dot, setting = key.strip().partition(".")
        plain = str(value) if isinstance(value, Path) else value
        layers.append(Layer("--set", {section: {setting: plain} if dot else plain}))
    return layers


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise RecipeError(f'--set takes STAGE.KEY=VALUE, not "{assignment}"')
    try:
        return key, yaml.safe_load(value)
    except yaml.YAMLError:
        raise RecipeError(f'--set {key}: "{value}" is not valid YAML; put it in quotes') from None
