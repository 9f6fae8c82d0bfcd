"""Writes the characters of a formula as TeX. A character without a usual command stays as it is."""

import re
import unicodedata
from collections.abc import Iterable

_NAMED = """
αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu µmu νnu ξxi πpi
ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma
ΥUpsilon ΦPhi ΨPsi ΩOmega ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ⊕oplus ⊗otimes ∩cap ∪cup ∖setminus ∧land ∨lor ¬neg ≤leq
≥geq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊥perp
∥parallel ∣mid →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟹implies ⟺iff ↦mapsto ∑sum ∏prod
∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ∞infty ∂partial ∇nabla ∀forall ∃exists ∅emptyset ℏhbar ℓell ℵaleph ′prime
…ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ∠angle †dagger \\backslash
"""
_COMMANDS = {entry[0]: f"\\{entry[1:]}" for entry in _NAMED.split()} | {sign: f"\\{sign}" for sign in "{}%#&$_"}
_COMMANDS |= {"−": "-", "∗": "*", "‖": "\\|", "\xa0": " "} | dict.fromkeys("\u200b\u2061\u2062\u2063\u2064", "")
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "FRAKTUR": "mathfrak", "BOLD": "mathbf"}
_FUNCTIONS = frozenset(
    re.findall(
        r"\w+",
        """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp log ln lg lim limsup liminf max min sup
        inf det dim ker gcd deg arg Pr""",
    )
)
ACCENTS = {
    **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("~˜∼\u0303", "tilde"),
    **dict.fromkeys("¯ˉ‾―_\u0304\u0305", "overline"),
    **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("˙.\u0307", "dot"),
    **{"¨": "ddot", "ˇ": "check", "⏞": "overbrace"},
}
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+\Z")
_ONE_TOKEN = re.compile(r"\\[a-zA-Z]+|\\?.|\\[a-zA-Z]+\{[^{}]*\}")


def joined(pieces: Iterable[str]) -> str:
    """With a space only where a command would run into a letter."""
    parts: list[str] = []
    for piece in filter(None, pieces):
        needs_space = parts and piece[0].isalpha() and _ENDS_IN_COMMAND.search(parts[-1][-20:])
        parts += (" ", piece) if needs_space else (piece,)
    return "".join(parts)


def _symbol(char: str) -> str:
    if char in _COMMANDS or not unicodedata.decomposition(char).startswith("<font>"):
        return _COMMANDS.get(char, char)
    plain, name = _symbol(unicodedata.normalize("NFKC", char)), unicodedata.name(char)
    return next((f"\\{font}{{{plain}}}" for word, font in _FONTS.items() if word in name), plain)


def symbols(text: str) -> str:
    return joined(map(_symbol, text))


def identifier(name: str) -> str:
    """A variable, or a word that is set upright, such as `sin`."""
    if name in _FUNCTIONS:
        return f"\\{name}"
    return f"\\mathrm{{{name}}}" if len(name) > 1 and name.isascii() and name.isalpha() else symbols(name)


def words(text: str) -> str:
    """Running text within a formula."""
    escaped = re.sub(r"[{}%#&$_]", r"\\\g<0>", re.sub(r"\s+", " ", text))
    return f"\\text{{{escaped}}}" if escaped.strip() else " "


def scripts(below: str, above: str) -> str:
    """`_i^2`, with braces round anything longer than a character."""
    return "".join(
        f"{sign}{script}" if len(script) == 1 else f"{sign}{{{script}}}"
        for sign, script in (("_", below), ("^", above))
        if script
    )


def as_base(tex: str) -> str:
    """Grouped, so that a power applies to all of it."""
    return tex if _ONE_TOKEN.fullmatch(tex) or tex.isdigit() or tex.endswith((")", "]", "|")) else f"{{{tex}}}"


def matrix(rows: Iterable[Iterable[str]]) -> str:
    body = " \\\\ ".join(" & ".join(cells) for cells in rows)
    return f"\\begin{{matrix}} {body} \\end{{matrix}}"
