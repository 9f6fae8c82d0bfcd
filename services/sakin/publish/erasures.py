"""What has been erased from a result, as hashes, so that the record does not hold the data."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote

import orjson
from pydantic import BaseModel

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.core.override import host_of
from sakin.stores.objects import ObjectStore, open_store


class _Request(BaseModel):
    date: str
    hashes: list[str]


def _hash(kind: str, value: str) -> str:
    return hashlib.sha256(f"sakin erase {kind} {value}".encode(errors="replace")).hexdigest()[:32]


def _plain_host(host: str) -> str:
    with suppress(UnicodeError):
        host = host if host.isascii() else host.encode("idna").decode()
    return host


def _with_scheme(url: str) -> str:
    return url if host_of(url) else f"//{url}"


def plain_url(url: str) -> str:
    """Without what differs between spellings of one page: scheme, port, `www.`, escapes, last slash, fragment."""
    url = _with_scheme(url.strip())
    host, rest = _plain_host(host_of(url) or ""), url.partition("#")[0].partition("//")[2]
    start = min((at for mark in "/?" if (at := rest.find(mark)) >= 0), default=len(rest))
    path, mark, query = unquote(rest[start:]).partition("?")
    return host.removeprefix("www.") + path.rstrip("/") + mark + query


def hashes_of(identifier: str | None, url: str | None) -> Iterator[str]:
    if identifier:
        yield _hash("id", identifier)
    if url:
        yield _hash("url", plain_url(url))
        labels = _plain_host(host_of(_with_scheme(url)) or "").split(".")
        yield from (_hash("host", ".".join(labels[at:])) for at in range(len(labels)))


class Erasures(NamedTuple):
    hashes: frozenset[str]
    digest: str  # empty if there are none

    def cover(self, identifier: str | None, url: str | None) -> bool:
        return not self.hashes.isdisjoint(hashes_of(identifier, url))


def _erasures(hashes: Iterable[str]) -> Erasures:
    ordered = sorted(set(hashes))
    return Erasures(frozenset(ordered), _hash("all", "".join(ordered)) if ordered else "")


def erasures_for(ids: Iterable[str], urls: Iterable[str], hosts: Iterable[str]) -> Erasures:
    names = (_plain_host(host_of(_with_scheme(host.removeprefix("*."))) or "") for host in hosts)
    given = {"id": ids, "url": map(plain_url, urls), "host": names}
    return _erasures(_hash(kind, value) for kind, values in given.items() for value in values)


def record_erasures(store: ObjectStore, erasures: Erasures) -> None:
    request = _Request(date=datetime.now(UTC).isoformat(timespec="seconds"), hashes=sorted(erasures.hashes))
    store.create(f"{layout.ERASURES}/{erasures.digest}.json", request.model_dump_json(indent=2).encode())


def read_erasures(snapshot: ObjectStore) -> Erasures:
    """The snapshot's own, and those of the output that it lies in."""
    hashes: list[str] = []
    for store in (snapshot, open_store(snapshot.root.rpartition("/")[0] or "/")):
        for key in (key for key in store.keys(layout.ERASURES) if key.endswith(".json")):
            try:
                hashes += _Request.model_validate(orjson.loads(store.read(key) or b"")).hashes
            except ValueError:
                raise SnapshotError(f"{store.root}/{key} is damaged; delete it and repeat that erasure") from None
    return _erasures(hashes)
