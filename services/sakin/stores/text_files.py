"""Small text files that a recipe names, such as lists of words."""

import json
from pathlib import Path

import pyarrow as pa

from sakin.core.errors import RecipeError


def read_text(path: Path, setting: str) -> str:
    """Perhaps compressed; in UTF-8, or in UTF-16 as Windows saves it."""
    try:
        with pa.input_stream(str(path)) as file:
            data: bytes = file.read()
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RecipeError(f"{setting}: {path}:{line} is not UTF-8; save the file as UTF-8") from None
    except OSError as error:
        raise RecipeError(f"{setting}: {path} cannot be read: {error}") from None


def read_entries(path: Path, setting: str) -> list[str]:
    """One a line, without comments and a spreadsheet's quotes."""
    entries = (line.partition("#")[0].strip("\"',; \t\u3000") for line in read_text(path, setting).splitlines())
    return list(filter(None, entries))
