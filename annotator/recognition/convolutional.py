"""The default recognizer."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from annotator.arrays import cached_arrays
from annotator.devices import fastest_float
from annotator.models import Model
from annotator.passages import Passage
from annotator.recognition import labels
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.network import Shape, Tagger
from annotator.recognition.packing import GAP, ROUND, Packed, WordList, pack, padded
from annotator.recognition.words import WordVectors, word_characters
from dictionaries.vocabulary import Vocabulary

_BLOCK = {"cpu": 12_000, "cuda": 250_000}  # tokens at a time
_NEW_WORDS = 16 * ROUND  # likewise
_LONGEST = 20_000  # tokens that are read as one; a full article has about half as many


class ConvolutionalRecognizer:
    def __init__(
        self, tagger: Tagger, vectors: WordVectors, lexicon: Lexicon, device: torch.device
    ) -> None:
        self._vectors, self._lexicon, self._device = vectors, lexicon, device
        self._tagger = tagger.to(device, fastest_float(device)).eval()
        # For the first `_done` words of a word list: their embeddings, and their sieve scores.
        self._known, self._done = WordList(), 0
        self._embeddings = self._tagger.word.weight.new_empty(0, tagger.word.out_features)
        self._suspicion = np.empty(0, np.float32)

    @classmethod
    def load(
        cls, model: Model, vocabulary: Vocabulary, device: torch.device, cache: Path | None
    ) -> Self:
        weights, words = model.weights(), model.words()
        vectors = WordVectors(words["vectors"], weights.pop("vectors"))
        tagger = Tagger(msgspec.convert(model.card.settings["shape"], Shape))
        tagger.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        path = model.index_path(cache, vocabulary.checksum)
        lexicon = Lexicon(
            **cached_arrays(path, lambda: vars(Lexicon.of(vocabulary, words["names"])))
        )
        return cls(tagger, vectors, lexicon, device)

    def recognize(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        found: list[list[tuple[int, int]]] = [[] for _ in passages]
        for block in _blocks(passages, _BLOCK[self._device.type]):
            rows, parts = zip(*block, strict=True)
            for place, span in self._spans(pack(parts)):
                found[rows[place]].append(span)
        return found

    def _spans(self, packed: Packed) -> Iterator[tuple[int, tuple[int, int]]]:
        """A lone letter, such as a genus's initial, is no name, and none starts with a mark."""
        tokens, scores = self._scores(packed)
        scores[tokens < 0] = 0
        scores[tokens < 0, labels.OUTSIDE] = np.inf
        firsts, lasts = np.array(labels.decode(scores), int).reshape(-1, 2).T
        unbroken = tokens[lasts] - tokens[firsts] == lasts - firsts
        firsts, lasts = tokens[firsts[unbroken]], tokens[lasts[unbroken]]
        spans = (
            packed.owners[firsts],
            packed.words[firsts],
            packed.starts[firsts],
            packed.ends[lasts],
        )
        for place, word, start, end in np.transpose(spans).tolist():
            if end - start > 1 and packed.known.words[word][0].isalnum():
                yield place, (start, end)

    @torch.inference_mode()
    def _scores(self, packed: Packed) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
        """The tokens that pass the sieve, and their scores for each label."""
        self._embed(packed.known)
        features, sieve = packed.features(self._lexicon), self._tagger.sieve
        heads = np.where(packed.long_forms < 0, packed.words, packed.words[packed.long_forms])
        clues = features @ sieve.features.weight[0].float().cpu().numpy()
        tokens = packed.around(self._suspicion[heads] + clues > sieve.threshold)
        if not len(tokens):
            return tokens, np.empty((0, len(labels.LABELS)), np.float32)
        batch = packed.batch(features, tokens, self._device)
        batch = batch._replace(features=batch.features.to(self._embeddings.dtype))
        scores = self._tagger(self._embeddings, batch)
        return tokens, scores.float().cpu().numpy()

    def _embed(self, known: WordList) -> None:
        if known is not self._known:
            self._known, self._done = known, 0
        if len(known) + _NEW_WORDS > len(self._embeddings):
            room = len(known) * 5 // 4 + _NEW_WORDS - len(self._embeddings)
            self._embeddings = functional.pad(self._embeddings, (0, 0, 0, room))
            self._suspicion = np.pad(self._suspicion, (0, room))
        for first in range(self._done, len(known), _NEW_WORDS):
            words = padded(known.words[first : first + _NEW_WORDS])
            vectors = torch.from_numpy(self._vectors.look_up(words)).to(self._embeddings)
            characters = torch.from_numpy(word_characters(words)).to(self._device)
            embedded = self._tagger.embed(vectors, characters)
            own = slice(first, first + len(words))
            self._embeddings[own] = embedded
            self._suspicion[own] = self._tagger.sieve.words(embedded)[:, 0].float().cpu().numpy()
        self._done = len(known)


def _blocks(passages: Sequence[Passage], size: int) -> Iterator[list[tuple[int, Passage]]]:
    """Runs of passages, or of a very long one's parts, each with its place in `passages`."""
    block, tokens = [], 0
    for row, passage in enumerate(passages):
        for part in passage.parts(_LONGEST) if len(passage.tokens.words) > _LONGEST else [passage]:
            block.append((row, part))
            if (tokens := tokens + len(part.tokens.words) + GAP) >= size:
                yield block
                block, tokens = [], 0
    if block:
        yield block
