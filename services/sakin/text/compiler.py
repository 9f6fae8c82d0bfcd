"""The decorator that compiles a kernel and caches its machine code."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash

F = TypeVar("F", bound=Callable[..., Any])


def _cache_folder() -> str:
    """Named after all kernels' source, since numba misses a change in a kernel that another file calls."""
    package = Path(__file__).parent.parent
    digest = xxhash.xxh64(os.environb.get(b"NUMBA_BOUNDSCHECK", b""))
    for path in sorted([*package.glob("text/*.py"), *package.glob("stages/**/*.py")]):
        source = path.read_bytes()
        if b"@compiled" in source:
            digest.update(source)
    return str(Path(numba.config.CACHE_DIR or package / "__pycache__", f"kernels-{digest.hexdigest()}"))


_CACHE_FOLDER = _cache_folder()
if not Path(_CACHE_FOLDER).exists():
    logging.getLogger("sakin").info("Compiling the kernels. This takes about half a minute, the first time only.")


def compiled(function: F) -> F:
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
    try:
        return cast(F, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = usual
