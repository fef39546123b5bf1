"""PubMed XML: efetch replies and MEDLINE files, with articles and books."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from annotator.documents import Document
from annotator.formats.records import BadRecord, dated
from annotator.formats.xml import Element, elements
from dictionaries.files import InputError

NOT_FOUND = "PubMed has no record with this PMID."
_DELETIONS = "DeleteCitation"


class Citation(NamedTuple):
    """One version of a PMID's record, or its deletion."""

    pmid: str
    version: int
    revised: datetime.date
    document: Document | None


def read(file: IO[bytes]) -> Iterator[Document | BadRecord]:
    return (to_document(record) for record in _records(file) if record.tag != _DELETIONS)


def read_citations(file: IO[bytes]) -> Iterator[Citation]:
    """A deletion has no date, so it takes the latest of the records above it."""
    latest = datetime.date.min
    for record in _records(file):
        revised = _revised(record)
        latest = max(latest, revised)
        for pmid in record.findall("PMID"):
            number, version = (pmid.text or "").strip(), pmid.get("Version", "1")
            if not re.fullmatch(r"[1-9][0-9]{0,8} [0-9]{1,4}", f"{number} {version}"):
                raise InputError(f"Line {pmid.sourceline} has no valid PMID.")
            if record.tag == _DELETIONS:
                undated = latest == datetime.date.min
                yield Citation(
                    number, int(version), datetime.date.today() if undated else latest, None
                )
            elif isinstance(document := to_document(record), Document):
                yield Citation(number, int(version), revised, document)


def _records(file: IO[bytes]) -> Iterator[Element]:
    # PubmedData is asked for only so that its long lists of references are dropped too.
    tags = "MedlineCitation", "BookDocument", _DELETIONS, "PubmedData"
    return (record for record in elements(file, *tags) if record.tag != "PubmedData")


def _revised(record: Element) -> datetime.date:
    for name in ("DateRevised", "DateCompleted", "DateCreated"):
        with suppress(ValueError, OverflowError):
            parts = (record.findtext(f"{name}/{part}", "") for part in ("Year", "Month", "Day"))
            return datetime.date(*map(int, parts))
    return datetime.date.min


def to_document(record: Element) -> Document | BadRecord:
    pmid = (record.findtext("PMID") or "").strip()
    if not pmid:
        return BadRecord(f"line {record.sourceline}", "The record has no PMID.")
    titles = ("Article/ArticleTitle", "ArticleTitle", "Article/VernacularTitle", "Book/BookTitle")
    title = next(filter(None, (_text(record.find(path)) for path in titles)), "")
    others = sorted(
        record.findall("OtherAbstract"), key=lambda o: o.get("Language", "eng") != "eng"
    )
    abstracts = (*record.findall("Article/Abstract"), *record.findall("Abstract"), *others)
    abstract = next(filter(None, map(_abstract, abstracts)), "")
    dates = (record.find(path) for path in ("Article/Journal/JournalIssue/PubDate", "Book/PubDate"))
    date = next(
        (d.findtext("Year") or d.findtext("MedlineDate") for d in dates if d is not None), ""
    )
    return dated(Document.from_parts(pmid, title, abstract), date)


def _abstract(abstract: Element) -> str:
    """Sections are joined as PubTator joins them: "LABEL: text", with a space between."""
    sections = []
    for section in abstract.findall("AbstractText"):
        if text := _text(section):
            label = section.get("Label", "").strip()
            sections.append(f"{label}: {text}" if label and label != "UNLABELLED" else text)
    return " ".join(sections)


def _text(element: Element | None) -> str:
    """All of the text, with that inside italics and formulas but without the XML's indentation."""
    if element is None:
        return ""
    text = "".join(map(str, element.itertext())).strip()
    return " ".join(filter(None, map(str.strip, text.split("\n"))))
