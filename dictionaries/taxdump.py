"""The green plants of an NCBI Taxonomy dump: taxdump or new_taxdump, as tar, zip or a folder."""

import datetime
import io
import sys
import tarfile
import zipfile
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

import numpy as np

from dictionaries.files import (
    InputError,
    as_text,
    bounded_lines,
    checksum,
    explained_errors,
    open_zip,
)
from dictionaries.vocabulary import Concept, Vocabulary, distinct

# The tree decides what a plant is. NCBI's plant division would bring in the fungi.
VIRIDIPLANTAE = 33090
_NOT_SYNONYMS = {"authority", "type material", "includes", "in-part"}
_TABLES = ("nodes.dmp", "names.dmp", "merged.dmp")
_FIRST_DUMP = datetime.date(1991, 1, 1)  # an earlier time stamp is an archiver's blank


class _Table(NamedTuple):
    name: str
    open: Callable[[], IO[bytes] | None]
    date: datetime.date | None  # only an archive keeps the date that NCBI gave it


def read_taxdump(path: Path) -> Vocabulary:
    """Stream the dump; of the taxa outside Viridiplantae only the tree is held in memory."""
    with explained_errors(), ExitStack() as stack:
        found = {table.name: table for table in _tables(path, stack)}
        if missing := [name for name in _TABLES if name not in found]:
            raise InputError(f"This is not a whole taxdump: it has no {missing[0]}.")
        nodes, names, merged = (found[name] for name in _TABLES)
        plants = _read_plants(nodes)
        scientific, synonyms = _read_names(names, plants)
        old_ids = defaultdict(list)
        for old, (new, *_) in _rows(merged, numbers=2, columns=2):
            old_ids[new].append(f"NCBITaxon:{old}")

    concepts = [
        Concept(
            f"NCBITaxon:{taxon}",
            scientific[taxon],
            synonyms=distinct(synonyms.get(taxon, []), besides=scientific[taxon]),
            parents=(f"NCBITaxon:{parent}",) if taxon != VIRIDIPLANTAE else (),
            alternative_ids=tuple(old_ids.get(str(taxon), ())),
            rank=rank,
        )
        for taxon, (parent, rank) in plants.items()
    ]
    date = names.date if names.date and names.date > _FIRST_DUMP else None
    return Vocabulary("taxdump", taxdump_checksum(path), date, concepts)


def taxdump_checksum(path: Path) -> str:
    if path.is_dir():
        return checksum(*(path / name for name in _TABLES if (path / name).exists()))
    return checksum(path)


def _tables(path: Path, stack: ExitStack) -> Iterator[_Table]:
    if path.is_dir():
        for file in path.glob("*.dmp"):
            yield _Table(file.name, partial(io.FileIO, file), None)
    elif zipfile.is_zipfile(path):
        zipped = open_zip(stack.enter_context(path.open("rb")))
        for entry in zipped.infolist():
            date = _date(datetime.date, *entry.date_time[:3])
            yield _Table(PurePosixPath(entry.filename).name, partial(zipped.open, entry), date)
    elif tarfile.is_tarfile(path):
        tar = stack.enter_context(tarfile.open(path))
        for member in filter(tarfile.TarInfo.isfile, tar):
            date = _date(_utc_day, member.mtime)
            yield _Table(PurePosixPath(member.name).name, partial(tar.extractfile, member), date)
    else:
        raise InputError("This is not a taxdump, or not all of one: expected a .tar.gz or a .zip.")


def _date(make: Callable[..., datetime.date], *stamp: float) -> datetime.date | None:
    try:
        return make(*stamp)
    except (ValueError, OverflowError, OSError):
        return None


def _utc_day(seconds: float) -> datetime.date:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).date()


def _rows(table: _Table, *, numbers: int, columns: int) -> Iterator[tuple[int, list[str]]]:
    """Each row's taxon id and its next cells. The first `numbers` columns must be ids."""
    file = table.open()
    assert file is not None
    with as_text(file) as lines:
        for number, line in enumerate(bounded_lines(lines), 1):
            if not (row := line.rstrip()):
                continue
            cells = row.removesuffix("\t|").split("\t|\t", columns)
            whole = row.endswith("|") and len(cells) >= columns and "\0" not in row
            if not (whole and _is_id(cells[0]) and _is_id(cells[numbers - 1])):
                raise InputError(f"Line {number} of {table.name} is damaged or cut short.")
            yield int(cells[0]), cells[1:]


def _is_id(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 10


def _read_plants(nodes: _Table) -> dict[int, tuple[int, str]]:
    """The parent and rank of each taxon under Viridiplantae."""
    taxa, parents, ranks = array("i"), array("i"), []
    for taxon, (parent, rank, *_) in _rows(nodes, numbers=2, columns=3):
        taxa.append(taxon)
        parents.append(int(parent))
        ranks.append(sys.intern(rank))

    taxon_ids, parent_ids = np.asarray(taxa), np.asarray(parents)
    inside = level = taxon_ids == VIRIDIPLANTAE
    if not inside.any():
        raise InputError(f"nodes.dmp has no Viridiplantae (taxon {VIRIDIPLANTAE}).")
    while level.any():
        level = np.isin(parent_ids, taxon_ids[level]) & ~inside
        inside = inside | level
    return {taxa[row]: (parents[row], ranks[row]) for row in np.flatnonzero(inside).tolist()}


def _read_names(
    names: _Table, plants: dict[int, tuple[int, str]]
) -> tuple[dict[int, str], dict[int, list[str]]]:
    scientific, synonyms = {}, defaultdict(list)
    for taxon, (name, _, kind, *_) in _rows(names, numbers=1, columns=4):
        if taxon not in plants or kind in _NOT_SYNONYMS:
            continue
        if kind == "scientific name":
            scientific[taxon] = name
        else:
            synonyms[taxon].append(name)
    if nameless := plants.keys() - scientific.keys():
        raise InputError(
            f"names.dmp has no scientific name for taxon {min(nameless)}. It may be cut short."
        )
    return scientific, synonyms
