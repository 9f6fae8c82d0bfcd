"""Other libraries' extractors behind one call. Each is imported only when it is chosen."""

import re
from collections.abc import Callable
from typing import Any

from sakin.core.errors import RecipeError, suggest
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.settings import ExtractSettings
from sakin.text.prose import fence_for

Extractor = Callable[[bytes, Page], str]


def resiliparse_extractor(settings: ExtractSettings) -> Extractor:
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    def extract(html: bytes, _: Page) -> str:
        tree = HTMLTree.parse_from_bytes(html, "utf-8")
        if settings.mark_code and tree.body:
            _mark_code(tree)
        return extract_plain_text(tree, main_content=True, alt_texts=False, comments=settings.comments)

    return extract


def _mark_code(tree: Any) -> None:
    """Fences code blocks, and quotes inline code that later stages would take for stray markup."""
    # Iterating a node list searches the page again for each node; values() searches once.
    for element in tree.body.query_selector_all(":is(pre, code):not(pre *)").values():
        if not (code := element.text).strip():
            continue
        if element.tag == "pre":
            fence = fence_for(code)
            _surround(tree, element, f"{fence}\n", fence if code.endswith("\n") else f"\n{fence}")
        elif "<" in code or "&" in code:
            _surround(tree, element, "`", "`")


def _surround(tree: Any, element: Any, before: str, after: str) -> None:
    element.insert_before(tree.create_text_node(before), element.first_child)
    element.append_child(tree.create_text_node(after))


def trafilatura_extractor(settings: ExtractSettings) -> Extractor:
    import trafilatura
    from lxml.etree import strip_tags

    def extract(html: bytes, _: Page) -> str:
        tree = trafilatura.load_html(html.decode(errors="replace"))
        if tree is None:
            return ""
        for block in (
            tree.xpath("//pre[not(ancestor::pre)]") if settings.mark_code and settings.format == "text" else ()
        ):
            if (code := _code_of(block)).strip():
                block.clear(keep_tail=True)
                block.text = code
        if settings.format == "markdown":
            strip_tags(tree, "b", "strong", "i", "em", "u")
        text = trafilatura.extract(
            tree,
            favor_precision=settings.favor == "precision",
            favor_recall=settings.favor == "recall",
            include_comments=settings.comments,
            output_format="markdown" if settings.format == "markdown" else "txt",
            deduplicate=False,
        )
        return text or ""

    return extract


def _code_of(block: Any) -> str:
    """The text of an lxml `<pre>`, fenced."""
    for line_break in block.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "")
    # lxml refuses to store control characters that it has itself parsed.
    code = re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", "", block.text_content()).strip("\n")
    return f"\n{fence_for(code)}\n{code}\n{fence_for(code)}\n" if code.strip() else ""


def justext_extractor(settings: ExtractSettings) -> Extractor:
    import justext
    from justext.core import preprocessor

    if settings.stoplist not in justext.get_stoplists():
        hint = suggest(settings.stoplist, justext.get_stoplists())
        raise RecipeError(f'extract.stoplist: jusText has no "{settings.stoplist}"; {hint}')
    stop_words = justext.get_stoplist(settings.stoplist)

    def extract(html: bytes, _: Page) -> str:
        blocks: dict[str, str] = {}

        def set_code_aside(tree: Any) -> Any:
            """jusText folds white space, so each block goes through it as one word and comes back after."""
            tree = preprocessor(tree)
            for block in tree.xpath("//pre[not(ancestor::pre)]"):
                code = _code_of(block).strip("\n")
                block.clear(keep_tail=True)
                block.text = f"\ue000{len(blocks)}"
                blocks[block.text] = code if settings.mark_code else "\n".join(code.split("\n")[1:-1])
            return tree

        if not html.strip():
            return ""
        paragraphs = justext.justext(html, stop_words, encoding="utf-8", preprocessor=set_code_aside)
        kept = [not paragraph.is_boilerplate for paragraph in paragraphs]
        for number, paragraph in enumerate(paragraphs):
            # Code has no stop words to be judged by, so it goes with the text before it.
            kept[number] |= paragraph.text in blocks and number > 0 and kept[number - 1]
        texts = (paragraph.text for paragraph, keep in zip(paragraphs, kept, strict=True) if keep)
        return "\n\n".join(blocks.get(text, text) for text in texts)

    return extract
