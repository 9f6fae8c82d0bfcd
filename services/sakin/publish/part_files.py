"""A part's band file and its receipt, as they are stored with the snapshot."""

import io
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np
import orjson
from numpy.typing import NDArray
from pydantic import BaseModel

from sakin.core import layout
from sakin.core.errors import SnapshotError
from sakin.publish.receipt import Receipt
from sakin.stores.band_index import Bands, Positions
from sakin.stores.objects import ObjectStore

M = TypeVar("M", bound=BaseModel)

START_AGAIN = "Use another --snapshot or output, or delete this one to start again."


def pack_arrays(*arrays: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.savez(file, *arrays)
    return file.getvalue()


def unpack_arrays(data: bytes) -> list[NDArray[Any]]:
    with np.load(io.BytesIO(data)) as arrays:
        return [arrays[name] for name in arrays.files]


def read_record(store: ObjectStore, key: str, model: type[M]) -> M | None:
    data = store.read(key)
    try:
        return None if data is None else model.model_validate(orjson.loads(data))
    except ValueError:
        raise SnapshotError(f"{store.root}/{key} is damaged. {START_AGAIN}") from None


def write_bands(store: ObjectStore, part: str, bands: Bands, positions: Positions) -> None:
    store.write(f"{layout.BANDS}/{part}.npz", pack_arrays(bands, positions))


def read_bands(store: ObjectStore, part: str) -> tuple[Bands, Positions]:
    data = store.read(key := f"{layout.BANDS}/{part}.npz")
    if data is None:
        raise SnapshotError(f"{store.root}/{key} is missing. {START_AGAIN}")
    try:
        bands, positions = unpack_arrays(data)
    except (ValueError, EOFError, BadZipFile):
        raise SnapshotError(f"{store.root}/{key} is damaged. {START_AGAIN}") from None
    return bands, positions


def stored_parts(store: ObjectStore) -> list[str]:
    """Those that have a band file, in order."""
    return [key.rpartition("/")[2].removesuffix(".npz") for key in store.keys(layout.BANDS) if key.endswith(".npz")]


def receipt_key(part: str) -> str:
    return f"{layout.RECEIPTS}/{part}.json"


def read_receipt(store: ObjectStore, part: str) -> Receipt | None:
    return read_record(store, receipt_key(part), Receipt)


def commit_receipt(store: ObjectStore, receipt: Receipt) -> bool:
    """False if the part has one already."""
    return store.create(receipt_key(receipt.name), receipt.model_dump_json().encode())
