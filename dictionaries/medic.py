"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database (Davis et al. 2012)."""

import csv
import datetime
import re
from collections.abc import Iterator
from pathlib import Path

from dictionaries.files import InputError, as_text, checksum, explained_errors, unpacked
from dictionaries.vocabulary import Concept, Vocabulary, distinct

_HEADER = re.compile(r"\bDisease ?(?:Name|ID)\b\"? *([\t,;]).*\bSynonyms\b", re.IGNORECASE)
_CREATED = re.compile(r"Report created: \w+ (\w{3} \d\d?) [\d:]+ \w+ (\d{4})")
_ID = re.compile(r"MESH:[A-Z]\d*|OMIM:\d+")
_COLUMNS = ("DiseaseName", "DiseaseID", "AltDiseaseIDs", "Definition", "ParentIDs", "Synonyms")
_HEADER_WITHIN = 200  # lines; CTD's own header is on line 28
_MANY_ORPHANS = 50


def read_medic(path: Path) -> Vocabulary:
    """Read CTD_diseases as TSV or CSV, compressed or not."""
    with explained_errors(), path.open("rb") as file:
        lines = as_text(unpacked(file))
        preamble = _read_to_header(lines)
        body = list(lines)
    concepts = _read_concepts(body, header=preamble[-1], header_line=len(preamble))
    if not concepts:
        raise InputError("The file has MEDIC's header but no concepts.")
    # Either sign alone is innocent: a file typed by hand, or an extract of the hierarchy.
    orphans = (parent not in concepts for c in concepts.values() for parent in c.parents)
    if not body[-1].endswith(("\n", "\r")) and sum(orphans) > _MANY_ORPHANS:
        raise InputError(f"The file is cut short in line {len(preamble) + len(body)}.")
    created = _CREATED.search("".join(preamble))
    date = created and datetime.datetime.strptime(" ".join(created.groups()), "%b %d %Y").date()
    return Vocabulary("medic", checksum(path), date, list(concepts.values()))


def _read_to_header(lines: Iterator[str]) -> list[str]:
    preamble = []
    for _, line in zip(range(_HEADER_WITHIN), lines, strict=False):
        preamble.append(line)
        if _HEADER.search(line):
            return preamble
    raise InputError(
        "This is not a MEDIC file: no line names the columns DiseaseName, DiseaseID and Synonyms."
    )


def _read_concepts(lines: list[str], header: str, header_line: int) -> dict[str, Concept]:
    separator = _HEADER.findall(header)[0]
    names = [re.sub(r"\W", "", name).lower() for name in header.split(separator)]
    if missing := [column for column in _COLUMNS if column.lower() not in names]:
        raise InputError(f"Line {header_line} lacks the column {missing[0]}.")
    places = [names.index(column.lower()) for column in _COLUMNS]

    concepts: dict[str, Concept] = {}
    for number, cells in _rows(lines, separator, header_line):
        if len(cells) <= max(places):
            raise InputError(
                f"Line {number} has {len(cells)} columns where the header has {len(names)}. "
                "The file may have been cut short."
            )
        name, id_, alternatives, definition, parents, synonyms = (cells[i].strip() for i in places)
        if not name or not _ID.fullmatch(id_):
            raise InputError(f"Line {number} needs a name and a MESH: or OMIM: id, not {id_!r}.")
        concept = Concept(
            id_,
            name,
            synonyms=distinct(synonyms.split("|"), besides=name),
            parents=distinct(parents.split("|")),
            alternative_ids=distinct(alternatives.split("|"), besides=id_),
            definition=definition,
        )
        if concepts.setdefault(id_, concept) != concept:
            raise InputError(f"Line {number} gives {id_} a second, different entry.")
    return concepts


def _rows(lines: list[str], separator: str, offset: int) -> Iterator[tuple[int, list[str]]]:
    rows = csv.reader(lines, delimiter=separator)
    try:
        for cells in rows:
            if "".join(cells).strip() and not cells[0].startswith("#"):
                yield offset + rows.line_num, cells
    except csv.Error as error:
        raise InputError(f"Line {offset + rows.line_num} cannot be read: {error}.") from error
