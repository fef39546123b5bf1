"""PubMed XML: efetch replies and MEDLINE files, with articles and books."""

from collections.abc import Iterator
from typing import IO

from annotator.documents import Document
from annotator.formats.records import BadRecord
from annotator.formats.xml import Element, elements


def read(file: IO[bytes]) -> Iterator[Document | BadRecord]:
    for record in elements(file, "MedlineCitation", "BookDocument", "PubmedData"):
        if record.tag != "PubmedData":  # listed only so that its references are dropped too
            yield to_document(record)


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
    return Document.from_parts(pmid, title, next(filter(None, map(_abstract, abstracts)), ""))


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
