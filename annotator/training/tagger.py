"""Training the convolutional tagger, on gold labels and on what its teachers make of other text."""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import torch
from msgspec import Struct
from torch import Tensor, nn
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel

from annotator.devices import reduced_precision
from annotator.documents import Document
from annotator.recognition.convolutional import ConvolutionalRecognizer
from annotator.recognition.labels import ENDS, IGNORED, LABELS
from annotator.recognition.network import Dense, Shape, Tagger
from annotator.training.examples import Examples, Inputs, Noise
from annotator.training.loops import Checkpoint, Dropout, mention_f1
from annotator.training.materials import Materials, Point
from annotator.training.sequences import sequence_loss

_GATE_WEIGHT = 0.02


class TaggerSettings(Struct, frozen=True):
    shape: Shape
    epochs: int
    noise: Noise
    unlabeled: int = 0  # how many texts that the teachers label go into each batch
    sequence_epochs: int = 0  # more epochs, with no teachers, that learn sequences and not tokens
    neighbour_weight: float = 0.3
    learning_rate: float = 3e-3
    batch_documents: int = 8
    seed: int = 1


class Opinion(NamedTuple):
    """Each token's scores."""

    labels: Tensor  # by convention; then of its own, the last and the next label; then by label
    conventions: Tensor
    sieve: Tensor


class Learner(nn.Module):
    """The tagger with, for each convention, MCNN's three outputs in place of its one."""

    def __init__(self, settings: TaggerSettings) -> None:
        super().__init__()
        self.settings, shape = settings, settings.shape
        self.tagger = Tagger(shape, Dropout(settings.noise.dropout))
        self.heads = Dense(shape.channels, shape.conventions * 3 * len(LABELS))

    def forward(self, inputs: Inputs) -> Opinion:
        vectors, characters, batch = inputs
        with reduced_precision(vectors.device):
            words = self.tagger.embed(vectors, characters)
            states = self.tagger.states(words, batch)
            sieve = self.tagger.sieve(words.detach(), batch)
            scores, conventions = self.heads(states), self.tagger.conventions(states, batch)
        labels = scores.float().unflatten(1, (-1, 3, len(LABELS)))
        return Opinion(labels, conventions.float(), sieve.float())

    def finished(self) -> Tagger:
        tagger, weights = Tagger(self.settings.shape), self.tagger.state_dict()
        for name, values in self.heads.state_dict().items():
            own = values.unflatten(0, (-1, 3, len(LABELS)))[:, 0]
            weights[f"labels.{name}"] = own.flatten(0, 1)
        tagger.load_state_dict(weights)
        return tagger.eval()


class Lessons(NamedTuple):
    gold: Sequence[tuple[Document, int]]  # each with its convention
    texts: Sequence[str] = ()
    teachers: Sequence[Learner] = ()


def train_tagger(
    name: str, lessons: Lessons, examples: Examples, settings: TaggerSettings, materials: Materials
) -> Learner:
    torch.manual_seed(settings.seed)
    device, steps = materials.device, -(-len(lessons.gold) // settings.batch_documents)
    learner = Learner(settings).to(device)
    average = AveragedModel(learner, multi_avg_fn=partial(_average, 3 * steps))
    optimizer = torch.optim.AdamW(
        learner.parameters(), settings.learning_rate, weight_decay=0.05, fused=True
    )
    # The rate stays high and the weights are averaged. Annealing it to zero overfitted by a point.
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 0.05, total_iters=2 * steps)
    averaged = cast(Learner, average.module).eval()
    path = materials.work / f"{materials.type.name} {name.lower()}.checkpoint"
    checkpoint = Checkpoint(path, [learner, average, optimizer, schedule], device)
    by_token = materials.epochs(settings.epochs)
    by_sequence = by_token * settings.sequence_epochs // settings.epochs
    for epoch in checkpoint.remaining(by_token + by_sequence):
        total, rng = 0.0, random.Random(f"{settings.seed} {epoch}")
        for loss in _losses(learner, lessons, examples, steps, rng, epoch >= by_token):
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(learner.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            average.update_parameters(learner)
            total += loss.item()
        checkpoint.save(epoch)
        tagger = averaged.finished()
        recognizer = ConvolutionalRecognizer(tagger, examples.vectors, examples.lexicons[0], device)
        score = mention_f1(recognizer, materials.dev)
        materials.report(Point(name, epoch + 1, total / steps, score))
    return averaged


@torch.no_grad()
def _average(
    span: int, means: Sequence[Tensor], latest: Sequence[Tensor], count: Tensor | int
) -> None:
    """A moving average over about `span` steps, and over fewer while the weights are still poor."""
    for mean, values in zip(means, latest, strict=True):
        mean.lerp_(values, 1 / min(span, 1 + int(count) / 8))


def _losses(
    learner: Learner,
    lessons: Lessons,
    examples: Examples,
    steps: int,
    rng: random.Random,
    sequences: bool,
) -> Iterator[Tensor]:
    """Of each batch of an epoch."""
    settings, shuffled = learner.settings, rng.sample(lessons.gold, len(lessons.gold))
    for step in range(steps):
        documents, conventions = zip(*shuffled[step::steps], strict=True)
        _, noisy, gold = examples.make(documents, settings.noise, rng)
        own = gold.new_tensor([*conventions, 0])[noisy.batch.passages]
        loss = _gold_loss(learner(noisy), gold, own, settings.neighbour_weight, sequences)
        if lessons.teachers and not sequences:
            texts = [Document("", t) for t in rng.choices(lessons.texts, k=settings.unlabeled)]
            clean, noisy, gold = examples.make(texts, settings.noise, rng)
            with torch.no_grad():
                taught = [teacher(clean) for teacher in lessons.teachers]
            loss = loss + _taught_loss(learner(noisy), taught, gold != IGNORED)
        yield loss


def _gold_loss(
    opinion: Opinion, gold: Tensor, conventions: Tensor, neighbour_weight: float, sequences: bool
) -> Tensor:
    own = opinion.labels[torch.arange(len(gold)), conventions]
    this, last, following = (
        functional.cross_entropy(own[:, output], gold.roll(shift))
        for output, shift in enumerate((0, 1, -1))
    )
    this = sequence_loss(own[:, 0], gold) if sequences else this
    choice = functional.cross_entropy(opinion.conventions, conventions.where(gold >= 0, IGNORED))
    sieve = _sieve_loss(opinion, (gold >= ENDS).float(), gold != IGNORED)
    return this + neighbour_weight * (last + following) + _GATE_WEIGHT * choice + sieve


def _taught_loss(opinion: Opinion, taught: Sequence[Opinion], present: Tensor) -> Tensor:
    """Against the teachers' mean probabilities (Hinton et al. 2015)."""

    def loss(scores: Tensor, targets: list[Tensor]) -> Tensor:
        mean = torch.stack([target.movedim(-1, 0).softmax(0) for target in targets]).mean(0)
        losses = -(mean * scores.movedim(-1, 0).log_softmax(0)).sum(0)
        return losses[present].mean()

    labels = loss(opinion.labels[:, :, 0], [own.labels[:, :, 0] for own in taught])
    choice = loss(opinion.conventions, [own.conventions for own in taught])
    last = taught[0].labels[:, 0, 0].softmax(1)[:, ENDS:].sum(1)
    return labels + _GATE_WEIGHT * choice + _sieve_loss(opinion, last, present)


def _sieve_loss(opinion: Opinion, last: Tensor, present: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(opinion.sieve[present], last[present])
