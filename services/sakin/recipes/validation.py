"""Validates a section of settings, and names the layer and the key of whatever is wrong."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sakin.core.errors import RecipeError
from sakin.core.stage import UnknownSetting
from sakin.recipes.layers import Layer

M = TypeVar("M", bound=BaseModel)


def origin_of(path: Sequence[str], layers: Sequence[Layer]) -> str:
    """That of the last layer to give the setting, or else the most of its path."""
    depths = [len(_given_part(path, layer.sections)) for layer in layers]
    return layers[max(range(len(layers)), key=lambda at: (depths[at], at))].origin


def _given_part(path: Sequence[Any], given: Any) -> list[str]:
    """Without what pydantic adds to a path, such as a list's indexes and a union's tags."""
    keys = []
    for key in path:
        if isinstance(given, Mapping) and key in given:
            keys.append(str(key))
            given = given[key]
    return keys


def validate(path: Sequence[str], model: type[M], values: Mapping[str, Any], layers: Sequence[Layer]) -> M:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
    place, cause = [*path, *_given_part(first["loc"], values)], first.get("ctx", {}).get("error")
    if isinstance(cause, UnknownSetting):
        origin = origin_of([*place, cause.key], layers)
        raise RecipeError(f"{origin}: {cause.message('.'.join(place))}")
    name, message = ".".join(place), first["msg"].removeprefix("Value error, ")
    if first["type"] == "missing":
        raise RecipeError(f"{origin_of(place, layers)}: {'.'.join([*place, str(first['loc'][-1])])} must be given")
    value = "" if isinstance(first["input"], Mapping) else f" is {first['input']!r}"
    raise RecipeError(": ".join(filter(None, [origin_of(place, layers), name + value, message])))
