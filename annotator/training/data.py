"""The data folder that training reads. Its layout is in docs/methods.md; no test split is named."""

import lzma
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annotator.documents import Document
from annotator.formats import jsonl, pubtator
from dictionaries.files import InputError, as_text

MEDIC = "medic/CTD_diseases-2017-06-06.tsv.gz"
_NON_COMMERCIAL = {"ohsumed", "case_reports_e3c"}


@dataclass(frozen=True, slots=True)
class Corpus:
    name: str
    train: str
    dev: str | None = None
    tuning: int | None = None  # how many of dev's last documents tune, if not all; the rest train


NCBI = Corpus("NCBI Disease", "ncbi/NCBItrainset_corpus.txt", "ncbi/NCBIdevelopset_corpus.txt")
CDR = Corpus(
    "BC5CDR", "cdr/CDR_TrainingSet.PubTator.txt", "cdr/CDR_DevelopmentSet.PubTator.txt", 100
)
BIORED = Corpus("BioRED", "biored/Train-disjoint.PubTator")
S1000 = Corpus("S1000", "s1000/plants-train.pubtator", "s1000/plants-dev.pubtator")
PPR = Corpus("PPR", "ppr/plants-train.pubtator", "ppr/plants-dev.pubtator")


@dataclass(frozen=True, slots=True)
class DataFolder:
    path: Path

    def file(self, name: str) -> Path:
        if not (self.path / name).exists():
            raise InputError(f"{self.path} has no {name}.")
        return self.path / name

    def splits(self, corpus: Corpus) -> tuple[list[Document], list[Document]]:
        """The training documents and the tuning documents."""
        dev = self._documents(corpus.dev) if corpus.dev else []
        cut = len(dev) - (corpus.tuning or len(dev))
        return self._documents(corpus.train) + dev[:cut], dev[cut:]

    def _documents(self, name: str) -> list[Document]:
        with as_text(self.file(f"corpora/{name}").open("rb")) as lines:
            return list({r.id: r for r in pubtator.read(lines) if isinstance(r, Document)}.values())

    def unlabeled_texts(self, field: str = "") -> Iterator[str]:
        """Botany first, so that the word vectors end each pass on medicine."""
        for path in sorted(self.file("unlabeled").glob(f"{field}*.jsonl.xz"), reverse=True):
            with lzma.open(path, "rt", encoding="utf-8") as lines:
                for record, source in jsonl.read_with_sources(lines):
                    if isinstance(record, Document) and source not in _NON_COMMERCIAL:
                        yield record.text
