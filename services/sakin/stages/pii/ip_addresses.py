"""Public IP addresses, told from version and section numbers."""

import re
from collections.abc import Iterator
from ipaddress import ip_address

from sakin.stages.pii.labels import lead_in
from sakin.stages.pii.window import Span, Window

_IPV4 = re.compile(r"(?<![a-zA-Z\d])(?<!\d\.)(?<!\b[a-zA-Z]\.)\d{1,3}(?:\.\d{1,3}){3}(?![a-zA-Z\d]|\.\d)", re.ASCII)
_IPV6 = re.compile(r"(?<![a-zA-Z\d])[23][\da-fA-F]{3}(?::[\da-fA-F]{0,4}){2,7}(?:\.\d{1,3}){0,3}(?![a-zA-Z\d])")
_NUMBERING = lead_in(
    "v|ver|versions?|release|build|firmware|revision|rev|sections?|sec|chapter|clause|paragraph|figure|fig|table|"
    "article|annex|appendix|step|oid|ec|firefox|chrome|chromium|edge|safari|opera|windows|android|ios|kernel|"
    "drivers?|bios|sdk|jdk|patch|hotfix|runtime|plugin|assembly",
    "§|バージョン|第|==|>=",
    gap=4,
)
_PRODUCT = re.compile(r"(?<![\w/.])(?!ip-)[a-z]++[/-]\Z", re.IGNORECASE)  # nginx/1.9.7.1, tool-12.40.1.3
_NETWORK = lead_in(
    "ips?|ipv4|address|addresses|addr|host|server|dns|nameserver|resolver|proxy|gateway|client|ping|ssh|https?|"
    "connect(?:ed|ing|ion)?|logged|login|requests?",
    "アドレス|サーバ|接続",
)
_HEADING = re.compile(r"(?:\A|\n)#{1,6} \Z")
_LARGEST_SECTION = 30


def _is_public(address: str) -> bool:
    try:
        parsed = ip_address(address)
    except ValueError:
        return False
    return parsed.is_global and not parsed.is_multicast


def ipv4_addresses(window: Window) -> Iterator[Span]:
    for match in window.matches(_IPV4):
        if not _is_public(match[0]) or any(window.follows(words, match.start()) for words in (_NUMBERING, _PRODUCT)):
            continue
        octets = [int(octet) for octet in match[0].split(".")]
        # Numbering keeps to small figures, but seldom doubles them as 8.8.4.4 does.
        small = max(octets) <= _LARGEST_SECTION and (octets[0], octets[2]) != (octets[1], octets[3])
        doubtful = small or octets[2:] == [0, 0]
        if small and window.follows(_HEADING, match.start()):
            continue
        if not doubtful or window.follows(_NETWORK, match.start()):
            yield window.span("ip", *match.span())


def ipv6_addresses(window: Window) -> Iterator[Span]:
    for match in window.matches(_IPV6):
        address = match[0] if match[0].endswith("::") else match[0].removesuffix(":")
        if _is_public(address):
            yield window.span("ip", match.start(), match.start() + len(address))
