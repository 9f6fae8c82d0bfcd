"""Models and lists: found on disk, or downloaded once into the cache."""

import hashlib
import os
import shutil
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sakin.core.errors import RecipeError
from sakin.core.folders import cache_folder
from sakin.stores import hub
from sakin.stores.files import PATIENCE_AT_START, describe_failure, open_file, without_credentials
from sakin.stores.objects import replacing

T = TypeVar("T")

_loaded: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


def checksum(path: Path) -> str:
    """Of a file, or of a folder's names and files."""
    if path.is_dir():
        files = (
            file for file in sorted(path.rglob("*")) if file.is_file() and "/." not in f"/{file.relative_to(path)}"
        )
        listing = "".join(f"{file.relative_to(path)} {checksum(file)}\n" for file in files)
        return "sha256:" + hashlib.sha256(os.fsencode(listing)).hexdigest()
    status = path.stat()
    return _checksum(path, status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(64)
def _checksum(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def load_once(load: Callable[[Path], T], path: Path) -> T:
    """The same object for the same content, for as long as a stage holds it."""
    key = load, checksum(path)
    model: T = _loaded.get(key) or load(path)
    _loaded[key] = model
    return model


def fetch_asset(address: str, setting: str) -> Path:
    """The local path of a path, or of an `https://`, `s3://` or `hf://` address."""
    if "://" not in address:
        if not (path := Path(address).expanduser()).exists():
            raise RecipeError(f"{setting}: {address} does not exist")
        return path
    try:
        return hub.download(address) if address.startswith("hf://") else _download(address)
    except Exception as error:  # the hub's client has errors of its own
        cause = describe_failure(error).strip().partition("\n")[0].rstrip(".")
        raise RecipeError(
            f"{setting}: cannot download {without_credentials(address)}: {cause}. Run `sakin fetch` where "
            f"there is a network and copy {cache_folder()} here, or use --set {setting}=PATH"
        ) from None


def _download(address: str) -> Path:
    digest = hashlib.sha256(address.encode()).hexdigest()[:16]
    path = cache_folder() / "downloads" / digest / without_credentials(address).rstrip("/").rpartition("/")[2]
    if not path.exists():
        with (
            open_file(address, PATIENCE_AT_START) as remote,
            replacing(path) as temporary,
            temporary.open("wb") as local,
        ):
            shutil.copyfileobj(remote, local)
    return path
