"""Annotated documents into the database, and out again."""

import hashlib
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.documents import Abbreviation, AnnotatedDocument, Candidate, Document, Link, Mention
from portal.bulk import insert_rows, update_rows
from portal.jobs import chunks
from portal.jobs.changes import change_rows
from portal.jobs.models import (
    Chunk,
    DocumentStatus,
    Job,
    JobDocument,
    RerunChange,
    StoredLink,
    StoredMention,
)

_PAGE = 200
_REMEMBERED_LINKS = 20_000


def as_document(row: JobDocument) -> Document:
    return Document(row.identifier, row.text, row.title, year=row.year)


def store(chunk: Chunk, rows: Sequence[JobDocument], results: Sequence[AnnotatedDocument]) -> None:
    """Store a chunk's results and finish it, all at once and only if its lease still holds."""
    releases = dict(chunk.job.setups.values_list("release__type", "release"))
    links: dict[str, dict[str, object]] = {}
    mentions = []
    for row, result in zip(rows, results, strict=True):
        for m in result.mentions:
            link = {"release_id": releases[m.type], **msgspec.structs.asdict(m.link)}
            link_id = hashlib.blake2b(msgspec.json.encode(link), digest_size=16).hexdigest()
            links[link_id] = link | {"id": link_id}
            place = {"document_id": row.pk, "start": m.start, "end": m.end}
            mentions.append(place | {"type": m.type, "link_id": link_id})
    outcomes = (
        {"id": row.pk, "status": DocumentStatus.ANNOTATED, "abbreviations": result.abbreviations}
        for row, result in zip(rows, results, strict=True)
    )
    changes = [row | {"job_id": chunk.job_id} for row in _changes(chunk.job, rows, results)]
    with chunk.still_held():
        # In one order, so that two workers with the same new links cannot deadlock.
        insert_rows(StoredLink, (links[id_] for id_ in sorted(links)), on_conflict="DO NOTHING")
        insert_rows(StoredMention, mentions)
        insert_rows(RerunChange, changes)
        update_rows(JobDocument, outcomes)
        chunks.finish(chunk, annotated=len(rows))


def _changes(
    job: Job, rows: Sequence[JobDocument], results: Sequence[AnnotatedDocument]
) -> Iterator[dict[str, object]]:
    """How a re-run's results differ from the original's, for the documents annotated in both."""
    if job.rerun_of:
        again = {row.position: (row, result) for row, result in zip(rows, results, strict=True)}
        earlier = list(job.rerun_of.documents.filter(position__in=again, status="annotated"))
        for original, before in zip(earlier, load(earlier), strict=True):
            yield from change_rows(*again[original.position], before=before)


def load(
    rows: Sequence[JobDocument], links: dict[uuid.UUID, Link] | None = None
) -> list[AnnotatedDocument]:
    """The rows with their mentions, in two queries. `links` remembers those read so far."""
    links = {} if links is None else links
    stored = StoredMention.objects.filter(document__in=[row.pk for row in rows]).order_by("pk")
    places = list(stored.values_list("document", "start", "end", "type", "link"))
    unread = StoredLink.objects.filter(pk__in={place[-1] for place in places} - links.keys())
    as_json = Cast("candidates", TextField())
    for id_, method, concepts, ranked in unread.values_list("pk", "method", "concepts", as_json):
        candidates = msgspec.json.decode(ranked, type=tuple[Candidate, ...])
        links[id_] = Link(method, tuple(concepts), candidates)
    mentions = defaultdict(list)
    for document_id, start, end, entity_type, link_id in places:
        mentions[document_id].append(Mention(start, end, entity_type, links[link_id]))
    return [
        AnnotatedDocument(
            as_document(row),
            tuple(Abbreviation(**pair) for pair in row.abbreviations),
            tuple(mentions[row.pk]),
        )
        for row in rows
    ]


def annotated_rows(job: Job) -> Iterator[list[JobDocument]]:
    """A job's annotated documents in the order submitted, a page at a time."""
    annotated = job.documents.filter(status=DocumentStatus.ANNOTATED).order_by("position")
    for first in range(1, job.total + 1, _PAGE):
        if rows := list(annotated.filter(position__range=(first, first + _PAGE - 1))):
            yield rows


def annotated_documents(job: Job) -> Iterator[AnnotatedDocument]:
    links: dict[uuid.UUID, Link] = {}
    for rows in annotated_rows(job):
        if len(links) > _REMEMBERED_LINKS:
            links.clear()
        yield from load(rows, links)
