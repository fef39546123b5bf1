"""Sorting a system's mistakes into kinds."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from annotator.evaluation.metrics import Comparison, Place


class Kind(StrEnum):
    MISSED = "missed"
    SPURIOUS = "spurious"
    BOUNDARY = "wrong_boundary"
    CONCEPT = "wrong_concept"


class Mistake(NamedTuple):
    kind: Kind
    gold: Place | None
    predicted: Place | None


def mistakes(comparison: Comparison) -> Iterator[Mistake]:
    """A gold span and a predicted one that overlap, and match no other, are one wrong boundary."""
    gold, predicted = comparison.gold, comparison.predicted
    unmatched: dict[str, list[Place]] = defaultdict(list)
    for place in sorted(predicted.keys() - gold.keys()):
        unmatched[place[0]].append(place)
    explained: set[Place] = set()
    for place, ids in gold.items():
        document, start, end = place
        if place in predicted:
            if ids and comparison.chosen[place] != ids:
                yield Mistake(Kind.CONCEPT, place, place)
        elif overlapping := [p for p in unmatched[document] if p[1] < end and start < p[2]]:
            explained.update(overlapping)
            yield Mistake(Kind.BOUNDARY, place, overlapping[0])
        else:
            yield Mistake(Kind.MISSED, place, None)
    for places in unmatched.values():
        yield from (
            Mistake(Kind.SPURIOUS, None, place) for place in places if place not in explained
        )
