"""What changes between two releases of a dictionary."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from dictionaries.folding import fold
from dictionaries.vocabulary import Concept, Vocabulary


class Kind(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    MERGED = "merged"
    RENAMED = "renamed"
    MOVED = "moved"


class Difference(NamedTuple):
    kind: Kind
    old: Concept | None
    new: Concept | None
    name: str = ""  # the name that moved


def differences(old: Vocabulary, new: Vocabulary) -> Iterator[Difference]:
    """A concept is merged if its id lives on as another's alternative id, and else removed."""
    old_ids = {concept.id for concept in old.concepts}
    for concept in new.concepts:
        if concept.id not in old_ids:
            yield Difference(Kind.ADDED, None, concept)
    for concept in old.concepts:
        successor = new.get(concept.id)
        if successor is None:
            yield Difference(Kind.REMOVED, concept, None)
        elif successor.id != concept.id:
            yield Difference(Kind.MERGED, concept, successor)
        elif successor.name != concept.name:
            yield Difference(Kind.RENAMED, concept, successor)
    yield from _moved_names(old, new)


def _moved_names(old: Vocabulary, new: Vocabulary) -> Iterator[Difference]:
    """Names that a concept lost and another gained. One that follows a merge has not moved."""
    before, after = _holders(old), _holders(new)
    for key, holders in before.items():
        if key in after and [c.id for _, c in holders] != [c.id for _, c in after[key]]:
            successors = [(new.get(concept.id) or concept).id for _, concept in holders]
            kept = {concept.id for _, concept in after[key]}
            gainer = next((c for _, c in after[key] if c.id not in successors), None)
            for (name, loser), successor in zip(holders, successors, strict=True):
                if gainer and successor not in kept:
                    yield Difference(Kind.MOVED, loser, gainer, name)


def _holders(vocabulary: Vocabulary) -> dict[str, list[tuple[str, Concept]]]:
    """For each folded name, the concepts that have it and their spelling of it."""
    holders = defaultdict(list)
    for concept in vocabulary.concepts:
        for key, name in {fold(name): name for name in reversed(concept.names)}.items():
            holders[key].append((name, concept))
    return holders
