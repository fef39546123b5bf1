"""What a reader yields for each record of a file."""

import re

from msgspec import Struct
from msgspec.structs import replace

from annotator.documents import Document

MAX_CHARACTERS = 1_000_000
MAX_ID_LENGTH = 200
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")
_YEAR = re.compile(r"(?<![0-9])(?:1[6-9]|20)[0-9]{2}(?=(?:[01][0-9][0-3][0-9])?(?![0-9]))")


class Reference(Struct, frozen=True):
    """A PMID that stands for its article."""

    id: str


class BadRecord(Struct, frozen=True):
    """A record that cannot be annotated. Its neighbours still are."""

    id: str
    reason: str


Record = Document | Reference | BadRecord


def dated(document: Document, date: object) -> Document:
    """The document with the year of a date, however that is spelled."""
    found = _YEAR.search(str(date)) if isinstance(date, str | int | float) else None
    return replace(document, year=int(found[0])) if found else document


def checked(record: Record) -> Record:
    """The record, or a BadRecord if it is empty, too long or not text."""
    if len(record.id) > MAX_ID_LENGTH or not record.id.isprintable():
        shown = "".join(filter(str.isprintable, record.id[:40]))
        return BadRecord(shown, f"An id has at most {MAX_ID_LENGTH} printable characters.")
    if not isinstance(record, Document):
        return record
    if not record.text.strip():
        return BadRecord(record.id, "It has no text.")
    if len(record.text) > MAX_CHARACTERS:
        return BadRecord(record.id, f"It is longer than {MAX_CHARACTERS:,} characters.")
    if found := _NOT_TEXT.search(record.text):
        return BadRecord(
            record.id, f"It holds U+{ord(found[0]):04X}, which is not a character of text."
        )
    return record
