"""Making a job from records, whichever page or call they came through."""

from collections.abc import Iterable

from django.conf import settings
from django.db import transaction
from django.utils.text import Truncator

from annotator.documents import Document
from annotator.formats.records import BadRecord, Record, Reference
from annotator.formats.tally import Tally
from dictionaries.files import InputError
from portal.abbreviations.models import Table
from portal.accounts.models import Project, User
from portal.bulk import insert_rows
from portal.corrections.deciding import carry_over
from portal.jobs import chunks
from portal.jobs.models import DocumentStatus, Job, JobDocument
from portal.jobs.results import as_document
from portal.jobs.setups import Choices, current_setups


def new_tally() -> Tally:
    return Tally(settings.MAX_JOB_DOCUMENTS)


@transaction.atomic
def submit(
    user: User,
    records: Iterable[Record],
    name: str = "",
    table: Table | None = None,
    *,
    query: str = "",
    project: Project | None = None,
    choices: Choices | None = None,
    tally: Tally | None = None,
    rerun_of: Job | None = None,
) -> Job:
    """Store the records and queue the work. An InputError leaves nothing behind.

    With a query and no records, a worker searches PubMed for them.
    """
    job = Job.objects.create(
        project=project or user.project,
        owner=user,
        name=" ".join(name.split())[:200],
        query=query,
        choices=choices or {},
        abbreviation_table=table,
        abbreviation_version=table.entries.version() if table else 0,
        rerun_of=rerun_of,
    )
    job.setups.set(current_setups(**job.choices))
    add_documents(job, (tally or new_tally()).of(records))
    if not job.total and not query:
        raise InputError("There is nothing to annotate.")
    job.name = job.name or _default_name(job)
    job.save()
    chunks.plan(job)
    return job


@transaction.atomic
def rerun(job: Job, user: User) -> Job:
    """A new job on the same texts, with today's releases, local names and abbreviations.

    A release or a model that the job asked for by name is kept.
    """
    if not job.finished:
        raise InputError("A job can be run again once it has finished.")
    again = submit(
        user,
        map(_as_record, job.documents.order_by("position").iterator(500)),
        f"{job.name.removesuffix(' (re-run)')[:190]} (re-run)",
        job.abbreviation_table,
        query=job.query,
        project=job.project,
        choices=job.choices,
        rerun_of=job,
    )
    fetched = job.documents.filter(from_pubmed=True).values("position")
    again.documents.filter(position__in=fetched).update(from_pubmed=True)
    carry_over(job, again)
    return again


def _as_record(row: JobDocument) -> Record:
    if row.text:
        return as_document(row)
    return Reference(row.identifier) if row.from_pubmed else BadRecord(row.identifier, row.reason)


def add_documents(job: Job, records: Iterable[Record]) -> None:
    """Give a job that has none its documents. Its new total is left for the caller to save."""

    def row(record: Record) -> dict[str, object]:
        job.total += 1
        place = {"job_id": job.pk, "position": job.total, "identifier": record.id}
        return place | {"from_pubmed": isinstance(record, Reference)} | columns_for(record)

    insert_rows(JobDocument, map(row, records))


def columns_for(record: Record) -> dict[str, object]:
    if isinstance(record, BadRecord):
        return without_text(DocumentStatus.INVALID, record.reason)
    columns = without_text(DocumentStatus.PENDING)
    if isinstance(record, Document):
        columns.update(title=record.title, text=record.text, year=record.year)
    return columns


def without_text(status: DocumentStatus, reason: str = "") -> dict[str, object]:
    return {"status": status, "reason": reason, "title": "", "text": "", "year": None}


def _default_name(job: Job) -> str:
    first = job.documents.filter(status=DocumentStatus.PENDING).order_by("position").first()
    if first is None:
        return _opening(job.query) or "Nothing readable"
    name = _opening(first.title or first.text) or f"PMID {first.identifier}"
    return name if job.total == 1 else f"{name} and {job.total - 1:,} more"


def _opening(text: str) -> str:
    return Truncator(" ".join(text[:200].split())).chars(70)
