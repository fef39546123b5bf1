"""JSON Lines: one document a line."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from annotator.documents import AnnotatedDocument, Document, Link, Span
from annotator.formats.provenance import Provenance
from annotator.formats.records import BadRecord, Record, dated

# JSON allows these raw, but many readers of lines split at them.
_LINE_ENDS = [(end.encode(), b"\\u%04x" % ord(end)) for end in "\x85\u2028\u2029"]


class _Fields(msgspec.Struct):
    id: str | float | None = None
    pmid: str | float | None = None
    text: str | None = None
    title: str | None = None
    abstract: str | None = None


class StatedMention(msgspec.Struct):
    start: int
    end: int
    type: str
    text: str = ""
    concepts: tuple[str, ...] = ()


def from_json(value: object, place: int, unit: str = "Line") -> Record:
    """Read one decoded object. With no id of its own, its place is its id."""
    if isinstance(value, BadRecord):
        return value
    if not isinstance(value, dict):
        return BadRecord(str(place), f"{unit} {place} is not a JSON object.")
    value = {key.lower(): field for key, field in value.items()}
    ids = (value.get("id"), value.get("pmid"), place)
    id_ = next(_as_typed(id_) for id_ in ids if isinstance(id_, str | int | float) and id_ != "")
    try:
        fields = msgspec.convert(value, _Fields)
    except msgspec.ValidationError as error:
        return BadRecord(id_, f"{unit} {place}: {error}.")
    title = fields.title or ""
    if fields.text:
        document = Document(id_, fields.text, title_of(fields.text, title), _spans(value))
    elif title or fields.abstract:
        document = Document.from_parts(id_, title, fields.abstract or "")
    else:
        return BadRecord(id_, f'{unit} {place} has no "text", "title" or "abstract".')
    return dated(document, value.get("year"))


def _as_typed(id_: str | float) -> str:
    """A data frame with a gap in its column of ids writes them as 123.0."""
    return str(id_).removesuffix(".0") if isinstance(id_, float) else str(id_)


def title_of(text: str, title: str) -> str:
    """A title counts only if the text starts with it."""
    return title if text == title or text.startswith(f"{title} ") else ""


def _spans(value: dict[str, Any]) -> tuple[Span, ...]:
    """The mentions of an export. Another program's "mentions" are ignored, like any other key."""
    try:
        mentions = msgspec.convert(value.get("mentions", ()), tuple[StatedMention, ...])
    except msgspec.ValidationError:
        return ()
    return tuple(Span(m.start, m.end, m.type, m.concepts, m.text) for m in mentions)


def values(lines: Iterable[str]) -> Iterator[tuple[int, object]]:
    """Each line's number and its value, which is a BadRecord if the line is not JSON."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield number, msgspec.json.decode(line)
            except (msgspec.DecodeError, RecursionError) as error:
                yield number, BadRecord(str(number), f"Line {number} is not valid JSON ({error}).")


def read_with_sources(lines: Iterable[str]) -> Iterator[tuple[Record, str]]:
    """Each record with its "source", which says where unlabeled text came from."""
    for number, value in values(lines):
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
