from datetime import timedelta

import pytest
from django.db.models.functions import Now

from annotator.documents import Document
from annotator.pipeline import Annotator
from dictionaries.files import InputError
from portal.jobs import chunks, results
from portal.jobs.models import Chunk, Job, JobDocument, StoredLink
from portal.jobs.submission import submit
from portal.leases import LeaseLostError
from portal.queue import redis
from tests.portal.shortcuts import concepts_of
from worker import tasks

ANNOTATE = Chunk.Step.ANNOTATE


def documents(count):
    return [Document(str(number), "Two patients had gout.") for number in range(count)]


def lapse():
    Chunk.objects.update(available=Now() - timedelta(seconds=1))


def test_a_job_runs_in_chunks_and_stores_each_distinct_link_once(owner, work):
    job = submit(owner, documents(450))
    assert (job.status, job.chunks.count()) == ("queued", 3)
    work()
    job.refresh_from_db()
    assert (job.status, job.annotated, job.failed) == ("done", 450, 0)
    assert (len(concepts_of(job)), StoredLink.objects.count()) == (450, 1)
    assert [r.document for r in results.annotated_documents(job)] == documents(450)


def test_a_leased_chunk_is_not_given_to_a_second_worker(owner):
    submit(owner, documents(1))
    assert chunks.claim(ANNOTATE)
    assert chunks.claim(ANNOTATE) is None


def test_a_stalled_workers_results_do_not_count_once_another_has_taken_over(owner, work):
    job = submit(owner, documents(1))
    stalled = chunks.claim(ANNOTATE)
    lapse()
    work()
    with pytest.raises(LeaseLostError):
        results.store(stalled, [], [])
    job.refresh_from_db()
    assert (job.status, job.annotated, len(concepts_of(job))) == ("done", 1, 1)


def test_a_document_that_breaks_the_annotator_fails_alone_after_three_tries(
    owner, work, monkeypatch
):
    annotate, tries = Annotator.annotate, []

    def breaking(self, given):
        given = list(given)
        if documents(2)[1] in given:
            tries.append(len(given))
            raise MemoryError
        return annotate(self, given)

    monkeypatch.setattr(Annotator, "annotate", breaking)
    job = submit(owner, documents(3))
    work()
    assert tries == [3, 1, 1]
    assert [d.status for d in job.documents.order_by("position")] == [
        "annotated",
        "failed",
        "annotated",
    ]


def test_a_cancelled_job_keeps_its_results_and_can_be_resumed(owner, work):
    job = submit(owner, documents(450))
    tasks.annotate_next_chunk()
    held = chunks.claim(ANNOTATE)
    chunks.cancel(job)
    with pytest.raises(LeaseLostError):
        results.store(held, [], [])
    work()
    job.refresh_from_db()
    assert (job.status, job.annotated, job.failed) == ("cancelled", 200, 0)

    chunks.retry(job)
    work()
    chunks.cancel(job)
    assert (job.status, job.annotated, len(concepts_of(job))) == ("done", 450, 450)


def test_a_job_can_be_deleted_under_its_worker(owner, monkeypatch, caplog):
    job, annotate = submit(owner, documents(1)), Annotator.annotate

    def deleting(self, given):
        if job.pk:
            chunks.cancel(job)
            job.delete()
        return annotate(self, given)

    monkeypatch.setattr(Annotator, "annotate", deleting)
    tasks.annotate_next_chunk()
    assert not JobDocument.objects.exists()
    assert not [record for record in caplog.records if record.levelname == "ERROR"]


def test_a_small_job_goes_before_the_rest_of_a_large_one(owner):
    submit(owner, documents(450))
    small = submit(owner, documents(1))
    assert small in [chunks.claim(ANNOTATE).job, chunks.claim(ANNOTATE).job]


def test_a_pasted_text_is_also_offered_to_the_interactive_worker(
    owner, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        large, pasted = submit(owner, documents(450)), submit(owner, documents(1))
    assert redis().llen("interactive") == 1
    tasks.annotate_small_job(str(pasted.pk))
    assert (len(concepts_of(pasted)), concepts_of(large)) == (1, [])


def test_the_sweeper_sends_work_whose_message_was_lost(owner, django_capture_on_commit_callbacks):
    submit(owner, documents(1))
    with django_capture_on_commit_callbacks(execute=True):
        chunks.sweep()
    assert redis().llen("bulk") == 1


def test_a_job_past_the_limit_is_refused_and_leaves_nothing(owner, settings):
    settings.MAX_JOB_DOCUMENTS = 2
    with pytest.raises(InputError, match="at most 2 documents"):
        submit(owner, documents(3))
    assert not Job.objects.exists()
