"""Training the convolutional tagger."""

import logging
import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from annotator.arrays import draft_of
from annotator.documents import Document
from annotator.passages import Passage
from annotator.recognition import labels, lexicon
from annotator.recognition.features import GAP, Batch, WordVectors, offsets, pack
from annotator.recognition.labels import LABELS
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.network import Shape, Tagger
from annotator.training.swaps import NameSwapper
from dictionaries.vocabulary import Vocabulary

logger = logging.getLogger(__name__)
_GATE_WEIGHT = 0.02


class TaggerSettings(Struct, frozen=True):
    shape: Shape
    epochs: int
    # Each corpus's convention. One past those of the shape teaches only the layers below it.
    heads: tuple[int, ...]
    swapped_documents: float = 0.4
    swapped_mentions: float = 0.5
    dropout: float = 0.2
    word_dropout: float = 0.05
    lexicon_dropout: float = 0.1
    lexicon_noise: float = 0.0  # the share of ordinary words that are shown as dictionary names
    caution: float = 0.0  # added to the score of "no mention"; it trades recall for precision
    neighbour_weight: float = 0.3
    learning_rate: float = 3e-3
    batch_documents: int = 8
    seed: int = 1


class _Dropout(nn.Module):
    """Dropout from windows of one long mask. Drawing new masks took a third of a step on CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.mask = nn.Buffer((torch.rand(2**22) > rate) / (1 - rate), persistent=False)

    def forward(self, values: Tensor) -> Tensor:
        room = len(self.mask) - values.numel()
        if not self.training or room <= 0:
            return values
        start = int(torch.randint(room, ()))
        return values * self.mask[start : start + values.numel()].view_as(values)


class _Learner(nn.Module):
    """The tagger with, for each head, MCNN's three outputs: this, the last and the next label."""

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.tagger = Tagger(settings.shape, _Dropout(settings.dropout))
        self.heads = nn.Linear(settings.shape.channels, (max(settings.heads) + 1) * 3 * len(LABELS))

    def forward(self, batch: Batch, gold: Tensor, heads: Tensor) -> Tensor:
        states = self.tagger.states(batch)
        scores = self.heads(states).view(len(gold), -1, 3, len(LABELS))
        own = scores[torch.arange(len(gold)), heads]
        this, last, following = (
            functional.cross_entropy(own[:, output], gold.roll(shift))
            for output, shift in enumerate((0, 1, -1))
        )
        gated = (heads < self.settings.shape.conventions) & (gold != labels.IGNORED)
        gate = self.tagger.conventions(states, batch)[gated]
        choice = functional.cross_entropy(gate, heads[gated], reduction="sum") / len(gold)
        return this + self.settings.neighbour_weight * (last + following) + _GATE_WEIGHT * choice

    def finished(self) -> Tagger:
        tagger = Tagger(self.settings.shape)
        weights, kept = self.tagger.state_dict(), self.settings.shape.conventions
        for name, values in self.heads.state_dict().items():
            weights[f"labels.{name}"] = values.unflatten(0, (-1, 3, len(LABELS)))[:kept, 0].flatten(
                0, 1
            )
        tagger.load_state_dict(weights)
        tagger.labels.bias.data[labels.OUTSIDE :: len(LABELS)] += self.settings.caution
        return tagger.eval()


def train_tagger(
    corpora: Sequence[Sequence[Document]],
    vectors: WordVectors,
    vocabularies: Sequence[Vocabulary],
    settings: TaggerSettings,
    device: torch.device,
    checkpoint: Path,
    report: Callable[[Tagger], str] = lambda _: "",
) -> Tagger:
    """Learn the documents' spans, going on from `checkpoint` if it exists.

    Batches take their dictionary matches from any of `vocabularies`, so that the tagger
    depends on no one release.
    """
    torch.manual_seed(settings.seed)
    examples = _Examples(corpora, vectors, vocabularies, settings)
    learner = _Learner(settings).to(device)
    decay = 1 - 1 / (3 * examples.steps)  # the average spans about three epochs
    average = AveragedModel(learner, multi_avg_fn=get_ema_multi_avg_fn(decay))
    optimizer = torch.optim.AdamW(
        learner.parameters(), settings.learning_rate, weight_decay=0.05, fused=True
    )
    # The rate stays high and the weights are averaged. Annealing it to zero overfitted by a point.
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 0.05, total_iters=2 * examples.steps)
    averaged = cast(_Learner, average.module)
    parts: list[Any] = [learner, average, optimizer, schedule]
    if checkpoint.exists():
        for part, state in zip(parts, torch.load(checkpoint, device), strict=True):
            part.load_state_dict(state)

    for epoch in range(schedule.last_epoch // examples.steps, settings.epochs):
        total = 0.0
        for batch, gold, heads in examples.epoch(epoch):
            loss = learner(batch.to(device), gold.to(device), heads.to(device))
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            average.update_parameters(learner)
            total += loss.item()
        with draft_of(checkpoint) as draft:
            torch.save([part.state_dict() for part in parts], draft)
        scores = report(averaged.finished())
        logger.info("Epoch %d: loss %.4f. %s", epoch + 1, total / examples.steps, scores)
    return averaged.finished()


class _Examples:
    """Shuffled, augmented batches, with each token's gold label and head."""

    def __init__(
        self,
        corpora: Sequence[Sequence[Document]],
        vectors: WordVectors,
        vocabularies: Sequence[Vocabulary],
        settings: TaggerSettings,
    ) -> None:
        self._documents = [(corpus, d) for corpus, part in enumerate(corpora) for d in part]
        self._vectors, self._settings = vectors, settings
        self._lexicons = [Lexicon.of(vocabulary) for vocabulary in vocabularies]
        self._swapper = NameSwapper(vocabularies[0])
        self.steps = -(-len(self._documents) // settings.batch_documents)

    def epoch(self, number: int) -> Iterator[tuple[Batch, Tensor, Tensor]]:
        rng = random.Random(f"{self._settings.seed} {number}")
        shuffled = rng.sample(self._documents, len(self._documents))
        for step in range(self.steps):
            corpora, documents = zip(*shuffled[step :: self.steps], strict=True)
            yield self._batch(corpora, [self._swapped(d, rng) for d in documents], rng)

    def _swapped(self, document: Document, rng: random.Random) -> Document:
        if rng.random() < self._settings.swapped_documents:
            return self._swapper.swap(document, self._settings.swapped_mentions, rng)
        return document

    def _batch(
        self, corpora: Sequence[int], documents: Sequence[Document], rng: random.Random
    ) -> tuple[Batch, Tensor, Tensor]:
        passages = [Passage.of(document.text) for document in documents]
        batch = pack(passages, self._vectors, rng.choice(self._lexicons))
        bounds = offsets(passages)
        gold, heads = np.full(len(batch.words), labels.IGNORED), np.zeros(len(batch.words), int)
        for corpus, document, passage, start, end in zip(
            corpora, documents, passages, bounds, bounds[1:] - GAP, strict=False
        ):
            gold[start:end] = labels.encode(passage.tokens, document.spans)
            heads[start:end] = self._settings.heads[corpus]
            for token in range(end - start):
                if rng.random() < self._settings.lexicon_noise and not gold[start + token]:
                    column = lexicon.one_word_feature(passage.tokens.words[token])
                    batch.features[start + token, column] = 1
            if rng.random() < self._settings.lexicon_dropout:
                batch.features[start:end, : lexicon.WIDTH] = 0
        batch.vectors[torch.rand(len(batch.vectors)) < self._settings.word_dropout] = 0
        return batch, torch.from_numpy(gold), torch.from_numpy(heads)
