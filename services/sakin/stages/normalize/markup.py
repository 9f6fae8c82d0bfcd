"""Removes the HTML that is left over in a text, outside code."""

import html
import re
from html.entities import html5

from sakin.text.prose import outside_code

_INLINE = "a|abbr|b|big|cite|code|em|font|i|img|mark|o:p|s|small|span|strike|strong|sub|sup|u|wbr"
_BLOCK = "blockquote|br|center|div|h[1-6]|hr|li|ol|p|table|tbody|td|th|thead|tr|ul"
_ATTRIBUTE = r"""\s++[\w:-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++)"""
_TAG = re.compile(
    rf"<(?P<closing>/?)(?P<name>{_INLINE}|(?P<block>{_BLOCK}))(?P<attributes>(?:{_ATTRIBUTE})*+)\s*+/?>", re.IGNORECASE
)
_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,30});")
_NAMED_AFTER = re.compile(r"\s(?:tag|element|entit|attribute|block)|\s?(?:タグ|要素)", re.IGNORECASE)
_NAMED_BEFORE = re.compile(r"\b(?:write|written as|type|entity|escaped? as) \Z", re.IGNORECASE)
_NEVER_CLOSED = ("br", "hr", "wbr")
# Stands for a removed block tag until its neighbours are known. Control characters are gone by now.
_BREAK = "\x00"


def remove_markup(text: str, *, tags: bool, entities: bool) -> str:
    tags, entities = tags and "<" in text and bool(_TAG.search(text)), entities and "&" in text
    if not (tags or (entities and _ENTITY.search(text))):
        return text
    closed = {tag["name"].lower() for tag in _TAG.finditer(text) if tag["closing"]}

    def clean(prose: str) -> str:
        if tags:
            prose = _TAG.sub(lambda tag: _replace_tag(tag, closed), prose)
            prose = _join_at_breaks(prose)
        return _ENTITY.sub(_replace_entity, prose) if entities else prose

    return outside_code(text, clean)


def _replace_tag(tag: re.Match[str], closed: set[str]) -> str:
    text, name = tag.string, tag["name"].lower()
    before, after = text[max(tag.start() - 2, 0) : tag.start()], text[tag.end() : tag.end() + 1]
    if _NAMED_AFTER.match(text, tag.end()) and not tag["closing"] and (name not in closed or before[-1:] == " "):
        return tag[0]  # the text is about the tag
    if not tag["attributes"] and name not in _NEVER_CLOSED:
        between_words = len(before) == 2 and before[1] == " " and before[0] != "." and after in " ,.;:)"
        stands_as_a_word = between_words or (not tag["closing"] and after in (",", ":", ")"))
        begins_paragraph = name in ("p", "li") and not tag["closing"] and before[-1:] in "\n."
        if stands_as_a_word or not (name in closed or begins_paragraph):
            return tag[0]  # a mention, a type parameter or a comparison
    return _BREAK if tag["block"] else ""


def _join_at_breaks(prose: str) -> str:
    """A line ends where block tags stood, unless one ends there anyway."""
    joined, *rest = prose.split(_BREAK)
    pieces = [joined]
    for piece in filter(None, (piece.lstrip(" ") for piece in rest)):
        pieces[-1] = pieces[-1].rstrip(" ")
        if pieces[-1] and not pieces[-1].endswith("\n") and not piece.startswith("\n"):
            pieces.append("\n")
        pieces.append(piece)
    return "".join(pieces)


def _replace_entity(entity: re.Match[str]) -> str:
    name = entity[1]
    text, start = entity.string, entity.start()
    is_mentioned = _NAMED_AFTER.match(text, entity.end()) or _NAMED_BEFORE.search(text, max(start - 12, 0), start)
    if is_mentioned or not (name[0] == "#" or f"{name};" in html5):
        return entity[0]
    return html.unescape(f"&{name};")
