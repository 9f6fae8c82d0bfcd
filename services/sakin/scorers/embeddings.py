"""Sentence embeddings from a Hugging Face encoder: the mean of its last layer, at unit length."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sakin.scorers.transformer import Network, load_network

Vectors = NDArray[np.float32]


class _Encoder(Network):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "AutoModel")


class Embedder:
    def __init__(self, address: str, max_tokens: int, setting: str) -> None:
        self._network, self.checksum = load_network(_Encoder, address, setting, "an encoder")
        self._max_tokens, self._setting = max_tokens, setting

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self._network.config.hidden_size), np.float32)
        for batch, output, mask in self._network.run(texts, self._max_tokens, self._setting):
            vectors[batch] = (output.last_hidden_state * mask.unsqueeze(-1)).sum(1).cpu().numpy()
        return unit_length(vectors)


def unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled
