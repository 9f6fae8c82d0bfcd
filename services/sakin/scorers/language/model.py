"""A fastText language model, and the sample of a text that it is asked about."""

from pathlib import Path

from sakin.core.languages import canonical_language
from sakin.stores.fasttext_models import LABEL_PREFIX, load_fasttext

BUNDLED = Path(__file__).with_name("languages.ftz")
UNDETERMINED = "und"

Guess = tuple[str, float]

_NO_LANGUAGE = "zxx"
_WINDOWS = 5
_LEAST_SCORE = 0.001


def spread_sample(text: str, size: int) -> str:
    """About `size` characters from evenly spread windows, so that no header or footer decides alone."""
    if len(text) <= size:
        return text
    width, stride = size // _WINDOWS, len(text) // _WINDOWS
    starts = range((stride - width) // 2, stride * _WINDOWS, stride)
    return " ".join([text[start : start + width] for start in starts])


class LanguageModel:
    def __init__(self, path: Path, setting: str = "language.model") -> None:
        self._model = load_fasttext(path, setting)
        codes = {label: canonical_language(label.removeprefix(LABEL_PREFIX)) for label in self._model.labels}
        self._codes = {label: code for label, code in codes.items() if code != _NO_LANGUAGE}
        self.languages = frozenset(self._codes.values())

    def identify(self, sample: str) -> list[Guess]:
        """Languages and scores, best first. What the model takes for no language lowers all of them."""
        scores: dict[str, float] = {}
        # fastText knows only ASCII's spaces.
        for score, label in self._model.predict(sample.replace("\xa0", " "), _LEAST_SCORE) if sample.strip() else ():
            if code := self._codes.get(label):
                scores[code] = min(scores.get(code, 0.0) + score, 1.0)
        return ranked(scores) or [(UNDETERMINED, 0.0)]


def ranked(scores: dict[str, float]) -> list[Guess]:
    return sorted(scores.items(), key=lambda item: -item[1])
