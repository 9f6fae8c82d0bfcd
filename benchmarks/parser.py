"""Lists the real pages on which sakin's parser and lexbor find other visible text.

python -m benchmarks.parser DATA
"""

import argparse
from os.path import commonprefix
from pathlib import Path

from benchmarks.inputs import read_pages
from benchmarks.structure import technical_files
from tests.visible_text import by_lexbor, by_sakin
from training.more_pages import read_crawled_pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    pages = [(page.url, page.html) for page in read_pages(data / "pages") if page.html]
    pages += [*((page.name, page.html) for page in read_crawled_pages(data)), *technical_files(data)]
    differing = 0
    for name, html in pages:
        ours, theirs = by_sakin(html), by_lexbor(html)
        if ours != theirs:
            at, differing = len(commonprefix([ours, theirs])), differing + 1  # noqa: RUF071
            kind = "another order" if sorted(ours) == sorted(theirs) else f"{len(ours) - len(theirs):+} characters"
            print(f"{name}: {kind}: {ours[at : at + 30]!r} against {theirs[at : at + 30]!r}")
    print(f"{len(pages) - differing:,} of {len(pages):,} pages have the same visible text.")


if __name__ == "__main__":
    main()
