"""The default normalizer: exact matches first, then the names with the closest vectors."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from rapidfuzz.fuzz import token_sort_ratio

from annotator.arrays import cached_arrays
from annotator.documents import Candidate, Link, Method
from annotator.keys import name_key
from annotator.models import Model
from annotator.normalization import MAX_CANDIDATES
from annotator.normalization.encoder import encode
from annotator.normalization.index import Entry, LearnedName, NameIndex, Origin, build_index
from dictionaries.vocabulary import Vocabulary

_DEPTH = 128  # nearest names; a concept may have dozens of them
_CLOSELY = 2, 14  # of those, how many names of how many concepts are compared by spelling too
_REMEMBERED = 50_000
_EXACT, _HOMONYM, _BEST_INEXACT = 1.0, 0.99, 0.98
# What a dictionary's name is worth against a corpus, in documents; set on the NCBI and CDR tuning
# splits. With less, a single abstract's reading would overrule the dictionary's.
_PREFERRED_VOTES, _SYNONYM_VOTES = 1.5, 0.5


class Ranking(msgspec.Struct, frozen=True):
    spelling: float  # the share of a score that is spelling; the rest is the vectors' cosine
    popularity: float  # how much of the gap to 1 is closed, for each e-fold of training documents
    threshold: float  # below it the answer is "no concept"


class _Answer(NamedTuple):
    link: Link
    # For a document that has one of the cues, the link to a narrower concept.
    cues: frozenset[str] = frozenset()
    narrower: Link | None = None

    def in_context(self, context: str) -> Link:
        return self.narrower if self.narrower and _has_any(context, self.cues) else self.link


@lru_cache(maxsize=16)  # a document's mentions come one after another
def _has_any(text: str, cues: frozenset[str]) -> bool:
    return any(map(text.lower().__contains__, cues))


def _shortlist(near: Iterable[tuple[Entry, float]]) -> Iterator[tuple[Entry, float]]:
    names, concepts = _CLOSELY
    seen: dict[int, int] = {}
    for entry, cosine in near:
        seen[entry.row] = seen.get(entry.row, 0) + 1
        if len(seen) > concepts:
            return
        if seen[entry.row] <= names:
            yield entry, cosine


class SimilarityNormalizer:
    def __init__(self, index: NameIndex, table: NDArray[np.float32], ranking: Ranking) -> None:
        self._index, self._table, self._ranking = index, table, ranking
        self._answers: dict[str, _Answer] = {}

    @classmethod
    def load(
        cls, model: Model, vocabulary: Vocabulary, device: torch.device, cache: Path | None
    ) -> Self:
        table = model.weights()["pieces"].astype(np.float32)
        learned = list(map(LearnedName._make, model.words()))
        path = model.index_path(cache, vocabulary.checksum)
        arrays = cached_arrays(path, lambda: build_index(vocabulary, learned, table))
        ranking = msgspec.convert(model.card.settings["ranking"], Ranking)
        return cls(NameIndex(arrays, vocabulary, learned, device), table, ranking)

    def knows(self, name: str) -> bool:
        return bool(self._index.exact(name_key(name)))

    def normalize(self, names: Sequence[str], contexts: Sequence[str] = ()) -> list[Link]:
        if len(self._answers) > _REMEMBERED:
            self._answers.clear()
        if new := [name for name in dict.fromkeys(names) if name not in self._answers]:
            keys = list(map(name_key, new))
            neighbours = self._index.nearest(encode(keys, self._table), _DEPTH)
            for name, key, near in zip(new, keys, neighbours, strict=True):
                self._answers[name] = self._answer(name, key, near)
        pairs = zip_longest(names, contexts, fillvalue="")
        return [self._answers[name].in_context(context) for name, context in pairs]

    def _answer(self, name: str, key: str, near: Iterable[tuple[Entry, float]]) -> _Answer:
        if not key:
            return _Answer(Link("none", (), ()))
        exact = self._exact(name, key)
        similar = sorted(
            ((self._score(key, e, cosine), e) for e, cosine in _shortlist(near)), reverse=True
        )
        link = self._link(exact, similar)
        plain = [e for e in exact if e.origin == Origin.DICTIONARY and e.place == 0]
        if plain and (cues := self._cues(key, exact[0].row, plain[0].row)):
            return _Answer(self._link(plain + exact, similar), cues, link)
        return _Answer(link)

    def _cues(self, key: str, learned_row: int, plain_row: int) -> frozenset[str]:
        """The words that set a corpus's reading of a name apart from the dictionary's own.

        A corpus on side effects reads "hepatitis" as "toxic hepatitis". That reading should beat
        the dictionary's Hepatitis only in a text that says "toxic". A broader reading needs none.
        """
        words = set(key.split())
        learned, plain = (
            [set(name_key(name).split()) for name in self._index.concepts[row].names]
            for row in (learned_row, plain_row)
        )
        concepts = self._index.concepts
        if words in learned or concepts[learned_row].id in concepts[plain_row].parents:
            return frozenset()
        telling = [name for name in learned if words < name] or learned[:1]
        return frozenset(w for w in set().union(*telling).difference(*plain) if len(w) > 3)

    def _link(self, exact: list[Entry], similar: list[tuple[float, Entry]]) -> Link:
        scored = [(_HOMONYM if place else _EXACT, entry) for place, entry in enumerate(exact)]
        best: dict[int, tuple[float, Entry]] = {}
        for score, entry in scored + similar:
            best.setdefault(entry.row, (score, entry))
        candidates = tuple(self._candidate(*pair) for pair in list(best.values())[:MAX_CANDIDATES])

        method: Method = "exact" if exact else "vector"
        if exact and exact[0].origin == Origin.ABBREVIATED:
            method = "abbreviation" if self._stands_out(exact) else "none"
        elif candidates[0].score < self._ranking.threshold:
            method = "none"
        return Link(method, () if method == "none" else (candidates[0].id,), candidates)

    def _exact(self, name: str, key: str) -> list[Entry]:
        """The entries with the key. Where concepts share it, the likeliest comes first."""
        index, entries = self._index, self._index.exact(key)
        votes: dict[int, float] = defaultdict(float)
        for row, origin, place in entries:
            if origin == Origin.LEARNED:
                votes[row] += index.learned[place].documents
            elif origin == Origin.DICTIONARY:
                votes[row] += _SYNONYM_VOTES if place else _PREFERRED_VOTES

        def claim(entry: Entry) -> tuple[float, ...]:
            return (
                votes[entry.row],
                index.name(entry).lower() == name.lower(),
                index.popularity[entry.row],
                self._has_common_name(entry),
                entry.place == 0,
                len(index.concepts[entry.row].synonyms),
            )

        return sorted(entries, key=claim, reverse=True)

    def _stands_out(self, entries: list[Entry]) -> bool:
        """With no genus to go by, "C. elegans" is linked only if one species is the known one."""
        known = {
            e.row for e in entries if self._index.popularity[e.row] or self._has_common_name(e)
        }
        return len(known or {entry.row for entry in entries}) == 1

    def _has_common_name(self, entry: Entry) -> bool:
        return any(name.islower() for name in self._index.concepts[entry.row].synonyms)

    def _score(self, key: str, entry: Entry, cosine: float) -> float:
        ranking = self._ranking
        spelling = token_sort_ratio(key, name_key(self._index.name(entry))) / 100
        score = ranking.spelling * spelling + (1 - ranking.spelling) * max(cosine, 0)
        score += (1 - score) * ranking.popularity * math.log1p(self._index.popularity[entry.row])
        return score * _BEST_INEXACT

    def _candidate(self, score: float, entry: Entry) -> Candidate:
        concept = self._index.concepts[entry.row]
        return Candidate(concept.id, concept.name, self._index.name(entry), round(score, 3))
