"""What each kind of scorer costs on the pages' texts, and how well `sakin train` tells Wikipedia from them.

python -m benchmarks.scores DATA
"""

import gzip
import re
import subprocess
import time

import yaml

from benchmarks.inputs import Inputs
from benchmarks.measure import SAKIN
from benchmarks.sections import run_sections
from sakin import Pipeline
from tests.models import REGRESSOR, write_ngram_model
from tests.samples import write_jsonl


def scorers(inputs: Inputs) -> None:
    """CPU time for each text."""
    with gzip.open(inputs.data / "text/wikitext2-valid.txt.gz", "rt") as file:
        sections = [text for text in re.split(r"\n = .* = \n", file.read()) if len(text) > 500]
    good = write_jsonl(inputs.scratch / "good.jsonl", sections)
    command = [
        "train",
        "classifier",
        "--good",
        good,
        "--bad",
        inputs.pages / "wcxb-0.warc.gz",
        "-o",
        inputs.scratch / "a.bin",
    ]
    start = time.perf_counter()
    printed = subprocess.run([*SAKIN, *command], capture_output=True, text=True, check=True).stdout
    print(f"{printed}Training took {time.perf_counter() - start:.0f} s.")
    kinds = {
        "fastText": (yaml.safe_load(printed[printed.index("# To use") :])["score"]["scorers"]["quality_score"], 1),
        "KenLM, a bigram model": (
            write_ngram_model(inputs.scratch, "en", sections, 4000) | {"kind": "perplexity", "languages": "en"},
            1,
        ),
        "MiniLM-L6, 512 tokens": ({"kind": "transformer", "model": REGRESSOR}, 20),
    }
    for name, (settings, step) in kinds.items():
        pipeline = Pipeline(only="score", set={"score.scorers.timed": settings, "pii.enabled": False})
        documents = inputs.page_texts[::step]
        start = time.process_time()
        list(pipeline.judge(documents))
        print(f"{name}: {(time.process_time() - start) / len(documents) * 1000:.2f} ms a text")


if __name__ == "__main__":
    run_sections(__doc__, [scorers])
