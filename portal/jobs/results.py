"""Annotated documents into the database, and out again."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from annotator.documents import Abbreviation, AnnotatedDocument, Document, Link, Mention
from portal.bulk import insert_rows, update_rows
from portal.corrections.marks import Mark, marks_of
from portal.jobs import chunks
from portal.jobs.changes import change_rows
from portal.jobs.links import link_id, load_links, store_links
from portal.jobs.models import Chunk, DocumentStatus, Job, JobDocument, RerunChange
from portal.overviews import blocks, words
from portal.overviews.models import Postings

_PAGE = 200
_REMEMBERED_LINKS = 20_000


def as_document(row: JobDocument) -> Document:
    return Document(row.identifier, row.text, row.title, year=row.year)


def store(chunk: Chunk, rows: Sequence[JobDocument], results: Sequence[AnnotatedDocument]) -> None:
    """Store a chunk's results and finish it, all at once and only if its lease still holds."""
    releases = dict(chunk.job.setups.values_list("release__type", "release"))
    links: dict[int, tuple[int, Link]] = {}

    def stored(mention: Mention) -> tuple[int, int, str, int]:
        own = releases[mention.type], mention.link
        links[id_ := link_id(*own)] = own
        return mention.start, mention.end, mention.type, id_

    outcomes = [
        {
            "id": row.pk,
            "status": DocumentStatus.ANNOTATED,
            "abbreviations": result.abbreviations,
            "mentions": list(map(stored, result.mentions)),
        }
        for row, result in zip(rows, results, strict=True)
    ]
    changes = [row | {"job_id": chunk.job_id} for row in _changes(chunk.job, rows, results)]
    block, postings = blocks.of_predictions(chunk.job, rows, results), words.postings(rows)
    with chunk.still_held():
        store_links(links)
        insert_rows(RerunChange, changes)
        insert_rows(Postings, postings)
        update_rows(JobDocument, outcomes)
        chunks.finish(chunk, annotated=len(rows))
        block.save()


def _changes(
    job: Job, rows: Sequence[JobDocument], results: Sequence[AnnotatedDocument]
) -> Iterator[dict[str, object]]:
    """How a re-run's results differ from the original's, for the documents annotated in both."""
    if job.rerun_of:
        again = {row.position: (row, result) for row, result in zip(rows, results, strict=True)}
        annotated = job.rerun_of.documents.filter(status=DocumentStatus.ANNOTATED)
        earlier = list(annotated.filter(position__in=again))
        for original, before in zip(earlier, load(earlier), strict=True):
            yield from change_rows(*again[original.position], before=before)


def load(
    rows: Sequence[JobDocument], links: dict[int, Link] | None = None
) -> list[AnnotatedDocument]:
    """The rows as the models annotated them. `links` remembers those read so far."""
    links = {} if links is None else links
    links |= load_links({stored[-1] for row in rows for stored in row.mentions} - links.keys())
    return [
        AnnotatedDocument(
            as_document(row),
            tuple(Abbreviation(**pair) for pair in row.abbreviations),
            tuple(
                Mention(start, end, type_, links[id_]) for start, end, type_, id_ in row.mentions
            ),
        )
        for row in rows
    ]


def marked(rows: Sequence[JobDocument]) -> list[list[Mark]]:
    """Each row's mentions with what people decided, the rejected ones included."""
    return marks_of(rows, load(rows))


def corrected(
    rows: Sequence[JobDocument], links: dict[int, Link] | None = None
) -> list[AnnotatedDocument]:
    """The rows as they stand after their corrections."""
    predicted = load(rows, links)
    return [
        replace(result, mentions=tuple(mark.mention for mark in marks if not mark.rejected))
        for result, marks in zip(predicted, marks_of(rows, predicted), strict=True)
    ]


def rows_at(job: Job, positions: Sequence[int]) -> list[JobDocument]:
    return list(job.documents.filter(position__any=list(positions)).order_by("position"))


def annotated_rows(job: Job, positions: Sequence[int] | None = None) -> Iterator[list[JobDocument]]:
    """A job's annotated documents, or some of them, in the order submitted, a page at a time."""
    positions = range(1, job.total + 1) if positions is None else positions
    for first in range(0, len(positions), _PAGE):
        page = rows_at(job, positions[first : first + _PAGE])
        if rows := [row for row in page if row.status == DocumentStatus.ANNOTATED]:
            yield rows


def annotated_documents(
    job: Job, positions: Sequence[int] | None = None
) -> Iterator[AnnotatedDocument]:
    """With their corrections."""
    links: dict[int, Link] = {}
    for rows in annotated_rows(job, positions):
        if len(links) > _REMEMBERED_LINKS:
            links.clear()
        yield from corrected(rows, links)
