"""PubAnnotation JSON: an object for one document, and an array of them for several."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import msgspec

from annotator.documents import AnnotatedDocument
from annotator.formats import jsonl
from annotator.formats.provenance import Provenance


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
