import gzip
import random
import zlib

import brotli
import pytest

import sakin
from sakin.core.zstd import zstd
from tests.samples import column, dropped, gzip_members, html_page, kept, prose, response, responses, warc_record

JAPANESE = "これは日本語の文章です。①髙橋さんは今日も元気に学校へ行きました。"
GERMAN = "Der Bär läuft über die Straße und grüßt die Vögel im Café."
CHINESE = "这是一个中文的网页，我们今天去学校学习，朱镕基也来了。"
PAGE = html_page("Some words of a page.").encode()


@pytest.fixture
def read(tmp_path, out):
    def read(data, name="crawl.warc"):
        (tmp_path / name).write_bytes(data)
        return sakin.run(tmp_path / name, out, only="extract", workers=1, snapshot=name)

    return read


def numbers(result):
    return [int(url.rpartition("/")[2]) for url in column(kept(result), "url")]


def zstd_with_dictionary(records):
    dictionary = zstd.train_dict(responses(200), 4096)
    stored = zstd.compress(dictionary.dict_content)
    frames = (zstd.compress(record, zstd_dict=dictionary) for record in records)
    return b"\x5d\x2a\x4d\x18" + len(stored).to_bytes(4, "little") + stored + b"".join(frames)


@pytest.mark.parametrize(
    "pack",
    [
        b"".join,
        gzip_members,
        lambda records: gzip.compress(b"".join(records)),
        lambda records: gzip_members(records) + b"\0" * 512,
        lambda records: b"".join(map(zstd.compress, records)),
        lambda records: zstd.compress(b"".join(records)),
        zstd_with_dictionary,
    ],
)
def test_every_packing_gives_the_same_documents_whatever_the_name(read, pack):
    result = read(pack(responses(60)), "crawl.bin")
    assert [text.replace("\n\n", "\n") for text in column(kept(result), "text")] == [prose(n) for n in range(60)]
    assert not result.problems
    first = kept(result)[0]
    assert (first["id"], first["date"]) == ("<urn:test:https://site.example/0>", "2025-01-02T03:04:05Z")


@pytest.mark.parametrize("pack", [gzip_members, b"".join])
def test_a_cut_off_file_gives_its_whole_records_and_names_the_offset(read, pack):
    records = responses(3)
    result = read(pack(records)[:-40])
    assert numbers(result) == [0, 1]
    (problem,) = result.problems
    assert f"crawl.warc: offset {len(pack(records[:2]))}: " in problem
    assert "cut off" in problem


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.replace(b"WARC/1.0", b"W@RC/1.0"),
        lambda record: record.replace(b"Content-Length: ", b"Content-Length: x"),
        lambda record: record.replace(b"Content-Length: ", b"Content-Length: 1"),
        lambda record: record.replace(b"Content-Length: ", b"Content-Length: 999999"),
        lambda record: record.replace(b"<main>", b"<main>some bytes more"),
        lambda record: record[:-500],
        lambda record: record[:60],
        lambda record: record[:15],
        lambda record: random.Random(0).randbytes(3000),
    ],
)
@pytest.mark.parametrize("pack", [gzip_members, b"".join])
def test_the_records_on_both_sides_of_a_corrupt_one_are_read(read, damage, pack):
    records = responses(5)
    records[2] = damage(records[2])
    result = read(pack(records))
    assert numbers(result) == [0, 1, 3, 4]
    assert f"offset {len(pack(records[:2]))}: " in result.problems[0]


@pytest.mark.parametrize("victim", [0, 2, 4])
def test_any_flipped_byte_of_a_gzip_member_costs_only_its_record(read, victim):
    members = [gzip.compress(record) for record in responses(5)]
    size = len(members[victim])
    for at in [0, 2, *range(10, size - 8, 97), size - 6, size - 2]:
        result = read(b"".join([*members[:victim], flip(members[victim], at), *members[victim + 1 :]]), f"{at}.warc.gz")
        assert numbers(result) == [number for number in range(5) if number != victim], at
        assert result.ledger.dropped == {"read": {"damaged": 1}}, at


def test_only_successful_pages_become_documents_and_other_responses_are_counted(read):
    others = [response(PAGE, status=status) for status in (404, 500, 301)]
    others += [response(b"%PDF-1.4 ...", content_type=claimed) for claimed in ("application/pdf", "text/html")]
    others += [warc_record(b"GET / HTTP/1.1\r\n\r\n", "request"), warc_record(b"a: b", "metadata")]
    result = read(b"".join([*others, response(PAGE), response("Plain <words>.", content_type="text/plain")]))
    assert column(kept(result), "text") == ["Some words of a page.", "Plain <words>."]
    assert result.ledger.dropped == {"read": {"http_3xx": 1, "http_4xx": 1, "http_5xx": 1, "unsupported_type": 2}}
    assert column(dropped(result), "value")[:3] == [404, 500, 301]
    assert not result.problems


def chunked(body):
    pieces = [body[start : start + 20] for start in range(0, len(body), 20)]
    return b"".join(b"%x;ext=1\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Transfer-Encoding: chunked\r\n", chunked(PAGE)),
        ("Content-Encoding: gzip\r\n", gzip.compress(PAGE)),
        ("content-encoding: GZIP\r\nTransfer-Encoding: chunked\r\n", chunked(gzip.compress(PAGE))),
        ("Content-Encoding: br\r\n", brotli.compress(PAGE)),
        ("Content-Encoding: zstd\r\n", zstd.compress(PAGE)),
        ("Content-Encoding: deflate\r\n", zlib.compress(PAGE)),
        ("Content-Encoding: deflate\r\n", zlib.compress(PAGE, wbits=-15)),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n", PAGE),
        ("Content-Encoding: br\r\n", PAGE),
    ],
)
def test_chunked_and_compressed_bodies_are_decoded(read, headers, body):
    assert column(kept(read(response(body, headers=headers))), "text") == ["Some words of a page."]


@pytest.mark.parametrize(
    ("text", "encoding", "in_header", "in_meta"),
    [
        (JAPANESE, "cp932", "Shift_JIS", None),
        (JAPANESE, "cp932", None, "Shift_JIS"),
        (JAPANESE, "cp932", None, None),
        (JAPANESE, "cp932", "utf-8", None),
        (JAPANESE.replace("髙", "高"), "euc_jis_2004", "EUC-JP", None),
        (JAPANESE.replace("①髙", "高"), "iso2022_jp", None, "ISO-2022-JP"),
        (JAPANESE, "utf-8", None, "Shift_JIS"),
        (JAPANESE, "utf-16", None, None),
        (CHINESE, "gbk", "gb2312", None),
        (CHINESE, "gbk", None, "GBK"),
        (GERMAN, "latin-1", "ISO-8859-1", None),
        (GERMAN, "latin-1", "utf-8", "utf-8"),
        (GERMAN, "utf-8", "nonsense", None),
        ("We don’t know who filled the ditch in.", "cp1252", None, None),
        ("The pump cost £40 and it’s still running.", "cp1252", "utf-8", "utf-8"),
        ("這裏的風景很好，所以很多人會到河邊散步。", "cp950", None, "big5"),
        ("마을 도서관은 오랫동안 창고에 있던 옛 지도를 정리하기 시작했습니다.", "cp949", None, None),
        ("Wiosną biblioteka zaczęła porządkować mapy.", "iso8859-2", "ISO-8859-1", "iso-8859-2"),
        ("Весной библиотека начала разбирать карты.", "koi8-r", "koi8-r", "windows-1251"),
    ],
)
def test_pages_read_correctly_in_their_own_encodings(read, text, encoding, in_header, in_meta):
    page = html_page(text, f'<meta charset="{in_meta}">' if in_meta else "").encode(encoding)
    content_type = f"text/html; charset={in_header}" if in_header else "text/html"
    assert column(kept(read(response(page, content_type=content_type))), "text") == [text]


def test_euc_jp_is_read_as_browsers_read_it(read):
    page = html_page("担当の?橋さん").encode("euc-jp").replace(b"?", b"\xfc\xe2")
    assert column(kept(read(response(page, content_type="text/html; charset=EUC-JP"))), "text") == ["担当の髙橋さん"]


def test_a_windows_byte_in_a_utf8_page_keeps_its_meaning(read):
    page = html_page(f"{JAPANESE} ?40").encode().replace(b"?", b"\xa3")
    assert column(kept(read(response(page))), "text") == [f"{JAPANESE} £40"]


@pytest.mark.parametrize(
    "status",
    [b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 200 OK", b"HTTP 200 Fine"],
)
def test_interim_responses_and_an_old_status_line_are_understood(read, status):
    record = warc_record(status + b"\r\nContent-Type: text/html\r\n\r\n" + PAGE)
    assert column(kept(read(record)), "text") == ["Some words of a page."]


@pytest.mark.parametrize("text", [GERMAN, JAPANESE])
def test_one_stray_byte_does_not_garble_a_utf8_page(read, text):
    page = html_page(text).encode()
    result = read(response(page + b"\xc3") + response(page.replace(b"<head>", b"<head><!-- \xa9 -->")))
    assert column(kept(result), "text") == [text, text]


def test_oversized_records_and_compression_bombs_are_refused_by_name(read):
    bomb = response(gzip.compress(b" " * 20_000_000), headers="Content-Encoding: gzip\r\n")
    result = read(gzip_members([response(b"x" * 17_000_000), bomb, response(PAGE)]))
    assert (result.ledger.kept, result.ledger.dropped) == (1, {"read": {"too_large": 2}})
    assert not result.problems


def test_a_page_that_the_crawler_cut_off_is_marked(read):
    result = read(response(PAGE).replace(b"WARC-Date", b"WARC-Truncated: length\r\nWARC-Date") + response(PAGE))
    assert column(kept(result), "metadata") == ['{"truncated":"length"}', None]


def test_wet_records_are_text(read):
    result = read(gzip_members([warc_record("Words <b>à</b>".encode(), "conversion", content_type="text/plain")]))
    assert column(kept(result), "text") == ["Words <b>à</b>"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (warc_record(b'{"Container":{}}', "metadata", content_type="application/json"), "WAT file holds .* no text"),
        (b"filedesc://old.arc 0.0.0.0 20050614070159 text/plain 76\n", "ARC file must be converted.*warcio recompress"),
        (response(PAGE, status=404), "no response was successful"),
        (b"", "empty"),
    ],
)
def test_input_without_documents_is_an_error_that_names_the_cause(read, out, data, message):
    with pytest.raises(sakin.SakinError, match=message):
        read(data)
    assert not list(out.iterdir())
