"""What each element is and lies in: a link, a list, a footer, code, something hidden. Children inherit all of it."""

import numpy as np

from sakin.stages.extract.native import hints as hint
from sakin.stages.extract.native.characters import read_char
from sakin.stages.extract.native.lookahead import (
    BREAK,
    PARAGRAPH,
    SECTION,
    WORDS,
    Cursors,
    contains,
    has_newline,
    looks_like_code,
    new_cursors,
    stands_alone,
)
from sakin.stages.extract.native.names import ATTRIBUTE, BLOCK, SYNTAX, TAG, Bytes, flags_by_tag, tags_among
from sakin.stages.extract.native.scanner import (
    END,
    END_TAG,
    FORM,
    NAME,
    START,
    Scan,
    Table,
    attribute,
    find,
    has_attribute,
)
from sakin.stages.extract.native.tree import Tree, is_closed
from sakin.text.compiler import compiled, compiled_leaf

LINK, BOLD, ITALIC, PREFORMATTED, CODE, HEADING, TITLE, LIST, TABLE, QUOTE, FIGURE = (1 << bit for bit in range(11))
NAV, HEADER, FOOTER, ASIDE, FORM_FIELD, CONTROL, ARTICLE, MAIN, NOSCRIPT = (1 << bit for bit in range(11, 20))
HIDDEN, COMMENT = (1 << bit for bit in range(20, 22))
CONTEXT_BITS = 22  # those that describe a block to the model
MUTED = 1 << 22  # its text is left out
UNCLOSED = 1 << 23  # muted by an element without an end tag, which must not swallow the blocks after it
REPLACED = 1 << 24  # its text is worked out from its markup, as for a formula
FLOWING_CODE = 1 << 25  # code whose lines are made by tags, and not by the newlines of the source
UNSEEN = 1 << 26  # hidden, and not a tab or a panel that a click would show
RAISED = 1 << 27

_BY_TAG = flags_by_tag(
    {
        LINK: "a",
        BOLD: "b strong",
        ITALIC: "i em small",
        PREFORMATTED: "pre listing plaintext xmp",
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
        NOSCRIPT | UNSEEN: "noscript",
        MUTED: "rt rp select option datalist svg template object video audio canvas",
    }
)
_NEVER_A_CODE_BOX = tags_among("a li tr p pre img input article main form nav ul dl h1 h2 h3 h4 h5 h6")
_A, _CODE, _IMAGE, _DIALOG, _TEMPLATE, _SPAN, _TEXTAREA, _SCRIPT, _BUTTON = (
    TAG[name] for name in ("a", "code", "img", "dialog", "template", "span", "textarea", "script", "button")
)
_HREF, _ALT, _OPEN = (ATTRIBUTE[name] for name in ("href", "alt", "open"))
_MOST_FRACTION_TAGS, _MOST_TOOL_TAGS = 40, 24
_ANCHOR_SIGNS = tuple(map(ord, "#¶§🔗⚓∞"))
_TEX_SIGNS = tuple(b"\\$^_")
_HASH, _BACKSLASH, _DOLLAR = b"#\\$"


@compiled_leaf
def _has_byte(page: Bytes, span: tuple[int, int], byte: int) -> bool:
    return find(page[: span[1]], byte, span[0]) < span[1]


@compiled_leaf
def _is_replaced(page: Bytes, tags: Table, attributes: Table, last: Table, row: int, hints: int) -> bool:
    if tags[row, NAME] == _IMAGE:
        alt = attribute(tags, attributes, row, _ALT)
        is_tex = _has_byte(page, alt, _BACKSLASH) or (alt[1] > alt[0] and page[alt[0]] == page[alt[1] - 1] == _DOLLAR)
        return is_tex or hints & (hint.MAY_SHOW_TEX | hint.FORMULA) != 0
    if hints & hint.MAY_HOLD_TEX and last[row] == row + 1:
        for sign in _TEX_SIGNS:
            if _has_byte(page, (int(tags[row, END]), int(tags[row + 1, START])), sign):
                return True
    if hints & hint.FRACTION and row + 3 < last[row] <= row + _MOST_FRACTION_TAGS:
        return not SYNTAX[tags[row, NAME]] & BLOCK
    return hints & (hint.FORMULA | hint.MASKED_EMAIL) != 0 and (is_closed(tags, last, row) or last[row] < len(tags) - 1)


@compiled_leaf
def _is_followed_by_source(tags: Table, hints: Table, end_tag: int) -> bool:
    """MathJax 2 puts what it has drawn, perhaps in a wrapper, just before the script that holds the TeX."""
    after = min(end_tag + 1, len(tags) - 1)
    after = min(after + (tags[after, FORM] == END_TAG), len(tags) - 1)
    return bool(tags[after, NAME] == _SCRIPT and hints[after] & hint.FORMULA)


@compiled_leaf
def _as_code_box(page: Bytes, tags: Table, last: Table, row: int, hints: int, cursors: Cursors) -> int:
    """The flags of a block of code that is not a <pre>, or 0."""
    tag, end = tags[row, NAME], int(last[row])
    if tag == _TEXTAREA:
        return PREFORMATTED if hints & hint.CODE_BOX else 0
    if hints & hint.CODE_TABLE:
        return PREFORMATTED | FLOWING_CODE
    if _NEVER_A_CODE_BOX[tag] or not is_closed(tags, last, row) or contains(page, tags, row, end, SECTION, cursors):
        return 0
    has_breaks = contains(page, tags, row, end, BREAK, cursors)
    if tag == _CODE and has_breaks:
        return PREFORMATTED | FLOWING_CODE
    is_block = has_breaks or SYNTAX[tag] & BLOCK != 0 or stands_alone(page, tags, row, end)
    if not is_block or not (has_breaks or has_newline(page, tags[row, END], tags[end, START])):
        return 0
    if not looks_like_code(page, tags, row, end, cursors):
        return 0
    return PREFORMATTED | (FLOWING_CODE if has_breaks and not hints & hint.KEEPS_SPACES else 0)


@compiled_leaf
def _is_reference_mark(scanned: Scan, tree: Tree, row: int, context: int) -> bool:
    """A link to a place in the page that is raised, as a citation is, or is only a sign on a heading, as ¶ is."""
    (page, tags, attributes), last = scanned, tree.last
    link = row if tags[row, NAME] == _A else tree.parent[row]
    if not context & (RAISED | HEADING) or tags[link, NAME] != _A:
        return False
    if not _has_byte(page, attribute(tags, attributes, link, _HREF), _HASH):
        return False
    if context & RAISED:
        return link == row or (row == link + 1 and tags[link, END] == tags[row, START])
    sign, after = read_char(page, tags[row, END], len(page)) if tags[row, END] < len(page) else (0, 0)
    return sign in _ANCHOR_SIGNS and after == tags[last[row], START]


@compiled_leaf
def _is_code_tool(page: Bytes, tags: Table, last: Table, row: int) -> bool:
    """A button or a label. The code's own wrapper may have `copy` in its class, too."""
    tag, start, end = tags[row, NAME], tags[row, END], tags[last[row], START]
    return bool(
        tag == _BUTTON or (tag != _CODE and last[row] - row < _MOST_TOOL_TAGS and not has_newline(page, start, end))
    )


@compiled_leaf
def _visibility(hints: int, inherited: int, is_inline: bool) -> int:
    is_hidden = hints & hint.NOT_DISPLAYED or hints & (hint.HIDING_CLASS | hint.SHOWING_CLASS) == hint.HIDING_CLASS
    if is_inline and hints & (hint.DECORATION | hint.FOOTNOTE_MARK):
        return MUTED
    if inherited & PREFORMATTED and is_hidden:
        return MUTED
    if not is_hidden:
        return 0
    return HIDDEN if hints & hint.PANEL else HIDDEN | UNSEEN


@compiled_leaf
def _fill(scanned: Scan, tree: Tree, all_hints: Table, cursors: Cursors, flags: Table) -> None:
    (page, tags, attributes), parent, last = scanned, tree.parent, tree.last
    for row in range(1, len(tags) - 1):
        if tags[row, FORM] == END_TAG:
            continue
        tag, hints, inherited = tags[row, NAME], all_hints[row], flags[parent[row]]
        own, is_inline = _BY_TAG[tag], not SYNTAX[tag] & BLOCK
        if inherited & UNCLOSED and not is_inline:
            inherited &= ~(MUTED | UNCLOSED)
        if inherited & (MUTED | REPLACED):
            flags[row] = inherited
            continue
        if hints & hint.DRAWN_BY_MATHJAX and _is_followed_by_source(tags, all_hints, last[row]):
            flags[row] = inherited | MUTED
            continue
        may_be_replaced = (hints or tag == _IMAGE) and _is_replaced(page, tags, attributes, last, row, hints)
        # An article may say `data-math="true"` of itself.
        if may_be_replaced and not contains(page, tags, row, last[row], PARAGRAPH, cursors):
            flags[row] = inherited | REPLACED
            continue
        if hints:
            own |= _visibility(hints, inherited, is_inline)
            own |= (MAIN if hints & hint.MAIN_ROLE else 0) | (NAV if hints & hint.NAVIGATION_ROLE else 0)
            own |= RAISED if hints & hint.SUPERSCRIPT and is_inline else 0
            if not is_inline and hints & (hint.COMMENTS | hint.COMMENTARY) == hint.COMMENTS:
                own |= COMMENT
            # A wrapper round the whole page may be named for the notice that it shows.
            if hints & hint.COOKIE_NOTICE and 2 * (last[row] - row) < len(tags):
                own |= MUTED
            # In code, a struck line is half of a diff.
            if hints & hint.STRUCK and is_inline and not inherited & PREFORMATTED and is_closed(tags, last, row):
                own |= MUTED
            if hints & hint.CODE_TOOL and inherited & PREFORMATTED and _is_code_tool(page, tags, last, row):
                own |= MUTED
            if hints & hint.LINE_NUMBER and _is_line_number(page, tags, last, row, inherited, cursors):
                own |= MUTED
        may_be_code = tag == _CODE or hints & (hint.CODE_BOX | hint.CODE_TABLE | hint.KEEPS_SPACES)
        if may_be_code and not (inherited | own) & (PREFORMATTED | MUTED | HEADING):
            own |= _as_code_box(page, tags, last, row, hints, cursors)
        if tag == _DIALOG and not has_attribute(tags, attributes, row, _OPEN):
            own |= HIDDEN | UNSEEN
        if (tag == _A or own & RAISED) and _is_reference_mark(scanned, tree, row, inherited | own):
            own |= MUTED
        if own & MUTED and tag != _TEMPLATE and not is_closed(tags, last, row):
            own |= UNCLOSED
        flags[row] = inherited | own


@compiled_leaf
def _is_line_number(page: Bytes, tags: Table, last: Table, row: int, inherited: int, cursors: Cursors) -> bool:
    """Only digits, either in code or as a column of their own beside it."""
    end = int(last[row])
    if contains(page, tags, row, end, WORDS, cursors):
        return False
    is_column = tags[row, NAME] != _SPAN and (
        contains(page, tags, row, end, BREAK, cursors) or has_newline(page, tags[row, END], tags[end, START])
    )
    return is_column or inherited & (PREFORMATTED | CODE) != 0


@compiled
def contexts(scanned: Scan, tree: Tree, hints: Table) -> Table:
    flags = np.zeros(len(scanned.tags), np.int32)
    _fill(scanned, tree, hints, new_cursors(scanned.page), flags)
    return flags
