"""What a network knows of a word out of context: its vector and its characters."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from annotator.tokens import vector_key
from dictionaries.folding import fold

CHARACTERS = 128
WORD_LENGTH = 17  # with a mark at each end, and at least one blank that parts it from the next word


class WordVectors:
    def __init__(self, words: list[str], table: NDArray[np.int8]) -> None:
        self.words, self.table = words, table
        self._rows = {word: row for row, word in enumerate(words)}

    def look_up(self, words: Sequence[str]) -> NDArray[np.float32]:
        """Zeros for a word that has no vector."""
        rows = np.array([self._rows.get(key, -1) for key in map(vector_key, words)])
        return np.asarray(self.table[rows] * ((rows >= 0) / np.float32(32))[:, None])


@lru_cache(maxsize=10_000)
def _spelled(word: str) -> bytes:
    plain = word if word.isascii() else fold(word).title() if word.istitle() else fold(word)
    letters = b"\1" + plain.encode("ascii", "replace") + b"\2"
    if len(letters) >= WORD_LENGTH:
        letters = letters[:6] + letters[7 - WORD_LENGTH :]
    return letters.ljust(WORD_LENGTH, b"\0")


def word_characters(words: Sequence[str]) -> NDArray[np.int64]:
    """A row of character codes for each word. A long word keeps its start and its end."""
    letters = np.frombuffer(b"".join(map(_spelled, words)), np.uint8)
    return letters.reshape(-1, WORD_LENGTH).astype(np.int64)
