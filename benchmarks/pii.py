"""Recall and precision of the pii stage on Presidio's synthetic sentences.

python benchmarks/pii.py DATA
"""

import gzip
import json
import sys
from collections import Counter
from pathlib import Path

from sakin.stages.pii.finder import find_spans

KINDS = {
    "EMAIL_ADDRESS": "email",
    "PHONE_NUMBER": "phone",
    "IP_ADDRESS": "ip",
    "CREDIT_CARD": "card",
    "IBAN_CODE": "iban",
    "US_SSN": "ssn",
}


def main() -> None:
    labelled, covered, found, right = Counter(), Counter(), Counter(), Counter()
    with gzip.open(Path(sys.argv[1], "pii/presidio-synth.jsonl.gz")) as lines:
        rows = [json.loads(line) for line in lines]
    for row in rows:
        spans = find_spans(row["text"], frozenset(KINDS.values()))
        labels = [(span["start"], span["end"], KINDS[span["type"]]) for span in row["spans"] if span["type"] in KINDS]
        for start, end, kind in labels:
            labelled[kind] += 1
            covered[kind] += any(span.start <= start and end <= span.end for span in spans)
        for span in spans:
            found[span.kind] += 1
            right[span.kind] += any(span.start < end and start < span.end for start, end, _ in labels)
    for kind, count in labelled.items():
        precision = right[kind] / max(found[kind], 1)
        print(f"{kind:6} {count:4} labelled   recall {covered[kind] / count:.3f}   precision {precision:.3f}")


if __name__ == "__main__":
    main()
