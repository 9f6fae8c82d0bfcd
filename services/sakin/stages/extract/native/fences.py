"""Tidies a block of code, and finds the language that the page gives for it."""

import re
from itertools import count

from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import END, END_TAG, FORM, OPENED, START

_LANGUAGE = re.compile(
    rb"""(?:data-(?:\w+-)?lang(?:uage)?=["']?|<pre[^>]* lang=["']|(?<![\w-])(?:(?:mw-highlight-)?lang(?:uage)?[-:]"""
    rb"""|highlight-(?:source-)?|brush: ?|sourceCode |src-|hljs (?!lang)|prettyprint-))"""
    rb"""([A-Za-z][\w+#]{0,19})(?![\w+#])""",
)
# Names that highlighters use for "no language", and the human languages of a page's sections.
_NOT_A_LANGUAGE = frozenset(
    re.findall(
        r"\w+",
        """default none plain plaintext text txt undefined unknown auto nohighlight language lang hljs code container
        wrap wrapper line lines block table copy pre notranslate sourcecode en de fr es ja zh ko ru pt it""",
    )
)
_TAGS_BEFORE, _TAGS_AFTER, _TAG_BYTES = 4, 3, 400
_LEADING_BLANK_LINES = re.compile(r"\A(?:[ \t]*\n)+")
_PROMPT = re.compile(r"(?:In |Out)?\[[\d ]*\]:\s*")
_SIGNS = re.compile(r"[{}\[\]=<>_\\|$#]|\w\(|;\n")
_SENTENCE_END = re.compile(r"[a-z]{2}[.?!]\s|。")
_CHARACTERS_PER_SIGN, _CHARACTERS_PER_SENTENCE, _SHORTEST_PROSE = 250, 300, 400


def tidied(code: str) -> str:
    code = _LEADING_BLANK_LINES.sub("", code) if code[0].isspace() else code
    return "\n".join(map(str.rstrip, code.split("\n"))) if " \n" in code else code


def language_of(page: Page, element: int) -> str:
    """From the element, the first ones in it, or the wrappers that begin just before it."""
    (html, tags, _), parent = page.scanned, page.tree.parent
    rows = list(range(element, min(element + _TAGS_AFTER, page.tree.last[element] + 1)))
    wrapper = parent[element]
    while wrapper and element - wrapper <= _TAGS_BEFORE + len(rows):
        rows.append(wrapper)
        wrapper = parent[wrapper]
        if len(rows) >= _TAGS_AFTER + _TAGS_BEFORE:
            break
    for row in rows:
        start, end = tags[row, START], tags[row, OPENED]
        if tags[row, FORM] != END_TAG:
            for name in _LANGUAGE.findall(html.data[start : min(end, start + _TAG_BYTES)]):
                if (language := str(name, "ascii").lower()) not in _NOT_A_LANGUAGE:
                    return language
    return ""


def is_whole(page: Page, element: int) -> bool:
    """Whether a block of one line is a listing of its own. Editors that make a <pre> of each line leave it bare."""
    html, tags, _ = page.scanned
    content = bytes(html[tags[element, END] : tags[page.tree.last[element], START]])
    return b"\n" in content or content.startswith(b"<code") or bool(language_of(page, element))


def is_prompt(text: str) -> bool:
    """The number that a notebook sets beside a cell."""
    return bool(_PROMPT.fullmatch(text))


def is_gutter(text: str) -> bool:
    """Whether the block is nothing but consecutive numbers, as line numbers are."""
    if not (text[-1].isdigit() and text.lstrip()[0].isdigit()):
        return False
    numbers = text.split()
    return (
        numbers[0].isdecimal()
        and len(numbers[0]) < 7
        and all(map(str.__eq__, numbers, map(str, count(int(numbers[0])))))
    )


def is_prose(text: str) -> bool:
    """Mail archives, stories and old pages put their running text in a <pre>."""
    return (
        len(text) >= _SHORTEST_PROSE
        and len(_SENTENCE_END.findall(text)) * _CHARACTERS_PER_SENTENCE > len(text)
        and len(_SIGNS.findall(text)) * _CHARACTERS_PER_SIGN < len(text)
    )
