"""Reading BioC, as XML or JSON, and PubTator3's JSON."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import IO, Any

import msgspec
from msgspec import Struct

from annotator.documents import Document, Span
from annotator.formats.pubtator import split_ids
from annotator.formats.records import BadRecord, Record, dated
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
    infons: dict[str, Any] = {}
    date: Any = None  # PubTator3's


def read_xml(file: IO[bytes]) -> Iterator[Record]:
    for place, document in enumerate(elements(file, "document"), 1):
        own = {
            "id": document.findtext("id") or place,
            "passages": list(map(_passage_fields, document.findall("passage"))),
        }
        yield from_json(_shared_fields(document) | own, place)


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
    parts = [part for passage in document.passages for part in (passage, *passage.sentences)]
    text = " ".join(part.text for part in parts if part.text)
    spans: list[Span] = []
    shift = 0
    for part in parts:
        spans += _spans(part, text, shift)
        shift += len(part.text) + 1 if part.text else 0
    titled = parts and str(parts[0].infons.get("type")).lower() in ("title", "front")
    title = (parts[0].text or "") if titled else ""
    date = document.infons.get("year") or (parts and parts[0].infons.get("year")) or document.date
    id_ = str(document.id).strip() or str(place)
    return dated(Document(id_, text, title, tuple(spans)), date)


def _spans(part: _Passage, text: str, shift: int) -> Iterator[Span]:
    """A discontinuous mention covers all its pieces. A composite's own parts are passed over."""

    @cache
    def byte_offsets() -> list[int]:
        return [0, *accumulate(len(c.encode(errors="replace")) for c in part.text or "")]

    def readings(start: int, end: int) -> Iterator[list[int]]:
        # The DTD counts bytes and most tools count code points. In BC5CDR the annotations are
        # right but the passages' own offsets are not. The annotation's text tells which holds.
        within = start - part.offset, end - part.offset
        yield [shift + at for at in within]
        yield [start, end]
        yield [shift + bisect_left(byte_offsets(), at) for at in within]

    for annotation in part.annotations:
        infons = {key.lower(): str(value or "") for key, value in annotation.infons.items()}
        if not annotation.locations or infons.get("compositerole") == "IndividualMention":
            continue
        start = min(at.offset for at in annotation.locations)
        end = max(at.offset + at.length for at in annotation.locations)
        first, *_, last = (annotation.text or "").split(" ") * 2
        fitting = (
            r
            for r in readings(start, end)
            if text.startswith(first, *r) and text.endswith(last, *r)
        )
        start, end = next(fitting, None) or next(readings(start, end))
        ids = next((infons[key] for key in _ID_KEYS if key in infons), "")
        stated = (annotation.text or "") if len(annotation.locations) == 1 else ""
        yield Span(start, end, infons.get("type", "").strip(), split_ids(ids), stated)
