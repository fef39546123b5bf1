"""A job's work, cut into chunks that workers lease."""

import logging

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length, Now
from django.utils import timezone

from annotator.eutils import MAX_IDS
from portal.bulk import insert_rows
from portal.jobs.models import Chunk, DocumentStatus, Job, JobStatus
from portal.leases import MAX_ATTEMPTS
from portal.queue import Queue, nudge, wake

logger = logging.getLogger(__name__)
_CHARACTERS = 300_000  # about a second of work
_PASTED_CHARACTERS = 30_000
_MOST_NUDGES = 16
QUEUES = {Chunk.Step.FETCH: Queue.FETCH, Chunk.Step.ANNOTATE: Queue.BULK}


def plan(job: Job) -> None:
    """Cut the job's pending documents into chunks."""
    if not job.total:  # its documents are still to be found by a PubMed search
        Chunk.objects.create(job=job, first=0, last=0, step=Chunk.Step.FETCH)
        sweep()
        return
    pending = job.documents.filter(status=DocumentStatus.PENDING).order_by("position")
    planned: list[Chunk] = []
    count = size = 0
    for position, length in pending.values_list("position", Length("text")):
        if not planned or count >= MAX_IDS or size >= _CHARACTERS:
            planned.append(Chunk(job=job, first=position, step=Chunk.Step.ANNOTATE))
            count = size = 0
        planned[-1].last = position
        count, size = count + 1, size + length
        if not length:
            planned[-1].step = Chunk.Step.FETCH
    Chunk.objects.bulk_create(planned)
    _count(job, failed=job.total - job.ended - pending.count())
    sweep()
    # The bulk workers may all be in the middle of a chunk. Whoever comes first takes it.
    if len(planned) == 1 and 0 < size <= _PASTED_CHARACTERS:
        nudge("annotate_small_job", Queue.INTERACTIVE, str(job.pk))


def sweep() -> None:
    """Tell the workers of every chunk that nobody holds."""
    for step in Chunk.Step:
        wake(QUEUES[step], available(step)[:_MOST_NUDGES].count())


def available(step: Chunk.Step) -> QuerySet[Chunk]:
    return Chunk.objects.filter(step=step, available__lte=Now())


@transaction.atomic
def claim(step: Chunk.Step, *conditions: Q) -> Chunk | None:
    """Lease the chunk that is earliest in its job, so a small job does not wait for a large one."""
    waiting = available(step).filter(*conditions).order_by("first", "pk")
    while chunk := waiting.select_for_update(skip_locked=True).first():
        if chunk.lease:
            logger.warning("%s: the worker fell silent.", describe(chunk))
        if chunk.attempts >= MAX_ATTEMPTS:
            logger.error("%s: given up after %d tries.", describe(chunk), chunk.attempts)
            reason = (
                f"It could not be processed in {MAX_ATTEMPTS} tries. The workers' logs say why."
            )
            failed = chunk.pending().update(status=DocumentStatus.FAILED, reason=reason)
            Job.objects.filter(pk=chunk.job_id, total=0).update(problem=reason)  # it was a search
            finish(chunk, failed=failed)
        elif chunk.attempts and step == Chunk.Step.ANNOTATE and chunk.first < chunk.last:
            _split(chunk)
        else:
            chunk.take()
            Job.objects.filter(pk=chunk.job_id, status=JobStatus.QUEUED).update(
                status=JobStatus.RUNNING
            )
            return chunk
    return None


def describe(chunk: Chunk) -> str:
    return f"Job {chunk.job_id}, {chunk.step} {chunk.first} to {chunk.last}"


def _split(chunk: Chunk) -> None:
    """One of its documents may be what stopped the worker, and should fail alone."""
    shared = {"job_id": chunk.job_id, "step": chunk.step, "attempts": chunk.attempts}
    positions = chunk.pending().values_list("position", flat=True)
    insert_rows(Chunk, [shared | {"first": at, "last": at} for at in positions])
    chunk.delete()


def finish(chunk: Chunk, *, annotated: int = 0, failed: int = 0) -> None:
    """Count the documents that have ended. Any still pending go on to be annotated."""
    if chunk.pending().exists():
        chunk.held().update(step=Chunk.Step.ANNOTATE, attempts=0, lease=None, available=Now())
        wake(Queue.BULK)
    else:
        chunk.held().delete()
    _count(chunk.job, annotated=annotated, failed=failed)


def _count(job: Job, *, annotated: int = 0, failed: int = 0) -> None:
    Job.objects.filter(pk=job.pk).update(
        annotated=F("annotated") + annotated, failed=F("failed") + failed
    )
    job.refresh_from_db()
    if job.ended == job.total:
        broken = not job.annotated and (
            job.problem or job.documents.filter(status=DocumentStatus.FAILED).exists()
        )
        job.status, job.finished = JobStatus.FAILED if broken else JobStatus.DONE, timezone.now()
        job.save(update_fields=["status", "finished"])


@transaction.atomic
def cancel(job: Job) -> None:
    """Stop a job, unless it has finished. Its results stay, and the rest stays pending.

    Workers that hold its chunks lose their leases, so the job can then be deleted.
    """
    # Chunks are locked before the job, as workers do. One may be split while this waits for it.
    while job.chunks.exists():
        job.chunks.all().delete()
    Job.objects.filter(pk=job.pk, finished=None, chunks=None).update(
        status=JobStatus.CANCELLED, finished=timezone.now()
    )
    job.refresh_from_db()


@transaction.atomic
def retry(job: Job) -> None:
    """Run a finished job's failed documents again, and those that cancelling left pending."""
    job.refresh_from_db(from_queryset=Job.objects.select_for_update())
    if not job.finished:
        return
    failed = job.documents.filter(status=DocumentStatus.FAILED)
    job.failed -= failed.update(status=DocumentStatus.PENDING, reason="")
    if job.ended < job.total or not job.total:
        job.status, job.finished, job.problem = JobStatus.QUEUED, None, ""
        job.save()
        plan(job)
