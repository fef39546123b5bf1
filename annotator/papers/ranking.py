"""What the published normalizers share: an exact look-up by priority, then a ranking of names."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.documents import Candidate, Link, Method
from annotator.normalization import MAX_CANDIDATES
from annotator.papers.text import name_words
from dictionaries.vocabulary import Vocabulary

_DEPTH = 100  # names, from which ten distinct concepts are taken
Scorer = Callable[[Sequence[str]], NDArray[Any]]  # a row for each query, a column for each name


class Name(NamedTuple):
    text: str
    concept: str


def dictionary_names(vocabulary: Vocabulary) -> list[Name]:
    """Preferred names come first, and so win a tie."""
    concepts = vocabulary.concepts
    names = [Name(c.name, c.id) for c in concepts]
    return names + [Name(synonym, c.id) for c in concepts for synonym in c.synonyms]


def plain(name: str) -> str:
    return " ".join(name_words(name))


class RankingNormalizer:
    def __init__(
        self,
        vocabulary: Vocabulary,
        look_up: Iterable[Name] = (),
        names: Sequence[Name] = (),
        scorer: Scorer | None = None,
    ) -> None:
        """The first of `look_up` with a mention's words wins. Failing that, `names` are scored."""
        self._vocabulary, self._names, self._scorer = vocabulary, names, scorer
        self._exact: dict[str, Name] = {}
        for name in look_up:
            if vocabulary.get(name.concept) and (key := plain(name.text)):
                self._exact.setdefault(key, name)

    def knows(self, name: str) -> bool:
        return plain(name) in self._exact

    def rank_names(self, names: Sequence[str]) -> list[list[Candidate]]:
        """The one name that matches exactly, or else the best names, a concept's synonyms too."""
        unknown = [name for name in dict.fromkeys(names) if not self.knows(name)]
        ranked = dict(zip(unknown, self._scored(unknown), strict=False))
        return [
            [self._candidate(self._exact[plain(name)], 1)]
            if self.knows(name)
            else ranked.get(name, [])
            for name in names
        ]

    def normalize(self, names: Sequence[str], contexts: Sequence[str] = ()) -> list[Link]:
        links = []
        for name, ranked in zip(names, self.rank_names(names), strict=True):
            best = {candidate.id: candidate for candidate in reversed(ranked)}
            ids = list(dict.fromkeys(candidate.id for candidate in ranked))[:MAX_CANDIDATES]
            method: Method = "exact" if self.knows(name) else "vector" if ids else "none"
            links.append(Link(method, tuple(ids[:1]), tuple(best[id_] for id_ in ids)))
        return links

    def _scored(self, queries: list[str]) -> Iterator[list[Candidate]]:
        if self._scorer is None:
            return
        for at in range(0, len(queries), 64):
            for scores in self._scorer(queries[at : at + 64]):
                best = np.sort(np.argpartition(-scores, min(_DEPTH, len(scores) - 1))[:_DEPTH])
                best = best[np.argsort(-scores[best], kind="stable")]
                yield [self._candidate(self._names[i], scores[i]) for i in best if scores[i] > 0]

    def _candidate(self, name: Name, score: float) -> Candidate:
        concept = self._vocabulary.concepts[self._vocabulary.rows[name.concept]]
        return Candidate(concept.id, concept.name, name.text, round(float(score), 3))
