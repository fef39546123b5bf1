"""What any method is trained from, and what it gives back."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple, Self

import torch

from annotator.arrays import Arrays
from annotator.documents import Document
from annotator.entity_types import EntityType
from dictionaries.vocabulary import Vocabulary

logger = logging.getLogger(__name__)
NON_COMMERCIAL = {"ohsumed", "case_reports_e3c"}  # sources of unlabeled text that are left out


class Gold(NamedTuple):
    """A corpus's documents, with the spans of one type. There is no place for a test split."""

    name: str
    train: list[Document]
    dev: list[Document]


class Point(NamedTuple):
    step: str
    epoch: int = 0  # 0 while a step has nothing to plot
    loss: float | None = None
    score: float | None = None  # on the development documents


def log(point: Point) -> None:
    figures = (f", {k} {v:.4g}" for k, v in point._asdict().items() if k != "step" and v)
    logger.info("%s%s", point.step, "".join(figures))


@dataclass(frozen=True)
class Materials:
    type: EntityType
    corpora: list[Gold]
    unlabeled: Mapping[str, Callable[[], Iterable[str]]]  # by collection
    vocabularies: list[Vocabulary]  # the last is the one that results are scored with
    device: torch.device
    work: Path  # for checkpoints; a second run with the same folder resumes
    report: Callable[[Point], None] = field(default=log)  # it may raise, to stop the training
    quick: bool = False  # few epochs, to show that everything runs

    @property
    def vocabulary(self) -> Vocabulary:
        return self.vocabularies[-1]

    @property
    def train(self) -> list[Document]:
        return [document for corpus in self.corpora for document in corpus.train]

    @property
    def dev(self) -> list[Document]:
        return [document for corpus in self.corpora for document in corpus.dev]

    def refitted(self) -> Self:
        """With the tuning documents among the training ones, for a recipe that is settled."""
        return replace(self, corpora=[Gold(c.name, c.train + c.dev, []) for c in self.corpora])

    def texts(self, prefix: str = "") -> Iterator[str]:
        """The unlabeled texts of the collections whose names start so."""
        own = (read() for name, read in self.unlabeled.items() if name.lower().startswith(prefix))
        for number, text in enumerate(chain.from_iterable(own)):
            if number % 20_000 == 0:
                self.report(Point("Reading unlabeled text"))
            yield text

    def epochs(self, full: int) -> int:
        return max(1, full // 10) if self.quick else full


class Trained(NamedTuple):
    implementation: str
    settings: object
    weights: Arrays
    words: object
