"""The snapshots in stored/ were written by earlier versions. They are never written again."""

import shutil
from pathlib import Path

import pytest

import sakin
from sakin.review.verify import verify
from tests.samples import column, dropped, kept, prose, write_jsonl


@pytest.mark.parametrize("stored", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def test_a_stored_snapshot_opens_is_extended_and_is_whole(stored, tmp_path, out):
    folder = shutil.copytree(stored, out / stored.name)
    assert verify(str(folder))[0].faults == []
    texts = column(kept(folder), "text")
    later = {"exact": texts[1], "near": f"{texts[2]} More.", "d4": prose("erased"), "new": prose("new")}
    rows = [{"id": name, "text": text} for name, text in later.items()]
    sakin.run(write_jsonl(tmp_path / "later.jsonl", rows), out, snapshot=stored.name, only="dedup")
    assert column(kept(folder), "id") == ["d0", "d1", "d2", "d3", "new"]
    assert [(row["reason"], row["duplicate_of"]) for row in dropped(folder)[2:]] == [
        ("exact_duplicate", 1),
        ("near_duplicate", 2),
        ("requested", None),
    ]
    assert verify(str(folder))[0].faults == []
