"""How many formulas, code blocks and table cells come through intact, beside other extractors.

    scripts/get-manuals MANUALS && python -m benchmarks.structure DATA MANUALS

Needs the extra `benchmark`.
"""

import argparse
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import fasttext
import rs_trafilatura
import trafilatura
from resiliparse.extract.html2text import extract_plain_text

from benchmarks.markup import ANY_MAIN, ANY_SKIPPED, Expected, count_intact, expected_in
from sakin import Document, Pipeline
from training.manuals import BENCHMARK, UNSEEN, read_manual

PEERS = {
    "trafilatura": lambda html: trafilatura.extract(html, output_format="markdown", include_comments=False) or "",
    "rs-trafilatura": lambda html: rs_trafilatura.extract(html, output_markdown=True).content_markdown or "",
    "resiliparse": lambda html: extract_plain_text(html, main_content=True, comments=False),
}
FEWEST_CHARACTERS = 300  # in the paragraphs of a content page
UNSEEN_PAGES = 400  # of each manual
KINDS = ("formulas", "code blocks", "table cells")


class Page(NamedTuple):
    group: str
    name: str
    html: bytes
    language: str
    expected: Expected


def technical_files(data: Path) -> list[tuple[str, bytes]]:
    with tarfile.open(data / "web/technical-pages.tar.xz") as tar:
        return [(file.name, tar.extractfile(file).read()) for file in tar]


def technical_pages(data: Path) -> Iterator[Page]:
    """The set also has fragments, answer files, a second copy of some pages, and a page that opts out."""
    languages, seen = fasttext.load_model(str(data / "language/lid.176.ftz")), {""}
    for name, html in technical_files(data):
        expected = expected_in(html, ANY_MAIN, ANY_SKIPPED)
        if b"<body" in html and expected.prose not in seen and not re.search(rb"(?i)<meta[^>]*noai", html):
            seen.add(expected.prose)
            language = languages.predict(expected.prose)[0][0].removeprefix("__label__")
            yield Page("technical-pages", name, html, language, expected)


def content_pages(data: Path, manuals: Path, most: int | None) -> list[Page]:
    pages = [page for page in technical_pages(data) if page.language == "en"]
    for manual in (*BENCHMARK, *UNSEEN):
        for name, html in read_manual(manuals, manual, UNSEEN_PAGES if manual in UNSEEN else most):
            expected = expected_in(html, manual.main, manual.skipped)
            pages.append(Page(manual.package, name, html, manual.language, expected))
    return [page for page in pages if len(page.expected.prose) >= FEWEST_CHARACTERS]


def outcomes(pages: list[Page], **options) -> Iterator[tuple[str, str]]:
    """Each page's text, or the reason for its drop. English goes through `web`, and Japanese through `japanese`."""
    pipelines = {"en": Pipeline("web", **options), "ja": Pipeline("japanese", **options)}
    for page in pages:
        (result,) = pipelines[page.language].judge([Document(html=page.html)])
        yield (result.text, "kept") if isinstance(result, Document) else ("", result.drop.reason)


def report(pages: list[Page], texts: dict[str, list[str]]) -> None:
    found, wanted = defaultdict(Counter), Counter()
    for number, page in enumerate(pages):
        for kind, items in zip(KINDS, page.expected, strict=False):
            wanted[kind] += len(items)
        for tool, outputs in texts.items():
            found[tool].update(dict(zip(KINDS, count_intact(page.expected, outputs[number]), strict=True)))
    for kind in filter(wanted.get, KINDS):
        print(f"  {kind:12}{wanted[kind]:7}", *(f"{found[tool][kind] / wanted[kind]:15.1%}" for tool in texts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("manuals", type=Path)
    parser.add_argument("--most", type=int, help="pages to sample from each manual; by default all")
    arguments = parser.parse_args()
    pages = content_pages(arguments.data, arguments.manuals, arguments.most)
    final = list(outcomes(pages))
    texts = {
        "final dataset": [text for text, _ in final],
        "without dedup": [text for text, _ in outcomes(pages, set={"dedup.enabled": False})],
        "extracted": [text for text, _ in outcomes(pages, only="extract", set={"pii.enabled": False})],
        **{name: [extract(page.html.decode(errors="replace")) for page in pages] for name, extract in PEERS.items()},
    }
    groups = {page.group: {page.group} for page in pages} | {
        "the English manuals": {manual.package for manual in BENCHMARK if manual.language == "en"},
        "the Japanese manuals": {manual.package for manual in BENCHMARK if manual.language == "ja"},
        "the unseen manuals": {manual.package for manual in UNSEEN},
    }
    print(" " * 21, *(f"{tool:>15}" for tool in texts))
    for title, members in groups.items():
        numbers = [number for number, page in enumerate(pages) if page.group in members]
        reasons = Counter(final[number][1] for number in numbers)
        print(f"{title}: {reasons.pop('kept', 0) / len(numbers):.1%} of {len(numbers)} pages kept", dict(reasons))
        report([pages[n] for n in numbers], {tool: [outputs[n] for n in numbers] for tool, outputs in texts.items()})


if __name__ == "__main__":
    main()
