"""Closes a snapshot whose parts all have their receipts."""

from sakin.core import layout
from sakin.publish.card import render_card
from sakin.publish.manifest import Manifest, manifest_of
from sakin.publish.snapshot import Snapshot
from sakin.review.report import render_report


def finish(snapshot: Snapshot, name: str, *, whole: bool = True) -> Manifest:
    snapshot.obey_erasures()
    manifest = manifest_of(snapshot, name)
    snapshot.store.write(layout.REPORT, render_report(snapshot, manifest).encode())
    snapshot.store.write(layout.CARD, render_card(manifest).encode())
    # After the report, so that `sakin verify` misses no report that still shows an erased document.
    snapshot.store.write(layout.MANIFEST, manifest.model_dump_json(indent=2).encode())
    if whole:
        snapshot.store.write(layout.SUCCESS, b"")
    return manifest
