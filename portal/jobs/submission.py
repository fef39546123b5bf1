"""Making a job from records, whichever page or call they came through."""

from collections.abc import Iterable, Iterator
from typing import IO, cast

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils.text import Truncator

from annotator.documents import Document
from annotator.formats.readers import read_records
from annotator.formats.records import BadRecord, Record, Reference, checked
from dictionaries.files import MAX_UNPACKED_BYTES, InputError
from portal.abbreviations.models import Table
from portal.accounts.models import User
from portal.bulk import insert_rows
from portal.jobs import chunks
from portal.jobs.models import DocumentStatus, Job, JobDocument
from portal.jobs.results import as_document
from portal.jobs.setups import current_setups


@transaction.atomic
def submit(
    user: User,
    records: Iterable[Record],
    name: str = "",
    table: Table | None = None,
    *,
    rerun_of: Job | None = None,
) -> Job:
    """Store the records and queue the work. An InputError leaves nothing behind."""
    job = Job.objects.create(
        project=rerun_of.project if rerun_of else user.project,
        owner=user,
        name=name[:200],
        abbreviation_table=table,
        abbreviation_version=table.entries.version() if table else 0,
        rerun_of=rerun_of,
    )
    job.setups.set(current_setups())
    insert_rows(JobDocument, _rows(job, records))
    if not job.total:
        raise InputError("There is nothing to annotate.")
    job.name = job.name or _default_name(job)
    job.save()
    chunks.plan(job)
    return job


def rerun(job: Job, user: User) -> Job:
    """A new job on the same texts, with today's releases, local names and abbreviations."""
    if not job.finished:
        raise InputError("A job can be run again once it has finished.")
    rows = job.documents.order_by("position").iterator(500)
    name = f"{job.name.removesuffix(' (re-run)')[:190]} (re-run)"
    again = submit(user, map(_as_record, rows), name, job.abbreviation_table, rerun_of=job)
    fetched = job.documents.filter(from_pubmed=True).values("position")
    again.documents.filter(position__in=fetched).update(from_pubmed=True)
    return again


def _as_record(row: JobDocument) -> Record:
    if row.text:
        return as_document(row)
    return Reference(row.identifier) if row.from_pubmed else BadRecord(row.identifier, row.reason)


def uploaded_records(upload: "UploadedFile[bytes]") -> Iterator[Record]:
    return read_records(cast(IO[bytes], upload.file), upload.name or "", MAX_UNPACKED_BYTES)


def _rows(job: Job, records: Iterable[Record]) -> Iterator[dict[str, object]]:
    references = set()
    for record in map(checked, records):
        if isinstance(record, Reference):
            if record in references:
                continue
            references.add(record)
        job.total += 1
        if job.total > settings.MAX_JOB_DOCUMENTS:
            raise InputError(f"A job holds at most {settings.MAX_JOB_DOCUMENTS:,} documents.")
        yield {
            "job_id": job.pk,
            "position": job.total,
            "identifier": record.id,
            "from_pubmed": isinstance(record, Reference),
        } | columns_for(record)


def columns_for(record: Record) -> dict[str, str]:
    if isinstance(record, BadRecord):
        return without_text(DocumentStatus.INVALID, record.reason)
    text = {"title": record.title, "text": record.text} if isinstance(record, Document) else {}
    return without_text(DocumentStatus.PENDING) | text


def without_text(status: DocumentStatus, reason: str = "") -> dict[str, str]:
    return {"status": status, "reason": reason, "title": "", "text": ""}


def _default_name(job: Job) -> str:
    first = job.documents.filter(status=DocumentStatus.PENDING).order_by("position").first()
    if first is None:
        return "Nothing readable"
    opening = Truncator(" ".join((first.title or first.text)[:200].split())).chars(70)
    name = opening or f"PMID {first.identifier}"
    return name if job.total == 1 else f"{name} and {job.total - 1:,} more"
