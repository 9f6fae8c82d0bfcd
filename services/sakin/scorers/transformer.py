"""Hugging Face sequence classifiers and regressors."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sakin.core.document import Document
from sakin.core.errors import Misconfigured, RecipeError, Unavailable
from sakin.core.extras import require_extra
from sakin.core.progress import still_working
from sakin.core.stage import Masker
from sakin.scorers.scorer import Labels, Score, Scorer
from sakin.scorers.settings import TransformerSettings
from sakin.stores.assets import checksum, fetch_asset, load_once

_CHARACTERS_A_TOKEN = 16  # at most, in any text that is worth a score
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 32_768
_PADDING = 1.25  # the longest text of a batch, against its shortest


class _Model:
    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # the workers are forked
        import transformers

        library: Any = transformers
        library.logging.set_verbosity_error()
        library.logging.disable_progress_bar()
        self.tokenizer = library.AutoTokenizer.from_pretrained(folder)
        # Loaded on the CPU, where forked workers share it. CUDA may start only after the fork.
        self.network, loading = library.AutoModelForSequenceClassification.from_pretrained(
            folder, output_loading_info=True, dtype="float32"
        )
        if loading["missing_keys"]:
            raise ValueError("it has no trained classification head")
        self.network.eval()


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes, so that little of a batch is padding."""
    batch: list[int] = []
    for at in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and ((len(batch) + 1) * lengths[at] > budget or lengths[at] > _PADDING * lengths[batch[0]] + 4):
            yield batch
            batch = []
        batch.append(at)
    if batch:
        yield batch


class TransformerScorer(Scorer[TransformerSettings]):
    libraries = ("torch", "transformers")

    def __init__(self, name: str, place: str, settings: TransformerSettings) -> None:
        super().__init__(name, place, settings)
        require_extra("transformers", place, "torch", "transformers")
        import torch

        torch.set_num_threads(1)  # a pool of threads would not survive the fork
        folder = fetch_asset(settings.model, f"{place}.model")
        try:
            self._model = load_once(_Model, folder)
        except Exception as error:  # the library raises a dozen kinds
            cause = str(error).partition("\n")[0]
            raise RecipeError(f"{place}.model: {settings.model} is not a sequence classifier: {cause}") from None
        config = self._model.network.config
        self._names = [config.id2label[number] for number in range(config.num_labels)]
        self._labels = Labels(self, self._names) if config.num_labels > 1 else None
        self._independent = config.problem_type == "multi_label_classification"
        positions = getattr(config, "max_position_embeddings", settings.max_tokens)
        self._max_tokens = min(settings.max_tokens, self._model.tokenizer.model_max_length, positions)
        self.assets = {"model": checksum(folder)}

    def score(self, documents: Sequence[Document], masker: Masker) -> list[Score]:
        import torch

        if not documents:
            return []
        device, tokenizer = self._device(), self._model.tokenizer
        texts = [
            each.text[: self._max_tokens * _CHARACTERS_A_TOKEN].encode(errors="replace").decode() for each in documents
        ]
        # A special token's spelling in a page is text.
        tokens = tokenizer(texts, truncation=True, max_length=self._max_tokens, split_special_tokens=True)["input_ids"]
        budget = self.settings.batch_tokens or (_CPU_BATCH_TOKENS if device == "cpu" else _GPU_BATCH_TOKENS)
        scores = [Score({})] * len(texts)
        for batch in batches_by_length(list(map(len, tokens)), budget if tokenizer.pad_token else 1):
            still_working()
            given = tokenizer.pad({"input_ids": [tokens[at] for at in batch]}, len(batch) > 1, return_tensors="pt")
            try:
                with torch.inference_mode():
                    logits = self._model.network(**given.to(device)).logits.float()
            except torch.OutOfMemoryError:
                raise Unavailable(f"{self.place}: the GPU is out of memory; lower batch_tokens or --workers") from None
            rows = logits if not self._labels else logits.sigmoid() if self._independent else logits.softmax(-1)
            for at, row in zip(batch, rows.tolist(), strict=True):
                by_label = dict(zip(self._names, row, strict=True))
                scores[at] = self._labels.score(by_label) if self._labels else Score({self.name: round(row[0], 6)})
        return scores

    def _device(self) -> str:
        import torch

        torch.set_num_threads(self.settings.threads)
        wanted = self.settings.device
        device = ("cuda" if torch.cuda.is_available() else "cpu") if wanted == "auto" else wanted
        try:
            self._model.network.to(device)
        except (RuntimeError, AssertionError) as error:
            raise Misconfigured(f"{self.place}.device: {device} cannot be used: {str(error).splitlines()[0]}") from None
        return device
