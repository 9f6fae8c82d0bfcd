"""Pages with their known main text, and a label for each of their blocks."""

import gzip
import json
import random
import re
import zlib
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import trafilatura
from publicsuffixlist import PublicSuffixList

from benchmarks.inputs import read_pages
from sakin.stages.extract.native.blocks import ELEMENT, FIRST_TAG, LAST_TAG, TEXT_END
from sakin.stages.extract.native.inline import without_markers
from sakin.stages.extract.native.names import TAG
from sakin.stages.extract.native.page import Page, parse
from sakin.stages.extract.native.scanner import END, NAME, START
from sakin.stages.extract.native.shape import Shape, shape_of
from sakin.text.characters import kinds_table

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
_NGRAM, _SHORTEST_ANCHOR = 3, 7
# The small sets are nearly all of the news, and of the pages in other languages than English and German.
_WEIGHTS = {"aeb": 3.0, "fundus": 3.0, "magic-html": 2.0}
_NOTICES = (
    *("", "", "", "Page not found", "404 Not Found", "Sorry, no posts matched your criteria.", "No results found."),
    *("You must be logged in to view this page.", "Please enable JavaScript to continue.", "Your cart is empty."),
    *("The page that you requested could not be found.", "Access denied", "Loading...", "ページが見つかりません"),
)
_SUFFIXES = PublicSuffixList(only_icann=True)
_TAG_NAMES = {number: name for name, number in TAG.items()}


def words_of(text: str) -> list[str]:
    """In scripts without spaces, characters."""
    return _WORD.findall(text.lower())


def site_of(url: str) -> str:
    """The registered domain."""
    host = urlsplit(url).hostname or url
    return _SUFFIXES.privatesuffix(host) or host


@dataclass
class GoldPage:
    collection: str
    url: str
    html: bytes
    gold: dict  # `text` and `type`, or `with` and `without` snippets

    @property
    def site(self) -> str:
        return site_of(self.url)


@dataclass
class Example:
    site: str
    page: Page
    shape: Shape
    labels: np.ndarray
    weights: np.ndarray


def fold_of(site: str, folds: int, salt: str) -> int:
    return zlib.crc32(f"{site}{salt}".encode()) // 7 % folds


def read_gold_pages(data: Path) -> list[GoldPage]:
    gold = {}
    for path in sorted(data.glob("gold/*.jsonl.gz")):
        with gzip.open(path) as lines:
            gold |= {row["url"]: (re.sub(r"(-\d)?\.jsonl\.gz", "", path.name), row) for row in map(json.loads, lines)}
    pages = (page for page in read_pages(data / "pages") if page.url in gold and page.html)
    return [GoldPage(gold[page.url][0], page.url, page.html, gold[page.url][1]) for page in pages]


def block_texts(page: Page) -> list[str]:
    text, rows = page.blocks
    return [without_markers(str(text[start:end], "utf-8", "replace")) for start, end in rows[:, : TEXT_END + 1]]


def _align(blocks: list[list[str]], gold: list[str]) -> np.ndarray:
    """Which blocks make up the gold text. Each gold word is claimed once, long blocks claiming first."""
    places: dict[tuple[str, ...], list[int]] = {}
    for size in range(1, _NGRAM + 1):
        for at in range(len(gold) - size + 1):
            places.setdefault(tuple(gold[at : at + size]), []).append(at)
    labels, claimed, anchors = np.zeros(len(blocks), np.float32), np.zeros(len(gold) + 1, bool), {}
    for number in sorted(range(len(blocks)), key=lambda number: -len(blocks[number])):
        words = blocks[number]
        if len(words) < _SHORTEST_ANCHOR:
            break
        found, last = [], -1
        for at in range(len(words) - _NGRAM + 1):
            free = [place for place in places.get(tuple(words[at : at + _NGRAM]), ())[:50] if not claimed[place]]
            if free:
                found.append(last := last + 1 if last + 1 in free else free[0])
        if len(found) > 0.5 * (len(words) - _NGRAM + 1):
            labels[number], anchors[number] = 1, found[len(found) // 2]
            for place in found:
                claimed[place : place + _NGRAM] = True
    # A short block such as "Pricing" may stand in the menu too: the one nearest to known content is the heading.
    known = np.array(sorted(anchors) or [len(blocks) // 2])
    for number in sorted(range(len(blocks)), key=lambda number: np.abs(known - number).min()):
        words = blocks[number]
        if not 0 < len(words) < _SHORTEST_ANCHOR:
            continue
        nearest = anchors.get(known[np.abs(known - number).argmin()], 0)
        for place in sorted(places.get(tuple(words[:_NGRAM]), ()), key=lambda place: abs(place - nearest)):
            if gold[place : place + len(words)] == words and not claimed[place : place + len(words)].any():
                labels[number], claimed[place : place + len(words)] = 1, True
                break
    for number in range(1, len(blocks) - 1):
        if not blocks[number]:  # such as a tick in a table
            labels[number] = labels[number - 1] * labels[number + 1 :][:3].max()
    return labels


def weighed_example(site: str, page: Page, labels: np.ndarray, weight: float) -> Example:
    # A block counts as much as getting it wrong would cost its page's F1.
    sizes = np.array([len(words_of(text)) + 3 for text in block_texts(page)])
    weights = np.minimum(sizes / max(sizes @ labels, 200), 0.3) * weight
    return Example(site, page, shape_of(page, kinds_table()), labels, weights)


def _bare_copy(page: Page, labels: np.ndarray, rng: random.Random) -> bytes:
    """Some of the content with nothing around it, as in a saved note or a manual's page."""
    tags = page.scanned.tags[page.tree.container[page.blocks.rows[:, ELEMENT]], NAME]
    content = [
        (_TAG_NAMES.get(tag, "p"), text)
        for tag, text, label in zip(tags, block_texts(page), labels, strict=True)
        if label
    ]
    start, longest = rng.choice([0, rng.randrange(len(content))]), rng.choice([6, 30, 5000, 5000])
    body = "".join(
        f"<{tag}>{escape(text[:longest])}</{tag}>"
        for name, text in content[start : start + rng.choice([1, 2, 4, 10, 40])]
        for tag in [name if name in ("div", "li", "pre", "h1", "h2", "h3", "h4") else "p"]
    )
    return rng.choice(["<body>{}", "<body><main>{}</main>", "<body><article>{}</article>"]).format(body).encode()


def _emptied_copy(page: Page, labels: np.ndarray, rng: random.Random) -> bytes:
    """The page's frame with a notice in place of its content, as a site's error and login pages are."""
    html, tags = page.scanned.page.tobytes(), page.scanned.tags
    pieces, done, notice = [], 0, rng.choice(_NOTICES).encode()
    for first, last in page.blocks.rows[labels > 0][:, [FIRST_TAG, LAST_TAG]].tolist():
        for row in range(first, min(last + 1, len(tags) - 1)):
            pieces += (html[done : tags[row, END]], notice)
            done, notice = max(done, tags[row + 1, START]), b""
    return b"".join([*pieces, html[done:]])


def examples_of(gold_page: GoldPage) -> list[Example]:
    page, gold, weight = parse(gold_page.html), gold_page.gold, _WEIGHTS.get(gold_page.collection, 1.0)
    texts = block_texts(page)
    if "text" in gold:
        main_text = gold["text"] or ""
    else:
        # Only snippets are known, so trafilatura labels the rest, and the snippets correct it.
        main_text, weight = trafilatura.extract(gold_page.html.decode(), include_comments=False) or "", 0.7
    labels = _align([words_of(text) for text in texts], words_of(main_text))
    for key, label in (("without", 0), ("with", 1)):
        for snippet in gold.get(key) or ():
            found = [number for number, text in enumerate(texts) if snippet in text]
            if "text" not in gold and (label == 0 or not labels[found].any()):
                labels[found[:1] if label else found] = label
    found_words = sum(len(words_of(text)) for text, label in zip(texts, labels, strict=True) if label)
    if found_words <= 0.4 * len(words_of(main_text)) or not labels.any():
        return []  # its text is not in its HTML
    examples, rng = [weighed_example(gold_page.site, page, labels, weight)], random.Random(gold_page.url)
    if rng.random() < 0.15 and len((bare := parse(_bare_copy(page, labels, rng))).blocks.rows):
        examples.append(weighed_example(gold_page.site, bare, np.ones(len(bare.blocks.rows), np.float32), 1.0))
    is_article = gold.get("type") in ("article", "documentation") and found_words > 0.9 * len(words_of(main_text))
    if is_article and rng.random() < 0.2 and len((frame := parse(_emptied_copy(page, labels, rng))).blocks.rows):
        examples.append(weighed_example(gold_page.site, frame, np.zeros(len(frame.blocks.rows), np.float32), 0.15))
    return examples
