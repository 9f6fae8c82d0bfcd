"""What a page's publisher has said about its use: opt-outs from training, and Creative Commons licences."""

import re
from collections.abc import Mapping
from typing import Any

from sakin.core.document import OPT_OUT_FIELD
from sakin.core.pipeline import OPTED_OUT
from sakin.core.verdict import Drop
from sakin.stages.extract.settings import ExtractSettings

_COMMONS = re.compile(
    r"creativecommons\.org/(?:licenses|publicdomain)/(by[a-z-]*|zero|mark|publicdomain)"
    r"|\Acc[ -]?(0|by(?:[ -](?:nc|nd|sa))*)",
    re.IGNORECASE,
)
_SPELLINGS = {"zero": "cc0", "0": "cc0", "mark": "pdm", "publicdomain": "pdm", "by-nd-nc": "by-nc-nd"}


def commons_license(declared: str) -> str | None:
    found = _COMMONS.search(declared)
    name = (found[1] or found[2]).lower().replace(" ", "-") if found else None
    return name and _SPELLINGS.get(name, name)


def objection(settings: ExtractSettings, fields: Mapping[str, Any]) -> Drop | None:
    if settings.honor_opt_outs and (reservation := fields.get(OPT_OUT_FIELD)):
        return Drop(OPTED_OUT, detail=str(reservation))
    if not settings.licenses:
        return None
    if not (license := commons_license(str(fields.get("license") or ""))):
        return Drop("no_license")
    return None if license in settings.licenses else Drop("license_not_allowed", detail=license)
