"""The readers, on valid files that have been cut, spliced and overwritten."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sakin import Document
from sakin.core.source import InputFile
from sakin.core.zstd import zstd
from sakin.sources.file_reader import FileReader
from sakin.sources.records import ReadOptions, Refused, UnreadableFile
from tests.samples import gzip_members, response

CHUNKED = response(b"4\r\n<p>a\r\n0\r\n\r\n", headers="Transfer-Encoding: chunked\r\n")
PACKED = response(gzip.compress(b"<p>b", mtime=0), headers="Content-Encoding: gzip\r\n")
RECORDS = [CHUNKED, PACKED, response("<p>é".encode("latin-1"), content_type="text/html; charset=latin1")]
LINES = (
    b'{"text": "a\\u00e9", "id": 1.0, "metadata": {"url": [1]}}\r\n{"messages": [{"role": "user", "content": "b"}]}\n'
)
FILES = {
    "a.warc": b"".join(RECORDS),
    "a.warc.gz": gzip_members(RECORDS),
    "a.warc.zst": b"".join(map(zstd.compress, RECORDS)),
    "a.jsonl": LINES + b'{"prompt": "c", "response": 4, "history": [["d", "e"]]}\n',
    "a.jsonl.gz": gzip_members([LINES, LINES]),
    "a.csv": b'sep=;\r\nname;"a ""b""";c\r\n1;2;3\r\n',
    "a.html": '<meta charset="shift_jis"><p>砂金'.encode("cp932"),
}
SPLICES = st.sampled_from([b"WARC/1.0\r\nWARC-", b"\r\n\r\n", b"\x1f\x8b\x08", b"\xff\xfe", b"null", b"[", b"9" * 20])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 40), SPLICES | st.binary(max_size=3)), max_size=4)


def edited(data, edits):
    for place, removed, added in edits:
        at = int(place * len(data))
        data = data[:at] + added + data[at + removed :]
    return data


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def read(name, data, content="text"):
        (folder / name).write_bytes(data)
        options = ReadOptions("text", "id", 4096, content)
        reader = FileReader(InputFile(address=str(folder / name), name=name, key=""), options)
        try:
            return [record.parse(options) for record in reader.records()]
        except UnreadableFile as error:
            return [error]

    return read


@pytest.mark.parametrize("name", FILES)
@given(edits=EDITS, content=st.sampled_from(["text", "chat", "code", "documents"]))
def test_any_damage_gives_documents_and_named_refusals(read, name, edits, content):
    for outcome in read(name, edited(FILES[name], edits), content):
        if isinstance(outcome, Document):
            assert outcome.html.decode() is not None if outcome.html else outcome.text.encode() is not None
        else:
            assert outcome.drop.reason.isidentifier() if isinstance(outcome, Refused) else str(outcome)


@given(EDITS)
def test_the_members_after_a_damaged_one_are_read(read, edits):
    first, victim, last = (gzip_members([response(f"<p>{word}")]) for word in ("first", "victim", "last"))
    pages = read("a.warc.gz", first + edited(victim, edits) + last)
    assert (pages[0].html, pages[-1].html) == (b"<p>first", b"<p>last")


@given(st.lists(st.text(max_size=20) | st.none(), max_size=8), st.sampled_from([b"\n", b"\r\n", b"\n \n\n"]))
def test_lines_equal_a_plain_reference(read, texts, ending):
    rows = read("a.jsonl", b"".join(json.dumps({"text": text}).encode() + ending for text in texts))
    assert [row.text if isinstance(row, Document) else None for row in rows] == texts
    places = [row.drop.detail.partition(":")[0] for row in rows if isinstance(row, Refused)]
    assert places == [f"line {1 + at * ending.count(10)}" for at, text in enumerate(texts) if text is None]
