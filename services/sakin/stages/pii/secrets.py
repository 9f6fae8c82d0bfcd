"""Keys and tokens: by their issuer's prefix, or by the name they are assigned to."""

import base64
import re
from collections.abc import Iterator

from sakin.stages.pii.window import Span, Window

_ISSUERS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",  # AWS
    r"AIza[\w-]{35}|ya29\.[\w-]{30,}+|GOCSPX-[\w-]{28}",  # Google
    r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{40,}+|glpat-[\w-]{20,}+",  # GitHub, GitLab
    r"xox[abeprs]-\d[\w-]{15,}+|xapp-\d-[\w-]{20,}+",  # Slack
    r"(?<=hooks\.slack\.com/services/)T\w++/B\w++/\w{20,}+",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+|whsec_[A-Za-z0-9]{24,}+",  # Stripe
    r"sk-(?:proj|ant|svcacct|admin|or)-[\w-]{30,}+|sk-[A-Za-z0-9]{32,}+",  # OpenAI, Anthropic
    r"(?:hf|npm)_[A-Za-z0-9]{30,}+|pypi-AgE[\w-]{50,}+|do[opr]_v1_[a-f0-9]{64}|shp(?:at|ca|ss)_[a-f0-9]{32}",
    r"SG\.[\w-]{22}\.[\w-]{43}",  # SendGrid
    r"(?P<jwt_header>eyJ[\w-]{8,}+)\.[\w-]{2,}+\.[\w-]*+",
)
_ISSUED = re.compile(rf"(?<![\w-])(?:{'|'.join(_ISSUERS)})(?![A-Za-z0-9])", re.ASCII)
# As programs, XML, tables and escaped JSON write it.
_IS_SET_TO = r"""(?:\\?["']?\s{0,3}(?::|=>?|:=| is|\|)\s{0,3}\\?["'`]?|>|["'] value=["']|["'], ?["'])"""
_PASSWORD = re.compile(
    rf"""(?:assw(?:or)?d|ASSW(?:OR)?D){_IS_SET_TO}(\w[^\s"'`<>;,.()\[\]{{}}\\_|=/]{{7,63}}+)(?![_(\[{{=/]|\.\w)"""
)
# As the reader of tables sets a row. Without a digit it may be a type: `user: string; password: string`.
_PASSWORD_CELL = re.compile(r"; (?:\w{1,20} )?(?i:passw(?:or)?d): (?=[^\s;]{0,63}\d)([^\s;]{4,64}+)(?![^;\n])")
# As a page's list of terms comes out: the name, and then one word with a letter and a digit on a line of its own.
_PASSWORD_BELOW = re.compile(r"(?im)^passw(?:or)?d:?\n\n?(?=\S{0,63}\d)(?=\S{0,63}[a-z])([!-~]{6,64}+)$")
_ASSIGNED_TO = re.compile(
    r"(?:(?:(?:api|access|secret|private|account|auth)[ _-]?key|secret|token|passw(?:or)?d)"
    rf"{_IS_SET_TO}|bearer\s|authorization: basic\s)\Z",
    re.IGNORECASE,
)
_VALUE = re.compile(r"[\w+/-]++(?:\.[\w+/-]++)*+=*+", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    # Headers and lines of base64, so that a key whose end is cut off goes too.
    r"(?:(?:\s|\\[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+|[A-Za-z0-9+/=]{16,}+))++"
    r"(?:(?:[\sA-Za-z0-9+/=.]|\\[nr]){0,200}?-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?"
)
_SWITCH = re.compile(r"\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z][^a-z]|[a-z][A-Z][a-z][A-Z]|[A-Z][a-z][A-Z]{2}")
_FEWEST_SWITCHES, _FEWEST_PASSWORD_SWITCHES = 4, 2


def _is_jwt_header(encoded: str) -> bool:
    return len(encoded) % 4 != 1 and b'"alg"' in base64.urlsafe_b64decode(encoded + "==")


def looks_random(value: str) -> bool:
    """Unlike a name or a placeholder, a key keeps switching between digits, capitals and small letters."""
    return len(_SWITCH.findall(value)) >= _FEWEST_SWITCHES


def tokens(window: Window) -> Iterator[Span]:
    for match in window.matches(_ISSUED):
        if not match["jwt_header"] or _is_jwt_header(match["jwt_header"]):
            yield window.span("secret", *match.span())
    if window.text[window.start - 1 : window.start] in " =:>\"'`" and window.follows(_ASSIGNED_TO, window.start):
        value = _VALUE.match(window.text, window.start)
        if value and looks_random(value[0]):
            yield window.span("secret", *value.span())


def passwords(text: str) -> Iterator[Span]:
    """They are often too short to be candidates."""
    for pattern in (_PASSWORD_CELL, _PASSWORD_BELOW):
        yield from (Span(*match.span(1), "secret") for match in pattern.finditer(text))
    for match in _PASSWORD.finditer(text):
        if len(_SWITCH.findall(match[1])) >= _FEWEST_PASSWORD_SWITCHES:
            yield Span(*match.span(1), "secret")


def private_keys(text: str) -> Iterator[Span]:
    return (Span(*match.span(), "secret") for match in _PRIVATE_KEY.finditer(text))
