"""How often concepts and years occur in a selection."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from portal.overviews.arrays import Array, distinct, paired
from portal.overviews.index import Index
from portal.overviews.listing import Listing
from portal.overviews.selection import Selection
from portal.overviews.terms import Grouping


class ConceptCount(NamedTuple):
    type: str
    id: str
    name: str
    documents: int
    mentions: int


def document_counts(index: Index, rows: Array, grouping: Grouping) -> Array:
    """In how many documents the rows have each group."""
    positions, groups = grouping.beside(index.rows.position.take(rows), index.rows.term.take(rows))
    return np.bincount(distinct(paired(groups, positions)) >> 32, minlength=len(grouping.groups))


def concept_counts(
    selection: Selection, entity_type: str, level: str = ""
) -> Listing[ConceptCount]:
    """The concepts of a type, or their groups, with those in the most documents first."""
    index = selection.index
    grouping = index.terms.grouping(entity_type, level)
    rows = selection.within(selection.naming(selection.counted(entity_type)))
    documents = document_counts(index, rows, grouping)
    of_terms = np.bincount(index.rows.term.take(rows), minlength=len(index.terms.listed))
    mentions = np.bincount(
        grouping.members, of_terms.repeat(np.diff(grouping.bounds)), len(documents)
    )
    order = np.lexsort((-mentions, -documents))[: np.count_nonzero(documents)]
    return Listing(
        order, lambda at: ConceptCount(*grouping.groups[at], int(documents[at]), int(mentions[at]))
    )


def all_concept_counts(selection: Selection, levels: Mapping[str, str]) -> Listing[ConceptCount]:
    """One type after another."""
    each = [concept_counts(selection, name, levels[name]) for name in selection.types]
    order = [(own, at) for own in each for at in own.order.tolist()]
    return Listing(np.arange(len(order)), lambda at: order[at][0].row(order[at][1]))


def year_counts(selection: Selection) -> dict[int, int]:
    counts = np.bincount(selection.index.years[selection.documents])
    return {year: int(counts[year]) for year in np.flatnonzero(counts).tolist() if year}
