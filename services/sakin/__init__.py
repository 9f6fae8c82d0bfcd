"""sakin turns web crawls into training text for language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sakin.build.runner import build_dataset as build_dataset
    from sakin.build.runner import plan_dataset as plan_dataset
    from sakin.core.document import Document as Document
    from sakin.core.errors import SakinError as SakinError
    from sakin.core.errors import Unavailable as Unavailable
    from sakin.core.stage import Stage as Stage
    from sakin.core.stage import StageSettings as StageSettings
    from sakin.core.verdict import Drop as Drop
    from sakin.core.verdict import Dropped as Dropped
    from sakin.core.verdict import Keep as Keep
    from sakin.core.verdict import Verdict as Verdict
    from sakin.local.in_memory import Pipeline as Pipeline
    from sakin.local.runner import Result as Result
    from sakin.local.runner import run as run

# Imported on first use, so that `sakin --help` does not wait for numba and Arrow.
_MODULES = {
    "build.runner": ("build_dataset", "plan_dataset"),
    "core.document": ("Document",),
    "core.errors": ("SakinError", "Unavailable"),
    "core.stage": ("Stage", "StageSettings"),
    "core.verdict": ("Drop", "Dropped", "Keep", "Verdict"),
    "local.in_memory": ("Pipeline",),
    "local.runner": ("Result", "run"),
}
__all__ = sorted(name for names in _MODULES.values() for name in names)


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"sakin.{module}"), name)
    raise AttributeError(f"module 'sakin' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
