"""The small transformer that `sakin ablate` trains."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

Tokens = NDArray[np.int64]

_WARM_UP = 0.05
_HEAD_WIDTH = 32
_IGNORED = -100


class Shape(NamedTuple):
    layers: int
    width: int
    context: int
    batch: int  # sequences a step
    learning_rate: float


class SmallModel:
    def __init__(self, shape: Shape, vocabulary: int, device: str) -> None:
        self.shape, width = shape, shape.width
        self.tokens, self.places = nn.Embedding(vocabulary, width), nn.Embedding(shape.context, width)
        for table in (self.tokens, self.places):
            nn.init.normal_(table.weight, std=width**-0.5)
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(width, width // _HEAD_WIDTH, 4 * width, 0.0, batch_first=True, norm_first=True)
            for _ in range(shape.layers)
        )
        self.norm, self.head = nn.LayerNorm(width), nn.Linear(width, vocabulary, bias=False)
        self.layers = nn.ModuleList([self.tokens, self.places, self.blocks, self.norm, self.head]).to(device)

    def __call__(self, rows: torch.Tensor) -> torch.Tensor:
        """The loss of each token but a row's first; 0 where a row is filled up."""
        given, wanted = rows[:, :-1].clamp(min=0), rows[:, 1:]
        hidden = self.tokens(given) + self.places.weight[: given.shape[1]]
        future = nn.Transformer.generate_square_subsequent_mask(given.shape[1], rows.device)
        for block in self.blocks:
            hidden = block(hidden, future, is_causal=True)
        scores = self.head(self.norm(hidden)).flatten(0, 1)
        losses = nn.functional.cross_entropy(scores, wanted.flatten(), ignore_index=_IGNORED, reduction="none")
        return losses.view(wanted.shape)

    def losses(self, rows: Sequence[Tokens], counted: Sequence[int]) -> NDArray[np.float64]:
        """For each row, the sum over its last `counted` tokens, in bits."""
        sums, device = [], self.head.weight.device
        for start in range(0, len(rows), self.shape.batch):
            batch = [torch.from_numpy(row[-self.shape.context - 1 :]) for row in rows[start : start + self.shape.batch]]
            filled = nn.utils.rnn.pad_sequence(batch, batch_first=True, padding_value=_IGNORED)
            with torch.no_grad():
                found = self(filled.to(device)).cpu()
            for row, losses, count in zip(batch, found, counted[start:], strict=False):
                sums.append(float(losses[max(len(row) - 1 - count, 0) :].sum()) / math.log(2))
        return np.array(sums)


def trained(shape: Shape, vocabulary: int, tokens: Tokens, seed: int, threads: int) -> SmallModel:
    """One pass. A seed gives the same first weights whatever the text."""
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model, length = SmallModel(shape, vocabulary, device), shape.context + 1
    rows = torch.from_numpy(tokens[: len(tokens) // length * length].reshape(-1, length))
    batches = torch.randperm(len(rows)).split(shape.batch)
    optimizer = torch.optim.AdamW(model.layers.parameters(), shape.learning_rate, (0.9, 0.95))
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = shape.learning_rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        optimizer.zero_grad()
        model(rows[batch].to(device)).mean().backward()
        nn.utils.clip_grad_norm_(model.layers.parameters(), 1.0)
        optimizer.step()
    return model
