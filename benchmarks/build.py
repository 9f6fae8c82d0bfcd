"""Measures `sakin build` beside datatrove, and from 100 MB to 1 GB.

python -m benchmarks.build DATA [SECTION...]
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

import duckdb

from benchmarks.inputs import Inputs
from benchmarks.measure import SAKIN, Usage, measure, peer
from benchmarks.sections import run_sections
from sakin.scorers.tokenizer import find_tokenizer
from tests.samples import write_jsonl

GPT2 = "hf://openai-community/gpt2"
NEWER_TOKENIZERS = str(Path(sys.prefix, "tokenizers-1"))
PLANTED_EVERY = 20
THEIRS: dict[str, float] = {}  # the peer's time, by job


def build(sources: dict[str, Path], folder: Path, cores: int = 1, **settings: object) -> Usage:
    inputs = {name: {"path": str(path), "mask": False} for name, path in sources.items()}  # as the peer does not mask
    (spec := folder.with_suffix(".yaml")).write_text(json.dumps({"inputs": inputs} | settings))
    return measure([*SAKIN, "build", spec, "-o", folder], cores)


def beside(inputs: Inputs, job: str, **settings: object) -> None:
    """On the pages' texts, with a run on one text taken off as start-up."""
    texts = [{"id": str(number), "text": page.text} for number, page in enumerate(inputs.page_texts)]
    folders = [write_jsonl(inputs.scratch / f"{len(rows)}/texts.jsonl", rows).parent for rows in (texts[:1], texts)]

    def each_ms(run) -> float:
        one, whole = (
            min(run(folder, Path(tempfile.mkdtemp(dir=inputs.scratch))).cpu for _ in range(2)) for folder in folders
        )
        return (whole - one) / len(texts) * 1000

    if (theirs := THEIRS.get(job)) is None:
        theirs = THEIRS[job] = each_ms(
            lambda folder, output: peer("datatrove", job, folder, output, find_tokenizer(GPT2))
        )
    ours = each_ms(lambda folder, output: build({"pages": folder}, output, **settings))
    print(f"{ours:.2f} ms a text against {theirs:.2f}: {theirs / ours:.1f} times datatrove")


def tokenising(inputs: Inputs) -> None:
    """From JSONL to shuffled GPT-2 token files."""
    for name, path in (("tokenizers 0.23", ""), ("tokenizers 1", NEWER_TOKENIZERS)):
        os.environ["PYTHONPATH"] = path
        print(name, end=": ")
        beside(inputs, "tokenize", tokenizer=GPT2, output={"format": "megatron"})


def repeats(inputs: Inputs) -> None:
    """From JSONL to JSONL, beside datatrove's sentence dedup."""
    for passes in (["paragraphs"], ["sentences"], ["substrings"], ["paragraphs", "substrings"]):
        print(" and ".join(passes), end=": ")
        beside(inputs, "sentences", passes=dict.fromkeys(passes, True), output={"format": "jsonl"})


def made_up_corpus(inputs: Inputs, megabytes: int) -> tuple[dict[str, Path], int]:
    """Real words in new orders. Every twentieth text holds 60 words of an earlier one, after a mark."""
    words, rng = [word for page in inputs.page_texts for word in page.text.split() if word.isalpha()], random.Random(0)
    sources, planted = {name: inputs.scratch / f"{megabytes}-{name}" for name in ("large", "small")}, 0
    for number in range(megabytes // 10):
        texts, size = [], 0
        while size < 10**7:
            lines = [" ".join(rng.choices(words, k=100)) + "." for _ in range(rng.randint(2, 22))]
            if len(texts) % PLANTED_EVERY == PLANTED_EVERY - 1:
                copied = " ".join(rng.choice(texts).split()[10:70])
                lines[-1], planted = f"{lines[-1][:-1]} ⟦ {copied} ⟧ the end.", planted + 1
            texts.append("\n".join(lines))
            size += len(texts[-1].encode())
        write_jsonl(sources["large" if number % 10 else "small"] / f"{number}.jsonl", texts)
    return sources, planted


def scaling(inputs: Inputs) -> None:
    """Dedup, paragraphs, substrings, tokens, a holdout and a mix, on two cores."""
    os.environ["PYTHONPATH"] = NEWER_TOKENIZERS
    for megabytes in (100, 1000):
        sources, planted = made_up_corpus(inputs, megabytes)
        settings = {"passes": dict.fromkeys(("dedup", "paragraphs", "substrings"), True), "tokenizer": GPT2}
        settings |= {"holdout": 100_000, "mix": {"weights": {"large": 7, "small": 3}}, "output": {"shard_size": "25M"}}
        usage = build(sources, output := inputs.scratch / f"built-{megabytes}", cores=2, **settings)
        manifest = json.loads((output / "manifest.json").read_text())
        miss = max(abs(each["share"] / each["planned_share"] - 1) for each in manifest["mix"])
        files = f"'{output}/train/*.parquet'"
        [(marked, left)] = duckdb.sql(
            f"SELECT count(*), count(*) FILTER (NOT contains(text, '⟦ ⟧')) FROM {files} WHERE contains(text, '⟦')"
        ).fetchall()
        print(f"{megabytes} MB: {usage.cpu:.0f} CPU s, {usage.wall:.0f} s, {usage.peak_mb:.0f} MB;", end=" ")
        print(f"shares off by {miss:.4%}; {planted} repeats planted, and {left} left in {marked} uses of them")


if __name__ == "__main__":
    run_sections(__doc__, [tokenising, repeats, scaling])
