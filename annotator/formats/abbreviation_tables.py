"""Abbreviation tables: DNorm's PMID, short form and long form, or the last two alone."""

import re
from collections.abc import Iterator
from typing import IO

from annotator.abbreviation_table import TableEntry
from dictionaries.files import InputError
from dictionaries.spreadsheets import Row, find_header, read_rows

COLUMNS = ("PMID", "Short form", "Long form")
MAX_SHORT, MAX_LONG = 100, 500
_SPELLINGS = {
    "pmid": {"pmid", "pubmedid", "id", "document", "documentid", "docid"},
    "short": {"short", "shortform", "sf", "abbreviation", "abbrev", "abbr", "acronym"},
    "long": {
        "long",
        "longform",
        "lf",
        "expansion",
        "definition",
        "fullform",
        "fullname",
        "meaning",
    },
}
_PMID = re.compile(r"(?:PMID:? ?)?(\d{1,9})(?:\.0+)?", re.IGNORECASE | re.ASCII)


def read_entries(file: IO[bytes]) -> Iterator[tuple[int, TableEntry]]:
    """Each entry with its row's number. A row that cannot be read refuses the whole file."""
    places, rows = find_header(read_rows(file), _SPELLINGS, at_least=2)
    if places and not {"short", "long"} <= places.keys():
        raise InputError(f"The header needs the columns {COLUMNS[1]} and {COLUMNS[2]}.")
    while not places and len(rows) > 1 and len(rows[0].cells) == 1:
        rows = rows[1:]  # a title
    if not rows:
        raise InputError("The table has a header but no rows.")
    for row in rows:
        try:
            yield row.number, entry_of(*_cells(row, places))
        except InputError as error:
            raise InputError(f"Row {row.number}: {error}") from None


def _cells(row: Row, places: dict[str, int]) -> list[str]:
    cells = row.cells
    if places:
        padded = dict(enumerate(cells))
        return [padded.get(places.get(name, -1), "") for name in _SPELLINGS]
    if len(cells) == 2 and not _PMID.fullmatch(cells[0]):
        return ["", *cells]
    if len(cells) != 3:
        raise InputError("Expected a short and a long form, with or without a PMID before them.")
    return cells


def entry_of(pmid: str, short: str, long: str) -> TableEntry:
    number = _PMID.fullmatch(pmid)
    if pmid and not number:
        raise InputError(f"“{pmid[:40]}” is not a PMID. Leave it empty to mean all documents.")
    if not short or not long:
        raise InputError("Both a short form and a long form are needed.")
    if len(short) > MAX_SHORT or len(long) > MAX_LONG:
        raise InputError(f"A short form has at most {MAX_SHORT} characters, a long one {MAX_LONG}.")
    return TableEntry(str(int(number[1])) if number else "", short, long)
