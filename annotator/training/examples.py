"""What the tagger is shown: shuffled batches, with noise that keeps it from leaning on one clue."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct
from torch import Tensor

from annotator.documents import Document
from annotator.passages import Passage
from annotator.recognition import labels, lexicon
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.packing import Batch, Packed, WordList, padded
from annotator.recognition.words import WordVectors, word_characters
from annotator.training.materials import Materials
from annotator.training.swaps import NameSwapper


class Noise(Struct, frozen=True):
    """Each is a share."""

    swapped_documents: float
    swapped_mentions: float
    dropout: float
    hidden_vectors: float = 0.05
    hidden_matches: float = 0.1  # of the documents
    false_matches: float = 0.0  # of the ordinary words, which are shown as dictionary names


class Inputs(NamedTuple):
    vectors: Tensor  # a row for each distinct word
    characters: Tensor  # likewise
    batch: Batch


class Example(NamedTuple):
    clean: Inputs
    noisy: Inputs
    gold: Tensor  # each token's label


class Examples:
    """A batch takes its dictionary matches from any of the vocabularies, to depend on none."""

    def __init__(
        self, vectors: WordVectors, materials: Materials, names: Sequence[str] = ()
    ) -> None:
        self.vectors, self.device = vectors, materials.device
        self.lexicons = [Lexicon.of(vocabulary, names) for vocabulary in materials.vocabularies]
        self._swapper = NameSwapper(materials.vocabularies[0])

    def make(self, documents: Sequence[Document], noise: Noise, rng: random.Random) -> Example:
        documents = [
            self._swapper.swap(document, noise.swapped_mentions, rng)
            if document.spans and rng.random() < noise.swapped_documents
            else document
            for document in documents
        ]
        passages = [Passage.of(document.text) for document in documents]
        packed = Packed(passages, WordList())
        gold = np.full(len(packed.words), labels.IGNORED)
        gold[packed.words > 0] = np.concatenate(
            [labels.encode(p.tokens, d.spans) for p, d in zip(passages, documents, strict=True)]
        )
        words = padded(packed.known.words)
        vectors, characters, gold_labels = (
            torch.from_numpy(array).to(self.device)
            for array in (self.vectors.look_up(words), word_characters(words), gold)
        )
        matched = packed.features(rng.choice(self.lexicons))
        batch = packed.batch(matched, np.arange(len(gold)), self.device)

        draw = np.random.default_rng(rng.getrandbits(32)).random
        features = batch.features.clone()
        for token in np.flatnonzero((draw(len(gold)) < noise.false_matches) & (gold == 0)):
            features[token, lexicon.one_word_feature(words[packed.words[token]])] = 1
        hidden = (draw(len(passages) + 1) < noise.hidden_matches)[packed.owners]
        features[np.flatnonzero(hidden), : lexicon.WIDTH] = 0
        shown = vectors.clone()
        shown[np.flatnonzero(draw(len(words)) < noise.hidden_vectors)] = 0
        noisy = Inputs(shown, characters, batch._replace(features=features))
        return Example(Inputs(vectors, characters, batch), noisy, gold_labels)
