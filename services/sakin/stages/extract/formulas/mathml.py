"""Turns MathML into TeX."""

from turbohtml import Element

from sakin.stages.extract.formulas.symbols import ACCENTS, as_base, identifier, joined, matrix, scripts, symbols, words

_UNSEEN = ("annotation", "annotation-xml", "mphantom", "none", "mprescripts")
_FONTS = {"bold": "mathbf", "bold-italic": "boldsymbol", "double-struck": "mathbb", "script": "mathcal"}
_FONTS |= {"fraktur": "mathfrak"}
_UNDER_ACCENTS = dict.fromkeys("_¯‾―\u0332", "underline") | {"⏟": "underbrace"}
_TAKES_LIMITS = ("\\sum", "\\prod", "\\int", "\\oint", "\\big", "\\lim", "\\max", "\\min", "\\sup", "\\inf", "\\under")
_ENCLOSURES = {"box": "boxed", "updiagonalstrike": "cancel", "top": "overline", "radical": "sqrt"}


def child_elements(element: Element) -> list[Element]:
    return [child for child in element.children if isinstance(child, Element)]


def mathml_to_tex(element: Element) -> str:
    tag, children = element.tag, child_elements(element)
    if tag in _UNSEEN:
        return ""
    if tag in ("mtext", "ms"):
        return words(element.text)
    if not children:
        return " " if tag == "mspace" else _token(element)
    if tag == "mtable":
        return matrix(map(mathml_to_tex, child_elements(row)) for row in children)
    parts = [mathml_to_tex(child) for child in children]
    first, second, third = [*parts, "", ""][:3]
    match tag:
        case "mfrac" if element.attr("linethickness") in ("0", "0px", "0pt", "0em"):
            return f"{{{first} \\atop {second}}}"
        case "mfrac":
            return f"\\frac{{{first}}}{{{second}}}"
        case "msqrt":
            return f"\\sqrt{{{joined(parts)}}}"
        case "mroot":
            return f"\\sqrt[{second}]{{{first}}}"
        case "msup":
            return as_base(first) + scripts("", second)
        case "msub" | "msubsup" | "munderover":
            return as_base(first) + scripts(second, third)
        case "mover" | "munder":
            return _stacked(first, second, children[-1].text.strip(), is_over=tag == "mover")
        case "mmultiscripts":
            return _multiscripts([child.tag for child in children], parts)
        case "mfenced":
            return _fenced(element, parts)
        case "menclose" if command := _ENCLOSURES.get(element.attr("notation") or ""):
            return f"\\{command}{{{joined(parts)}}}"
        case "semantics" | "maction":
            return first
        case "apply":  # content MathML: an operator and its arguments
            return f"\\operatorname{{{first or children[0].tag}}}({', '.join(parts[1:])})"
    return joined(parts)


def _token(element: Element) -> str:
    text = " ".join(element.text.split())
    tex = identifier(text) if element.tag in ("mi", "mo") else symbols(text)
    font = _FONTS.get(element.attr("mathvariant") or "")
    return f"\\{font}{{{symbols(text)}}}" if font and text else tex


def _stacked(base: str, script: str, drawn: str, *, is_over: bool) -> str:
    if accent := (ACCENTS if is_over else _UNDER_ACCENTS).get(drawn):
        return f"\\{accent}{{{base}}}"
    if base.startswith(_TAKES_LIMITS):
        return base + (scripts("", script) if is_over else scripts(script, ""))
    return f"\\{'overset' if is_over else 'underset'}{{{script}}}{{{base}}}"


def _multiscripts(tags: list[str], parts: list[str]) -> str:
    """The base, pairs of scripts after it, <mprescripts>, and pairs of scripts before it."""
    divider = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
    after, before = (
        "{}".join(map(scripts, side[::2], [*side[1::2], ""])) for side in (parts[1:divider], parts[divider + 1 :])
    )
    return f"{before and '{}'}{before}{as_base(parts[0])}{after}"


def _fenced(element: Element, parts: list[str]) -> str:
    opening, closing, separators = (
        usual if (given := element.attr(name)) is None else given
        for name, usual in (("open", "("), ("close", ")"), ("separators", ","))
    )
    separator = symbols(separators.strip()[:1])
    inner = [piece for part in parts for piece in (separator, part)][1:]
    return joined([symbols(opening), *inner, symbols(closing)])
