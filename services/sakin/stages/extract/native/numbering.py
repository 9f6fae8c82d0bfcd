"""The marker of an item in an ordered list."""

from string import ascii_lowercase

from sakin.stages.extract.native.names import ATTRIBUTE
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import attribute

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_LABELS = {b"a": list(ascii_lowercase), b"i": ["x" * (n // 10) + _ROMAN_UNITS[n % 10] for n in range(1, 40)]}


def item_marker(page: Page, item: int, ordinal: int) -> str:
    """Markdown numbers only with digits, and a text may refer to "clause b". So a letter follows a bullet."""
    html, tags, attributes = page.scanned
    start, end = attribute(tags, attributes, int(page.tree.parent[item]), ATTRIBUTE["type"])
    style = bytes(html[start:end])
    if not 0 < ordinal <= len(labels := _LABELS.get(style.lower(), [])):
        return f"{ordinal}. "
    return f"- {labels[ordinal - 1].upper() if style.isupper() else labels[ordinal - 1]}. "
