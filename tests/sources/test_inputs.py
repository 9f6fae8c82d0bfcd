import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sakin
from sakin.sources.file_reader import FileReader
from sakin.sources.inputs import expand_inputs
from sakin.sources.records import ReadOptions, UnreadableFile
from sakin.stores.objects import open_store
from tests.samples import column, gzip_members, html_page, kept, prose, responses, write_jsonl


def read(inputs, out, **options):
    return sakin.run(inputs, out, only="extract", workers=1, **options)


def test_a_folder_gives_its_pages_and_texts_and_counts_the_rest(tmp_path, out):
    files = {"a.html": html_page("A page."), "b/c.txt": "\ufeffA text.", "d.png": "\x89PNG", ".git/e.txt": "Hidden."}
    for name, content in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_text(content, encoding="utf-8")
    result = read(tmp_path / "in", out)
    assert column(kept(result), "text") == ["A page.", "A text."]
    assert column(kept(result), "source") == [str(tmp_path / "in/a.html"), str(tmp_path / "in/b/c.txt")]
    assert result.ledger.dropped == {"read": {"unsupported_type": 1}}


def test_equal_file_names_and_equal_ids_overwrite_nothing(tmp_path, out):
    for folder in "ba":
        write_jsonl(tmp_path / folder / "rows.jsonl", [{"id": "same", "text": folder}])
    result = read([tmp_path / "b", f"{tmp_path}/*/rows.jsonl", tmp_path / "a"], out)
    assert [(row["id"], row["text"]) for row in kept(result)] == [("same", "a"), ("same", "b")]


@pytest.mark.parametrize("pattern", ["", "/**/*"])
def test_output_inside_the_input_folder_is_not_read(tmp_path, pattern):
    write_jsonl(tmp_path / "rows.jsonl", ["one", "two"])
    for snapshot in ("first", "first", "second"):
        assert read(f"{tmp_path}{pattern}", tmp_path / "out", snapshot=snapshot, format="jsonl").ledger.read == 2


def test_a_missing_input_is_named(tmp_path, out):
    with pytest.raises(sakin.SakinError, match=r"nothing\.warc: there is no such file"):
        read(tmp_path / "nothing.warc", out)


@pytest.mark.parametrize("shard_format", ["parquet", "jsonl"])
def test_an_earlier_result_is_input_and_gives_what_one_run_would(tmp_path, out, shard_format):
    (tmp_path / "a.warc.gz").write_bytes(gzip_members(responses(5)))
    write_jsonl(tmp_path / "b.jsonl", [{"text": prose(9), "likes": 3}, {"text": "Too short."}])
    inputs = [tmp_path / "a.warc.gz", tmp_path / "b.jsonl"]
    read(inputs, tmp_path / "extracted", format=shard_format)
    two_steps, one_step = sakin.run(tmp_path / "extracted", out), sakin.run(inputs, out, snapshot="direct")
    assert kept(two_steps) == kept(one_step)
    assert json.loads(kept(two_steps)[-1]["metadata"]) == {"likes": 3}


def test_an_unfinished_result_is_refused_as_input(tmp_path, out):
    read(write_jsonl(tmp_path / "rows.jsonl", ["one"]), tmp_path / "first")
    (tmp_path / "first/default/_SUCCESS").unlink()
    with pytest.raises(sakin.SakinError, match="unfinished"):
        read(tmp_path / "first/default", out)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_download_resumes_after_broken_connections_and_503s(web, out, honours_ranges):
    web.files["/a.warc.gz"], web.honours_ranges = gzip_members(responses(300)), honours_ranges
    web.faults = [None, 503, ("cut", 70_000), 503, ("cut", 90_000)]
    result = read(f"{web.url}/a.warc.gz", out)
    assert (result.ledger.kept, result.problems) == (300, [])
    assert any(asked_range for _, asked_range in web.requests)


def test_a_common_crawl_name_reads_the_files_of_its_listing(web, out, monkeypatch):
    monkeypatch.setenv("SAKIN_COMMON_CRAWL", web.url)
    names = [f"crawl-data/CC-MAIN-2025-13/segments/{number}.warc.gz" for number in range(3)]
    web.files = {f"/{name}": gzip_members(responses(2)) for name in names}
    web.files["/crawl-data/CC-MAIN-2025-13/warc.paths.gz"] = gzip.compress("\n".join(names).encode())
    web.faults = [503, 403, None, 403]  # as it answers those who ask too often
    result = read("CC-MAIN-2025-13", out)
    assert result.location == str(out / "CC-MAIN-2025-13")
    assert column(kept(result), "position") == [source * 10**10 + record for source in range(3) for record in range(2)]


def test_a_file_that_is_replaced_after_it_was_listed_is_not_read(web, out):
    web.files["/a.warc.gz"] = gzip_members(responses(2))
    files = expand_inputs([f"{web.url}/a.warc.gz"], str(out), print, "text")
    web.files["/a.warc.gz"] = gzip_members(responses(3))
    with pytest.raises(UnreadableFile, match="replaced"):
        next(FileReader(files[0], ReadOptions("text", "id", 10**6)).records())


def test_a_local_listing_finds_files_beside_it(tmp_path, out):
    write_jsonl(tmp_path / "parts/a.jsonl", ["one"])
    (tmp_path / "warc.paths.gz").write_bytes(gzip.compress(b"parts/a.jsonl\r\n\r\nparts/missing.jsonl\r\n"))
    result = read(tmp_path / "warc.paths.gz", out)
    assert result.ledger.kept == 1
    assert "missing.jsonl: cannot be read: No such file" in result.problems[0]


def test_what_could_not_be_downloaded_is_read_by_the_same_command_later(web, out, monkeypatch):
    monkeypatch.setenv("SAKIN_RETRY_SECONDS", "0")
    web.files["/a.warc.gz"] = gzip_members(responses(300))
    web.faults = [None, ("cut", 100_000), 503, 503]
    first = read(f"{web.url}/a.warc.gz", out)
    assert 0 < first.ledger.kept < 300
    assert "cannot be read" in first.problems[0]
    web.faults = []
    second = read(f"{web.url}/a.warc.gz", out)
    assert column(kept(second), "url") == [f"https://site.example/{number}" for number in range(300)]
    assert second.problems == []


def test_remote_parquet_is_read_and_credentials_in_its_address_are_not_stored(web, out):
    pq.write_table(pa.table({"text": [prose(number) for number in range(200)]}), file := io.BytesIO())
    web.files["/a.parquet"] = file.getvalue()
    result = read(web.url.replace("//", "//me:hunter2@") + "/a.parquet?signature=hunter2", out, format="jsonl")
    assert result.ledger.kept == 200
    assert not any(b"hunter2" in path.read_bytes() for path in out.rglob("*") if path.is_file())


def test_s3_objects_are_read_by_name_prefix_and_glob(bucket, out):
    store = open_store(bucket)
    for key in ("in/a.jsonl", "in/deep/b.jsonl", "input/c.jsonl"):
        store.write(key, json.dumps({"text": key}).encode())
    wanted = {"in/a.jsonl": 1, "in": 2, "in/": 2, "in/*.jsonl": 1, "in*/**/*.jsonl": 3}
    for number, (pattern, count) in enumerate(wanted.items()):
        assert read(f"{bucket}/{pattern}", out, snapshot=f"s{number}").ledger.kept == count, pattern
    with pytest.raises(sakin.SakinError, match="NoSuchBucket"):
        read("s3://no-such-bucket/a", out)
