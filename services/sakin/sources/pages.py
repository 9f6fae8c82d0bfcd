"""From the bytes of an HTML page or a text file to a document."""

from array import array
from dataclasses import dataclass

import pyarrow as pa
from resiliparse.parse.encoding import detect_encoding, map_encoding_to_html5

from sakin.core.document import Document
from sakin.core.verdict import Drop
from sakin.sources.records import UNSUPPORTED, ReadOptions, Refused

# What browsers really decode under these names: Windows' supersets, with ① and 髙.
_AS_BROWSERS_READ = {"shift_jis": "cp932", "euc_jp": "euc_jis_2004", "gbk": "gb18030", "euc_kr": "cp949"}
_ISO_2022_KANJI = b"\x1b$B"
_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff")
_UTF16_STARTS = (b"\xff\xfe", b"\xfe\xff")
_SNIFFED_BYTES = 1024


def looks_like_html(head: bytes) -> bool:
    head = head[:_SNIFFED_BYTES].lower()
    return head.lstrip().startswith(b"<") and (b"<html" in head or b"<!doctype html" in head or b"<body" in head)


def looks_binary(body: bytes) -> bool:
    head = body[:_SNIFFED_BYTES]
    return head.startswith(_BINARY_STARTS) or (head.count(0) > 4 + len(head) // 100 and head[:2] not in _UTF16_STARTS)


def _is_utf8(body: bytes) -> bool:
    """Arrow checks it seven times as fast as Python decodes it."""
    try:
        ends = pa.py_buffer(array("i", [0, len(body)]))
        pa.StringArray.from_buffers(1, ends, pa.py_buffer(body)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _as_utf8(body: bytes, charset: str | None, *, is_html: bool) -> bytes:
    """UTF-8, even with a few stray bytes, is taken as such whatever the page claims; a false claim is not."""
    if _is_utf8(body) and (b"\x1b" not in body or _ISO_2022_KANJI not in body):
        return body
    text = body.decode(errors="replace")
    if len(body) - len(text) >= 2 * text.count("\ufffd") > 0:
        return body.decode(errors="ignore").encode()
    declared = (charset and map_encoding_to_html5(charset, False)) or detect_encoding(body, from_html_meta=is_html)
    encoding = (declared if declared != "utf-8" else detect_encoding(body, max_len=len(body))) or "utf-8"
    return body.decode(_AS_BROWSERS_READ.get(encoding, encoding), "replace").encode()


def fill_document(document: Document, body: bytes, charset: str | None, *, is_html: bool) -> Document | Refused:
    if looks_binary(body):
        return Refused(Drop(UNSUPPORTED, detail="binary content"), document)
    content = _as_utf8(body, charset, is_html=is_html)
    if is_html:
        document.html = content
    else:
        document.segments = [content.decode("utf-8-sig")]
    return document


@dataclass(slots=True)
class WholeFile:
    document: Document
    body: bytes
    is_html: bool

    @property
    def size(self) -> int:
        return len(self.body)

    def parse(self, options: ReadOptions) -> Document | Refused:
        return fill_document(self.document, self.body, None, is_html=self.is_html)
