"""MEDLINE (.nbib) and RIS: a tag on each line, and long values wrapped over several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from annotator.documents import Document
from annotator.formats import pmids
from annotator.formats.records import BadRecord, Record, Reference, dated

_MEDLINE_LINE = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,3}-(?:\s|$)")
_RIS_LINE = re.compile(r"\ufeff?([A-Z][A-Z0-9]) {1,2}-(?:\s|$)")
_STATED_PMID = re.compile(r"\bPMID:? ?(\d{1,9})\b")


class _Fields:
    def __init__(self, line: int) -> None:
        self.line = line
        self.values: defaultdict[str, list[list[str]]] = defaultdict(list)

    def all(self, *tags: str) -> list[str]:
        joined = (" ".join(lines).strip() for tag in tags for lines in self.values.get(tag, ()))
        return list(filter(None, joined))

    def first(self, *tags: str) -> str:
        return next(iter(self.all(*tags)), "")


def _records(lines: Iterable[str], tagged: re.Pattern[str], opening: str) -> Iterator[_Fields]:
    """A record that has lost its opening tag shows by a second title."""
    record, value = None, []
    for number, line in enumerate(lines, 1):
        if found := tagged.match(line):
            tag = found[1]
            if not record or tag == opening or (tag == "TI" and tag in record.values):
                if record:
                    yield record
                record = _Fields(number)
            record.values[tag].append(value := [line[found.end() :].strip()])
        elif wrapped := line.strip():
            value.append(wrapped)
    if record:
        yield record


def read_medline(lines: Iterable[str]) -> Iterator[Record]:
    for fields in _records(lines, _MEDLINE_LINE, "PMID"):
        pmid = pmids.from_word(fields.first("PMID"))
        if isinstance(pmid, Reference):
            title, abstract = fields.first("TI", "TT", "BTI"), fields.first("AB", "OAB")
            yield dated(Document.from_parts(pmid.id, title, abstract), fields.first("DP"))
        else:
            yield BadRecord(f"line {fields.line}", f"The record at line {fields.line} has no PMID.")


def read_ris(lines: Iterable[str]) -> Iterator[Record]:
    for place, fields in enumerate(_records(lines, _RIS_LINE, "TY"), 1):
        id_ = _pmid_of(fields) or fields.first("DO", "AN", "ID") or str(place)
        title, abstract = fields.first("TI", "T1", "CT", "BT"), fields.all("AB") or fields.all("N2")
        if "ER" not in fields.values:
            yield BadRecord(id_, f"The record at line {fields.line} is cut short: it has no ER.")
        elif title or abstract:
            document = Document.from_parts(id_, title, " ".join(dict.fromkeys(abstract)))
            yield dated(document, fields.first("PY", "Y1", "DA"))
        else:
            yield BadRecord(id_, f"The record at line {fields.line} has no title or abstract.")


def _pmid_of(fields: _Fields) -> str:
    """RIS has no tag for it, so each reference manager and database puts it somewhere else."""
    is_medline = re.search(r"pubmed|medline|nlm", " ".join(fields.all("DB", "DP")), re.IGNORECASE)
    words = (
        *fields.all("PM"),
        *_STATED_PMID.findall(" ".join(fields.all("AN", "M2", "N1"))),
        *(fields.all("AN", "ID") if is_medline else ()),
        *(fields.all("C2") if fields.first("DB") == "Scopus" else ()),
        *(link for link in fields.all("UR", "L2", "LK") if "/" in link),
    )
    return next((r.id for r in map(pmids.from_word, words) if isinstance(r, Reference)), "")
