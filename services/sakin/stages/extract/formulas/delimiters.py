"""The signs that pages put round TeX, and the dollar signs that sakin puts in their place."""

import re
from typing import NamedTuple

_WHOLE = re.compile(
    r"\$\$(?P<displayed>(?:(?!\$\$).)*)\$\$|\\\[(?P<bracketed>(?:(?!\\\]).)*)\\\]"
    r"|\\\((?P<inline>(?:(?!\\\)).)*)\\\)|\$(?:latex )?(?P<dollars>(?:\\.|[^$\\])*+)\$",
    re.DOTALL,
)
_WITHIN = re.compile(
    r"\\\((?P<inline>(?:(?!\\\().)+?)\\\)|\\\[(?P<displayed>(?:(?!(?<!\\)\\\[).)+?)\\\]"
    r"|\[(?P<tag>i?tex|latex|math)\](?P<tagged>(?:(?!\[(?P=tag)\]).)+?)\[/(?P=tag)\]|\$latex (?P<blog>[^$]+)\$",
    re.DOTALL | re.IGNORECASE,
)
_ANY = re.compile(r"(?<!\\)(?:\$|\\[(\[])")
_COMMENT = re.compile(r"(?<!\\)%.*")
_ESCAPED_CDATA = re.compile(r"%\s?<!\[CDATA\[|%\]\]>")
_STYLED = re.compile(r"\{\\(?:display|text)style\b(.*)\}")


class Formula(NamedTuple):
    tex: str
    is_displayed: bool


def is_delimited(text: str) -> bool:
    return bool(_WHOLE.fullmatch(text.strip()))


def has_delimiters(text: str) -> bool:
    return bool(_ANY.search(text))


def with_dollars(formula: Formula) -> str:
    """On one line, without the delimiters or the style that the page has put round it."""
    tex, is_displayed = formula.tex.strip(), formula.is_displayed
    if whole := _WHOLE.fullmatch(tex):
        tex, is_displayed = whole[whole.lastgroup or 0], is_displayed or whole.lastgroup in ("displayed", "bracketed")
    # A comment would swallow the lines that are joined to it.
    *lines, last = _ESCAPED_CDATA.sub("", tex).strip().split("\n")
    tex = " ".join(" ".join([*(_COMMENT.sub("", line) for line in lines), last]).split())
    if (styled := _STYLED.fullmatch(tex)) and _is_balanced(styled[1]):
        tex = styled[1].strip()
    # A formula that ends in the command `\ ` would escape its closing dollar.
    tex = tex[:-1].rstrip() if (len(tex) - len(tex.rstrip("\\"))) % 2 else tex
    dollars = "$$" if is_displayed else "$"
    return f"{dollars}{tex}{dollars}" if tex else ""


def _is_balanced(tex: str) -> bool:
    depth = 0
    for brace in re.findall(r"\\.|[{}]", tex):
        depth += (brace == "{") - (brace == "}")
        if depth < 0:
            break
    return depth == 0


def with_dollars_within(text: str, *, trusts_brackets: bool) -> str:
    """For running text. On a page that draws no TeX, `\\(` and `\\[` are more likely a regular expression's."""

    def rewritten(found: re.Match[str]) -> str:
        if not (trusts_brackets or found["tagged"] or found["blog"]):
            return found[0]
        tex = found["inline"] or found["displayed"] or found["tagged"] or found["blog"].partition("&s=")[0]
        return with_dollars(Formula(tex, bool(found["displayed"])))

    return _WITHIN.sub(rewritten, text)
