"""Debian's HTML manuals, with where each has its main content. `python -m training.manuals` prints their packages."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple


class Manual(NamedTuple):
    package: str
    pages: str  # a pattern below usr/share
    main: str = "[role=main]"  # CSS selectors
    skipped: str = ".prev-next-area, .prev-next-bottom"
    language: str = "en"


_DOCBOOK, _TEXINFO = ".navheader, .navfooter, .toc", ".header, .mini-toc, .menu, .section-toc"
_APACHE = "#page-content", ".toplang, #quickview, .top"
_HANDBOOK = "body > .section, body > .chapter", ".toc"

# The extractor's model is trained on a sample of these.
TRAINING = (
    Manual("python-django-doc", "doc/python-django-doc/html/[frthi]*/**/*.html", "#yui-main"),
    Manual("python-sympy-doc", "doc/python-sympy-doc/html/[a-z]*/**/*.html"),
    Manual("apache2-doc", "doc/apache2-doc/manual/en/**/*.html", *_APACHE),
    Manual("cppreference-doc-en-html", "cppreference/doc/html/en/**/*.html", "h1, #mw-content-text", ".t-navbar"),
    Manual("libeigen3-doc", "doc/libeigen3-dev/html/[gT]*.html", ".headertitle, .contents", ".toc, .dynheader"),
    Manual("octave-doc", "doc/octave/octave.html/[A-W]*.html", "body", _TEXINFO),
    Manual("git-doc", "doc/git-doc/git-*.html", "#header, #content"),
    Manual("libboost1.74-doc", "doc/libboost1.74-doc/doc/html/*/*.html", "body > div[class]", ".spirit-nav, .toc"),
    Manual("debian-handbook", "doc/debian-handbook/html/ja-JP/*.html", *_HANDBOOK, "ja"),
)
# No model is trained on these, but their pages were looked at while the extractor was written.
BENCHMARK = (
    Manual("python3.11-doc", "doc/python3.11/html/*/*.html"),
    Manual("postgresql-doc-15", "doc/postgresql-doc-15/html/*.html", "body", _DOCBOOK),
    Manual("python-scipy-doc", "doc/python-scipy-doc/html/**/*.html"),
    Manual("python-sklearn-doc", "doc/python-sklearn-doc/html/**/*.html"),
    Manual("debian-reference-ja", "debian-reference/*.ja.html", "body", _DOCBOOK, "ja"),
    Manual("debian-faq-ja", "doc/debian/FAQ/ja/*.html", "body", _DOCBOOK, "ja"),
    Manual("maint-guide-ja", "doc/maint-guide-ja/html/*.html", "body", _DOCBOOK, "ja"),
)
# These were neither trained on nor looked at.
UNSEEN = (
    Manual("rust-doc", "doc/rust-doc/html/[bn]o*/[a-oq-z]*.html", "main"),
    Manual("python-statsmodels-doc", "doc/python-statsmodels-doc/html/**/*.html"),
    Manual("maxima-doc", "doc/maxima-doc/html/maxima_[0-9]*.html", "body", _TEXINFO),
)


def read_manual(folder: Path, manual: Manual, most: int | None = None) -> Iterator[tuple[str, bytes]]:
    """Each page's path and HTML, from the folder that scripts/get-manuals has filled. `most` takes a seeded sample."""
    paths = sorted(path for path in (folder / "usr/share").glob(manual.pages) if not path.is_symlink())
    if not paths:
        raise SystemExit(f"{folder} lacks {manual.package}; run scripts/get-manuals {folder}")
    for path in sorted(random.Random(0).sample(paths, min(most or len(paths), len(paths)))):
        yield str(path.relative_to(folder / "usr/share")), path.read_bytes()


if __name__ == "__main__":
    print(*(manual.package for manual in (*TRAINING, *BENCHMARK, *UNSEEN)))
