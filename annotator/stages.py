"""An entity type's part of the pipeline: its vocabulary, its recognizer and its normalizer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from annotator.entity_types import ENTITY_TYPES, EntityType
from annotator.formats.provenance import Provenance, identified
from annotator.local_names import LocalName, LocalNames, LocalNormalizer, LocalRecognizer
from annotator.models import ROLES, Model
from annotator.normalization import Normalizer
from annotator.normalization.similarity import SimilarityNormalizer
from annotator.papers import normalizers
from annotator.papers.mcnn import McnnRecognizer
from annotator.recognition import Recognizer
from annotator.recognition.convolutional import ConvolutionalRecognizer
from dictionaries.sources import SOURCES
from dictionaries.vocabulary import Vocabulary

RECOGNIZERS: Mapping[str, Callable[[Model, Vocabulary, torch.device, Path | None], Recognizer]] = {
    "convolutional": ConvolutionalRecognizer.load,
    "mcnn": McnnRecognizer.load,
}
NORMALIZERS: Mapping[str, Callable[[Model, Vocabulary, torch.device, Path | None], Normalizer]] = {
    "similarity": SimilarityNormalizer.load,
    "word-vectors": normalizers.load_word_vectors,
    "dnorm": normalizers.load_dnorm,
    "priority-lookup": normalizers.load_priority_lookup,
}


@dataclass(frozen=True)
class Stage:
    """One entity type's vocabulary and models. Each model is loaded when it is first used."""

    type: EntityType
    vocabulary: Vocabulary
    recognizer_model: Model
    normalizer_model: Model
    device: torch.device
    cache: Path | None = None  # a folder for the models' indexes of the vocabulary

    @cached_property
    def recognizer(self) -> Recognizer:
        model = self.recognizer_model
        return RECOGNIZERS[model.card.method](model, self.vocabulary, self.device, self.cache)

    @cached_property
    def normalizer(self) -> Normalizer:
        model = self.normalizer_model
        return NORMALIZERS[model.card.method](model, self.vocabulary, self.device, self.cache)

    @property
    def provenance(self) -> Provenance:
        vocabulary, name = self.vocabulary, self.type.name
        title = SOURCES[vocabulary.source].title
        release = f"{title} ({vocabulary.date})" if vocabulary.date else title
        models = zip(ROLES, (self.recognizer_model, self.normalizer_model), strict=True)
        return {f"{name}_release": identified(release, vocabulary.checksum)} | {
            f"{name}_{role}": identified(model.card.method, model.checksum)
            for role, model in models
        }


def stage_with(model: Model, vocabulary: Vocabulary, device: torch.device, cache: Path) -> Stage:
    """The model, beside the shipped one for the other role."""
    card = model.card
    models = {role: Model.shipped(card.type, role) for role in ROLES} | {card.role: model}
    return Stage(
        ENTITY_TYPES[card.type],
        vocabulary,
        models["recognizer"],
        models["normalizer"],
        device,
        cache,
    )


class LocalStage:
    """A stage under an installation's local names. It shares the stage's loaded models."""

    def __init__(self, base: Stage, names: Iterable[LocalName]) -> None:
        self.type, self.vocabulary, self.device = base.type, base.vocabulary, base.device
        self.provenance = base.provenance
        local = LocalNames(names, base.vocabulary)
        self.normalizer = LocalNormalizer(base.normalizer, local)
        self.recognizer = LocalRecognizer(base.recognizer, self.normalizer, local)


AnyStage = Stage | LocalStage
