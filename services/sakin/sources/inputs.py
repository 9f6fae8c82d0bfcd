"""Expands what the user names as input into a sorted list of files."""

import glob
import hashlib
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from sakin.core.errors import InputError, NoInput, SakinError
from sakin.core.recipe import Content
from sakin.core.source import InputFile
from sakin.sources.earlier_results import without_bookkeeping
from sakin.sources.file_reader import extensions_of
from sakin.sources.listings import crawl_listing, is_listing, listed_addresses
from sakin.sources.office import require_readers
from sakin.sources.repositories import describe_repositories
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


def expand_inputs(
    inputs: Iterable[str], output: str, notify: Notify, content: Content, known: Collection[str] = ()
) -> list[InputFile]:
    """Sorted by address, each file once, without what lies under `output` or has one of the `known` keys."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        shown = without_credentials(given)
        try:
            if not crawl_listing(given):
                check_allowed(given)  # before anything is listed
            found = list(_expand(given, f"{output}/", notify, content))
            for file in found:
                check_allowed(file.address)
            _place(found, content)
            found = [file for file in found if file.key not in known]
        except OSError as error:
            raise InputError(f"{getattr(error, 'filename', None) or shown}: {describe_failure(error)}") from None
        if not found:
            passed_over = "hidden files, listings in a folder, and the output are passed over"
            raise NoInput(f"{shown}: there is no such file, or it holds no input ({passed_over})")
        files |= {file.address: file for file in found}
    if not files:
        raise InputError("no input was given")
    return [files[address] if is_remote(address) else _with_version(files[address]) for address in sorted(files)]


def _place(files: list[InputFile], content: Content) -> None:
    if content == "code":
        describe_repositories(files)
    if content == "documents":
        require_readers(extensions_of(file.name)[0] or "" for file in files)
    for file in files:
        file.path = (file.path or file.name.rpartition("/")[2]) if content in ("code", "documents") else None
        if content == "code" and not file.fields:
            file.fields = {"path": str(file.path)}


def input_file(address: str, size: int | None = None, version: str | None = None, path: str | None = None) -> InputFile:
    key = hashlib.sha256(os.fsencode(_SIGNATURE.sub("", address) if is_remote(address) else address)).hexdigest()[:24]
    return InputFile(address=address, name=without_credentials(address), key=key, size=size, version=version, path=path)


def _expand(given: str, output: str, notify: Notify, content: Content) -> Iterator[InputFile]:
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
        # A link in a stranger's repository could lead to any file on this machine.
        yield from _local_files(str(Path(given).expanduser()), output, notify, links=content != "code")


def _with_version(file: InputFile) -> InputFile:
    path = Path(file.address)
    with suppress(OSError):  # the reader names the cause, and the other files go on
        status = path.stat()
        if not path.is_file():
            raise InputError(f"{file.address}: not a regular file; a run must be able to read its input again")
        if status.st_size <= _HASHED_UP_TO:
            file.version = f"content {xxh3_128_hexdigest(path.read_bytes())}"
        else:
            file.version = f"modified {datetime.fromtimestamp(status.st_mtime, UTC).isoformat()}"
        file.size = status.st_size
    return file


def _local_files(given: str, output: str, notify: Notify, *, links: bool) -> Iterator[InputFile]:
    exists = Path(given).exists()
    top = given if exists else os.path.dirname(_WILDCARD.split(given, maxsplit=1)[0]) or "."  # noqa: PTH120
    paths: dict[str, str | None] = {}  # by address
    for match in [given] if exists else glob.glob(given, recursive=True):  # noqa: PTH207
        if Path(match).is_dir():
            paths |= _walk(match, top, links=links)
        elif exists or links or not Path(match).is_symlink():
            paths[str(Path(match).resolve())] = None if exists else os.path.relpath(match, top)
    for address in without_bookkeeping([address for address in paths if not address.startswith(output)], notify):
        yield input_file(address, path=(path := paths.get(address)) and without_credentials(path))


def _walk(folder: str, top: str, *, links: bool) -> Iterator[tuple[str, str]]:
    """Each file's address, and its path from `top`. Links directly in `top` are the user's own, and always followed."""

    def fail(error: OSError) -> None:
        raise error

    visited = set()
    for parent, folders, files in os.walk(folder, onerror=fail, followlinks=True):
        real, within = Path(parent).resolve(), f"{os.path.relpath(parent, top)}/".removeprefix("./")
        if real in visited:  # through a link
            folders.clear()
            continue
        visited.add(real)
        follows = links or not (within or (real / ".git").exists())
        folders[:] = sorted(name for name in folders if _is_wanted(real / name, links=follows))
        yield from ((f"{real}/{name}", within + name) for name in files if _is_wanted(real / name, links=links))


def _is_wanted(path: Path, *, links: bool) -> bool:
    # Office leaves a ~$ file beside each open document.
    return not path.name.startswith((".", "__MACOSX", "~$")) and (links or not path.is_symlink())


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
    top = len(prefix.rpartition("/")[0] if prefix != given else given.rstrip("/")) + 1
    addresses = without_bookkeeping(list(objects), notify)
    return (input_file(address, *objects[address], address[top:] or None) for address in addresses)


def _s3_pattern(pattern: str) -> str:
    meaning = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/?|[*?]|\[[^\]]+\])", pattern)
    pieces[::2] = map(re.escape, pieces[::2])
    pieces[1::2] = [meaning.get(wildcard) or wildcard.replace("[!", "[^") for wildcard in pieces[1::2]]
    return "".join(pieces)
