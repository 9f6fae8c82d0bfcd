"""From the bytes of an HTML page or a text file to a document."""

from dataclasses import dataclass

from sakin.core.document import Document
from sakin.core.verdict import Drop
from sakin.sources.encodings import as_utf8
from sakin.sources.records import UNSUPPORTED, ReadOptions, Refused

_BINARY_STARTS = (b"%PDF-", b"PK\x03\x04", b"\x89PNG", b"GIF8", b"\xff\xd8\xff")
_UTF16_STARTS = (b"\xff\xfe", b"\xfe\xff")
_SNIFFED_BYTES = 1024


def looks_like_html(head: bytes) -> bool:
    head = head[:_SNIFFED_BYTES].lower()
    return head.lstrip().startswith(b"<") and (b"<html" in head or b"<!doctype html" in head or b"<body" in head)


def looks_binary(body: bytes) -> bool:
    head = body[:_SNIFFED_BYTES]
    return head.startswith(_BINARY_STARTS) or (head.count(0) > 4 + len(head) // 100 and head[:2] not in _UTF16_STARTS)


def fill_document(document: Document, body: bytes, charset: str | None, *, is_html: bool) -> Document | Refused:
    if looks_binary(body):
        return Refused(Drop(UNSUPPORTED, detail="binary content"), document)
    content = as_utf8(body, charset, is_html=is_html)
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
