"""The network's input: passages packed end to end, with each distinct word described once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from annotator.passages import Passage
from annotator.recognition import lexicon
from annotator.recognition.lexicon import Lexicon, word_hash
from annotator.tokens import vector_key
from dictionaries.folding import fold

GAP = 8  # blank tokens after each passage; no convolution may reach further
CHARACTERS = 128
WORD_LENGTH = 17  # with a mark at each end, and at least one blank that parts it from the next word
_GLUED_BEFORE, _GLUED_AFTER, _SHORT_FORM, _LONG_FORM = range(lexicon.WIDTH, lexicon.WIDTH + 4)
WIDTH = _LONG_FORM + 1
_BLANK = " "
ROUND = 64  # sizes are padded to its multiples, since torch compiles a kernel for each new size


class Batch(NamedTuple):
    vectors: torch.Tensor  # a row for each distinct word
    characters: torch.Tensor  # likewise
    words: torch.Tensor  # for each token, its distinct word; 0 is the blank
    features: torch.Tensor  # for each token: dictionary matches, spacing, abbreviations
    passages: torch.Tensor  # for each token, its passage; the gaps belong to none of them
    groups: torch.Tensor  # shared by the tokens of a passage that spell the same word
    long_forms: torch.Tensor  # for a token of a short form, the long form's last token; else -1

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


class WordVectors:
    def __init__(self, words: list[str], table: NDArray[np.int8]) -> None:
        self.words, self.table = words, table
        self._rows = {word: row for row, word in enumerate(words)}

    def look_up(self, keys: Sequence[str]) -> NDArray[np.float32]:
        """Zeros for a word that has no vector."""
        rows = np.array([self._rows.get(key, -1) for key in keys])
        return np.asarray(self.table[rows] * (rows >= 0)[:, None] / 32, np.float32)


@lru_cache(maxsize=200_000)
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


@lru_cache(maxsize=200_000)
def _keys(word: str) -> tuple[str, int]:
    """For its vector, and for the lexicon."""
    return vector_key(word), word_hash(word) if word != _BLANK else 1


def offsets(passages: Sequence[Passage]) -> NDArray[np.int64]:
    """Where each passage starts in its batch, and then where the batch ends."""
    return np.cumsum([0, *(len(passage.tokens.words) + GAP for passage in passages)])


def pack(passages: Sequence[Passage], vectors: WordVectors, dictionary: Lexicon) -> Batch:
    tokens = list(chain.from_iterable(p.tokens.words + [_BLANK] * GAP for p in passages))
    tokens += [_BLANK] * (-len(tokens) % ROUND)
    distinct = {word: row for row, word in enumerate(dict.fromkeys([_BLANK, *tokens]))}
    words = np.fromiter(map(distinct.__getitem__, tokens), np.int64, len(tokens))
    described = [*distinct, *[_BLANK] * (-len(distinct) % ROUND)]
    keys, hashes = zip(*map(_keys, described), strict=True)

    features = np.zeros((len(tokens), WIDTH), np.float32)
    features[:, : lexicon.WIDTH] = dictionary.features(np.array(hashes, np.uint64)[words])
    long_forms = np.full(len(tokens), -1)
    bounds = offsets(passages)
    for passage, start, end in zip(passages, bounds, bounds[1:] - GAP, strict=False):
        _mark_spacing(passage, features[start:end])
        _mark_abbreviations(passage, features[start:end], long_forms[start:end], start)

    key_rows = {key: row for row, key in enumerate(keys)}
    spellings = np.array([key_rows[key] for key in keys])[words]
    owners = np.repeat(np.arange(len(bounds)), np.diff(bounds, append=len(tokens)))
    owners[words == 0] = len(passages)
    groups = np.unique(owners * len(keys) + spellings, return_inverse=True)[1]
    arrays = vectors.look_up(keys), word_characters(described), words, features
    return Batch(*map(torch.from_numpy, (*arrays, owners, groups, long_forms)))


def _mark_spacing(passage: Passage, features: NDArray[np.float32]) -> None:
    glued = passage.tokens.starts[1:] == passage.tokens.ends[:-1]
    features[1:, _GLUED_BEFORE] = features[:-1, _GLUED_AFTER] = glued


def _mark_abbreviations(
    passage: Passage, features: NDArray[np.float32], long_forms: NDArray[np.int64], offset: int
) -> None:
    spans = [(start, end, d.start, d.end) for start, end, d in passage.uses if d.in_text]
    for first, stop, long_first, long_stop in passage.tokens.starts.searchsorted(spans).tolist():
        features[first:stop, _SHORT_FORM] = features[long_first:long_stop, _LONG_FORM] = 1
        long_forms[first:stop] = offset + long_stop - 1
