"""The data folder that commands train from. Its layout is in docs/methods.md."""

import lzma
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from msgspec.structs import replace

from annotator.documents import Document
from annotator.entity_types import EntityType
from annotator.formats import jsonl, pubtator
from annotator.training.materials import NON_COMMERCIAL, Gold, Materials
from dictionaries.files import InputError, as_text
from dictionaries.medic import read_medic
from dictionaries.vocabulary import Vocabulary

MEDIC = "medic/CTD_diseases-2017-06-06.tsv.gz"
_QUICK_DOCUMENTS, _QUICK_TEXTS = 60, 300


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str
    files: str  # with {} for the split's word
    words: tuple[str, ...]  # for train and, where it has them, dev and test
    tuning: int | None = None  # how many of dev's last documents tune, if not all; the rest train


_PLAIN = ("train", "dev", "test")
CORPORA = {
    "ncbi": Corpus("NCBI Disease", "ncbi/NCBI{}set_corpus.txt", ("train", "develop", "test")),
    "cdr": Corpus("BC5CDR", "cdr/CDR_{}Set.PubTator.txt", ("Training", "Development", "Test"), 100),
    "biored": Corpus("BioRED", "biored/{}.PubTator", ("Train-disjoint",)),
    "s1000": Corpus("S1000", "s1000/plants-{}.pubtator", _PLAIN),
    "ppr": Corpus("PPR", "ppr/plants-{}.pubtator", _PLAIN),
}


@dataclass(frozen=True, slots=True)
class DataFolder:
    path: Path
    quick: bool = False  # only the start of each file

    def file(self, name: str) -> Path:
        if not (self.path / name).exists():
            raise InputError(f"{self.path} has no {name}.")
        return self.path / name

    def medic(self) -> Vocabulary:
        return read_medic(self.file(MEDIC))

    def materials(
        self,
        entity_type: EntityType,
        corpora: Sequence[str],
        vocabularies: list[Vocabulary],
        device: torch.device,
        work: Path,
        field: str = "",
    ) -> Materials:
        """Botany comes first, so that word vectors end each pass on medicine."""
        paths = sorted(self.file("unlabeled").glob(f"{field}*.jsonl.xz"), reverse=True)
        unlabeled = {path.name.partition(".")[0]: partial(self._texts, path) for path in paths}
        gold = [self._gold(CORPORA[key], entity_type) for key in corpora]
        work.mkdir(parents=True, exist_ok=True)
        return Materials(entity_type, gold, unlabeled, vocabularies, device, work, quick=self.quick)

    def test_split(self, key: str, entity_type: EntityType) -> list[Document]:
        """For scoring a finished model. It is no part of any Materials."""
        return self._split(CORPORA[key], 2, entity_type)

    def _gold(self, corpus: Corpus, entity_type: EntityType) -> Gold:
        train, dev = (self._split(corpus, place, entity_type) for place in (0, 1))
        cut = max(0, len(dev) - (corpus.tuning or len(dev)))
        return Gold(corpus.name, train + dev[:cut], dev[cut:])

    def _split(self, corpus: Corpus, place: int, entity_type: EntityType) -> list[Document]:
        if place >= len(corpus.words):
            return []
        path = self.file(f"corpora/{corpus.files.format(corpus.words[place])}")
        with as_text(path.open("rb")) as lines:
            found = {r.id: r for r in pubtator.read(lines) if isinstance(r, Document)}
        documents = [replace(d, spans=tuple(entity_type.spans(d))) for d in found.values()]
        return [d for d in documents if d.spans][:_QUICK_DOCUMENTS] if self.quick else documents

    def _texts(self, path: Path) -> Iterator[str]:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            records = jsonl.read_with_sources(lines)
            free = (r for r, source in records if source not in NON_COMMERCIAL)
            texts = (record.text for record in free if isinstance(record, Document))
            yield from islice(texts, _QUICK_TEXTS if self.quick else None)
