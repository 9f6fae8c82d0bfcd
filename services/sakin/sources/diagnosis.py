"""Explains input that gave no document at all."""

from collections.abc import Sequence

from sakin.core.ledger import READ, Ledger
from sakin.core.pipeline import NOT_EXTRACTED
from sakin.sources.records import TOO_LARGE, UNSUPPORTED

_MOST_PROBLEMS_NAMED = 10
_LIKELY_CAUSES = {
    NOT_EXTRACTED: "the input is HTML, but the extract stage does not run; add it to --only or to the recipe",
    UNSUPPORTED: "this recipe reads none of it; --recipe documents reads PDF, Office and CSV files",
    TOO_LARGE: "the records are larger than read.max_record_bytes",
    "no_text": "the text field is null or not text; is another --text-field meant?",
    "http": "no response was successful; Common Crawl's crawldiagnostics files, for one, hold only failures",
}


def why_no_documents(ledger: Ledger, problems: Sequence[str], *, sampled: bool) -> str:
    reasons = ledger.dropped.get(READ, {})
    causes = list(problems[:_MOST_PROBLEMS_NAMED])
    if reasons:
        commonest = max(reasons, key=reasons.__getitem__)
        causes += [cause for reason, cause in _LIKELY_CAUSES.items() if commonest.startswith(reason)]
        causes.append("records by reason: " + ", ".join(f"{reason} {count}" for reason, count in reasons.items()))
    elif not problems:
        causes.append(
            "--sample is too small for so few records" if sampled else "the files are empty, or hold no pages"
        )
    return "\n  ".join(["the input gave no documents:", *causes])
