"""A page's visible characters by sakin's parser, and by lexbor, which follows the HTML standard."""

from resiliparse.parse.html import HTMLTree, NodeType

from sakin.stages.extract.native.blocks import CONTEXT, TEXT_END, TEXT_START, cut_blocks
from sakin.stages.extract.native.context import NOSCRIPT, contexts
from sakin.stages.extract.native.inline import without_markers
from sakin.stages.extract.native.page import parse
from sakin.stages.extract.native.scanner import FIRST_ATTRIBUTE

# Elements whose text a browser does not show as part of the page, or that sakin leaves out by design.
NOT_SHOWN = {
    *("head", "script", "style", "title", "template", "textarea", "iframe", "noembed", "noframes", "noscript", "svg"),
    *("select", "option", "datalist", "object", "video", "audio", "canvas", "rt", "rp", "del"),
}


def _characters(text):
    return "".join(char for char in text if char.isalnum() or "!" <= char <= "~")


def by_sakin(html):
    """With every attribute ignored, so that only the parse is compared and not what classes or styles mean."""
    page = parse(html)
    scanned = page.scanned._replace(tags=page.scanned.tags.copy())
    scanned.tags[:, FIRST_ATTRIBUTE] = 0
    hints = page.tree.parent * 0
    text, rows = cut_blocks(scanned, page.tree, contexts(scanned, page.tree, hints), hints)
    blocks = (text[row[TEXT_START] : row[TEXT_END]].tobytes().decode() for row in rows if not row[CONTEXT] & NOSCRIPT)
    return _characters(without_markers("".join(blocks)))


def by_lexbor(html):
    pieces, waiting = [], [HTMLTree.parse(html.decode()).document]
    while waiting:
        node = waiting.pop()
        if node.type == NodeType.TEXT:
            pieces.append(node.text)
        elif node.tag not in NOT_SHOWN:
            waiting += reversed(node.child_nodes)
    return _characters("".join(pieces))
