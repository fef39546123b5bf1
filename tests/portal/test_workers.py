import errno

import pytest
from django.db import OperationalError, connection, transaction
from prometheus_client.parser import text_string_to_metric_families

from annotator.documents import Document
from portal.jobs import chunks, results
from portal.jobs.models import Chunk
from portal.jobs.submission import submit
from portal.operations import running
from portal.operations.models import Operation
from portal.outages import is_outage
from portal.queue import Queue
from portal.workers import heartbeats, throughput
from portal.workers.heartbeats import Heartbeat
from tests.portal.shortcuts import concepts_of, upload
from worker import chunks as working
from worker import operations, tasks
from worker.activity import activity


@pytest.fixture
def job(owner):
    return submit(owner, [Document("1", "Two had gout.")], "A private name")


@pytest.fixture
def _busy(job):
    heartbeats.record(Heartbeat("bulk-1", Queue.BULK, "cuda:1", "busy", "<b>lab</b>", 1200))
    throughput.count(1200)


@pytest.mark.usefixtures("_busy")
def test_admins_see_the_workers_the_queues_and_the_throughput(keeper, admin, browse):
    report = keeper.get("/api/v1/workers/").json()
    assert [(w["name"], w["device"]) for w in report["workers"]] == [("bulk-1", "cuda:1")]
    assert {"name": "bulk", "workers": 1, "waiting": 1, "documents": 1} in report["queues"]
    assert report["annotated_by_minute"][-1] == 1200
    page = browse(admin).get("/workers/").text
    assert "&lt;b&gt;lab" in page
    assert "No worker serves the fetch queue." in page


@pytest.mark.usefixtures("_busy")
def test_metrics_are_for_admins_and_name_no_job(keeper, job, call, owner, client):
    text = keeper.get("/api/v1/metrics/", HTTP_ACCEPT="application/openmetrics-text").text
    samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
    values = {(s.name, *s.labels.values()): s.value for s in samples}
    assert values["nomena_jobs", "queued"] == values["nomena_workers", "bulk", "busy"] == 1
    assert not any(private in text for private in (job.name, str(job.pk), owner.username))
    assert call(owner).get("/api/v1/metrics/").status_code == 403
    assert client.get("/api/v1/metrics/").status_code == 401


@pytest.mark.parametrize(
    ("module", "name", "error"),
    [
        (results, "store", OperationalError("server closed the connection unexpectedly")),
        (results, "store", OSError(errno.ENOSPC, "No space left on device")),
        (working, "annotator_for", FileNotFoundError("The file store is not mounted.")),
        (working, "annotator_for", RuntimeError("CUDA error: unspecified launch failure")),
    ],
)
def test_an_outage_however_long_fails_no_document(job, work, monkeypatch, module, name, error):
    def failing(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(module, name, failing)
        patch.setattr(working, "_PAUSE", 0)
        assert all(tasks.annotate_next_chunk() for _ in range(5))
    assert str(error) in activity.problem
    work()
    assert (concepts_of(job), activity.problem) == ([("gout", "MESH:D006073")], "")


def test_a_job_whose_models_cannot_be_run_does_not_hold_up_another(job, owner, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(working, "annotator_for", None)
        tasks.annotate_next_chunk()
    other = submit(owner, [Document("1", "Two had gout.")])
    tasks.annotate_next_chunk()
    assert (concepts_of(job), len(concepts_of(other))) == ([], 1)


def test_deaths_before_the_models_are_loaded_do_not_count_against_a_document(job, work):
    for _ in range(5):
        chunks.claim(Chunk.Step.ANNOTATE).release()
    work()
    assert len(concepts_of(job)) == 1


def test_an_import_that_an_outage_cuts_short_is_run_again(operate, monkeypatch):
    errors = [OperationalError("the database system is shutting down")]

    def importing(*_):
        if errors:
            raise errors.pop()
        return operations.Outcome("Imported.")

    monkeypatch.setitem(operations.RUNNERS, Operation.Kind.MODEL, importing)
    assert operate("models/", file=upload("model.zip", "zip"))["message"] == "Imported."


def test_an_upload_that_fills_the_disk_is_not_kept(admin, settings, tmp_path):
    def chunks_until_full():
        yield b"part"
        raise OSError(errno.ENOSPC, "No space left on device")

    settings.MEDIA_ROOT, file = tmp_path, upload("model.zip", "zip")
    file.chunks = chunks_until_full
    with pytest.raises(OSError, match="No space"):
        running.start(Operation.Kind.MODEL, "Add", admin, {}, uploads=[file])
    assert list(tmp_path.glob("uploads/*")) == []


def test_a_value_that_postgres_refuses_is_no_outage():
    with pytest.raises(OperationalError) as raised, transaction.atomic():
        connection.cursor().execute("SELECT array_fill(0, array[2000000000])")
    assert not is_outage(raised.value)
