"""The documents and mentions of a job that some filters leave."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from django.http import Http404

from portal.corrections.models import reviewed_positions
from portal.jobs.models import Job
from portal.overviews import words
from portal.overviews.arrays import Array, flags
from portal.overviews.blocks import Term
from portal.overviews.filters import Filters
from portal.overviews.index import Index, index_of
from portal.releases.models import Concept
from portal.releases.search import resolve, search_all

_SEARCHED = 500  # of a release's best matches for what is typed


class Selection:
    def __init__(self, job: Job, filters: Filters) -> None:
        self.job, self.filters = job, filters

    @cached_property
    def index(self) -> Index:
        return index_of(self.job)

    @property
    def types(self) -> list[str]:
        return [name for name in self.index.terms.releases if self.filters.type in ("", name)]

    @cached_property
    def concepts(self) -> list[Term]:
        return self._named(self.filters.concept)

    def concept_or_404(self, concept_id: str) -> Term:
        [term] = self._named([concept_id])
        if not term.type:
            raise Http404("The job's releases have no such concept.")
        return term

    def _named(self, ids: Sequence[str]) -> list[Term]:
        """The concepts of some ids. One that the job's releases lack has no type."""
        if not ids:
            return []
        terms = self.index.terms
        types = {release_id: name for name, release_id in terms.releases.items()}
        found = {term.id: term for term in terms.listed if term.id in ids}
        others = [id_ for id_ in ids if id_ not in found and id_.isprintable()]
        resolved = resolve(self.job.releases(), others) if others else {}
        for id_, concept in resolved.items():
            found[id_] = Term(types[concept.release_id], concept.identifier, concept.name)
        return [found.get(id_, Term("", id_, id_)) for id_ in ids]

    def suggestions(self, typed: str, most: int = 8) -> list[Concept]:
        """The concepts by that name or id that the job has mentions of, or of descendants of."""
        found, used = search_all(self.job.releases(), typed, _SEARCHED), self.index.terms.lineages
        return [concept for concept in found if concept.identifier in used][:most]

    @cached_property
    def sure(self) -> Array:
        """For each row, whether it is a mention with a high enough score."""
        index = self.index
        if not self.filters.min_score:
            return index.live
        high = index.rows.score >= np.float32(self.filters.min_score)
        return np.asarray(index.live & high & index.terms.linked.take(index.rows.term))

    def naming(self, terms: Array) -> Array:
        """The rows of mentions of some terms, whatever their documents."""
        return np.flatnonzero(self.sure & terms.take(self.index.rows.term))

    def within(self, rows: Array, documents: Array | None = None) -> Array:
        """Those of the rows that are in the selected documents, or in some others."""
        if not self.filters.given:
            return rows
        documents = self.documents if documents is None else documents
        return np.compress(documents.take(self.index.rows.position.take(rows)), rows)

    def _having(self, rows: Array) -> Array:
        return flags(self.index.rows.position.take(rows), self.index.size)

    @cached_property
    def background(self) -> Array:
        """For each position, whether its document passes the filters other than concepts."""
        index, filters = self.index, self.filters
        passing = index.annotated.copy()
        if filters.year_from or filters.year_to:
            first, last = filters.year_from or 1, filters.year_to or 9999
            passing &= (index.years >= first) & (index.years <= last)
        if filters.changed_since:
            passing &= index.changed >= filters.changed_since.timestamp()
        if filters.q:
            passing &= words.having_all(self.job, filters.q, index.size)
        if filters.reviewed:
            passing &= np.isin(np.arange(index.size), reviewed_positions(self.job))
        if filters.type:
            passing &= self._having(self.naming(index.terms.of_type(filters.type)))
        elif filters.min_score:
            passing &= self._having(np.flatnonzero(self.sure))
        return passing

    @cached_property
    def _below(self) -> list[Array]:
        return [self.index.terms.below(concept) for concept in self.concepts]

    @cached_property
    def documents(self) -> Array:
        """For each position, whether its document is selected."""
        selected = self.background
        for terms in self._below:
            selected = selected & self._having(self.naming(terms))
        return selected

    @cached_property
    def positions(self) -> Sequence[int]:
        """With no filter, those of all documents, annotated or not."""
        if not self.filters.given:
            return range(1, self.job.total + 1)
        return list(np.flatnonzero(self.documents).tolist())

    def counted(self, entity_type: str) -> Array:
        """For each term, whether tables list it: filtering by a concept narrows its own type's."""
        terms = self.index.terms
        own = [t for c, t in zip(self.concepts, self._below, strict=True) if c.type == entity_type]
        return np.asarray(np.any(own, 0) if own else terms.of_type(entity_type) & terms.linked)
