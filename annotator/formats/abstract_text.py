"""PubMed's "Abstract (text)" and "Summary (text)": numbered records of hard-wrapped paragraphs.

Nothing is tagged, so a record that is not laid out as a journal article stands for its PMID.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from annotator.documents import Document
from annotator.formats.records import BadRecord, Record, Reference, dated

_NUMBERED = re.compile(r"(\d{1,6})[.:] ")
_CITATION = re.compile(r"\d{1,6}\. .{1,200}?\. ((?:1[6-9]|20)\d\d)[ ;:.-]")
_IDS = re.compile(r"(?:DOI|PMCID|PMID): ")
_PMID = re.compile(r"\bPMID: ([1-9]\d{0,8})\b")
_ASIDE = re.compile(
    r"Author information:|Collaborators:|\[Article in |©|Copyright\b|\([cC]\) ?\d{4}"
    r"|(?:Crown |Thieme\. |Georg Thieme )(?:Copyright|All rights|Verlag)|Published by "
    r"|This article is protected by copyright|Conflict of interest statement:"
    r"|(?:Comment|Erratum|Update|Retraction|Expression of concern|(?:Corrected and r|R)epublished"
    r"|Reprint|Summary for patients|Original report|Dataset (?:described|use reported))"
    r" (?:in|on|for|of|from):?\n"
)


class _Paragraph(NamedTuple):
    line: int
    wrapped: str

    @property
    def text(self) -> str:
        return self.wrapped.replace("\n", " ")


def fits(start: str) -> bool:
    paragraphs = list(_paragraphs(start.splitlines()))
    first = next((p.text for p in paragraphs[:3] if _NUMBERED.match(p.text)), "")
    marked = re.search(r"^(PMID: \d|Author information:)", start, re.MULTILINE)
    return bool((first and marked) or (re.match(r"\d+: ", first) and _PMID.search(first)))


def read(lines: Iterable[str]) -> Iterator[Record]:
    record: list[_Paragraph] = []
    following = ""  # how the next record would start
    for paragraph in _paragraphs(lines):
        numbered = _NUMBERED.match(paragraph.text)
        if record and numbered and numbered[1] == following and _CITATION.match(paragraph.text):
            yield _unfinished(record)
            record = []
        if numbered and not record:
            following = str(int(numbered[1]) + 1)
        if numbered or record:
            record.append(paragraph)
            is_last = len(record) == 1 or _IDS.match(paragraph.text)
            if is_last and (pmid := _PMID.search(paragraph.text)):
                yield _article(pmid[1], record[:-1])
                record = []
    if record:
        yield _unfinished(record)


def _paragraphs(lines: Iterable[str]) -> Iterator[_Paragraph]:
    for filled, group in groupby(enumerate(map(str.strip, lines), 1), key=lambda at: bool(at[1])):
        if filled:
            numbers, texts = zip(*group, strict=True)
            yield _Paragraph(numbers[0], "\n".join(texts))


def _article(pmid: str, paragraphs: list[_Paragraph]) -> Record:
    kept = [p.text for p in paragraphs if not _ASIDE.match(p.wrapped)]
    if len(kept) < 3 or not (citation := _CITATION.match(kept[0])):
        return Reference(pmid)
    _, title, _authors, *abstract = kept
    return dated(Document.from_parts(pmid, title, " ".join(abstract)), citation[1])


def _unfinished(record: list[_Paragraph]) -> BadRecord:
    line = record[0].line
    return BadRecord(f"line {line}", f"The record at line {line} has no PMID. It may be cut short.")
