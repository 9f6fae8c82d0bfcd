"""Confines reading to given prefixes, for a service that reads what others name."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from urllib.parse import unquote

_rules: ContextVar[Sequence[str] | None] = ContextVar("allowed", default=None)


class NotAllowed(PermissionError):
    pass


@contextmanager
def only_from(rules: Sequence[str] | None) -> Iterator[None]:
    """The first rule that covers an address decides. `!` before a prefix forbids it, and `*` is part of a name."""
    previous = _rules.set(rules)
    try:
        yield
    finally:
        _rules.reset(previous)


def _canonical(address: str) -> str:
    """Where the address really leads: past links, `..`, and a user name that looks like a host."""
    scheme, is_url, rest = address.partition("://")
    if not is_url:
        return os.path.realpath(os.path.expanduser(address))  # noqa: PTH111
    host, path = re.findall(r"(?s)\A([^/?#\\]*)(.*)", rest)[0]
    path = path if scheme == "s3" else unquote(re.split("[?#]", path)[0]).replace("\\", "/")
    return f"{scheme}://{host.rpartition('@')[2].lower()}{posixpath.normpath('/' + path.lstrip('/'))}"


def is_allowed(address: str) -> bool:
    rules, target = _rules.get(), _canonical(address) + "/"
    for rule in rules or ():
        prefix = re.escape(_canonical(rule.removeprefix("!")).rstrip("/") + "/")
        if re.match(prefix.replace(r"\*\*/", ".*").replace(r"\*", "[^/]*"), target):
            return not rule.startswith("!")
    return rules is None


def check_allowed(address: str) -> None:
    if _rules.get() is not None and not is_allowed(address):
        raise NotAllowed("it lies outside the prefixes that this service may read; see SAKIN_ALLOW")
