"""Examples for the extractor beyond the gold pages: a real crawl's pages, many without content, and manuals."""

import json
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import turbohtml

from sakin.sources.encodings import as_utf8
from sakin.stages.extract.native.blocks import ELEMENT, FIRST_TAG
from sakin.stages.extract.native.page import Page, parse
from sakin.stages.extract.native.scanner import OPENED, START
from training.labelled_pages import Example, examples_of, read_gold_pages, weighed_example
from training.manuals import TRAINING, Manual, read_manual

# For each page, the byte ranges in which its content blocks begin. Model-labelled.
LABELS = Path(__file__).with_name("labels") / "random-pages.json"
PAGES_OF_A_MANUAL = 25
_MAIN, _SKIPPED = "data-is-main", "data-is-skipped"


class CrawledPage(NamedTuple):
    name: str
    html: bytes
    content: list[list[int]]

    def labels(self, page: Page) -> np.ndarray:
        starts = page.scanned.tags[page.blocks.rows[:, FIRST_TAG], START]
        inside = [(first <= starts) & (starts <= last) for first, last in self.content]
        return np.any([np.zeros(len(starts), bool), *inside], axis=0).astype(np.float32)


def read_crawled_pages(data: Path) -> list[CrawledPage]:
    content = json.loads(LABELS.read_text())
    with tarfile.open(data / "web/random-pages.tar.xz") as tar:
        bodies = {Path(file.name).name: tar.extractfile(file).read() for file in tar if file.isfile()}
    return [CrawledPage(name, as_utf8(bodies[name], None, is_html=True), content[name]) for name in sorted(content)]


def _crawled_examples(data: Path) -> Iterator[Example]:
    for crawled in read_crawled_pages(data):
        if len((page := parse(crawled.html)).blocks.rows):
            yield weighed_example(crawled.name, page, crawled.labels(page), 1.0 if crawled.content else 0.5)


def _manual_example(manual: Manual, html: bytes) -> Example | None:
    """The selectors' elements get an attribute that the extractor does not read, and label the blocks in them."""
    tree = turbohtml.parse(html)
    for attribute, selector in ((_MAIN, manual.main), (_SKIPPED, manual.skipped)):
        for element in tree.select(selector):
            element.attrs[attribute] = ""
    page = parse(marked := tree.html.encode())
    is_main = np.zeros(len(page.scanned.tags), np.float32)
    for row, (start, end) in enumerate(page.scanned.tags[:, [START, OPENED]].tolist()):
        tag = marked[start:end]
        is_main[row] = _SKIPPED.encode() not in tag and (_MAIN.encode() in tag or is_main[page.tree.parent[row]])
    example = weighed_example(manual.package, page, is_main[page.blocks.rows[:, ELEMENT]], 1.0)
    # A page that is only a table of contents would teach that lists of links are content.
    return example if example.shape.prose @ example.labels > 300 else None


def all_examples(data: Path, manuals: Path) -> list[Example]:
    in_manuals = (
        _manual_example(manual, html)
        for manual in TRAINING
        for _, html in read_manual(manuals, manual, PAGES_OF_A_MANUAL)
    )
    in_gold = (example for page in read_gold_pages(data) for example in examples_of(page))
    return [*in_gold, *_crawled_examples(data), *filter(None, in_manuals)]
