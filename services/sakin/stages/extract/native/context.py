"""What each element is and lies in: a link, a list, a footer, something hidden. Children inherit all of it."""

import numpy as np

from sakin.stages.extract.native.names import ATTRIBUTE, BLOCK, SYNTAX, TAG, Bytes, flags_by_tag
from sakin.stages.extract.native.scanner import (
    END_TAG,
    FIRST_ATTRIBUTE,
    FORM,
    KEY,
    NAME,
    VALUE_END,
    VALUE_START,
    Scan,
    Table,
)
from sakin.stages.extract.native.tree import Tree
from sakin.stages.extract.native.word_finder import finder_for, words_in
from sakin.text.compiler import compiled, compiled_leaf

LINK, BOLD, ITALIC, PREFORMATTED, CODE, HEADING, TITLE, LIST, TABLE, QUOTE, FIGURE = (1 << bit for bit in range(11))
NAV, HEADER, FOOTER, ASIDE, FORM_FIELD, CONTROL, ARTICLE, MAIN, NOSCRIPT = (1 << bit for bit in range(11, 20))
HIDDEN, COMMENT = (1 << bit for bit in range(20, 22))
CONTEXT_BITS = 22  # those that describe a block
MUTED, FORMULA = 1 << 22, 1 << 23  # its text is left out; its text is replaced by TeX where the page has that

_BY_TAG = flags_by_tag(
    {
        LINK: "a",
        BOLD: "b strong",
        ITALIC: "i em small",
        PREFORMATTED: "pre",
        CODE: "code kbd samp tt",
        HEADING: "h1 h2 h3 h4 h5 h6",
        TITLE: "h1",
        LIST: "li dd dt",
        TABLE: "table",
        QUOTE: "blockquote",
        FIGURE: "figure",
        NAV: "nav menu",
        HEADER: "header",
        FOOTER: "footer",
        ASIDE: "aside dialog",
        FORM_FIELD: "form",
        CONTROL: "button label",
        ARTICLE: "article",
        MAIN: "main",
        NOSCRIPT: "noscript",
        MUTED: "rt rp select option svg template object video audio annotation del",
        FORMULA: "math",
    }
)
_CLASS, _ID, _STYLE, _HIDDEN, _ROLE = (ATTRIBUTE[name] for name in ("class", "id", "style", "hidden", "role"))
_BODY, _HTML, _BUTTON, _CELL = (TAG[name] for name in ("body", "html", "button", "td"))
_ROLES, (_MAIN, _NAVIGATION) = finder_for("main", "navigation")
_STYLES, (_NO_DISPLAY, _NO_DISPLAY_SPACED) = finder_for("display:none", "display: none")
# A formula as it is drawn, beside its TeX; and the marks that documentation tools put on headings and code.
_CLASSES, (_COMMENTARY, _LINE_NUMBER, *_DECORATIONS) = finder_for(
    "commentary", "lineno", "katex-html", "mathjax_preview", "sr-only", "headerlink"
)
_COMMENT, _DECORATION = _COMMENTARY >> len("ary"), sum(_DECORATIONS)


@compiled_leaf
def _by_class(words: int, inline: bool) -> int:
    if words & _LINE_NUMBER or (inline and words & _DECORATION):
        return MUTED
    return COMMENT if not inline and words & _COMMENT and not words & _COMMENTARY else 0


@compiled_leaf
def _fill(page: Bytes, tags: Table, attributes: Table, parent: Table, flags: Table) -> None:
    for row in range(1, len(tags) - 1):
        if tags[row, FORM] == END_TAG:
            continue
        tag, inherited = tags[row, NAME], flags[parent[row]]
        own, inline = _BY_TAG[tag], not SYNTAX[tag] & BLOCK
        first, last = tags[row, FIRST_ATTRIBUTE], tags[row + 1, FIRST_ATTRIBUTE]
        # The body's classes describe the page, and its style often hides it until a script has run.
        for at in range(first, first if inherited & MUTED or tag in (_BODY, _HTML) else last):
            key, value = attributes[at, KEY], page[attributes[at, VALUE_START] : attributes[at, VALUE_END]]
            if key in (_CLASS, _ID):
                # On a <pre> or around it, such a class says that the code has line numbers, not that it is them.
                own |= _by_class(words_in(value, _CLASSES), inline) & (~0 if inline or tag == _CELL else ~MUTED)
            elif key == _ROLE:
                roles = words_in(value, _ROLES)
                own |= (MAIN if roles & _MAIN else 0) | (NAV if roles & _NAVIGATION else 0)
            elif key == _HIDDEN or (key == _STYLE and words_in(value, _STYLES) & (_NO_DISPLAY | _NO_DISPLAY_SPACED)):
                own |= HIDDEN
        if tag == _BUTTON and inherited & PREFORMATTED:
            own |= MUTED
        flags[row] = inherited | own


@compiled
def contexts(scanned: Scan, tree: Tree) -> Table:
    flags = np.zeros(len(scanned.tags), np.int32)
    _fill(scanned.page, scanned.tags, scanned.attributes, tree.parent, flags)
    return flags
