"""BioC, as XML or JSON, and PubTator3's JSON."""

from collections.abc import Iterator
from typing import IO, Any

import msgspec
from msgspec import Struct

from annotator.documents import Document, Span
from annotator.formats.pubtator import split_ids
from annotator.formats.records import MAX_CHARACTERS, BadRecord, Record
from annotator.formats.xml import Element, elements

_ID_KEYS = ("identifier", "mesh", "concept_id", "cui")
COLLECTION_KEYS = ("documents", "PubTator3")


class _Location(Struct):
    offset: int
    length: int


class _Annotation(Struct):
    infons: dict[str, Any] = {}
    text: str | None = None
    locations: list[_Location] = []


class _Passage(Struct):
    """A passage, or one of its sentences."""

    offset: int
    text: str | None = None
    infons: dict[str, Any] = {}
    annotations: list[_Annotation] = []
    sentences: list["_Passage"] = []


class _Document(Struct):
    id: str | int
    passages: list[_Passage]


def read_xml(file: IO[bytes]) -> Iterator[Record]:
    for place, document in enumerate(elements(file, "document"), 1):
        passages = list(map(_passage_fields, document.findall("passage")))
        yield from_json({"id": document.findtext("id") or place, "passages": passages}, place)


def _passage_fields(passage: Element) -> dict[str, Any]:
    return _shared_fields(passage) | {
        "offset": passage.findtext("offset", "").strip(),
        "sentences": list(map(_passage_fields, passage.findall("sentence"))),
        "annotations": [
            _shared_fields(a) | {"locations": [dict(at.attrib) for at in a.findall("location")]}
            for a in passage.findall("annotation")
        ],
    }


def _shared_fields(element: Element) -> dict[str, Any]:
    infons = {infon.get("key", ""): infon.text for infon in element.findall("infon")}
    return {"infons": infons, "text": element.findtext("text")}


def from_json(value: dict[str, Any], place: int) -> Record:
    try:
        document = msgspec.convert(value, _Document, strict=False)
    except msgspec.ValidationError as error:
        return BadRecord(str(value.get("id") or place), f"Document {place} is not BioC: {error}.")
    id_ = str(document.id).strip()
    parts = [part for passage in document.passages for part in (passage, *passage.sentences)]
    pieces: list[str] = []
    spans: list[Span] = []
    length = byte_length = 0
    for part in parts:
        if part.offset > 4 * MAX_CHARACTERS:
            return BadRecord(id_, f"It is longer than {MAX_CHARACTERS:,} characters.")
        if part.text:
            # Offsets may count bytes or code points. Both leave at least a space between passages.
            gap = " " * max(part.offset - byte_length, bool(pieces))
            pieces += [gap, part.text]
            start = length + len(gap)
            length, byte_length = start + len(part.text), byte_length + len(gap) + _size(part.text)
            spans += _spans(part, part.text, start)
        else:
            spans += _spans(part, "", part.offset)
    first = document.passages[0] if document.passages else None
    titled = first and first.offset == 0 and first.infons.get("type") in ("title", "front")
    title = (first.text or "") if first and titled else ""
    return Document(id_, "".join(pieces), title, tuple(spans))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _spans(part: _Passage, text: str, shift: int) -> Iterator[Span]:
    """A discontinuous mention covers all its pieces. A composite's own parts are passed over."""
    encoded = b"" if text.isascii() else text.encode(errors="replace")
    for annotation in part.annotations:
        infons = {key.lower(): str(value or "") for key, value in annotation.infons.items()}
        if not annotation.locations or infons.get("compositerole") == "IndividualMention":
            continue
        start = min(at.offset for at in annotation.locations) - part.offset
        end = max(at.offset + at.length for at in annotation.locations) - part.offset
        written = annotation.text or ""
        if text[start:end] != written and written and encoded[start:end] == written.encode():
            start = len(encoded[:start].decode())
            end = start + len(written)
        ids = next((infons[key] for key in _ID_KEYS if key in infons), "")
        yield Span(shift + start, shift + end, infons.get("type", ""), split_ids(ids))
