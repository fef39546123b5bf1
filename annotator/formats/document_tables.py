"""Documents or PMIDs in a table, a row each, under a header that names the columns."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO

from annotator.documents import Document
from annotator.formats import jsonl, pmids
from annotator.formats.records import BadRecord, Record, Reference, dated
from dictionaries.files import InputError
from dictionaries.spreadsheets import (
    HEADER_WITHIN,
    DamagedRow,
    Row,
    columns_in,
    read_sheets,
    text_rows,
)

_SPELLINGS = {
    "pmid": {"pmid", "pmids", "pubmed", "pubmedid", "pubmedids", "medlinepmid"},
    "id": {"id", "identifier", "docid", "documentid", "recordid", "document"},
    "doi": {"doi"},
    "title": {"title", "articletitle", "documenttitle", "papertitle", "ti"},
    "abstract": {"abstract", "abstracts", "abstractnote", "abstracttext", "ab"},
    "text": {"text", "fulltext", "body", "content", "summary", "description"},
    "year": {"year", "publicationyear", "pubyear", "yearpublished", "py"},
    "date": {"date", "publicationdate", "pubdate", "datepublished"},
    "start": {"start"},
    "end": {"end"},
}
_CONTENT = {"pmid", "title", "abstract", "text"}
_NOTHING = {"[no abstract available]", "no abstract available", "-", "na", "n/a", "#n/a", "nan"}
_NO_HEADER = "No header names a column PMID, Title, Abstract or Text. Add one above the rows."


def fits(start: str) -> bool:
    """One known name is too few: a text may well start with "Abstract" or "Title, and so on"."""
    rows = _first(text_rows(start.splitlines(keepends=True), _SPELLINGS))
    if not (header := _header(rows)):
        return False
    places = columns_in(header.cells, _SPELLINGS)
    named = sum(any(map(str.isalpha, cell)) for cell in header.cells) > 1
    wide = any(row.number > header.number and len(row.cells) == len(header.cells) for row in rows)
    return len(places) > 1 or (named and wide and bool({"pmid", "abstract"} & places.keys()))


def read_text(lines: Iterable[str]) -> Iterator[Record]:
    rows = text_rows(lines, _SPELLINGS)
    if not (header := _header(first := _first(rows))):
        raise InputError(_NO_HEADER)
    return _records(header, chain(first, rows))


def read_workbook(file: IO[bytes]) -> Iterator[Record]:
    """Every sheet that has a header, or is one column of PMIDs."""
    found = False
    for rows in read_sheets(file):
        lines = ["\t".join(row.cells).strip() for row in rows]
        if header := _header(rows[:HEADER_WITHIN]):
            found = True
            yield from _records(header, rows)
        elif not any("\t" in line for line in lines) and pmids.is_list(lines[:200]):
            found = True
            yield from pmids.read_list(lines)
    if not found:
        raise InputError(_NO_HEADER)


def _first(rows: Iterator[Row]) -> list[Row]:
    return list(islice((row for row in rows if "".join(row.cells).strip()), HEADER_WITHIN))


def _header(rows: list[Row]) -> Row | None:
    def known(row: Row) -> int:
        places = columns_in(row.cells, _SPELLINGS)
        return len(places) if _CONTENT & places.keys() else 0

    return max(filter(known, rows), key=known, default=None)


def _records(header: Row, rows: Iterable[Row]) -> Iterator[Record]:
    places, width = columns_in(header.cells, _SPELLINGS), len(header.cells)
    if {"start", "end", "text"} <= places.keys() and "abstract" not in places:
        raise InputError("This is a table of mentions. It lacks the text of their documents.")
    below = (row for row in rows if row.number > header.number and row.cells != header.cells)
    for place, row in enumerate((row for row in below if any(map(str.strip, row.cells))), 1):
        where = f"row {row.number}"
        if isinstance(row, DamagedRow):
            yield BadRecord(where, f"Row {row.number} has a quote that is not closed.")
        elif any(map(str.strip, row.cells[width:])):
            yield BadRecord(where, f"Row {row.number} has more cells than the header.")
        else:
            cells = row.cells + [""] * (width - len(row.cells))
            yield _record(
                {name: _value(cells[at]) for name, at in places.items()}, place, row.number
            )


def _value(cell: str) -> str:
    cell = cell.strip()
    return "" if cell[:30].lower() in _NOTHING else cell.replace("\r\n", "\n")


def _record(cells: dict[str, str], place: int, number: int) -> Record:
    """A table with no abstracts, as PubMed's CSV is, stands for its PMIDs."""
    pmid = pmids.from_cell(cells["pmid"]) if cells.get("pmid") else None
    title, body = cells.get("title", ""), cells.get("abstract") or cells.get("text", "")
    if isinstance(pmid, BadRecord):
        pmid = BadRecord(pmid.id, f"Row {number}: {pmid.reason}")
    if pmid and not (body or (title and "abstract" in cells)):
        return pmid
    id_ = (
        pmid.id
        if isinstance(pmid, Reference)
        else cells.get("id") or cells.get("doi") or str(place)
    )
    if not title and not body:
        return BadRecord(id_, f"Row {number} has no PMID, title or abstract.")
    if "abstract" not in cells and jsonl.title_of(body, title):
        document = Document(id_, body, title)
    else:
        document = Document.from_parts(id_, title, body)
    return dated(document, cells.get("year") or cells.get("date"))
