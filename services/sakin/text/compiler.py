"""The decorator that compiles a kernel and caches its machine code."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash

from sakin.core.folders import cache_folder

F = TypeVar("F", bound=Callable[..., Any])


def _cache_folder() -> str:
    """Named after all kernels' source, since numba misses a change in a kernel that another file calls."""
    package = Path(__file__).parent.parent
    digest = xxhash.xxh64(os.environb.get(b"NUMBA_BOUNDSCHECK", b""))
    folders = ("text", "stages", "scorers/content", "build")
    for path in sorted(path for folder in folders for path in (package / folder).rglob("*.py")):
        source = path.read_bytes()
        if b"@compiled" in source:
            digest.update(source)
    name, beside = f"kernels-{digest.hexdigest()}", Path(numba.config.CACHE_DIR or package / "__pycache__")
    if numba.config.CACHE_DIR or os.access(beside if beside.exists() else package, os.W_OK):
        return str(beside / name)
    # numba reads only from a cache that it may write to, so an image's kernels are copied out of it.
    if (beside / name).exists() and not (cache_folder() / name).exists():
        shutil.copytree(beside / name, cache_folder() / name, dirs_exist_ok=True)
    return str(cache_folder() / name)


_CACHE_FOLDER = _cache_folder()
if not Path(_CACHE_FOLDER).exists():
    logging.getLogger("sakin").info("Compiling the kernels. This takes about half a minute, the first time only.")


def _widened(argument: Any) -> Any:
    plain = numba.types.unliteral(argument)
    return numba.int64 if isinstance(plain, numba.types.Integer) and plain.signed else plain


def _compile(function: F, **options: bool) -> F:
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        kernel = numba.njit(cache=True, error_model="numpy", **options)(function)
    finally:
        numba.config.CACHE_DIR = usual
    # Left alone, numba compiles a kernel again for each constant and each width of integer that another passes to it.
    find_version = kernel.get_call_template
    kernel.get_call_template = lambda arguments, named: find_version(tuple(map(_widened, arguments)), named)
    return cast(F, kernel)


def compiled(function: F) -> F:
    return _compile(function)


def compiled_leaf(function: F) -> F:
    """For a kernel that makes no array and returns none. It counts no references, which costs more than its work."""
    return _compile(function, _nrt=False)
