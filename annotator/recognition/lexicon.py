"""Dictionary matches as features, found for a whole batch at once by hashing runs of words."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from annotator.keys import word_key
from annotator.names import abbreviated_names, stable_hash
from annotator.tokens import split_words
from dictionaries.vocabulary import Vocabulary

# How a name is written says how far to trust a match: "AS" and "Beta" are also ordinary words.
_LOWER, _CAPITALIZED, _ACRONYM, _ABBREVIATED = _KINDS = range(4)
_BEGINS, _INSIDE, _ENDS, _SINGLE = _PLACES = range(4)
WIDTH = len(_KINDS) * len(_PLACES)
ONE_WORD = _SINGLE * len(_KINDS)  # the first feature for names of one word; they come last
_LONGEST = 12  # words
_UNFILTERED = 43  # bits
_MULTIPLIER = 0x9E3779B97F4A7C15


@lru_cache(maxsize=30_000)
def word_hash(word: str) -> int:
    """Zero for a token that matching passes over."""
    key = word_key(word)
    return stable_hash(key) if key else 0


@dataclass(frozen=True)
class Lexicon:
    prefixes: NDArray[np.uint64]  # sorted hashes of every name's first words
    kinds: NDArray[np.uint8]  # for each, a bit for each kind of name that it completes

    @classmethod
    def of(cls, vocabulary: Vocabulary, others: Iterable[str] = ()) -> Self:
        listed = (name for concept in vocabulary.concepts for name in concept.names)
        names = ((name, _kind(name)) for name in chain(listed, others))
        abbreviated = ((name, _ABBREVIATED) for *_, name in abbreviated_names(vocabulary))
        kinds: dict[int, int] = defaultdict(int)
        for name, kind in chain(names, abbreviated):
            words = [code for code in map(word_hash, split_words(name)) if code]
            if 0 < len(words) <= _LONGEST:
                prefix = 0
                for code in words:
                    prefix = (prefix * _MULTIPLIER + code) % 2**64
                    kinds[prefix] |= 0
                kinds[prefix] |= 1 << kind
        prefixes = sorted(kinds)
        return cls(np.array(prefixes, np.uint64), np.array([kinds[p] for p in prefixes], np.uint8))

    @cached_property
    def _filter(self) -> NDArray[np.bool_]:
        """Which high bits the prefixes have. It spares most words the binary search."""
        seen = np.zeros(2 ** (64 - _UNFILTERED), np.bool_)
        seen[self.prefixes >> _UNFILTERED] = True
        return seen

    def features(self, hashes: NDArray[np.uint64]) -> NDArray[np.float32]:
        """For each token and kind of name: does a match begin, go on, end or stand alone here?"""
        features = np.zeros((len(hashes), len(_PLACES), len(_KINDS)), np.float32)
        places = np.flatnonzero(hashes)
        words = np.append(hashes[places], np.uint64(0))  # no name goes on with a zero
        firsts, prefixes = np.arange(len(places)), words[:-1]
        for length in range(1, _LONGEST + 1):
            possible = self._filter[prefixes >> _UNFILTERED]
            firsts, prefixes = firsts[possible], prefixes[possible]
            rows = np.searchsorted(self.prefixes, prefixes).clip(max=len(self.prefixes) - 1)
            alive = self.prefixes[rows] == prefixes
            if not alive.any():
                break
            firsts, prefixes = firsts[alive], prefixes[alive]
            matches, kinds = np.nonzero(self.kinds[rows[alive], None] >> np.array(_KINDS) & 1)
            spans = places[firsts[matches, None] + np.arange(length)]
            if length == 1:
                features[spans[:, 0], _SINGLE, kinds] = 1
            else:
                features[spans[:, 0], _BEGINS, kinds] = 1
                features[spans[:, 1:-1], _INSIDE, kinds[:, None]] = 1
                features[spans[:, -1], _ENDS, kinds] = 1
            prefixes = prefixes * np.uint64(_MULTIPLIER) + words[firsts + length]
        return features.reshape(len(hashes), WIDTH)


def one_word_feature(name: str) -> int:
    """The feature that a word would have if the dictionary held it as a name."""
    return ONE_WORD + _kind(name)


def _kind(name: str) -> int:
    if name.isupper() and " " not in name:
        return _ACRONYM
    return _CAPITALIZED if name[0].isupper() else _LOWER
