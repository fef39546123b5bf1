"""Training the convolutional tagger."""

import random
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from annotator.documents import Document
from annotator.passages import Passage
from annotator.recognition import labels, lexicon
from annotator.recognition.convolutional import ConvolutionalRecognizer
from annotator.recognition.features import GAP, Batch, WordVectors, offsets, pack
from annotator.recognition.labels import LABELS
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.network import Shape, Tagger
from annotator.training.loops import Checkpoint, Dropout, mention_f1
from annotator.training.materials import Materials, Point
from annotator.training.swaps import NameSwapper
from dictionaries.vocabulary import Vocabulary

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


class _Learner(nn.Module):
    """The tagger with, for each head, MCNN's three outputs: this, the last and the next label."""

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        self.settings = settings
        self.tagger = Tagger(settings.shape, Dropout(settings.dropout))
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
    settings: TaggerSettings,
    materials: Materials,
) -> Tagger:
    """Batches take their dictionary matches from any of the vocabularies, to depend on none."""
    torch.manual_seed(settings.seed)
    device = materials.device
    examples = _Examples(corpora, vectors, materials.vocabularies, settings)
    learner = _Learner(settings).to(device)
    decay = 1 - 1 / (3 * examples.steps)  # the average spans about three epochs
    average = AveragedModel(learner, multi_avg_fn=get_ema_multi_avg_fn(decay))
    optimizer = torch.optim.AdamW(
        learner.parameters(), settings.learning_rate, weight_decay=0.05, fused=True
    )
    # The rate stays high and the weights are averaged. Annealing it to zero overfitted by a point.
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 0.05, total_iters=2 * examples.steps)
    averaged = cast(_Learner, average.module)
    path = materials.work / f"{materials.type.name}-recognizer.checkpoint"
    checkpoint = Checkpoint(path, [learner, average, optimizer, schedule], device)
    for epoch in checkpoint.remaining(settings.epochs):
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
        checkpoint.save(epoch)
        tagger = averaged.finished().to(device)
        recognizer = ConvolutionalRecognizer(tagger, vectors, examples.lexicons[0], device)
        score = mention_f1(recognizer, materials.dev)
        materials.report(Point("Tagger", epoch + 1, total / examples.steps, score))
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
        self.lexicons = [Lexicon.of(vocabulary) for vocabulary in vocabularies]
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
        batch = pack(passages, self._vectors, rng.choice(self.lexicons))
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
