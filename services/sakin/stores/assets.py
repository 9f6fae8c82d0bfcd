"""Models and lists: found on disk, or downloaded once into the cache."""

import hashlib
import shutil
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sakin.core.errors import RecipeError
from sakin.core.folders import cache_folder
from sakin.stores.files import PATIENCE_AT_START, describe_failure, is_remote, open_file, without_credentials
from sakin.stores.objects import replacing

T = TypeVar("T")

_loaded: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()


def checksum(path: Path) -> str:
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
    """The local path of a path, `https://`, `s3://` or `hf://OWNER/REPOSITORY/FILE` address."""
    if address.startswith("hf://"):
        owner, repository, file = [*address.removeprefix("hf://").split("/", 2), "", ""][:3]
        address = f"https://huggingface.co/{owner}/{repository}/resolve/main/{file}"
    if not is_remote(address):
        path = Path(address).expanduser()
        if not path.exists():
            raise RecipeError(f"{setting}: {address} does not exist")
        return path
    shown = without_credentials(address)
    digest = hashlib.sha256(address.encode()).hexdigest()[:16]
    path = cache_folder() / "downloads" / digest / (shown.rstrip("/").rpartition("/")[2])
    if not path.exists():
        try:
            with (
                open_file(address, PATIENCE_AT_START) as remote,
                replacing(path) as temporary,
                temporary.open("wb") as local,
            ):
                shutil.copyfileobj(remote, local)
        except OSError as error:
            raise RecipeError(
                f"{setting}: cannot download {shown}: {describe_failure(error)}. Run `sakin fetch` where "
                f"there is a network and copy {cache_folder()} here, or use --set {setting}=PATH"
            ) from None
    return path
