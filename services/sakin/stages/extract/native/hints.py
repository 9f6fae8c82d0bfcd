"""What an element's own tag and attributes suggest that it is. `context.py` checks each hint against its content."""

import numpy as np

from sakin.stages.extract.native.names import ATTRIBUTE, TAG, TEX_ATTRIBUTES, Bytes, flags_by_tag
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
from sakin.stages.extract.native.word_finder import finder_for, words_in
from sakin.text.compiler import compiled, compiled_leaf

MAIN_ROLE, NAVIGATION_ROLE, COMMENTS, COMMENTARY, COOKIE_NOTICE = (1 << bit for bit in range(5))
# A panel is hidden only until a click; a class such as `md:block` undoes `hidden`.
NOT_DISPLAYED, HIDING_CLASS, SHOWING_CLASS, PANEL = (1 << bit for bit in range(5, 9))
# Text for screen readers, icons drawn by a font, and the links that wikis and manuals put on headings.
DECORATION, FOOTNOTE_MARK, SUPERSCRIPT, SUBSCRIPT = (1 << bit for bit in range(9, 13))
CODE_BOX, CODE_LINE, LINE_NUMBER, CODE_TOOL, KEEPS_SPACES = (1 << bit for bit in range(13, 18))
# A formula; an element whose text may be TeX; an image that may be a formula; an address that Cloudflare has masked.
FORMULA, MAY_HOLD_TEX, MAY_SHOW_TEX, MASKED_EMAIL = (1 << bit for bit in range(18, 22))
FRACTION, DRAWN_BY_MATHJAX = (1 << bit for bit in range(22, 24))
# Both in one class name, as in `tooltip-text`, tell the box that is shown on hovering.
_HOVER, _BOX = 1 << 24, 1 << 25
CLASSIFIER = 1 << 26  # the type after a term in a definition list, before which only a style puts a colon
CODE_TABLE, STRUCK, OVERLINE, TOP_BORDER = (1 << bit for bit in range(27, 31))

_CLASSES = finder_for(
    {
        COMMENTS: "comment",
        COMMENTARY: "commentary",
        COOKIE_NOTICE: """cookienotic cookiebanner cookieconsent cookielaw cookiebar cookiepopup cookiemessage cookiebot
            cookiewarning cookiealert cookiedialog cookiemodal cookiehinweis consentbanner gdprbanner onetrust cmplz""",
        HIDING_CLASS: "^hidden^ ^dnone^ ^ishidden^ ^hide^ noscript^ nojsmessage nojswarning hovercard",
        CLASSIFIER: "^classifier^",
        _HOVER: "tooltip rollover popover",
        _BOX: "tiptext tipcontent tipbody tipbox overcontent overbody block^",
        SHOWING_CLASS: """:block :inline :flex :grid :table smblock mdblock lgblock xlblock ^block^ inlineblock inline^
            flex^ tablecell""",
        PANEL: "tabpan tabcontent tabbed accordion collaps toggle spoiler faq answer readmore",
        DECORATION: """sronly visuallyhidden screenreader mathjaxpreview headerlink hashlink editsection ^noprint^
            materialicons materialsymbols viewcodelink mwciteback""",
        FOOTNOTE_MARK: "footnoteref footnoteanchor ^fnref",
        SUPERSCRIPT: "superscript ^sup^ ^supscr^",
        SUBSCRIPT: "^subscript^ ^subscr^",
        CODE_BOX: """^code^ codeblock blockcode codebox codeview codebody codecontent sourcecode bbcodecode codecolorer
            highlight hljs prettyprint geshi crayonpre codemirrorcode cmcontent viewlines filecontents ^fragment^
            programlisting lstlisting verbatim ^listing^ ^language ^terminal^ ^codesnippet^ ^codesample^""",
        CODE_TABLE: "filelinecontainer",
        CODE_LINE: "^line^ codeline tokenline",
        LINE_NUMBER: "lineno linenum linesnum gutter blobnum lnnum crayonnum ^ln^ ^lnt^ ^lnr^ ^lntd^ ^gl^ ^linenr^",
        CODE_TOOL: "copy clipboard toolbar codeheader codetitle codelang",
        FORMULA: "^katex^ ^katexdisplay^ mathjaxelement mwemathelement qlformula",
        DRAWN_BY_MATHJAX: "^mathjax^ ^mathjaxdisplay^ ^mathjaxchtml^ ^mathjaxsvg",
        FRACTION: "^frac^ ^sfrac^ ^fraction^",
        MAY_HOLD_TEX: "^math^ mathtex mathcontainer mathinline mathdisplay mathjaxequ ^tex^ ^latex^ arithmatex",
        MAY_SHOW_TEX: "math latex ^tex texrender equation formula ^eeimg",
    }
)
_STYLES = finder_for(
    {
        NOT_DISPLAYED: "display:none display:^none visibility:hidden visibility:^hidden",
        CODE_LINE: "display:block display:^block display:flex display:^flex",
        LINE_NUMBER: "userselect:none userselect:^none",
        KEEPS_SPACES: "whitespace:pre^ whitespace:^pre^",
        CODE_BOX: "monospace consolas courier menlo",
        SUPERSCRIPT: "verticalalign:super verticalalign:^super",
        SUBSCRIPT: "verticalalign:sub verticalalign:^sub",
        STRUCK: "linethrough",
        OVERLINE: "overline",
        TOP_BORDER: "bordertop",
    }
)
_ROLES = finder_for({MAIN_ROLE: "main", NAVIGATION_ROLE: "navigation", PANEL: "tabpanel", FOOTNOTE_MARK: "noteref"})
_SOURCES = finder_for({MAY_SHOW_TEX: "latex tex.cgi tex? tex= cht=tx /math/ equation"})
_TYPES = finder_for({FORMULA: "^math/"})
_UNTIL_FOUND = finder_for({PANEL: "untilfound"})
_SOURCE_BYTES = 200  # a whole picture may be written out in `src`

_BY_TAG = flags_by_tag(
    {
        FORMULA: "math m:math mml:math mjx-container",
        SUPERSCRIPT: "sup",
        SUBSCRIPT: "sub",
        CODE_TOOL: "button",
        STRUCK: "del s strike",
    }
)
_BY_KEY = np.zeros(len(ATTRIBUTE), np.int32)  # attributes that say it by being there
_BY_KEY[[ATTRIBUTE[name] for name in TEX_ATTRIBUTES]] = FORMULA
_BY_KEY[[ATTRIBUTE[name] for name in ("hidden", "data-line", "data-cfemail")]] = NOT_DISPLAYED, CODE_LINE, MASKED_EMAIL
_CLASS, _ID, _STYLE, _ROLE, _SRC, _TYPE, _HIDDEN = (
    ATTRIBUTE[name] for name in ("class", "id", "style", "role", "src", "type", "hidden")
)
_BODY, _HTML, _SCRIPT, _IMAGE, _SVG = (TAG[name] for name in ("body", "html", "script", "img", "svg"))
# An id such as "math" or "code" names a section, and says nothing about its markup.
_FROM_ID = COMMENTS | COMMENTARY | COOKIE_NOTICE | PANEL | FORMULA | FOOTNOTE_MARK


@compiled_leaf
def _fill(page: Bytes, tags: Table, attributes: Table, hints: Table) -> None:
    for row in range(1, len(tags) - 1):
        tag = tags[row, NAME]
        # The body's classes describe the page, and its style often hides it until a script has run.
        if tags[row, FORM] == END_TAG or tag in (_BODY, _HTML, _SVG):
            continue
        own = _BY_TAG[tag]
        for at in range(tags[row, FIRST_ATTRIBUTE], tags[row + 1, FIRST_ATTRIBUTE]):
            key, value = attributes[at, KEY], page[attributes[at, VALUE_START] : attributes[at, VALUE_END]]
            own |= _BY_KEY[key]
            if key in (_CLASS, _ID):
                own |= words_in(value, _CLASSES) & (_FROM_ID if key == _ID else ~0)
            elif key == _STYLE:
                own |= words_in(value, _STYLES)
            elif key == _ROLE:
                own |= words_in(value, _ROLES)
            elif key == _HIDDEN:
                own |= words_in(value, _UNTIL_FOUND)
            elif key == _SRC and tag == _IMAGE:
                own |= words_in(value[:_SOURCE_BYTES], _SOURCES)
            elif key == _TYPE and tag == _SCRIPT:
                own |= words_in(value, _TYPES)
        is_hover_box = own & _HOVER and own & _BOX and not own & SHOWING_CLASS
        hints[row] = own & ~(_HOVER | _BOX) | (NOT_DISPLAYED if is_hover_box else 0)


@compiled
def hints_of(scanned: Scan) -> Table:
    hints = np.zeros(len(scanned.tags), np.int32)
    _fill(scanned.page, scanned.tags, scanned.attributes, hints)
    return hints
