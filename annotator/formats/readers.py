"""The formats that documents can be read from, told apart by their content."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any, cast

from annotator.documents import Document
from annotator.formats import (
    abstract_text,
    archives,
    bioc,
    document_tables,
    json_files,
    pmids,
    pubmed,
    pubtator,
    tagged,
)
from annotator.formats.records import MAX_CHARACTERS, BadRecord, Record, checked
from dictionaries.files import InputError, as_text, encoding_of, explained_errors, head, unpacked
from dictionaries.spreadsheets import is_workbook

MAX_RECORD_BYTES = 20 * 2**20
READABLE = "PubMed's exports, RIS, a spreadsheet, PubTator, BioC, JSON Lines, text or PMIDs"
_HEAD = 32_768
_Read = Callable[[IO[bytes]], Iterator[Record]]


@dataclass(frozen=True, slots=True)
class Reader:
    fits: Callable[[str], object]  # given the start of the file
    read: _Read


def read_records(file: IO[bytes], name: str, max_bytes: int | None = None) -> Iterator[Record]:
    """Read a file, compressed or not, or all the files of an archive."""
    with explained_errors():
        content = unpacked(file, max_bytes)
        if archives.is_archive(content):
            records = _read_archive(content, max_bytes or sys.maxsize // 2)
        else:
            records = _read_file(content, name)
        yield from map(checked, _at_least_one(records))


def read_pasted(text: str) -> Iterator[Record]:
    """PMIDs, or columns copied from a spreadsheet, whose other numbers are no PMIDs."""
    lines = text.splitlines(keepends=True)
    return (document_tables.read_text if document_tables.fits(text[:_HEAD]) else pmids.read_list)(
        lines
    )


def _read_archive(archive: IO[bytes], max_bytes: int) -> Iterator[Record]:
    """A file that cannot be read is one bad record, and the others go on."""
    for path, file in archives.files(archive, max_bytes):
        try:
            with explained_errors():
                for record in _at_least_one(_read_file(file, path.name)):
                    if isinstance(record, BadRecord):
                        record = BadRecord(record.id, f"In {path.name[:80]!r}: {record.reason}")
                    yield record
        except InputError as error:
            yield BadRecord(path.name, str(error))


def _at_least_one(records: Iterator[Record]) -> Iterator[Record]:
    if (first := next(records, None)) is None:
        raise InputError("The file holds no documents.")
    yield first
    yield from records


def _read_file(file: IO[bytes], name: str) -> Iterator[Record]:
    """A name matters only where the content fits no format: it is then a table, or plain text."""
    if is_workbook(file):
        return document_tables.read_workbook(file)
    if archives.is_archive(file):
        raise InputError("An archive inside an archive is not read. Unpack it first.")
    first = head(file, _HEAD)
    start = re.sub(r"\r\n?", "\n", first.decode(encoding_of(first), "replace")).lstrip()
    if not start:
        raise InputError("The file is empty.")
    if reader := next((reader for reader in READERS if reader.fits(start)), None):
        return reader.read(file)
    path = PurePath(re.sub(r"\.(gz|xz)$", "", name))
    if path.suffix.lower() in (".csv", ".tsv"):
        return _by_line(document_tables.read_text)(file)
    return iter([Document(path.stem, as_text(file).read(MAX_CHARACTERS + 1))])


class _Metered(io.RawIOBase):
    """A file that gives only so much between one record and the next."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.taken = file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.taken > MAX_RECORD_BYTES:
            raise InputError(f"A record takes up more than {MAX_RECORD_BYTES // 2**20} MB.")
        data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        self.taken += len(data)
        return len(data)


def _streamed(read: _Read) -> _Read:
    """No record can fill the memory, whatever its reader gathers for it."""

    def metered(file: IO[bytes]) -> Iterator[Record]:
        meter = _Metered(file)
        for record in read(cast(IO[bytes], meter)):
            meter.taken = 0
            yield record

    return metered


def _by_line(read: Callable[[Iterable[str]], Iterator[Record]]) -> _Read:
    return _streamed(lambda file: read(as_text(file)))


def _refused(kind: str, advice: str = f"Give {READABLE}.") -> _Read:
    def refuse(_: IO[bytes]) -> Iterator[Record]:
        raise InputError(f"This is {kind}, which Nomena does not read. {advice}")

    return refuse


def _opens(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.DOTALL).match


def _early_line(pattern: str) -> Callable[[str], object]:
    """The pattern starts one of the first lines, which leaves room for a title above them."""
    return re.compile(rf"(?:.*+\n++){{0,5}}?[ \t]*+(?:{pattern})").match


_XML = r"(?:<[?!][^<]*+)*+<"
READERS = (
    Reader(_opens(r"%PDF"), _refused("a PDF, a binary file", "Paste its text, or give its PMID.")),
    Reader(_opens(r".{0,500}\x00"), _refused("a binary file")),
    Reader(
        _opens(_XML + r"(PubmedArticle|PubmedBookArticle|MedlineCitation)"), _streamed(pubmed.read)
    ),
    Reader(_opens(_XML + r"collection\b"), _streamed(bioc.read_xml)),
    Reader(
        _opens(r"<\?xml|<!(?i:doctype)|<html|<e[A-Z]\w+Result"),
        _refused("XML or HTML of another kind"),
    ),
    Reader(_opens(r"\{\\rtf"), _refused("rich text", "Save it as plain text.")),
    Reader(
        _opens(r'\[\s*+[{\]]|\{[ \t]*+\n\s*+"|\{[^\n]*?"(documents|PubTator3)" ?:\s*+\['),
        json_files.read,
    ),
    Reader(_early_line(r'\{\s*+"'), _by_line(json_files.read_lines)),
    Reader(_early_line(r"[^|\t\n]++\|[taTA]\|"), _by_line(pubtator.read)),
    Reader(_early_line(r"PMID- .*+\n++[A-Z]{2}[A-Z ]{0,2}- "), _by_line(tagged.read_medline)),
    Reader(_early_line(r"TY {1,2}- "), _by_line(tagged.read_ris)),
    Reader(
        _early_line(r"@[a-zA-Z]++\{|%0 "),
        _refused("BibTeX or EndNote's own format", "Export the references as RIS."),
    ),
    Reader(document_tables.fits, _by_line(document_tables.read_text)),
    Reader(abstract_text.fits, _by_line(abstract_text.read)),
    Reader(lambda start: pmids.is_list(start.splitlines()), _by_line(pmids.read_list)),
)
