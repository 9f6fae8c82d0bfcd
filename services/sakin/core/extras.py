"""Libraries that are installed only on request."""

from importlib.util import find_spec

from sakin.core.errors import RecipeError


def require_extra(extra: str, needed_by: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise RecipeError(f"{needed_by} needs {missing[0]}; run: pip install 'sakin[{extra}]'")
