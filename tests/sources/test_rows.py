import bz2
import datetime
import gzip
import json
import lzma

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sakin
from sakin.core.zstd import zstd
from tests.samples import column, dropped, kept, prose, write_jsonl


def read(path, out, **options):
    return sakin.run(path, out, only="pii", workers=1, **options)


def test_good_lines_are_kept_and_bad_ones_counted_with_their_numbers(tmp_path, out):
    lines = [
        b'\xef\xbb\xbf{"id": "a", "text": "first"}',
        b"",
        b'{"id": "b", "text": "broken',
        b'{"id": "c", "text": "lone \\ud83d surrogate", "score": NaN}',
        b'{"id": 7, "text": "numeric id"}',
        b'{"id": "d", "text": null}',
        b"   ",
        b'{"text": "caf\xe9"}',
        b"[1]",
        b'{"body": "elsewhere"}',
        b'{"text": "no newline after the last"}',
    ]
    (tmp_path / "rows.jsonl").write_bytes(b"\r\n".join(lines))
    result = read(tmp_path / "rows.jsonl", out)
    assert column(kept(result), "id") == ["a", "c", "7", "0-8"]
    assert kept(result)[1]["text"] == "lone \ufffd surrogate"
    assert [(row["reason"], row["detail"].partition(":")[0]) for row in dropped(result)] == [
        ("damaged", "line 3"),
        ("no_text", "line 6"),
        ("damaged", "line 8"),
        ("damaged", "line 9"),
        ("no_text_field", "line 10"),
    ]
    assert "rows.jsonl: line 3: not valid JSON" in result.problems[0]


@pytest.mark.parametrize(
    "save", [gzip.compress, zstd.compress, bz2.compress, lzma.compress, lambda data: data.decode().encode("utf-16")]
)
def test_packed_and_utf16_files_read_like_plain_ones(tmp_path, out, save):
    texts = [f"{prose(number)} 砂金" for number in range(100)]
    lines = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in texts)
    (tmp_path / "rows").write_bytes(save(lines.encode()))
    assert column(kept(read(tmp_path / "rows", out)), "text") == texts


@pytest.mark.parametrize("damage", [lambda data: data[:-3000], lambda data: data[:-3000] + b"\xff" * 3000])
def test_a_damaged_gzip_stream_gives_the_lines_before_the_damage(tmp_path, out, damage):
    texts = [prose(number) for number in range(40)]
    (tmp_path / "rows.jsonl.gz").write_bytes(damage(gzip.compress(write_jsonl(tmp_path / "a", texts).read_bytes())))
    result = read(tmp_path / "rows.jsonl.gz", out)
    assert 25 < result.ledger.kept < 40
    assert column(kept(result), "text") == texts[: result.ledger.kept]
    assert "offset" in result.problems[0]


def test_text_under_another_name_is_an_error_that_the_option_puts_right(tmp_path, out):
    path = write_jsonl(tmp_path / "rows.jsonl", [{"key": 1, "content": "words", "article": {"body": "nested"}}])
    with pytest.raises(sakin.SakinError, match=r'no "text" field \(found: key, content, article\); use --text-field'):
        read(path, out)
    assert [(row["id"], row["text"]) for row in kept(read(path, out, text_field="content", id_field="key"))] == [
        ("1", "words")
    ]
    assert column(kept(read(path, out, text_field="article.body", snapshot="nested")), "text") == ["nested"]


def test_a_file_with_another_text_field_can_be_read_in_a_second_run(tmp_path, out):
    write_jsonl(tmp_path / "in/a.jsonl", ["one"])
    other = write_jsonl(tmp_path / "in/b.jsonl", [{"content": "two"}])
    assert "b.jsonl" in read(tmp_path / "in", out).problems[0]
    result = read(other, out, text_field="content")
    assert (column(kept(result), "text"), result.manifest.problems) == (["one", "two"], [])


@pytest.mark.parametrize(("content", "tool"), [('[\n {"text": "a"}\n]', "jq"), ('{"text": "a"}\r{"text": "b"}', "tr")])
def test_other_json_gets_a_message_on_how_to_convert_it(tmp_path, out, content, tool):
    (tmp_path / "rows.json").write_text(content)
    with pytest.raises(sakin.SakinError, match=f"convert it with: {tool}"):
        read(tmp_path / "rows.json", out)


def test_extra_fields_are_carried_whatever_their_types(tmp_path, out):
    extras = [{"x": 1}, {"x": "one", "source": "theirs"}, {"x": [1, {"y": None}]}, {"x": 1.5, "z": True}]
    result = read(write_jsonl(tmp_path / "rows.jsonl", [{"text": "words"} | extra for extra in extras]), out)
    assert [json.loads(metadata) for metadata in column(kept(result), "metadata")] == extras


def test_url_and_date_are_found_inside_a_metadata_object(tmp_path, out):
    row = {"text": "words", "metadata": {"url": "https://site.example/", "date": "2024", "dump": "a"}}
    (found,) = kept(read(write_jsonl(tmp_path / "rows.jsonl", [row]), out))
    assert (found["url"], found["date"], found["metadata"]) == ("https://site.example/", "2024", '{"dump":"a"}')


def test_an_overlong_line_is_dropped_and_the_next_is_read(tmp_path, out):
    result = read(write_jsonl(tmp_path / "rows.jsonl", ["x" * 5000, "short"]), out, set={"read.max_record_bytes": 1024})
    assert (column(kept(result), "text"), column(dropped(result), "reason")) == (["short"], ["too_large"])


def test_parquet_columns_are_read_and_carried(tmp_path, out):
    seen = pa.array([datetime.datetime(2024, 5, 6, 7, 8)] * 2, pa.timestamp("ns"))
    pq.write_table(pa.table({"n": [5, 6], "body": ["one", None], "date": seen, "tags": [["a"], []]}), tmp_path / "t")
    with pytest.raises(sakin.SakinError, match="found: n, body, date, tags"):
        read(tmp_path / "t", out)
    result = read(tmp_path / "t", out, text_field="body", id_field="n")
    (row,) = kept(result)
    assert (row["id"], row["text"], row["date"], row["metadata"]) == (
        "5",
        "one",
        "2024-05-06T07:08:00",
        '{"tags":["a"]}',
    )
    assert dropped(result)[0]["detail"] == 'row 2: "body" is null'


def test_a_corrupt_row_group_costs_only_its_rows(tmp_path, out):
    path, texts = tmp_path / "in/a.parquet", [prose(number) for number in range(30)]
    path.parent.mkdir()
    pq.write_table(pa.table({"text": texts}), path, row_group_size=10, use_dictionary=False)
    data, at = path.read_bytes(), pq.read_metadata(path).row_group(1).column(0).data_page_offset
    path.write_bytes(data[:at] + b"\xff" * 50 + data[at + 50 :])
    (tmp_path / "in/b.parquet").write_bytes(data[:-100])
    result = read(tmp_path / "in", out)
    assert column(kept(result), "text") == texts[:10] + texts[20:]
    assert f"a.parquet: rows 11-20, offset {at}" in result.problems[0]
    assert "footer is cut off" in result.problems[1]
