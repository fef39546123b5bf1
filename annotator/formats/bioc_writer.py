"""Writing BioC, as XML or JSON. Offsets count code points, and the collection says so."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import msgspec

from annotator.documents import AnnotatedDocument, Mention
from annotator.formats import jsonl
from annotator.formats.provenance import Provenance

_NOT_XML = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


def write_json(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
    head = {"source": "Nomena", "date": "", "key": "", "infons": _collection_infons(provenance)}
    yield msgspec.json.encode(head)[:-1] + b',"documents":'
    yield from jsonl.array(map(_document, documents))
    yield b"}\n"


def write_xml(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
    """A character that XML forbids becomes a space, which leaves the offsets as they are."""
    yield _encoded(
        '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
        "<collection><source>Nomena</source><date></date><key></key>"
        f"{_infons_xml(_collection_infons(provenance))}\n"
    )
    for document in map(_document, documents):
        yield _encoded(
            f"<document><id>{escape(document['id'])}</id>{_infons_xml(document['infons'])}\n"
            f"{''.join(map(_passage_xml, document['passages']))}</document>\n"
        )
    yield b"</collection>\n"


def _collection_infons(provenance: Provenance) -> dict[str, str]:
    return {"offsets": "code points", **provenance}


def _document(annotated: AnnotatedDocument) -> dict[str, Any]:
    """The title is a passage of its own, unless a mention runs on from it into the abstract."""
    document, split = annotated.document, len(annotated.document.title)
    parts = [("title", 0, split), ("abstract", split + 1, len(document.text))]
    if not split or any(m.start <= split < m.end for m in annotated.mentions):
        parts = [("abstract", 0, len(document.text))]
    passages = [
        {
            "infons": {"type": kind},
            "offset": start,
            "text": document.text[start:end],
            "sentences": (),
            "annotations": [
                _annotation(number, mention, document.text)
                for number, mention in enumerate(annotated.mentions, 1)
                if start <= mention.start < end
            ],
            "relations": (),
        }
        for kind, start, end in parts
        if start < end
    ]
    infons = {"year": str(document.year)} if document.year else {}
    return {"id": document.id, "infons": infons, "passages": passages, "relations": ()}


def _annotation(number: int, mention: Mention, text: str) -> dict[str, Any]:
    link = mention.link
    return {
        "id": str(number),
        "infons": {
            "type": mention.type.capitalize(),
            "identifier": "|".join(link.concepts) or "-",
            "name": "|".join([candidate.name for candidate in link.chosen]),
            "method": link.method,
        },
        "text": text[mention.start : mention.end],
        "locations": [{"offset": mention.start, "length": mention.end - mention.start}],
    }


def _passage_xml(passage: dict[str, Any]) -> str:
    annotations = "".join(
        f'<annotation id="{a["id"]}">{_infons_xml(a["infons"])}'
        f'<location offset="{at["offset"]}" length="{at["length"]}"/>'
        f"<text>{escape(a['text'])}</text></annotation>\n"
        for a in passage["annotations"]
        for at in a["locations"]
    )
    return (
        f"<passage>{_infons_xml(passage['infons'])}<offset>{passage['offset']}</offset>"
        f"<text>{escape(passage['text'])}</text>\n{annotations}</passage>\n"
    )


def _infons_xml(infons: Mapping[str, str]) -> str:
    return "".join([f"<infon key={quoteattr(k)}>{escape(v)}</infon>" for k, v in infons.items()])


def _encoded(xml: str) -> bytes:
    # A parser would read a bare carriage return as a line feed, or drop it.
    return _NOT_XML.sub(" ", xml).replace("\r", "&#13;").encode()
