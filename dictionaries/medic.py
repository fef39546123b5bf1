"""MEDIC, the disease vocabulary of the Comparative Toxicogenomics Database (Davis et al. 2012)."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dictionaries.files import (
    InputError,
    as_text,
    bounded_lines,
    checksum,
    explained_errors,
    unpacked,
)
from dictionaries.spreadsheets import separated_rows
from dictionaries.vocabulary import Concept, Vocabulary, distinct

_HEADER = re.compile(r"(?=.*\bDisease[ _]?ID\b)(?=.*\bSynonyms\b)", re.IGNORECASE)
_CREATED = re.compile(r"Report created: \w+ (\w{3} \d\d?) [\d:]+ \w+ (\d{4})")
_ID = re.compile(r"MESH:[A-Z]\d*|OMIM:\d+")
_COLUMNS = ("DiseaseName", "DiseaseID", "AltDiseaseIDs", "Definition", "ParentIDs", "Synonyms")
_HEADER_WITHIN = 200  # lines; CTD's own header is on line 28
_MANY_ORPHANS = 50
_MAX_BYTES = 200 * 2**20  # twenty times the size of 2026


def read_medic(path: Path) -> Vocabulary:
    """Read CTD_diseases as TSV or CSV, compressed or not."""
    with explained_errors(), path.open("rb") as file:
        lines = bounded_lines(as_text(unpacked(file, _MAX_BYTES)))
        preamble = _read_to_header(lines)
        body = list(lines)
    concepts = _read_concepts(body, header=preamble[-1], header_line=len(preamble))
    if not concepts:
        raise InputError("The file has MEDIC's header but no concepts.")
    # Either sign alone is innocent: a file typed by hand, or an extract of the hierarchy.
    orphans = (parent not in concepts for c in concepts.values() for parent in c.parents)
    if not body[-1].endswith(("\n", "\r")) and sum(orphans) > _MANY_ORPHANS:
        raise InputError(f"The file is cut short in line {len(preamble) + len(body)}.")
    return Vocabulary("medic", checksum(path), _date_of(preamble), list(concepts.values()))


def _date_of(preamble: list[str]) -> datetime.date | None:
    if created := _CREATED.search("".join(preamble)):
        with suppress(ValueError):
            return datetime.datetime.strptime(" ".join(created.groups()), "%b %d %Y").date()
    return None


def _read_to_header(lines: Iterator[str]) -> list[str]:
    preamble = []
    for _, line in zip(range(_HEADER_WITHIN), lines, strict=False):
        preamble.append(line)
        if _HEADER.match(line):
            return preamble
    raise InputError(
        "This is not a MEDIC file: no line names the columns DiseaseName, DiseaseID and Synonyms."
    )


def _read_concepts(lines: list[str], header: str, header_line: int) -> dict[str, Concept]:
    separator = max("\t,;", key=header.count)
    names = [re.sub(r"[\W_]", "", name).lower() for name in header.split(separator)]
    if missing := [column for column in _COLUMNS if column.lower() not in names]:
        raise InputError(f"Line {header_line} lacks the column {missing[0]}.")
    places = [names.index(column.lower()) for column in _COLUMNS]

    concepts: dict[str, Concept] = {}
    for number, cells in separated_rows(lines, separator, header_line + 1):
        if not "".join(cells).strip() or cells[0].startswith("#"):
            continue
        if len(cells) <= max(places):
            raise InputError(
                f"Line {number} has {len(cells)} columns where the header has {len(names)}. "
                "The file may have been cut short."
            )
        name, id_, alternatives, definition, parents, synonyms = (cells[i].strip() for i in places)
        if not name:
            raise InputError(f"Line {number} has no name.")
        if not _ID.fullmatch(id_):
            raise InputError(f"Line {number} needs a MESH: or OMIM: id, not {id_!r}.")
        if "\0" in "".join(cells):
            raise InputError(f"Line {number} is damaged: it holds a NUL character.")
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
