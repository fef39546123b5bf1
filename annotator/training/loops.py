"""What the networks' training loops share."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from annotator.arrays import draft_of
from annotator.documents import Document
from annotator.evaluation.metrics import Counts
from annotator.passages import Passage
from annotator.recognition import Recognizer


class Dropout(nn.Module):
    """Dropout from windows of one long mask. Drawing new masks took a third of a step on CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.mask = nn.Buffer((torch.rand(2**22) > rate) / (1 - rate), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        room = len(self.mask) - values.numel()
        if not self.training or room <= 0:
            return values
        start = int(torch.randint(room, ()))
        return values * self.mask[start : start + values.numel()].view_as(values).to(values.dtype)


class Checkpoint:
    """The states of some modules and optimizers, kept after each epoch."""

    def __init__(self, path: Path, parts: Sequence[Any], device: torch.device) -> None:
        self._path, self._parts, self.done = path, parts, 0
        if path.exists():
            self.done, *states = torch.load(path, device)
            for part, state in zip(parts, states, strict=True):
                part.load_state_dict(state)

    def remaining(self, epochs: int) -> Iterator[int]:
        return iter(range(self.done, epochs))

    def save(self, epoch: int) -> None:
        self.done = epoch + 1
        with draft_of(self._path) as draft:
            torch.save([self.done, *(part.state_dict() for part in self._parts)], draft)


def mention_f1(recognizer: Recognizer, documents: Sequence[Document]) -> float | None:
    return mention_counts(recognizer, documents).f1 if documents else None


def mention_counts(recognizer: Recognizer, documents: Sequence[Document]) -> Counts:
    found = [
        spans
        for at in range(0, len(documents), 50)
        for spans in recognizer.recognize([Passage.of(d.text) for d in documents[at : at + 50]])
    ]
    gold = {(row, s.start, s.end) for row, d in enumerate(documents) for s in d.spans}
    predicted = {(row, *span) for row, spans in enumerate(found) for span in spans}
    return Counts.of(gold, predicted)
