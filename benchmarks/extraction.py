"""Scores sakin's extractor beside trafilatura and resiliparse. Needs catboost.

    python -m benchmarks.extraction DATA

Each page is extracted by a model that was trained without any page of its site.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from sakin import Document, Keep
from sakin.stages.extract.settings import ExtractSettings
from sakin.stages.extract.stage import ExtractStage
from training.extractor_model import fit
from training.labelled_pages import GoldPage, examples_of, fold_of, read_gold_pages, words_of

PEERS = {
    "trafilatura": lambda html: trafilatura.extract(html.decode(), include_comments=False) or "",
    "resiliparse": lambda html: extract_plain_text(html.decode(), main_content=True, alt_texts=False, comments=False),
}
FAVORS = {"sakin": "balanced", "precision": "precision", "recall": "recall"}


def overlap(text: str, gold: str, size: int) -> tuple[float, float, float]:
    """Precision, recall and F1 over bags of n-grams."""
    found, wanted = (
        Counter(zip(*(words[at:] for at in range(size)), strict=False)) for words in map(words_of, (text, gold))
    )
    shared = (found & wanted).total()
    precision, recall = shared / max(found.total(), 1), shared / max(wanted.total(), 1)
    return precision, recall, 2 * precision * recall / (precision + recall) if shared else 0.0


def snippet_f1(pages: list[GoldPage], texts: list[str]) -> float:
    hits = Counter()
    for page, text in zip(pages, texts, strict=True):
        flat = " ".join(text.split())
        hits.update(
            (key, " ".join(snippet.split()) in flat) for key in ("with", "without") for snippet in page.gold[key]
        )
    return 2 * hits["with", True] / (2 * hits["with", True] + hits["with", False] + hits["without", True])


def score(pages: list[GoldPage], texts: list[str]) -> float:
    if pages[0].collection == "trafilatura":
        return snippet_f1(pages, texts)
    size = 1 if pages[0].collection == "wcxb" else 4
    return fmean(overlap(text, page.gold["text"] or "", size)[2] for page, text in zip(pages, texts, strict=True))


def held_out_stages(pages: list[GoldPage], folds: int, folder: Path) -> list[dict[str, ExtractStage]]:
    examples, stages = [example for page in pages for example in examples_of(page)], []
    for fold in range(folds):
        model = folder / f"{fold}.npz"
        fit([example for example in examples if fold_of(example.site, folds, "test") != fold]).save(model)
        # The peers read pages that opt out, too.
        settings = {"model": str(model), "honor_opt_outs": False}
        stages.append({name: ExtractStage(ExtractSettings(**settings, favor=favor)) for name, favor in FAVORS.items()})
    return stages


def report(pages: list[GoldPage], texts: dict[str, list[str]], seconds: dict[str, float]) -> None:
    groups = defaultdict(list)
    for number, page in enumerate(pages):
        groups[page.collection].append(number)
        if page.collection in ("wcxb", "magic-html"):
            groups[f"{page.collection} {page.gold['type']}"].append(number)
    print(f"{'':22}{'pages':>6}", *(f"{name:>12}" for name in texts))
    for group, numbers in sorted(groups.items()):
        scores = (score([pages[n] for n in numbers], [found[n] for n in numbers]) for found in texts.values())
        print(f"{group:22}{len(numbers):6}", *(f"{value:12.3f}" for value in scores))
    for at, measure in enumerate(("precision", "recall")):
        means = (
            fmean(overlap(found[n], pages[n].gold["text"] or "", 1)[at] for n in groups["wcxb"])
            for found in texts.values()
        )
        print(f"{'wcxb word ' + measure:28}", *(f"{value:12.3f}" for value in means))
    print(f"{'CPU ms a page':28}", *(f"{seconds[name] / len(pages) * 1000:12.2f}" for name in texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with pages/ and gold/")
    parser.add_argument("--folds", type=int, default=5)
    arguments = parser.parse_args()
    pages = read_gold_pages(arguments.data)
    with tempfile.TemporaryDirectory() as folder:
        stages = held_out_stages(pages, arguments.folds, Path(folder))
    folds = [fold_of(page.site, arguments.folds, "test") for page in pages]

    def extract(name: str, page: GoldPage, fold: int) -> str:
        if name in PEERS:
            return PEERS[name](page.html)
        verdict = stages[fold][name].judge(Document(html=page.html))
        return verdict.segments[0] if isinstance(verdict, Keep) else ""

    texts, seconds = {}, {}
    for name in (*FAVORS, *PEERS):
        start = time.process_time()
        texts[name] = [extract(name, page, fold) for page, fold in zip(pages, folds, strict=True)]
        seconds[name] = time.process_time() - start
    report(pages, texts, seconds)


if __name__ == "__main__":
    main()
