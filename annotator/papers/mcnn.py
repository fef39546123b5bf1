"""MCNN as published (Zhao et al. 2017): each word is classified from the 13 words around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from annotator.models import Model
from annotator.papers.text import ExactMatcher, folded, paper_tokens, sentence_bounds
from annotator.passages import Passage
from annotator.recognition.network import Window
from annotator.recognition.packing import ROUND
from annotator.recognition.words import CHARACTERS, word_characters
from annotator.tokens import Tokens, first_come
from dictionaries.vocabulary import Vocabulary

OUTSIDE, BEGINS, INSIDE = LABELS = range(3)
REACH = 6  # words on each side
PADDING, UNKNOWN = "<padding>", "<unknown>"  # the first two words of every model


class McnnSettings(msgspec.Struct, frozen=True):
    """The widths are those of the paper's Table 3."""

    layers: int = 3
    characters: bool = True
    lexicon: bool = True
    neighbour_weight: float = 1.0  # 0 turns the multiple label strategy off
    postprocessing: bool = True
    word_width: int = 200
    character_width: int = 20
    lexicon_width: int = 5
    filters: int = 100


class Sentences(NamedTuple):
    """Sentences end to end, with enough padding between them that no window sees two."""

    spellings: Tensor  # a row of characters for each distinct word
    spelling: Tensor  # for each place, its row there
    words: Tensor  # for each place, its row in the word table
    lexicon: Tensor  # for each place, its BIO label from the dictionary

    def to(self, device: torch.device) -> "Sentences":
        return Sentences(*(tensor.to(device) for tensor in self))


class Mcnn(nn.Module):
    def __init__(
        self, settings: McnnSettings, words: int, dropout: nn.Module | None = None
    ) -> None:
        super().__init__()
        self.settings, self.dropout = settings, dropout or nn.Identity()
        self.words = nn.Embedding(words, settings.word_width, sparse=True)
        self.characters = nn.Embedding(CHARACTERS, settings.character_width, padding_idx=0)
        self.spelling = Window(settings.character_width, settings.character_width)
        self.lexicon = nn.Embedding(len(LABELS), settings.lexicon_width)
        width = settings.word_width + settings.character_width * settings.characters
        widths = [width + settings.lexicon_width * settings.lexicon]
        widths += [settings.filters] * settings.layers
        self.layers = nn.ModuleList(nn.Conv2d(a, b, (1, 3)) for a, b in pairwise(widths))
        # Flattening what is left of a window and connecting it fully is one more convolution.
        left = 2 * (REACH - settings.layers) + 1
        self.output = nn.Conv2d(settings.filters, 3 * len(LABELS), (1, left))

    def forward(self, sentences: Sentences) -> Tensor:
        """The scores of this, the last and the next label, for all but REACH places at each end."""
        parts = [self.words(sentences.words)]
        if self.settings.characters:
            letters = self.spelling(self.dropout(self.characters(sentences.spellings.flatten())))
            pooled = letters.unflatten(0, sentences.spellings.shape).amax(1).tanh()
            parts.append(pooled.index_select(0, sentences.spelling))
        if self.settings.lexicon:
            parts.append(self.lexicon(sentences.lexicon))
        image = self.dropout(torch.cat(parts, 1))[None, None].permute(0, 3, 1, 2)
        for layer in self.layers:
            image = torch.relu(layer(image))
        scores: Tensor = self.output(image)[0, :, 0].T
        return scores.reshape(-1, 3, len(LABELS))


class Prepared(NamedTuple):
    """One document, padded after each of its sentences."""

    tokens: Tokens
    places: NDArray[np.int64]  # of each token
    words: list[str]
    lexicon: NDArray[np.int64]


class Inputs:
    def __init__(self, words: Sequence[str], vocabulary: Vocabulary) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._matcher = ExactMatcher(name for c in vocabulary.concepts for name in c.names)

    def prepare(self, text: str) -> Prepared:
        tokens = paper_tokens(text)
        lengths = np.diff(sentence_bounds(text, tokens))
        places = np.arange(len(tokens.words)) + REACH * np.repeat(np.arange(len(lengths)), lengths)
        words = np.full(len(places) + REACH * len(lengths), PADDING, object)
        words[places] = tokens.words
        lexicon = np.full(len(words), OUTSIDE)
        for first, stop in self._matcher.matches(tokens.words):
            lexicon[places[first:stop]] = [BEGINS] + [INSIDE] * (stop - first - 1)
        return Prepared(tokens, places, words.tolist(), lexicon)

    def pack(self, documents: Sequence[Prepared]) -> Sentences:
        """The network's output for these starts at the first document's first place."""
        words = [PADDING] * REACH + [word for document in documents for word in document.words]
        words += [PADDING] * (REACH + 1 + -(len(words) + REACH + 1) % ROUND)
        distinct = {word: row for row, word in enumerate(dict.fromkeys(words))}
        spelling = np.array([distinct[word] for word in words])
        rows = np.array([self._rows.get(folded(word), self._rows[UNKNOWN]) for word in distinct])
        lexicon = np.concatenate([[OUTSIDE] * REACH, *(document.lexicon for document in documents)])
        spellings = word_characters([*distinct, *[PADDING] * (-len(distinct) % ROUND)])
        arrays = (
            spellings,
            spelling,
            rows[spelling],
            np.pad(lexicon, (0, len(words) - len(lexicon))),
        )
        return Sentences(*map(torch.from_numpy, arrays))


@dataclass(frozen=True)
class McnnRecognizer:
    network: Mcnn
    inputs: Inputs
    device: torch.device

    @classmethod
    def load(
        cls, model: Model, vocabulary: Vocabulary, device: torch.device, _: Path | None
    ) -> Self:
        words = model.words()
        network = Mcnn(msgspec.convert(model.card.settings["network"], McnnSettings), len(words))
        network.load_state_dict({k: torch.from_numpy(v) for k, v in model.weights().items()})
        return cls(network.to(device).eval(), Inputs(words, vocabulary), device)

    def recognize(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        documents = [self.inputs.prepare(passage.text) for passage in passages]
        with torch.inference_mode():
            scores = self.network(self.inputs.pack(documents).to(self.device))
        labels = scores[:, 0].argmax(1).cpu().numpy()
        starts = np.cumsum([0, *(len(document.words) for document in documents)])
        return [
            self._spans(passage, document.tokens, labels[start + document.places])
            for passage, document, start in zip(passages, documents, starts, strict=False)
        ]

    def _spans(
        self, passage: Passage, tokens: Tokens, labels: NDArray[np.int64]
    ) -> list[tuple[int, int]]:
        tidy = self.network.settings.postprocessing
        runs = label_runs(labels, legal_only=tidy)
        spans = [(int(tokens.starts[first]), int(tokens.ends[stop - 1])) for first, stop in runs]
        if not tidy:
            return spans
        found = set(spans)
        short_forms = [use[:2] for use in passage.uses if use.definition[2:] in found]
        return first_come(spans + short_forms, len(passage.text))


def label_runs(labels: NDArray[np.int64], *, legal_only: bool) -> Iterator[tuple[int, int]]:
    """A run that starts with I is illegal. It is dropped, or else taken as a mention."""
    letters = "".join("OBI"[label] for label in labels.tolist())
    return (run.span() for run in re.finditer("BI*" if legal_only else "[BI]I*", letters))
