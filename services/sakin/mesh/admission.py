"""What a submission may name. Whoever can submit must not thereby read the service's files or run code."""

from pathlib import Path
from typing import Any

import orjson

from sakin.core.errors import RecipeError, suggest
from sakin.core.recipe import Recipe
from sakin.mesh.settings import MeshSettings
from sakin.recipes.layers import LANGUAGE_FILES, assignment_layers, bundled_recipes
from sakin.recipes.resolve import load_recipe
from sakin.recipes.stage_classes import BUILT_IN
from sakin.stores.allowed import is_allowed, only_from
from sakin.stores.files import common_crawl, without_credentials
from sakin.v1.control_pb2 import SubmitRequest


def allowed_prefixes(settings: MeshSettings) -> list[str]:
    """Never the private area, which holds raw text."""
    store = settings.store
    usual = [common_crawl(), "/".join(store.split("/")[:3]) if store.startswith("s3://") else store]
    if settings.host in ("127.0.0.1", "::1", "localhost") and Path.cwd() != Path("/"):
        usual.append(str(Path.cwd()))
    feeds = [watch.prefix for watch in settings.watch] + ([common_crawl()] if settings.follow_from else [])
    return [f"!{settings.private_root}", *(settings.allow or usual), *feeds]


def _files_named(recipe: Recipe) -> set[str]:
    return {address for step in recipe.steps for each in recipe.settings_of(step) for address in each.addresses()}


def requested_recipe(request: SubmitRequest, own: Recipe, pinned: dict[str, Any] | None, allowed: list[str]) -> Recipe:
    base: str | dict[str, Any] = request.recipe or pinned or own.resolved()
    if request.recipe.startswith("{"):
        base = orjson.loads(request.recipe)
    elif request.recipe and request.recipe not in bundled_recipes():
        raise RecipeError(f'the service has no recipe "{request.recipe}"; {suggest(request.recipe, bundled_recipes())}')
    asked = [
        base if request.recipe and isinstance(base, dict) else {},
        *(layer.sections for layer in assignment_layers(request.overrides)),
    ]
    own_stages = [None, *BUILT_IN, *(step.use for step in own.steps)]
    for name, section in (item for sections in asked for item in sections.items()):
        if name == LANGUAGE_FILES:
            raise RecipeError(f"{name}: name them in a recipe file, which `sakin submit` reads where it runs")
        if name == "extends" or (isinstance(section, dict) and section.get("use") not in own_stages):
            raise RecipeError(f"{name}: a stage of your own must be in the service's recipe (SAKIN_RECIPE)")
    recipe = load_recipe(base, request.overrides, list(request.only) or None)
    trusted = _files_named(own) | (set() if request.recipe.startswith("{") else _files_named(load_recipe(base)))
    with only_from(allowed):
        for address in _files_named(recipe) - trusted:
            if not is_allowed(address):
                raise RecipeError(
                    f"{without_credentials(address)} lies outside what this service may read; see SAKIN_ALLOW"
                )
    return recipe
