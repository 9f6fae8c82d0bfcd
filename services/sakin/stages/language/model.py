"""A fastText language model, asked about a sample of each text."""

from pathlib import Path

import fasttext

from sakin.core.errors import RecipeError
from sakin.core.languages import canonical_language

BUNDLED = Path(__file__).with_name("languages.ftz")
UNDETERMINED = "und"

_NO_LANGUAGE = "zxx"
_WINDOWS = 5
_LEAST_SCORE = 0.001


def _spread_sample(text: str, size: int) -> str:
    """About `size` characters from evenly spread windows, so that no header or footer decides alone."""
    if len(text) <= size:
        return text
    width, stride = size // _WINDOWS, len(text) // _WINDOWS
    starts = range((stride - width) // 2, stride * _WINDOWS, stride)
    return " ".join([text[start : start + width] for start in starts])


class LanguageModel:
    def __init__(self, path: Path, sample_size: int) -> None:
        try:
            model = fasttext.load_model(str(path))
        except (ValueError, MemoryError) as error:
            raise RecipeError(f"language.model: {path} is not a fastText model") from error
        # The native call, which spares an array for each text.
        self._predict = model.f.predict
        self._sample_size = sample_size
        codes = {label: canonical_language(label.removeprefix("__label__")) for label in model.labels}
        self._codes = {label: code for label, code in codes.items() if code != _NO_LANGUAGE}
        self.languages = frozenset(self._codes.values())

    def identify(self, text: str) -> list[tuple[str, float]]:
        """Languages and scores, best first. What the model takes for no language lowers all of them."""
        line = _spread_sample(text, self._sample_size).replace("\n", " ").encode(errors="replace")
        scores: dict[str, float] = {}
        if line.strip():
            for score, label in self._predict(line + b"\n", -1, _LEAST_SCORE, "strict"):
                if code := self._codes.get(label):
                    scores[code] = min(scores.get(code, 0.0) + score, 1.0)
        return sorted(scores.items(), key=lambda item: -item[1]) or [(UNDETERMINED, 0.0)]
