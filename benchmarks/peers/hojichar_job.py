"""HojiChar's side of the benchmarks. Runs in HojiChar's own environment.

hojichar_job.py verdicts TEXTS_JSONL OUT   keep or drop for each text, and the chain's CPU time
"""

import json
import sys
import time
from pathlib import Path

from hojichar import Compose, Document, deduplication
from hojichar import document_filters as filters


def verdicts(texts: str, output: str) -> None:
    chain = Compose(
        [
            filters.DocumentNormalizer(),
            filters.AcceptJapanese(),
            filters.DocumentLengthFilter(min_doc_len=400),
            filters.DiscardRareKuten(),
            filters.CharRepetitionRatioFilter(),
            filters.SingleCharacterRepetitionFilter(),
            filters.DiscardTooManyEndingEllipsis(),
            filters.DiscardTooShortLines(),
            filters.MaskPersonalInformation(),
            deduplication.GenerateDedupLSH(threshold=0.85),
            deduplication.InlineDeduplicator(),
        ]
    )
    with Path(texts).open(encoding="utf-8") as lines:
        documents = [Document(json.loads(line)["text"]) for line in lines]
    start = time.process_time()
    judged = [chain.apply(document) for document in documents]
    seconds = time.process_time() - start
    reasons = [document.reject_reason["name"] if document.is_rejected else None for document in judged]
    Path(output).write_text(json.dumps({"reasons": reasons, "seconds": seconds}))


if __name__ == "__main__":
    verdicts(*sys.argv[2:4])
