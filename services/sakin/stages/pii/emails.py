"""Email addresses, and passwords inside URLs: what may stand around an at sign."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import publicsuffixlist

from sakin.stages.pii.window import Span, Window

# Latin, Greek and Cyrillic, but not the scripts that run into an address without a space.
_LETTERS = "a-zA-Z0-9À-ÖØ-öø-ɏͰ-ԯ"
# Japanese carriers have issued addresses with a dot before the at sign, and Markdown puts a backslash there.
_REVERSED_LOCAL_PART = re.compile(rf"[.\\]?[{_LETTERS}_+%-](?:[{_LETTERS}_+%-]|[.'](?=[{_LETTERS}_.])){{0,63}}")
_DOMAIN = re.compile(rf"[{_LETTERS}][{_LETTERS}-]*+(?:\.[{_LETTERS}][{_LETTERS}-]*+)+")
_TOP_LEVEL = re.compile(r"xn--[a-z0-9-]+|[^\W\d_]+")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*+:([^\s/@?]++)\Z")
_PLACEHOLDER = re.compile(r"[<\[{*]|\$[A-Z_{(]{2}|(?i:(?:my|your)?_?(?:pass(?:word)?|pwd|secret|token)|x+)\Z")
_IMAGE_SCALE = re.compile(r"\d(?:\.\d)?x\.[a-z]+")
_AT_WORD = re.compile(r"[\[({]\s?at\s?[\])}]", re.IGNORECASE)
_DOT_WORD = r"(?:\.|\s?[\[({]\s?dot\s?[\])}]\s?)"
_SPELLED_LOCAL_PART = re.compile(rf"(?<![\w.+-])[a-z0-9][\w+-]*+(?:{_DOT_WORD}[\w+-]++)*+ ?\Z", re.I | re.ASCII)
_SPELLED_DOMAIN = re.compile(rf" ?[a-z0-9-]{{1,63}}+(?:{_DOT_WORD}([a-z0-9-]{{1,63}}+)){{1,8}}", re.IGNORECASE)
_ESCAPE = re.compile(r"\\[nrt]\w")
_USUAL_TOP_LEVELS = ("com", "org", "net", "edu", "gov", "example")
_SPOKEN_END = re.compile(r" (?:dot|DOT) (?:com|org|net|edu|gov|io|jp|uk|de)\b")
# Not "look at example dot com", nor "worked at a dot com".
_SPOKEN_START = re.compile(
    r"\b(?!(?:us|me|it|them|look|online|more|out|here|available|\w+(?:ed|ing)) at )[\w.+-]{1,40}(?: dot \w{1,30})? at "
    r"(?!(?:an?|the|some|one)\Z)[\w-]{1,40}(?: dot \w{1,30}){0,2}\Z",
    re.IGNORECASE,
)
_PRIVATE_TOP_LEVELS = ("example", "test", "invalid", "local", "localdomain", "internal", "corp", "lan")


@cache
def top_level_domains() -> frozenset[str]:
    lines = Path(publicsuffixlist.PSLFILE).read_text(encoding="utf-8").splitlines()
    public = (line.rpartition(".")[2] for line in lines if line and not line.startswith("//"))
    return frozenset([*public, *_PRIVATE_TOP_LEVELS])


def _domain_length(domain: str) -> int:
    """Up to its last top-level domain: extraction often glues the next word to an address."""
    labels = domain.split(".")
    while len(labels) > 1:
        last = _TOP_LEVEL.match(labels.pop())
        word = last[0] if last else ""
        for name in (word, re.split("(?<=[a-z])[A-Z]", word)[0]):
            if name.lower() in top_level_domains() or name.startswith("xn--"):
                return len(".".join([*labels, name]))
        if len(labels) == 1 and (glued := re.match("com|org|net|edu|gov", word)):
            return len(labels[0]) + 1 + glued.end()
    return 0


def around_at_sign(window: Window) -> Iterator[Span]:
    text, at = window.text, window.start
    password = _URL_PASSWORD.search(text, 0, at)
    if password and not _PLACEHOLDER.match(password[1]):
        yield window.span("secret", *password.span(1))
    local, domain = _REVERSED_LOCAL_PART.match(text[:at][::-1]), _DOMAIN.match(text, window.end)
    if password or not local or not domain or local[0] == "tig" or _IMAGE_SCALE.fullmatch(domain[0]):
        return  # git@host is a service's login
    start, end = at - len(local[0].rstrip(".'")), window.end + _domain_length(domain[0])
    start += bool(_ESCAPE.match(text, max(start - 1, 0)))
    if end > window.end and not _is_program(text[start:at], text[window.end : end], text[end : end + 1]):
        yield window.span("email", start, end)


def _is_program(local: str, domain: str, following: str) -> bool:
    """Many words are top-level domains: `w@x.data`, `a@b.to(device)`, `this@Main.run`, `user@1000.target`."""
    first, top_level = domain.partition(".")[0], domain.rpartition(".")[2].lower()
    if top_level in _USUAL_TOP_LEVELS:
        return False
    is_operand = len(first) == 1 or first == "self" or (first.isdigit() and len(top_level) > 2)
    return local in ("this", "super", "return") or (is_operand and (len(top_level) > 2 or following == "("))


def spoken_emails(text: str) -> Iterator[Span]:
    """Such as `taro at example dot jp`."""
    for dot in _SPOKEN_END.finditer(text):
        if before := _SPOKEN_START.search(text, max(dot.start() - 100, 0), dot.start()):
            yield Span(before.start(), dot.end(), "email")


def spelled_out_emails(text: str) -> Iterator[Span]:
    """Such as `taro [at] example [dot] jp`."""
    for at in _AT_WORD.finditer(text):
        local = _SPELLED_LOCAL_PART.search(text, max(at.start() - 100, 0), at.start())
        domain = _SPELLED_DOMAIN.match(text, at.end())
        if local and domain and domain[1] in top_level_domains():
            yield Span(local.start(), domain.end(), "email")
