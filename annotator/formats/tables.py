"""CSV and TSV: a row for each mention."""

import csv
from collections.abc import Iterable, Iterator

from annotator.documents import AnnotatedDocument

COLUMNS = ("document", "start", "end", "text", "type", "concepts", "names", "score", "method")


class _Echo:
    def write(self, line: str) -> str:
        return line


def as_text_cell(value: object) -> object:
    """Keep a spreadsheet from running a cell as a formula."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if formula else value


def lines(rows: Iterable[Iterable[object]], separator: str) -> Iterator[str]:
    yield "\ufeff"  # without it Excel takes UTF-8 for a legacy encoding
    writer = csv.writer(_Echo(), delimiter=separator)
    for row in rows:
        yield writer.writerow(map(as_text_cell, row))


def write(documents: Iterable[AnnotatedDocument], separator: str) -> Iterator[str]:
    return lines(_rows(documents), separator)


def _rows(documents: Iterable[AnnotatedDocument]) -> Iterator[Iterable[object]]:
    yield COLUMNS
    for annotated in documents:
        document = annotated.document
        for mention in annotated.mentions:
            link = mention.link
            yield (
                document.id,
                mention.start,
                mention.end,
                document.text[mention.start : mention.end],
                mention.type,
                "|".join(link.concepts),
                "|".join(candidate.name for candidate in link.chosen),
                min((candidate.score for candidate in link.chosen), default=""),
                link.method,
            )
