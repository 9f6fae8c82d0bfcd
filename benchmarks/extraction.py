"""Scores sakin's extractor beside trafilatura and resiliparse. Needs catboost.

    python -m benchmarks.extraction DATA MANUALS

Each page is extracted by a model that was trained without any page of its site.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from benchmarks.held_out import extractors, test_fold
from sakin import Document, Keep
from sakin.stages.extract.settings import ExtractSettings
from sakin.stages.extract.stage import ExtractStage
from training.labelled_pages import GoldPage, read_gold_pages, words_of
from training.more_pages import read_crawled_pages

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


def held_out_stages(models: list[Path]) -> list[dict[str, ExtractStage]]:
    # The peers read pages that opt out, too.
    settings = {"format": "markdown", "honor_opt_outs": False}
    return [
        {
            name: ExtractStage(ExtractSettings(**settings, model=str(model), favor=favor))
            for name, favor in FAVORS.items()
        }
        for model in models
    ]


def report_crawled_pages(data: Path, stages: list[dict[str, ExtractStage]]) -> None:
    crawled = read_crawled_pages(data)
    for name in (*FAVORS, *PEERS):
        words = [len(words_of(extract(name, page.html, stages[test_fold(page.name)]))) for page in crawled]
        empty, full = (
            [n for n, page in zip(words, crawled, strict=True) if bool(page.content) == has] for has in (0, 1)
        )
        print(f"{name}: of {len(empty)} random pages without content, {empty.count(0)} give no text", end=" ")
        print(f"and {sum(count < 50 for count in empty)} under 50 words; of {len(full)} with it, {full.count(0)} none")


def extract(name: str, html: bytes, stages: dict[str, ExtractStage]) -> str:
    if name in PEERS:
        return PEERS[name](html)
    verdict = stages[name].judge(Document(html=html))
    return verdict.segments[0] if isinstance(verdict, Keep) else ""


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
    news = [*groups["aeb"], *groups["fundus"]]
    by_words = (fmean(overlap(found[n], pages[n].gold["text"], 1)[2] for n in news) for found in texts.values())
    print(f"{'news, word F1':22}{len(news):6}", *(f"{value:12.3f}" for value in by_words))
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
    parser.add_argument("manuals", type=Path, help="the folder that scripts/get-manuals has filled")
    arguments = parser.parse_args()
    pages, stages = read_gold_pages(arguments.data), held_out_stages(extractors(arguments.data, arguments.manuals))
    texts, seconds = {}, {}
    for name in (*FAVORS, *PEERS):
        start = time.process_time()
        texts[name] = [extract(name, page.html, stages[test_fold(page.site)]) for page in pages]
        seconds[name] = time.process_time() - start
    report(pages, texts, seconds)
    report_crawled_pages(arguments.data, stages)


if __name__ == "__main__":
    main()
