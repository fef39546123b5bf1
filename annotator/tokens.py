"""Tokens, with offsets into the untouched text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from dictionaries.folding import fold

_INVISIBLE = "\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"
_LETTERS = r"[^\W\d_]++"
# Combining accents and soft hyphens sit inside a word, but Python counts neither as a letter.
_WORD = rf"{_LETTERS}(?:[\u0300-\u036f]++[^\W\d_]*+|\u00ad{_LETTERS})*+"
_PLAIN_WORD = r"[a-zA-Z]++(?![^\0-\x7f])"  # most words, which this matches faster
_TOKEN = re.compile(rf"({_PLAIN_WORD}|{_WORD}|\d++|[^\s{_INVISIBLE}])")
_Placed = TypeVar("_Placed", bound=tuple[Any, ...])


@dataclass(frozen=True, slots=True)
class Tokens:
    """Runs of letters, runs of digits and single marks; `words[i]` is `text[starts[i]:ends[i]]`."""

    words: list[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


def tokenize(text: str, token: re.Pattern[str] = _TOKEN) -> Tokens:
    pieces = token.split(text)  # gap, word, gap, ..., gap
    bounds = np.fromiter(map(len, pieces), np.int64, len(pieces)).cumsum()
    return Tokens(pieces[1::2], bounds[:-1:2], bounds[1::2])


def split_words(text: str) -> list[str]:
    return _TOKEN.findall(text)


@lru_cache(maxsize=30_000)
def vector_key(word: str) -> str:
    """The spelling under which a word has its vector. Long numbers share one."""
    return "000" if len(word) > 2 and word.isdecimal() else fold(word).replace(" ", "")


def first_come(spans: Iterable[_Placed], length: int) -> list[_Placed]:
    """In text order, the (start, end, ...) tuples that overlap none that was kept before them."""
    taken, kept = bytearray(length), []
    for span in spans:
        start, end = span[:2]
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            kept.append(span)
    return sorted(kept)
