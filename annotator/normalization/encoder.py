"""A name as a vector: the sum of learned vectors for its words and their character n-grams."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


@lru_cache(maxsize=50_000)
def _pieces(word: str) -> list[int]:
    marked = f"<{word[:40]}>".encode()
    grams = (marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1))
    return [zlib.crc32(piece) for piece in (marked, *grams)]


def _rows(columns: Sequence[Sequence[int]], width: int, power: float) -> csr_array:
    """A sparse matrix whose rows weigh each of their n columns n ** power."""
    lengths = np.fromiter(map(len, columns), np.int64, len(columns))
    indices = np.fromiter(chain.from_iterable(columns), np.int64) % width
    weights = np.repeat(lengths.clip(1) ** power, lengths).astype(np.float32)
    return csr_array((weights, indices, np.append(0, lengths.cumsum())), (len(columns), width))


def bags(keys: Sequence[str], buckets: int) -> tuple[csr_array, csr_array]:
    """Which words each key has, and which hashed pieces each of those words has."""
    words: dict[str, int] = {}
    columns = [[words.setdefault(word, len(words)) for word in key.split() or [""]] for key in keys]
    return _rows(columns, len(words), 0.0), _rows(list(map(_pieces, words)), buckets, -0.5)


def encode(keys: Sequence[str], table: NDArray[np.float32]) -> NDArray[np.float32]:
    """A unit vector for each look-up key."""
    words, pieces = bags(keys, len(table))
    vectors: NDArray[np.float32] = words @ (pieces @ table)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    return vectors
