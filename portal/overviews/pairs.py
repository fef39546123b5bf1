"""Which plants and diseases are named together."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from django.http import QueryDict
from rest_framework import serializers

from portal.overviews.arrays import Array, distinct, flags, joined, paired, tallied, unpaired
from portal.overviews.blocks import Term
from portal.overviews.counts import documents_of_groups
from portal.overviews.filters import levels_from, parameters
from portal.overviews.listing import Listing
from portal.overviews.selection import Selection

AXES = ("plant", "disease")
SCOPES = ("sentence", "abstract")
SORTS = (*AXES, "documents", "association")
_GROUP_BITS = _SENTENCE_BITS = 20


class ScopeSerializer(serializers.Serializer[Any]):
    scope = serializers.ChoiceField(SCOPES, default=SCOPES[0], help_text="What the two share.")


class SortSerializer(serializers.Serializer[Any]):
    sort = serializers.ChoiceField(SORTS, default="documents")


class PairSerializer(serializers.Serializer[Any]):
    plant = serializers.CharField(max_length=100, help_text="Its id.")
    disease = serializers.CharField(max_length=100, help_text="Its id.")


class Pair(NamedTuple):
    plant: str
    plant_name: str
    disease: str
    disease_name: str
    documents: int
    plant_documents: int
    disease_documents: int
    association: float


class Cooccurrence:
    """A pair's count is of documents, however many of their sentences have it."""

    def __init__(self, selection: Selection, scope: str, levels: Mapping[str, str]) -> None:
        self.selection, self.scope, self.levels = selection, scope, levels
        self._index = selection.index
        self._groupings = [self._index.terms.grouping(axis, levels[axis]) for axis in AXES]

    @classmethod
    def asked(cls, selection: Selection, query: QueryDict) -> Self:
        return cls(selection, parameters(ScopeSerializer, query)["scope"], levels_from(query))

    def _units(self, rows: Array) -> Array:
        """The sentence or the document of each row, as a number that starts with the position."""
        units = self._index.rows.position.take(rows).astype(np.int64) << _SENTENCE_BITS
        return units | self._index.rows.sentence.take(rows) if self.scope == "sentence" else units

    @cached_property
    def _named(self) -> list[Array]:
        return [self.selection.naming(self.selection.counted(axis)) for axis in AXES]

    @cached_property
    def _counted(self) -> tuple[Array, Array, Array]:
        """Each pair's plant, disease and number of documents, by the names of the two."""
        index = self._index
        positions = [index.rows.position.take(rows) for rows in self._named]
        both = self.selection.documents & flags(positions[0], index.size)
        both &= flags(positions[1], index.size)
        sides = []
        for rows, own, grouping in zip(self._named, positions, self._groupings, strict=True):
            rows = np.compress(both.take(own), rows)
            owners, groups = grouping.of(index.rows.term.take(rows))
            keys = distinct(self._units(rows)[owners] << _GROUP_BITS | groups)
            sides.append((keys >> _GROUP_BITS, keys & (2**_GROUP_BITS - 1)))
        (plant_units, plants), (disease_units, diseases) = sides
        left, right = joined(plant_units, disease_units)
        pairs = plants[left] << _GROUP_BITS | diseases[right]
        with_positions = distinct(pairs * index.size + (plant_units[left] >> _SENTENCE_BITS))
        pairs, counts = tallied(with_positions // max(index.size, 1))
        return pairs >> _GROUP_BITS, pairs & (2**_GROUP_BITS - 1), counts

    @cached_property
    def _alone(self) -> list[Array]:
        """How many documents name each group. A concept filter would make every pair look usual."""
        totals = []
        for rows, grouping in zip(self._named, self._groupings, strict=True):
            groups, positions = documents_of_groups(self._index, rows, grouping)
            counted = np.compress(self.selection.background.take(positions), groups)
            totals.append(np.bincount(counted, minlength=len(grouping.groups)))
        return totals

    @cached_property
    def _association(self) -> Array:
        """The information component of Norén et al. 2013 (Stat Methods Med Res 22:57).

        It is log2 of the count over the count expected by chance. Half a document is added to
        both, so that one chance meeting of two rare names does not rank first.
        """
        plants, diseases, counts = self._counted
        total = max(np.count_nonzero(self.selection.background), 1)
        expected = self._alone[0][plants] * self._alone[1][diseases] / total
        return np.asarray(np.log2((counts + 0.5) / (expected + 0.5)))

    def _pair(self, at: int) -> Pair:
        plant, disease, count = (int(column[at]) for column in self._counted)
        return Pair(
            *self._groupings[0].groups[plant][1:],
            *self._groupings[1].groups[disease][1:],
            count,
            int(self._alone[0][plant]),
            int(self._alone[1][disease]),
            round(float(self._association[at]), 2),
        )

    def pairs(self, sort: str = "documents") -> Listing[Pair]:
        plants, diseases, counts = self._counted
        most = counts.max(initial=0)
        if sort == "association":
            ranks = np.rint((100 - self._association) * 1e6)
        else:
            ranks = {"documents": most - counts, "plant": plants, "disease": diseases}[sort]
        order = unpaired(np.sort(paired(ranks, np.arange(len(counts)))))[1]
        return Listing(order, self._pair)

    def grid(self, height: int, width: int) -> tuple[list[Term], list[Term], list[Pair]]:
        """The plants and diseases that are most often in a pair, and the pairs among them."""
        *sides, counts = self._counted
        shown, axes = np.ones(len(counts), bool), []
        for side, grouping, most in zip(sides, self._groupings, (height, width), strict=True):
            totals = np.bincount(side[shown], counts[shown], len(grouping.groups))
            top = np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals))]
            shown &= flags(top, len(totals))[side]
            axes.append([grouping.groups[at] for at in top])
        return axes[0], axes[1], list(Listing(np.flatnonzero(shown), self._pair))

    def evidence(self, plant: str, disease: str) -> Array:
        """The rows of the mentions that make up a pair."""
        selection = self.selection
        sides = [
            selection.within(selection.naming(selection.counted(axis) & grouping.holding(id_)))
            for axis, grouping, id_ in zip(AXES, self._groupings, (plant, disease), strict=True)
        ]
        units = [self._units(rows) for rows in sides]
        return np.concatenate(
            [sides[0][np.isin(units[0], units[1])], sides[1][np.isin(units[1], units[0])]]
        )
