"""What speaks for each of a name's nearest concepts, as numbers that the ranker weighs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from annotator.keys import name_key
from annotator.normalization.encoder import UNIT, Encoded, encode
from annotator.normalization.index import Entry, NameIndex, Origin
from annotator.normalization.search import DEPTH

_Columns = list[NDArray[Any]]  # each with a row for each name and a column for each candidate


class Shortlists(NamedTuple):
    """A row for each name, and in it a place for each candidate."""

    concepts: NDArray[np.int32]  # their rows in the vocabulary, or -1 past the last
    matched: list[list[str]]  # the concept's closest name
    evidence: NDArray[np.float64]
    exact: list[list[Entry]]  # the entries that have the name's key


def shortlist(names: Sequence[str], index: NameIndex, table: NDArray[np.float32]) -> Shortlists:
    keys = list(map(name_key, names))
    asked, exact = encode(keys, table), list(map(index.exact, keys))
    nearest = index.search.nearest(asked.vectors)
    entries = index.entries[nearest]
    concepts = np.where(nearest < 0, -1, entries[..., 0])
    matched = [[index.name(*entry) for entry in own] for own in entries.tolist()]
    preferred = index.preferred[concepts].clip(max=len(index.entries) - 1)
    columns = [
        entries[..., 1] == Origin.LEARNED,
        *_exactness(names, exact, concepts, matched, index),
        *_likeness(asked, index.names, nearest),
        *_likeness(asked, index.names, preferred),
        *_spelling(names, matched),
        *_kinship(concepts, index),
        *np.moveaxis(index.facts[concepts], 2, 0),
        np.array([[name.isupper()] for name in names]),
        np.log1p((asked.words > 0).sum(1, keepdims=True)),
    ]
    evidence = np.stack(np.broadcast_arrays(*columns), 2, dtype=float)
    return Shortlists(concepts, matched, evidence, exact)


def _exactness(
    names: Sequence[str],
    exact: list[list[Entry]],
    concepts: NDArray[np.int32],
    matched: list[list[str]],
    index: NameIndex,
) -> _Columns:
    """Whether the name is a concept's own, and how often corpora say so. This amends `matched`."""
    listed, preferred, same_case, votes = np.zeros((4, *concepts.shape))
    for at, (name, entries, rows) in enumerate(zip(names, exact, concepts.tolist(), strict=True)):
        for entry in reversed(entries):  # the dictionary's spelling is the one to show
            if entry.row in rows and entry.origin != Origin.ABBREVIATED:
                place = at, rows.index(entry.row)
                matched[at][place[1]] = own = index.name(*entry)
                same_case[place] = own[1:] == name[1:] or own.istitle() > name.isupper()
                if entry.origin == Origin.LEARNED:
                    votes[place] = index.learned[entry.place].documents
                else:
                    listed[place], preferred[place] = 1, entry.place == 0
    total = votes.sum(1, keepdims=True)
    rivals = [np.log1p(own.sum(1, keepdims=True) - own) for own in (listed, preferred, votes)]
    return [listed, preferred, same_case, np.log1p(votes), votes / (total + 0.5), *rivals]


def _likeness(asked: Encoded, known: Encoded, names: NDArray[np.int64]) -> _Columns:
    """Of the vectors, and then word by word: how much of each side does the other account for?"""
    cosines = _cosines(known.vectors[names], asked.vectors[:, None])[..., 0]
    theirs, ours = known.words[names], asked.words
    pairs = _cosines(known.word_vectors[theirs.reshape(len(names), -1)], asked.word_vectors[ours])
    pairs = np.ascontiguousarray(pairs.reshape(*theirs.shape, -1).transpose(2, 3, 0, 1))
    columns = [cosines, cosines.max(1, keepdims=True) - cosines, pairs[:, 0].max(0)]
    for side, words, found in (
        (known, theirs.transpose(2, 0, 1), pairs.max(1)),
        (asked, ours.T[..., None], pairs.max(0)),
    ):
        weights = side.weights[words].astype(float)
        columns += [
            (found * weights).sum(0) / (weights.sum(0) + 1e-6),
            np.where(words > 0, found, 1).min(0),
            (side.subtypes[words] & (found < 0.9)).any(0),
        ]
    return columns


def _cosines(left: NDArray[np.int8], right: NDArray[np.int8]) -> NDArray[np.float32]:
    products = left.astype(np.float32) @ right.astype(np.float32).transpose(0, 2, 1)
    return np.asarray(products / UNIT**2)


def _spelling(names: Sequence[str], matched: list[list[str]]) -> _Columns:
    ours = [name for name in map(str.lower, names) for _ in range(DEPTH)]
    theirs = [name.lower() for own in matched for name in own]
    ratios = process.cpdist(ours, theirs, scorer=fuzz.ratio).reshape(-1, DEPTH) / 100
    return [ratios, (ratios > 0.9) * (ratios - 0.9) * 10]


def _kinship(concepts: NDArray[np.int32], index: NameIndex) -> _Columns:
    """Its place in the hierarchy among the other candidates, of which the nearest count most."""
    child_of = (index.parents[concepts].transpose(2, 0, 1)[..., None] == concepts[:, None]).any(0)
    weights = (concepts >= 0) / np.arange(1, DEPTH + 1)
    child_of &= concepts[:, None] >= 0
    return [(child_of * weights[..., None]).sum(1), (child_of * weights[:, None]).sum(2)]
