"""Reads TeX back from the HTML that KaTeX draws, for pages that keep neither the source nor MathML.

KaTeX stacks the parts of a fraction, a sum or a power in a `vlist`, from the bottom up.
"""

from itertools import zip_longest

from turbohtml import Element

from sakin.stages.extract.formulas.mathml import child_elements
from sakin.stages.extract.formulas.symbols import ACCENTS, identifier, joined, matrix, scripts, symbols, words

_FONTS = {"mathbb", "mathbf", "mathcal", "mathfrak", "mathscr", "boldsymbol"}
_SLASH = "\ue020"  # drawn over a relation, from KaTeX's own font


def _classes(element: Element) -> set[str]:
    return {name.removeprefix("katex-") for name in (element.attr("class") or "").split()}


def _stack(element: Element) -> list[Element]:
    stack = element.select_one(".vlist")
    return child_elements(stack) if stack else []


def _layers(element: Element) -> list[str]:
    """Without the lines and signs that are only drawn."""
    return list(filter(None, map(katex_to_tex, _stack(element))))


def katex_to_tex(element: Element) -> str:
    classes, children = _classes(element), child_elements(element)
    if "msupsub" in classes:
        return _scripts(element, children)
    if "mfrac" in classes and len(layers := _layers(element)) == 2:
        below, above = layers
        return f"\\frac{{{above}}}{{{below}}}" if len(_stack(element)) == 3 else f"{{{above} \\atop {below}}}"
    if "sqrt" in classes and children:
        degree = f"[{katex_to_tex(children[0])}]" if "root" in _classes(children[0]) else ""
        return f"\\sqrt{degree}{{{joined(_layers(children[-1]))}}}"
    if "op-limits" in classes:
        return _limits(_stack(element))
    if "accent" in classes and len(stack := _stack(element)) == 2:
        return f"\\{ACCENTS.get(stack[1].text.strip(), 'vec')}{{{katex_to_tex(stack[0])}}}"
    if line := classes & {"overline", "underline"}:
        return f"\\{line.pop()}{{{joined(_layers(element))}}}"
    if "mtable" in classes:
        columns = [list(map(katex_to_tex, stack)) for child in children if (stack := _stack(child))]
        return matrix(zip_longest(*columns, fillvalue=""))
    if "text" in classes:
        return words(element.text)
    return joined(map(katex_to_tex, children)) if children else _token(element.text, classes)


def _scripts(element: Element, children: list[Element]) -> str:
    layers = _layers(element) or [joined(map(katex_to_tex, children))]
    if len(layers) > 1:
        return scripts(layers[0], layers[1])
    reaches_down = bool(children) and "vlist-t2" in _classes(children[0])
    # A tall superscript reaches down too, but stands higher than any subscript.
    return scripts(layers[0], "") if reaches_down and not _is_raised(element) else scripts("", layers[0])


def _is_raised(element: Element) -> bool:
    """Each layer's `top` is minus its strut's height, less the height at which it stands."""
    layer = _stack(element)[0]
    strut = layer.select_one(".pstrut")
    return strut is not None and _length(layer, "top:") + _length(strut, "height:") < 0


def _length(element: Element, name: str) -> float:
    try:
        return float((element.attr("style") or "").partition(name)[2].partition("em")[0])
    except ValueError:
        return 0


def _limits(stack: list[Element]) -> str:
    """The operator is the layer that is not set small."""
    layers = list(map(katex_to_tex, stack))
    small = ["mtight" in _classes(child_elements(layer)[-1]) if child_elements(layer) else True for layer in stack]
    if False not in small:
        return joined(layers)
    operator = small.index(False)
    return layers[operator] + scripts(joined(layers[:operator]), joined(layers[operator + 1 :]))


def _token(text: str, classes: set[str]) -> str:
    if text == _SLASH:
        return "\\not"
    tex = identifier(text) if classes & {"mop", "mathrm"} else symbols(text)
    return f"\\{font.pop()}{{{tex}}}" if (font := classes & _FONTS) else tex
