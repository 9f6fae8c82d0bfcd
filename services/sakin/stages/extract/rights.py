"""What a page's publisher has said about its use: opt-outs from training, and Creative Commons licences."""

import re
from collections.abc import Mapping
from typing import Any

from sakin.core.document import OPT_OUT_FIELD
from sakin.core.pipeline import OPTED_OUT
from sakin.core.verdict import Drop
from sakin.stages.extract.settings import ExtractSettings

_COMMONS = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/([a-z-]+)|\A(?:cc|creative commons)\W*(.+)")
_DEDICATIONS = {"zero": "cc0", "0": "cc0", "mark": "pdm", "publicdomain": "pdm"}
_TERMS = {"by": r"by|attribution", "nc": r"nc|non\W?commercial", "nd": r"nd|no\W?deriv\w*", "sa": r"sa|share\W?alike"}


def commons_license(declared: str) -> str | None:
    if not (found := _COMMONS.search(declared.lower())):
        return None
    written = found[1] or found[2]
    terms = [term for term, spelling in _TERMS.items() if re.search(rf"(?<![a-z])(?:{spelling})(?![a-z])", written)]
    return "-".join(terms) if "by" in terms else _DEDICATIONS.get(re.split(r"\W", written)[0])


def objection(settings: ExtractSettings, fields: Mapping[str, Any]) -> Drop | None:
    if settings.honor_opt_outs and (reservation := fields.get(OPT_OUT_FIELD)):
        return Drop(OPTED_OUT, detail=str(reservation))
    if not settings.licenses:
        return None
    if not (license := commons_license(str(fields.get("license") or ""))):
        return Drop("no_license")
    return None if license in settings.licenses else Drop("license_not_allowed", detail=license)
