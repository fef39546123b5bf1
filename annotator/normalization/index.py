"""A vocabulary's names, and those learned from corpora, arranged for exact and nearest search."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from annotator.arrays import Arrays
from annotator.keys import name_key
from annotator.names import abbreviated_names, stable_hash
from annotator.normalization.encoder import encode
from dictionaries.vocabulary import Vocabulary

_BLOCK = 50_000  # names encoded at a time


class LearnedName(NamedTuple):
    """A corpus's annotators linked `name` to `concept` in `documents` documents."""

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
    hashes, bag_hashes, fields, bags = array("Q"), array("Q"), array("i"), []
    for name, entry in _entries(vocabulary, learned):
        if key := name_key(name):
            hashes.append(stable_hash(key))
            fields.extend(entry)
            if entry.origin != Origin.ABBREVIATED:
                # Word order does not reach the vector, so "Cancer, Breast" would be a duplicate.
                bags.append(" ".join(sorted(key.split())))
                bag_hashes.append(stable_hash(f"{entry.row} {bags[-1]}"))

    codes, entries = np.asarray(hashes), np.asarray(fields).reshape(-1, len(Entry._fields))
    exact = np.unique(np.c_[codes, entries[:, :2].astype(np.uint64)], axis=0, return_index=True)[1]
    nearest = np.sort(np.unique(bag_hashes, return_index=True)[1])
    vectors = np.empty((len(nearest), table.shape[1]), np.float32)
    for at in range(0, len(nearest), _BLOCK):
        vectors[at : at + _BLOCK] = encode([bags[i] for i in nearest[at : at + _BLOCK]], table)
    return {
        "hashes": codes[exact],
        "exact": entries[exact],
        "vectors": vectors,
        "nearest": entries[entries[:, 1] != Origin.ABBREVIATED][nearest],
    }


def _entries(vocabulary: Vocabulary, learned: Sequence[LearnedName]) -> Iterator[tuple[str, Entry]]:
    for row, concept in enumerate(vocabulary.concepts):
        for place, name in enumerate(concept.names):
            yield name, Entry(row, Origin.DICTIONARY, place)
    for row, place, name in abbreviated_names(vocabulary):
        yield name, Entry(row, Origin.ABBREVIATED, place)
    # A learned name follows merged ids, and is dropped if this release lacks its concept.
    for place, (name, concept_id, _) in enumerate(learned):
        if concept_id in vocabulary.rows:
            yield name, Entry(vocabulary.rows[concept_id], Origin.LEARNED, place)


class NameIndex:
    def __init__(
        self,
        arrays: Arrays,
        vocabulary: Vocabulary,
        learned: Sequence[LearnedName],
        device: torch.device,
    ) -> None:
        self._hashes, self._exact = arrays["hashes"], arrays["exact"]
        self._vectors = torch.from_numpy(arrays["vectors"]).to(device)
        self._nearest = arrays["nearest"]
        self.concepts, self.learned = vocabulary.concepts, learned
        self.popularity: Counter[int] = Counter()  # by row: its documents in the corpora
        for row, _, place in self._exact[self._exact[:, 1] == Origin.LEARNED].tolist():
            self.popularity[row] += learned[place].documents

    def name(self, entry: Entry) -> str:
        if entry.origin == Origin.LEARNED:
            return self.learned[entry.place].name
        return self.concepts[entry.row].names[entry.place]

    def exact(self, key: str) -> list[Entry]:
        code = np.uint64(stable_hash(key))
        first, stop = self._hashes.searchsorted(code), self._hashes.searchsorted(code, "right")
        return list(map(Entry._make, self._exact[first:stop].tolist()))

    def nearest(
        self, vectors: NDArray[np.float32], depth: int
    ) -> Iterator[Iterator[tuple[Entry, float]]]:
        """For each vector, the closest names with their cosines."""
        for queries in torch.from_numpy(vectors).to(self._vectors.device).split(64):
            found = (queries @ self._vectors.T).topk(min(depth, len(self._vectors))).indices
            # A matrix product rounds differently for each batch; these sums do not.
            cosines = (self._vectors[found] * queries[:, None]).sum(2).tolist()
            for entries, row in zip(self._nearest[found.cpu()].tolist(), cosines, strict=True):
                yield zip(map(Entry._make, entries), row, strict=True)
