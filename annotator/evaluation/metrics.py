"""Accuracy as percentages. Ids are compared after alternative and merged ones are resolved."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence, Set
from typing import Any, NamedTuple, Self

import numpy as np

from annotator.documents import AnnotatedDocument, Link
from annotator.entity_types import EntityType
from dictionaries.vocabulary import Vocabulary

Place = tuple[str, int, int]  # a document's id, and a span
_RESAMPLES = 1000


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


class Counts(NamedTuple):
    right: int
    spurious: int
    missed: int

    @classmethod
    def of(cls, gold: Set[Any], predicted: Set[Any]) -> Self:
        return cls(len(gold & predicted), len(predicted - gold), len(gold - predicted))

    @property
    def precision(self) -> float:
        return percent(self.right, self.right + self.spurious)

    @property
    def recall(self) -> float:
        return percent(self.right, self.right + self.missed)

    @property
    def f1(self) -> float:
        return percent(2 * self.right, 2 * self.right + self.spurious + self.missed)

    def scores(self, prefix: str) -> dict[str, float]:
        return {f"{prefix}_p": self.precision, f"{prefix}_r": self.recall, f"{prefix}_f1": self.f1}


def primary(ids: Iterable[str], vocabulary: Vocabulary) -> frozenset[str]:
    return frozenset(concept.id if (concept := vocabulary.get(id_)) else id_ for id_ in ids)


class Comparison:
    """Predicted mentions of one type beside the gold spans that their documents came with."""

    def __init__(
        self, results: Sequence[AnnotatedDocument], entity_type: EntityType, vocabulary: Vocabulary
    ) -> None:
        self._vocabulary = vocabulary
        self.texts = {result.document.id: result.document.text for result in results}
        self.gold: dict[Place, frozenset[str]] = {
            (result.document.id, span.start, span.end): primary(span.ids, vocabulary)
            for result in results
            for span in entity_type.spans(result.document)
        }
        self.predicted: dict[Place, Link] = {
            (result.document.id, mention.start, mention.end): mention.link
            for result in results
            for mention in result.mentions
            if mention.type == entity_type.name
        }
        self.chosen = {at: primary(k.concepts, vocabulary) for at, k in self.predicted.items()}

    def _sides(self) -> dict[str, list[set[tuple[Any, ...]]]]:
        """For each measure, its gold and predicted items. Each starts with its document's id."""
        linked = [{at: ids for at, ids in side.items() if ids} for side in (self.gold, self.chosen)]
        sides: dict[str, list[set[tuple[Any, ...]]]] = {
            "mention": [{*self.gold}, {*self.predicted}]
        }
        if linked[0]:
            sides["linked"] = [{(*at, ids) for at, ids in side.items()} for side in linked]
            sides["document"] = [{(at[0], i) for at, ids in s.items() for i in ids} for s in linked]
        return sides

    def counts(self) -> dict[str, Counts]:
        """Of mentions and, if the gold has ids, of linked mentions and of concepts a document."""
        return {measure: Counts.of(*sides) for measure, sides in self._sides().items()}

    def span_scores(self) -> dict[str, float]:
        return {
            k: v for name, counts in self.counts().items() for k, v in counts.scores(name).items()
        }

    def intervals(self) -> dict[str, tuple[float, float]]:
        """Each F1's 95% bootstrap interval, from resampling the documents."""
        intervals = {}
        for measure, (gold, predicted) in self._sides().items():
            tallies = [(item[0], 2, 0) for item in gold & predicted]
            tallies += [(item[0], 0, 1) for side in (gold, predicted) for item in side]
            intervals[f"{measure}_f1"] = self._interval(tallies)
        return intervals

    def _interval(self, tallies: Iterable[tuple[str, int, int]]) -> tuple[float, float]:
        """Of a ratio, given each document's parts of its numerator and denominator."""
        rows = {id_: row for row, id_ in enumerate(self.texts)}
        sums = np.zeros((len(rows), 2))
        for id_, *parts in tallies:
            sums[rows[id_]] += parts
        rng = np.random.default_rng(1)
        draws = (sums[rng.integers(len(rows), size=len(rows))].sum(0) for _ in range(_RESAMPLES))
        low, high = np.percentile([percent(*draw) for draw in draws], [2.5, 97.5]).round(2).tolist()
        return low, high

    def text(self, place: Place) -> str:
        return self.texts[place[0]][place[1] : place[2]]

    def _is_hit(self, place: Place, depth: int) -> bool:
        ranked = self.predicted[place].candidates[:depth] if place in self.predicted else ()
        return bool(primary((c.id for c in ranked), self._vocabulary) & self.gold[place])

    def top(self, depth: int, places: Iterable[Place] | None = None) -> float:
        """How often a gold mention has a right concept among its first `depth` candidates."""
        hits = [
            self._is_hit(at, depth)
            for at in (self.gold if places is None else places)
            if self.gold[at]
        ]
        return percent(sum(hits), len(hits))

    def reliability(self) -> list[tuple[float, ...]]:
        """For each tenth of the first candidates' scores: the mean, the share right, the count."""
        bins = defaultdict(list)
        for place, link in self.predicted.items():
            if self.gold.get(place) and link.candidates:
                score = link.candidates[0].score
                bins[min(int(score * 10), 9)].append((score, self._is_hit(place, 1)))
        return [
            (*(100 * np.mean(own, 0)).round(1).tolist(), len(own))
            for _, own in sorted(bins.items())
        ]

    def top1_interval(self) -> tuple[float, float]:
        return self._interval(
            (at[0], self._is_hit(at, 1), 1) for at, ids in self.gold.items() if ids
        )

    def link_scores(self, seen: Container[str] = ()) -> dict[str, float]:
        """Seen and unseen count each distinct string once, at its first place."""
        with_ids = [place for place, ids in self.gold.items() if ids]
        distinct: dict[bool, dict[str, Place]] = defaultdict(dict)
        for place in with_ids:
            name = self.text(place).lower()
            distinct[name in seen].setdefault(name, place)
        exact = sum(self.chosen.get(place) == self.gold[place] for place in with_ids)
        return {
            "top1": self.top(1),
            "top5": self.top(5),
            "exact_set": percent(exact, len(with_ids)),
            "seen_top1": self.top(1, distinct[True].values()),
            "unseen_top1": self.top(1, distinct[False].values()),
        }
