"""The real documents that the content model learns from, each under the hash by which its label is filed."""

import gzip
import hashlib
import json
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import Inputs, read_pages
from sakin import Document, Pipeline
from training.labelled_pages import site_of
from training.manuals import TRAINING, read_manual
from training.more_pages import read_crawled_pages

PAGES_OF_A_MANUAL = {"en": 30, "ja": 100}
JAPANESE_TEXTS = 100  # of Wikipedia, and of literature


class Source(NamedTuple):
    key: str
    text: str
    language: str
    collection: str
    site: str  # documents of one site are trained on together, or tested on together
    fields: dict  # what the collection says of it


def key_of(content: str | bytes) -> str:
    """Of the text as the collection has it, or of a page's HTML, so that a new extractor changes no key."""
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]


def read_rows(path: Path) -> list[dict]:
    with gzip.open(path) as lines:
        return list(map(json.loads, lines))


def _from_text(text: str, language: str, collection: str, site: str = "", fields: dict | None = None) -> Source:
    return Source(key_of(text), text, language, collection, site or key_of(text), fields or {})


def read_written(path: Path) -> list[Source]:
    """Passages that a language model has written."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [_from_text(row["text"], row["language"], "written") for row in rows]


def _from_pages(pages: Iterable[tuple[bytes, str]], collection: str) -> Iterator[Source]:
    """Each page is its HTML and its site."""
    settings = {"pii.enabled": False, "extract.honor_opt_outs": False, "language.keep": ["en", "ja"]}
    pipeline = Pipeline(only="extract,language,normalize", set=settings | {"language.min_score": 0.3})
    for html, site in pages:
        for document in pipeline.clean([Document(html=html)]):
            yield Source(key_of(html), document.text, document.language, collection, site, {})


def texts_of_manuals(manuals: Path) -> Iterator[Source]:
    for manual in TRAINING:
        pages = read_manual(manuals, manual, PAGES_OF_A_MANUAL[manual.language])
        yield from _from_pages(((html, manual.package) for _, html in pages), "manuals")


def read_sources(data: Path, manuals: Path) -> Iterator[Source]:
    for row in read_rows(data / "web/weborganizer.jsonl.gz"):
        yield _from_text(row["text"], "en", "weborganizer", site_of(row["url"]), row)
    for row in read_rows(data / "web/hplt-excerpts.jsonl.gz"):
        if language := {"eng_Latn": "en", "jpn_Jpan": "ja"}.get(row["language"]):
            yield _from_text(row["text"], language, "hplt-excerpts", fields=row)
    for row in read_rows(data / "web/japanese-judged.jsonl.gz"):
        yield _from_text(row["text"], "ja", "japanese-judged", fields=row)
    crawls = [*read_pages(data / "pages"), *read_pages(data / "archives", "resiliparse-*")]
    yield from _from_pages(((page.html, site_of(page.url)) for page in crawls if page.html), "pages")
    yield from _from_pages(((page.html, page.name) for page in read_crawled_pages(data)), "random-pages")
    yield from texts_of_manuals(manuals)
    japanese = Inputs(data, Path()).japanese_texts(1500)
    for collection in ("Wikipedia", "literature"):
        for text in random.Random(0).sample(japanese[collection], JAPANESE_TEXTS):
            yield _from_text(text, "ja", collection)
