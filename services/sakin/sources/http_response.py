"""From a stored HTTP response to a document, or the reason why it gives none."""

import re
import zlib

import brotli

from sakin.core.document import OPT_OUT_FIELD, Document
from sakin.core.verdict import Drop
from sakin.sources.decompress import DECOMPRESSION_ERRORS, GZIP, ZSTD
from sakin.sources.pages import fill_document, looks_like_html
from sakin.sources.records import TOO_LARGE, UNSUPPORTED, Refused

# Old servers leave out the version. An interim response, such as 100 Continue, comes before the real one.
_STATUS = re.compile(rb"(?:\s*+HTTP/[\d.]++ ++1\d\d.*+(?:\n(?!HTTP/).*+)*+)*\s*+HTTP(?:/[\d.]*+)?[ \t]++(\d{3})", re.I)
_HEADERS_END = re.compile(rb"\n\r?\n")
_HEADER = re.compile(rb"\n(content-type|content-encoding|transfer-encoding)[ \t]*:([^\r\n]*)")
_OPT_OUT = re.compile(rb"\n(?:x-robots-tag[ \t]*:[^\r\n]*?\b(noai)\b|(tdm-reservation)[ \t]*:[ \t\"]*1)")
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w:.-]+)""")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([\da-fA-F]{1,8})[ \t]*(?:;[^\r\n]*)?\r?\n")
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPES = ("text/plain", "text/markdown", "text/x-markdown")
_SUCCESSES = range(200, 204)


def parse_response(document: Document, response: bytes, identified_type: str, limit: int) -> Document | Refused:
    if not (status := _STATUS.match(response)):
        return Refused(Drop("not_http"), document)
    if (code := int(status[1])) not in _SUCCESSES:
        return Refused(Drop(f"http_{code // 100}xx", code, _SUCCESSES[-1]), document)
    headers_end = _HEADERS_END.search(response, status.end())
    body_start = headers_end.end() if headers_end else len(response)
    head = response[status.end() : body_start].lower()
    headers = {name: value.strip().decode("latin-1") for name, value in _HEADER.findall(head)}
    if opt_out := _OPT_OUT.search(head):
        document.metadata[OPT_OUT_FIELD] = (opt_out[1] or opt_out[2]).decode()
    content_type = headers.get(b"content-type") or identified_type
    if refusal := _refuse_type(document, content_type):
        return refusal
    body = response[body_start:]
    if "chunked" in headers.get(b"transfer-encoding", ""):
        body = _join_chunks(body)
    for coding in reversed(headers.get(b"content-encoding", "").split(",")):
        try:
            body = _decompress(body, coding.strip(), limit + 1)
        except (*DECOMPRESSION_ERRORS, zlib.error, brotli.error):
            if not looks_like_html(body):
                return Refused(Drop("bad_content_encoding", detail=coding.strip()), document)
        if len(body) > limit:
            return Refused(Drop(TOO_LARGE, len(body), limit), document)
    return parse_body(document, body, content_type)


def parse_body(document: Document, body: bytes, content_type: str) -> Document | Refused:
    charset = _CHARSET.search(content_type)
    is_html = content_type.startswith(_HTML_TYPES) or looks_like_html(body)
    return _refuse_type(document, content_type) or fill_document(
        document, body, charset[1] if charset else None, is_html=is_html
    )


def _refuse_type(document: Document, content_type: str) -> Refused | None:
    if not content_type or content_type.startswith(_HTML_TYPES + _TEXT_TYPES):
        return None
    return Refused(Drop(UNSUPPORTED, detail=content_type.partition(";")[0]), document)


def _join_chunks(body: bytes) -> bytes:
    """Some crawlers store the joined body under the old header; it is then left as it is."""
    chunks, at = [], 0
    while size := _CHUNK_SIZE.match(body, at):
        at = size.end() + int(size[1], 16)
        chunks.append(body[size.end() : at])
        if at == size.end():
            break
    return b"".join(chunks) if chunks else body


def _decompress(body: bytes, coding: str, most: int) -> bytes:
    # As with chunks, the header may have outlived the compression.
    for codec in (GZIP, ZSTD):
        if codec.name in coding and body.startswith(codec.magic):
            return codec.new().decompress(body, most)
    if coding == "br":
        decompressed: bytes = brotli.Decompressor().process(body, output_buffer_limit=most)
        return decompressed or body
    if coding == "deflate":
        # Servers send it both with zlib's wrapper and without.
        wrapped = body[:1] == b"\x78"
        return zlib.decompressobj(zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS).decompress(body, most)
    return body
