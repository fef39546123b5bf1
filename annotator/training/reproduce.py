"""The papers' experiments, beside the default models. Each result is kept, so a run resumes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import torch

from annotator.abbreviation_table import AbbreviationTable
from annotator.arrays import draft_of
from annotator.documents import Document
from annotator.entity_types import ENTITY_TYPES
from annotator.evaluation.ranks import by_table_alone, gold_names, rank_scores
from annotator.formats.abbreviation_tables import read_entries
from annotator.methods import METHODS
from annotator.models import Model
from annotator.normalization import Normalizer
from annotator.papers.normalizers import CosineScorer, priority_names
from annotator.papers.ranking import Name, RankingNormalizer, dictionary_names
from annotator.passages import Passage
from annotator.training.data import DataFolder
from annotator.training.loops import mention_counts
from annotator.training.materials import Materials, Point, log
from annotator.training.papers.baselines import corpus_names
from annotator.training.papers.sentences import Text
from annotator.training.papers.word_vectors import (
    DEFAULT,
    FOR_DISEASES,
    REGIMES,
    train_word_vectors,
)
from annotator.training.run import stage_of, train_model
from annotator.training.vectors import VectorSettings
from dictionaries.starters import read_starter, starter_path
from dictionaries.vocabulary import Vocabulary

DEFAULT_SYSTEM = "nomena"
_BEST = "ssl-modified-evidences"
_PLANT_REGIMES = ("sl-only-training", "ssl-only-modified-evidences", _BEST)
Scores = dict[str, float]


class Result(NamedTuple):
    system: str
    type: str
    corpus: str
    metric: str
    score: float


class Experiment(NamedTuple):
    system: str
    corpus: str
    run: Callable[[str, str], Scores]


@dataclass(frozen=True)
class Reproduction:
    data: DataFolder
    work: Path
    device: torch.device

    def experiments(self) -> list[Experiment]:
        taggers = [DEFAULT_SYSTEM, *(name for name in METHODS if name.startswith("mcnn"))]
        rankers = [DEFAULT_SYSTEM, "dnorm", *REGIMES, "glove"]
        return [
            *(Experiment(s, c, self._recognition) for c in ("ncbi", "cdr") for s in taggers),
            *(Experiment(system, "ncbi", self._normalization) for system in rankers),
            *(
                Experiment(s, "s1000", self._normalization)
                for s in (DEFAULT_SYSTEM, *_PLANT_REGIMES)
            ),
            *(Experiment(system, "cdr", self._lookup) for system in ("priority-lookup", _BEST)),
            *(
                Experiment(s, "cdr", self._without_medic)
                for s in ("priority-lookup", "ssl-evidences")
            ),
        ]

    def results(self, experiment: Experiment) -> Iterator[Result]:
        system, corpus, run = experiment
        path = self.work / "results" / f"{system}-{corpus}{run.__name__}.json"
        if not path.exists():
            log(Point(f"Running {system} on {corpus}"))
            scores = run(system, corpus)
            with draft_of(path) as draft:
                draft.write_bytes(msgspec.json.encode(scores))
        for metric, score in msgspec.json.decode(path.read_bytes()).items():
            yield Result(system, _type_of(corpus), corpus, metric, score)

    def _recognition(self, system: str, corpus: str) -> Scores:
        materials = self._materials(corpus)
        model = (
            self._model(system, corpus)
            if system in METHODS
            else Model.shipped("disease", "recognizer")
        )
        recognizer = stage_of(model, materials).recognizer
        return mention_counts(recognizer, self._test(corpus)).scores("mention")

    def _normalization(self, system: str, corpus: str) -> Scores:
        """At each rank threshold. For diseases, with DNorm's abbreviation table and with none."""
        materials = self._materials(corpus)
        shipped = Model.shipped(materials.type.name, "normalizer")
        model = self._model(system, corpus) if system in METHODS else shipped
        normalizer = stage_of(model, materials).normalizer
        scores = {
            f"dev_f1 ({k})": v for k, v in model.card.settings.get("dev_f1_by_settings", {}).items()
        }
        step = self._abbreviation_step if corpus == "ncbi" else None
        scores |= self._ranks(normalizer, corpus, step)
        if step:
            scores |= self._ranks(normalizer, corpus, None, "_no_abbreviations")
        if system == _BEST:  # as the other regimes are trained, so that they can be compared
            plain = self._vector_normalizer(
                materials, REGIMES[_BEST], dictionary_names(materials.vocabulary)
            )
            scores |= self._ranks(plain, corpus, step, "_default_settings", depth=1)
        return scores

    def _lookup(self, system: str, corpus: str) -> Scores:
        """CDR's mentions, MEDIC and NCBI's mentions in that order, then word vectors or nothing."""
        names = priority_names(self._model("priority-lookup", corpus, "ncbi"), self._medic)
        if system == "priority-lookup":
            return self._ranks(RankingNormalizer(self._medic, names), corpus, None, depth=1)
        model, ranked = self._model(system, "ncbi"), dictionary_names(self._medic)
        scorer = CosineScorer(model.words(), model.weights()["vectors"].astype(np.float32), ranked)
        return self._ranks(
            RankingNormalizer(self._medic, names, ranked, scorer), corpus, None, depth=1
        )

    def _without_medic(self, system: str, corpus: str) -> Scores:
        """The only names are the NCBI corpus's mentions. MEDIC only says which ids are the same."""
        materials = self._materials("ncbi")
        names = [
            n for n in corpus_names(materials.train + materials.dev) if self._medic.get(n.concept)
        ]
        normalizer = RankingNormalizer(self._medic, names)
        if system != "priority-lookup":
            normalizer = self._vector_normalizer(
                materials, Text.CORPUS | Text.EVIDENCES, names, FOR_DISEASES
            )
        return self._ranks(normalizer, corpus, None, "_no_medic", depth=1)

    def _vector_normalizer(
        self,
        materials: Materials,
        parts: Text,
        names: list[Name],
        settings: VectorSettings = DEFAULT,
    ) -> RankingNormalizer:
        trained = train_word_vectors(materials, parts, [settings])
        assert isinstance(trained.words, list)
        scorer = CosineScorer(trained.words, trained.weights["vectors"].astype(np.float32), names)
        return RankingNormalizer(materials.vocabulary, names, names, scorer)

    def _ranks(
        self,
        normalizer: Normalizer,
        corpus: str,
        step: Callable[[Document], Passage] | None,
        suffix: str = "",
        depth: int = 10,
    ) -> Scores:
        gold = gold_names(self._test(corpus), self._vocabulary(corpus), normalizer, step)
        ranked = enumerate(rank_scores(normalizer, gold)[:depth], 1)
        return {k + suffix: v for rank, c in ranked for k, v in c.scores(f"rank{rank}").items()}

    def _model(self, system: str, *corpora: str) -> Model:
        folder = self.work / "models" / "-".join((system, *corpora))
        return train_model(
            METHODS[system], self._materials(*corpora), folder, "nomena reproduce", score=False
        )

    def _materials(self, *corpora: str) -> Materials:
        entity_type = ENTITY_TYPES[_type_of(corpora[0])]
        field = "plants" if entity_type.name == "plant" else "medicine"
        vocabularies = [self._vocabulary(corpora[0])]
        return self.data.materials(
            entity_type, corpora, vocabularies, self.device, self.work, field
        )

    def _test(self, corpus: str) -> list[Document]:
        return self.data.test_split(corpus, ENTITY_TYPES[_type_of(corpus)])

    def _vocabulary(self, corpus: str) -> Vocabulary:
        return self._plants if _type_of(corpus) == "plant" else self._medic

    @cached_property
    def _medic(self) -> Vocabulary:
        return self.data.medic()

    @cached_property
    def _plants(self) -> Vocabulary:
        return read_starter(starter_path("plant"))

    @cached_property
    def _abbreviation_step(self) -> Callable[[Document], Passage]:
        with self.data.file("abbreviations/dnorm.tsv").open("rb") as file:
            return by_table_alone(AbbreviationTable(entry for _, entry in read_entries(file)))


def _type_of(corpus: str) -> str:
    return "plant" if corpus == "s1000" else "disease"
