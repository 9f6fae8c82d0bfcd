"""fastText models, each loaded once however many stages and settings name it."""

from pathlib import Path

import fasttext

from sakin.core.errors import RecipeError
from sakin.stores.assets import load_once

LABEL_PREFIX = "__label__"


class FastText:
    def __init__(self, path: Path) -> None:
        model = fasttext.load_model(str(path))
        self.labels: list[str] = model.labels
        # The native call, which spares an array for each text.
        self._predict = model.f.predict

    def predict(self, text: str, least_score: float = 0.0) -> list[tuple[float, str]]:
        line = text.replace("\n", " ").encode(errors="replace") + b"\n"
        scores: list[tuple[float, str]] = self._predict(line, -1, least_score, "strict")
        return scores


def load_fasttext(path: Path, setting: str) -> FastText:
    try:
        return load_once(FastText, path)
    except (ValueError, MemoryError, IsADirectoryError) as error:
        raise RecipeError(f"{setting}: {path} is not a fastText model") from error
