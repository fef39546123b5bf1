"""A vocabulary's names, and those learned from corpora, arranged for exact and nearest search."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from annotator.arrays import Arrays
from annotator.keys import name_key
from annotator.names import abbreviated_names, stable_hash
from annotator.normalization.encoder import Encoded, encode
from annotator.normalization.search import Search
from dictionaries.vocabulary import Concept, Vocabulary

_PARENTS = 4  # that are kept of a concept's


class LearnedName(NamedTuple):
    """A corpus links `name` to `concept` in `documents` documents."""

    name: str
    concept: str
    documents: int


class Origin(IntEnum):
    DICTIONARY = 0
    LEARNED = 1
    ABBREVIATED = 2  # "A. sativum", made from a dictionary name and matched only exactly


class Entry(NamedTuple):
    row: int  # the concept's, in the vocabulary
    origin: int
    place: int  # among the concept's names, or among the learned ones


def build_index(
    vocabulary: Vocabulary, learned: Sequence[LearnedName], table: NDArray[np.float32]
) -> Arrays:
    # Flat arrays, since an object for each of a taxonomy's million entries would take 500 MB.
    hashes, bag_hashes, fields, keys = array("Q"), array("Q"), array("i"), []
    for name, entry in _entries(vocabulary, learned):
        if key := name_key(name):
            hashes.append(stable_hash(key))
            fields.extend(entry)
            if entry.origin != Origin.ABBREVIATED:
                keys.append(key)
                # Word order does not reach the vector, so "Cancer, Breast" would be a duplicate.
                bag_hashes.append(stable_hash(f"{entry.row} {sorted(key.split())}"))

    codes, entries = np.asarray(hashes), np.asarray(fields).reshape(-1, len(Entry._fields))
    order = np.lexsort((entries[:, 1], entries[:, 0], codes))
    repeated = (np.diff(codes[order]) == 0) & ~np.diff(entries[order, :2], axis=0).any(1)
    exact = order[np.append(True, ~repeated)]
    searched = np.sort(np.unique(bag_hashes, return_index=True)[1])
    return {
        "hashes": codes[exact],
        "exact": entries[exact],
        "searched": entries[entries[:, 1] != Origin.ABBREVIATED][searched],
        **encode([keys[place] for place in searched], table)._asdict(),
        **_concept_facts(vocabulary, learned),
    }


def _entries(vocabulary: Vocabulary, learned: Sequence[LearnedName]) -> Iterator[tuple[str, Entry]]:
    """A learned name follows merged ids, and is dropped if this release lacks its concept."""
    places = defaultdict(list)
    for place, (_, concept_id, _) in enumerate(learned):
        places[vocabulary.rows.get(concept_id)].append(place)
    for row, concept in enumerate(vocabulary.concepts):
        for place, name in enumerate(concept.names):
            yield name, Entry(row, Origin.DICTIONARY, place)
        for place in places.get(row, ()):
            yield learned[place].name, Entry(row, Origin.LEARNED, place)
    for row, place, name in abbreviated_names(vocabulary):
        yield name, Entry(row, Origin.ABBREVIATED, place)


def _concept_facts(vocabulary: Vocabulary, learned: Sequence[LearnedName]) -> Arrays:
    concepts, rows = vocabulary.concepts, vocabulary.rows
    parents = np.full((len(concepts), _PARENTS), -1, np.int32)
    for row, concept in enumerate(concepts):
        own = [rows[id_] for id_ in concept.parents if id_ in rows][:_PARENTS]
        parents[row, : len(own)] = own
    popularity = np.zeros(len(concepts), np.int32)
    for _, concept_id, documents in learned:
        if concept_id in rows:
            popularity[rows[concept_id]] += documents
    children = np.bincount(parents[parents >= 0], minlength=len(concepts))
    counts = np.log1p(np.c_[popularity, children, [len(concept.synonyms) for concept in concepts]])
    kinds = np.fromiter(map(_kinds, concepts), (np.bool_, 4), len(concepts))
    return {"parents": parents, "facts": np.hstack([counts, kinds]).astype(np.float32, "C")}


def _kinds(concept: Concept) -> tuple[bool, bool, bool, bool]:
    supplementary, omim = concept.id.startswith("MESH:C"), concept.id.startswith("OMIM")
    return supplementary, omim, concept.rank == "species", has_common_name(concept)


def has_common_name(concept: Concept) -> bool:
    return bool(concept.rank) and any(map(str.islower, concept.synonyms))


class NameIndex:
    def __init__(
        self,
        arrays: Arrays,
        vocabulary: Vocabulary,
        learned: Sequence[LearnedName],
        device: torch.device,
    ) -> None:
        self.concepts, self.learned = vocabulary.concepts, learned
        self.has_taxa = any(concept.rank for concept in islice(self.concepts, 100))
        self._hashes, self._exact = arrays["hashes"], arrays["exact"]
        self.entries = arrays["searched"]  # a row for each name that is searched
        self.names = Encoded(*(arrays[field] for field in Encoded._fields))
        self.search = Search(self.names.vectors, self.entries[:, 0], device)
        # A row for each concept. Its first fact is how often the corpora mention it, as a log.
        self.parents, self.facts = arrays["parents"], arrays["facts"]
        self.preferred = self.entries[:, 0].searchsorted(np.arange(len(self.concepts)))

    def name(self, row: int, origin: int, place: int) -> str:
        if origin == Origin.LEARNED:
            return self.learned[place].name
        concept = self.concepts[row]
        return concept.synonyms[place - 1] if place else concept.name

    def exact(self, key: str) -> list[Entry]:
        code = np.uint64(stable_hash(key))
        first, stop = self._hashes.searchsorted(code), self._hashes.searchsorted(code, "right")
        return list(map(Entry._make, self._exact[first:stop].tolist()))
