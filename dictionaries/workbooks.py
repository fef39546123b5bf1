"""A program that prints, as JSON, the rows of each sheet of the workbook on its standard input.

A few kilobytes of workbook can ask for gigabytes of cells, so it runs under a cap on memory.
"""

import json
import resource
import sys
from collections.abc import Iterator
from contextlib import suppress

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

_MAX_MEMORY = 2**30


def _as_typed(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
        if row.count("") < len(row):
            yield number, list(map(_as_typed, row))


if __name__ == "__main__":
    with suppress(ValueError):  # macOS has no such cap
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        book = CalamineWorkbook.from_filelike(sys.stdin.buffer)
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        print(json.dumps([list(_rows(sheet)) for sheet in sheets]))
    except CalamineError as error:
        print(json.dumps(str(error)))
