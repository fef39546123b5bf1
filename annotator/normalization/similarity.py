"""The default normalizer: the concepts with the closest names, ranked by what speaks for each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from annotator.arrays import cached_arrays
from annotator.documents import Candidate, Link, Method
from annotator.keys import name_key
from annotator.models import Model
from annotator.normalization import MAX_CANDIDATES, NO_CONCEPT
from annotator.normalization.context import Context, telling_words
from annotator.normalization.evidence import shortlist
from annotator.normalization.index import (
    Entry,
    LearnedName,
    NameIndex,
    Origin,
    build_index,
    has_common_name,
)
from annotator.normalization.ranker import Ranker, probabilities
from annotator.normalization.taxa import taxon_readings
from dictionaries.vocabulary import Concept, Vocabulary

_REMEMBERED = 25_000  # names
_AT_ONCE = 96
POSSIBLE = 0.03  # a candidate that is less probable is out of a document's reach
_WELL_KNOWN = 20  # how much likelier a species is if it has a common name, or is in a corpus


class _Answer(NamedTuple):
    """For a name on its own."""

    link: Link
    exact: frozenset[str] = frozenset()  # the concepts that have the very name
    doubtful: tuple[Concept, ...] = ()  # the first candidates, if a document could change things
    plain: int = 0  # the place of the candidate that wins unless the text has a telling word
    telling: frozenset[str] = frozenset()


class SimilarityNormalizer:
    def __init__(
        self, index: NameIndex, table: NDArray[np.float32], ranker: Ranker, threshold: float
    ) -> None:
        self._index, self._table, self._ranker, self._threshold = index, table, ranker, threshold
        self._answers: dict[str, _Answer] = {}

    @classmethod
    def load(
        cls, model: Model, vocabulary: Vocabulary, device: torch.device, cache: Path | None
    ) -> Self:
        weights = model.weights()
        table = weights.pop("pieces").astype(np.float32)
        learned = list(map(LearnedName._make, model.words()))
        path = model.index_path(cache, vocabulary.checksum)
        arrays = cached_arrays(path, lambda: build_index(vocabulary, learned, table))
        index = NameIndex(arrays, vocabulary, learned, device)
        return cls(index, table, Ranker(**weights), model.card.settings["threshold"])

    def knows(self, name: str) -> bool:
        return bool(self._index.exact(name_key(name)))

    def normalize(self, names: Sequence[str], contexts: Sequence[str] = ()) -> list[Link]:
        if len(self._answers) > _REMEMBERED:
            # The names that came first are mostly the frequent ones.
            self._answers = dict(islice(self._answers.items(), _REMEMBERED * 2 // 3))
        new = [name for name in dict.fromkeys(names) if name not in self._answers]
        for some in (new[at : at + _AT_ONCE] for at in range(0, len(new), _AT_ONCE)):
            self._answers.update(zip(some, self._answered(some), strict=True))
        links: list[Link] = []
        for text, pairs in groupby(zip_longest(names, contexts, fillvalue=""), itemgetter(1)):
            own = [name for name, _ in pairs]
            links += map(self._in_text(own, text).__getitem__, own)
        return links

    def _answered(self, names: Sequence[str]) -> Iterator[_Answer]:
        if self._index.has_taxa:
            names = [next(filter(self.knows, taxon_readings(name)), name) for name in names]
        found, concepts = shortlist(names, self._index, self._table), self._index.concepts
        scores = np.where(found.concepts < 0, -np.inf, self._ranker.scores(found.evidence))
        order = np.argsort(-scores, stable=True)[:, :MAX_CANDIDATES]
        rows = np.take_along_axis(found.concepts, order, 1).tolist()
        chances = np.take_along_axis(probabilities(scores), order, 1).round(3).tolist()
        for name, exact, matched, own, *places_and_chances in zip(
            names, found.exact, found.matched, rows, order.tolist(), chances, strict=True
        ):
            ranked = [concepts[row] for row in own if row >= 0]
            candidates = [
                Candidate(concept.id, concept.name, matched[place], chance)
                for concept, place, chance in zip(ranked, *places_and_chances, strict=False)
            ]
            if exact and all(entry.origin == Origin.ABBREVIATED for entry in exact):
                yield _Answer(self._without_genus(exact))
            elif candidates and name_key(name):
                yield self._answer(name, exact, candidates, ranked)
            else:
                yield _Answer(NO_CONCEPT)

    def _answer(
        self, name: str, entries: list[Entry], candidates: list[Candidate], ranked: list[Concept]
    ) -> _Answer:
        concepts = self._index.concepts
        exact = frozenset(concepts[entry.row].id for entry in entries)
        possible = sum(candidate.score >= POSSIBLE for candidate in candidates)
        doubtful = tuple(ranked[:possible]) if candidates[0].score < 1 - POSSIBLE else ()
        answer = _Answer(self._link(candidates, exact), exact, doubtful)
        preferred = [concepts[e.row] for e in entries if e[1:] == (Origin.DICTIONARY, 0)]
        if not preferred or ranked[0] in preferred or preferred[0] not in ranked:
            return answer
        telling = telling_words(name, ranked[0], preferred[0])
        return answer._replace(plain=ranked.index(preferred[0]) if telling else 0, telling=telling)

    def _in_text(self, names: Iterable[str], text: str) -> dict[str, Link]:
        answers = {name: self._answers[name] for name in names}
        context = Context(text, map(_first, answers.values())) if text else None
        return {
            name: self._reweighed(name, answer, context)
            if answer.doubtful or answer.plain
            else answer.link
            for name, answer in answers.items()
        }

    def _reweighed(self, name: str, answer: _Answer, context: Context | None) -> Link:
        candidates = answer.link.candidates
        chances = [candidate.score for candidate in candidates]
        if answer.plain and not (context and any(map(context.has, answer.telling))):
            chances[0], chances[answer.plain] = chances[answer.plain], chances[0]
        elif context and answer.doubtful:
            clues = [context.clues(name, _first(answer), concept) for concept in answer.doubtful]
            factors = np.exp(np.array(clues) @ self._ranker.context).tolist()
            raised = [chance * factor for chance, factor in zip(chances, factors, strict=False)]
            total = 1 + sum(raised) - sum(chances[: len(raised)])
            chances = [round(chance / total, 3) for chance in raised + chances[len(raised) :]]
        ranked = sorted(zip(chances, candidates, strict=True), key=itemgetter(0), reverse=True)
        return self._link([Candidate(c.id, c.name, c.matched, p) for p, c in ranked], answer.exact)

    def _link(self, candidates: list[Candidate], exact: frozenset[str]) -> Link:
        """A name that the dictionary has is never left without a concept."""
        best = candidates[0]
        method: Method = "exact" if best.id in exact else "vector"
        if exact or best.score >= self._threshold:
            return Link(method, (best.id,), tuple(candidates))
        return Link("none", (), tuple(candidates))

    def _without_genus(self, entries: list[Entry]) -> Link:
        """With no genus to go by, "C. elegans" is linked only if one species stands out."""
        index = self._index
        known = (index.facts[e.row, 0] or has_common_name(index.concepts[e.row]) for e in entries)
        odds = [_WELL_KNOWN if well_known else 1 for well_known in known]
        total = sum(odds) + 0.5  # it may be no plant at all
        candidates = tuple(
            Candidate(concept.id, concept.name, index.name(*entry), round(own / total, 3))
            for own, entry in sorted(zip(odds, entries, strict=True), reverse=True)[:MAX_CANDIDATES]
            for concept in [index.concepts[entry.row]]
        )
        if candidates[0].score > 0.5:
            return Link("abbreviation", (candidates[0].id,), candidates)
        return Link("none", (), candidates)


def _first(answer: _Answer) -> str | None:
    return next(iter(answer.link.concepts), None)
