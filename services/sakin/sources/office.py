"""The text of PDF, Word, PowerPoint and CSV files."""

import gc
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from sakin.core.document import Document
from sakin.core.extras import require_extra
from sakin.core.verdict import Drop
from sakin.sources.pages import fill_document
from sakin.sources.records import DAMAGED, TOO_LARGE, ReadOptions, Refused
from sakin.text.tables import table_rows

_LIBRARIES = {"pdf": "pypdfium2", "docx": "docx", "pptx": "pptx"}
_TABLES = ("csv", "tsv")
EXTENSIONS = (*_LIBRARIES, *_TABLES)

_FEWEST_PAGE_CHARACTERS = 20  # a scan may have a stamp or a page number as text
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
_VALUE = re.compile(r"\d[\d\W]{4}\d|\w@\w")  # and not a column's name
_WRAPPED_NUMBER = re.compile(r"(?<=\d[ -])\n(?=\d{3})")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT_WORD = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_RUBY, _STYLES = f"{_WORD}ruby", "word/styles.xml"
_MOST_COLUMNS = 63  # Word's own limit
_WORD_TEXTS = [_WORD + name for name in ("t", "tab", "br", "cr", "noBreakHyphen")]


class _NoText(Exception):
    def __init__(self, drop: Drop) -> None:
        self.drop = drop


def require_readers(extensions: Iterable[str]) -> None:
    for extension in sorted(_LIBRARIES.keys() & set(extensions)):
        require_extra("documents", f"reading .{extension} files", _LIBRARIES[extension])


def _pdf(body: bytes, limit: int, fields: dict[str, Any]) -> Iterator[str]:
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(body)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise _NoText(Drop("encrypted")) from None
        raise
    with pdf:
        scanned = written = 0
        for page in pdf:
            # PDFium marks a hyphen that only breaks a line, and takes the line end out.
            text = page.get_textpage().get_text_range().replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", "")
            has_text = len(text.strip()) >= _FEWEST_PAGE_CHARACTERS
            written += has_text
            scanned += not has_text and any(True for _ in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
            page.close()
            yield _WRAPPED_NUMBER.sub("", text)
        if scanned and not written:
            raise _NoText(Drop("scanned", scanned, 0, "its pages are images; run OCR on it first"))
        fields |= {"pages": len(pdf)} | ({"scanned_pages": scanned} if scanned else {})


def _package(body: bytes, limit: int) -> io.BytesIO:
    if body.startswith(_COMPOUND_FILE) and _ENCRYPTED_PACKAGE in body:
        raise _NoText(Drop("encrypted"))
    with zipfile.ZipFile(file := io.BytesIO(body)) as package:
        if (size := sum(member.file_size for member in package.infolist())) > limit:
            raise _NoText(Drop(TOO_LARGE, size, limit, "once unpacked"))
    return file


def _as_lines(rows: list[list[str]], narrowest: int) -> Iterator[str]:
    """Each value stands after its column's name, which tells a reader, and the masker, what it is."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    names: list[str] | None = None
    for number, row in enumerate(rows):
        if names:
            labels = chain((name and f"{name}: " for name in names), repeat(""))
            yield "; ".join(label + value for label, value in zip(labels, row, strict=False) if value)
        elif names is None and sum(map(bool, row)) > 1:  # the first that is more than a title
            is_header = len(row) >= narrowest and number + 1 < len(rows) and not any(map(_VALUE.search, row))
            names = row if is_header else []
            yield "" if is_header else " | ".join(row)
        else:
            yield " | ".join(row).strip(" |")


def _table(rows: Iterable[Iterable[str]]) -> Iterator[str]:
    """One of two columns more often has its names on the left."""
    return _as_lines(list(map(list, rows)), 3)


def _children(element: Any, *tags: str) -> Iterator[Any]:
    """Through content controls and tracked insertions, which the library's own lists pass over."""
    for child in element:
        name = str(child.tag).rpartition("}")[2]
        if name in tags and child.tag.startswith(_WORD):
            yield child
        elif name not in ("del", "moveFrom", "Fallback", "txbxContent"):
            yield from _children(child, *tags)


def _run_text(run: Any) -> str:
    text = "".join(
        "".join(map(_run_text, piece.iterfind(f"{_WORD}rubyBase/{_WORD}r"))) if piece.tag == _RUBY else str(piece)
        for piece in run.iterchildren(_RUBY, *_WORD_TEXTS)
    )
    if (style := run.rPr) is None:
        return text
    is_hidden = style.vanish is not None and style.vanish.val
    return "" if is_hidden else f"^{text}" if style.superscript and text[:1].isdigit() else text


def _word_cells(row: Any) -> Iterator[str]:
    """With a blank for each column that is skipped or merged, so that values stay under their headings."""
    yield from [""] * min(row.grid_before, _MOST_COLUMNS)
    for cell in _children(row, "tc"):
        yield from [" ".join(_word_blocks(cell)), *[""] * (min(cell.grid_span, _MOST_COLUMNS) - 1)]


def _word_blocks(parent: Any) -> Iterator[str]:
    for block in _children(parent, "p", "tbl"):
        if block.tag == f"{_WORD}tbl":
            yield from _table(map(_word_cells, _children(block, "tr")))
            continue
        if (text := "".join(map(_run_text, _children(block, "r")))).strip():
            is_numbered = block.find(f"{_WORD}pPr/{_WORD}numPr") is not None
            yield f"- {text}" if is_numbered or (block.style or "").startswith(("ListBullet", "ListNumber")) else text
        for box in _children(block, "txbxContent"):
            yield from _word_blocks(box)


def _docx(body: bytes, limit: int, fields: dict[str, Any]) -> Iterator[str]:
    """Only the main part is read: what lies beside it is most of a file."""
    from docx.oxml.parser import parse_xml

    with zipfile.ZipFile(_package(body, limit)) as package:
        links = parse_xml(package.read("_rels/.rels"))
        (main,) = (link.get("Target") for link in links if link.get("Type", "").endswith("/officeDocument"))
        document: Any = parse_xml(package.read(main.lstrip("./")).replace(_STRICT_WORD, _WORD[1:-1].encode()))
        styled = document.findall(f".//{_WORD}rStyle")
        if styled and _STYLES in package.namelist() and b"vanish" in (styles := package.read(_STYLES)):
            hiding = parse_xml(styles).xpath("//*[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]/@w:styleId")
            for style in (style for style in styled if style.val in hiding):
                style.getparent().get_or_add_vanish()
    return _word_blocks(document.body)


def _shape_texts(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _shape_texts(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield from _table([cell.text for cell in row.cells] for row in shape.table.rows)
        elif shape.has_text_frame:
            yield shape.text_frame.text.replace("\v", "\n")


def _pptx(body: bytes, limit: int, fields: dict[str, Any]) -> Iterator[str]:
    import pptx

    gc.collect(1)  # the last deck, which holds its pictures in a cycle of too few objects to start a collection
    slides = pptx.Presentation(_package(body, limit)).slides
    fields["pages"] = len(slides)
    for slide in slides:
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        yield "\n".join(filter(str.strip, [*_shape_texts(slide.shapes), notes.text if notes else ""]))


def _csv(table: str, extension: str) -> Iterator[str]:
    return _as_lines([row for _, row in table_rows(table, is_tsv=extension == "tsv")], 2)


_READERS: dict[str, Callable[[bytes, int, dict[str, Any]], Iterator[str]]] = {"pdf": _pdf, "docx": _docx, "pptx": _pptx}


def _joined(pieces: Iterable[str], separator: str, limit: int) -> str:
    taken, size = [], 0
    for piece in filter(None, map(str.strip, pieces)):
        taken.append(piece)
        if (size := size + len(piece)) > limit:
            raise _NoText(Drop(TOO_LARGE, size, limit, "as text"))
    return separator.join(taken)


@dataclass(slots=True)
class OfficeFile:
    document: Document
    body: bytes
    extension: str

    @property
    def size(self) -> int:
        return len(self.body)

    def parse(self, options: ReadOptions) -> Document | Refused:
        document, limit = self.document, options.max_record_bytes
        require_readers([self.extension])
        try:
            if self.extension not in _TABLES:
                text = _joined(_READERS[self.extension](self.body, limit, document.metadata), "\n\n", limit)
            elif isinstance(refused := fill_document(document, self.body, None, is_html=False), Refused):
                return refused
            else:
                text = _joined(_csv(document.text, self.extension), "\n", limit)
        except _NoText as refusal:
            return Refused(refusal.drop, document)
        except Exception as error:  # each library has errors of its own, and lets its parsers' through
            cause = f"not a readable .{self.extension} file ({type(error).__name__})"
            return Refused(Drop(DAMAGED, detail=cause), document)
        document.segments = [text]
        return document if text else Refused(Drop("no_text", 0, 1), document)
