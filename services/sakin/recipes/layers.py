"""Reads a recipe file, the recipes that it extends, and `--set`, as layers of settings."""

import re
from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from sakin.core.errors import RecipeError, suggest
from sakin.core.recipe import OVERRIDES
from sakin.core.stage import Written, as_list, from_its_folder
from sakin.recipes import fineweb2

_FOLDER = Path(__file__).resolve().parent

LANGUAGE_FILES = "language_files"
_MOST_VALUES = 1_000_000
# What a pasted file may hold, and YAML's own messages do not name.
_STRAY = re.compile(
    r" *(?P<tab>\t)|(?P<code_fence>```)| *(?:\w+:|-)?(?:(?P<nonbreaking_space>\xa0)|(?P<wide_space>\u3000))"
)

Assignments = Mapping[str, Any] | Iterable[str]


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
    path = _FOLDER / f"{recipe}.yaml" if recipe in bundled_recipes() else beside / Path(recipe).expanduser()
    bundled = path.is_relative_to(_FOLDER)
    if not path.is_file():
        place = f"{extended_by[-1]}: extends: " if extended_by else ""
        raise RecipeError(f'{place}there is no recipe or file "{recipe}"; {suggest(recipe, bundled_recipes())}')
    if path.resolve() in extended_by:
        raise RecipeError(f"{path}: the recipe extends itself")
    folder = path.resolve().parent
    sections = _parse(path) if bundled else read_settings(path)
    if (bases := sections.pop("extends", [])) is None:
        raise RecipeError(f"{path}: extends has no value; name a recipe, such as web, or remove the line")
    bases = as_list(bases)
    layers = [each for base in bases for each in recipe_layers(str(base), folder, (*extended_by, path.resolve()))]
    return [*layers, Layer(recipe if bundled else str(path), sections, None if bundled else folder)]


def read_settings(path: Path) -> dict[str, Any]:
    """A user's file, whose relative paths will start from its folder."""
    sections: dict[str, Any] = _written_in(path.resolve().parent, _parse(path))
    return sections


def _written_in(folder: Path, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _written_in(folder, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_written_in(folder, item) for item in value]
    if isinstance(value, str):
        value = Written(value)
        value.folder = folder
    return value


def with_language_files(layers: Iterable[Layer]) -> list[Layer]:
    """Each of FineWeb-2's files becomes a layer, just below the one that names it."""
    expanded = []
    for layer in layers:
        for given in from_its_folder(as_list(layer.sections.get(LANGUAGE_FILES))):
            for path in fineweb2.files_in(Path(str(given)).expanduser()):
                expanded.append(Layer(str(path), {OVERRIDES: fineweb2.as_overrides(path, _parse(path))}))
        own = {name: section for name, section in layer.sections.items() if name != LANGUAGE_FILES}
        expanded.append(layer._replace(sections=own))
    return expanded


class _CheckingLoader(yaml.CSafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        waiting = [node]
        for _ in range(_MOST_VALUES):
            if not waiting:
                return super().construct_document(node)
            if isinstance(each := waiting.pop(), yaml.CollectionNode):
                waiting += chain.from_iterable(each.value) if isinstance(each, yaml.MappingNode) else each.value
            if len(waiting) > _MOST_VALUES:
                break
        raise yaml.MarkedYAMLError(problem=f"it has over {_MOST_VALUES:,} values, its aliases included")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """YAML would let the second of two `quality:` sections silently replace the first."""
        names = set()
        for key, _ in node.value:
            if str(key.value) in names:
                raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
            names.add(str(key.value))
            if isinstance(key, yaml.ScalarNode) and not key.tag.endswith(":merge"):
                key.tag = "tag:yaml.org,2002:str"  # or Norwegian's `no` would be false
        return super().construct_mapping(node, deep)


def _parse(path: Path) -> dict[str, Any]:
    try:
        sections = yaml.load(path.read_bytes(), _CheckingLoader)
    except yaml.MarkedYAMLError as error:
        line, cause = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem
        for number, text in enumerate(path.read_text("utf-8-sig", "replace").split("\n")[:line], 1):
            if stray := _STRAY.match(text):
                line, cause = number, f"a {stray.lastgroup} cannot stand here".replace("_", " ")
                break
        raise RecipeError(f"{path}:{line}: not valid YAML: {cause}") from None
    except yaml.YAMLError as error:
        raise RecipeError(f"{path}: not UTF-8 text: {' '.join(str(error).split())}") from None
    if not isinstance(sections, dict):
        raise RecipeError(f"{path}: it should map names to settings, such as `extends: web` in a recipe")
    return sections


def assignment_layers(overrides: Assignments) -> list[Layer]:
    """From `{"quality.min_words": 30}`, or from `["quality.min_words=30"]` with values in YAML."""
    overrides = [overrides] if isinstance(overrides, str) else overrides
    pairs = overrides.items() if isinstance(overrides, Mapping) else map(_parse_assignment, overrides)
    layers = []
    for key, value in pairs:
        nested: Any = str(value) if isinstance(value, Path) else value
        for name in reversed(key.strip().split(".")):
            nested = {name: nested}
        layers.append(Layer("--set", nested))
    return layers


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise RecipeError(f'--set takes STAGE.KEY=VALUE, not "{assignment}"')
    try:
        return key, yaml.load(value, _CheckingLoader)
    except yaml.YAMLError:
        raise RecipeError(f'--set {key}: "{value}" is not valid YAML; put it in quotes') from None
