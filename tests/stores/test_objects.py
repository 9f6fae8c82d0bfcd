"""One contract for folders and S3."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sakin.stores.objects import open_store


@pytest.fixture(params=["folder", "s3"])
def store(request, tmp_path):
    return open_store(
        str(tmp_path / "store") if request.param == "folder" else request.getfixturevalue("bucket") + "/x"
    )


def test_objects_are_written_listed_and_deleted(store, tmp_path):
    assert (store.read("a/1"), store.keys("")) == (None, [])
    store.write("a/1", b"old")
    store.write("a/1", b"new")
    (tmp_path / "file").write_bytes(b"moved")
    store.move_in("ab/2", tmp_path / "file")
    assert (store.read("a/1"), store.read("ab/2"), store.keys("a")) == (b"new", b"moved", ["a/1"])
    store.delete("a/1")
    store.delete("a/1")
    assert store.keys("") == ["ab/2"]


def test_of_racing_creators_exactly_one_wins(store):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda number: store.create("key", b"%d" % number), range(8)))
    assert won.count(True) == 1
    assert store.read("key") == b"%d" % won.index(True)
