"""Reading a gold corpus with its splits from files and archives."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from msgspec.structs import replace

from annotator.documents import Document, Span
from annotator.formats import brat
from annotator.formats.archives import members
from annotator.formats.readers import read_records
from annotator.formats.records import BadRecord, Record, checked
from dictionaries.files import MAX_UNPACKED_BYTES, InputError, explained_errors

SPLITS = ("train", "dev", "test")
_SPLIT_WORDS = {
    "train": r"train(ing)?",
    "dev": r"dev(el(op(ment)?)?)?|val(id(ation)?)?|tun(e|ing)",
    "test": r"test(ing)?",
}
_NOT_CORPUS = re.compile(r"readme|licen[sc]e|.*\.(conf|dtd|key|md|pdf)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class PublicCorpus:
    name: str
    credit: str
    urls: tuple[str, ...]
    members: str  # which files of its archives to read; the others repeat them or are not gold


_NCBI = "https://www.ncbi.nlm.nih.gov/CBBresearch/Dogan/DISEASE/NCBI{}set_corpus.zip"
PUBLIC_CORPORA = {
    "ncbi": PublicCorpus(
        "NCBI Disease",
        "Labelled by Doğan, Leaman and Lu 2014. Public domain.",
        tuple(map(_NCBI.format, ("train", "develop", "test"))),
        r"NCBI(train|develop|test)set_corpus\.txt$",
    ),
    "bc5cdr": PublicCorpus(
        "BC5CDR",
        "Labelled by Li et al. 2016. Public domain.",
        ("https://ftp.ncbi.nlm.nih.gov/pub/lu/BC5CDR/CDR_Data.zip",),
        r"CDR_(Training|Development|Test)Set\.PubTator\.txt$",
    ),
    "s1000": PublicCorpus(
        "S1000",
        "Labelled by Luoma et al. 2023. CC BY 4.0.",
        ("https://jensenlab.org/assets/s1000/S1000-corpus.tar.gz",),
        r"entire-corpus/",
    ),
}


class Finding(NamedTuple):
    kind: str
    document: str
    detail: str


@dataclass
class GoldCorpus:
    splits: dict[str, dict[str, Document]] = field(default_factory=lambda: {s: {} for s in SPLITS})
    findings: list[Finding] = field(default_factory=list)
    public: PublicCorpus | None = None

    def add(self, split: str, record: Record) -> None:
        if not isinstance(record, Document):
            reason = record.reason if isinstance(record, BadRecord) else "It has no text."
            self.findings.append(Finding("unreadable", record.id, reason))
        elif record.id in self.splits[split]:
            self.findings.append(Finding("duplicate", record.id, f"It is in {split} twice."))
        else:
            spans = filter(None, (self._fitted(record, span) for span in record.spans))
            self.splits[split][record.id] = replace(record, spans=tuple(dict.fromkeys(spans)))

    def _fitted(self, document: Document, span: Span) -> Span | None:
        """Offsets are trusted over the stated text, unless they lie outside the document."""
        place, written = f"{span.start}-{span.end}", document.text[span.start : span.end]
        if not 0 <= span.start < span.end <= len(document.text):
            self.findings.append(Finding("offsets", document.id, f"{place} is outside its text."))
            return None
        if span.stated and span.stated != written:
            detail = f"{place} is “{written[:200]}”, but the file says “{span.stated[:200]}”."
            self.findings.append(Finding("offsets", document.id, detail))
        return span


def read_corpus(files: Iterable[tuple[str, IO[bytes]]], split: str = "") -> GoldCorpus:
    """Each file's split is `split`, or else the one that its name or its folder names."""
    corpus = GoldCorpus()
    contents: dict[PurePosixPath, bytes] = {}
    for name, file in files:
        inside = dict(members(file, name))
        for public in PUBLIC_CORPORA.values():
            if own := {p: c for p, c in inside.items() if re.search(public.members, str(p))}:
                inside, corpus.public = own, public
        for path, content in inside.items():
            # Loose files share a folder, so that each .ann finds its .txt.
            place = path if path == PurePosixPath(name) else name / path.relative_to(path.anchor)
            if contents.setdefault(place, content) != content:
                raise InputError(f"Two different files are named {path}.")

    for path in contents:
        in_brat_pair = path.suffix == ".txt" and path.with_suffix(".ann") in contents
        if not in_brat_pair and not _NOT_CORPUS.match(path.name):
            try:
                own_split = split or _split_of(path)
                for record in _records(path, contents):
                    corpus.add(own_split, record)
            except InputError as error:
                raise InputError(f"{path}: {error}") from error
    if not any(document.spans for part in corpus.splits.values() for document in part.values()):
        raise InputError("No document has annotations. A corpus is PubTator, BioC or brat.")
    return corpus


def _records(path: PurePosixPath, contents: dict[PurePosixPath, bytes]) -> Iterator[Record]:
    if path.suffix != ".ann":
        yield from read_records(io.BytesIO(contents[path]), path.name, MAX_UNPACKED_BYTES)
    elif (text := contents.get(path.with_suffix(".txt"))) is None:
        yield BadRecord(path.stem, "Its .ann file has no .txt file beside it.")
    else:
        with explained_errors():
            yield checked(
                brat.read(path.stem, text.decode("utf-8-sig"), contents[path].decode("utf-8-sig"))
            )


def _split_of(path: PurePosixPath) -> str:
    for part in reversed(path.parts):
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{3})(?=[a-z]{3})", " ", part)
        spellings = f"{part} {words}".lower()
        named = [
            split
            for split, pattern in _SPLIT_WORDS.items()
            if re.search(rf"(?<![a-z])({pattern})(set)?(?![a-z])", spellings)
        ]
        if len(named) == 1:
            return named[0]
    raise InputError("Its name does not say whether it is train, dev or test. Choose a split.")
