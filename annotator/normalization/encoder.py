"""A name as a vector: the sum of learned vectors for its words and their character n-grams."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

# A unit vector is kept as whole numbers. Their products are exact in any order of summing,
# so a name's result does not depend on the batch that it was in.
UNIT = 127
_LAST_WORDS = 8  # of a name, that are compared one by one
_BLOCK = 20_000  # names at a time
_GREEK = {"alpha", "beta", "gamma", "delta", "epsilon", "kappa", "lambda"}


class Encoded(NamedTuple):
    vectors: NDArray[np.int8]  # for each name
    words: NDArray[np.int32]  # for each name, its rows in the arrays below; row 0 is no word
    word_vectors: NDArray[np.int8]
    weights: NDArray[np.float32]  # the length that a word's vector had: how telling the word is
    subtypes: NDArray[np.bool_]  # whether it is a number or a letter, as in "type 2 B"


@lru_cache(maxsize=10_000)
def _pieces(word: str) -> "array[int]":
    marked = f"<{word[:40]}>".encode()
    grams = (marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1))
    return array("I", map(zlib.crc32, (marked, *grams) if word else ()))


def _rows(columns: Iterable[Iterable[int]], power: float, width: int = 2**31 - 1) -> csr_array:
    """A sparse matrix whose rows weigh each of their n columns n ** power."""
    indices, bounds = array("I"), array("i", [0])
    for own in columns:
        indices.extend(own)
        bounds.append(len(indices))
    lengths = np.diff(bounds)
    weights = np.repeat(lengths.clip(1).astype(np.float32) ** power, lengths)
    parts = weights, (np.asarray(indices) % width).astype(np.int32), bounds
    return csr_array(parts, (len(lengths), width))


def bags(keys: Sequence[str], buckets: int) -> tuple[list[str], csr_array, csr_array]:
    """The distinct words, which of them each key has, and which hashed pieces each word has."""
    words = {"": 0}
    names = _rows(([words.setdefault(w, len(words)) for w in key.split()] for key in keys), 0.0)
    names.resize(len(keys), len(words))
    return list(words), names, _rows(map(_pieces, words), -0.5, buckets)


def encode(keys: Sequence[str], table: NDArray[np.float32]) -> Encoded:
    words, names, pieces = bags(keys, len(table))
    vectors = pieces @ table
    places = names.indptr[1:, None] - np.arange(1, _LAST_WORDS + 1, dtype=np.int32)
    places[places < names.indptr[:-1, None]] = -1
    rows = np.append(names.indices, np.int32(0))[places]
    subtypes = np.array([len(w) == 1 or w.isdecimal() or w in _GREEK for w in words])
    blocks = (names[at : at + _BLOCK] for at in range(0, len(keys), _BLOCK))
    summed, weights = np.vstack([_whole(block @ vectors) for block in blocks]), _lengths(vectors)
    return Encoded(summed, rows, _whole(vectors), weights, subtypes)


def _lengths(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float)), np.float32)


def _whole(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """This overwrites `vectors`, which can be large."""
    vectors *= UNIT / _lengths(vectors).clip(1e-6)[:, None]
    return np.asarray(np.rint(vectors, out=vectors), np.int8)
