"""Another tool's predictions for a gold corpus."""

from collections.abc import Iterator, Sequence
from typing import IO

import msgspec

from annotator.documents import AnnotatedDocument, Candidate, Document, Link, Mention, Span
from annotator.entity_types import EntityType
from annotator.evaluation.metrics import primary
from annotator.formats.jsonl import StatedMention
from annotator.formats.readers import read_records
from annotator.formats.records import BadRecord
from dictionaries.files import (
    MAX_UNPACKED_BYTES,
    InputError,
    as_text,
    bounded_lines,
    explained_errors,
    head,
    unpacked,
)
from dictionaries.vocabulary import Vocabulary


class _Line(msgspec.Struct):
    id: str | int
    mentions: list[StatedMention]


def read_predictions(
    file: IO[bytes], gold: Sequence[Document], entity_type: EntityType, vocabulary: Vocabulary
) -> list[AnnotatedDocument]:
    """The gold documents with a file's mentions. One that the file lacks has none."""
    spans = dict(_spans_by_document(file))
    if not spans.keys() & {document.id for document in gold}:
        raise InputError("None of its documents has the id of one in this split.")
    results, misfits, total = [], 0, 0
    for document in gold:
        mentions = {}
        for span in spans.get(document.id, ()):
            if own := entity_type.own(span, vocabulary.rows):
                if not 0 <= span.start < span.end <= len(document.text):
                    raise InputError(
                        f"In {document.id}, {span.start}-{span.end} is outside the text."
                    )
                total += 1
                misfits += span.stated not in ("", document.text[span.start : span.end])
                mentions[span.start, span.end] = _mention(own, vocabulary)
        results.append(
            AnnotatedDocument(document, (), tuple(mentions[at] for at in sorted(mentions)))
        )
    if misfits > total / 10:
        raise InputError(
            f"The offsets of {misfits:,} of its {total:,} mentions do not fit the corpus's text. "
            "Run the tool on that text, and not on PubMed's."
        )
    return results


def _spans_by_document(file: IO[bytes]) -> Iterator[tuple[str, Sequence[Span]]]:
    with explained_errors():
        content = unpacked(file, MAX_UNPACKED_BYTES)
        start = head(content, 2**21)
        if start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and b'"mentions"' in start:
            yield from _from_jsonl(content)
            return
    for record in read_records(content, "predictions"):
        if isinstance(record, BadRecord):  # leaving it out would lower the score unnoticed
            raise InputError(f"{record.id}: {record.reason}")
        yield record.id, record.spans if isinstance(record, Document) else ()


def _from_jsonl(file: IO[bytes]) -> Iterator[tuple[str, Sequence[Span]]]:
    for number, text in enumerate(bounded_lines(as_text(file)), 1):
        try:
            line = text.strip() and msgspec.json.decode(text, type=_Line)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"Line {number}: {error}.") from error
        if line:
            yield (
                str(line.id),
                [Span(m.start, m.end, m.type, m.concepts, m.text) for m in line.mentions],
            )


def _mention(span: Span, vocabulary: Vocabulary) -> Mention:
    ids = tuple(sorted(primary(span.ids, vocabulary)))
    names = [concept.name if (concept := vocabulary.get(id_)) else "" for id_ in ids]
    candidates = tuple(Candidate(id_, name, "", 1) for id_, name in zip(ids, names, strict=True))
    return Mention(
        span.start, span.end, span.label, Link("exact" if ids else "none", ids, candidates)
    )
