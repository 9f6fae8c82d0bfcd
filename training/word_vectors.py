"""A vector for each word, from a small pretrained encoder. It lets the content model weigh words that it rarely saw."""

import hashlib

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from sakin.core.folders import cache_folder

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH = 512


def encoder_words() -> list[str]:
    return sorted(word for word in AutoTokenizer.from_pretrained(ENCODER).vocab if word.isascii() and word.isalpha())


def vectors_of(words: list[str]) -> np.ndarray:
    """Centred, so that what all words share counts for nothing. Cached, since it takes a minute."""
    path = cache_folder() / f"training/vectors-{hashlib.sha256(' '.join(words).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
        order = np.argsort([len(ids) for ids in tokenizer(words)["input_ids"]], kind="stable")
        vectors = np.zeros((len(words), encoder.config.hidden_size), np.float32)
        for start in range(0, len(words), _BATCH):
            places = order[start : start + _BATCH]
            batch = tokenizer([words[at] for at in places], padding=True, return_tensors="pt")
            with torch.no_grad():
                vectors[places] = (encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, vectors - vectors.mean(axis=0))
    return np.load(path)
