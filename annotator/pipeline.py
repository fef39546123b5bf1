"""The one pipeline that serves the command line, the workers and the evaluations."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from annotator.abbreviation_table import AbbreviationTable
from annotator.documents import Abbreviation, AnnotatedDocument, Document, Link, Mention
from annotator.entity_types import ENTITY_TYPES, EntityType
from annotator.local_names import LocalName, LocalNames, LocalNormalizer, LocalRecognizer
from annotator.models import ROLES, Model
from annotator.normalization import Normalizer
from annotator.normalization.linking import link_names, link_spans
from annotator.normalization.similarity import SimilarityNormalizer
from annotator.papers import normalizers
from annotator.papers.mcnn import McnnRecognizer
from annotator.passages import Passage
from annotator.recognition import Recognizer
from annotator.recognition.convolutional import ConvolutionalRecognizer
from annotator.tokens import first_come, tokenize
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
_BATCH_CHARACTERS = 40_000
_Spans = list[list[tuple[int, int]]]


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
        self.type, self.vocabulary = base.type, base.vocabulary
        local = LocalNames(names, base.vocabulary)
        self.normalizer = LocalNormalizer(base.normalizer, local)
        self.recognizer = LocalRecognizer(base.recognizer, self.normalizer, local)


AnyStage = Stage | LocalStage


class Annotator:
    def __init__(self, stages: Iterable[AnyStage], table: AbbreviationTable | None = None) -> None:
        self._table = table or AbbreviationTable()
        self.stages = {stage.type.name: stage for stage in stages}

    def annotate(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        """Find and link the mentions of each document."""
        return self._run(documents, _found_spans, self.passage)

    def link(
        self, documents: Iterable[Document], *, expand: bool = True
    ) -> Iterator[AnnotatedDocument]:
        """Link the spans that the documents came with, whatever ids they had."""
        return self._run(documents, _given_spans, self.passage if expand else _bare_passage)

    def normalize(self, names: Sequence[str], entity_type: str) -> list[Link]:
        return link_names(names, self.stages[entity_type].normalizer)

    def passage(self, document: Document) -> Passage:
        return Passage.of(document.text, self._table.for_document(document.id))

    def _run(
        self,
        documents: Iterable[Document],
        find: Callable[[AnyStage, list[Document], list[Passage]], _Spans],
        read: Callable[[Document], Passage],
    ) -> Iterator[AnnotatedDocument]:
        for batch in _batches(documents):
            passages = list(map(read, batch))
            found: list[list[Mention]] = [[] for _ in batch]
            for name, stage in self.stages.items():
                if any(spans := find(stage, batch, passages)):
                    links = link_spans(passages, spans, stage.normalizer)
                    for mentions, own_spans, own_links in zip(found, spans, links, strict=True):
                        pairs = zip(own_spans, own_links, strict=True)
                        mentions += (Mention(*span, name, link) for span, link in pairs)
            for document, passage, mentions in zip(batch, passages, found, strict=True):
                yield AnnotatedDocument(
                    document,
                    _abbreviations(passage),
                    tuple(sorted(mentions, key=lambda m: (m.start, m.end))),
                )


def _bare_passage(document: Document) -> Passage:
    return Passage(document.text, tokenize(document.text), [], [])


def _abbreviations(passage: Passage) -> tuple[Abbreviation, ...]:
    """Those that the text defines, and then those of a table that it uses."""
    borrowed = dict.fromkeys(use.definition for use in passage.uses if not use.definition.in_text)
    return tuple(Abbreviation(d.short, d.long) for d in (*passage.definitions, *borrowed))


def _found_spans(stage: AnyStage, _: list[Document], passages: list[Passage]) -> _Spans:
    """The recognizer's, and then short forms that a table gives a name of this type."""
    found = stage.recognizer.recognize(passages)
    for passage, spans in zip(passages, found, strict=True):
        borrowed = (use for use in passage.uses if not use.definition.in_text)
        if named := [use[:2] for use in borrowed if stage.normalizer.knows(use.definition.long)]:
            spans[:] = first_come(spans + named, len(passage.text))
    return found


def _given_spans(stage: AnyStage, documents: list[Document], _: list[Passage]) -> _Spans:
    return [sorted({(s.start, s.end) for s in stage.type.spans(d)}) for d in documents]


def _batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        size += len(document.text) + 50  # even an empty one takes some room
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
