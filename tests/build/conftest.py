import json

import pytest

import sakin
from tests.samples import EXAMPLES, write_jsonl


@pytest.fixture(autouse=True)
def _small_chunks(monkeypatch):
    """Many chunks and partitions from little text."""
    monkeypatch.setattr("sakin.build.loading.BYTES_A_CHUNK", 60_000)
    monkeypatch.setattr("sakin.build.shuffle._KEYS_A_PARTITION", 5_000_000)


@pytest.fixture
def spec(tmp_path):
    """Writes a spec, with each input's rows in a file."""

    def spec(inputs, **settings):
        paths = {
            name: str(write_jsonl(tmp_path / f"{name}.jsonl", rows)) if isinstance(rows, list) else rows
            for name, rows in inputs.items()
        }
        tokenizer = {"tokenizer": str(EXAMPLES / "tokenizer.json")} if settings.keys() & {"mix", "holdout"} else {}
        (tmp_path / "spec.yaml").write_text(json.dumps({"inputs": paths} | tokenizer | settings, ensure_ascii=False))
        return tmp_path / "spec.yaml"

    return spec


@pytest.fixture
def built(spec, tmp_path_factory):
    return lambda inputs, **settings: sakin.build_dataset(spec(inputs, **settings), tmp_path_factory.mktemp("out"))
