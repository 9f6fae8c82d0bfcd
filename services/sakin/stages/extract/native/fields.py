"""What a page declares about itself: its title, date, licence, language and opt-outs."""

import html
import re

import numpy as np

from sakin.core.document import OPT_OUT_FIELD
from sakin.stages.extract.native.context import COMMENT, FIGURE, FOOTER, MUTED
from sakin.stages.extract.native.names import ATTRIBUTE, TAG, as_bytes, hash_bytes, holds, look_up, name_table
from sakin.stages.extract.native.scanner import CLOSED, END_TAG, FORM, NAME, OPENED, Scan, Table, attribute
from sakin.text.compiler import compiled, compiled_leaf
from sakin.text.hashing import first_occurrences

# Where a field has several places, the earlier is the better.
SHARED_TITLE, PAGE_TITLE, META_DATE, LINKED_DATA, TIME_DATE, LICENSE, LICENSE_LINK, LANGUAGE, PAGE_TYPE = range(9)
DESCRIPTION, NO_AI, TDM_RESERVED = 9, 10, 11
_PLACES = 12

_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "date",
    "pubdate",
    "dc.date",
    "dc.date.issued",
    "citation_date",
)
_META_NAMES = name_table(
    {"og:title": SHARED_TITLE, "og:type": PAGE_TYPE, "tdm-reservation": TDM_RESERVED}
    | dict.fromkeys(("og:description", "description"), DESCRIPTION)
    | dict.fromkeys(_DATE_NAMES, META_DATE)
    | dict.fromkeys(("robots", "ccbot"), NO_AI)
    | dict.fromkeys(("license", "dcterms.license", "dc.license"), LICENSE)
)
_META, _TITLE, _SCRIPT, _TIME, _A, _LINK, _HTML = (
    TAG[name] for name in ("meta", "title", "script", "time", "a", "link", "html")
)
_NAMING_KEYS = tuple(ATTRIBUTE[name] for name in ("property", "name", "itemprop"))
_CONTENT, _TYPE, _DATETIME, _REL, _HREF, _LANG = (
    ATTRIBUTE[name] for name in ("content", "type", "datetime", "rel", "href", "lang")
)
_LD_JSON, _PUBLISHED, _LICENSE, _COMMONS = map(
    as_bytes, ("ld+json", "datePublished", "license", "creativecommons.org/")
)
_NO_AI, _RESERVED = as_bytes("noai"), as_bytes("1")
_AFTER_SCHEME = as_bytes("://")
_LICENSED = as_bytes("licensed under")
_HOST_LENGTH, _SHORTEST_URL, _NEARBY = 32, 10, 200

_DATE = re.compile(rb"(?<!\d)((?:19|20)\d\d)[-/.]?(0[1-9]|1[0-2])[-/.]?(0[1-9]|[12]\d|3[01])")
_LINKED_DATE = re.compile(rb'"datePublished"\s*:\s*"([^"]*)"')
_CREDIT = re.compile(
    rb"(?i)rights reserved|(?<![\w\"/=-])(?:icons?|photos?|images?|pictures?|fonts?)(?: by| from|:| made)"
)
_COMMONS_LICENSE = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/")
_LONGEST_FIELD = 2000


@compiled_leaf
def _note(spans: Table, place: int, span: tuple[int, int]) -> None:
    if place >= 0 and spans[place, 0] == spans[place, 1]:
        spans[place, 0], spans[place, 1] = span


@compiled
def field_spans(scanned: Scan, flags: Table) -> Table:
    """The first occurrence of each place."""
    page, tags, attributes = scanned
    spans = np.zeros((_PLACES, 2), np.int32)
    for row in range(1, len(tags) - 1):
        tag, content = tags[row, NAME], (int(tags[row, OPENED]), int(tags[row, CLOSED]))
        if tags[row, FORM] == END_TAG:
            continue
        if tag == _META:
            for key in _NAMING_KEYS:
                start, end = attribute(tags, attributes, row, key)
                place = look_up(_META_NAMES, hash_bytes(page, start, end))
                start, end = attribute(tags, attributes, row, _CONTENT)
                # Any one of several robots tags may say it.
                if place < NO_AI or holds(page, start, end, _NO_AI if place == NO_AI else _RESERVED):
                    _note(spans, place, (start, end))
        elif tag in (_A, _LINK) and not flags[row] & (FIGURE | COMMENT):  # there, it credits someone else's work
            rel, href = attribute(tags, attributes, row, _REL), attribute(tags, attributes, row, _HREF)
            is_declared = holds(page, rel[0], rel[1], _LICENSE)
            if tag == _A and holds(page, href[0], min(href[1], href[0] + _HOST_LENGTH), _COMMONS):
                # The last, since a page's own licence stands below what it credits.
                if is_declared or flags[row] & FOOTER or holds(page, max(href[0] - _NEARBY, 0), href[0], _LICENSED):
                    spans[LICENSE_LINK, 0], spans[LICENSE_LINK, 1] = href
            elif is_declared:
                _note(spans, LICENSE, href)
        elif tag == _SCRIPT and not spans[LINKED_DATA, 1] and not spans[META_DATE, 1]:
            start, end = attribute(tags, attributes, row, _TYPE)
            if holds(page, start, end, _LD_JSON) and holds(page, content[0], content[1], _PUBLISHED):
                _note(spans, LINKED_DATA, content)
        elif tag == _TITLE and not flags[row] & MUTED:
            _note(spans, PAGE_TITLE, content)
        elif tag == _TIME:
            _note(spans, TIME_DATE, attribute(tags, attributes, row, _DATETIME))
        elif tag == _HTML:
            _note(spans, LANGUAGE, attribute(tags, attributes, row, _LANG))
    return spans


@compiled
def count_linked_hosts(scanned: Scan) -> int:
    """By the last two labels of each, so that a site's subdomains are one."""
    page, tags, attributes = scanned
    hosts, count = np.empty(len(tags), np.uint64), 0
    for row in range(1, len(tags) - 1):
        if tags[row, NAME] == _A and tags[row, FORM] != END_TAG:
            start, end = attribute(tags, attributes, row, _HREF)
            at = start + len("http")
            if end - start > _SHORTEST_URL and page[start] | 32 == ord("h") and holds(page, at, at + 4, _AFTER_SCHEME):
                at = label = domain = at + (3 if page[at] == ord(":") else 4)
                while at < end and page[at] != ord("/"):
                    if page[at] == ord("."):
                        domain, label = label, at + 1
                    at += 1
                hosts[count] = hash_bytes(page, domain, at)
                count += 1
    return int((first_occurrences(hosts[:count]) == np.arange(count)).sum())


def read_fields(page: bytes, spans: Table) -> dict[str, str]:
    raw = [page[start:end] for start, end in spans.tolist()]

    def text(place: int) -> str:
        # An overlong value is left out, since cutting it could hide personal data from the masker.
        value = raw[place] if len(raw[place]) <= _LONGEST_FIELD else b""
        return " ".join(html.unescape(value.decode(errors="replace")).split())

    linked = _LINKED_DATE.search(raw[LINKED_DATA])
    dates = (_DATE.search(value) for value in (raw[META_DATE], linked[1] if linked else b"", raw[TIME_DATE]))
    link, before = text(LICENSE_LINK), int(spans[LICENSE_LINK, 0])
    is_own = _COMMONS_LICENSE.search(link) and not _CREDIT.search(page, max(before - _NEARBY, 0), before)
    fields = {
        "title": text(SHARED_TITLE) or text(PAGE_TITLE),
        "published": next((b"-".join(date.groups()).decode() for date in dates if date), ""),
        "license": link if is_own and not _COMMONS_LICENSE.search(text(LICENSE)) else text(LICENSE),
        OPT_OUT_FIELD: "noai" if raw[NO_AI] else "tdm-reservation" if raw[TDM_RESERVED] else "",
    }
    return {name: value for name, value in fields.items() if value}
