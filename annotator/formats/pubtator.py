"""PubTator: a title line, an abstract line, then a tab-separated line for each mention."""

import re
from collections.abc import Iterable, Iterator

from annotator.documents import AnnotatedDocument, Document, Span
from annotator.formats.provenance import Provenance, in_one_line
from annotator.formats.records import BadRecord, Record

_TEXT_LINE = re.compile(r"([^|\t]+)\|([taTA])\|(.*)", re.DOTALL)
_MENTION_LINE = re.compile(r"([^\t]+)\t(\d{1,9})\t(\d{1,9})\t([^\t]*)\t([^\t]+)(?:\t([^\t]*))?")
_RELATION_LINE = re.compile(r"[^\t]+\t[^\t\d][^\t]*\t")
_BREAK = re.compile("[\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029]")


def split_ids(cell: str) -> tuple[str, ...]:
    """Corpora join ids with any of four marks, and write -1 or a dash for none."""
    ids = (part.strip('" \t\n') for part in re.split(r"[|+,;]", cell))
    return tuple(id_ for id_ in ids if id_ not in {"", "-", "-1"})


def _fitting_spans(document: Document) -> int:
    return sum(document.text.startswith(span.stated, span.start) for span in document.spans)


def read(lines: Iterable[str]) -> Iterator[Record]:
    id_: str | None = None
    parts: dict[str, str] = {}
    spans: list[Span] = []
    fault = ""

    def finished() -> Iterator[Record]:
        if id_ is not None:
            title, abstract = parts.get("t", ""), parts.get("a", "")
            # An editor's space after the title would shift every offset in the abstract.
            readings = (
                Document.from_parts(id_, t, abstract, (*spans,)) for t in (title, title.rstrip())
            )
            yield BadRecord(id_, fault) if fault else max(readings, key=_fitting_spans)

    within = False  # a document's block, which a blank line ends
    for number, raw in enumerate(lines, 1):
        line = raw.rstrip("\r\n").rstrip("\t")  # Excel pads lines, and quotes those with commas
        if line.startswith('"') and line.endswith('"'):
            line = line[1:-1].replace('""', '"')
        if text := _TEXT_LINE.match(line):
            if text[1].strip() != id_ or text[2].lower() in parts:
                yield from finished()
                id_, parts, spans, fault = text[1].strip(), {}, [], ""
            parts[text[2].lower()], within = text[3], True
        elif not line.strip():
            within = False
        elif (mention := _MENTION_LINE.match(line)) and mention[1].strip() == id_:
            ids = split_ids(mention[6] or "")
            spans.append(
                Span(int(mention[2]), int(mention[3]), mention[5].strip(), ids, mention[4])
            )
        elif id_ is not None and not line.startswith("#") and not _RELATION_LINE.match(line):
            reason = f"Line {number} is not a title, an abstract or one of its mentions."
            if within:
                fault = fault or reason
            else:
                yield from finished()
                id_, parts, fault, within = f"line {number}", {}, reason, True
    yield from finished()


def write(documents: Iterable[AnnotatedDocument], provenance: Provenance) -> Iterator[bytes]:
    """Tabs and line breaks become spaces, which leaves the offsets as they are.

    The format has no comments, so the provenance is a relation line of the first document.
    """
    for index, annotated in enumerate(documents):
        document = annotated.document
        id_, text = document.id.replace("|", "_"), _BREAK.sub(" ", document.text)
        split = len(document.title or text)
        lines = [f"{id_}|t|{text[:split]}", f"{id_}|a|{text[split + 1 :]}"]
        lines += [
            f"{id_}\t{m.start}\t{m.end}\t{text[m.start : m.end]}\t{m.type.capitalize()}\t"
            + ("|".join(m.link.concepts) or "-")
            for m in annotated.mentions
        ]
        if provenance and not index:
            lines.append(f"{id_}\tProvenance\tNomena\t{in_one_line(provenance)}")
        yield "\n".join(lines).encode() + b"\n\n"
