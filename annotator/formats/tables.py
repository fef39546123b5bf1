"""Writing rows as CSV, TSV or Excel, in which text stays text."""

import csv
import io
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, repeat

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from annotator.documents import AnnotatedDocument
from annotator.formats.provenance import Provenance, in_one_line

MENTION_COLUMNS = (
    *("document", "start", "end", "text", "type"),
    *("concepts", "names", "score", "method"),
)
SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767  # Excel's limits
_ROWS_A_PIECE = 500
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")

Rows = Iterable[Sequence[object]]


def mention_rows(documents: Iterable[AnnotatedDocument]) -> Rows:
    yield MENTION_COLUMNS
    for annotated in documents:
        document = annotated.document
        for mention in annotated.mentions:
            link, chosen = mention.link, mention.link.chosen
            yield (
                document.id,
                mention.start,
                mention.end,
                document.text[mention.start : mention.end],
                mention.type,
                "|".join(link.concepts),
                "|".join([candidate.name for candidate in chosen]),
                min([candidate.score for candidate in chosen], default=""),
                link.method,
            )


def lines(rows: Rows, separator: str) -> Iterator[str]:
    """A quote mark keeps a spreadsheet from running a cell as a formula."""
    yield "\ufeff"  # without it Excel takes UTF-8 for a legacy encoding
    rows = iter(rows)
    while some := list(islice(rows, _ROWS_A_PIECE)):
        piece = io.StringIO()
        csv.writer(piece, delimiter=separator).writerows(
            [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
            for row in some
        )
        yield piece.getvalue()


def write_separated(rows: Rows, provenance: Provenance, separator: str) -> Iterator[bytes]:
    """The provenance fills the first cell of a last column, since CSV has no comments."""
    if provenance:
        added = chain(["provenance", in_one_line(provenance)], repeat(""))
        rows = ((*row, cell) for row, cell in zip(rows, added, strict=False))
    yield from map(str.encode, lines(rows, separator))


def write_workbook(rows: Rows, provenance: Provenance) -> Iterator[bytes]:
    """Rows past Excel's limit go on in further sheets, and a cell past its limit is cut short."""
    rows = iter(rows)
    header = next(rows)
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/book", "w+b") as file:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        with xlsxwriter.Workbook(file, options) as book:
            sheet = _add_sheet(book, "Results", header)
            for index, row in enumerate(rows):
                filled, below = divmod(index, SHEET_ROWS - 1)
                if filled and not below:
                    sheet = _add_sheet(book, f"Results {filled + 1}", header)
                _write_row(sheet, below + 1, row)
            if provenance:
                sheet = _add_sheet(book, "Provenance", ("item", "value"))
                for number, item in enumerate(provenance.items(), 1):
                    _write_row(sheet, number, item)
        file.seek(0)
        yield from iter(partial(file.read, 2**16), b"")


def _add_sheet(book: xlsxwriter.Workbook, name: str, header: Sequence[object]) -> Worksheet:
    sheet = book.add_worksheet(name)
    sheet.set_column(0, len(header) - 1, 22)
    sheet.set_row(0, None, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 0)
    _write_row(sheet, 0, header)
    return sheet


def _write_row(sheet: Worksheet, number: int, row: Sequence[object]) -> None:
    for column, cell in enumerate(row):
        if isinstance(cell, int | float):
            sheet.write_number(number, column, cell)
        elif cell:
            text = str(cell)
            if len(text) > CELL_CHARACTERS:
                text = text[: CELL_CHARACTERS - 1] + "…"
            sheet.write_string(number, column, text)
