"""Which of a page's claims about its encoding to trust. The tables and the detection are the libraries'."""

import codecs
import re
from array import array

import pyarrow as pa
import webencodings
from turbohtml.detect import Detection, detect  # also registers the `whatwg-` codecs, which decode as browsers do

_META = re.compile(rb"""<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w:.-]+)|\A<\?xml[^<>]*?encoding=["']([\w:.-]+)""", re.I)
_META_BYTES = 1 << 16
_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ISO_2022_KANJI = b"\x1b$B"
_SERVERS_DEFAULT = "windows-1252"  # what ISO-8859-1 and ASCII mean on the web
# By the time that claims are weighed, the page is known not to be UTF-8. The last two give no text.
_FALSE_CLAIMS = ("utf-8", "replacement", "x-user-defined")
# The detector believes a <meta> in the first 1,024 bytes, and this one has been disbelieved.
_PAST_THE_META = b" " * 1024
_BELOW_LETTERS = bytes(range(0xC0))
_STRAY_BYTES = "sakin-stray-bytes"


def _read_stray_bytes(error: UnicodeError) -> tuple[str, int]:
    """A lone byte was pasted from Windows, as £ and ’ are. Anything else is a character that was cut short."""
    assert isinstance(error, UnicodeDecodeError)
    is_lone = error.end == error.start + 1 and error.end < len(error.object)
    return error.object[error.start : error.end].decode("cp1252", "ignore") if is_lone else "", error.end


codecs.register_error(_STRAY_BYTES, _read_stray_bytes)


def _is_utf8(body: bytes) -> bool:
    """Arrow checks it seven times as fast as Python decodes it."""
    try:
        ends = pa.py_buffer(array("i", [0, len(body)]))
        pa.StringArray.from_buffers(1, ends, pa.py_buffer(body)).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _is_mostly_utf8(body: bytes) -> bool:
    text = body.decode(errors="replace")
    return len(body) - len(text) >= 2 * text.count("\ufffd") > 0


def _claimed(label: str | None) -> str | None:
    encoding = webencodings.lookup(label or "")
    return encoding.name if encoding and encoding.name not in _FALSE_CLAIMS else None


def _claimed_in_markup(body: bytes) -> str | None:
    """Markup that could be read as ASCII is not UTF-16, whatever it says."""
    claims = (_claimed((meta[1] or meta[2]).decode()) for meta in _META.finditer(body, 0, _META_BYTES))
    return next((name for name in claims if name and not name.startswith("utf-16")), None)


def _detected(body: bytes) -> str:
    """With hardly a letter to go by, the detector is told to expect a Western page: a lone £ is not a Polish Ł."""
    has_letters = len(set(body.translate(None, _BELOW_LETTERS))) > 2
    return detect(_PAST_THE_META + body, Detection(tld=None if has_letters else "uk")).encoding or _SERVERS_DEFAULT


def as_utf8(body: bytes, charset: str | None, *, is_html: bool) -> bytes:
    """Trusts valid UTF-8, a byte order mark, the header, <meta> and detection, in that order.

    A header that says ISO-8859-1 ranks below <meta>, since servers send that unasked.
    """
    if _is_utf8(body) and (b"\x1b" not in body or _ISO_2022_KANJI not in body):
        return body
    if body.startswith(_BYTE_ORDER_MARKS):
        return body.decode("utf-16", "replace").encode()
    if body.startswith(codecs.BOM_UTF8) or _is_mostly_utf8(body):
        return body.decode(errors=_STRAY_BYTES).encode()
    in_header, in_markup = _claimed(charset), _claimed_in_markup(body) if is_html else None
    name = (in_markup or in_header) if in_header == _SERVERS_DEFAULT else (in_header or in_markup)
    name = name or _detected(body)
    return body.decode(f"whatwg-{name}").encode()
