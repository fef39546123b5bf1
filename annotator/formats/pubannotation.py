"""PubAnnotation JSON: an object for one document, and an array of them for several."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec
from msgspec import Struct

from annotator.documents import AnnotatedDocument, Document, Span
from annotator.formats import jsonl
from annotator.formats.provenance import Provenance
from annotator.formats.pubtator import split_ids
from annotator.formats.records import BadRecord, Record, dated


class _Stretch(Struct):
    begin: int
    end: int


class _Denotation(Struct):
    span: _Stretch | list[_Stretch]
    obj: str
    id: str = ""


class _Attribute(Struct):
    subj: str
    pred: str
    obj: Any


class _Annotation(Struct):
    text: str
    title: str = ""
    denotations: list[_Denotation] = []
    attributes: list[_Attribute] = []


def from_json(value: dict[str, Any], place: int) -> Record:
    """A mention in several stretches covers them all."""
    id_ = str(value.get("sourceid") or place)
    try:
        found = msgspec.convert(value, _Annotation, strict=False)
    except msgspec.ValidationError as error:
        return BadRecord(id_, f"Document {place} is not PubAnnotation: {error}.")
    ids = {a.subj: split_ids(str(a.obj)) for a in found.attributes if a.pred == "identifier"}
    spans = tuple(
        Span(min(s.begin for s in parts), max(s.end for s in parts), d.obj, ids.get(d.id, ()))
        for d in found.denotations
        if (parts := d.span if isinstance(d.span, list) else [d.span])
    )
    title = jsonl.title_of(found.text, found.title)
    return dated(Document(id_, found.text, title, spans), value.get("year"))


def write(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
    objects = (_to_json(annotated) | {"provenance": provenance} for annotated in documents)
    first = list(islice(objects, 2))
    if len(first) == 1:
        yield msgspec.json.encode(first[0])
    else:
        yield from jsonl.array(chain(first, objects))
    yield b"\n"


def _to_json(annotated: AnnotatedDocument) -> dict[str, Any]:
    document, numbered = annotated.document, list(enumerate(annotated.mentions, 1))
    attributes = (
        (number, predicate, value)
        for number, m in numbered
        for predicate, value in (
            ("identifier", "|".join(m.link.concepts)),
            ("method", m.link.method),
        )
        if value
    )
    return {
        "sourcedb": "PubMed" if document.id.isdecimal() else "Nomena",
        "sourceid": document.id,
        "title": document.title,
        "year": document.year,
        "text": document.text,
        "denotations": [
            {"id": f"T{n}", "span": {"begin": m.start, "end": m.end}, "obj": m.type.capitalize()}
            for n, m in numbered
        ],
        "attributes": [
            {"id": f"A{count}", "subj": f"T{number}", "pred": predicate, "obj": value}
            for count, (number, predicate, value) in enumerate(attributes, 1)
        ],
    }
