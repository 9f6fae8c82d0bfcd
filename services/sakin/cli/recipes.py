"""What `sakin recipes` prints."""

import yaml

from sakin.core.ledger import DEDUP
from sakin.core.recipe import Recipe
from sakin.core.stage import StageSettings
from sakin.recipes.layers import bundled_recipes, summary_of
from sakin.stages.dedup.stage import DedupSettings

_SIMILARITIES = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95)


def print_list() -> None:
    for name in bundled_recipes():
        print(f"{name:14}{summary_of(name)}")


def print_resolved(recipe: Recipe) -> None:
    """The curve is a comment, so that the output is itself a recipe file."""
    print(yaml.safe_dump(recipe.resolved(), sort_keys=False, allow_unicode=True), end="")
    for step in (step for step in recipe.steps if step.name == DEDUP):
        _print_curve("", step.settings)
        for override in recipe.overrides:
            if DEDUP in override.sections:
                _print_curve(f" in {override.name}", step.overridden([override.sections[DEDUP]]).settings)


def _print_curve(place: str, settings: StageSettings) -> None:
    if isinstance(settings, DedupSettings) and settings.enabled and settings.near:
        bands, rows = settings.banding()
        print(f"# With {bands} bands of {rows} rows, two texts{place} match by their Jaccard similarity:")
        for similarity in _SIMILARITIES:
            print(f"#   {similarity:.2f}  {1 - (1 - similarity**rows) ** bands:6.1%}")
