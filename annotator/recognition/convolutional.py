"""The default recognizer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from annotator.arrays import cached_arrays
from annotator.models import Model
from annotator.passages import Passage
from annotator.recognition import labels
from annotator.recognition.features import GAP, WordVectors, offsets, pack
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.network import Shape, Tagger
from dictionaries.vocabulary import Vocabulary


@dataclass(frozen=True)
class ConvolutionalRecognizer:
    tagger: Tagger
    vectors: WordVectors
    lexicon: Lexicon
    device: torch.device

    @classmethod
    def load(
        cls, model: Model, vocabulary: Vocabulary, device: torch.device, cache: Path | None
    ) -> Self:
        weights = model.weights()
        vectors = WordVectors(model.words(), weights.pop("vectors"))
        tagger = Tagger(msgspec.convert(model.card.settings["shape"], Shape))
        tagger.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
        path = model.index_path(cache, vocabulary.checksum)
        lexicon = Lexicon(**cached_arrays(path, lambda: vars(Lexicon.of(vocabulary))))
        return cls(tagger.to(device).eval(), vectors, lexicon, device)

    def recognize(self, passages: Sequence[Passage]) -> list[list[tuple[int, int]]]:
        with torch.inference_mode():
            batch = pack(passages, self.vectors, self.lexicon).to(self.device)
            scores = self.tagger(batch).cpu().numpy()
        bounds = offsets(passages)
        return [
            list(_spans(passage, scores[start:end]))
            for passage, start, end in zip(passages, bounds, bounds[1:] - GAP, strict=False)
        ]


def _spans(passage: Passage, scores: NDArray[np.float32]) -> Iterator[tuple[int, int]]:
    """A lone letter, such as an abbreviated genus's, is no name, and none starts with a mark."""
    tokens = passage.tokens
    for first, last in labels.decode(scores):
        start, end = int(tokens.starts[first]), int(tokens.ends[last])
        if end - start > 1 and tokens.words[first][0].isalnum():
            yield start, end
