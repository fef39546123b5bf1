"""Small tables as people save them: Excel, or text with any common separator."""

import csv
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice
from typing import IO, NamedTuple

from python_calamine import CalamineError, CalamineWorkbook

from dictionaries.files import InputError, as_text, explained_errors, head, unpacked

MAX_ROWS = 500_000
_MAX_BYTES = 200 * 2**20  # unpacked
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx or .ods, and .xls
_HEADER_WITHIN = 10  # rows
_GUARDED = re.compile(r"^'(?=[=+@-])")  # how exports keep a cell from running as a formula


class Row(NamedTuple):
    number: int
    cells: list[str]


def read_rows(file: IO[bytes]) -> list[Row]:
    """The rows that hold anything, trimmed. Of a workbook, the first sheet that does is read."""
    with explained_errors():
        table = _workbook(file) if head(file, 4) in _WORKBOOKS else _separated(file)
    rows = []
    for number, values in enumerate(table, 1):
        cells = [_GUARDED.sub("", " ".join(_as_typed(value).split())) for value in values]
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
    rows: list[Row], spellings: Mapping[str, Collection[str]], at_least: int
) -> tuple[dict[str, int], list[Row]]:
    """Each column's place and the rows below the header, or no places and all the rows."""
    meanings = {spelling: column for column, known in spellings.items() for spelling in known}
    for index, row in enumerate(rows[:_HEADER_WITHIN]):
        names = [meanings.get(re.sub(r"[\W_]", "", cell.lower())) for cell in row.cells]
        places = {name: names.index(name) for name in names if name}
        if len(places) >= at_least:
            return places, [below for below in rows[index + 1 :] if below.cells != row.cells]
    return {}, rows


def _as_typed(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _check_size(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"A table holds at most {MAX_ROWS:,} rows.")


def _workbook(file: IO[bytes]) -> list[list[object]]:
    entries = zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []
    if sum(entry.file_size for entry in entries) > _MAX_BYTES:
        raise InputError(f"Unpacked, the workbook is larger than {_MAX_BYTES // 2**20} MB.")
    file.seek(0)
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height:
                _check_size(sheet.total_height)
                return [list(row) for row in sheet.to_python(skip_empty_area=False)]
    except CalamineError as error:
        raise InputError(f"The workbook cannot be read: {error}.") from error
    return []


def _separated(file: IO[bytes]) -> list[list[object]]:
    lines = list(islice(as_text(unpacked(file, _MAX_BYTES)), MAX_ROWS + 1))
    _check_size(len(lines))
    lines = ["" if re.match(r"sep=.\s*$", line) else line for line in lines]
    # The separator is the one that splits most lines; on a tie, the one least seen in names.
    separator = max("\t;|,", key=lambda s: sum(len(_split(line, s)) > 1 for line in lines[:200]))
    return [list(cells) for _, cells in separated_rows(lines, separator)]


def separated_rows(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    """Untrimmed rows, numbered by line from `first`.

    With tabs, a row is one line: such files often have quotes that mean nothing, or never close.
    """
    if separator == "\t":
        yield from (Row(number, _split(line, "\t")) for number, line in enumerate(lines, first))
        return
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = first
    try:
        for cells in rows:
            yield Row(start, cells)
            start = first + rows.line_num
    except csv.Error as error:
        raise InputError(f"Line {start} is damaged or cut short: {error}.") from error


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True), [])
    except csv.Error:
        cells = line.rstrip("\r\n").split(separator)
        return [cell.removeprefix('"') if cell.count('"') == 1 else cell for cell in cells]
