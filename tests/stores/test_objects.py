"""One contract for folders and S3."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import urllib3
from minio import Minio

import sakin
from sakin import SakinError
from sakin.stores.objects import open_store
from sakin.stores.remote import RETRIES
from tests.samples import prose, write_jsonl
from tests.servers import make_certificate, start_minio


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


def test_a_large_file_arrives_whole(store, tmp_path):
    (tmp_path / "file").write_bytes(data := bytes(range(256)) * 140_000)
    store.move_in("large", tmp_path / "file")
    assert store.read("large") == data


def test_a_private_authority_serves_reading_and_writing(tmp_path, bucket, monkeypatch):
    certificate, _ = make_certificate(tmp_path)
    server = start_minio(tmp_path / "data", "--certs-dir", tmp_path)
    try:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://127.0.0.1:{server.port}")
        with pytest.raises(SakinError, match="set AWS_CA_BUNDLE"):
            open_store(bucket).keys("")
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        pool = urllib3.PoolManager(ca_certs=certificate, retries=RETRIES)
        Minio(f"127.0.0.1:{server.port}", "tester", "tester-secret", http_client=pool).make_bucket(bucket[5:])
        open_store(bucket).move_in("rows.jsonl", write_jsonl(tmp_path / "rows.jsonl", [prose(1)]))
        assert sakin.run(f"{bucket}/rows.jsonl", f"{bucket}/out").ledger.kept == 1
    finally:
        server.stop()


def test_a_profile_without_keys_is_not_taken_for_no_login(web, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID", raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", web.url)
    monkeypatch.setenv("AWS_PROFILE", "with-single-sign-on")
    with pytest.raises(SakinError, match="has no keys"):
        open_store("s3://bucket").keys("")
