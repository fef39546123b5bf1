"""Concepts, and the vocabulary that holds those of one dictionary release."""

import datetime
from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct


class Concept(Struct, frozen=True, array_like=True, gc=False):
    id: str
    name: str
    synonyms: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    alternative_ids: tuple[str, ...] = ()  # other dictionaries' ids, and ids merged into this one
    definition: str = ""
    rank: str = ""  # a taxon's: genus, species and so on

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.synonyms)


class Vocabulary(Struct, frozen=True, dict=True):
    source: str  # a key of `sources.SOURCES`
    checksum: str  # of the file that it was read from
    date: datetime.date | None
    concepts: Sequence[Concept]

    @cached_property
    def rows(self) -> dict[str, int]:
        """The place in `concepts` of each id, alternative and merged ones included."""
        rows = {old: row for row, c in enumerate(self.concepts) for old in c.alternative_ids}
        return rows | {concept.id: row for row, concept in enumerate(self.concepts)}

    def get(self, concept_id: str) -> Concept | None:
        row = self.rows.get(concept_id)
        return None if row is None else self.concepts[row]


def distinct(values: list[str], *, besides: str = "") -> tuple[str, ...]:
    """Trimmed values in their order, without blanks, repeats or the value `besides`."""
    return tuple(v for v in dict.fromkeys(map(str.strip, values)) if v and v != besides)
