"""The sentences behind a count."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotator.sentences import sentence_spans
from portal.overviews.arrays import Array, distinct
from portal.overviews.index import Index
from portal.overviews.listing import Listing

_MOST_PASSAGES = 4
_CONTEXT = 400  # characters on each side of a mention; few sentences are longer


class Place(NamedTuple):
    type: str
    start: int
    end: int


class Evidence(NamedTuple):
    position: int
    places: Sequence[Place]


def by_document(index: Index, rows: Array) -> Listing[Evidence]:
    columns = index.rows
    positions = columns.position.take(rows)

    def evidence(position: int) -> Evidence:
        own = rows[np.flatnonzero(positions == position)]
        types = (index.terms.listed[term].type for term in columns.term[own])
        places = map(Place, types, columns.start[own].tolist(), columns.end[own].tolist())
        return Evidence(position, sorted(set(places)))

    return Listing(distinct(positions), evidence)


def passages(text: str, places: Sequence[Place]) -> list[tuple[int, int]]:
    """The spans of the first few sentences that have the places, with each type among them."""
    sentences, turns = sentence_spans(text), Counter[str]()
    starts = [start for start, _ in sentences]

    def turn(place: Place) -> int:
        turns[place.type] += 1
        return turns[place.type]

    spans: list[tuple[int, int]] = []
    for _, start, end in sorted(places, key=turn):
        first, last = (sentences[max(bisect_right(starts, at) - 1, 0)] for at in (start, end - 1))
        start, end = max(first[0], start - _CONTEXT), min(last[1], end + _CONTEXT)
        met = [span for span in spans if span[0] < end and start < span[1]]
        if not met and len(spans) == _MOST_PASSAGES:
            break
        spans = [span for span in spans if span not in met]
        spans.append((min([start, *(a for a, _ in met)]), max([end, *(b for _, b in met)])))
    return sorted(spans)
