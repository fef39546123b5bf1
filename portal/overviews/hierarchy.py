"""The part of a release's hierarchy that jobs have used, kept in each process."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from django.db import connection

from portal.releases.models import Concept

# What each type can be rolled up to, the narrowest first: a rank, or one of the depths below.
LEVELS = {"disease": ("subcategory", "category"), "plant": ("species", "genus", "family", "order")}
_DEPTHS = {"category": 1, "subcategory": 2}
_LINEAGES = f"""
    WITH RECURSIVE lineage AS (
        SELECT identifier, name, rank, parents FROM {Concept._meta.db_table}
        WHERE release_id = %(release)s AND identifier = ANY(%(ids)s)
        UNION
        SELECT parent.* FROM (SELECT DISTINCT unnest(parents) AS id FROM lineage) AS wanted,
        LATERAL (
            SELECT identifier, name, rank, parents FROM {Concept._meta.db_table}
            WHERE release_id = %(release)s AND identifier = wanted.id LIMIT 1
        ) AS parent
    ) SELECT * FROM lineage
"""


class Node(NamedTuple):
    name: str = ""
    rank: str = ""
    parents: tuple[str, ...] = ()


class Hierarchy:
    """It knows the concepts that it was told to learn, and their ancestors."""

    def __init__(self, release_id: int) -> None:
        self._release_id, self._lock = release_id, threading.Lock()
        self.nodes: dict[str, Node] = {}
        self.children: dict[str, list[str]] = defaultdict(list)

    def learn(self, ids: Iterable[str]) -> None:
        with self._lock:
            if not (new := [id_ for id_ in ids if id_ not in self.nodes]):
                return
            with connection.cursor() as cursor:
                cursor.execute(_LINEAGES, {"release": self._release_id, "ids": new})
                read = {id_: Node(name, rank, (*parents,)) for id_, name, rank, parents in cursor}
            # A local concept is in no release, and a file may name a parent that it lacks.
            named = (*new, *(parent for node in read.values() for parent in node.parents))
            for id_, node in (dict.fromkeys(named, Node()) | read).items():
                if self.nodes.setdefault(id_, node) is node:
                    for parent in node.parents:
                        self.children[parent].append(id_)

    def below(self, concept_id: str) -> set[str]:
        """The concept and its descendants."""
        return _reached([concept_id], lambda id_: self.children.get(id_, ()))

    def above(self, ids: Iterable[str]) -> set[str]:
        """The concepts and their ancestors."""
        return _reached(ids, lambda id_: self.nodes[id_].parents)

    def groups(self, ids: Iterable[str], level: str) -> dict[str, list[str]]:
        """Each concept's ancestors at a level, itself included. A disease often has several."""
        found = defaultdict(list)
        for group in self.above(ids):
            if self.nodes[group].rank == level or self._is_at(group, _DEPTHS.get(level, -1)):
                for member in self.below(group):
                    found[member].append(group)
        return found

    def _is_at(self, concept_id: str, depth: int) -> bool:
        parents = self.nodes[concept_id].parents
        if depth <= 0:
            return depth == 0 and not parents
        return any(self._is_at(parent, depth - 1) for parent in parents)


def _reached(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    """It ends also where a hierarchy has a cycle, as MeSH does."""
    reached = edge = set(starts)
    while edge := {other for id_ in edge for other in step(id_)} - reached:
        reached |= edge
    return reached


@lru_cache(maxsize=8)
def hierarchy_of(release_id: int) -> Hierarchy:
    return Hierarchy(release_id)
