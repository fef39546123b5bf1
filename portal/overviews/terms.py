"""The concepts that a job's mentions name, numbered, and the groups that they roll up to."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotator.entity_types import ENTITY_TYPES
from portal.overviews.arrays import Array, run_starts, spread
from portal.overviews.blocks import Term
from portal.overviews.hierarchy import Hierarchy, hierarchy_of

TYPE_CODES = {name: code for code, name in enumerate(ENTITY_TYPES)}


class Grouping(NamedTuple):
    """The groups of one type at one level, in the order of their names."""

    groups: list[Term]
    members: Array  # every term's groups, one term after another
    bounds: Array  # where each term's start in `members`

    def beside(self, units: Array, terms: Array) -> tuple[Array, Array]:
        """Each term's groups, beside its unit. Repeats that stand together are given once."""
        once = run_starts(units, terms)
        units, terms = units.take(once), terms.take(once)
        if np.diff(self.bounds).max(initial=1) == 1:
            return units, np.append(self.members, 0)[self.bounds[:-1]].take(terms)
        owners, places = spread(self.bounds.take(terms), self.bounds[1:].take(terms))
        return units.take(owners), self.members.take(places)

    def holding(self, concept_id: str) -> Array:
        """For each term, whether it is in the concept's group."""
        wanted = np.array([group.id == concept_id for group in self.groups], bool)
        before = np.concatenate(([0], np.cumsum(wanted[self.members])))
        return np.asarray(np.diff(before[self.bounds]), bool)


class Terms:
    """It never changes, so what it works out is kept. A term's number is its place."""

    def __init__(self, releases: Mapping[str, int], terms: Iterable[Term] = ()) -> None:
        self.releases, self.listed = releases, list(terms)
        self.types = np.array([TYPE_CODES[term.type] for term in self.listed], np.int8)
        self.linked = np.array([bool(term.id) for term in self.listed], bool)
        self._groupings: dict[tuple[str, str], Grouping] = {}

    def of_type(self, entity_type: str) -> Array:
        return np.equal(self.types, TYPE_CODES[entity_type])

    def ids(self, entity_type: str) -> list[str]:
        return [term.id for term in self.listed if term.type == entity_type and term.id]

    @cached_property
    def hierarchies(self) -> dict[str, Hierarchy]:
        found = {name: hierarchy_of(release_id) for name, release_id in self.releases.items()}
        for name, hierarchy in found.items():
            hierarchy.learn(self.ids(name))
        return found

    @cached_property
    def lineages(self) -> set[str]:
        """The ids of the concepts and their ancestors."""
        return {id_ for name, own in self.hierarchies.items() for id_ in own.above(self.ids(name))}

    def below(self, concept: Term) -> Array:
        """For each term, whether it is the concept or a descendant."""
        known = concept.type in self.releases
        ids = self.hierarchies[concept.type].below(concept.id) if known else ()
        return np.array([term.id in ids for term in self.listed], bool)

    def grouping(self, entity_type: str, level: str = "") -> Grouping:
        """A concept with no ancestor at the level is a group of its own."""
        if (entity_type, level) not in self._groupings:
            each = self._groups(entity_type, level)
            by_id = {group.id: group for own in each for group in own}
            groups = sorted(by_id.values(), key=lambda group: (group.name.casefold(), group.id))
            places = {group.id: place for place, group in enumerate(groups)}
            members = np.array([places[group.id] for own in each for group in own], np.int32)
            bounds = np.cumsum([0, *map(len, each)])
            self._groupings[entity_type, level] = Grouping(groups, members, bounds)
        return self._groupings[entity_type, level]

    def _groups(self, entity_type: str, level: str) -> list[list[Term]]:
        above: dict[str, list[Term]] = {}
        if level and entity_type in self.releases:
            hierarchy = self.hierarchies[entity_type]
            for id_, groups in hierarchy.groups(self.ids(entity_type), level).items():
                above[id_] = [Term(entity_type, own, hierarchy.nodes[own].name) for own in groups]
        return [
            above.get(term.id, [term]) if term.type == entity_type and term.id else []
            for term in self.listed
        ]
