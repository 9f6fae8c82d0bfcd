"""Hugging Face models, run in batches of like length; and their sequence classifiers and regressors as scorers."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from sakin.core.document import Document
from sakin.core.errors import Misconfigured, RecipeError, Unavailable
from sakin.core.extras import require_extra
from sakin.core.progress import still_working
from sakin.core.stage import MaskerFor
from sakin.scorers.scorer import Labels, Score, Scorer
from sakin.scorers.settings import TransformerSettings
from sakin.stores.assets import checksum, fetch_asset, load_once

_CHARACTERS_A_TOKEN = 16  # at most, in any text that is worth a score
_CPU_BATCH_TOKENS, _GPU_BATCH_TOKENS = 1024, 32_768
_PADDING = 1.25  # the longest text of a batch, against its shortest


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


class Network:
    def __init__(self, folder: Path, loader: str = "AutoModelForSequenceClassification") -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # the workers are forked
        import torch
        import transformers

        torch.set_num_threads(1)  # a pool of threads would not survive the fork
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        # Loaded on the CPU, where forked workers share it. CUDA may start only after the fork.
        model, report = getattr(transformers, loader).from_pretrained(folder, output_loading_info=True, dtype="float32")
        if any("pooler" not in key for key in report["missing_keys"]):
            raise ValueError("some of its layers are not trained")
        self._model, self.config = model.eval(), model.config

    def run(
        self, texts: Sequence[str], max_tokens: int, place: str, device: str = "auto", batch_tokens: int | None = None
    ) -> Iterator[tuple[list[int], Any, Any]]:
        """Each batch's indexes, output and attention mask."""
        import torch

        device = ("cuda" if torch.cuda.is_available() else "cpu") if device == "auto" else device
        try:
            self._model.to(device)
        except (RuntimeError, AssertionError) as error:
            raise Misconfigured(f"{place}.device: {device} cannot be used: {str(error).splitlines()[0]}") from None
        tokenizer = self._tokenizer
        most = min(max_tokens, tokenizer.model_max_length, getattr(self.config, "max_position_embeddings", max_tokens))
        heads = [text[: most * _CHARACTERS_A_TOKEN].encode(errors="replace").decode() for text in texts]
        # A special token's spelling in a page is text.
        tokens = (
            tokenizer(heads, truncation=True, max_length=most, split_special_tokens=True)["input_ids"] if heads else []
        )
        budget = batch_tokens or (_CPU_BATCH_TOKENS if device == "cpu" else _GPU_BATCH_TOKENS)
        for batch in batches_by_length(list(map(len, tokens)), budget if tokenizer.pad_token else 1):
            still_working()
            given = tokenizer.pad({"input_ids": [tokens[at] for at in batch]}, len(batch) > 1, return_tensors="pt")
            try:
                with torch.inference_mode():
                    output = self._model(**given.to(device))
            except torch.OutOfMemoryError:
                raise Unavailable(f"{place}: the GPU is out of memory; lower batch_tokens or --workers") from None
            yield batch, output, given["attention_mask"]


def load_network(load: Callable[[Path], Network], address: str, place: str, kind: str) -> tuple[Network, str]:
    """With its checksum."""
    require_extra("transformers", place, "torch", "transformers")
    folder = fetch_asset(address, f"{place}.model")
    try:
        return load_once(load, folder), checksum(folder)
    except Exception as error:  # the library raises a dozen kinds
        cause = str(error).partition("\n")[0]
        raise RecipeError(f"{place}.model: {address} is not {kind}: {cause}") from None


class TransformerScorer(Scorer[TransformerSettings]):
    libraries = ("torch", "transformers")

    def __init__(self, name: str, place: str, settings: TransformerSettings) -> None:
        super().__init__(name, place, settings)
        self._network, self.assets["model"] = load_network(Network, settings.model, place, "a sequence classifier")
        config = self._network.config
        self._names = [config.id2label[number] for number in range(config.num_labels)]
        self._labels = Labels(self, self._names) if config.num_labels > 1 else None
        self._independent = config.problem_type == "multi_label_classification"

    def score(self, documents: Sequence[Document], masker_for: MaskerFor) -> list[Score]:
        import torch

        settings, texts, scores = self.settings, [each.text for each in documents], [Score({})] * len(documents)
        torch.set_num_threads(settings.threads)
        for batch, output, _ in self._network.run(
            texts, settings.max_tokens, self.place, settings.device, settings.batch_tokens
        ):
            logits = output.logits
            rows = logits if not self._labels else logits.sigmoid() if self._independent else logits.softmax(-1)
            for at, row in zip(batch, rows.tolist(), strict=True):
                by_label = dict(zip(self._names, row, strict=True))
                scores[at] = self._labels.score(by_label) if self._labels else Score({self.name: round(row[0], 6)})
        return scores
