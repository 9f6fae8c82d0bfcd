"""Continuous ingestion: watched prefixes, and Common Crawl's new snapshots."""

import logging

import orjson

from sakin.core.errors import NoInput
from sakin.mesh.control import Control
from sakin.mesh.lifecycle import tolerating
from sakin.mesh.settings import MeshSettings, Watch
from sakin.recipes.resolve import load_recipe
from sakin.sources.listings import CRAWL_NAME
from sakin.stores.files import open_file
from sakin.v1.control_pb2 import SubmitRequest

log = logging.getLogger("sakin")


class Watcher:
    def __init__(self, control: Control, watch: Watch) -> None:
        self._control, self._watch = control, watch
        self._recipe = load_recipe(watch.recipe or control.recipe.resolved(), watch.set)
        self._seen: dict[str, tuple[int | None, str | None]] = {}

    def step(self) -> None:
        watch, known = self._watch, self._control.known_files(self._watch.snapshot)
        try:
            new = self._control.expand([watch.prefix], watch.snapshot, self._recipe.read.content, known)
        except NoInput:
            new = []
        # An object appears whole, but a file in a folder may still be growing.
        ready = [
            file
            for file in new
            if file.address.startswith("s3://") or self._seen.get(file.key) == (file.size, file.version)
        ]
        self._seen = {file.key: (file.size, file.version) for file in new}
        if ready:
            request = SubmitRequest(text_field=watch.text_field, id_field=watch.id_field)
            self._control.add(watch.snapshot, ready, None if known else self._recipe, request)
            log.info("%d new files go into %s", len(ready), watch.snapshot)


def follow_common_crawl(control: Control, settings: MeshSettings) -> None:
    """Downloads wait out 503s with growing pauses, as Common Crawl asks."""
    names: list[str] = []
    with tolerating("following", "Common Crawl"), open_file(settings.collinfo) as file:
        names = sorted(crawl["id"] for crawl in orjson.loads(file.read()))
    for name in filter(CRAWL_NAME.fullmatch, names):
        # A crawl may be announced before its listing is there; the next look tries again.
        with tolerating("submitting", name):
            job = control.job(name) if name >= settings.follow_from else None
            if name >= settings.follow_from and not (job and (job.is_active or job.dispatched or job.last_status)):
                log.info(
                    "%s is submitted with %d files", name, control.submit(SubmitRequest(inputs=[name])).files_added
                )
                return  # one crawl at a time
            if job and job.state == "running":
                return
