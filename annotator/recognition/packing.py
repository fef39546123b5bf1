"""A network's input: passages packed end to end, with their words as numbers."""

from array import array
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

GAP = 8  # blank tokens after each passage; no convolution may reach further
ROUND = 64  # every padded size is a multiple of it
_GLUED_BEFORE, _GLUED_AFTER, _SHORT_FORM, _LONG_FORM = _MARKS = range(4)
WIDTH = lexicon.WIDTH + len(_MARKS)
BLANK = " "
_MOST_WORDS = 120_000


class Batch(NamedTuple):
    """A row for each token."""

    words: torch.Tensor  # its number in the word list; 0 is the blank
    features: torch.Tensor  # dictionary matches, spacing, abbreviations
    passages: torch.Tensor  # the gaps belong to none of them
    groups: torch.Tensor  # shared by the tokens of a passage that spell the same word
    long_forms: torch.Tensor  # for a token of a short form, the long form's last token; else -1


def padding(size: int) -> int:
    """What brings a size to one of a few, since torch compiles and keeps a kernel for each."""
    return -size % max(ROUND, 1 << size.bit_length() >> 4)


def padded(words: Sequence[str]) -> list[str]:
    return [*words, *[BLANK] * padding(len(words))]


class WordList(dict[str, int]):
    """It numbers words as they are first looked up, so that each is worked on only once."""

    def __init__(self) -> None:
        super().__init__({BLANK: 0})
        self.words, self._keys = [BLANK], {BLANK: 0}
        self.hashes = array("Q", [1])  # for the lexicon; no name runs on across a blank
        self.spellings = array("q", [0])  # the number of the first word with the same key

    def __missing__(self, word: str) -> int:
        number = self[word] = len(self.words)
        self.words.append(word)
        self.hashes.append(word_hash(word))
        self.spellings.append(self._keys.setdefault(vector_key(word), number))
        return number


class Packed:
    """All of a batch that does not depend on the entity type. Each array has a row a token."""

    def __init__(self, passages: Sequence[Passage], known: WordList) -> None:
        tokens = padded([*chain.from_iterable(p.tokens.words + [BLANK] * GAP for p in passages)])
        self.known = known
        self.words = np.fromiter(map(known.__getitem__, tokens), np.int64, len(tokens))
        self._hashes = np.asarray(known.hashes)[self.words]
        self._spellings = np.asarray(known.spellings)[self.words]

        present, lengths = self.words > 0, [len(passage.tokens.words) for passage in passages]
        self.owners = np.full(len(tokens), len(passages))
        self.owners[present] = np.repeat(np.arange(len(passages)), lengths)
        self.starts, self.ends = np.full(len(tokens), -1), np.full(len(tokens), -2)
        self.starts[present] = np.concatenate([passage.tokens.starts for passage in passages])
        self.ends[present] = np.concatenate([passage.tokens.ends for passage in passages])

        self._marks = np.zeros((len(tokens), len(_MARKS)), np.float32)
        glued = self.starts[1:] == self.ends[:-1]
        self._marks[1:, _GLUED_BEFORE] = self._marks[:-1, _GLUED_AFTER] = glued
        self.long_forms, first = np.full(len(tokens), -1), 0
        for passage, length in zip(passages, lengths, strict=True):
            self._mark_abbreviations(passage, first)
            first += length + GAP

    def _mark_abbreviations(self, passage: Passage, offset: int) -> None:
        if spans := [(start, end, d.start, d.end) for start, end, d in passage.uses if d.in_text]:
            places = passage.tokens.starts.searchsorted(spans) + offset
            for first, stop, long_first, long_stop in places.tolist():
                self._marks[first:stop, _SHORT_FORM] = 1
                self._marks[long_first:long_stop, _LONG_FORM] = 1
                self.long_forms[first:stop] = long_stop - 1

    def features(self, dictionary: Lexicon) -> NDArray[np.float32]:
        return np.hstack([dictionary.features(self._hashes), self._marks])

    def around(self, marked: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The tokens of the sentences that have a marked token, with their passages' gaps."""
        blank = self.words == 0
        stop = (self.words == self.known.get(".")) & (self._marks[:, _GLUED_AFTER] == 0)
        stop[1:] &= (self.ends - self.starts)[:-1] > 1  # not after an initial
        sentences = np.append(0, (stop | blank)[:-1].cumsum())
        kept = np.flatnonzero(np.isin(sentences, sentences[marked & ~blank], kind="table") & ~blank)
        lasts = np.flatnonzero(np.diff(self.owners[kept], append=-1))
        tokens = np.insert(kept, np.repeat(lasts + 1, GAP), -1)  # the last token is a blank
        return np.pad(tokens, (0, padding(len(tokens))), constant_values=-1)

    def batch(
        self, features: NDArray[np.float32], tokens: NDArray[np.int64], device: torch.device
    ) -> Batch:
        """Of the given tokens only."""
        places = np.full(len(self.words), -1)
        places[tokens] = np.arange(len(tokens))
        places[-1] = -1
        owners = self.owners[tokens]
        groups = np.unique(owners << 32 | self._spellings[tokens], return_inverse=True)[1]
        long_forms = places[self.long_forms[tokens]]
        arrays = self.words[tokens], features[tokens], owners, groups, long_forms
        return Batch(*(torch.from_numpy(array).to(device) for array in arrays))


@lru_cache(maxsize=1)
def _word_list() -> WordList:
    return WordList()


@lru_cache(maxsize=8)
def pack(passages: tuple[Passage, ...]) -> Packed:
    """Remembered, since each entity type's recognizer is given the same passages."""
    if len(_word_list()) > _MOST_WORDS:
        _word_list.cache_clear()
    return Packed(passages, _word_list())
