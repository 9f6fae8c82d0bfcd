"""The errors that sakin raises on purpose."""

from collections.abc import Iterable
from difflib import get_close_matches


class SakinError(Exception):
    """A failure whose message is meant for the user: what was wrong, where, and what to do."""


class RecipeError(SakinError):
    """A recipe or setting that cannot be used."""


class InputError(SakinError):
    """Input that cannot be found, read or turned into documents."""


class NoInput(InputError):
    """An address with no file behind it."""


class SnapshotError(SakinError):
    """A snapshot that this run may not write to."""


class Unavailable(SakinError):
    """An outside service is down. The work is tried again and never becomes a drop."""


class Misconfigured(Unavailable):
    """A service or device refuses in a way that waiting will not mend. It never becomes a drop either."""


def suggest(wrong: str, known: Iterable[str]) -> str:
    """The end of an error message about a name: the nearest right one, or all of them."""
    names = sorted(known)
    nearest = get_close_matches(wrong, names, 1, 0.5) or get_close_matches(wrong.lower(), names, 1, 0.5)
    return f"did you mean {nearest[0]}?" if nearest else f"choose from {', '.join(names)}"
