"""Finds a formula's TeX in its markup, and writes it between dollar signs."""

import re
from urllib.parse import unquote, unquote_plus

from turbohtml import Element, parse_fragment

from sakin.stages.extract.formulas.delimiters import (
    Formula,
    has_delimiters,
    is_delimited,
    with_dollars,
    with_dollars_within,
)
from sakin.stages.extract.formulas.katex import katex_to_tex
from sakin.stages.extract.formulas.mathml import mathml_to_tex
from sakin.stages.extract.formulas.symbols import scripts
from sakin.stages.extract.native.names import TEX_ATTRIBUTES

_PREFIX = re.compile(r"(?<=<)(/?)(?:m|mml):")
_RENDERER = re.compile(
    r"(?:[?&](latex|tex|chl|math|formula|eq)=([^&]*))|(?:tex\.cgi|\.latex|latex\.[a-z.]+/[a-z.]+|/latex/?)\?(.*)", re.I
)
_RENDERER_OPTIONS = re.compile(r"\\(?:dpi|bg|fn)\{?_?\w+\}?|\\(?:inline|large|small)\b")
_FORMULA_CLASS = re.compile(r"(?<![a-z])(?:math|(?:quick|img|wp)?(?:la)?tex(?:render)?|equation|formula)(?![a-z])")
_TEX_SIGN = re.compile(r"[\\^_]")
_COMMAND = re.compile(r"\\[a-zA-Z]{2,}")
_FILE_NAME = re.compile(r"[A-Za-z]:\\\w+\\|\.(?:png|jpe?g|gif|svg|webp)\Z", re.IGNORECASE)
_PHRASE = re.compile(r"(?<![\\{\w])[^\W\d_]{3,} [^\W\d_]{3,}|\A[A-Za-z][a-z]{4,}[ \d]*\Z")
_FRACTION = ".frac, .sfrac, .fraction"
_SET_APART = (
    "[display=block], [display=true], [mode=display], [type*=display], div.math, .katex-display, .math-display, "
    ".math.display, .mwe-math-fallback-image-display, .ql-img-displayed-equation"
)


def written_formula(markup: str) -> str:
    """`$...$`, or `$$...$$` for a formula on a line of its own. Other content comes back as its text."""
    holder = parse_fragment(_PREFIX.sub(r"\1", markup))
    if holder.children and (fraction := holder.select_one(_FRACTION)) and fraction.parent == holder:
        return _written_fraction(fraction)
    try:
        tex = _source(holder)
    except RecursionError:
        tex = None
    if tex is None:
        tex = " ".join(holder.to_text().split()) if holder.select_one("script, style") else holder.text
        is_running_text = has_delimiters(tex) or not _TEX_SIGN.search(tex) or ("\\" not in tex and _PHRASE.search(tex))
        if is_running_text and not is_delimited(tex):
            return " ".join(with_dollars_within(tex, trusts_brackets=True).split())
    return with_dollars(Formula(tex, holder.select_one(_SET_APART) is not None))


def _written_fraction(fraction: Element) -> str:
    """`2 1/2`, from a fraction that is stacked by styles. A slash between its parts may be hidden, or only drawn."""
    for script in fraction.select("sup:only-child, .num sup, .den sup"):
        script.set_text(scripts("", script.text))
    pieces = (" ".join(child.text.replace("\u2060", "").split()) for child in fraction.children)
    parts = [piece for piece in pieces if piece.strip("/⁄+")]
    if len(parts) == 1 and (inner := fraction.select_one("*")):
        return _written_fraction(inner)
    if len(parts) not in (2, 3):
        return " ".join(fraction.text.split())
    above, below = (f"({part})" if re.search(r"\w ?[ +−-]", part) else part for part in parts[-2:])
    below = f"({below})" if re.match(r"\d+[^\W\d]", below) else below  # 1/2c would read as half of c
    return " ".join([*parts[:-2], f"{above.rstrip('/⁄')}/{below.lstrip('/⁄')}"])


def _source(holder: Element) -> str | None:
    """The author's own TeX, and else TeX made from what is drawn. None if it has only text."""
    if (root := holder.select_one("*")) is None:
        return ""
    if given := next(filter(None, map(root.attr, TEX_ATTRIBUTES)), None):
        # `data-formula` and `data-expr` have other uses, as in forms.
        is_drawn = root.select_one(".katex, mjx-container, math, svg") or root.tag in ("img", "math", "mjx-container")
        is_tex = is_drawn or not (root.attr("data-formula") or root.attr("data-expr")) or _COMMAND.search(given)
        if is_tex and given not in ("true", "false"):
            return given
    if root.tag == "script" and "mml" in (root.attr("type") or ""):
        return _source(parse_fragment(_PREFIX.sub(r"\1", root.text)))
    if root.tag == "script":
        return root.text
    if math := holder.select_one("math"):
        annotation = math.select_one("annotation[encoding*=tex i]")
        return (annotation and annotation.text.strip()) or math.attr("alttext") or mathml_to_tex(math)
    if mathml := root.attr("data-mathml"):
        return _source(parse_fragment(mathml))
    if drawn := holder.select_one(".katex-html"):
        return katex_to_tex(drawn)
    if inner := root.select_one("[data-latex]"):
        return inner.attr("data-latex")
    if image := holder.select_one("img"):
        return _source_of_image(image, is_formula=image is not root and root.tag != "img")
    return root.attr("data-value")


def _source_of_image(image: Element, *, is_formula: bool) -> str:
    address = image.attr("src") or ""
    alt = (image.attr("alt") or "").strip()
    alt = "" if _FILE_NAME.search(alt) else alt
    if in_address := _RENDERER.search(address.replace("&space;", " ").replace("&plus;", "+")):
        tex = unquote_plus(in_address[2]) if in_address[1] else unquote(in_address[3])
        return alt if _COMMAND.search(alt) else _RENDERER_OPTIONS.sub("", tex)
    is_formula = is_formula or bool(_FORMULA_CLASS.search(image.attr("class") or "")) or "/math/" in address
    if is_delimited(alt) or (_COMMAND.search(alt) and (is_formula or re.search(r"\A\\|[{^=]| \\", alt))):
        return alt
    return alt if is_formula and not _PHRASE.search(alt) else ""
