"""Picks the input out of a list of files that may include sakin's own results."""

import re
from collections.abc import Callable
from functools import lru_cache

import orjson

from sakin.core import layout
from sakin.core.errors import InputError
from sakin.sources.listings import is_listing
from sakin.stores.files import PATIENCE_AT_START, open_file

_SHARD = re.compile(rf"(.*/)({layout.KEPT}|{layout.DROPPED})/\d{{8}}-\d{{5}}\.(?:parquet|jsonl)")
_BUILT = re.compile(
    rf"(.*?/)(?:({layout.TRAIN})|{layout.HOLDOUT}|{layout.INDEX}/\w+|{layout.DROPPED})/(?:\d\d-[\w.-]+-)?\d{{5,6}}\.(?:parquet|jsonl)"
)


def without_bookkeeping(addresses: list[str], notify: Callable[[str], None]) -> list[str]:
    """Of an earlier result only the kept shards are input, and only if no other files lie beside it."""
    listed, addresses = set(addresses), _without_holdouts(addresses)
    shards = [shard for shard in map(_SHARD.fullmatch, addresses) if shard]
    roots = {address.removesuffix(layout.PLAN) for address in addresses if address.endswith(layout.PLAN)}
    roots |= {shard[1] for shard in shards if shard[1] + layout.MANIFEST in listed}
    inside, drops = tuple(roots), {shard[0] for shard in shards if shard[2] == layout.DROPPED}
    others = [
        address
        for address in addresses
        if not (address.startswith(inside) or address in drops or address.endswith(f"/{layout.SUCCESS}"))
        and not is_listing(address)
        and f"/{layout.ERASURES}/" not in address
    ]
    for root in sorted(roots) if others else ():
        notify(f"Passing over the earlier result {root}; name it as an input to read it.")
    return others or [shard for root in roots for shard in _kept_shards(root, listed)]


def _without_holdouts(addresses: list[str]) -> list[str]:
    """A pattern that takes in what a build has for training does not take its holdout, index and drops too."""
    shards = {address: shard for address in addresses if (shard := _BUILT.fullmatch(address))}
    builds = {root for root in {shard[1] for shard in shards.values() if shard[2]} if _has_manifest(root)}
    return [each for each in addresses if not (shard := shards.get(each)) or shard[2] or shard[1] not in builds]


def result_of(address: str) -> str | None:
    """The finished snapshot of which the file is a kept shard."""
    shard = _SHARD.fullmatch(address)
    return shard[1].rstrip("/") if shard and shard[2] == layout.KEPT and _has_manifest(shard[1]) else None


@lru_cache(1)
def _has_manifest(root: str) -> bool:
    try:
        with open_file(root + layout.MANIFEST, PATIENCE_AT_START) as file:
            return bool(file.read(1))
    except OSError:
        return False


def _kept_shards(root: str, listed: set[str]) -> list[str]:
    if not {root + layout.SUCCESS, root + layout.MANIFEST} <= listed:
        raise InputError(f"{root}: this result is unfinished; run its command again first")
    with open_file(root + layout.MANIFEST) as file:
        try:
            paths = [shard["path"] for shard in orjson.loads(file.read())["shards"]]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{root}{layout.MANIFEST} is damaged") from None
    kept = [root + path for path in paths if path.startswith((layout.KEPT, layout.TRAIN))]
    if lost := [shard for shard in kept if shard not in listed]:
        raise InputError(f"{lost[0]} is in the result's manifest, but is missing")
    if kept and not kept[0].endswith((".parquet", ".jsonl")):
        raise InputError(f"{root} is a build of token files, which hold no text")
    return kept
