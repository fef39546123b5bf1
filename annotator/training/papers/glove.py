"""GloVe (Pennington, Socher and Manning 2014), which gensim lacks."""

from array import array
from pathlib import Path

import numpy as np
import torch
from msgspec import Struct
from numpy.typing import NDArray
from scipy import sparse
from torch import nn

from annotator.training.loops import Checkpoint
from annotator.training.materials import Materials, Point

_BATCH = 8192


class GloveSettings(Struct, frozen=True):
    width: int = 300
    window: int = 5
    epochs: int = 5
    learning_rate: float = 0.05


def co_occurrences(corpus: Path, window: int) -> tuple[list[str], sparse.coo_array]:
    """For each pair of words in a line, the sum of 1 / distance. Each pair is counted once."""
    rows: dict[str, int] = {}
    stream = array("i")
    with corpus.open(encoding="utf-8") as lines:
        for line in lines:
            stream.extend(
                [rows.setdefault(word, len(rows)) for word in line.split()] + [-1] * window
            )
    ids = np.asarray(stream)
    counts = sparse.csr_array((len(rows), len(rows)), dtype=np.float32)
    for distance in range(1, window + 1):
        low, high = (
            np.minimum(ids[:-distance], ids[distance:]),
            np.maximum(ids[:-distance], ids[distance:]),
        )
        pairs = low[low >= 0], high[low >= 0]
        weights = np.full(len(pairs[0]), 1 / distance, np.float32)
        counts += sparse.csr_array((weights, pairs), counts.shape)
    return list(rows), counts.tocoo()


class _Glove(nn.Module):
    """The counts are symmetric, so a word's two vectors are tied. Its bias is the last column."""

    def __init__(self, words: int, width: int) -> None:
        super().__init__()
        self.table = nn.Buffer((torch.rand(words, width + 1) - 0.5) / width**0.5)
        self.squares = nn.Buffer(torch.ones(words))  # AdaGrad's sums, one for each word

    def step(self, pairs: torch.Tensor, counts: torch.Tensor, rate: float) -> float:
        first, second = (self.table.index_select(0, side) for side in pairs)
        biases = first[:, -1] + second[:, -1]
        errors = torch.linalg.vecdot(first[:, :-1], second[:, :-1]) + biases - counts.log()
        weighted = (counts / 100).pow(0.75).clamp(max=1) * errors
        first[:, -1] = second[:, -1] = 1
        for side, other in zip(pairs, (second, first), strict=True):
            self.squares.index_add_(0, side, (weighted * other.norm(dim=1)) ** 2 / other.shape[1])
            self.table.index_add_(
                0, side, other.mul_((-rate * weighted / self.squares[side].sqrt())[:, None])
            )
        return float(weighted @ errors)


def train_glove(
    corpus: Path, materials: Materials
) -> tuple[list[str], NDArray[np.float32], GloveSettings]:
    settings, device = GloveSettings(), materials.device
    words, matrix = co_occurrences(corpus, settings.window)
    pairs = torch.from_numpy(np.stack(matrix.coords).astype(np.int64)).to(device)
    counts = torch.from_numpy(matrix.data).to(device)
    torch.manual_seed(1)
    model = _Glove(len(words), settings.width).to(device)
    checkpoint = Checkpoint(materials.work / "glove.checkpoint", [model], device)
    for epoch in checkpoint.remaining(materials.epochs(settings.epochs)):
        batches = torch.randperm(len(counts), device=device).split(_BATCH)
        loss = sum(model.step(pairs[:, b], counts[b], settings.learning_rate) for b in batches)
        checkpoint.save(epoch)
        materials.report(Point("GloVe", epoch + 1, loss / len(counts)))
    return words, model.table[:, :-1].cpu().numpy(), settings
