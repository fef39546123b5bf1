"""Training the ranker on names that it must link without having learned them."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from annotator.documents import Document
from annotator.normalization.context import Context
from annotator.normalization.evidence import shortlist
from annotator.normalization.index import LearnedName, NameIndex, build_index, has_common_name
from annotator.normalization.ranker import Ranker, probabilities
from annotator.normalization.similarity import POSSIBLE
from annotator.passages import Passage
from annotator.training.materials import Materials, Point
from annotator.training.names import learn_names
from dictionaries.vocabulary import Concept, Vocabulary

Learning = Callable[[list[LearnedName]], tuple[list[LearnedName], NDArray[np.float32]]]
_RARE = 3  # documents; only concepts with no more are withheld
_INNER_LETTER = re.compile(r"(?<=[A-Za-z]{3})[a-z](?=[a-z]{2})")
_NEVER = -1e4


class RankerSettings(Struct, frozen=True):
    folds: int = 4
    withheld: float = 0.08  # the share of rare concepts that a fold's vocabulary lacks
    # Corpora have few rare names and no typing errors, so each fold also asks for names from the
    # dictionary: of concepts that it has, and of withheld ones.
    listed: int = 400
    unlisted: int = 50
    hidden: int = 64
    steps: int = 3500
    seed: int = 1


class Question(NamedTuple):
    text: str
    name: str
    right: frozenset[str]  # none, if the vocabulary lacks them


class Exam(NamedTuple):
    """A row for each question."""

    questions: list[Question]
    candidates: list[list[Concept | None]]
    evidence: Tensor


def set_exam(learning: Learning, settings: RankerSettings, materials: Materials) -> Exam:
    """Each fold of the documents is asked of an index that has learned only the other folds."""
    rng, documents = random.Random(settings.seed), materials.train
    popularity = Counter(id_ for d in documents for id_ in {i for s in d.spans for i in s.ids})
    questions, candidates, evidence = [], [], []
    for fold in range(settings.folds):
        materials.report(Point(f"Ranker's examples, part {fold + 1} of {settings.folds}"))
        others = [d for place, d in enumerate(documents) if place % settings.folds != fold]
        learned, table = learning(learn_names(others))
        whole = materials.vocabularies[fold % len(materials.vocabularies)]
        kept = [
            c
            for c in whole.concepts
            if popularity[c.id] > _RARE or rng.random() > settings.withheld
        ]
        vocabulary = replace(whole, concepts=kept or whole.concepts)
        index = NameIndex(
            build_index(vocabulary, learned, table), vocabulary, learned, materials.device
        )
        own = [q for d in documents[fold :: settings.folds] for q in _asked(d, whole)]
        own += _invented(whole, vocabulary, popularity, settings, rng)
        questions += own
        for at in range(0, len(own), 256):
            found = shortlist([question.name for question in own[at : at + 256]], index, table)
            evidence.append(torch.from_numpy(found.evidence).float())
            rows = found.concepts.tolist()
            candidates += [[index.concepts[r] if r >= 0 else None for r in row] for row in rows]
    return Exam(questions, candidates, torch.cat(evidence))


def _asked(document: Document, vocabulary: Vocabulary) -> list[Question]:
    passage = Passage.of(document.text)
    questions = (
        Question(
            document.text,
            passage.expand(span.start, span.end),
            frozenset(concept.id for concept in map(vocabulary.get, span.ids) if concept),
        )
        for span in document.spans
        if span.ids
    )
    return list(dict.fromkeys(questions))


def _invented(
    whole: Vocabulary,
    kept: Vocabulary,
    popularity: Counter[str],
    settings: RankerSettings,
    rng: random.Random,
) -> Iterator[Question]:
    familiar = [c for c in kept.concepts if popularity[c.id] or has_common_name(c)]
    for concepts in (kept.concepts, familiar or kept.concepts):
        for concept in rng.choices(concepts, k=settings.listed // 2):
            yield Question("", _as_typed(rng.choice(concept.names), rng), frozenset({concept.id}))
    withheld = [concept for concept in whole.concepts if not kept.get(concept.id)]
    for concept in rng.choices(withheld, k=settings.unlisted) if withheld else ():
        yield Question("", rng.choice(concept.names), frozenset())


def _as_typed(name: str, rng: random.Random) -> str:
    """Sometimes with a letter of a long word dropped, doubled or changed."""
    inner = [letter.start() for letter in _INNER_LETTER.finditer(name)]
    if not inner or rng.random() > 0.4:
        return name
    at = rng.choice(inner)
    return name[:at] + rng.choice(("", name[at] * 2, rng.choice(ascii_lowercase))) + name[at + 1 :]


def train_ranker(exam: Exam, settings: RankerSettings) -> Ranker:
    """First the network, on names alone, and then the weights of a document's clues."""
    torch.manual_seed(settings.seed)
    pairs = list(zip(exam.questions, exam.candidates, strict=True))
    right = torch.tensor([[bool(c and c.id in q.right) for c in own] for q, own in pairs])
    absent = torch.tensor([[c is None for c in own] for own in exam.candidates]) * _NEVER
    width, hidden = exam.evidence.shape[2], settings.hidden
    shapes = (width, hidden), (hidden,), (hidden,), (1,), (3,)
    ranker = Ranker(*(torch.randn(shape).mul_(0.1).requires_grad_() for shape in shapes))

    _fit(
        ranker[:-1], lambda at: ranker.scores(exam.evidence[at]) + absent[at], right, settings.steps
    )
    scores = (ranker.scores(exam.evidence) + absent).detach()
    clues = _clues(exam, probabilities(scores.double().numpy()))
    _fit(
        ranker[-1:], lambda at: scores[at] + clues[at] @ ranker.context, right, settings.steps // 4
    )
    return Ranker(*(weights.detach().double().numpy() for weights in ranker))


def _fit(
    weights: Sequence[Tensor], scores: Callable[[Tensor], Tensor], right: Tensor, steps: int
) -> None:
    """Raise the probability of the right candidates or, if none is right, of "none of these"."""
    right = torch.cat([right, ~right.any(1, keepdim=True)], 1)
    optimizer = torch.optim.AdamW(weights, 0.01, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, steps)
    for batch in torch.randint(len(right), (steps, 64)):
        chances = functional.pad(scores(batch), (0, 1)).log_softmax(1)
        optimizer.zero_grad()
        (-chances.masked_fill(~right[batch], _NEVER).logsumexp(1).mean()).backward()
        optimizer.step()
        schedule.step()


def _clues(exam: Exam, chances: NDArray[np.float64]) -> Tensor:
    firsts = (own[place] for own, place in zip(exam.candidates, chances.argmax(1), strict=True))
    chosen = [concept.id if concept else None for concept in firsts]
    by_text: dict[str, dict[str, str | None]] = {}
    for question, concept_id in zip(exam.questions, chosen, strict=True):
        by_text.setdefault(question.text, {})[question.name] = concept_id
    contexts = {text: Context(text, own.values()) for text, own in by_text.items() if text}
    clues = torch.zeros(*chances.shape, 3)
    doubtful = (chances >= POSSIBLE) & (chances.max(1, keepdims=True) < 1 - POSSIBLE)
    for row, place in np.argwhere(doubtful).tolist():
        (text, name, _), concept = exam.questions[row], exam.candidates[row][place]
        if text and concept:
            clues[row, place] = torch.tensor(contexts[text].clues(name, chosen[row], concept))
    return clues
