"""The dataset card, from which Hugging Face `datasets` learns a snapshot's files and their types."""

from collections.abc import Sequence
from typing import Any

import yaml

from sakin.core import layout
from sakin.core.chat import MESSAGES
from sakin.core.recipe import WRITE
from sakin.publish.manifest import Manifest
from sakin.publish.parts import kept_columns
from sakin.publish.staging import DROPPED_COLUMNS


def render_card(manifest: Manifest) -> str:
    types = (
        layout.NUMBER_COLUMNS
        | dict.fromkeys(manifest.signals, "float64")
        | ({"metadata": "json"} if manifest.format == "jsonl" else {})
    )

    def feature(name: str) -> dict[str, Any]:
        if name != MESSAGES:
            return {"name": name, "dtype": types.get(name, "string")}
        fields = [{"name": field, "dtype": "string"} for field in ("role", "content", "extra")]
        return {"name": name, "list": "json" if manifest.format == "jsonl" else fields}

    header: dict[str, list[Any]] = {"configs": [], "dataset_info": []}

    def add(name: str, folder: str, columns: Sequence[str], **options: Any) -> None:
        header["configs"].append({"config_name": name, "data_files": f"{folder}/*.{manifest.format}"} | options)
        features = [feature(column) for column in (*columns, *manifest.labels, *manifest.signals)]
        header["dataset_info"].append({"config_name": name, "features": features})

    kept = kept_columns(manifest.recipe["read"]["content"] == "chat")
    add(layout.KEPT, layout.KEPT, kept, default=True)
    add(layout.DROPPED, layout.DROPPED, DROPPED_COLUMNS)
    if manifest.format == "parquet" and manifest.recipe[WRITE]["group_by_language"]:
        for language in manifest.languages:
            files = f"{layout.KEPT}/*.parquet"
            filters = [[["language", "==", language]]]
            header["configs"].append({"config_name": language, "data_files": files, "filters": filters})
    summary = f"{manifest.ledger.kept:,} documents, kept by sakin out of {manifest.ledger.read:,} records."
    return f"---\n{yaml.safe_dump(header, sort_keys=False)}---\n\n{summary} See `{layout.MANIFEST}`.\n"
