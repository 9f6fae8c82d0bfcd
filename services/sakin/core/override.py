"""Overrides: other settings for the documents of a language, a host or a field's value."""

import fnmatch
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sakin.core.document import Document
from sakin.core.masking import as_text, as_whole

LANGUAGE_KEY, HOST_KEY = "language", "host"

_HOST = re.compile(r"(?:[a-zA-Z][\w+.-]*+:)?//(?:[^/?#@]*+@)?([^/?#:]{1,255})")

Sections = Mapping[str, Mapping[str, Any]]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings are merged at every depth; anything else is replaced."""
    both = dict(base)
    for key, value in changes.items():
        before = both.get(key)
        both[key] = merged(before, value) if isinstance(before, Mapping) and isinstance(value, Mapping) else value
    return both


def as_label(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else as_text(as_whole(value))


def host_of(url: str | None) -> str | None:
    host = _HOST.match(url or "")
    return host[1].rstrip(".").lower() if host else None


def _any_of(patterns: Sequence[str]) -> str:
    return "|".join(map(fnmatch.translate, patterns))


def _host_test(patterns: Sequence[str]) -> Callable[[Document], bool]:
    wanted = re.compile(rf"(?:[^.]*+\.)*?(?:{_any_of(patterns)})", re.IGNORECASE)

    def test(document: Document) -> bool:
        host = host_of(document.url)
        return bool(host and wanted.match(host))

    return test


def _field_test(name: str, patterns: Sequence[str]) -> Callable[[Document], bool]:
    wanted = re.compile(_any_of(patterns))

    def test(document: Document) -> bool:
        found = document.field(name)
        values = found if isinstance(found, list) else [] if found is None else [found]
        return any(wanted.match(as_label(value)) for value in values)

    return test


@dataclass(frozen=True)
class Override:
    name: str
    when: Mapping[str, Sequence[str]]  # each key must have one of its values
    sections: Sections

    def allows(self, language: str | None) -> bool:
        return LANGUAGE_KEY not in self.when or language in self.when[LANGUAGE_KEY]

    @cached_property
    def tests(self) -> list[Callable[[Document], bool]]:
        """For all conditions but the language."""
        return [
            _host_test(patterns) if key == HOST_KEY else _field_test(key, patterns)
            for key, patterns in self.when.items()
            if key != LANGUAGE_KEY
        ]
