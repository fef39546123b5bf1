"""The mentions that nobody has looked at yet, with like mentions as one item."""

from typing import Any, NamedTuple

import numpy as np
from rest_framework import serializers

from portal.overviews.arrays import tallied
from portal.overviews.selection import Selection

ORDERS = ("uncertain", "frequent")
_STEPS, _STEP_BITS = 100, 7  # scores that a page shows alike count as equal


class OrderSerializer(serializers.Serializer[Any]):
    order = serializers.ChoiceField(
        ORDERS, default=ORDERS[0], help_text="The least certain first, or the most frequent."
    )


class Item(NamedTuple):
    """Like mentions, and the place of the least certain."""

    position: int
    type: str
    start: int
    end: int
    score: float
    mentions: int


class Queue:
    def __init__(self, selection: Selection, order: str = "uncertain") -> None:
        self._index = index = selection.index
        rows, terms = index.rows, index.terms
        wanted = np.ones(len(terms.listed), bool)
        if selection.filters.type:
            wanted = terms.of_type(selection.filters.type)
        if selection.concepts:
            wanted = wanted & np.any([terms.below(c) for c in selection.concepts], axis=0)
        waiting = selection.sure & rows.first & (rows.correction == 0) & wanted.take(rows.term)
        self._rows = selection.within(np.flatnonzero(waiting))
        self._likes = rows.like.take(self._rows)
        steps = np.rint(rows.score.take(self._rows).clip(0, 1) * _STEPS).astype(np.int64)
        keys = np.sort(self._likes << _STEP_BITS | steps)
        self._items, self._counts = tallied(keys >> _STEP_BITS)
        least = keys[np.cumsum(self._counts) - self._counts] % 2**_STEP_BITS
        by = (least, -self._counts) if order == "frequent" else (-self._counts, least)
        self._order = np.lexsort(by)
        self.mentions = len(self._rows)

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, part: slice) -> list[Item]:
        index, chosen = self._index, self._order[part]
        likes = self._items[chosen]
        # Their low bits are quick to look up, and leave few rows to compare.
        near = self._rows[np.isin(self._likes & 0xFFFF, likes & 0xFFFF, kind="table")]
        rows, near_likes, items = index.rows, index.rows.like.take(near), []
        for like, count in zip(likes, self._counts[chosen].tolist(), strict=True):
            own = near[near_likes == like]
            at = own[np.argmin(rows.score[own])]
            entity_type = index.terms.listed[rows.term[at]].type
            place = int(rows.start[at]), int(rows.end[at])
            score = round(float(rows.score[at]), 4)
            items.append(Item(int(rows.position[at]), entity_type, *place, score, count))
        return items
