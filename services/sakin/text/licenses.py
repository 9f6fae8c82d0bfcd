"""Tells a software licence from its text, or from the notice at the head of a file. Names are SPDX's."""

import re

UNKNOWN = "LicenseRef-unknown"
RESTRICTED = "LicenseRef-restricted"

_TAG = re.compile(r"SPDX-License-Identifier:[ \t]*+((?:[\w.+:()]|-(?!-)|[ \t])++)")
_NOT_IN_WORD = re.compile(r"[^a-z0-9]+")
_LONGEST_TEXT = 100_000
_REACH = 1500  # of a licence's further clauses, from its first

# The one that stands first in a text is its licence; others further on cover what it bundles.
_PHRASES = {
    "permission is hereby granted free of charge to any person or organization": "BSL-1.0",
    "permission is hereby granted free of charge to any person": "MIT",
    "redistribution and use in source and binary forms": "BSD-2-Clause",
    "apache license 2 0": "Apache-2.0",
    "apache license version 2 0": "Apache-2.0",
    "distribute this software for any purpose with or without fee is hereby granted": "ISC",
    "this is free and unencumbered software released into the public domain": "Unlicense",
    "cc0 1 0 universal": "CC0-1.0",
    "the origin of this software must not be misrepresented": "Zlib",
    "python software foundation license": "PSF-2.0",
    "boost software license": "BSL-1.0",
    "blue oak model license": "BlueOak-1.0.0",
    "do what the fuck you want to public license": "WTFPL",
    "gnu affero general public license": "AGPL-3.0",
    "gnu lesser general public license": "LGPL-2.1",
    "gnu library general public license": "LGPL-2.0",
    "gnu general public license": "GPL-2.0",
    "mozilla public license": "MPL-2.0",
    "eclipse public license": "EPL-2.0",
    "european union public licence": "EUPL-1.2",
    "common development and distribution license": "CDDL-1.0",
    "server side public license": "SSPL-1.0",
    "business source license": "BUSL-1.1",
    "functional source license": "FSL-1.1",
    "elastic license 2 0": "Elastic-2.0",
    "attribution noncommercial": "CC-BY-NC-4.0",
    "attribution sharealike": "CC-BY-SA-4.0",
    "attribution 4 0 international": "CC-BY-4.0",
    "proprietary and confidential": RESTRICTED,
    "confidential and proprietary": RESTRICTED,
    "unauthorized copying of this file": RESTRICTED,
    "proprietary rights under": RESTRICTED,
    "end user license agreement": RESTRICTED,
}
_ANY_PHRASE = re.compile("|".join(_PHRASES))
# A statement counts only where the text has none of the phrases.
_STATEMENT = re.compile(
    r"(?:(?:licensed|released|distributed|available|provided) under|governed by) (?:the terms of )?(?:the|an?) "
    r"(?:(mit)|(?:3 clause |new )?(bsd)(?: 3 clause)?|apache 2 0)(?: style)? licen[cs]e"
)
_HINTS = ("licen", "permission", "redistribution", "unencumbered", "proprietary", "unauthorized", "attribution", "cc0")
# Riders that take back what the licence above them gives.
_RIDERS = (
    "commons clause",
    "shall be used for good not evil",
    "non commercial use only",
    "non commercial purposes only",
)
_MODIFIED = re.compile(
    "modified version of the (?:apache|mit)"
    "|(?:with|subject to) (?:the following )?additional (?:conditions|restrictions)"
)
_SPELLINGS = {
    r"apache(?: software)?(?: licen[cs]e)?,?[ -]?(?:version |v)?2(?:\.0)?": "Apache-2.0",
    "mit": "MIT",
    "isc": "ISC",
    r"(?:new |3-clause )?bsd(?: 3-clause)?": "BSD-3-Clause",
}
_VERSION_3 = re.compile(r"version 3|v3")


def license_of(text: str) -> str | None:
    tags = [tag for tag in _TAG.finditer(text) if tag[1].strip()] if "SPDX-" in text else []
    # A tag further down belongs to something bundled.
    lower = text[: tags[0].start() if tags else _LONGEST_TEXT].lower()
    words = _NOT_IN_WORD.sub(" ", lower) if any(hint in lower for hint in _HINTS) else ""
    found = _ANY_PHRASE.search(words)
    if tags and not (found and _PHRASES[found[0]].startswith(("AGPL", "GPL", "LGPL", "LicenseRef"))):
        return all_of([tag[1].strip() for tag in tags])
    if not (found or (stated := _STATEMENT.search(words))):
        return None
    if any(rider in words for rider in _RIDERS) or _MODIFIED.search(words, 0, _REACH):
        return RESTRICTED
    if not found:
        return "MIT" if stated and stated[1] else "BSD-3-Clause" if stated and stated[2] else "Apache-2.0"
    name, following = _PHRASES[found[0]], words[found.end() : found.end() + _REACH]
    if name == "BSD-2-Clause" and "all advertising materials" in following:
        return "BSD-4-Clause"
    if name == "BSD-2-Clause" and "endorse or promote" in following:
        return "BSD-3-Clause"
    if name.startswith(("GPL", "LGPL")) and _VERSION_3.search(following, 0, 100):
        return f"{name.partition('-')[0]}-3.0"
    return name


def with_spdx_names(expression: str) -> str:
    """People write "Apache 2.0" and "MIT License"."""
    for spelling, name in _SPELLINGS.items():
        expression = re.sub(rf"(?<![\w-])(?:the )?{spelling}(?: licen[cs]e)?(?![\w.-])", name, expression, flags=re.I)
    return expression


def all_of(licenses: list[str]) -> str:
    distinct = sorted(set(licenses))
    return " AND ".join(f"({each})" if " " in each and len(distinct) > 1 else each for each in distinct)
