"""Expands what the user names as input into a sorted list of files."""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from sakin.core.errors import InputError, NoInput, SakinError
from sakin.core.source import InputFile
from sakin.sources.earlier_results import without_bookkeeping
from sakin.sources.listings import crawl_listing, is_listing, listed_addresses
from sakin.stores.allowed import check_allowed
from sakin.stores.files import PATIENCE_AT_START, describe_failure, is_remote, open_file, without_credentials

_HASHED_UP_TO = 8 << 20
# What changes when a signed address is renewed.
_SIGNATURE = re.compile(
    r"(?<=://)[^/?]*@|[?&](?:x-amz-[\w-]+|x-goog-[\w-]+|awsaccesskeyid|key-pair-id|"
    r"policy|expires|signature|token|s(?:ig|[eptvr]))=[^&]*",
    re.IGNORECASE,
)
_WILDCARD = re.compile(r"[*?\[]")

Notify = Callable[[str], None]


def expand_inputs(inputs: Iterable[str], output: str, notify: Notify, known: Collection[str] = ()) -> list[InputFile]:
    """Sorted by address, each file once, without what lies under `output` or has one of the `known` keys."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        shown = without_credentials(given)
        try:
            if not crawl_listing(given):
                check_allowed(given)  # before anything is listed
            found = [file for file in _expand(given, f"{output}/", notify) if file.key not in known]
            for file in found:
                check_allowed(file.address)
        except OSError as error:
            raise InputError(f"{getattr(error, 'filename', None) or shown}: {describe_failure(error)}") from None
        if not found:
            passed_over = "hidden files, listings in a folder, and the output are passed over"
            raise NoInput(f"{shown}: there is no such file, or it holds no input ({passed_over})")
        files |= {file.address: file for file in found}
    if not files:
        raise InputError("no input was given")
    return [files[address] if is_remote(address) else _local_file(address) for address in sorted(files)]


def input_file(address: str, size: int | None = None, version: str | None = None) -> InputFile:
    key = hashlib.sha256(os.fsencode(_SIGNATURE.sub("", address) if is_remote(address) else address)).hexdigest()[:24]
    return InputFile(address=address, name=without_credentials(address), key=key, size=size, version=version)


def _expand(given: str, output: str, notify: Notify) -> Iterator[InputFile]:
    listing = crawl_listing(given) if not Path(given).exists() else None
    if listing or is_listing(given):
        for address in listed_addresses(listing or given):
            # A crawl has some 90,000 files that never change, so they are not asked for their size.
            yield input_file(address)
    elif given.startswith("s3://"):
        yield from _s3_files(given, output, notify)
    elif is_remote(given):
        with open_file(given, PATIENCE_AT_START) as file:
            yield input_file(given, getattr(file.raw, "size", None), getattr(file.raw, "version", None))
    elif "://" in given:
        raise InputError(f"{given.partition('://')[0]}:// cannot be read; use a path, s3:// or https://")
    else:
        yield from map(input_file, _local_paths(str(Path(given).expanduser()), output, notify))


def _local_file(address: str) -> InputFile:
    path = Path(address)
    try:
        status = path.stat()
        if not path.is_file():
            raise InputError(f"{address}: not a regular file; a run must be able to read its input again")
        if status.st_size <= _HASHED_UP_TO:
            return input_file(address, status.st_size, f"content {xxh3_128_hexdigest(path.read_bytes())}")
    except OSError:
        return input_file(address)  # the reader names the cause, and the other files go on
    changed = datetime.fromtimestamp(status.st_mtime, UTC).isoformat()
    return input_file(address, status.st_size, f"modified {changed}")


def _local_paths(given: str, output: str, notify: Notify) -> list[str]:
    matches = [given] if Path(given).exists() else glob.glob(given, recursive=True)  # noqa: PTH207
    paths = [Path(match).resolve() for match in matches]
    found = {file for path in paths for file in (_walk(path) if path.is_dir() else [str(path)])}
    return without_bookkeeping([path for path in found if not path.startswith(output)], notify)


def _walk(folder: Path) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise error

    visited = set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:  # through a link
            folders.clear()
            continue
        visited.add(real)
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        yield from (f"{real}/{name}" for name in files if not name.startswith("."))


def _s3_files(given: str, output: str, notify: Notify) -> Iterator[InputFile]:
    from sakin.stores.s3 import list_objects

    prefix = _WILDCARD.split(given, maxsplit=1)[0]
    wanted = re.compile(f"(?:{re.escape(given.rstrip('/'))}|{_s3_pattern(given.rstrip('/'))})(?:/.+)?")
    try:
        objects = {
            address: (size, f"etag {etag}")
            for address, size, etag in list_objects(prefix)
            if wanted.fullmatch(address) and "/." not in address[len(prefix) - 1 :] and not address.startswith(output)
        }
    except SakinError as error:
        raise InputError(str(error)) from None
    return (input_file(address, *objects[address]) for address in without_bookkeeping(list(objects), notify))


def _s3_pattern(pattern: str) -> str:
    meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/?|[*?]|\[[^\]]+\])", pattern)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [meaning.get(wildcard) or wildcard.replace("[!", "[^") for wildcard in pieces[1::2]]
    return "".join(pieces)
