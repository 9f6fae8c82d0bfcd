"""The formulas, code blocks and table cells in a page's main content, read with lexbor and none of sakin's code."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from resiliparse.parse.html import HTMLTree

# For pages of no known template.
ANY_MAIN = "body"
ANY_SKIPPED = """nav, aside, footer, header, form, noscript, [role=navigation], [hidden], [style*='display:none'],
    [id*=sidebar], [class*=sidebar], #comments, .comments, .comment, .Headertext, .modal, .navbox"""

_DELIMITED = re.compile(r"\\\((.+?)\\\)|\\\[(.+?)\\\]|\$\$(.+?)\$\$|\[i?tex\](.+?)\[/i?tex\]", re.DOTALL)
_TEX_IMAGES = "img.latex, img.tex, .math img, img.math, img[src*='codecogs'], img[src*='tex.cgi']"
_GUTTERS = ".linenos, .lineno, .gutter, .lines-num, .blob-num"
# Highlighters that do not use <pre>: a listing, and each of its lines.
_LISTINGS = {
    "td.code": "div.line",
    "table.FileContents": "td.FileContents-lineContents",
    ".code-view table": "td.lines-code",
    ".blockcode": "li",
}


class Expected(NamedTuple):
    formulas: list[str]
    code: list[str]
    cells: list[str]
    prose: str


def _all(node, selector: str) -> list:
    return list(node.query_selector_all(selector).values())


def _remove(node, selector: str) -> None:
    for element in reversed(_all(node, selector)):
        element.parent.remove_child(element)


def _marked_formulas(main) -> Iterator[str]:
    for math in _all(main, "math"):
        annotation = math.query_selector("annotation[encoding='application/x-tex']")
        yield re.sub(
            r"\A\{\\(?:display|text)style(.*)\}\Z", r"\1", annotation.text.strip() if annotation else "", flags=re.S
        )
    yield from (script.text for script in _all(main, "script[type^='math/tex']"))
    for image in _all(main, _TEX_IMAGES):
        source = image.getattr("src") or ""
        yield unquote(source.partition("?")[2]) if "tex.cgi" in source else image.getattr("alt") or ""
    yield from (span.text.strip("$") for span in _all(main, ".math-container") if "$$" not in span.text)


def _code(tree, main) -> Iterator[str]:
    for listing, line in _LISTINGS.items():
        yield from ("\n".join(each.text.strip("\r\n") for each in _all(box, line)) for box in _all(main, listing))
    for line_end in _all(main, "pre br, pre div"):
        line_end.parent.insert_before(tree.create_text_node("\n"), line_end)
    yield from (block.text for block in _all(main, "pre:not(pre pre)"))


def _cells(main) -> Iterator[str]:
    for table in _all(main, "table:not(:has(table, pre))"):
        rows = [[cell for cell in _all(row, "td, th") if cell.text.strip()] for row in _all(table, "tr")]
        if sum(len(row) > 1 for row in rows) > 1:
            yield from (cell.text for row in rows for cell in row if not cell.query_selector("math, .math, img"))


def expected_in(html: bytes, main_selector: str, skipped: str) -> Expected:
    tree = HTMLTree.parse(html.decode(errors="replace"))
    if (main := tree.document.query_selector(main_selector)) is None:
        return Expected([], [], [], "")
    _remove(main, f"{skipped}, {_GUTTERS}, sup.reference, style, textarea")
    formulas, code = list(_marked_formulas(main)), list(_code(tree, main))
    _remove(main, f"script, pre, {', '.join(_LISTINGS)}")
    cells = list(_cells(main))
    _remove(main, "code, math")
    formulas += ("".join(groups) for groups in _DELIMITED.findall(main.text))
    _remove(main, "a, table, .math")
    prose = " ".join((" ".join(each.text for each in _all(main, "p")) or main.text).split())
    return Expected(*([item for item in items if item.strip()] for items in (formulas, code, cells)), prose)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _lines(text: str) -> str:
    return "\n".join(filter(None, map(str.rstrip, text.replace("\xa0", " ").splitlines())))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def count_intact(expected: Expected, text: str) -> tuple[int, int, int]:
    """A formula may differ in white space, code in blank lines and trailing spaces, and a cell in punctuation."""
    return tuple(
        sum(simplified(item) in whole for item in items)
        for items, simplified in zip(expected, (_squeezed, _lines, _letters), strict=False)
        for whole in [simplified(text)]
    )
