"""JSON Lines: one document a line."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotator.documents import AnnotatedDocument, Document, Link
from annotator.formats.provenance import Provenance
from annotator.formats.records import BadRecord, Record

# JSON allows these raw, but many readers of lines split at them.
_LINE_ENDS = [(end.encode(), b"\\u%04x" % ord(end)) for end in "\x85\u2028\u2029"]


class _Fields(msgspec.Struct):
    id: str | int | None = None
    pmid: str | int | None = None
    text: str | None = None
    title: str | None = None
    abstract: str | None = None


def from_json(value: object, place: int, unit: str = "Line") -> Record:
    """Read one decoded object. With no id of its own, its place is its id."""
    if not isinstance(value, dict):
        return BadRecord(str(place), f"{unit} {place} is not a JSON object.")
    value = {key.lower(): field for key, field in value.items()}
    ids = (value.get("id"), value.get("pmid"), place)
    id_ = next(str(id_) for id_ in ids if isinstance(id_, str | int) and id_ != "")
    try:
        fields = msgspec.convert(value, _Fields)
    except msgspec.ValidationError as error:
        return BadRecord(id_, f"{unit} {place}: {error}.")
    title = fields.title or ""
    if fields.text:
        return Document(id_, fields.text, title if fields.text.startswith(title + " ") else "")
    if title or fields.abstract:
        return Document.from_parts(id_, title, fields.abstract or "")
    return BadRecord(id_, f'{unit} {place} has no "text", "title" or "abstract".')


def read(lines: Iterable[str]) -> Iterator[Record]:
    return (record for record, _ in read_with_sources(lines))


def read_with_sources(lines: Iterable[str]) -> Iterator[tuple[Record, str]]:
    """Each record with its "source", which says where unlabeled text came from."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = msgspec.json.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            yield BadRecord(str(number), f"Line {number} is not valid JSON ({error})."), ""
        else:
            source = value.get("source") if isinstance(value, dict) else None
            named = isinstance(source, str) and source.isprintable()
            yield from_json(value, number), str(source) if named else ""


def link_to_json(link: Link) -> dict[str, Any]:
    return {"method": link.method, "concepts": link.concepts, "candidates": link.candidates}


def to_json(annotated: AnnotatedDocument) -> dict[str, Any]:
    """The public form of an annotated document, ready for msgspec to encode."""
    document = annotated.document
    return {
        "id": document.id,
        "title": document.title,
        "year": document.year,
        "text": document.text,
        "abbreviations": annotated.abbreviations,
        "mentions": [
            {"start": m.start, "end": m.end, "text": document.text[m.start : m.end], "type": m.type}
            | link_to_json(m.link)
            for m in annotated.mentions
        ],
    }


def write(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
    """Every line states the provenance, so that it can be used apart from the others."""
    for annotated in documents:
        line = msgspec.json.encode(to_json(annotated) | {"provenance": provenance})
        if not line.isascii():
            for raw, escaped in _LINE_ENDS:
                line = line.replace(raw, escaped)
        yield line + b"\n"


def array(values: Iterable[object]) -> Iterator[bytes]:
    """A JSON array, a value at a time."""
    yield b"["
    for index, value in enumerate(values):
        yield (b",\n" if index else b"\n") + msgspec.json.encode(value)
    yield b"\n]"
