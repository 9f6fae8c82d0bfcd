"""Whether `sakin ablate` tells filtered text from unfiltered text, and calls two halves of one text alike.

python -m benchmarks.ablation DATA
"""

import gzip
import re
import subprocess
import time

import sakin
from benchmarks.inputs import Inputs
from benchmarks.measure import SAKIN
from benchmarks.sections import run_sections
from tests.samples import kept, write_jsonl


def filtering(inputs: Inputs) -> None:
    """The pages after `web`, and after extraction alone, measured on WikiText-2 with its spacing mended."""
    article = gzip.decompress((inputs.data / "text/wikitext2-test.txt.gz").read_bytes()).decode()
    lines = (re.sub(r" @(.)@ | ([,.;:)]|'s)|(\() ", r"\1\2\3", line).strip() for line in article.splitlines())
    held_out = write_jsonl(
        inputs.scratch / "held.jsonl", [each for each in lines if len(each) > 200 and "<unk>" not in each]
    )
    clean = [row["text"] for row in kept(sakin.run(inputs.pages, inputs.scratch / "web"))]
    corpora = {
        "web-half": clean[::2],
        "web-other-half": clean[1::2],
        "unfiltered": [each.text for each in inputs.page_texts],
    }
    files = [write_jsonl(inputs.scratch / f"{name}.jsonl", texts).name for name, texts in corpora.items()]
    started = time.monotonic()
    subprocess.run([*SAKIN, "ablate", *files, "--held-out", held_out], cwd=inputs.scratch, check=True)
    print(f"{time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    run_sections(__doc__, [filtering])
