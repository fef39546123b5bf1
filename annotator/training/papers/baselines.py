"""Training what Cho et al. compare with: DNorm, and Lee et al.'s look-up."""

import random
from collections import Counter
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from annotator.documents import Document
from annotator.evaluation.ranks import GoldName, gold_names
from annotator.papers.normalizers import PairwiseScorer
from annotator.papers.ranking import Name, RankingNormalizer, dictionary_names
from annotator.training.materials import Materials, Point, Trained

_RATE, _MARGIN, _RIVALS, _EPOCHS, _WORST_RANK = 0.01, 1.0, 10, 20, 1000


def corpus_names(documents: Iterable[Document]) -> list[Name]:
    """The mentions that have one concept, the most frequent first."""
    pairs = (
        Name(d.text[s.start : s.end], *s.ids) for d in documents for s in d.spans if len(s.ids) == 1
    )
    return [name for name, _ in Counter(pairs).most_common()]


def train_priority_lookup(materials: Materials) -> Trained:
    names = [corpus_names(corpus.train + corpus.dev) for corpus in materials.corpora]
    return Trained("priority-lookup", {}, {}, names)


def train_dnorm(materials: Materials) -> Trained:
    """SGD on a margin ranking loss, until the mean rank on the dev split stops improving."""
    vocabulary, names = materials.vocabulary, dictionary_names(materials.vocabulary)
    train, dev = (
        [
            m
            for m in gold_names(d, vocabulary, RankingNormalizer(vocabulary))
            if m.concepts <= vocabulary.rows.keys()
        ]
        for d in (materials.train, materials.dev)
    )
    idf = PairwiseScorer.idf_of([name.text for name in names] + [m.name for m in train])
    scorer = PairwiseScorer(idf, names)
    learner = _Pairwise(
        scorer, np.array([vocabulary.rows[n.concept] for n in names]), vocabulary.rows, train
    )
    best_rank, best = learner.mean_rank(dev)[0], scorer.learned
    for epoch in range(materials.epochs(_EPOCHS)):
        loss = learner.epoch(random.Random(epoch))
        rank, top1 = learner.mean_rank(dev)
        materials.report(Point("DNorm", epoch + 1, loss, top1))
        if dev and rank >= best_rank:
            break
        best_rank, best = rank, scorer.learned
    entries = best.tocoo()
    weights = {"values": entries.data, "rows": entries.coords[0], "columns": entries.coords[1]}
    return Trained("dnorm", {"rate": _RATE, "margin": _MARGIN, "rivals": _RIVALS}, weights, idf)


class _Pairwise:
    def __init__(
        self,
        scorer: PairwiseScorer,
        owners: np.ndarray,
        rows: dict[str, int],
        train: list[GoldName],
    ) -> None:
        self._scorer, self._owners, self._rows, self._train = scorer, owners, rows, train
        self._mentions = scorer.vectors([mention.name for mention in train])
        self._stems = np.unique(self._mentions.indices)  # only their rows of W can change
        self._learned = np.zeros((len(self._stems), self._mentions.shape[1]), np.float32)

    def _right(self, mention: GoldName) -> np.ndarray:
        return np.flatnonzero(np.isin(self._owners, [self._rows[id_] for id_ in mention.concepts]))

    def epoch(self, rng: random.Random) -> float:
        names, mentions, total = self._scorer.names, self._mentions, 0.0
        for number in rng.sample(range(len(self._train)), len(self._train)):
            own = slice(*mentions.indptr[number : number + 2])
            stems, weights = mentions.indices[own], mentions.data[own]
            rows = self._stems.searchsorted(stems)
            query = weights @ self._learned[rows]
            query[stems] += weights
            scores, right = names @ query, self._right(self._train[number])
            best = right[scores[right].argmax()]
            shortfalls = scores - scores[best] + _MARGIN
            shortfalls[right] = 0
            rivals = np.argpartition(-shortfalls, min(_RIVALS, len(scores) - 1))[:_RIVALS]
            if len(rivals := rivals[shortfalls[rivals] > 0]):
                pull = (
                    np.array([1, *[-1 / len(rivals)] * len(rivals)], np.float32)
                    @ names[[best, *rivals]]
                )
                self._learned[rows] += np.outer(_RATE * _RIVALS * weights, pull)
                total += float(shortfalls[rivals].mean())
        rows, columns = np.nonzero(self._learned)
        entries = self._learned[rows, columns], (self._stems[rows], columns)
        self._scorer.learned = sparse.csr_array(entries, self._scorer.learned.shape)
        return total / max(len(self._train), 1)

    def mean_rank(self, mentions: list[GoldName]) -> tuple[float, float | None]:
        """And the share of mentions whose best name is a right one."""
        ranks = []
        for at in range(0, len(mentions), 64):
            batch = mentions[at : at + 64]
            for mention, scores in zip(batch, self._scorer([m.name for m in batch]), strict=True):
                best = scores[self._right(mention)].max()
                ranks.append(
                    min(int((scores > best).sum()), _WORST_RANK) if best > 0 else _WORST_RANK
                )
        return (float(np.mean(ranks)), 100 * ranks.count(0) / len(ranks)) if ranks else (0.0, None)
