"""Whether a file may be used: its licence against an allow list, and its repository against opt-outs."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from sakin.stores.text_files import read_entries
from sakin.text.licenses import with_spdx_names

PERMISSIVE = [
    *("0BSD", "Apache-2.0", "BlueOak-1.0.0", "BSD-2-Clause", "BSD-3-Clause", "BSD-3-Clause-Clear", "BSL-1.0"),
    *("CC0-1.0", "CNRI-Python", "HPND", "ISC", "MIT", "MIT-0", "MIT-CMU", "NCSA", "PostgreSQL", "PSF-2.0"),
    *("Python-2.0", "Unicode-3.0", "Unlicense", "UPL-1.0", "WTFPL", "X11", "Zlib"),
]

_VERSION_RANGE = re.compile(r"(?:\+|-only|-or-later)\Z")
_LONGEST_EXPRESSION = 1000
_HOSTED_AT = re.compile(r"\A(?:\w+://)?(?:[^/@]*@)?[^/:]+\.[a-z]+[/:]|\A@")


def _plain(name: str) -> str:
    return _VERSION_RANGE.sub("", name.lower())


class AllowList:
    def __init__(self, names: Iterable[str]) -> None:
        from license_expression import Licensing

        self._names, self._licensing = frozenset(map(_plain, names)), Licensing()
        self.allows = lru_cache(4096)(self._allows)

    def _allows(self, expression: str) -> bool:
        from license_expression import ExpressionError

        try:
            return len(expression) <= _LONGEST_EXPRESSION and self._holds(
                self._licensing.parse(with_spdx_names(expression))
            )
        except (ExpressionError, IndexError, RecursionError):
            return False

    def _holds(self, term: Any) -> bool:
        if isinstance(term, self._licensing.AND | self._licensing.OR):
            return (all if isinstance(term, self._licensing.AND) else any)(map(self._holds, term.args))
        # An exception only gives more than its licence does.
        return term is not None and _plain(getattr(term, "license_symbol", term).key) in self._names


def _repository(name: str) -> str:
    return _HOSTED_AT.sub("", name.strip().lower()).strip("/").removesuffix(".git").removesuffix("/*")


class OptOuts:
    """Owners and repositories, a line each."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._entries = {_repository(entry) for path in paths for entry in read_entries(path, "code.opt_out")}
        self._names = {entry.rpartition("/")[2] for entry in self._entries}

    def covers(self, repository: str) -> bool:
        """A repository whose owner is not known is covered by any entry with its name."""
        steps = _repository(repository).split("/")
        if len(steps) == 1:
            return steps[0] in self._names
        return not self._entries.isdisjoint([*steps, *map("/".join, pairwise(steps))])
