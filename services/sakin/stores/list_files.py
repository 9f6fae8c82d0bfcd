"""Reads the entries of a list: a folder or tar archive in UT1's layout, or a single file."""

import gzip
import io
import re
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import IO

from sakin.core.errors import RecipeError

_LIST_NAMES = ("domains", "urls", "domains.gz", "urls.gz")
_PLAIN_ENTRY = re.compile(r"(?!www\d*\.)[a-z0-9][a-z0-9._-]*[a-z0-9]")
_HOSTS_FILE_ADDRESSES = ("0.0.0.0", "127.0.0.1", "::", "::1")
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#]*@)?")
_HOST_AND_PATH = re.compile(r"(?:www\d*\.(?=[^./]+\.))?(\[[^\]]*\]|[^/?#:]*)[^/?#]*([^#]*)", re.DOTALL)


def host_and_path(url: str) -> tuple[str, str]:
    """As lists spell them: lower case, the host in ASCII, without scheme, `www.`, port or final slash."""
    url = url.strip().lower()
    scheme = _URL.match(url)
    match = _HOST_AND_PATH.match(url, scheme.end() if scheme else 0)
    assert match
    host = match[1].strip(".")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return host, match[2].rstrip("/")


def list_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.glob("**/") for file in map(file.joinpath, _LIST_NAMES) if file.is_file())


def categories_in(path: Path) -> set[str]:
    """None in a single file, which counts whole."""
    return {category for category, _, _ in _open_lists(path) if category}


def read_entries(path: Path, categories: Sequence[str]) -> Iterator[str]:
    """Each entry as a host, or a host with a path."""
    for category, name, file in _open_lists(path):
        if category is None or not categories or category in categories:
            yield from _entries(name, file)


def _open_lists(path: Path) -> Iterator[tuple[str | None, str, IO[bytes]]]:
    if path.name.endswith((".tar", ".tar.gz", ".tgz")):
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePath(member.name)
                if name.name in _LIST_NAMES and (file := archive.extractfile(member)):
                    yield name.parent.name, f"{path}/{name}", file
        return
    for list_file in list_files(path):
        with list_file.open("rb") as file:
            yield list_file.parent.name if path.is_dir() else None, str(list_file), file


def _entries(name: str, file: IO[bytes]) -> Iterator[str]:
    binary = gzip.GzipFile(fileobj=file) if name.endswith(".gz") else file
    for number, line in enumerate(io.TextIOWrapper(binary, "utf-8-sig", "replace"), 1):
        if _PLAIN_ENTRY.fullmatch(entry := line.rstrip()):
            yield entry
            continue
        if "\0" in line:
            raise RecipeError(f"{name}:{number}: not UTF-8 text; save the list as UTF-8")
        words = re.split(r"(?:^|\s)[#!]", entry, maxsplit=1)[0].split()
        for word in words[1:] if len(words) > 1 and words[0] in _HOSTS_FILE_ADDRESSES else words[:1]:
            if entry := "".join(host_and_path(word.strip("\"',;|^").removeprefix("*").removeprefix("."))):
                yield entry
