"""datatrove's side of the benchmarks. Runs in datatrove's own environment, without a network.

datatrove_job.py pipeline WARC_FOLDER WORK LID_MODEL   FineWeb from WARC to deduplicated JSONL
datatrove_job.py verdicts TEXTS_JSONL OUT LID_MODEL    keep or drop for each text, and the rules' CPU time
datatrove_job.py pii TEXTS_JSONL OUT LID_MODEL         the spans that it would replace, and the CPU time
datatrove_job.py tokenize JSONL_FOLDER WORK TOKENIZER  to shuffled token files
datatrove_job.py sentences JSONL_FOLDER WORK TOKENIZER its sentence dedup, to JSONL
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""
os.environ["HF_HUB_OFFLINE"] = "1"

from datatrove.data import Document
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline import dedup, filters
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.formatters import PIIFormatter
from datatrove.pipeline.readers import JsonlReader, WarcReader
from datatrove.pipeline.tokens import DocumentTokenizer
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.lid import FT176LID


def quality_filters() -> list:
    return [
        filters.GopherRepetitionFilter(),
        filters.GopherQualityFilter(),
        filters.C4QualityFilter(filter_no_terminal_punct=False),
        filters.FineWebQualityFilter(),
    ]


def pipeline(warcs: str, work: str) -> None:
    language = filters.LanguageFilter(languages=["en"])
    clean = [WarcReader(warcs), filters.URLFilter(), Trafilatura(), language, *quality_filters()]
    bands = dedup.MinhashConfig().num_buckets
    steps = [
        ([*clean, JsonlWriter(f"{work}/clean")], 1),
        ([JsonlReader(f"{work}/clean"), dedup.MinhashDedupSignature(f"{work}/signatures")], 1),
        ([dedup.MinhashDedupBuckets(f"{work}/signatures", f"{work}/buckets")], bands),
        ([dedup.MinhashDedupCluster(f"{work}/buckets", f"{work}/remove")], 1),
        (
            [
                JsonlReader(f"{work}/clean"),
                dedup.MinhashDedupFilter(f"{work}/remove"),
                PIIFormatter(),
                JsonlWriter(f"{work}/kept"),
            ],
            1,
        ),
    ]
    run(steps, work)


def tokenize(texts: str, work: str) -> None:
    tokenizer = DocumentTokenizer(f"{work}/tokens", sys.argv[-1], eos_token="<|endoftext|>")
    run([([JsonlReader(texts), tokenizer], 1)], work)


def sentences(texts: str, work: str) -> None:
    kept = JsonlWriter(f"{work}/kept", compression=None)
    steps = [
        [JsonlReader(texts), dedup.SentenceDedupSignature(f"{work}/signatures", config=dedup.SentDedupConfig())],
        [dedup.SentenceFindDedups(f"{work}/signatures", f"{work}/repeats")],
        [JsonlReader(texts), dedup.SentenceDedupFilter(f"{work}/repeats"), kept],
    ]
    run([(blocks, 1) for blocks in steps], work)


def run(steps: list, work: str) -> None:
    for number, (blocks, tasks) in enumerate(steps):
        LocalPipelineExecutor(blocks, tasks=tasks, workers=1, logging_dir=f"{work}/logs/{number}").run()


def verdicts(texts: str, output: str) -> None:
    language, rules = filters.LanguageFilter(languages=["en"]), quality_filters()

    def first_failure(document: Document) -> str | None:
        return next((result[1] for rule in rules if (result := rule.filter(document)) is not True), None)

    with Path(texts).open(encoding="utf-8") as lines:
        documents = [Document(text=row["text"], id=row["id"]) for row in map(json.loads, lines)]
    english = {document.id: bool(language.filter(document)) for document in documents}
    first_failure(Document(text="Load the tokenizer before the clock starts.", id=""))
    start = time.process_time()
    reasons = {document.id: first_failure(document) for document in documents}
    seconds = time.process_time() - start
    Path(output).write_text(json.dumps({"english": english, "reasons": reasons, "seconds": seconds}))


def pii(texts: str, output: str) -> None:
    formatter = PIIFormatter()
    with Path(texts).open(encoding="utf-8") as lines:
        rows = [json.loads(line)["text"] for line in lines]
    start = time.process_time()
    spans = [
        [
            (*match.span(), kind)
            for kind, replacer in (("email", formatter.emails_replacer), ("ip", formatter.ip_replacer))
            for match in replacer.regex.finditer(text)
            if not replacer.validator or replacer.validator(match[0])
        ]
        for text in rows
    ]
    Path(output).write_text(json.dumps({"spans": spans, "seconds": time.process_time() - start}))


if __name__ == "__main__":
    job, source, target, FT176LID.MODEL_URL = sys.argv[1:]
    {"pipeline": pipeline, "verdicts": verdicts, "pii": pii, "tokenize": tokenize, "sentences": sentences}[job](
        source, target
    )
