"""Erases documents from snapshots, and finds the builds that hold them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import orjson

from sakin.core import layout
from sakin.core.errors import SakinError, SnapshotError
from sakin.core.masking import mask_value
from sakin.core.pipeline import PII, Pipeline
from sakin.core.stage import Masker
from sakin.publish.erasures import Erasures, erasures_for, plain_url, record_erasures
from sakin.publish.shard_files import StoredShard
from sakin.publish.snapshot import Snapshot
from sakin.publish.sweep import covered
from sakin.recipes.resolve import load_recipe
from sakin.review.finish import finish
from sakin.review.results import find_results, is_build, name_of, open_snapshot
from sakin.stores.lease import exclusive_folder
from sakin.stores.objects import ObjectStore, open_store

_DERIVED_ID = re.compile(r"\d+-\d+")  # source and record, where the input has no id


class Erased(NamedTuple):
    location: str
    kept: int
    dropped: int
    builds: dict[str, int | None]  # the documents in each; None where it cannot be read


def masker_of(snapshot: Snapshot) -> Masker:
    """The patterns that the snapshot's ids and URLs have passed."""
    settings = {key: value for key, value in snapshot.plan.recipe[PII].items() if key != "presidio"}
    pipeline = Pipeline(load_recipe({PII: settings}))
    if PII in pipeline.stages and pipeline.stages[PII].assets.get("key") != snapshot.plan.models.get(f"{PII}.key"):
        raise SakinError(f"{snapshot.store.root} was masked with another SAKIN_PII_KEY, so its names cannot be found")
    return pipeline.masker


def in_every_form(maskers: Sequence[Masker], ids: Sequence[str], urls: Sequence[str], hosts: Sequence[str]) -> Erasures:
    """The names as they were given, and as each masker would publish them."""
    return erasures_for(
        [*ids, *(mask_value(masker, each, "id") for masker in maskers for each in ids)],
        [*urls, *(masker.mask_url(each) for masker in maskers for each in urls)],
        hosts,
    )


def erase(
    location: str, ids: Sequence[str], urls: Sequence[str], hosts: Sequence[str], *, dry_run: bool = False
) -> list[Erased]:
    _check(ids, urls, hosts)
    stores, named = find_results(location), open_store(location)
    if stores[0].root != named.root and (derived := next(filter(_DERIVED_ID.fullmatch, ids), None)):
        raise SakinError(f"every snapshot has its own record {derived}; name one, such as {stores[0].root}")
    snapshots = [open_snapshot(store) for store in stores if len(stores) == 1 or not is_build(store)]
    maskers = [masker_of(snapshot) for snapshot in snapshots]
    for host in hosts:
        if any(masker.mask_url(url := f"http://{plain_url(host)}/") != url for masker in maskers):
            raise SakinError(f"--host {host} was masked in the URLs, so its pages cannot be told; give --id")
    erasures = in_every_form(maskers, ids, urls, hosts)
    results = [_count(snapshot, erasures) for snapshot in snapshots]
    if not dry_run:
        # From here on, whoever writes or closes a snapshot carries the erasure out.
        record_erasures(named, erasures)
        for snapshot in snapshots:
            _carry_out(snapshot)
    return results


def _check(ids: Sequence[str], urls: Sequence[str], hosts: Sequence[str]) -> None:
    if not (ids or urls or hosts):
        raise SakinError("give --id, --url or --host")
    if not all(value.strip() for value in (*ids, *urls, *hosts)):
        raise SakinError("an empty --id, --url or --host names nothing")
    for host in hosts:
        if "." not in (plain := plain_url(host.removeprefix("*."))).strip(".") or "/" in plain or "?" in plain:
            raise SakinError(f'--host takes a site such as example.com, not "{host}"; for one page, give --url')


def _count(snapshot: Snapshot, erasures: Erasures) -> Erased:
    store, receipts = snapshot.store, snapshot.receipts
    kept = _matches(store, (each.kept.path for each in receipts), erasures)
    dropped = _matches(store, (each.dropped.path for each in receipts), erasures)
    return Erased(store.root, kept, dropped, dict(_builds(store, erasures)))


def _matches(store: ObjectStore, keys: Iterable[str], erasures: Erasures, by: str = "position") -> int:
    tables = (StoredShard(store, key).read([by, "id", "url"]) for key in keys)
    return len({place for rows in tables for place in covered(rows, erasures, by)})


def _builds(snapshot: ObjectStore, erasures: Erasures) -> Iterator[tuple[str, int | None]]:
    for note in (key for key in snapshot.keys(layout.BUILDS) if key.endswith(".json")):
        location = orjson.loads(snapshot.read(note) or b"")["location"]
        try:
            build = open_store(location)
            keys = [key for key in build.keys("index") if key.endswith(".parquet")]
            count = _matches(build, keys, erasures, "document") if keys else None
        except (OSError, SakinError):
            count = None
        if count != 0:
            yield location, count


def _carry_out(snapshot: Snapshot) -> None:
    store = snapshot.store
    # A run that is alive sweeps what it has staged; what a dead one has staged is read again.
    with suppress(SnapshotError), exclusive_folder(store) as folder:
        for file in folder.glob("*/staged/*.batch"):
            file.unlink()
    while True:
        snapshot.catch_up()
        snapshot.obey_erasures()
        if store.read(layout.MANIFEST) is None:
            store.delete(layout.REPORT)  # of a run that is still going
            return
        finish(snapshot, name_of(store), whole=False)
        # A run that has ended meanwhile has had its manifest written over.
        written, snapshot = len(snapshot.receipts), open_snapshot(store)
        if len(snapshot.receipts) == written or store.read(layout.SUCCESS) is None:
            return
