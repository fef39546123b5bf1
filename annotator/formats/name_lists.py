"""A list of names, alone or as a column of a table, and the same with concepts beside them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, NamedTuple

from annotator.documents import Link
from annotator.formats.tables import Rows
from dictionaries.files import InputError
from dictionaries.spreadsheets import HEADER_WITHIN, SEPARATORS, columns_in, read_rows

MAX_NAMES, MAX_NAME_LENGTH = 10_000, 1000
_MAX_CELLS = 1_000_000
_ADDED = ("type", "concepts", "concept names", "score", "method", "other candidates")
_SPELLINGS = {
    "disease": {"disease", "diseases", "diseasename", "condition", "diagnosis", "indication"},
    "plant": {"plant", "plants", "plantname", "species", "taxon", "scientificname", "latinname"},
    "name": {"name", "names", "term", "terms", "mention", "text"},
}


class LinkedName(NamedTuple):
    name: str
    type: str
    link: Link


@dataclass(frozen=True, slots=True)
class NameList:
    header: list[str]
    rows: list[list[str]]  # as wide as the header
    column: int

    @property
    def names(self) -> list[str]:
        return [row[self.column] for row in self.rows]

    def linked(self, links: Mapping[str, Sequence[Link]]) -> Iterator[LinkedName]:
        """Each name under the entity type whose link fits it best."""
        for index, name in enumerate(self.names):
            yield max((LinkedName(name, t, own[index]) for t, own in links.items()), key=_fit)

    def beside(self, links: Mapping[str, Sequence[Link]]) -> Rows:
        yield (*self.header, *_ADDED)
        for row, (_, type_, link) in zip(self.rows, self.linked(links), strict=True):
            others = (c for c in link.candidates if c.id not in link.concepts)
            yield (
                *row,
                type_ if link.concepts else "",
                "|".join(link.concepts),
                "|".join(candidate.name for candidate in link.chosen),
                min((candidate.score for candidate in link.chosen), default=""),
                link.method,
                "|".join(f"{c.id} {c.name} ({c.score:.2f})" for c in others),
            )


def _fit(linked: LinkedName) -> tuple[bool, float]:
    return bool(linked.link.concepts), max((c.score for c in linked.link.candidates), default=0)


def read_names(file: IO[bytes], name: str, types: Sequence[str], column: str = "") -> NameList:
    """`column` is a heading or a number. Names hold commas, so only a CSV file is split at them."""
    separators = SEPARATORS if ".csv" in name.lower() else "\t"
    rows = [row.cells for row in read_rows(file, _SPELLINGS, separators)]
    width = max(map(len, rows))
    if len(rows) > MAX_NAMES + HEADER_WITHIN or len(rows) * width > _MAX_CELLS:
        raise InputError(f"A list holds at most {MAX_NAMES:,} names, in {_MAX_CELLS:,} cells.")
    # What stands alone above a wider table may be its title.
    top = next((at for at, cells in enumerate(rows[:HEADER_WITHIN]) if len(cells) > 1), 0)
    rows = [cells + [""] * (width - len(cells)) for cells in rows]
    if (place := _headed(rows[top], types, column.strip())) is not None:
        header, rows = rows[top], rows[top + 1 :]
    elif (place := _only_column_of_words(rows)) == _headed(rows[0], types, ""):
        header, *rows = rows  # not a title, but the only heading
    else:
        header = ["name" if at == place else "" for at in range(width)]
    # With every heading filled in, the list reads the same when it is written out and sent again.
    names = NameList([cell or f"column {at}" for at, cell in enumerate(header, 1)], rows, place)
    if not any(names.names):
        raise InputError(f"The column “{names.header[place]}” holds no names.")
    if len(longest := max(names.names, key=len)) > MAX_NAME_LENGTH:
        raise InputError(
            f"“{longest[:40]}…” is over {MAX_NAME_LENGTH:,} characters. Give one a line."
        )
    return names


def _headed(cells: list[str], types: Sequence[str], column: str) -> int | None:
    """The place of the names, if the cells are a header."""
    if column:
        numbers = {str(place + 1): place for place in range(len(cells))}
        places = {cell.casefold(): place for place, cell in enumerate(cells)} | numbers
        if column.casefold() not in places:
            raise InputError(f"There is no column “{column}”. {_listed(cells)}")
        return places[column.casefold()]
    known = columns_in(cells, _SPELLINGS)
    if len(typed := [known[name] for name in types if name in known]) > 1:
        raise InputError(f"Say which column holds the names. {_listed(cells)}")
    return typed[0] if typed else known.get("name", next(iter(known.values()), None))


def _only_column_of_words(rows: list[list[str]]) -> int:
    columns = enumerate(zip(*rows, strict=True))
    worded = [at for at, cells in columns if 2 * sum(c[:1].isalpha() for c in cells) > len(cells)]
    if len(worded) != 1 and len(rows[0]) > 1:
        raise InputError(f"Say which column holds the names. {_listed(rows[0])}")
    return worded[0] if worded else 0


def _listed(cells: list[str]) -> str:
    return f"The first row has {', '.join(f'“{cell[:40]}”' for cell in cells[:12] if cell)}."
