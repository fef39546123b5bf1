"""Cho et al.'s word vectors, DNorm's learned similarity, and Lee et al.'s look-up by priority."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse

from annotator.models import Model
from annotator.papers.ranking import Name, RankingNormalizer, dictionary_names
from annotator.papers.text import name_words, stems
from dictionaries.vocabulary import Vocabulary


def joined(name: str) -> str:
    """A name as the one token that has its vector: "breast_cancer"."""
    return "_".join(name_words(name))


def _counts(rows: Sequence[Sequence[str]], columns: dict[str, int]) -> sparse.csr_array:
    """How often each row has each column's word. Other words count for nothing."""
    known = [[columns[word] for word in row if word in columns] for row in rows]
    indices = np.array([column for row in known for column in row], np.int64)
    ends = np.cumsum([0, *map(len, known)])
    counts = sparse.csr_array(
        (np.ones(len(indices), np.float32), indices, ends), (len(rows), len(columns))
    )
    counts.sum_duplicates()
    return counts


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors


class CosineScorer:
    """A mention is the mean of its words' vectors, and a name is its own token's (Cho et al.)."""

    def __init__(self, words: list[str], table: NDArray[np.float32], names: Sequence[Name]) -> None:
        self._rows, self._table = {word: row for row, word in enumerate(words)}, table
        # A name from a later release has no token, and is read as a mention is.
        tokens = [[t] if (t := joined(n.text)) in self._rows else name_words(n.text) for n in names]
        self._names = _unit(_counts(tokens, self._rows) @ table)

    def __call__(self, queries: Sequence[str]) -> NDArray[np.float32]:
        means = _counts(list(map(name_words, queries)), self._rows) @ self._table
        return _unit(means) @ self._names.T


class PairwiseScorer:
    """DNorm (Leaman et al. 2013): a mention m and a name n score m'Wn, as TF-IDF of their stems."""

    def __init__(self, idf: dict[str, float], names: Sequence[Name]) -> None:
        self._columns = {stem: column for column, stem in enumerate(idf)}
        self._idf = sparse.diags_array(np.array(list(idf.values()), np.float32))
        self.names = self.vectors([name.text for name in names])
        self.learned = sparse.csr_array((len(idf), len(idf)), dtype=np.float32)  # W less identity

    @staticmethod
    def idf_of(texts: Sequence[str]) -> dict[str, float]:
        counts = Counter(stem for text in texts for stem in dict.fromkeys(stems(text)))
        return {stem: float(np.log(len(texts) / count)) for stem, count in counts.items()}

    def vectors(self, texts: Sequence[str]) -> sparse.csr_array:
        weights = _counts(list(map(stems, texts)), self._columns) @ self._idf
        return sparse.diags_array(1 / np.sqrt((weights * weights).sum(1)).clip(1e-9)) @ weights

    def __call__(self, queries: Sequence[str]) -> NDArray[np.float32]:
        mentions = self.vectors(queries)
        return np.asarray(self.names @ (mentions + mentions @ self.learned).toarray().T).T


def load_word_vectors(
    model: Model, vocabulary: Vocabulary, _device: torch.device, _cache: Path | None
) -> RankingNormalizer:
    names = dictionary_names(vocabulary)
    scorer = CosineScorer(model.words(), model.weights()["vectors"].astype(np.float32), names)
    return RankingNormalizer(vocabulary, names, names, scorer)


def load_dnorm(
    model: Model, vocabulary: Vocabulary, _device: torch.device, _cache: Path | None
) -> RankingNormalizer:
    """DNorm has no exact step: it ranks names for every mention."""
    names, weights = dictionary_names(vocabulary), model.weights()
    scorer = PairwiseScorer(model.words(), names)
    entries = weights["values"], (weights["rows"], weights["columns"])
    scorer.learned = sparse.csr_array(entries, scorer.learned.shape)
    return RankingNormalizer(vocabulary, (), names, scorer)


def priority_names(model: Model, vocabulary: Vocabulary) -> list[Name]:
    """The first corpus's mentions, then the dictionary's names, then the other corpora's."""
    first, *others = ([Name(*pair) for pair in corpus] for corpus in model.words())
    return first + dictionary_names(vocabulary) + [name for corpus in others for name in corpus]


def load_priority_lookup(
    model: Model, vocabulary: Vocabulary, _device: torch.device, _cache: Path | None
) -> RankingNormalizer:
    return RankingNormalizer(vocabulary, priority_names(model, vocabulary))
