"""The formats that documents can be read from, told apart by their content."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO

import msgspec

from annotator.documents import Document
from annotator.formats import bioc, jsonl, pmids, pubmed, pubtator
from annotator.formats.records import MAX_CHARACTERS, Record, checked
from dictionaries.files import (
    InputError,
    as_text,
    bounded_lines,
    explained_errors,
    head,
    unpacked,
)

_HEAD = 16_384
_MAX_JSON = 200_000_000  # bytes; unlike the other formats, one JSON value is read whole
READABLE = "plain text, JSON Lines, PubTator, PubMed XML, BioC or a list of PMIDs"


@dataclass(frozen=True, slots=True)
class Reader:
    fits: Callable[[str], object]  # given the start of the file
    read: Callable[[IO[bytes]], Iterator[Record]]


def read_records(file: IO[bytes], name: str, max_bytes: int | None = None) -> Iterator[Record]:
    """Read a file, compressed or not. Plain text is one document, whose id is the file's name."""
    with explained_errors():
        content = unpacked(file, max_bytes)
        start = head(content, _HEAD).decode("utf-8-sig", "replace").lstrip()
        if not start:
            raise InputError("The file is empty.")
        reader = next((reader for reader in READERS if reader.fits(start)), None)
        records = reader.read(content) if reader else _read_plain(content, name)
        found = False
        for record in records:
            found = True
            yield checked(record)
        if not found:
            raise InputError("The file holds no documents.")


def _read_plain(file: IO[bytes], name: str) -> Iterator[Record]:
    id_ = PurePath(re.sub(r"\.(gz|xz)$", "", name)).stem
    yield Document(id_, as_text(file).read(MAX_CHARACTERS + 1))


def _read_json(file: IO[bytes]) -> Iterator[Record]:
    """One JSON value: a list of documents, a BioC collection, or a single document."""
    if len(content := as_text(file).read(_MAX_JSON)) == _MAX_JSON:
        raise InputError(f"A JSON file holds at most {_MAX_JSON:,} characters. Use JSON Lines.")
    try:
        value = msgspec.json.decode(content)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"The JSON is damaged or cut short ({error}).") from error
    if isinstance(value, dict):
        value = next((value[key] for key in bioc.COLLECTION_KEYS if key in value), value)
    for place, item in enumerate(value if isinstance(value, list) else [value], 1):
        if isinstance(item, dict) and "passages" in item:
            yield bioc.from_json(item, place)
        else:
            yield jsonl.from_json(item, place, "Document")


def _by_line(
    read: Callable[[Iterable[str]], Iterator[Record]],
) -> Callable[[IO[bytes]], Iterator[Record]]:
    return lambda file: read(bounded_lines(as_text(file)))


def _refused(
    kind: str, advice: str = f"Give {READABLE}."
) -> Callable[[IO[bytes]], Iterator[Record]]:
    def refuse(_: IO[bytes]) -> Iterator[Record]:
        raise InputError(f"This is {kind}, which Nomena does not read. {advice}")

    return refuse


def _opens(pattern: str) -> Callable[[str], object]:
    return re.compile(pattern, re.DOTALL).match


def _early_line(pattern: str) -> Callable[[str], object]:
    """The pattern starts one of the first lines, which leaves room for a title above them."""
    return re.compile(rf"(?:[^\r\n]*+[\r\n]++){{0,5}}?[ \t]*+(?:{pattern})").match


_XML = r"(?:<[?!][^<]*+)*+<"
READERS = (
    Reader(_opens("\ufffd\ufffd.\0|\ufffd\ufffd\0"), _refused("UTF-16", "Save it as UTF-8.")),
    Reader(_opens(r"%PDF|PK\x03|.{0,500}\x00"), _refused("a binary file")),
    Reader(_opens(_XML + r"(PubmedArticle|PubmedBookArticle|MedlineCitation)"), pubmed.read),
    Reader(_opens(_XML + r"collection\b"), bioc.read_xml),
    Reader(_opens(r"<\?xml|<!(?i:doctype)|<html"), _refused("XML or HTML of another kind")),
    Reader(
        _opens(r'\[\s*[{\]]|\{\s*[\r\n]\s*"|\{[^\n]*?"(documents|PubTator3)" ?:\s*\['), _read_json
    ),
    Reader(_early_line(r'\{\s*"'), _by_line(jsonl.read)),
    Reader(_early_line(r"[^|\t\r\n]+\|[taTA]\|"), _by_line(pubtator.read)),
    Reader(lambda start: pmids.is_list(start.splitlines()), _by_line(pmids.read)),
    Reader(_early_line(r"PMID- |TY  - "), _refused("a MEDLINE or RIS export")),
    Reader(
        _early_line(
            r'(?i:"?(pmid|id|title)"?[,;\t][^\r\n]{0,80}?\b(title|abstract|text)"?[,;\t\r\n])'
        ),
        _refused("a spreadsheet"),
    ),
)
