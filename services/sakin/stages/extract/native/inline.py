"""Writes out what the markers in a block's text stand for: formulas, masked addresses, inline code and scripts."""

import re
from functools import cached_property

from sakin.stages.extract.formulas.delimiters import with_dollars_within
from sakin.stages.extract.formulas.sources import written_formula
from sakin.stages.extract.native.names import ATTRIBUTE, RAW, SYNTAX, VOID
from sakin.stages.extract.native.page import Page
from sakin.stages.extract.native.scanner import END, END_TAG, FORM, NAME, START, attribute
from sakin.stages.extract.native.text_runs import (
    BAR_START,
    CODE_END,
    CODE_START,
    LAST_MARKER,
    REPLACED_END,
    REPLACED_START,
    SCRIPT_END,
    SUB_START,
    SUP_START,
)

_REPLACED, _REPLACED_END, _CODE, _CODE_END, _SUP, _SUB, _BAR, _END = map(
    chr, (REPLACED_START, REPLACED_END, CODE_START, CODE_END, SUP_START, SUB_START, BAR_START, SCRIPT_END)
)
_MARKERS = re.compile(f"{_REPLACED}\\d+|[{_REPLACED}-{chr(LAST_MARKER)}]")
_PLACEHOLDERS = re.compile(f"(?:{_REPLACED}\\d+{_REPLACED_END} ?)+")
_INLINE_CODE = re.compile(f"{_CODE}([^{_CODE_END}]*){_CODE_END}")
_SCRIPT = re.compile(f"([{_SUP}{_SUB}{_BAR}])([^{_SUP}{_SUB}{_BAR}{_END}]*){_END}")  # one with no other in it
_FRACTION = re.compile(rf"(?P<whole>\d?){_SUP}(?P<above>\w+){_END}[/⁄]{_SUB}(?P<below>\w+){_END}")
# [12], [3, 4], [citation needed] and [who?]; or the brackets and commas that are left of links.
_CITATION = re.compile(r"(?:\[(?:[\d,–\- ]*+|(?=[^\]]*?[ ?])[^\[\]]++)\][, ]*+)++|(?=.*?[,\[(])[,–\- \[\]()]++")
_VARIABLE = re.compile(r"[ (=+]?[A-Za-z]")
_LONGEST_BARRED = 12
_NOTE_NUMBERS = re.compile(r"\d{1,3}(?:[,–-] ?\d{1,3})*")
# Raised only by custom: 1st, 2ème, Mme, nº, ™.
_ORDINAL = re.compile(r"st|nd|rd|th|[eè]re?s?|[eè]mes?|ers|[ºª°]", re.IGNORECASE)
_SIGN = re.compile(r"[®©™℠*†‡§°¹²³⁰-₉]+|TM|SM|\(R\)")
_DRAWS_TEX = (b"MathJax", b"mathjax", b"katex", b"KaTeX", b'class="math')
_MASKED_EMAIL = ATTRIBUTE["data-cfemail"]


def without_markers(text: str) -> str:
    return _MARKERS.sub("", text)


class InlineWriter:
    def __init__(self, page: Page, *, quotes_all_code: bool, quotes_markup: bool) -> None:
        self._page, self._html = page, page.scanned.page.data
        self._quotes_all_code, self._quotes_markup = quotes_all_code, quotes_markup

    def prose(self, text: str) -> str:
        if "\\(" in text or "\\[" in text or "[/" in text or "$latex" in text:
            pieces = _INLINE_CODE.split(text)
            pieces[::2] = [with_dollars_within(piece, trusts_brackets=self._draws_tex) for piece in pieces[::2]]
            pieces[1::2] = [f"{_CODE}{code}{_CODE_END}" for code in pieces[1::2]]
            text = "".join(pieces)
        if _END in text:
            text, written = _FRACTION.sub(_fraction, text) if _SUB in text else text, 1
            while written and _END in text:
                text, written = _SCRIPT.subn(_script, text)
        text = self.code(text)
        if _CODE in text:
            text = _INLINE_CODE.sub(self._inline_code, text.replace(_CODE_END + _CODE, ""))
        return text

    def code(self, text: str) -> str:
        return _PLACEHOLDERS.sub(self._replacements, text) if _REPLACED in text else text

    @cached_property
    def _draws_tex(self) -> bool:
        return any(map(bytes(self._html).__contains__, _DRAWS_TEX))

    def _inline_code(self, found: re.Match[str]) -> str:
        code = found[1].strip()
        if "@" in found.string[max(found.start() - 1, 0) : found.start()] + found.string[found.end() : found.end() + 1]:
            return found[1]  # a backtick within an address would hide it from the masker
        # Later stages would take unquoted `<b>` or `&amp;` for stray markup.
        if not (code and (self._quotes_all_code or (self._quotes_markup and ("<" in code or "&" in code)))):
            return found[1]
        before, _, after = found[1].partition(code)
        before = "" if _follows_space(found) else before
        after = "" if found.string[found.end() : found.end() + 1] == " " else after
        if "`" not in code:
            return f"{before}`{code}`{after}"
        ticks = "`" * (max(map(len, re.findall("`+", code))) + 1)
        return f"{before}{ticks} {code} {ticks}{after}"

    def _replacements(self, found: re.Match[str]) -> str:
        """For a run of replaced elements. Pages often hold a formula twice: once drawn, and once as its source."""
        rows = [int(row) for row in re.findall(r"\d+", found[0])]
        texts: list[str] = []
        for row in rows:
            text = self._replacement(row)
            if text and not (texts and texts[-1].strip("$") == text.strip("$")):
                texts.append(text)
        # `$a$$b$` would read as the start of a displayed formula.
        return " ".join(texts) + (" " if found[0].endswith(" ") and (texts or not _follows_space(found)) else "")

    def _replacement(self, row: int) -> str:
        _, tags, attributes = self._page.scanned
        start, end = attribute(tags, attributes, row, _MASKED_EMAIL)
        if start:
            return _unmasked_email(bytes(self._html[start:end]))
        last = self._page.tree.last[row]
        is_own = tags[last, FORM] == END_TAG or SYNTAX[tags[row, NAME]] & (VOID | RAW) or last == row
        markup = self._html[tags[row, START] : tags[last, END if is_own else START]]
        return without_markers(written_formula(str(markup, "utf-8", "replace")))


def _follows_space(found: re.Match[str]) -> bool:
    return found.string[max(found.start() - 1, 0) : found.start()] in ("", " ", "\n")


def _unmasked_email(masked: bytes) -> str:
    """Cloudflare hides anything with an `@` in it, `package@1.2` too. The first byte is the key to the others."""
    try:
        key, *rest = bytes.fromhex(masked.decode())
    except ValueError:
        return ""
    return "".join(filter(str.isprintable, bytes(byte ^ key for byte in rest).decode(errors="replace")))


def _fraction(found: re.Match[str]) -> str:
    return f"{found['whole']}{found['whole'] and ' '}{found['above']}/{found['below']}"


def _under_bar(text: str, before: str) -> str:
    """What a root covers; or a mean, a complement or recurring digits. A bar over a phrase is an ornament."""
    if before.endswith("√"):
        return text if text.isdigit() or len(text) == 1 else f"({text})"
    is_notation = len(text) <= _LONGEST_BARRED and text.isalnum() and not (len(text) > 3 and text.isalpha())
    return "".join(f"{char}\N{COMBINING OVERLINE}" for char in text) if is_notation else text


def _script(found: re.Match[str]) -> str:
    """`2^n` and `x_{i+1}`, as TeX has them. Citation marks are left out."""
    script, before = found[2].strip(), found.string[max(found.start() - 2, 0) : found.start()]
    if found[1] == _BAR:
        return _under_bar(found[2], before)
    space = " " if found[2].endswith(" ") else ""
    is_raised, after = found[1] == _SUP, space or found.string[found.end() : found.end() + 1]
    follows_sentence = before[-1:] in tuple(".,;:!?”’。、") and not (before[:1].isdigit() and before[1:] in ".,")
    is_citation = _CITATION.fullmatch(script) and not _VARIABLE.fullmatch(before)
    if not script or (is_raised and (is_citation or (follows_sentence and _NOTE_NUMBERS.fullmatch(script)))):
        return space
    is_small_print = len(script.split()) > 3 and not before.strip()
    if _SIGN.fullmatch(script) or is_small_print or (before[-1:].isdigit() and _ORDINAL.fullmatch(script)):
        return found[2]
    sign = "^" if is_raised else "_"
    return f"{sign}{script}{space}" if len(script) == 1 and not after.isalnum() else f"{sign}{{{script}}}{space}"
