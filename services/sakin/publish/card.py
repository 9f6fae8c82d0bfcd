"""The dataset card, from which Hugging Face `datasets` learns a snapshot's files and their types."""

from collections.abc import Sequence
from typing import Any

import yaml

from sakin.core import layout
from sakin.publish.manifest import Manifest
from sakin.publish.parts import DROPPED_COLUMNS, KEPT_COLUMNS

_NUMBERS = {"position": "int64", "duplicate_of": "int64"} | dict.fromkeys(
    ("language_score", "value", "limit"), "float64"
)


def render_card(manifest: Manifest) -> str:
    types = (
        _NUMBERS
        | dict.fromkeys(manifest.signals, "float64")
        | ({"metadata": "json"} if manifest.format == "jsonl" else {})
    )

    def features(columns: Sequence[str]) -> list[dict[str, str]]:
        return [{"name": name, "dtype": types.get(name, "string")} for name in (*columns, *manifest.signals)]

    header: dict[str, list[Any]] = {"configs": [], "dataset_info": []}
    for name, columns in ((layout.KEPT, KEPT_COLUMNS), (layout.DROPPED, DROPPED_COLUMNS)):
        files = {"data_files": f"{name}/*.{manifest.format}", "default": name == layout.KEPT}
        header["configs"].append({"config_name": name} | files)
        header["dataset_info"].append({"config_name": name, "features": features(columns)})
    summary = f"{manifest.ledger.kept:,} documents, kept by sakin out of {manifest.ledger.read:,} records."
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{summary} See `{layout.MANIFEST}`.\n"
