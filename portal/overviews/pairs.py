"""Which plants and diseases are named together."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from django.http import QueryDict
from rest_framework import serializers

from dictionaries.files import InputError
from portal.overviews.arrays import Array, distinct, flags, paired, spread, tallied, unpaired
from portal.overviews.blocks import Term
from portal.overviews.counts import document_counts
from portal.overviews.filters import levels_from, parameters
from portal.overviews.listing import Listing
from portal.overviews.selection import Selection

AXES = ("plant", "disease")
SCOPES = ("sentence", "abstract")
SORTS = (*AXES, "documents", "association")
MAX_MEETINGS = 20_000_000  # of a plant and a disease, since each takes memory to count
_POSITION_BITS = 24


class ScopeSerializer(serializers.Serializer[Any]):
    scope = serializers.ChoiceField(SCOPES, default=SCOPES[0], help_text="What the two share.")


class SortSerializer(serializers.Serializer[Any]):
    sort = serializers.ChoiceField(SORTS, default="documents")


class PairSerializer(serializers.Serializer[Any]):
    plant = serializers.CharField(max_length=100, help_text="Its id.")
    disease = serializers.CharField(max_length=100, help_text="Its id.")


def asked_pair(selection: Selection, query: QueryDict) -> list[Term]:
    asked = parameters(PairSerializer, query)
    return [selection.concept_or_404(asked[axis]) for axis in AXES]


class Pair(NamedTuple):
    plant: str
    plant_name: str
    disease: str
    disease_name: str
    documents: int
    plant_documents: int
    disease_documents: int
    association: float


def _joined(units: Array, ordered: Array) -> tuple[Array, Array]:
    """The places in `units` and in the sorted `ordered` of every two that are equal."""
    counts = np.bincount(ordered, minlength=units.max(initial=0) + 1)
    stops, counts = np.cumsum(counts).take(units), counts.take(units)
    if counts.sum() > MAX_MEETINGS:
        raise InputError(
            f"Plants and diseases meet more than {MAX_MEETINGS:,} times in these documents. "
            "Filter them, or count within sentences."
        )
    return spread(stops - counts, stops)


class Cooccurrence:
    """A pair's count is of documents, however many of their sentences have it."""

    def __init__(self, selection: Selection, scope: str, levels: Mapping[str, str]) -> None:
        self.selection, self.scope, self.levels = selection, scope, levels
        self._index = selection.index
        self._groupings = [self._index.terms.grouping(axis, levels[axis]) for axis in AXES]

    @classmethod
    def asked(cls, selection: Selection, query: QueryDict) -> Self:
        return cls(selection, parameters(ScopeSerializer, query)["scope"], levels_from(query))

    @cached_property
    def _units(self) -> Array:
        """The sentence or the document of each row, as a small number."""
        return self._index.sentences if self.scope == "sentence" else self._index.rows.position

    def _together(self, *sides: Array) -> list[Array]:
        """Those rows of each side whose unit has a row of the other."""
        units, size = [self._units.take(rows) for rows in sides], self._units.max(initial=0) + 1
        shared = flags(units[0], size) & flags(units[1], size)
        return [np.compress(shared.take(own), rows) for own, rows in zip(units, sides, strict=True)]

    @cached_property
    def _paired(self) -> list[Array]:
        """The rows that are in any pair, were there no filter by concept."""
        selection, terms = self.selection, self._index.terms
        named = (selection.naming(terms.of_type(axis) & terms.linked) for axis in AXES)
        return self._together(*(selection.within(rows, selection.background) for rows in named))

    @cached_property
    def _listed(self) -> list[Array]:
        """Those of them whose concepts the table lists."""
        if not self.selection.concepts:
            return self._paired
        return [
            np.compress(self.selection.counted(axis).take(self._index.rows.term.take(rows)), rows)
            for axis, rows in zip(AXES, self._paired, strict=True)
        ]

    @cached_property
    def _counted(self) -> tuple[Array, Array, Array]:
        """Each pair's plant, disease and number of documents, by the names of the two."""
        columns, sides = self._index.rows, []
        positions = np.zeros(self._units.max(initial=0) + 1, np.int32)
        for listed, grouping in zip(self._listed, self._groupings, strict=True):
            rows = self.selection.within(listed) if self.selection.concepts else listed
            units = self._units.take(rows)
            positions[units] = columns.position.take(rows)
            units, groups = grouping.beside(units, columns.term.take(rows))
            sides.append(unpaired(distinct(paired(units, groups))))
        (plant_units, plants), (disease_units, diseases) = sides
        left, right = _joined(plant_units, disease_units)
        width = len(self._groupings[1].groups)
        pairs = plants.take(left) * width + diseases.take(right)
        once = distinct(pairs << _POSITION_BITS | positions.take(plant_units).take(left))
        pairs, counts = tallied(once >> _POSITION_BITS)
        return *np.divmod(pairs, width), counts

    @cached_property
    def _totals(self) -> list[Array]:
        """In how many documents each group is in any pair."""
        return [
            document_counts(self._index, rows, grouping)
            for rows, grouping in zip(self._listed, self._groupings, strict=True)
        ]

    @cached_property
    def _association(self) -> Array:
        """The information component of pharmacovigilance.

        It is log2 of the count over the count expected by chance among the documents that have
        any pair. Half a document is added to both, so that one meeting of two rare names does not
        rank first.
        """
        plants, diseases, counts = self._counted
        total = len(distinct(self._index.rows.position.take(self._paired[0])))
        expected = self._totals[0][plants] * self._totals[1][diseases] / max(total, 1)
        return np.asarray(np.log2((counts + 0.5) / (expected + 0.5)))

    def _pair(self, at: int) -> Pair:
        plant, disease, count = (int(column[at]) for column in self._counted)
        return Pair(
            *self._groupings[0].groups[plant][1:],
            *self._groupings[1].groups[disease][1:],
            count,
            int(self._totals[0][plant]),
            int(self._totals[1][disease]),
            round(float(self._association[at]), 2),
        )

    def pairs(self, sort: str = "documents") -> Listing[Pair]:
        plants, diseases, counts = self._counted
        ranks = dict(zip(SORTS, (plants, diseases, -counts, -self._association), strict=True))
        return Listing(np.argsort(ranks[sort], kind="stable"), self._pair)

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

    def evidence(self, plant: Term, disease: Term) -> Array:
        """The rows of the mentions that make up a pair."""
        selection = self.selection
        sides = [
            selection.within(selection.naming(selection.counted(axis) & grouping.holding(term.id)))
            for axis, grouping, term in zip(AXES, self._groupings, (plant, disease), strict=True)
        ]
        return np.concatenate(self._together(*sides))
