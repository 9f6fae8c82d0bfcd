"""Writes a shard's tokens as Megatron's or NumPy's files."""

import struct
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

_MEGATRON_MAGIC, _MEGATRON_VERSION = b"MMIDIDX\0\0", 1
_MEGATRON_TYPES = {2: 8, 4: 4}  # by width: uint16, int32

Offsets = NDArray[np.int64]  # of each document's first token, and then of the end


def begin_npy(file: IO[bytes], dtype: np.dtype[Any], tokens: int) -> None:
    np.lib.format.write_array_header_1_0(file, {"descr": dtype.str, "fortran_order": False, "shape": (tokens,)})


def write_offsets(path: Path, offsets: Offsets) -> None:
    with path.open("wb") as file:
        np.save(file, offsets.astype("<i8"))


def write_megatron_index(path: Path, offsets: Offsets, width: int) -> None:
    """Each document is one sequence."""
    count = len(offsets) - 1
    with path.open("wb") as file:
        file.write(_MEGATRON_MAGIC + struct.pack("<QBQQ", _MEGATRON_VERSION, _MEGATRON_TYPES[width], count, count + 1))
        file.write(np.diff(offsets).astype("<i4").tobytes())
        file.write((offsets[:-1] * width).astype("<i8").tobytes())
        file.write(np.arange(count + 1, dtype="<i8").tobytes())
