"""Tables as people save them: Excel, or text with any common separator."""

import csv
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from dictionaries.files import (
    MAX_LINE,
    InputError,
    as_text,
    bounded_lines,
    explained_errors,
    head,
    open_zip,
    unpacked,
)

MAX_ROWS = 500_000
HEADER_WITHIN = 10  # rows
SEPARATORS = "\t;|,"  # from the least often seen in names
_MAX_BYTES = 200 * 2**20  # unpacked
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_GUARDED = re.compile(r"^'(?=[=+@-])")  # how exports keep a cell from running as a formula
csv.field_size_limit(MAX_LINE)

Spellings = Mapping[str, Collection[str]]  # each column's names, in lower case and unpunctuated


class Row(NamedTuple):
    number: int
    cells: list[str]


class DamagedRow(Row):
    """A line whose quotes do not pair up."""


def read_rows(
    file: IO[bytes], spellings: Spellings | None = None, separators: str = SEPARATORS
) -> list[Row]:
    """The rows that hold anything, trimmed. Of a workbook, the first sheet that does is read."""
    with explained_errors():
        if is_workbook(file):
            table: Iterable[Row] = next(filter(None, read_sheets(file)), [])
        else:
            lines = bounded_lines(as_text(unpacked(file, _MAX_BYTES)))
            table = _undamaged(text_rows(lines, spellings or {}, separators))
        rows = []
        for number, values in table:
            if number > MAX_ROWS:
                raise InputError(f"A table holds at most {MAX_ROWS:,} rows.")
            cells = [_GUARDED.sub("", " ".join(value.split())) for value in values]
            while cells and not cells[-1]:
                cells.pop()
            if "\0" in "".join(cells):
                raise InputError("This is not a spreadsheet or a text table.")
            if cells:
                rows.append(Row(number, cells))
    if not rows:
        raise InputError("The file is empty.")
    return rows


def find_header(
    rows: list[Row], spellings: Spellings, at_least: int
) -> tuple[dict[str, int], list[Row]]:
    """Each column's place and the rows below the header, or no places and all the rows."""
    for index, row in enumerate(rows[:HEADER_WITHIN]):
        if len(places := columns_in(row.cells, spellings)) >= at_least:
            return places, [below for below in rows[index + 1 :] if below.cells != row.cells]
    return {}, rows


def columns_in(cells: list[str], spellings: Spellings) -> dict[str, int]:
    """The place of each column that the cells name."""
    meanings = {spelling: column for column, known in spellings.items() for spelling in known}
    places: dict[str, int] = {}
    for place, cell in enumerate(cells):
        if column := meanings.get(re.sub(r"[\W_]", "", cell[:100].lower())):
            places.setdefault(column, place)
    return places


def is_workbook(file: IO[bytes]) -> bool:
    """Whether it is an .xlsx, .ods or .xls file."""
    if (signature := head(file, 4)) != b"PK\x03\x04":
        return signature == b"\xd0\xcf\x11\xe0"
    names = open_zip(file).namelist()
    file.seek(0)
    return not _WORKBOOK_PARTS.isdisjoint(names)


def read_sheets(file: IO[bytes]) -> list[list[Row]]:
    """Each sheet's rows that hold anything, untrimmed."""
    program = [sys.executable, "-P", str(Path(__file__).with_name("workbooks.py"))]
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(file, copy)
        copy.seek(0)
        try:
            done = subprocess.run(program, stdin=copy, capture_output=True, check=True, timeout=60)
        except subprocess.SubprocessError:
            raise InputError("The workbook is damaged or too large. Save it as CSV.") from None
    sheets = msgspec.json.decode(done.stdout, type=list[list[Row]] | str)
    if isinstance(sheets, str):
        raise InputError(f"The workbook cannot be read: {sheets.rstrip('.')}.")
    return sheets


def text_rows(
    lines: Iterable[str], spellings: Spellings, separators: str = SEPARATORS
) -> Iterator[Row]:
    """Untrimmed rows, split by what gives a known header, or else splits most lines."""
    lines = iter(lines)
    first: list[str] = []
    size = 0
    while len(first) < 200 and size < 2**20 and (line := next(lines, None)) is not None:
        first.append("" if re.match(r'"?sep=."?\s*$', line) else line)
        size += len(line)

    def fit(separator: str) -> tuple[int, int]:
        rows = [_split(line[:2000], separator) for line in first if line.strip()]
        split = [cells for cells in rows if len(cells) > 1]
        known = (len(columns_in(cells, spellings)) for cells in split[:HEADER_WITHIN])
        return max(known, default=0), len(split) if 3 * len(split) > len(rows) else 0

    best = max(separators, key=fit)
    # One column has no separator, whatever commas its cells hold.
    return _rows(chain(first, lines), best if any(fit(best)) else "\t", 1)


def separated_rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    """Untrimmed rows, numbered by line from `first`."""
    return _undamaged(_rows(lines, separator, first))


def _undamaged(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if isinstance(row, DamagedRow):
            raise InputError(f"Line {row.number} is damaged or cut short: a quote is not closed.")
        yield row


def _rows(lines: Iterable[str], separator: str, number: int) -> Iterator[Row]:
    """Where quotes go wrong, each line that they took in is read by itself.

    With tabs that is no damage: such files often have quotes that mean nothing, or never close.
    """
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = _reader(taking(), separator)
    while True:
        try:
            cells = next(reader, None)
        except csv.Error:
            cells = None
        if not taken:
            return
        if cells is not None and (
            separator != "\t" or len(taken) == 1 or "\t" not in "".join(cells)
        ):
            yield Row(number, cells)
        else:
            for at, line in enumerate(taken, number):
                damaged = separator != "\t" and line.count('"') % 2
                yield (DamagedRow if damaged else Row)(at, _split(line, separator))
        number += len(taken)
        taken.clear()


def _reader(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        cells = line.rstrip("\r\n").split(separator)
        return [cell.removeprefix('"') if cell.count('"') == 1 else cell for cell in cells]
