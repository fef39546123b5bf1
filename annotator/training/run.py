"""From a data folder to model folders. Each finished step is kept, so a second run resumes."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np
import torch
from gensim.models import KeyedVectors
from msgspec.structs import replace

from annotator.arrays import Arrays, draft_of, to_int8
from annotator.documents import Document
from annotator.entity_types import EntityType
from annotator.evaluation.metrics import Comparison, f1
from annotator.models import Card, Model, Role
from annotator.passages import Passage
from annotator.pipeline import Annotator, Stage
from annotator.recognition.convolutional import ConvolutionalRecognizer
from annotator.recognition.features import WordVectors
from annotator.recognition.lexicon import Lexicon
from annotator.recognition.network import Tagger
from annotator.training.data import MEDIC, DataFolder
from annotator.training.distant import label_plants
from annotator.training.names import learn_names, train_encoder
from annotator.training.recipes import VECTOR_EPOCHS, VECTOR_WIDTH, Recipe
from annotator.training.tagger import train_tagger
from annotator.training.vectors import train_vectors
from dictionaries.medic import read_medic
from dictionaries.starters import read_starter, starter_path
from dictionaries.vocabulary import Vocabulary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    type: EntityType
    recipe: Recipe
    data: DataFolder
    output: Path
    device: torch.device

    def run(self) -> list[Model]:
        """Train the recognizer and the normalizer, and write their tuning scores on their cards."""
        recognizer, normalizer = self.recognizer(), self.normalizer()
        vocabulary = self._vocabularies[-1]
        annotator = Annotator([Stage(self.type, vocabulary, recognizer, normalizer, self.device)])
        spans, links = {}, {}
        for name, documents in self._tuning():
            found = Comparison(list(annotator.annotate(documents)), self.type, vocabulary)
            spans[f"{name} tuning"] = found.span_scores()
            if any(found.gold.values()):
                linked = Comparison(list(annotator.link(documents)), self.type, vocabulary)
                links[f"{name} tuning"] = {"top1": linked.top(1), "top5": linked.top(5)}
        return [
            recognizer.with_card(replace(recognizer.card, scores=spans)),
            normalizer.with_card(replace(normalizer.card, scores=links)),
        ]

    def recognizer(self) -> Model:
        if finished := self._finished("recognizer"):
            return finished
        vectors, settings = self._word_vectors(), self.recipe.tagger
        lexicon = Lexicon.of(self._vocabularies[0])

        def report(tagger: Tagger) -> str:
            recognizer = ConvolutionalRecognizer(
                tagger.to(self.device), vectors, lexicon, self.device
            )
            return ", ".join(f"{name} {_mention_f1(recognizer, d)}" for name, d in self._tuning())

        corpora = [train for train, _ in self._splits.values()]
        if self.recipe.distant:
            medicine, botany = (list(self.data.unlabeled_texts(f)) for f in ("medicine", "plants"))
            gold = [document for corpus in corpora for document in corpus]
            starter = self._vocabularies[0]
            corpora.append(label_plants(medicine, botany, starter, gold, self.recipe.distant))
        checkpoint = self.output / f"{self.type.name}-recognizer.checkpoint"
        tagger = train_tagger(
            corpora, vectors, self._vocabularies, settings, self.device, checkpoint, report
        )
        weights = {name: values.numpy() for name, values in tagger.state_dict().items()}
        weights["vectors"] = vectors.table
        return self._save("recognizer", "convolutional", settings, weights, vectors.words)

    def normalizer(self) -> Model:
        if finished := self._finished("normalizer"):
            return finished
        learned = learn_names(d for train, _ in self._splits.values() for d in train)
        table = train_encoder(self._vocabularies, learned, self.recipe.encoder, self.device)
        settings = {"encoder": self.recipe.encoder, "ranking": self.recipe.ranking}
        return self._save("normalizer", "similarity", settings, {"pieces": to_int8(table)}, learned)

    @cached_property
    def _vocabularies(self) -> list[Vocabulary]:
        medic = [read_medic(self.data.file(MEDIC))] if self.recipe.with_medic else []
        return [read_starter(starter_path(self.type.name)), *medic]

    @cached_property
    def _splits(self) -> dict[str, list[list[Document]]]:
        """Each corpus's training and tuning documents, with the spans of this type only."""
        return {
            corpus.name: [
                [replace(document, spans=tuple(self.type.spans(document))) for document in split]
                for split in self.data.splits(corpus)
            ]
            for corpus in self.recipe.corpora
        }

    def _tuning(self) -> Iterator[tuple[str, list[Document]]]:
        return ((name, tuning) for name, (_, tuning) in self._splits.items() if tuning)

    def _word_vectors(self) -> WordVectors:
        """The shared vectors, cut down to this recipe's words and principal components."""
        path = self.output / "vectors.bin"
        if not path.exists():
            logger.info("Training word vectors.")
            texts, threads = self.data.unlabeled_texts(), torch.get_num_threads()
            vectors = train_vectors(
                texts, width=VECTOR_WIDTH, epochs=VECTOR_EPOCHS, threads=threads
            )
            with draft_of(path) as draft:
                vectors.save_word2vec_format(draft, binary=True)
        vectors = KeyedVectors.load_word2vec_format(path, binary=True, limit=self.recipe.words)
        table = vectors.get_normed_vectors()
        table -= table.mean(0)
        components = np.linalg.eigh(table.T @ table).eigenvectors
        narrowed = table @ components[:, -self.recipe.tagger.shape.vector_width :]
        # Half-way to white, so that the strongest components neither clip nor drown the others.
        return WordVectors(vectors.index_to_key, to_int8(narrowed / np.sqrt(narrowed.std(0))))

    def _finished(self, role: Role) -> Model | None:
        folder = self.output / f"{self.type.name}-{role}"
        return Model(folder) if (folder / "card.json").exists() else None

    def _save(
        self, role: Role, method: str, settings: object, weights: Arrays, words: object
    ) -> Model:
        sources = [f"{name}, {len(train)} abstracts" for name, (train, _) in self._splits.items()]
        sources += [f"{v.source} of {v.date}" for v in self._vocabularies]
        card = Card(
            type=self.type.name,
            role=role,
            method=method,
            settings=msgspec.to_builtins(settings),
            trained_on=sources + ["unlabeled abstracts"] * (role == "recognizer"),
            command=f"nomena train --data DIR --output DIR --types {self.type.name}",
        )
        return Model.save(self.output / f"{self.type.name}-{role}", card, weights, words)


def _mention_f1(recognizer: ConvolutionalRecognizer, documents: list[Document]) -> float:
    found = recognizer.recognize([Passage.of(document.text) for document in documents])
    gold = {(row, s.start, s.end) for row, d in enumerate(documents) for s in d.spans}
    return f1(gold, {(row, *span) for row, spans in enumerate(found) for span in spans})
