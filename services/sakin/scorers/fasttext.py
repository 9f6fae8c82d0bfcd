"""fastText classifiers."""

from collections.abc import Sequence

from sakin.core.document import Document
from sakin.core.stage import MaskerFor
from sakin.scorers.scorer import Labels, Score, Scorer
from sakin.scorers.settings import FastTextSettings
from sakin.stores.assets import checksum, fetch_asset
from sakin.stores.fasttext_models import LABEL_PREFIX, load_fasttext
from sakin.text.spacing import spaced_words


class FastTextScorer(Scorer[FastTextSettings]):
    libraries = ("fasttext-community",)

    def __init__(self, name: str, place: str, settings: FastTextSettings) -> None:
        bare = [label.removeprefix(LABEL_PREFIX) for label in settings.label]
        super().__init__(name, place, settings.model_copy(update={"label": bare}))
        path = fetch_asset(settings.model, f"{place}.model")
        self._model = load_fasttext(path, f"{place}.model")
        self._labels = Labels(self, [label.removeprefix(LABEL_PREFIX) for label in self._model.labels])
        self.assets = {"model": checksum(path)}
        self.score_text("Loads the kernels.")

    def score(self, documents: Sequence[Document], masker_for: MaskerFor) -> list[Score]:
        return [self.score_text(document.text) for document in documents]

    def score_text(self, text: str) -> Score:
        text = text[: self.settings.max_characters]
        found = self._model.predict(spaced_words(text) if self.settings.split_words else text)
        if not found:
            return Score({})
        return self._labels.score({label.removeprefix(LABEL_PREFIX): probability for probability, label in found})
