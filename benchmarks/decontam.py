"""Plants benchmark items, reformatted, in real pages, and looks for them.

python -m benchmarks.decontam DATA [SECTION...]
"""

import gzip
import random
import re
import textwrap
import time
from collections import Counter

from benchmarks.inputs import Inputs
from benchmarks.sections import run_sections
from sakin import Document, Drop
from sakin.stages.decontam.stage import DecontamSettings, DecontamStage
from tests.samples import write_jsonl

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
REFORMATTINGS = {
    "capitals": str.upper,
    "punctuation deleted": lambda text: re.sub(r"[^\w\s]", "", text),
    "punctuation as spaces": lambda text: re.sub(r"[^\w\s]", " ", text),
    "full width": lambda text: text.translate(FULL_WIDTH),
    "rewrapped and quoted": lambda text: textwrap.indent(textwrap.fill(text, 60), "> "),
    "Markdown": lambda text: "**Q:** " + re.sub(r"(\d+)", r"*\1*", text).replace("'", "’"),
}


def planted_forms(inputs: Inputs) -> dict[str, list[str]]:
    """Each item as a page would quote it: the question without its answer."""
    japanese = inputs.rows("benchmarks/jcommonsenseqa-valid-v1.3.json.gz")
    lines = (inputs.data / "benchmarks/mgsm_ja.tsv").read_text(encoding="utf-8").splitlines()
    return {
        "gsm8k-test": [row["question"] for row in inputs.rows("benchmarks/gsm8k-test.jsonl.gz")],
        "HumanEval": [row["prompt"] for row in inputs.rows("benchmarks/HumanEval.jsonl.gz")],
        "mgsm_ja": [line.partition("\t")[0] for line in lines],
        "jcommonsenseqa-valid-v1.3": [
            row["question"] + "".join(f"\n{label}. {row[f'choice{at}']}" for at, label in enumerate("ABCDE"))
            for row in japanese
        ],
    }


def stage_for(inputs: Inputs, *more: str) -> DecontamStage:
    return DecontamStage(DecontamSettings(benchmarks=[*map(str, sorted(inputs.data.glob("benchmarks/*"))), *more]))


def planted(inputs: Inputs) -> None:
    """Every item in every form, in the middle of a page."""
    stage, rng, total = stage_for(inputs), random.Random(0), Counter()
    print(*stage.notices, sep="\n")
    pages = [page.text[:3000] for page in inputs.page_texts if not isinstance(stage.judge(page), Drop)]
    for name, items in planted_forms(inputs).items():
        found = Counter()
        for item in items:
            for form, reformat in REFORMATTINGS.items():
                page = rng.choice(pages)
                verdict = stage.judge(Document(f"{page[:1500]}\n{reformat(item)}\n{page[1500:]}"))
                found[form] += isinstance(verdict, Drop) and verdict.detail.startswith(name)
        total.update(found=found.total(), planted=len(items) * len(REFORMATTINGS))
        worst = min(found, key=found.get)
        share = found.total() / len(items) / len(REFORMATTINGS)
        print(f"{name}: {share:.2%} of {len(items)} items; the worst form is {worst}, {found[worst] / len(items):.1%}")
    print(f"in all: {total['found'] / total['planted']:.2%} of {total['planted']:,}")


def untouched(inputs: Inputs) -> None:
    """Hits on the pages and the Japanese texts as they are, and the time with over a million n-grams."""
    with gzip.open(inputs.data / "text/wikitext2-valid.txt.gz", "rt") as file:
        words, rng = file.read().split(), random.Random(0)
    filler = write_jsonl(inputs.scratch / "filler.jsonl", [" ".join(rng.choices(words, k=140)) for _ in range(10_000)])
    start = time.process_time()
    stage = stage_for(inputs, str(filler))
    print(f"{len(stage.index):,} n-grams, indexed in {time.process_time() - start:.1f} s")
    japanese = [Document(text) for group in inputs.japanese_texts().values() for text in group]
    for name, documents in (("pages", inputs.page_texts), ("Japanese texts", japanese)):
        start = time.process_time()
        verdicts = stage.process(documents)
        each_ms = (time.process_time() - start) / len(documents) * 1000
        hits = [(each, verdict) for each, verdict in zip(documents, verdicts, strict=True) if isinstance(verdict, Drop)]
        print(f"{len(documents)} {name}: {each_ms:.3f} ms each, {len(hits)} hits")
        for document, verdict in hits:
            match = stage.index.search(document.text)[0]
            print(f"  {verdict.detail}: {document.text[match.start : match.end]!r} {document.url}")


if __name__ == "__main__":
    run_sections(__doc__, [planted, untouched])
